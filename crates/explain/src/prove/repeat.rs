//! Links an instance that comes or goes to the one that its `count` or `for_each` follows.

use whyplan_index::{Case, Reader};
use whyplan_lang::Fault;
use whyplan_model::{Action, InstanceId, Key, Mode, ModuleStep, PlanMode, Reason, Repeat};

use crate::stated::stated_origin;
use crate::{Edge, EdgeKind, Evidence};

pub fn link_repeat<'p>(case: &Case<'p>, reader: &mut Reader<'p>, id: InstanceId) -> Option<Edge> {
    let (plan, instance) = (case.plan, &case.plan[id]);
    let block_is_gone =
        matches!(instance.reason, Some(Reason::NoResourceConfig | Reason::WrongRepetition | Reason::NoMoveTarget));
    if block_is_gone || plan.status.mode == PlanMode::Destroy || stated_origin(case, id).is_some() {
        return None;
    }
    repeats_around(case, id).into_iter().find_map(|(module, repeat, key)| {
        let (key, scope) = (key?, reader.new.scope_at(module));
        let over = reader.new.repeated_over(scope, repeat).unwrap_or_else(Fault::into_unknown);
        let upstream = reader.upstream(case, &[over]);
        let mut partners =
            upstream.reached.iter().flat_map(|it| it.pool.with_key(plan, key).iter().map(|&at| it.lead(at)));
        let leader =
            partners.find(|it| plan[it.candidate.instance].action == instance.action && it.candidate.instance != id)?;
        let is_direct = plan[leader.candidate.instance].address.key() == Some(key) && upstream.hidden.is_empty();
        let evidence = if is_direct { Evidence::Proven } else { Evidence::Reference };
        let edge = Edge::from_change(leader.candidate.instance, id, repeat.keyword(), EdgeKind::Value, evidence);
        Some(Edge {
            route: case.route(&leader.group.trail.then(&leader.candidate.trail)),
            span: repeat.argument().span,
            ..edge
        })
    })
}

/// The repeats that give an instance its keys, each with the module that it is written in: those of module instances
/// that come or go whole, then its own.
fn repeats_around<'p>(case: &Case<'p>, id: InstanceId) -> Vec<(&'p [ModuleStep], &'p Repeat, Option<&'p Key>)> {
    let (inventory, address, action): (_, _, Action) = (case.inventory, &case.plan[id].address, case.plan[id].action);
    let moves_whole = |scope| {
        let all = inventory[scope].resources.values().flatten().map(|&each| &case.plan[each]);
        all.filter(|it| it.address.mode() == Mode::Managed).take(64).all(|it| it.action == action)
    };
    let (steps, mut repeats) = (address.module(), Vec::new());
    for (scope, depth) in
        inventory.lineage(inventory.of(id)).take_while(|&it| moves_whole(it)).zip((0..steps.len()).rev())
    {
        let repeat = inventory[scope].call.and_then(|call| call.repeat.as_ref());
        repeats.extend(repeat.map(|repeat| (&steps[..depth], repeat, steps[depth].key.as_ref())));
    }
    repeats.reverse();
    repeats.extend(case.resource(id).and_then(|it| it.repeat.as_ref()).map(|repeat| (steps, repeat, address.key())));
    repeats
}
