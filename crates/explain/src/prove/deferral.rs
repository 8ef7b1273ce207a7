//! Links a data source's read to the pending changes that defer it, by the planner's rules.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{BlockId, Case, Doubt, Flows, Resolver, closure};
use whyplan_lang::Part;
use whyplan_model::{Action, Fidelity, InstanceId, Mode, Path, Span};
use whyplan_plan::Worlds;

use crate::linked::Links;
use crate::stated::stated_origin;
use crate::{Edge, EdgeKind, Evidence, Hop, HopKind};

/// Pending changes that are listed for one read.
pub const MOST_PENDING: usize = 24;

/// Why a data source waits for a block.
#[derive(Clone)]
pub struct Wait {
    pub argument: Path,
    route: Rc<[Hop]>,
    pub span: Option<Span>,
    pub evidence: Evidence,
    /// The block is named itself, rather than being inside or upstream of what is named.
    is_named: bool,
}

type Waits = BTreeMap<BlockId, Wait>;

/// Returns the reads for which no rule gives a reason.
pub fn link_deferrals(case: &Case, worlds: &Worlds, flows: &Flows, links: &mut Links) -> Vec<InstanceId> {
    let (resolver, mut unexplained) = (Resolver::new(worlds.graph(), case.graph), Vec::new());
    let brings_value = |edge: &&Edge| edge.causal && matches!(edge.kind, EdgeKind::Unknown | EdgeKind::Value);
    let gets_value: FxHashSet<_> = links.edges.iter().filter(brings_value).map(|edge| edge.to).collect();
    let mut of_block: FxHashMap<BlockId, Vec<(InstanceId, Wait)>> = FxHashMap::default();
    for (id, _) in case.plan.changes().filter(|(_, it)| it.action == Action::Read) {
        let topmost = || topmost_pending(case, &waits(case, &resolver, id), flows, links);
        let pending = of_block.entry(case.graph.block_of(id)).or_insert_with(topmost);
        let counting = pending.iter().filter(|(other, _)| !is_in_sibling_module(case, id, *other));
        let mut counting: Vec<_> = counting.take(MOST_PENDING + 1).collect();
        if counting.len() > MOST_PENDING {
            counting.pop();
            links.doubt(id, Doubt::MorePendingChanges);
        }
        // An unknown value from an instance that is only replaced already tells all that its pending change would.
        let is_told = |from: InstanceId| {
            let is_forced = !gets_value.contains(&from) && links.stories[from.index()].edits.iter().all(|it| it.forces);
            is_forced && flows.sources[id.index()].contains(&from)
        };
        counting.retain(|(from, wait)| wait.argument.top() == Some("depends_on") || !is_told(*from));
        links.edges.extend(counting.iter().map(|(from, wait)| Edge {
            to_path: wait.argument.clone(),
            route: wait.route.clone(),
            span: wait.span,
            ..Edge::from_change(*from, id, "", EdgeKind::Deferral, wait.evidence)
        }));
        if counting.is_empty() && flows.sources[id.index()].is_empty() && stated_origin(case, id).is_none() {
            unexplained.push(id);
        }
    }
    unexplained
}

/// The blocks whose pending changes defer a read.
pub fn waits(case: &Case, resolver: &Resolver, id: InstanceId) -> Waits {
    let (inventory, nodes, graph, mut all) = (case.inventory, resolver.nodes, case.graph, Waits::new());
    let own = inventory.of(id);
    let mut around = inventory.lineage(own).filter_map(|scope| Some((nodes.call(&inventory[scope].call_path)?, scope)));
    let Some((call, scope)) = around.next() else { return all };
    let is_excerpt = case.resource(id).is_none_or(|it| it.fidelity == Fidelity::Excerpt);
    let evidence = if is_excerpt { Evidence::Reference } else { Evidence::Proven };
    for it in whyplan_plan::waits(case.plan, nodes, call, (scope == own).then(|| case.plan[id].address.local_block())) {
        let (span, of_call) = (it.span, &nodes.calls[it.call]);
        let hop =
            it.is_of_call.then(|| Hop { kind: HopKind::ModuleDependsOn, name: of_call.path.as_str().into(), span });
        let (argument, route) = (Path::attribute(it.argument), hop.into_iter().collect());
        let wait = Wait { argument, route, span, evidence, is_named: it.block.is_some() };
        let written_in = of_call.caller.filter(|_| it.is_of_call).map_or(it.call, |caller| caller.parent);
        let named = it.block.and_then(|name| resolver.block(written_in, Part::Resource(name)));
        let mut named = Vec::from_iter(named);
        // A paste may name a call that it does not hold.
        named.extend(
            it.child.filter(|_| it.node.is_none()).into_iter().flat_map(|name| resolver.within_child(written_in, name)),
        );
        // A block with no instance has no change of its own.
        let blocks = it.node.filter(|_| it.with_upstream).map_or(named.as_slice(), |node| resolver.behind(node));
        blocks.iter().for_each(|&block| _ = all.entry(block).or_insert_with(|| wait.clone()));
        if it.with_upstream {
            let declared = graph.declared_closure(blocks);
            for block in closure(blocks.iter().copied(), |each| graph[each].needs.iter().copied()) {
                let evidence = if declared.contains(&block) { evidence } else { Evidence::Hint };
                all.entry(block).or_insert_with(|| Wait { evidence, is_named: false, ..wait.clone() });
            }
        }
    }
    all
}

/// Leaves out the changes that merely follow from others that are waited for.
fn topmost_pending(case: &Case, waits: &Waits, flows: &Flows, links: &Links) -> Vec<(InstanceId, Wait)> {
    let is_pending = |id: InstanceId| case.plan[id].is_changing() && case.plan[id].address.mode() == Mode::Managed;
    let is_awaited = |id: InstanceId| is_pending(id) && waits.contains_key(&case.graph.block_of(id));
    let merely_follows = |id: InstanceId| {
        let sources = &flows.sources[id.index()];
        let has_own_cause = !links.stories[id.index()].edits.is_empty() || stated_origin(case, id).is_some();
        !has_own_cause && !sources.is_empty() && sources.iter().all(|&source| is_awaited(source))
    };
    let all = waits.iter().flat_map(|(&block, wait)| case.graph[block].instances.iter().map(move |&id| (id, wait)));
    all.filter(|&(id, wait)| is_pending(id) && (wait.is_named || !merely_follows(id)))
        .map(|(id, wait)| (id, wait.clone()))
        .collect()
}

/// A change in another instance of the data source's own module does not count.
pub fn is_in_sibling_module(case: &Case, read: InstanceId, other: InstanceId) -> bool {
    let inventory = case.inventory;
    inventory.of(read) != inventory.of(other)
        && inventory[inventory.of(read)].call_path == inventory[inventory.of(other)].call_path
}
