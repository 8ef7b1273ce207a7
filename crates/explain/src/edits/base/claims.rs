//! Checks with the planner what is said of each difference: that it is behind a symptom, or that it changes nothing.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, InstanceId, Mode, Plan, Step, Value};
use whyplan_plan::Prediction;

use super::take_back::TakeBack;
use crate::edits::symptoms::{Symptom, Symptoms};

/// For one plan. What is left unchecked after them is inferred, and is not said to change nothing.
const MOST_PREDICTIONS: usize = 64;

/// Of a group that has an effect only as a whole, each is left out in turn if there are no more than this.
const LARGEST_JOINT: usize = 8;

pub(super) struct Checker<'s, 'c> {
    pub plan: &'s Plan,
    pub take_back: TakeBack<'s, 'c>,
    predictions_left: Cell<usize>,
}

/// Differences that have an effect together, and the plan without them.
pub(super) type Effective = (Vec<usize>, Prediction);

impl<'s, 'c> Checker<'s, 'c> {
    pub fn new(plan: &'s Plan, take_back: TakeBack<'s, 'c>) -> Checker<'s, 'c> {
        Checker { plan, take_back, predictions_left: MOST_PREDICTIONS.into() }
    }

    fn without(&self, differences: &[usize]) -> Option<Prediction> {
        self.predictions_left.set(self.predictions_left.get().checked_sub(1)?);
        Some(self.take_back.predict(differences))
    }

    /// For differences that share symptoms with others: whether taking one back alters each of those. It lacks the
    /// pairs that could not be checked. Differences with no symptom in common are taken back together.
    pub fn movers(
        &self,
        shared: &[(usize, Vec<usize>)],
        touched: &FxHashMap<usize, Vec<usize>>,
        symptoms: &Symptoms,
    ) -> FxHashMap<(usize, usize), bool> {
        let mut batches: Vec<(FxHashSet<usize>, Vec<usize>)> = Vec::new();
        for (position, (edit, _)) in shared.iter().enumerate().filter(|(_, it)| self.take_back.is_possible(it.0)) {
            let own = &touched[edit];
            let free =
                batches.iter().take(MOST_PREDICTIONS).position(|(taken, _)| own.iter().all(|at| !taken.contains(at)));
            let at = free.unwrap_or(batches.len());
            batches.resize_with(batches.len().max(at + 1), Default::default);
            batches[at].0.extend(own);
            batches[at].1.push(position);
        }
        let mut answers = FxHashMap::default();
        for (_, batch) in batches.iter().take(MOST_PREDICTIONS / 2) {
            let Some(prediction) = self.without(&batch.iter().map(|&at| shared[at].0).collect::<Vec<_>>()) else {
                break;
            };
            for (edit, own) in batch.iter().map(|&at| &shared[at]) {
                answers.extend(own.iter().map(|&at| ((*edit, at), alters(&prediction, self.plan, &symptoms[at]))));
            }
        }
        answers
    }

    /// Splits differences into those without which the plan is the same, and those that are seen to have an effect.
    pub fn sort_out(&self, differences: Vec<usize>) -> (Vec<usize>, Vec<Effective>) {
        let (mut idle, mut effective) = (Vec::new(), Vec::new());
        let possible: Vec<_> = differences.into_iter().filter(|&at| self.take_back.is_possible(at)).collect();
        self.bisect(&possible, &mut idle, &mut effective);
        (idle, effective)
    }

    fn bisect(&self, group: &[usize], idle: &mut Vec<usize>, effective: &mut Vec<Effective>) {
        let Some(prediction) = (!group.is_empty()).then(|| self.without(group)).flatten() else { return };
        if prediction.is_baseline(self.plan) {
            return idle.extend(group);
        }
        if group.len() == 1 {
            return effective.push((group.to_vec(), prediction));
        }
        let (first_idle, first_effective) = (idle.len(), effective.len());
        <[_; 2]>::from(group.split_at(group.len() / 2)).into_iter().for_each(|half| self.bisect(half, idle, effective));
        if effective.len() > first_effective || idle.len() - first_idle < group.len() {
            return;
        }
        // Either of two edits would bring the change about, so it goes only without both.
        idle.truncate(first_idle);
        let mut needed = (group.to_vec(), prediction);
        for &one in group.iter().filter(|_| group.len() <= LARGEST_JOINT) {
            let rest: Vec<_> = needed.0.iter().copied().filter(|&it| it != one).collect();
            if let Some(prediction) = self.without(&rest).filter(|it| !it.is_baseline(self.plan)) {
                needed = (rest, prediction);
                idle.push(one);
            }
        }
        effective.extend((group.len() <= LARGEST_JOINT).then_some(needed));
    }
}

/// Whether a prediction removes a symptom, or gives it another value.
pub(in crate::edits) fn alters(prediction: &Prediction, plan: &Plan, symptom: &Symptom) -> bool {
    fn at<'v>(value: &'v Value, path: &[Step]) -> &'v Value {
        path.iter().fold(value, |value, step| value.exposed().child(step))
    }
    let (real, predicted) = (&plan[symptom.id], prediction.instance(plan, symptom.id));
    match (predicted, &symptom.edit) {
        (None, _) => true,
        (Some(predicted), None) => predicted.action != real.action,
        (Some(predicted), Some(edit)) => {
            predicted.action == Action::NoOp
                || at(predicted.after.get(), &edit.path) != at(real.after.get(), &edit.path)
        }
    }
}

/// The changes of the plan that a prediction removes, or gives another action.
pub(super) fn gone_or_turned(prediction: &Prediction, plan: &Plan) -> Vec<InstanceId> {
    let is_meant = |id: &InstanceId| {
        let real = plan.instances.get(id.index()).filter(|it| it.is_changing());
        real.is_some_and(|it| {
            it.action.name() != prediction.action(plan, *id).name()
                && (it.address.mode() != Mode::Data || prediction.instance(plan, *id).is_some())
        })
    };
    prediction.instances.keys().copied().filter(is_meant).collect()
}
