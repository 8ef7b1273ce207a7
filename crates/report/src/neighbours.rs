//! What one instance needs, and what needs it.

use rustc_hash::FxHashSet;
use whyplan_explain::{BlockId, Evidence, Reading, readings};
use whyplan_model::InstanceId;
use whyplan_protocol::{Capped, Neighbours, Related};
use whyplan_sort::Sort;

use crate::Explained;
use crate::names::label;
use crate::stories::sort_by_keys;

const MOST_LISTED: usize = 200;

/// Instances, and blocks of which it is not known which instance is meant.
type Side<'a> = (Vec<InstanceId>, Vec<&'a Vec<InstanceId>>);

impl<'a> Explained<'a> {
    pub fn neighbours(self, id: InstanceId) -> Neighbours {
        let [needs, needed_by] = self.sides(id).map(|(instances, blocks)| Related {
            instances: self.resources(instances, MOST_LISTED),
            blocks: Capped::new(blocks, MOST_LISTED, |all| label(self.plan, all)),
        });
        Neighbours { needs, needed_by }
    }

    /// What it needs, and what needs it. Where the instance of a block is not known, that is all of them.
    pub(crate) fn neighbouring_instances(self, id: InstanceId) -> [Vec<InstanceId>; 2] {
        let all = |(instances, blocks): Side| {
            instances.into_iter().chain(blocks.into_iter().flatten().copied()).filter(|&other| other != id).collect()
        };
        self.sides(id).map(all)
    }

    fn sides(self, id: InstanceId) -> [Side<'a>; 2] {
        let graph = &self.explanation.graph;
        let own = graph.block_of(id);
        // A state also records what is needed only through others, and any of that may be read directly too.
        let sources = graph.upstream(own).into_iter().chain([own]);
        let sources: Vec<_> = sources.flat_map(|block| &graph[block].instances).copied().collect();
        let mut reads = readings(self.bundle(), self.plan, self.explanation, &sources);
        reads.retain(|read| matches!(read.evidence, Evidence::Proven | Evidence::MatchingValue));
        let side = |blocks: &[BlockId], ends: fn(&Reading) -> (InstanceId, InstanceId)| {
            let pairs: Vec<_> = reads.iter().map(ends).filter(|&(near, _)| graph.block_of(near) == own).collect();
            let mut instances: Vec<_> = pairs.iter().filter(|&&(near, _)| near == id).map(|&(_, far)| far).collect();
            // Where some instances of two blocks are known to be paired, the others are not.
            let paired: FxHashSet<_> = pairs.iter().map(|&(_, far)| graph.block_of(far)).collect();
            let unpaired = blocks.iter().filter(|block| !paired.contains(*block)).map(|&block| &graph[block].instances);
            let is_alone = graph[own].instances.len() == 1;
            let (single, whole): (Vec<_>, Vec<_>) = unpaired.partition(|all| is_alone && all.len() == 1);
            instances.extend(single.into_iter().flatten());
            instances.order();
            instances.dedup();
            sort_by_keys(self.plan, &mut instances);
            (instances, whole)
        };
        [side(&graph[own].needs, |read| (read.to, read.from)), side(&graph[own].needed_by, |read| (read.from, read.to))]
    }
}
