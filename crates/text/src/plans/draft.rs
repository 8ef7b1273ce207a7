//! What has been found of one plan so far.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, Address, Counts, Instance, OutputChange, Remark, Span, Status, Str, Tool};

use crate::diff::{Block, Kind};
use crate::errors::Failure;
use crate::landmark::Section;
use crate::progress::Progress;

#[derive(Default)]
pub struct Draft {
    /// Where in the paste it starts.
    pub start: Option<usize>,
    pub unit: Option<String>,
    pub tool: Option<Tool>,
    pub status: Status,
    /// The headings seen, in order.
    pub sections: Vec<Section>,
    pub is_stream: bool,
    pub is_quoted: bool,
    /// The words before it say that it is from another run.
    pub is_rerun: bool,
    /// Its `Plan:` line followed its changes, or it has none.
    pub is_ended: bool,
    pub has_no_changes: bool,
    /// It says that it changes only outputs.
    pub has_outputs_only: bool,
    pub changes: Vec<Block>,
    /// One for each time that an action runs, and how many its `Plan:` line counts.
    pub invocations: Vec<Instance>,
    pub stated_invocations: usize,
    pub drift: Vec<Block>,
    pub outputs: Vec<OutputChange>,
    pub refreshes: Vec<(Progress, Span)>,
    /// The log of applying it.
    pub applies: Vec<(Progress, Span)>,
    pub is_applied: bool,
    /// What the last line of its apply counts.
    pub applied_counts: Option<Counts>,
    pub failures: Vec<(Failure, Span)>,
    pub remarks: Vec<(Address, Remark, Span)>,
    /// The action of each change; a deposed object has its key beside its address.
    actions: FxHashMap<(Address, Option<Str>), Action>,
    blocks: FxHashSet<Str>,
    /// The blocks of which it destroys something, and how many objects that is.
    destroyed_blocks: FxHashSet<Str>,
    destroys: usize,
}

impl Draft {
    pub fn add_change(&mut self, mut block: Block) {
        if block.kind == Kind::Streamed
            && block.instance.action == Action::Delete
            && self.lists(&block.instance.address)
        {
            block.instance.deposed = Some(Str::default());
        }
        let instance = &block.instance;
        self.actions.insert((instance.address.clone(), instance.deposed.clone()), instance.action);
        self.blocks.insert(instance.address.local_block().into());
        if instance.action.destroys() {
            self.destroyed_blocks.insert(instance.address.local_block().into());
            self.destroys += 1;
        }
        self.is_stream |= block.kind == Kind::Streamed;
        self.changes.push(block);
    }

    pub fn lists(&self, address: &Address) -> bool {
        self.actions.contains_key(&(address.clone(), None))
    }

    /// Whether it changes some instance of a block of this name, in any module.
    pub fn lists_block_of(&self, address: &Address) -> bool {
        self.blocks.contains(address.local_block())
    }

    /// Whether it shows all that it destroys, and nothing of this block is among that.
    pub fn spares(&self, address: &Address) -> bool {
        let stated = self.status.stated_counts.map_or(0, |counts| counts.destroy);
        self.is_ended && stated <= self.destroys && !self.destroyed_blocks.contains(address.local_block())
    }

    /// Whether `block` is about an instance that the plan has already dealt with.
    pub fn repeats(&self, block: &Block) -> bool {
        let Block { instance, kind, .. } = block;
        let listed = self.actions.get(&(instance.address.clone(), instance.deposed.clone()));
        match kind {
            // Instances of one block look alike without their `#` lines.
            Kind::Headless => self.lists_block_of(&instance.address),
            // The stream gives a deposed object no key.
            Kind::Streamed => {
                listed.is_some_and(|listed| instance.action != Action::Delete && *listed != Action::Delete)
            }
            // So do keys that a CI system has masked, and the deposed objects of 0.11.
            _ => {
                listed.is_some()
                    && !instance.address.as_str().contains("***")
                    && instance.deposed.as_deref() != Some("")
            }
        }
    }

    pub fn has_heading(&self) -> bool {
        self.sections.iter().any(|section| *section != Section::Drift)
    }

    /// Whether the plan itself has started, beyond the lines that lead up to it.
    pub fn has_begun(&self) -> bool {
        !self.changes.is_empty() || self.is_ended || self.is_applying()
    }

    pub fn is_applying(&self) -> bool {
        !self.applies.is_empty() || self.is_applied
    }

    /// Whether it says anything of an instance, an output or a place in the configuration.
    pub fn has_substance(&self) -> bool {
        let tells_of_a_fault =
            self.failures.iter().any(|(failure, _)| failure.stands_alone()) || !self.remarks.is_empty();
        let sizes = [self.changes.len(), self.drift.len(), self.outputs.len(), self.applies.len()];
        tells_of_a_fault || sizes != [0; 4] || !self.invocations.is_empty() || !self.status.deferred.is_empty()
    }
}
