//! Old values that a suspect may have had, worked out from what changes.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use whyplan_index::{changed_leaves, key_names};
use whyplan_lang::{ExprKey, Number, Patch, expression_of};
use whyplan_model::{Action, ExprKind, InstanceId, Str, Value};

use super::Search;
use crate::edits::alignment::Alignment;
use crate::edits::blocks::new_container;
use crate::edits::suspects::Suspect;
use crate::edits::syntax::key_step;
use crate::edits::written::Owner;

const MOST_GUESSES: usize = 120;
/// Items of a list that are each tried as the one that is new.
pub(super) const MOST_ITEMS: usize = 16;

#[derive(Clone)]
pub(super) struct Guess {
    pub key: ExprKey,
    pub patch: Patch,
    /// Equal for equal guesses.
    pub identity: (ExprKey, u64),
    pub is_scalar: bool,
    /// The old value was read off the plan, rather than merely being the other possible one.
    pub is_shown: bool,
    /// Part of it is made up, since nothing shows what it was.
    pub has_stand_in: bool,
    /// It only chooses otherwise among what is written. If that gives the old value, it is no coincidence.
    pub is_choice: bool,
}

impl Guess {
    pub(super) fn of_value(key: ExprKey, value: &Value, is_shown: bool) -> Guess {
        let is_scalar = !matches!(value.exposed(), Value::List(_) | Value::Map(_));
        let (patch, identity) = (Patch::Replace(expression_of(value)), (key, FxBuildHasher.hash_one(value)));
        Guess { key, patch, identity, is_scalar, is_shown, has_stand_in: false, is_choice: false }
    }

    /// `recipe` tells it from other guesses for the same place.
    pub(super) fn of_expr(key: ExprKey, kind: ExprKind, recipe: impl std::hash::Hash, has_stand_in: bool) -> Guess {
        let (patch, identity) = (Patch::Replace(kind.into()), (key, FxBuildHasher.hash_one(recipe)));
        Guess { key, patch, identity, is_scalar: false, is_shown: false, has_stand_in, is_choice: false }
    }
}

impl Search<'_, '_> {
    pub(super) fn guesses(&self, seed: usize, is_wanted: &dyn Fn(Owner) -> bool) -> Vec<Guess> {
        let (symptom, written, clues) = (&self.symptoms[seed], &self.suspects.written, self.clues(seed));
        let container = symptom.edit.is_none().then(|| new_container(self.case, symptom.id)).flatten();
        let gains = match &symptom.edit {
            Some(edit) => edit.before.is_blank() || matches!(edit.before.exposed(), Value::List(_) | Value::Map(_)),
            None => self.case.plan[symptom.id].action == Action::Create,
        };
        let (mut guesses, mut collections) = (Vec::new(), FxHashSet::default());
        for suspect in self.suspects.of[seed].suspects.iter().filter(|it| is_wanted(self.suspects.owner(it.key))) {
            // Only a switch outside a new block can be told from the writing of that block.
            if container
                .as_ref()
                .is_some_and(|it| suspect.value.as_bool().is_none() || self.is_part_of(suspect.key, it))
            {
                continue;
            }
            if !self.suspects.unedited.contains(&suspect.key) {
                self.guess_scalar(seed, suspect, &clues, &mut guesses);
            }
            if suspect.trail.steering && container.is_none() && !clues.is_empty() {
                self.guess_condition(suspect, &mut guesses);
            }
            let lineage = std::iter::successors(Some(suspect.key), |&key| written.place(key)?.parent);
            for key in lineage.take(if container.is_some() { 0 } else { 4 }).filter(|&key| collections.insert(key)) {
                if gains
                    && !suspect.trail.steering
                    && written.can_be_left_out(key)
                    && !self.suspects.unedited.contains(&key)
                {
                    guesses.push(Guess {
                        patch: Patch::Absent,
                        is_scalar: false,
                        ..Guess::of_value(key, &Value::Unknown, !clues.is_empty())
                    });
                }
                let is_own_or_parent =
                    key == suspect.key || written.place(suspect.key).is_some_and(|it| it.parent == Some(key));
                if let Some(expr) = written.place(key).and_then(|place| place.expr).filter(|_| is_own_or_parent) {
                    self.guess_collection(seed, key, expr, &mut guesses);
                }
            }
            if guesses.len() > MOST_GUESSES {
                break;
            }
        }
        guesses
    }

