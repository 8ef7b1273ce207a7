//! Old values that a suspect may have had, worked out from what changes.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use whyplan_lang::{ExprKey, Number, Patch, constant, expression_of};
use whyplan_model::{Action, Expr, ExprKind, InstanceId, Step, Str, Value};

use super::Search;
use crate::edits::alignment::Alignment;
use crate::edits::blocks::new_container;
use crate::edits::suspects::Suspect;
use crate::edits::syntax::key_step;
use crate::edits::written::Owner;
use crate::leaves::changed_leaves;
use crate::upstream::key_names;

const MOST_GUESSES: usize = 120;
/// Symptoms of one list or map that its old content is put together from.
const MOST_CLUES: usize = 64;
/// Items of a list that are each tried as the one that is new.
const MOST_ITEMS: usize = 16;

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
    fn of_value(key: ExprKey, value: &Value, is_shown: bool) -> Guess {
        let is_scalar = !matches!(value.exposed(), Value::List(_) | Value::Map(_));
        let (patch, identity) = (Patch::Replace(expression_of(value)), (key, FxBuildHasher.hash_one(value)));
        Guess { key, patch, identity, is_scalar, is_shown, has_stand_in: false, is_choice: false }
    }

    /// `recipe` tells it from other guesses for the same place.
    fn of_expr(key: ExprKey, kind: ExprKind, recipe: impl std::hash::Hash, has_stand_in: bool) -> Guess {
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
            if !self.suspects.alibis.contains(&suspect.key) {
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
                    && !self.suspects.alibis.contains(&key)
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
    fn clues(&self, at: usize) -> Vec<Alignment> {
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

    fn key_names(&self, id: InstanceId) -> Vec<&Str> {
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

    fn guess_collection(&self, seed: usize, key: ExprKey, expr: &Expr, guesses: &mut Vec<Guess>) {
        if !matches!(expr.kind, ExprKind::Tuple(_) | ExprKind::Object(_)) {
            return;
        }
        if let Some(edit) = &self.symptoms[seed].edit
            && matches!(edit.before.exposed(), Value::List(_) | Value::Map(_))
            && constant(expr)
                .is_some_and(|value| value.same_as(&edit.after) || value.is_blank() && edit.after.is_blank())
        {
            guesses.push(Guess::of_value(key, &edit.before, true));
        }
        let of_holder = self.suspects.written.place(key).and_then(|place| self.suspects.by_holder.get(&place.holder));
        let others =
            of_holder.into_iter().flatten().copied().filter(|&at| at != seed && self.current.contains_key(&at));
        let related: Vec<_> = [seed].into_iter().chain(others).take(MOST_CLUES).collect();
        match &expr.kind {
            ExprKind::Tuple(items) => self.guess_list(key, items, &related, guesses),
            ExprKind::Object(members) => {
                [&related[..], &[seed]].into_iter().for_each(|it| guesses.extend(self.guess_map(key, members, it)))
            }
            _ => {}
        }
    }

    /// Without the entries that bring something new, and with those whose loss shows.
    fn guess_map(&self, key: ExprKey, members: &[(Expr, Expr)], symptoms: &[usize]) -> Option<Guess> {
        let has: FxHashSet<_> = members.iter().filter_map(|(key, _)| key_step(key)).collect();
        let (mut added, mut removed) = (Vec::new(), Vec::<(Str, Option<Value>)>::new());
        for symptom in symptoms.iter().map(|&at| &self.symptoms[at]) {
            let (names, is_lost, old): (Vec<Str>, _, _) = match &symptom.edit {
                Some(edit) if edit.before.is_null() || edit.after.is_null() => (
                    edit.path[1..].last().and_then(Step::key).map(Str::from).into_iter().collect(),
                    edit.after.is_null(),
                    Some(edit.before.clone()),
                ),
                Some(_) => continue,
                None => (
                    self.key_names(symptom.id).into_iter().cloned().collect(),
                    self.case.plan[symptom.id].action == Action::Delete,
                    None,
                ),
            };
            for name in names {
                match has.contains(&Step::Key(name.clone())) {
                    true if !is_lost && !added.contains(&name) => added.push(name),
                    false if is_lost && removed.iter().all(|(other, _)| *other != name) => {
                        removed.push((name, old.clone()))
                    }
                    _ => {}
                }
            }
        }
        let is_kept = |(key, _): &&(Expr, Expr)| {
            key_step(key).is_none_or(|step| added.iter().all(|name| Some(name.as_str()) != step.key()))
        };
        let stand_in =
            || members.first().map_or_else(|| ExprKind::Object(Vec::new()).into(), |(_, sibling)| sibling.clone());
        let entry = |(name, old): &(Str, Option<Value>)| {
            (expression_of(&name.as_str().into()), old.as_ref().map_or_else(stand_in, expression_of))
        };
        let old =
            || ExprKind::Object(members.iter().filter(is_kept).cloned().chain(removed.iter().map(entry)).collect());
        let has_stand_in = removed.iter().any(|(_, old)| old.is_none());
        (added.len() + removed.len() > 0).then(|| Guess::of_expr(key, old(), (&added, &removed), has_stand_in))
    }

    /// Without an item that is new, or with one that shows only in old values.
    fn guess_list(&self, key: ExprKey, items: &[Expr], symptoms: &[usize], guesses: &mut Vec<Guess>) {
        let clues: Vec<_> = symptoms.iter().flat_map(|&at| self.clues(at)).take(4 * MOST_CLUES).collect();
        let values: Vec<_> = items.iter().take(4 * MOST_ITEMS).map(|item| constant(item).unwrap_or_default()).collect();
        let of_action = |action| {
            symptoms
                .iter()
                .map(|&at| &self.symptoms[at])
                .filter(move |it| it.edit.is_none() && self.case.plan[it.id].action == action)
        };
        let without = |dropped: &[usize]| {
            let kept = items.iter().enumerate().filter(|(at, _)| !dropped.contains(at)).map(|(_, item)| item.clone());
            Guess::of_expr(key, ExprKind::Tuple(kept.collect()), dropped, false)
        };
        let new_keys: Vec<_> = of_action(Action::Create).flat_map(|it| self.key_names(it.id)).collect();
        let is_new = |value: &Value| {
            let mut found = false;
            let was_nowhere = |text: &str| clues.iter().all(|clue| !clue.old.contains(text));
            value.each_text(&mut |text| {
                found |=
                    new_keys.iter().any(|it| *it == text) || clues.iter().any(|it| it.shows(text)) && was_nowhere(text)
            });
            found
        };
        let fresh: Vec<_> = (0..values.len()).filter(|&at| is_new(&values[at])).collect();
        let comes = of_action(Action::Create).next().is_some();
        guesses.extend((!fresh.is_empty()).then(|| Guess { is_shown: true, ..without(&fresh) }));
        guesses.extend(
            (0..items.len()).rev().take(MOST_ITEMS).filter(|at| comes || fresh.contains(at)).map(|at| without(&[at])),
        );
        guesses.extend(
            (1..items.len().min(5))
                .filter(|_| comes)
                .map(|last| without(&Vec::from_iter(items.len() - last - 1..items.len()))),
        );

        // Where an item stands now, another stood; and a key that goes was an item.
        let mut lost: Vec<(usize, Value)> = Vec::new();
        let shifted = values
            .iter()
            .enumerate()
            .flat_map(|(at, value)| former_items(value, &clues).into_iter().map(move |old| (at, old)));
        let gone_keys = of_action(Action::Delete)
            .flat_map(|it| self.key_names(it.id))
            .map(|name| (items.len(), name.as_str().into()));
        for (at, old) in gone_keys.chain(shifted) {
            if !values.contains(&old) && lost.iter().all(|(_, other)| *other != old) && lost.len() < 6 {
                lost.push((at, old));
            }
        }
        let with = |inserted: &[(usize, Value)]| {
            let before = |at: usize| inserted.iter().filter(move |it| it.0 == at).map(|(_, old)| expression_of(old));
            let all = (0..=items.len()).flat_map(|at| before(at).chain(items.get(at).cloned()));
            Guess { is_shown: true, ..Guess::of_expr(key, ExprKind::Tuple(all.collect()), inserted, false) }
        };
        guesses.extend((lost.len() > 1).then(|| with(&lost)));
        guesses.extend(lost.iter().flat_map(|(at, old)| [*at, items.len()].map(|at| with(&[(at, old.clone())]))));
        for count in (1..=3).filter(|_| of_action(Action::Delete).next().is_some()) {
            let stand_in = items.last().cloned().unwrap_or_else(|| expression_of(&Value::Unknown));
            let longer = items.iter().cloned().chain(std::iter::repeat_n(stand_in, count));
            guesses.push(Guess::of_expr(key, ExprKind::Tuple(longer.collect()), ("longer", count), true));
        }
    }
}

/// An item with each of its texts as the clues say it was: all at once in an object, and else each reading alone.
fn former_items(item: &Value, clues: &[Alignment]) -> Vec<Value> {
    let readings = |text: &str| clues.iter().flat_map(|clue| clue.former(text)).take(4).collect::<Vec<_>>();
    match item.exposed() {
        Value::String(text) => readings(text).iter().map(|old| old.as_str().into()).collect(),
        Value::Number(text) => readings(text)
            .into_iter()
            .filter(|old| Number::parse(old).is_some())
            .map(|old| Value::Number(old.into()))
            .collect(),
        Value::Map(map) => {
            let member = |(key, value): (&Str, &Value)| {
                (key.clone(), former_items(value, clues).into_iter().next().unwrap_or(value.clone()))
            };
            vec![Value::Map(map.iter().map(member).collect())]
        }
        Value::List(items) if items.len() == 1 => {
            former_items(&items[0], clues).into_iter().map(|old| Value::List(vec![old])).collect()
        }
        _ => Vec::new(),
    }
}
