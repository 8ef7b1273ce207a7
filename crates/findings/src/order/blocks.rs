//! The blocks of a plan in order of dependency, and where `create_before_destroy` reaches.

use whyplan_explain::{BlockGraph, Explanation};
use whyplan_model::{Action, InstanceId, Plan, Replacement};
use whyplan_sort::Sort;

use crate::context::resource;

/// Blocks go by their position in the graph. Terraform orders whole blocks, whichever instances refer to which.
pub struct Blocks<'a> {
    pub graph: &'a BlockGraph,
    pub needs: Vec<Vec<usize>>,
    pub needed_by: Vec<Vec<usize>>,
    /// Each block after all that it needs.
    pub order: Vec<usize>,
    pub has_cycle: bool,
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
        let mut needed_by = vec![Vec::new(); needs.len()];
        for (block, list) in needs.iter_mut().enumerate() {
            list.order();
            list.dedup();
            list.retain(|&need| need != block);
            list.iter().for_each(|&need| needed_by[need].push(block));
        }
        let (order, has_cycle) = sorted(&needs, &needed_by);
        let flagged: Vec<_> = graph.blocks.iter().map(|block| flagged(plan, &block.instances)).collect();
        let mut inherited = vec![None; needs.len()];
        for &block in order.iter().rev() {
            inherited[block] = needed_by[block].iter().find_map(|&below| inherited[below].or(flagged[below]));
        }
        Blocks { graph, needs, needed_by, order, has_cycle, flagged, inherited }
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

/// The blocks in or behind a cycle come last, as they stand.
fn sorted(needs: &[Vec<usize>], needed_by: &[Vec<usize>]) -> (Vec<usize>, bool) {
    let mut waiting: Vec<_> = needs.iter().map(Vec::len).collect();
    let mut order: Vec<_> = (0..needs.len()).filter(|&block| waiting[block] == 0).collect();
    let mut done = 0;
    while let Some(&block) = order.get(done) {
        for &below in &needed_by[block] {
            waiting[below] -= 1;
            if waiting[below] == 0 {
                order.push(below);
            }
        }
        done += 1;
    }
    order.extend((0..needs.len()).filter(|&block| waiting[block] > 0));
    (order, done < needs.len())
}
