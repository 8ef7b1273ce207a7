//! A predicted plan, as its difference from the baseline.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, Diagnostic, Form, Instance, InstanceId, Mode, OutputChange, Plan, Status, Str, Unchecked};

#[derive(Default)]
pub struct Prediction {
    /// Those that differ from the baseline's, and none for one that is not in the plan. Later ids are of new ones.
    pub instances: BTreeMap<InstanceId, Option<Instance>>,
    pub errors: Vec<Diagnostic>,
    pub unchecked: Vec<Unchecked>,
    pub(crate) outputs: BTreeMap<Str, Option<OutputChange>>,
    /// For an instance, the arguments that rest on something that whyplan was not given.
    pub(crate) unseen: FxHashMap<InstanceId, Vec<Str>>,
    /// The instances of which that holds for a `count` or a `for_each`.
    pub(crate) unseen_keys: FxHashSet<InstanceId>,
}

impl Prediction {
    /// None if the plan would not have it.
    pub fn instance<'a>(&'a self, baseline: &'a Plan, id: InstanceId) -> Option<&'a Instance> {
        self.instances.get(&id).map_or_else(|| baseline.instances.get(id.index()), Option::as_ref)
    }

    pub fn action(&self, baseline: &Plan, id: InstanceId) -> Action {
        self.instance(baseline, id).map_or(Action::NoOp, |instance| instance.action)
    }

    /// Whether an argument, or with none any, rests on a file, a variable or an answer that is not at hand. It tells
    /// only of an instance that was evaluated.
    pub fn is_unseen(&self, id: InstanceId, argument: Option<&str>) -> bool {
        let mut names = self.unseen.get(&id).into_iter().flatten();
        self.has_unseen_keys(id) || names.any(|name| argument.is_none_or(|it| it == name))
    }

    /// The same for whether the instance exists.
    pub fn has_unseen_keys(&self, id: InstanceId) -> bool {
        self.unseen_keys.contains(&id)
    }

    /// Whether it is the baseline's own plan, beyond doubt. A data source that is read during the plan is no part of one.
    pub fn is_baseline(&self, baseline: &Plan) -> bool {
        let is_same = |(id, predicted): (&InstanceId, &Option<Instance>)| {
            let is_shown =
                |it: &&Instance| it.is_changing() || !it.could_be.is_empty() || it.address.mode() != Mode::Data;
            match (baseline.instances.get(id.index()).filter(is_shown), predicted.as_ref().filter(is_shown)) {
                (Some(real), Some(it)) => {
                    (real.action, &real.address, real.after.get()) == (it.action, &it.address, it.after.get())
                        && it.could_be.is_empty()
                }
                (real, predicted) => real.is_none() && predicted.is_none(),
            }
        };
        let outputs =
            || baseline.outputs.iter().filter_map(|real| Some((real, self.outputs.get(&real.name)?.as_ref()?)));
        self.unchecked.is_empty()
            && self.instances.iter().all(is_same)
            && outputs()
                .all(|(real, it)| real.after.same_as(&it.after) || real.after.has_unknown() && it.after.has_unknown())
    }

    /// Whether no output comes or goes that the baseline lacks.
    pub fn has_same_outputs(&self, baseline: &Plan) -> bool {
        self.outputs.iter().all(|(name, it)| it.is_some() == baseline.outputs.iter().any(|real| real.name == *name))
    }

    /// Notes where another walk comes to other actions.
    pub fn allow_for(&mut self, other: &Prediction, baseline: &Plan) {
        let is_new = |id: &InstanceId| id.index() >= baseline.instances.len();
        let new_ids = |it: &Prediction| -> FxHashMap<String, InstanceId> {
            let new = it.instances.iter().filter(|(id, _)| is_new(id));
            new.filter_map(|(&id, it)| Some((it.as_ref()?.address.to_string(), id))).collect()
        };
        let (mine, theirs) = (new_ids(self), new_ids(other));
        let old = self.instances.keys().chain(other.instances.keys()).filter(|id| !is_new(id));
        let mut pairs: Vec<_> = old.map(|&id| (id, Some(id))).collect();
        pairs.extend(mine.iter().map(|(address, &id)| (id, theirs.get(address).copied())));
        let first_free = (baseline.instances.len() + mine.len()) as u32;
        let only_theirs = other
            .instances
            .iter()
            .filter(|(id, it)| is_new(id) && it.as_ref().is_some_and(|it| !mine.contains_key(it.address.as_str())));
        pairs.extend((first_free..).map(InstanceId).zip(only_theirs.map(|(&id, _)| Some(id))));
        for (id, twin) in pairs {
            let twin = twin.and_then(|twin| other.instance(baseline, twin));
            let action = twin.map_or(Action::NoOp, |twin| twin.action);
            if action.name() == self.action(baseline, id).name() {
                continue;
            }
            let absent = || Some(Instance::new(twin?.address.clone(), Action::NoOp));
            if let Some(mut instance) = self.instance(baseline, id).cloned().or_else(absent) {
                instance
                    .could_be
                    .extend(Some(action).filter(|it| instance.could_be.iter().all(|known| known.name() != it.name())));
                self.instances.insert(id, Some(instance));
            }
        }
    }

    /// The sources and the variables are left for the caller to fill in.
    pub fn into_plan(mut self, baseline: &Plan) -> Plan {
        let mut instances = Vec::with_capacity(baseline.instances.len());
        for (id, instance) in baseline.all() {
            instances.extend(self.instances.remove(&id).unwrap_or_else(|| Some(instance.clone())));
        }
        instances.extend(self.instances.into_values().flatten());
        let kept = baseline.outputs.iter().filter(|output| !self.outputs.contains_key(&output.name)).cloned();
        let outputs = kept.chain(self.outputs.values().flatten().cloned()).collect();
        let Status { targeted, incomplete, errored, .. } = baseline.status;
        let errored = errored || !self.errors.is_empty();
        Plan {
            form: Form::Saved,
            instances,
            outputs,
            relevant_attributes: None,
            status: Status { targeted, incomplete, errored, ..Status::default() },
            failed_checks: Vec::new(),
            errors: self.errors,
            unchecked: self.unchecked,
            predicted: true,
            ..baseline.clone()
        }
    }
}
