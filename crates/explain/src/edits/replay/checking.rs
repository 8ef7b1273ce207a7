//! The search only proposes old values, and hears a sample of what did not change. The planner checks all of it.

use rustc_hash::FxHashSet;
use whyplan_lang::{ExprKey, Patches};
use whyplan_model::{Action, Expr, Mode, Plan, Value};
use whyplan_plan::{Leaning, Prediction, Supposition};

use super::{Chosen, Fit, Replay, Search};
use crate::edits::base::alters;
use crate::edits::symptoms::Weight;
use crate::edits::{OldPlace, OldValue};

/// For one round of the search. A guess that is left unchecked after them is only inferred.
const MOST_PREDICTIONS: usize = 32;

impl Search<'_, '_> {
    pub(super) fn fewest_that_hold(&mut self, mut replays: Vec<Replay>) -> Vec<Chosen> {
        let mut predictions_left = MOST_PREDICTIONS;
        loop {
            let (mut chosen, mut refuted) = (self.fewest(replays.clone()), FxHashSet::default());
            // A stand-in is no value that the state could have.
            let mut real: Vec<_> = chosen.iter_mut().map(|(it, _)| it).filter(|it| !it.guess.has_stand_in).collect();
            self.check(&mut real, &mut refuted, &mut predictions_left);
            if refuted.is_empty() {
                return chosen;
            }
            let scalars = replays.iter().filter(|it| it.guess.is_scalar && refuted.contains(&it.guess.identity));
            self.refuted.extend(scalars.map(|it| it.guess.key));
            replays.retain(|replay| !refuted.contains(&replay.guess.identity));
        }
    }

    /// Takes all back together, and where that contradicts the state, each half.
    fn check(
        &self,
        replays: &mut [&mut Replay],
        refuted: &mut FxHashSet<(ExprKey, u64)>,
        predictions_left: &mut usize,
    ) {
        if replays.is_empty() || *predictions_left == 0 {
            return;
        }
        *predictions_left -= 1;
        let own = replays.iter().map(|it| (it.guess.key, it.guess.patch.clone()));
        let (plan, patches): (_, Patches) = (self.case.plan, self.taken.clone().into_iter().chain(own).collect());
        let prediction = self.planner.predict_with(Supposition::new(&self.worlds.program, &patches), Leaning::Least);
        match (contradicts_state(&prediction, plan), replays) {
            (true, [only]) => _ = refuted.insert(only.guess.identity),
            (true, several) => {
                let (first, second) = several.split_at_mut(several.len() / 2);
                [first, second].into_iter().for_each(|half| self.check(half, refuted, predictions_left));
            }
            (false, all) => {
                let holds = |&(at, fit): &(usize, Fit)| {
                    fit > Fit::Exists
                        || self.symptoms[at].weight != Weight::Sure
                        || alters(&prediction, plan, &self.symptoms[at])
                };
                all.iter_mut().for_each(|replay| replay.is_checked = replay.fits.iter().all(holds));
            }
        }
    }

    /// The guess in a form that outlasts this evaluation.
    pub(super) fn old_value(&self, replay: &Replay) -> Option<OldValue> {
        fn way_to(expr: &Expr, key: ExprKey) -> Option<Vec<usize>> {
            let inside = || {
                expr.parts()
                    .into_iter()
                    .enumerate()
                    .find_map(|(at, part)| Some([vec![at], way_to(part, key)?].concat()))
            };
            if ExprKey::of(expr) == key { Some(Vec::new()) } else { inside() }
        }
        let place = match replay.guess.key {
            ExprKey::Span(span) => OldPlace::Written(span),
            key => self
                .worlds
                .program
                .root_values()
                .find_map(|(name, it)| Some(OldPlace::Given(name.clone(), way_to(it, key)?)))?,
        };
        Some(OldValue { place, patch: replay.guess.patch.clone() })
    }
}

/// Whether it makes or destroys an instance, or alters an attribute, that the real plan leaves as the state has it.
fn contradicts_state(prediction: &Prediction, plan: &Plan) -> bool {
    let predicted =
        prediction.instances.iter().filter_map(|(id, it)| Some((plan.instances.get(id.index()), it.as_ref()?)));
    predicted.filter(|(_, it)| it.address.mode() == Mode::Managed).any(|(real, predicted)| {
        let Some(real) = real else { return predicted.is_changing() };
        match (real.action, predicted.action, predicted.after.get()) {
            (Action::Create | Action::Delete | Action::Forget, ..) => false,
            (_, Action::Delete, _) => true,
            (Action::NoOp | Action::Update, Action::Update | Action::Replace(_), Value::Map(after))
            | (_, Action::Update, Value::Map(after)) => {
                after.iter().filter(|(_, value)| !value.has_unknown()).any(|(name, value)| {
                    let stored = real.before.get().attribute(name);
                    real.after.get().attribute(name).same_as(stored)
                        && !value.same_as(stored)
                        && !(value.is_blank() && stored.is_blank())
                })
            }
            _ => false,
        }
    })
}
