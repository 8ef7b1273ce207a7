//! Works out what an edited value was, and checks it: with the old value, the configuration must give the old state.

mod checking;
mod collections;
mod drafts;
mod guesses;
mod trials;
mod witnesses;

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::Case;
use whyplan_lang::{Agreement, ExprKey, Patches, Val, agreement};
use whyplan_model::{Action, InstanceId, is_within};
use whyplan_plan::site;
use whyplan_sort::Sort;

use self::guesses::Guess;
use self::trials::Trial;
use self::witnesses::Witnesses;
use super::probe::{Probe, are_alike};
use super::suspects::Suspects;
use super::symptoms::{Symptoms, Weight};
use super::written::Owner;
use crate::{Side, Worlds};

/// Steps of evaluation that all replays of one plan may take.
const BASE_STEPS: usize = 3_000_000;
const STEPS_PER_INSTANCE: usize = 300;
/// Symptoms in one attribute of one block that may each fail to give a guess that replays.
const MOST_FAILURES: usize = 3;

/// What a guess makes of a symptom, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Restored,
    /// The deleted instance is back, but not with all its old values.
    Exists,
    /// The value changes, but not to the old one.
    Moved,
    Untouched,
}

/// A guess that brings some symptoms back, and breaks nothing.
#[derive(Clone)]
struct Replay {
    guess: Guess,
    fits: Vec<(usize, Fit)>,
    /// The planner has found that it alters each of its symptoms, and nothing that the plan leaves alone.
    is_checked: bool,
}

/// A replay, and the other places whose old value would do as well.
type Chosen = (Replay, Vec<ExprKey>);

struct Search<'s, 'p> {
    case: &'s Case<'p>,
    worlds: &'p Worlds<'p>,
    planner: &'s whyplan_plan::Planner<'p>,
    suspects: &'s Suspects<'p>,
    symptoms: &'s Symptoms,
    witnesses: Witnesses<'p>,
    /// The guesses that were taken in the first round.
    taken: Patches,
    /// Each symptom's value on the old side with those.
    current: FxHashMap<usize, Option<Val>>,
    steps_left: usize,
    /// The written values that the planner has shown cannot have been what was guessed.
    refuted: Vec<ExprKey>,
}

pub(super) fn explain<'p>(
    case: &Case<'p>,
    worlds: &'p Worlds<'p>,
    planner: &whyplan_plan::Planner<'p>,
    suspects: &mut Suspects<'p>,
    symptoms: &mut Symptoms,
) {
    let is_evaluated = |&at: &usize| case.has_source(symptoms[at].id) && !suspects.of[at].suspects.is_empty();
    let open: Vec<_> = symptoms.open().into_iter().filter(is_evaluated).collect();
    if !case.plan.capabilities().lists_variables || open.iter().all(|&at| symptoms[at].weight == Weight::MaybeSpelling)
    {
        return;
    }
    let witnesses = Witnesses::new(case, worlds, suspects);
    let steps_left = BASE_STEPS + STEPS_PER_INSTANCE * case.plan.instances.len();
    let (taken, current, refuted) = Default::default();
    let mut search =
        Search { case, worlds, planner, suspects, symptoms, witnesses, taken, current, steps_left, refuted };
    let mut chosen = search.round(&open, &FxHashSet::default(), Owner::OwnModule);
    // A leaf with two edits in it comes back only with both.
    let restored = |chosen: &[Chosen]| -> FxHashSet<usize> {
        chosen.iter().flat_map(|(it, _)| &it.fits).filter(|(_, fit)| *fit <= Fit::Exists).map(|(at, _)| *at).collect()
    };
    let mut done = restored(&chosen);
    search.taken.extend(chosen.iter().map(|(replay, _)| (replay.guess.key, replay.guess.patch.clone())));
    if !chosen.is_empty() {
        done.extend(search.restored_by_all(&open, &done));
        let more = search.round(&open, &done, Owner::OwnModule);
        done.extend(restored(&more));
        chosen.extend(more);
    }
    let of_defaults = search.round(&open, &done, Owner::LibraryDefault);
    let drafts = search.drafts(chosen, of_defaults, &done);
    let refuted = search.refuted;
    suspects.unedited.extend(refuted);
    drafts.into_iter().for_each(|draft| symptoms.add(draft));
}

