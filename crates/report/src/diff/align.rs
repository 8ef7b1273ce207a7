//! Pairs up the items of two sequences, in bounded time.

use std::hash::Hash;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use whyplan_model::{Step, Value};

use super::{NULL, Pair};

/// Items of each side that are searched for matches, after the common start.
const WINDOW: usize = 1000;

pub struct Run {
    pub kind: RunKind,
    pub before: Range<usize>,
    pub after: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RunKind {
    Same,
    Different,
    /// Beyond the window. It ends with a difference, but may be mostly the same.
    Unsearched,
}

/// Covers both sides, in order.
pub fn runs<T: Eq + Hash>(before: &[T], after: &[T]) -> Vec<Run> {
    let start = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let end = before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_end, new_end) = (before.len() - end, after.len() - end);
    let (old, new) = (&before[start..old_end.min(start + WINDOW)], &after[start..new_end.min(start + WINDOW)]);
    let shifted = |range: Range<usize>| range.start + start..range.end + start;
    let mut runs = vec![Run { kind: RunKind::Same, before: 0..start, after: 0..start }];
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, before, after) = operation.as_tag_tuple();
        let kind = if tag == DiffTag::Equal { RunKind::Same } else { RunKind::Different };
        runs.push(Run { kind, before: shifted(before), after: shifted(after) });
    }
    if start + old.len() < old_end || start + new.len() < new_end {
        // A difference at the end of the window may be only the cut.
        let cut = runs.pop_if(|run| run.kind == RunKind::Different);
        let (old_start, new_start) = match &cut {
            Some(run) => (run.before.start, run.after.start),
            None => (start + old.len(), start + new.len()),
        };
        let nothing_matches = runs.len() == 1 || old_start == old_end || new_start == new_end;
        let kind = if nothing_matches { RunKind::Different } else { RunKind::Unsearched };
        runs.push(Run { kind, before: old_start..old_end, after: new_start..new_end });
    }
    runs.push(Run { kind: RunKind::Same, before: old_end..before.len(), after: new_end..after.len() });
    runs.retain(|run| !(run.before.is_empty() && run.after.is_empty()));
    runs
}

/// An item is named by its new position, or if it is removed by its old one.
pub(super) fn items<'v>(before: &'v [Value], after: &'v [Value]) -> Vec<Pair<'v>> {
    let mut pairs = Vec::new();
    for run in runs(before, after) {
        let (old, new) = (&before[run.before.clone()], &after[run.after.clone()]);
        for offset in 0..old.len().max(new.len()) {
            let start = if offset < new.len() { run.after.start } else { run.before.start };
            let (before, after) = (old.get(offset).unwrap_or(&NULL), new.get(offset).unwrap_or(&NULL));
            pairs.push(Pair { step: Step::Index(start + offset), before, after });
        }
    }
    pairs
}
