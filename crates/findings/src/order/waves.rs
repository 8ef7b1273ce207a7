//! Puts each operation in the first wave in which it can start.
//!
//! With B depending on A, Terraform destroys B, destroys A, creates A and creates B. With `create_before_destroy` it
//! creates A, creates or updates B, destroys the old B and destroys the old A. That makes three passes.

use whyplan_model::{Action, Instance, InstanceId, Plan, Replacement};
use whyplan_sort::Sort;

use super::blocks::Blocks;
use super::{Operation, OperationKind};

pub fn of(plan: &Plan, blocks: &Blocks) -> Vec<Vec<Operation>> {
    let mut schedule = Schedule { plan, blocks, waves: Vec::new(), free_from: vec![0; plan.instances.len()] };
    let destroyed = schedule.early_destroys();
    let applied = schedule.creates_and_updates(&destroyed);
    schedule.late_destroys(&applied);
    schedule.waves.iter_mut().for_each(|wave| wave.order_by_key(|operation| (operation.kind, operation.instance)));
    schedule.waves
}

struct Schedule<'a> {
    plan: &'a Plan,
    blocks: &'a Blocks<'a>,
    waves: Vec<Vec<Operation>>,
    /// For each instance, the wave after its last operation so far.
    free_from: Vec<usize>,
}

/// For each block, the first wave in which a pass has finished with it and with all that it waits for.
struct Progress {
    ready: Vec<usize>,
    done: Vec<usize>,
}

impl Schedule<'_> {
    fn early_destroys(&mut self) -> Progress {
        let blocks = self.blocks;
        let mut pass = Progress::new(blocks);
        for &block in blocks.order.iter().rev() {
            pass.ready[block] = pass.last_of(&blocks.needed_by[block]);
            pass.done[block] = self.place(block, pass.ready[block], |instance| match instance.action {
                Action::Forget | Action::Replace(Replacement::ForgetOld) => Some(OperationKind::Forget),
                action if action.destroys() && !is_late(instance, blocks, block) => Some(OperationKind::Destroy),
                _ => None,
            });
        }
        pass
    }

    fn creates_and_updates(&mut self, destroyed: &Progress) -> Progress {
        let mut pass = Progress::new(self.blocks);
        for &block in &self.blocks.order {
            pass.ready[block] = pass.last_of(&self.blocks.needs[block]);
            let start = pass.ready[block].max(destroyed.ready[block]);
            let end = self.place(block, start, |instance| match instance.action {
                Action::Read => Some(OperationKind::Read),
                Action::Update | Action::Unrecognised => Some(OperationKind::Update),
                action => action.creates().then_some(OperationKind::Create),
            });
            // A block with nothing to do passes on what it waits for, but not the destroys of its other dependents.
            let own_end = if end > start { end } else { pass.ready[block] };
            let own_destroys = Some(destroyed.done[block]).filter(|&done| done > destroyed.ready[block]);
            pass.done[block] = own_end.max(own_destroys.unwrap_or(0));
        }
        pass
    }

    fn late_destroys(&mut self, applied: &Progress) {
        let blocks = self.blocks;
        let mut pass = Progress::new(blocks);
        for &block in blocks.order.iter().rev() {
            let below = pass.last_of(&blocks.needed_by[block]);
            let own = Some(applied.done[block]).filter(|&done| done > applied.ready[block]).unwrap_or(0);
            let start = below.max(applied.done[block]);
            let end = self.place(block, start, |instance| {
                (instance.action.destroys() && is_late(instance, blocks, block)).then_some(OperationKind::Destroy)
            });
            pass.done[block] = if end > start { end } else { below.max(own) };
        }
    }

    /// Places the block's operations of one pass, none before `start`, and returns the wave after the last.
    fn place(&mut self, block: usize, start: usize, kind_of: impl Fn(&Instance) -> Option<OperationKind>) -> usize {
        let instances: &[InstanceId] = &self.blocks.graph.blocks[block].instances;
        let mut end = start;
        for (instance, kind) in instances.iter().filter_map(|&id| Some((id, kind_of(&self.plan[id])?))) {
            let wave = start.max(self.free_from[instance.index()]);
            if self.waves.len() <= wave {
                self.waves.resize_with(wave + 1, Vec::new);
            }
            self.waves[wave].push(Operation { instance, kind });
            self.free_from[instance.index()] = wave + 1;
            end = end.max(wave + 1);
        }
        end
    }
}

fn is_late(instance: &Instance, blocks: &Blocks, block: usize) -> bool {
    match instance.action {
        Action::Replace(Replacement::DestroyFirst) => false,
        _ => instance.deposed.is_some() || blocks.creates_first(block),
    }
}

impl Progress {
    fn new(blocks: &Blocks) -> Progress {
        Progress { ready: vec![0; blocks.order.len()], done: vec![0; blocks.order.len()] }
    }

    fn last_of(&self, blocks: &[usize]) -> usize {
        blocks.iter().map(|&block| self.done[block]).max().unwrap_or(0)
    }
}
