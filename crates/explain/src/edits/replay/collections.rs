//! What a list or a map may have held before.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use whyplan_lang::{ExprKey, Number, constant, expression_of};
use whyplan_model::{Action, Expr, ExprKind, Step, Str, Value};

use super::Search;
use super::guesses::{Guess, MOST_ITEMS};
use crate::edits::alignment::Alignment;
use crate::edits::syntax::key_step;

/// Symptoms of one list in whose texts its old items are looked for.
const MOST_CLUES: usize = 64;

impl Search<'_, '_> {
    pub(super) fn guess_collection(&self, seed: usize, key: ExprKey, expr: &Expr, guesses: &mut Vec<Guess>) {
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
        let related: Vec<_> = [seed].into_iter().chain(others).collect();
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
        let (mut added, mut removed) = (BTreeSet::<Str>::new(), BTreeMap::<Str, Option<Value>>::new());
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
                    true if !is_lost => _ = added.insert(name),
                    false if is_lost => _ = removed.entry(name).or_insert_with(|| old.clone()),
                    _ => {}
                }
            }
        }
        let is_kept = |(key, _): &&(Expr, Expr)| {
            key_step(key).is_none_or(|step| step.key().is_none_or(|name| !added.contains(name)))
        };
        let stand_in =
            || members.first().map_or_else(|| ExprKind::Object(Vec::new()).into(), |(_, sibling)| sibling.clone());
        let entry = |(name, old): (&Str, &Option<Value>)| {
            (expression_of(&name.as_str().into()), old.as_ref().map_or_else(stand_in, expression_of))
        };
        let old =
            || ExprKind::Object(members.iter().filter(is_kept).cloned().chain(removed.iter().map(entry)).collect());
        let has_stand_in = removed.iter().any(|(_, old)| old.is_none());
        (added.len() + removed.len() > 0).then(|| Guess::of_expr(key, old(), (&added, &removed), has_stand_in))
    }

    /// Without an item that is new, or with one that shows only in old values.
    fn guess_list(&self, key: ExprKey, items: &[Expr], symptoms: &[usize], guesses: &mut Vec<Guess>) {
        let clues: Vec<_> =
            symptoms.iter().take(MOST_CLUES).flat_map(|&at| self.clues(at)).take(4 * MOST_CLUES).collect();
        let values: Vec<_> = items.iter().map(|item| constant(item).unwrap_or_default()).collect();
        let of_action = |action| {
            symptoms
                .iter()
                .map(|&at| &self.symptoms[at])
                .filter(move |it| it.edit.is_none() && self.case.plan[it.id].action == action)
        };
        let without = |dropped: &[usize]| {
            let kept = items
                .iter()
                .enumerate()
                .filter(|(at, _)| dropped.binary_search(at).is_err())
                .map(|(_, item)| item.clone());
            Guess::of_expr(key, ExprKind::Tuple(kept.collect()), dropped, false)
        };
        let new_keys: FxHashSet<&str> =
            of_action(Action::Create).flat_map(|it| self.key_names(it.id)).map(Str::as_str).collect();
        let is_new = |value: &Value| {
            let mut found = false;
            let was_nowhere = |text: &str| clues.iter().all(|clue| !clue.old.contains(text));
            value.each_text(&mut |text| {
                found |= new_keys.contains(text) || clues.iter().any(|it| it.shows(text)) && was_nowhere(text)
            });
            found
        };
        let fresh: Vec<_> = (0..values.len()).filter(|&at| is_new(&values[at])).collect();
        let comes = of_action(Action::Create).next().is_some();
        guesses.extend((!fresh.is_empty()).then(|| Guess { is_shown: true, ..without(&fresh) }));
        guesses.extend(
            (0..items.len())
                .rev()
                .take(MOST_ITEMS)
                .filter(|at| comes || fresh.binary_search(at).is_ok())
                .map(|at| without(&[at])),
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
            .take(4 * MOST_ITEMS)
            .flat_map(|(at, value)| former_items(value, &clues).into_iter().map(move |old| (at, old)));
        let gone_keys = of_action(Action::Delete)
            .flat_map(|it| self.key_names(it.id))
            .map(|name| (items.len(), name.as_str().into()));
        for (at, old) in gone_keys.chain(shifted) {
            if lost.len() < 6 && !values.contains(&old) && lost.iter().all(|(_, other)| *other != old) {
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
