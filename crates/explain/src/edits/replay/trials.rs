//! Evaluates the old side of the plan with guesses in place. Each evaluation costs as much as the values that it reads,
//! so guesses that have no symptom in common share one.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::ExprKey;

use super::guesses::Guess;
use super::{Fit, Search};
use crate::edits::probe::Probe;
use crate::edits::written::Owner;

/// A guess that touches more symptoms than this would keep too many others out of its evaluation.
const MOST_TOUCHED: usize = 16;

pub(super) enum Trial {
    /// It does not bring back the symptom that it was made for.
    Misses,
    /// It does, but alters something that did not change.
    Contradicts,
    Holds(Vec<(usize, Fit)>),
}

/// By a guess's identity, and the symptom that it was made for.
pub(super) type Trials = FxHashMap<((ExprKey, u64), usize), Trial>;

impl Search<'_, '_> {
    pub(super) fn try_alone(&mut self, guess: &Guess, seed: usize) -> Trial {
        let mut patches = self.taken.clone();
        patches.insert(guess.key, guess.patch.clone());
        self.with_probe(&patches, |this, probe| this.judge(probe, guess, seed))
    }

    /// It leaves out each result that another guess of the same evaluation may have spoilt.
    pub(super) fn try_together(&mut self, open: &[usize], is_wanted: &dyn Fn(Owner) -> bool) -> Trials {
        let narrow = |key: &ExprKey| self.suspects.by_key.get(key).filter(|all| all.len() <= MOST_TOUCHED);
        let (mut claimed, mut rounds) = (FxHashSet::<usize>::default(), Vec::<Vec<(usize, Guess)>>::new());
        for &seed in open.iter().filter(|&&at| open.len() > MOST_TOUCHED && self.symptoms[at].edit.is_some()) {
            let suspects = &self.suspects.of[seed].suspects;
            if claimed.contains(&seed) || !self.may_seed(seed) || suspects.iter().all(|it| narrow(&it.key).is_none()) {
                continue;
            }
            let mut own = self.guesses(seed, is_wanted);
            let is_apart = |key| narrow(&key).is_some_and(|all| all.iter().all(|at| !claimed.contains(at)));
            own.retain(|it| it.is_scalar && !self.taken.contains_key(&it.key) && is_apart(it.key));
            claimed.extend(own.iter().filter_map(|it| narrow(&it.key)).flatten());
            rounds.resize_with(rounds.len().max(own.len()), Vec::new);
            rounds.iter_mut().zip(own).for_each(|(round, guess)| round.push((seed, guess)));
        }
        let mut trials = Trials::default();
        for round in rounds.iter().filter(|round| round.len() > 1) {
            let mut patches = self.taken.clone();
            patches.extend(round.iter().map(|(_, guess)| (guess.key, guess.patch.clone())));
            self.with_probe(&patches, |this, probe| {
                for (seed, guess) in round {
                    let trial = this.judge(probe, guess, *seed);
                    let is_own = match trial {
                        Trial::Misses => this.value(probe, *seed).is_some_and(|value| !value.has_unknown()),
                        Trial::Contradicts => false,
                        Trial::Holds(_) => true,
                    };
                    trials.extend(is_own.then_some(((guess.identity, *seed), trial)));
                }
            });
        }
        trials
    }

    fn judge(&self, probe: &mut Probe, guess: &Guess, seed: usize) -> Trial {
        if self.fit(probe, seed) > Fit::Exists {
            return Trial::Misses;
        }
        let suspects = self.suspects;
        let touched = suspects.written.place(guess.key).and_then(|place| match guess.is_scalar {
            true => suspects.by_key.get(&guess.key),
            false => suspects.by_holder.get(&place.holder),
        });
        match touched.filter(|_| !self.witnesses.contradict(self.case, probe, &suspects.written, guess)) {
            Some(touched) => {
                let fits =
                    touched.iter().filter(|at| self.current.contains_key(at)).map(|&at| (at, self.fit(probe, at)));
                Trial::Holds(fits.filter(|(_, fit)| *fit != Fit::Untouched).collect())
            }
            None => Trial::Contradicts,
        }
    }
}
