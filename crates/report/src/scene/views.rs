//! Which instances each view shows, and in which bands.

use rustc_hash::FxHashSet;
use whyplan_model::{DiagnosticKind, InstanceId, ModuleStep};
use whyplan_protocol::FoldKey;
use whyplan_sort::Sort;

use super::fold::{Folder, Held, key_of, partition};
use crate::stories::{causes_label, sort_by_keys};

/// What "Causes" opens with, at most.
const FIRST_CARDS: usize = 48;
const MOST_BANDS: usize = 10;

/// Modules of "All resources" open as deep as this many cards allow.
const FIRST_BLOCKS: usize = 120;
const MOST_BLOCKS_IN_MODULE: usize = 400;
const DEEPEST_MODULE: usize = 16;

pub struct BandLabel {
    pub text: String,
    pub cause: Option<usize>,
}

impl Folder<'_> {
    pub fn add_causes(&mut self) -> Vec<BandLabel> {
        let stories = self.it.stories();
        let bands: Vec<_> = stories.bands.iter().filter(|band| !band.groups.is_empty()).collect();
        let (own, pooled) = bands.split_at(bands.len().min(MOST_BANDS - 1));
        let strips: Vec<_> = own.chunks(1).chain([pooled]).filter(|strip| !strip.is_empty()).collect();
        let sizes: Vec<usize> = strips.iter().map(|strip| strip.iter().map(|band| band.groups.len()).sum()).collect();
        let fits = |budget: &usize| sizes.iter().map(|size| size.min(budget)).sum::<usize>() <= FIRST_CARDS;
        let budget = (4..=FIRST_CARDS).rev().find(fits).unwrap_or(4);

        let mut labels = Vec::from_iter(self.add_errors());
        for (position, strip) in strips.into_iter().enumerate() {
            let groups = strip.iter().flat_map(|band| &stories.groups[band.groups.clone()]);
            let members: Vec<_> = groups.flat_map(|group| &group.members).copied().collect();
            self.add_all(key_of(("band", position)), &members, labels.len(), budget);
            let mut causes: Vec<_> = strip.iter().flat_map(|band| &band.causes).copied().collect();
            causes.order();
            labels.push(BandLabel { text: causes_label(&causes), cause: causes.first().copied() });
        }
        labels
    }

    /// Instances that an error names, though the plan does not change them.
    fn add_errors(&mut self) -> Option<BandLabel> {
        let plan = self.it.plan;
        let mut members: Vec<_> = self.it.errors().flat_map(|(_, subjects)| subjects).copied().collect();
        members.retain(|&id| !plan[id].is_changing());
        members.order();
        members.dedup();
        self.add_all(key_of("errors"), &members, 0, FIRST_CARDS);
        let only_cycles = plan.errors.iter().all(|error| error.kind == DiagnosticKind::Cycle);
        let text = if only_cycles { "Cycle" } else { "Errors" };
        (!members.is_empty()).then(|| BandLabel { text: text.into(), cause: None })
    }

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
                let key = key_of(("own", module_key(&plan[part[0]].address.module()[..depth])));
                self.add_all(key, &part, 0, MOST_BLOCKS_IN_MODULE);
                continue;
            };
            let key = module_key(steps);
            let is_one_block = part.iter().all(|&id| graph.block_of(id) == graph.block_of(part[0]));
            if self.is_open(key, depth < open_depth || is_one_block, &part) {
                self.add_module(&part, depth + 1, open_depth);
            } else {
                self.cards.push(Held { key, members: part, band: 0, parent: None, module_depth: Some(depth) });
            }
        }
    }
}

/// The same for every instance of a module call.
pub fn module_key(steps: &[ModuleStep]) -> FoldKey {
    key_of(steps.iter().map(|step| &step.name).collect::<Vec<_>>())
}
