//! What the blocks of a plan depend on, and where `create_before_destroy` reaches.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use whyplan_explain::{BlockGraph, Explanation};
use whyplan_model::{Action, InstanceId, Plan, Replacement};
use whyplan_sort::Sort;

use crate::context::resource;

/// Blocks go by their position in the graph. Terraform orders whole blocks, whichever instances refer to which.
pub struct Blocks<'a> {
    pub graph: &'a BlockGraph,
    pub needs: Vec<Vec<usize>>,
    /// An instance of the block, if it is known to have `create_before_destroy`.
    flagged: Vec<Option<InstanceId>>,
    /// An instance downstream that has it.
    inherited: Vec<Option<InstanceId>>,
}

impl<'a> Blocks<'a> {
    pub fn new(plan: &Plan, explanation: &'a Explanation) -> Blocks<'a> {
        let graph = &explanation.graph;
        let mut needs: Vec<Vec<_>> =
            graph.blocks.iter().map(|block| block.needs.iter().map(|need| need.index()).collect()).collect();
        if !graph.is_complete {
            for edge in &explanation.edges {
                needs[graph.block_of(edge.to).index()].push(graph.block_of(edge.from).index());
            }
        }
        let mut dependencies = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = needs.iter().map(|_| dependencies.add_node(())).collect();
        for (block, list) in needs.iter_mut().enumerate() {
            list.order();
            list.dedup();
            list.retain(|&need| need != block);
            dependencies.extend_with_edges(list.iter().map(|&need| (nodes[need], nodes[block])));
        }
        let flagged: Vec<_> = graph.blocks.iter().map(|block| flagged(plan, &block.instances)).collect();
        let mut inherited = vec![None; needs.len()];
        // Each block comes before those that it needs.
        for block in kosaraju_scc(&dependencies).into_iter().flatten() {
            let below = dependencies.neighbors(block).map(|below| below.index());
            inherited[block.index()] = below.filter_map(|below| inherited[below].or(flagged[below])).min();
        }
        Blocks { graph, needs, flagged, inherited }
    }

    pub fn creates_first(&self, block: usize) -> bool {
        self.flagged[block].or(self.inherited[block]).is_some()
    }

    pub fn spread_to(&self, instance: InstanceId) -> Option<InstanceId> {
        self.inherited[self.graph.block_of(instance).index()]
    }
}

fn flagged(plan: &Plan, instances: &[InstanceId]) -> Option<InstanceId> {
    let has = |order| instances.iter().copied().find(|&id| plan[id].action == Action::Replace(order));
    // The state's flag outlives the configuration's, so the plan has the last word.
    if has(Replacement::DestroyFirst).is_some() {
        return None;
    }
    let first = instances.first().copied();
    let written = || first.filter(|&id| resource(plan, id).is_some_and(|it| it.lifecycle.create_before_destroy));
    let recorded = || instances.iter().copied().find(|&id| plan[id].create_before_destroy);
    has(Replacement::CreateFirst).or_else(written).or_else(recorded)
}
