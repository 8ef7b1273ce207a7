//! Instances that a plan does not list, but its log or its errors show.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{
    Action, Address, Diagnostic, DiagnosticKind, Instance, Mode, Remark, Replacement, Span, Str, Value,
};
use whyplan_sort::Sort;

use crate::errors::Failure;
use crate::progress::Progress;

/// Instances that one error is pinned to, when it names only their block.
const MOST_PINNED: usize = 20;

/// Unfinished steps among which that of an error is looked for; Terraform takes ten at a time.
const MOST_UNFINISHED: usize = 200;

/// A shorter id may be in a message by chance.
const SHORTEST_ID: usize = 6;

/// A plan's instances, with ways to find them.
#[derive(Default)]
pub struct Roster {
    pub instances: Vec<Instance>,
    by_address: FxHashMap<Address, usize>,
    by_local_block: FxHashMap<Str, Vec<usize>>,
    /// Those that the apply started on and did not finish.
    unfinished: FxHashSet<usize>,
}

impl Roster {
    pub fn add(&mut self, instance: Instance) -> usize {
        let position = self.instances.len();
        if instance.deposed.is_none() || !self.by_address.contains_key(&instance.address) {
            self.by_address.insert(instance.address.clone(), position);
            self.by_local_block.entry(instance.address.local_block().into()).or_default().push(position);
        }
        self.instances.push(instance);
        position
    }

    fn find_or_imply(&mut self, address: &Address, span: Span) -> usize {
        self.by_address.get(address).copied().unwrap_or_else(|| {
            self.add(Instance { implied: true, span: Some(span), ..Instance::new(address.clone(), Action::NoOp) })
        })
    }

    /// `lists_all` says that the plan is whole, so that the log can add no change to it.
    pub fn add_apply_log(&mut self, log: &[(Progress, Span)], lists_all: bool) {
        for (step, span) in log {
            let is_listed = self.by_address.contains_key(&step.address);
            if !is_listed
                && (lists_all || step.is_legacy && self.by_local_block.contains_key(step.address.local_block()))
            {
                continue;
            }
            let position = self.find_or_imply(&step.address, *span);
            if step.done {
                self.unfinished.remove(&position);
            } else {
                self.unfinished.insert(position);
            }
            if self.instances[position].implied {
                follow(&mut self.instances[position], step);
            }
        }
    }

    pub fn add_refreshes(&mut self, log: &[(Progress, Span)]) {
        for (step, span) in log.iter().filter(|(step, _)| !step.is_legacy) {
            let position = self.find_or_imply(&step.address, *span);
            let instance = &mut self.instances[position];
            if instance.implied && instance.action == Action::NoOp && step.id.is_some() {
                instance.before = with_id(step).into();
                instance.after = instance.before.clone();
            }
        }
    }

    pub fn add_remarks(&mut self, remarks: Vec<(Address, Remark, Span)>) {
        for (address, remark, span) in remarks {
            let position = self.find_or_imply(&address, span);
            self.instances[position].remarks.push(remark);
        }
    }

    pub fn pin(&mut self, failure: Failure, span: Span) -> Diagnostic {
        let Failure { kind, summary, detail, addresses, site, is_local, is_destroy, .. } = failure;
        let mut positions = Vec::new();
        for address in &addresses {
            // A block that could not be expanded has no instance, so any of its name is in another module.
            let is_unexpanded = is_local && matches!(kind, DiagnosticKind::UnknownExpansion { .. });
            let meant = if is_unexpanded { Vec::new() } else { self.instances_meant(address, is_local) };
            positions.extend(if meant.is_empty() { vec![self.find_or_imply(address, span)] } else { meant });
        }
        if addresses.is_empty() && site.is_none() {
            positions.extend(self.interrupted(&kind, &summary));
        }
        for &position in positions.iter().filter(|_| is_destroy) {
            let instance = &mut self.instances[position];
            if instance.implied && instance.action == Action::NoOp {
                instance.action = Action::Delete;
            }
        }
        let addresses = positions.into_iter().map(|position| self.instances[position].address.clone()).collect();
        Diagnostic { kind, summary, detail, addresses, site, span: Some(span) }
    }

    /// The step that an error with no address broke off. Terraform gives none where the block is not at hand.
    fn interrupted(&self, kind: &DiagnosticKind, summary: &str) -> Option<usize> {
        let fits = |position: &usize| match (kind, self.instances[*position].action) {
            (DiagnosticKind::InUse, action) => action.destroys(),
            (DiagnosticKind::AlreadyExists, action) => action.creates(),
            (kind, _) => matches!(kind, DiagnosticKind::Other | DiagnosticKind::NoConnection(_)),
        };
        let steps: Vec<_> = self.unfinished.iter().take(MOST_UNFINISHED).copied().filter(fits).collect();
        // The service names what it refused before what stood in the way.
        let quoted = steps.iter().filter_map(|&position| {
            let id =
                self.instances[position].before.get().attribute("id").as_str().filter(|id| id.len() >= SHORTEST_ID)?;
            Some((summary.find(id)?, Reverse(id.len()), position))
        });
        let only = steps.first().copied().filter(|_| steps.len() == 1);
        quoted.min().map(|(.., position)| position).or(only)
    }

    /// An error may give an address without its keys or, if `is_local`, without its module.
    fn instances_meant(&self, address: &Address, is_local: bool) -> Vec<usize> {
        let exact = self.by_address.get(address).copied();
        if exact.is_some() && !is_local || address.key().is_some() {
            return exact.into_iter().collect();
        }
        let in_block = |position: &usize| {
            let other = &self.instances[*position].address;
            let same_calls =
                || other.module().iter().map(|step| &step.name).eq(address.module().iter().map(|step| &step.name));
            other.local_block() == address.local_block() && (is_local || same_calls())
        };
        let mut failed: Vec<usize> = self.unfinished.iter().take(MOST_PINNED).copied().filter(in_block).collect();
        failed.order();
        if !failed.is_empty() {
            return failed;
        }
        let alike = self.by_local_block.get(address.local_block()).into_iter().flatten();
        alike.take(MOST_PINNED).copied().filter(in_block).collect()
    }
}

/// Gives an instance the action, and the ids, that the log shows.
fn follow(instance: &mut Instance, step: &Progress) {
    instance.action = match (instance.action, step.action) {
        (Action::Delete, Action::Create) => Action::Replace(Replacement::DestroyFirst),
        (Action::Create, Action::Delete) => Action::Replace(Replacement::CreateFirst),
        (Action::NoOp, action) | (action, _) => action,
    };
    match step.action {
        Action::Read if instance.address.mode() == Mode::Data => instance.after = Value::Unknown.into(),
        _ if step.id.is_none() => {}
        Action::Update | Action::Delete if !step.done => {
            instance.before = with_id(step).into();
            if step.action == Action::Update {
                instance.after = instance.before.clone();
            }
        }
        _ => instance.after = with_id(step).into(),
    }
}

fn with_id(step: &Progress) -> Value {
    Value::Map(step.id.iter().map(|id| ("id".into(), Value::String(id.clone()))).collect())
}