impl<'p> Search<'_, 'p> {
    /// The fewest guesses that bring back what is not `done`, each with the places that would do as well.
    fn round(&mut self, open: &[usize], done: &FxHashSet<usize>, farthest: Owner) -> Vec<Chosen> {
        let open: Vec<_> = open.iter().copied().filter(|at| !done.contains(at)).collect();
        self.current = self.with_probe(&self.taken.clone(), |this, probe| {
            open.iter().map(|&at| (at, this.value(probe, at))).collect()
        });
        let (mut replays, mut covered, mut tried) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        let mut failures: FxHashMap<_, usize> = FxHashMap::default();
        let is_wanted =
            |owner: Owner| if farthest == Owner::LibraryDefault { owner == farthest } else { owner <= farthest };
        let mut trials = self.try_together(&open, &is_wanted);
        for &seed in &open {
            let symptom = &self.symptoms[seed];
            let kind = (self.case.graph.block_of(symptom.id), symptom.edit.as_ref().and_then(|edit| edit.path.top()));
            if covered.contains(&seed)
                || !self.may_seed(seed)
                || failures.get(&kind) >= Some(&MOST_FAILURES)
                || self.steps_left == 0
            {
                continue;
            }
            for guess in self.guesses(seed, &is_wanted) {
                let is_taken = guess.is_scalar && self.taken.contains_key(&guess.key);
                if self.steps_left == 0 || is_taken || tried.contains(&guess.identity) {
                    continue;
                }
                let trial = trials.remove(&(guess.identity, seed)).unwrap_or_else(|| self.try_alone(&guess, seed));
                tried.extend((!matches!(trial, Trial::Misses)).then_some(guess.identity));
                if let Trial::Holds(fits) = trial {
                    covered.extend(fits.iter().filter(|(_, fit)| *fit <= Fit::Exists).map(|(at, _)| *at));
                    replays.push(Replay { guess, fits, is_checked: false });
                }
            }
            *failures.entry(kind).or_default() += usize::from(!covered.contains(&seed));
        }
        self.fewest_that_hold(replays)
    }

    fn may_seed(&self, at: usize) -> bool {
        let (symptom, current) = (&self.symptoms[at], self.current[&at].as_ref());
        match (symptom.weight, &symptom.edit) {
            // The new object of a replacement has blocks that the service does not store.
            (Weight::Beside, Some(edit))
                if edit.before.is_blank() && self.case.plan[symptom.id].action.is_replace() =>
            {
                false
            }
            (Weight::Beside, Some(edit)) => {
                current.is_some_and(|value| agreement(value, &edit.before) == Agreement::Differs)
            }
            (weight, _) => weight == Weight::Sure,
        }
    }

    fn restored_by_all(&mut self, open: &[usize], done: &FxHashSet<usize>) -> Vec<usize> {
        let rest = open.iter().copied().filter(|at| !done.contains(at));
        self.with_probe(&self.taken.clone(), |this, probe| {
            rest.filter(|&at| this.fit(probe, at) <= Fit::Exists).collect()
        })
    }

    fn with_probe<T>(&mut self, patches: &Patches, work: impl FnOnce(&Self, &mut Probe) -> T) -> T {
        let mut probe = Probe::new(self.worlds.evaluator_of(&self.worlds.program, Side::Old, patches));
        let result = work(self, &mut probe);
        self.steps_left = self.steps_left.saturating_sub(probe.evaluator.steps_taken() + patches.len() + 50);
        result
    }

    fn value(&self, probe: &mut Probe, at: usize) -> Option<Val> {
        let instance = &self.case.plan[self.symptoms[at].id];
        probe.leaf(&instance.address, instance.before.get(), &self.symptoms[at].edit.as_ref()?.path)
    }

    fn fit(&self, probe: &mut Probe, at: usize) -> Fit {
        let (symptom, value) = (&self.symptoms[at], self.value(probe, at));
        let Some(edit) = &symptom.edit else { return self.fit_of_instance(probe, symptom.id) };
        let null = Val::null(whyplan_lang::Type::Any);
        match agreement(value.as_ref().unwrap_or(&null), &edit.before) {
            _ if are_alike(value.as_ref(), self.current[&at].as_ref()) => Fit::Untouched,
            Agreement::Same | Agreement::Normalised => Fit::Restored,
            _ => Fit::Moved,
        }
    }

    fn fit_of_instance(&self, probe: &mut Probe, id: InstanceId) -> Fit {
        let instance = &self.case.plan[id];
        match (probe.exists(&instance.address), instance.action) {
            (Some(false), Action::Create) => Fit::Restored,
            (Some(true), Action::Delete) => {
                let block = site(&mut probe.evaluator, &instance.address)
                    .map(|(it, env)| probe.evaluator.arguments(&it.body, &env));
                if block.is_some_and(|it| agreement(&it, instance.before.get()) != Agreement::Differs) {
                    Fit::Restored
                } else {
                    Fit::Exists
                }
            }
            _ => Fit::Untouched,
        }
    }

    /// Takes the replay that brings back most, again and again.
    fn fewest(&self, replays: Vec<Replay>) -> Vec<Chosen> {
        let points = |replay: &Replay, covered: &FxHashSet<usize>| -> usize {
            let of = |&(at, fit): &(usize, Fit)| match (fit, self.symptoms[at].weight) {
                (Fit::Restored, Weight::Sure) => 4,
                (Fit::Exists, _) => 3,
                (Fit::Restored, Weight::Beside) => 1,
                _ => 0,
            };
            replay.fits.iter().filter(|(at, _)| !covered.contains(at)).map(of).sum()
        };
        let (mut ranked, mut covered) = (replays, FxHashSet::default());
        ranked.order_by_cached_key(|it| {
            (
                Reverse(points(it, &covered)),
                // The outermost edit that explains the changes is the likeliest.
                self.suspects.owner(it.guess.key) >= Owner::OwnModule,
                Reverse(it.guess.is_choice),
                self.suspects.owner(it.guess.key),
                it.guess.has_stand_in,
            )
        });
        let (mut chosen, mut first_for): (Vec<Chosen>, FxHashMap<usize, usize>) = Default::default();
        for replay in ranked {
            let restored = || replay.fits.iter().filter(|(_, fit)| *fit <= Fit::Exists).map(|(at, _)| *at);
            if points(&replay, &covered) > 0 {
                covered.extend(restored());
                restored().for_each(|at| _ = first_for.entry(at).or_insert(chosen.len()));
                chosen.push((replay, Vec::new()));
            } else if let Some((winner, rivals)) =
                restored().find_map(|at| first_for.get(&at)).map(|&at| &mut chosen[at])
            {
                let holder = |it: &Replay| self.suspects.written.place(it.guess.key).map(|place| place.holder);
                let none = FxHashSet::default();
                if points(winner, &none) == points(&replay, &none) && holder(winner) != holder(&replay) {
                    rivals.push(replay.guess.key);
                }
            }
        }
        chosen
    }

    /// Whether a place lies in the new call or block itself, and so was written with it.
    fn is_part_of(&self, key: ExprKey, container: &str) -> bool {
        let written = &self.suspects.written;
        written.holder(key).is_some_and(|holder| is_within(&written.name(holder, container), container))
    }
}
