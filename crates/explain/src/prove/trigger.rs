//! Links a replacement to what set off its `replace_triggered_by`, and an action to what invokes it.

use rustc_hash::FxHashMap;
use whyplan_index::{Case, Read, Reader, reads_of};
use whyplan_model::{InstanceId, Plan};
use whyplan_plan::{fires_trigger, site};

use crate::{BlockId, Edge, EdgeKind, Evidence};

pub const TRIGGER_ARGUMENT: &str = "replace_triggered_by";

/// Of the changes in a block that one trigger names, those that get an edge.
const MOST_FIRING: usize = 8;

/// Also returns the block of which only some changes have an edge.
pub fn link_trigger<'p>(case: &Case<'p>, reader: &mut Reader<'p>, id: InstanceId) -> (Vec<Edge>, Option<BlockId>) {
    let (plan, mut edges, mut sampled) = (case.plan, Vec::new(), None);
    let Some((resource, env)) = site(&mut reader.new, &plan[id].address) else { return (edges, None) };
    for trigger in &resource.lifecycle.replace_triggered_by {
        let target = reader.new.evaluate(&trigger.expr, &env).unwrap_or_else(whyplan_lang::Fault::into_unknown);
        let firing = || {
            let reads = reads_of(std::slice::from_ref(&target), &|each| fires_trigger(&plan[each], &[])).reads;
            let fires = |read: &Read| !read.trail.steering && fires_trigger(&plan[read.instance], &read.path);
            (target.clone(), reads.into_iter().filter(fires).take(MOST_FIRING + 1).collect())
        };
        let (_, reads) = reader.triggers.entry(target.identity()).or_insert_with(firing);
        sampled = sampled.or(reads.get(MOST_FIRING).map(|read| case.graph.block_of(read.instance)));
        for read in reads.iter().take(MOST_FIRING) {
            let evidence = if read.trail.loose { Evidence::Reference } else { Evidence::Proven };
            let edge = Edge::from_change(read.instance, id, TRIGGER_ARGUMENT, EdgeKind::Trigger, evidence);
            edges.push(Edge { from_path: read.path.clone(), span: trigger.expr.span.or(trigger.span), ..edge });
        }
    }
    (edges, sampled)
}

/// The plan itself says which change invokes an action.
pub fn link_actions(plan: &Plan) -> Vec<Edge> {
    let invoked =
        plan.changes().flat_map(|(id, it)| it.triggers.iter().filter_map(move |each| Some((each.resource()?, id))));
    let invoked: Vec<_> = invoked.collect();
    let changes = plan.changes().take_while(|_| !invoked.is_empty()).filter(|(_, it)| it.deposed.is_none());
    let ids: FxHashMap<_, _> = changes.map(|(id, instance)| (&instance.address, id)).collect();
    let edge = |(from, to)| {
        Some(Edge::from_change(*ids.get(from)?, to, "action_trigger", EdgeKind::Trigger, Evidence::Proven))
    };
    invoked.into_iter().filter_map(edge).collect()
}
