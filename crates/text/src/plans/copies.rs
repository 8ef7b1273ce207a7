//! Leaves out what only repeats a plan: a quotation, an excerpt, a summary, or the same plan printed again to apply it.

use rustc_hash::FxHashMap;
use whyplan_model::{Action, Address, Replacement, Value};
use whyplan_sort::Sort;

use super::Draft;
use crate::diff::Block;

type Change<'a> = (Option<&'a str>, &'a Address, Action);

/// Keeps the order of the paste. An empty draft stands in the place of each copy.
pub fn without_copies(mut drafts: Vec<Draft>) -> Vec<Draft> {
    drafts.order_by_key(|draft| draft.start);
    for (copy, original) in copies(&drafts) {
        let copy = std::mem::take(&mut drafts[copy]);
        absorb(&mut drafts[original], copy);
    }
    drafts
}

/// The position of each copy, with that of its original.
fn copies(drafts: &[Draft]) -> Vec<(usize, usize)> {
    let mut order: Vec<usize> = (0..drafts.len()).collect();
    let size = |draft: &Draft| {
        (draft.changes.len(), draft.changes.iter().filter(|block| block.has_values && !block.is_cut).count())
    };
    order.order_by_cached_key(|&position| (drafts[position].is_quoted, std::cmp::Reverse(size(&drafts[position]))));
    let (mut printed, mut found) = (FxHashMap::<Change, (usize, &Block)>::default(), Vec::new());
    for position in order {
        let draft = &drafts[position];
        let original =
            draft.changes.first().and_then(|first| printed.get(&change(draft, first))).map(|(original, _)| *original);
        let is_copy = |original: usize| {
            let repeats = |block| {
                printed
                    .get(&change(draft, block))
                    .is_some_and(|(at, same)| *at == original && (draft.is_quoted || is_same(block, same)))
            };
            let (first, second) = (&drafts[original.min(position)], &drafts[original.max(position)]);
            // A plan that is cut may start as another does.
            let counts = [first, second].map(|draft| draft.status.stated_counts);
            let is_counted_otherwise = matches!(counts, [Some(a), Some(b)] if a != b);
            (draft.is_quoted || !first.is_applying() && !second.is_rerun && !is_counted_otherwise)
                && draft.changes.iter().all(repeats)
        };
        match original.filter(|&original| is_copy(original)) {
            Some(original) => found.push((position, original)),
            None => printed.extend(draft.changes.iter().map(|block| (change(draft, block), (position, block)))),
        }
    }
    found
}

fn change<'a>(draft: &'a Draft, block: &'a Block) -> Change<'a> {
    let action = block.instance.action;
    let unordered = if action.is_replace() { Action::Replace(Replacement::OrderUnknown) } else { action };
    (draft.unit.as_deref(), &block.instance.address, unordered)
}

fn is_same(copy: &Block, original: &Block) -> bool {
    let (part, whole) = (&copy.instance, &original.instance);
    let sides = [(part.before.get(), whole.before.get()), (part.after.get(), whole.after.get())];
    // A line that is cut before its arrow reads as a value that stays.
    !copy.has_values
        || copy.is_cut && part.before.get() == part.after.get()
        || sides.iter().all(|(part, whole)| if copy.is_cut { is_part_of(part, whole) } else { part == whole })
}

fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Null, _) => true,
        (Value::Map(part), Value::Map(whole)) => part.join(whole).all(|(_, part, whole)| is_part_of(part, whole)),
        (Value::List(part), Value::List(whole)) => {
            let mut rest = whole.iter();
            part.iter().all(|item| rest.any(|other| is_part_of(item, other)))
        }
        _ => part == whole,
    }
}

fn absorb(original: &mut Draft, mut copy: Draft) {
    if copy.is_quoted {
        return;
    }
    original.applies.append(&mut copy.applies);
    original.failures.append(&mut copy.failures);
    original.refreshes.append(&mut copy.refreshes);
    original.is_applied |= copy.is_applied;
    original.applied_counts = original.applied_counts.or(copy.applied_counts);
    original.status.stated_counts = original.status.stated_counts.or(copy.status.stated_counts);
    if original.invocations.is_empty() {
        original.invocations = copy.invocations;
    }
    if original.drift.is_empty() {
        original.drift = copy.drift;
    }
    if original.outputs.is_empty() {
        original.outputs = copy.outputs;
    }
}
