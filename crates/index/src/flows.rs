//! The causal edges that are drawn so far, by instance.

use rustc_hash::FxHashSet;
use whyplan_model::{InstanceId, Plan};

use crate::case::Case;
use crate::graph::closure;

pub struct Flows {
    pub sources: Vec<Vec<InstanceId>>,
    readers: Vec<Vec<InstanceId>>,
}

impl Flows {
    pub fn new(plan: &Plan, edges: impl Iterator<Item = (InstanceId, InstanceId)>) -> Flows {
        let none = vec![Vec::new(); plan.instances.len()];
        let mut flows = Flows { sources: none.clone(), readers: none };
        for (from, to) in edges {
            flows.sources[to.index()].push(from);
            flows.readers[from.index()].push(to);
        }
        flows
    }

    pub fn downstream(&self, id: InstanceId, case: &Case) -> FxHashSet<InstanceId> {
        closure([id], |each| self.readers[each.index()].iter().copied().take_while(|_| case.afford(1)))
    }
}