    /// How the texts of a symptom change. An instance that goes is compared with one of its block that stays or comes.
    pub(super) fn clues(&self, at: usize) -> Vec<Alignment> {
        let (symptom, plan) = (&self.symptoms[at], self.case.plan);
        if let Some(edit) = &symptom.edit {
            let evaluated =
                self.current.get(&at).cloned().flatten().map(|value| value.to_plain()).filter(|it| !it.has_unknown());
            return Alignment::all(&edit.before, evaluated.as_ref().unwrap_or(&edit.after));
        }
        let siblings = &self.case.graph[self.case.graph.block_of(symptom.id)].instances;
        let with = |wanted: &dyn Fn(Action) -> bool| {
            siblings.iter().rev().take(256).copied().find(|&it| wanted(plan[it].action))
        };
        let (gone, other) = match plan[symptom.id].action {
            Action::Delete => {
                (Some(symptom.id), with(&|it| it == Action::Create).or_else(|| with(&|it| it != Action::Delete)))
            }
            _ => (with(&|it| it == Action::Delete), Some(symptom.id)),
        };
        let Some((gone, other)) = gone.zip(other) else { return Vec::new() };
        let names =
            self.key_names(gone).into_iter().zip(self.key_names(other)).map(|(old, new)| Alignment::new(old, new));
        let leaves = changed_leaves(plan[gone].before.get(), plan[other].after.get());
        names
            .chain(
                leaves
                    .iter()
                    .filter(|it| !it.after.is_unknown())
                    .take(24)
                    .flat_map(|it| Alignment::all(it.before, it.after)),
            )
            .collect()
    }

    pub(super) fn key_names(&self, id: InstanceId) -> Vec<&Str> {
        key_names(&self.case.plan[id].address).collect()
    }

    fn guess_scalar(&self, seed: usize, suspect: &Suspect, clues: &[Alignment], guesses: &mut Vec<Guess>) {
        let (key, edit) = (suspect.key, self.symptoms[seed].edit.as_ref());
        if let Some(truth) = suspect.value.as_bool() {
            let flipped = Guess::of_value(key, &Value::Bool(!truth), !suspect.trail.computed);
            return guesses.push(Guess { is_choice: suspect.trail.steering, ..flipped });
        }
        let Some(text) = suspect.value.to_text() else { return };
        // What had no value was not written, rather than written as an empty one.
        let clues = if edit.is_some_and(|edit| edit.before.is_null()) { &[] } else { clues };
        let typed = |text: &str| match suspect.value.as_number() {
            Some(_) => Number::parse(text).map(|number| Value::Number(number.to_string().into())),
            None => Some(text.into()),
        };
        let is_bare = edit.is_some_and(|edit| edit.after.exposed().as_str() == Some(&text));
        let bare = edit.and_then(|edit| edit.before.exposed().as_str()).filter(|_| is_bare).map(String::from);
        let shown = clues.iter().flat_map(|clue| clue.former(&text).into_iter().chain(clue.reverted(&text)));
        guesses.extend(
            bare.into_iter().chain(shown).take(8).filter_map(|old| Some(Guess::of_value(key, &typed(&old)?, true))),
        );
        if let Some(number) = Number::parse(&text) {
            let sums = self.arithmetic(seed, &number).into_iter();
            guesses.extend(sums.filter_map(|old| Some(Guess::of_value(key, &typed(&old.to_string())?, false))));
            return;
        }
        let other = |old: &str| Guess { is_choice: true, ..Guess::of_value(key, &old.into(), false) };
        guesses.extend(self.alternatives(seed, suspect, &text).iter().map(|old| other(old)));
        if suspect.trail.steering && self.suspects.written.is_whole(key) {
            guesses.push(Guess { has_stand_in: true, ..other(&format!("{text}-before")) });
        }
    }

