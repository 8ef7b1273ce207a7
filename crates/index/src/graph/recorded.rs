//! The dependencies that the state records. They are transitive, so the direct ones have to be worked out.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Fidelity, Plan, Str};
use whyplan_sort::Sort;

use super::{BlockGraph, BlockId};
use crate::inventory::Inventory;

pub fn add(plan: &Plan, inventory: &Inventory, graph: &mut BlockGraph) {
    let by_address: FxHashMap<&str, BlockId> = graph.ids().map(|id| (graph[id].address.as_str(), id)).collect();
    let recorded: Vec<_> = graph.ids().map(|id| recorded_of(plan, graph, id, &by_address)).collect();
    graph.blocks.iter_mut().zip(recorded).for_each(|(block, recorded)| block.recorded = recorded);

    let in_source =
        |id: BlockId| inventory.resource(graph[id].instances[0]).is_some_and(|it| it.fidelity == Fidelity::Source);
    let hidden: Vec<_> =
        graph.ids().map(|id| if in_source(id) { Vec::new() } else { hidden_needs(graph, id) }).collect();
    for (block, hidden) in graph.blocks.iter_mut().zip(hidden) {
        block.needs.extend(&hidden);
        block.needs.order();
        block.hidden_needs = hidden;
    }
}

fn recorded_of(
    plan: &Plan,
    graph: &BlockGraph,
    id: BlockId,
    by_address: &FxHashMap<&str, BlockId>,
) -> Option<Rc<[BlockId]>> {
    let mut seen: FxHashSet<*const [Str]> = FxHashSet::default();
    let lists = graph[id].instances.iter().filter_map(|&instance| plan[instance].dependencies.as_ref());
    let addresses = lists.filter(|list| seen.insert(Rc::as_ptr(list))).flat_map(|list| list.iter());
    let mut blocks: Vec<_> = addresses.filter_map(|address| by_address.get(address.as_str()).copied()).collect();
    blocks.retain(|&block| block != id);
    blocks.order();
    blocks.dedup();
    (!seen.is_empty()).then(|| blocks.into())
}

/// The recorded dependencies that no other dependency of the block accounts for.
fn hidden_needs(graph: &BlockGraph, id: BlockId) -> Vec<BlockId> {
    let Some(mut rest) = graph[id].recorded.as_deref().map(<[BlockId]>::to_vec) else { return Vec::new() };
    rest.retain(|each| graph[id].needs.binary_search(each).is_err());
    if rest.is_empty() {
        return rest;
    }
    let mut covered = FxHashSet::default();
    graph[id].needs.iter().for_each(|&need| cover(graph, need, &mut covered));
    // Whatever has more upstream of it is nearer. Data sources record nothing, so count what they declare.
    rest.order_by_cached_key(|&each| {
        let above = |block: BlockId| graph[block].recorded.as_ref().map_or(0, |recorded| recorded.len());
        Reverse(graph[each].needs.iter().map(|&need| above(need) + 1).fold(above(each), usize::max))
    });
    rest.retain(|&each| {
        let direct = !covered.contains(&each);
        cover(graph, each, &mut covered);
        direct
    });
    rest.order();
    rest
}

fn cover(graph: &BlockGraph, block: BlockId, covered: &mut FxHashSet<BlockId>) {
    let mut pending = vec![block];
    while let Some(each) = pending.pop() {
        if covered.insert(each) {
            match &graph[each].recorded {
                Some(recorded) => covered.extend(recorded.iter()),
                None => pending.extend(graph[each].needs.iter().take(FOLLOWED_NEEDS.saturating_sub(covered.len()))),
            }
        }
    }
}

/// Bounds the walk through blocks that record nothing, which a long chain would make quadratic.
const FOLLOWED_NEEDS: usize = 500;
