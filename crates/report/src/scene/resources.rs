//! "All resources": every block, in modules that are open as deep as a screen can hold.

use rustc_hash::FxHashSet;
use whyplan_model::{InstanceId, ModuleStep};
use whyplan_protocol::FoldKey;

use super::fold::{Folder, Holding, key_of, partition};
use crate::stories::sort_by_keys;

/// Modules open as deep as this many cards allow.
const FIRST_BLOCKS: usize = 120;
const MOST_BLOCKS_IN_MODULE: usize = 400;
pub const DEEPEST_MODULE: usize = 16;

impl Folder<'_> {
    pub fn add_all_resources(&mut self) {
        let mut members = Vec::new();
        for block in &self.it.explanation.graph.blocks {
            let start = members.len();
            members.extend(&block.instances);
            sort_by_keys(self.it.plan, &mut members[start..]);
        }
        let open_depth = (1..=DEEPEST_MODULE).take_while(|&depth| self.cards_at(depth) <= FIRST_BLOCKS).count();
        self.add_module(&members, 0, open_depth);
    }

    /// How many cards there are if modules are open down to `depth`.
    fn cards_at(&self, depth: usize) -> usize {
        let firsts = self.it.explanation.graph.blocks.iter().filter_map(|block| block.instances.first());
        let (mut blocks, mut modules) = (0, FxHashSet::default());
        for &id in firsts {
            match self.it.plan[id].address.module().get(..=depth) {
                Some(steps) => modules.extend([module_key(steps)]),
                None => blocks += 1,
            }
        }
        blocks + modules.len()
    }

    fn add_module(&mut self, members: &[InstanceId], depth: usize, open_depth: usize) {
        let (plan, graph) = (self.it.plan, &self.it.explanation.graph);
        let inner = |id: InstanceId| plan[id].address.module().get(..=depth).filter(|_| depth < DEEPEST_MODULE);
        for part in partition(members, |id| inner(id).map(|steps| &steps[depth].name)) {
            let Some(steps) = inner(part[0]) else {
                self.add_all(&part, MOST_BLOCKS_IN_MODULE);
                continue;
            };
            let key = module_key(steps);
            let is_one_block = part.iter().all(|&id| graph.block_of(id) == graph.block_of(part[0]));
            if self.is_open(key, depth < open_depth || is_one_block, &part) {
                self.add_module(&part, depth + 1, open_depth);
            } else {
                self.push(key, part, 0, Holding::Module(depth));
            }
        }
    }
}

/// The same for every instance of a module call.
pub fn module_key(steps: &[ModuleStep]) -> FoldKey {
    key_of(steps.iter().map(|step| &step.name).collect::<Vec<_>>())
}
