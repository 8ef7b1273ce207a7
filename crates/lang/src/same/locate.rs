//! Finds the part of an evaluated argument behind a part of a stored value.

use whyplan_model::{Step, Value};

use super::{Agreement, MOST_COMPARED, agreement};
use crate::Val;

/// The part of an evaluated argument that became the part of `stored` at `path`. A plan orders sets by value, so an
/// element is found by what it holds. None if a block on the way does not set it.
pub fn locate(evaluated: &Val, stored: &Value, path: &[Step]) -> Option<Val> {
    let Some((step, rest)) = path.split_first() else { return Some(evaluated.clone()) };
    let inner = stored.exposed().child(step);
    let absent = || Some(Val::null(crate::Type::Any).made_from(&[evaluated.outline()]));
    match (step, evaluated.peek_items()) {
        _ if let Some(inner) = evaluated.known_parts() => locate(&inner, stored, path),
        _ if evaluated.is_unknown() => match evaluated.unknown_part(step.clone()) {
            Some(part) => locate(&part, inner, rest),
            None => Some(evaluated.clone().loose()),
        },
        (Step::Index(index), Some(items)) => match element_for(items, inner, *index) {
            Some(at) => locate(&evaluated.item(at)?, inner, rest),
            None if items.is_empty() => absent(),
            None => {
                let all = evaluated.items()?.into_iter().take(MOST_COMPARED);
                let parts: Vec<_> = all.filter_map(|item| locate(&item, inner, rest)).collect();
                (!parts.is_empty()).then(|| Val::either(crate::Type::Any, &parts))
            }
        },
        (Step::Index(0), None) if evaluated.peek_members().is_some() => locate(evaluated, inner, rest),
        (Step::Key(_), Some([_])) => locate(&evaluated.item(0)?, stored, path),
        (Step::Key(name), None) => match evaluated.member(name) {
            Some(member) => locate(&member, inner, rest),
            None if evaluated.is_block() => None,
            None => absent(),
        },
        _ => absent(),
    }
}

/// None if several fit alike.
fn element_for(items: &[Val], stored: &Value, index: usize) -> Option<usize> {
    let fit = |at: usize| (agreement(&items[at], stored), differing_members(&items[at], stored));
    let own = (index < items.len()).then(|| fit(index));
    if items.len() == 1 || own.is_some_and(|own| own.0 <= Agreement::Normalised) {
        return Some(index.min(items.len() - 1));
    }
    let fits: Vec<_> = (0..items.len().min(MOST_COMPARED)).map(fit).collect();
    let best = *fits.iter().chain(&own).min()?;
    let mut winners = (0..fits.len()).filter(|&at| fits[at] == best);
    match (winners.next(), winners.next()) {
        (Some(only), None) => Some(only),
        _ => (own == Some(best)).then_some(index),
    }
}

/// Members that differ, and those that are unknown on just one side.
fn differing_members(item: &Val, stored: &Value) -> usize {
    let differs = |part: &Val, stored: &Value| {
        part.is_unknown() != stored.is_unknown() && !part.is_null() || agreement(part, stored) == Agreement::Differs
    };
    match item.peek_members() {
        Some(members) => members.iter().filter(|(name, it)| differs(it, stored.exposed().attribute(name))).count(),
        None => usize::from(differs(item, stored)),
    }
}
