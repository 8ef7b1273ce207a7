//! Which changes of a plan follow from applying the plan before it.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, Instance, InstanceId, Value, code, prose};
use whyplan_sort::Sort;

use super::{Consequence, Pair};
use crate::facts::known;
use crate::fights::conflicts;
use crate::rules::{read_first, stale_attributes};
use crate::values::{dotted, elements, is_telling, scalar, words, words_in};

pub(super) fn of(pair: &Pair) -> Vec<Consequence> {
    let mut explained = FxHashSet::default();
    let mut found = [late_values(pair), stripped(pair), stripped_unseen(pair), half_replaced(pair)].concat();
    found.retain(|consequence| explained.insert(consequence.follows));
    found.order_by_key(|consequence| consequence.follows);
    found
}

/// An attribute that an update changed, though its plan showed it as unchanged.
struct Shift<'a> {
    instance: InstanceId,
    attribute: &'a str,
    /// Absent if the later plan does not show the instance.
    now: Option<&'a str>,
}

fn late_values(pair: &Pair) -> Vec<Consequence> {
    let by_old_word = shifts(pair);
    if by_old_word.is_empty() {
        return Vec::new();
    }
    let graph = &pair.later.explanation.graph;
    let is_read_by = |shift: &Shift, reader: InstanceId| {
        pair.twin(shift.instance)
            .is_some_and(|(id, _)| graph[graph.block_of(reader)].needs.contains(&graph.block_of(id)))
    };
    let explain = |follows: InstanceId| {
        let shift = pair.later.explanation.story(follows).edits.iter().find_map(|edit| {
            let (old, new) = (words_in(&edit.before), words_in(&edit.after));
            old.difference(&new).find_map(|word| {
                by_old_word.get(word).filter(|shift| {
                    pair.twin(shift.instance).is_none_or(|(twin, _)| twin != follows)
                        && shift.now.is_none_or(|now| words(now).all(|word| new.contains(word)))
                        && (is_telling(word) || is_read_by(shift, follows))
                })
            })
        })?;
        let why = prose![
            "Updating ",
            code(&pair.earlier.plan[shift.instance].address),
            " changed its ",
            code(shift.attribute),
            ", which that plan showed as unchanged. ",
            code(&pair.later.plan[follows].address),
            " picks up the new value only now."
        ];
        Some(Consequence { applied: shift.instance, follows, why, stale_attribute: Some(shift.attribute.to_owned()) })
    };
    pair.later.plan.changes().filter_map(|(id, _)| explain(id)).collect()
}

/// Each shift under the words that its value lost.
fn shifts<'a>(pair: &Pair<'a>) -> FxHashMap<&'a str, Shift<'a>> {
    let mut by_old_word = FxHashMap::default();
    for (instance, first) in pair.earlier.plan.changes().filter(|(_, it)| it.action == Action::Update) {
        let state = pair.twin(instance).map(|(_, second)| second.before.get()).filter(|state| !state.is_null());
        let minted =
            read_first(pair.earlier.plan, instance, stale_attributes(first)).into_iter().map(|stale| stale.attribute);
        let others = match first.after.get() {
            Value::Map(planned) if state.is_some() => Some(planned.iter().map(|(name, _)| name.as_str())),
            _ => None,
        };
        for attribute in minted.chain(others.into_iter().flatten()) {
            let Some(old) = scalar(dotted(first.after.get(), attribute)) else { continue };
            let now = state.and_then(|state| scalar(dotted(state, attribute)));
            let was_shown = scalar(dotted(first.before.get(), attribute)) != Some(old);
            if was_shown || now == Some(old) || (state.is_some() && now.is_none()) {
                continue;
            }
            let kept: FxHashSet<_> = now.into_iter().flat_map(words).collect();
            for word in words(old).filter(|word| !kept.contains(word)) {
                by_old_word.entry(word).or_insert(Shift { instance, attribute, now });
            }
        }
    }
    by_old_word
}

/// One side of a fight undoes the other's work.
fn stripped(pair: &Pair) -> Vec<Consequence> {
    let mut found = Vec::new();
    let name = |id: InstanceId| code(&pair.earlier.plan[id].address);
    for conflict in conflicts(pair.earlier.plan, pair.earlier.explanation) {
        let changed_later = |id, action| pair.twin(id).filter(|(_, later)| later.action == action).map(|(id, _)| id);
        for &standalone in &conflict.standalones {
            let (applied, follows, why) = if conflict.strips {
                let why = prose![
                    "Updating ",
                    name(conflict.owner),
                    " removed ",
                    name(standalone),
                    ", so it is created again."
                ];
                (conflict.owner, changed_later(standalone, Action::Create), why)
            } else {
                let why = prose![
                    "Creating ",
                    name(standalone),
                    " added an entry that ",
                    name(conflict.owner),
                    " does not list."
                ];
                (standalone, changed_later(conflict.owner, Action::Update), why)
            };
            found.extend(follows.map(|follows| Consequence { applied, follows, why, stale_attribute: None }));
        }
    }
    found
}

/// Text lists only what changes, so each plan shows just one side of the fight.
fn stripped_unseen(pair: &Pair) -> Vec<Consequence> {
    let mut strippers = FxHashMap::default();
    for (id, owner) in pair.earlier.plan.changes().filter(|(_, it)| it.action == Action::Update) {
        let (before, after) = (owner.before.get(), owner.after.get());
        for (_, fight) in known!(owner.address.type_name(), Fights) {
            let (old, new) = (before.attribute(fight.inline), after.attribute(fight.inline));
            let strips = !new.has_unknown() && !elements(old).is_subset(&elements(new));
            if let Some(link) = scalar(before.attribute(fight.link.1)).filter(|_| strips) {
                strippers.extend(fight.standalone.iter().map(|&type_name| ((type_name, link), id)));
            }
        }
    }
    let created = pair.later.plan.changes().filter(|(_, it)| it.action == Action::Create && !strippers.is_empty());
    let consequence = |(follows, standalone): (InstanceId, &Instance)| {
        let Value::Map(arguments) = standalone.after.get() else { return None };
        let mut values = arguments.iter().filter_map(|(_, value)| scalar(value));
        let applied = *values.find_map(|value| strippers.get(&(standalone.address.type_name(), value)))?;
        let owner = code(&pair.earlier.plan[applied].address);
        let why = prose!["Updating ", owner, " removed ", code(&standalone.address), ", so it is created again."];
        Some(Consequence { applied, follows, why, stale_attribute: None })
    };
    let is_unseen = !pair.earlier.plan.capabilities().lists_unchanged;
    created.filter(|_| is_unseen).filter_map(consequence).collect()
}

fn half_replaced(pair: &Pair) -> Vec<Consequence> {
    let replaced = pair.earlier.plan.changes().filter(|(_, first)| first.action.is_replace());
    let consequence = |(applied, _)| {
        let (follows, second) = pair.twin(applied).filter(|(_, second)| second.action == Action::Create)?;
        let why = prose!["The apply destroyed ", code(&second.address), " but did not create its replacement."];
        Some(Consequence { applied, follows, why, stale_attribute: None })
    };
    replaced.filter_map(consequence).collect()
}