    /// The condition that a suspect stands in may have been rewritten, and so have had the other result.
    fn guess_condition(&self, suspect: &Suspect, guesses: &mut Vec<Guess>) {
        let written = &self.suspects.written;
        let is_condition = |key: &ExprKey| {
            let parent = written.place(*key).and_then(|place| written.place(place.parent?)?.expr);
            matches!(parent.map(|it| &it.kind), Some(ExprKind::Conditional(parts)) if ExprKey::of(&parts[0]) == *key)
        };
        let mut lineage = std::iter::successors(written.place(suspect.key).and_then(|it| it.parent), |&key| {
            written.place(key)?.parent
        });
        let Some(key) = lineage.find(|key| is_condition(key) || written.is_whole(*key)) else { return };
        let kind = written.place(key).and_then(|place| place.expr).map(|expr| &expr.kind);
        if matches!(kind, Some(ExprKind::Operation(..) | ExprKind::Call { .. })) {
            let result = |truth| Guess {
                is_scalar: false,
                is_choice: true,
                has_stand_in: true,
                ..Guess::of_value(key, &Value::Bool(truth), false)
            };
            guesses.extend([true, false].map(result));
        }
    }

    /// The number that would undo the change if it were added to or multiplied into the result.
    fn arithmetic(&self, seed: usize, number: &Number) -> Vec<Number> {
        let (symptom, graph) = (&self.symptoms[seed], self.case.graph);
        let count = |skipped: Action| {
            let instances = graph[graph.block_of(symptom.id)].instances.iter().map(|&it| &self.case.plan[it]);
            let module = self.case.plan[symptom.id].address.module();
            let is_counted = self.case.plan[symptom.id].address.key().is_some();
            Some(Number::from(
                instances.filter(|it| it.action != skipped && (!is_counted || it.address.module() == module)).count(),
            ))
        };
        let of = |value: &Value| Number::parse(value.exposed().as_str()?);
        let sides = symptom
            .edit
            .as_ref()
            .map_or_else(|| count(Action::Create).zip(count(Action::Delete)), |it| of(&it.before).zip(of(&it.after)));
        let Some((old, new)) = sides else { return Vec::new() };
        let (sum, product) =
            (old.subtract(&new).and_then(|it| number.add(&it)), number.multiply(&old).and_then(|it| it.divide(&new)));
        let difference = new.subtract(&old).and_then(|it| number.add(&it));
        [sum, product, difference]
            .into_iter()
            .flatten()
            .filter(|it| it != number && it.to_string().len() < 24)
            .collect()
    }

    /// What else a string that chooses could be: the strings that it is compared with, and the keys beside the one it picks.
    fn alternatives(&self, seed: usize, suspect: &Suspect, text: &str) -> Vec<Str> {
        let (written, mut found) = (&self.suspects.written, Vec::new());
        let is_compared = suspect.trail.steering && written.is_whole(suspect.key);
        for other in &self.suspects.of[seed].suspects {
            found.extend(other.value.as_str().filter(|_| is_compared && other.trail.steering).map(Str::from));
            for place in std::iter::successors(written.place(other.key), |place| written.place(place.parent?)) {
                if let Some(ExprKind::Object(members)) = place.expr.map(|it| &it.kind) {
                    let names =
                        || members.iter().take(MOST_ITEMS).filter_map(|(key, _)| key_step(key)?.key().map(Str::from));
                    found.extend(names().any(|name| name == text).then(names).into_iter().flatten());
                }
            }
        }
        let mut seen = FxHashSet::from_iter([Str::from(text)]);
        found.retain(|each| seen.insert(each.clone()));
        found.truncate(6);
        found
    }
}
