//! Pairs up the items of two sequences, in bounded time.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};

/// Items of each side that are searched for matches at a time. What is the same between windows costs none.
const WINDOW: usize = 1000;
const MOST_WINDOWS: usize = 8;

pub struct Run {
    pub kind: RunKind,
    pub before: Range<usize>,
    pub after: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RunKind {
    Same,
    Different,
    /// Beyond the last window. It ends with a difference, but may be mostly the same.
    Unsearched,
}

/// Covers both sides, in order.
pub fn runs<T: Eq + Hash>(before: &[T], after: &[T]) -> Vec<Run> {
    let end = before.iter().rev().zip(after.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_end, new_end) = (before.len() - end, after.len() - end);
    let mut runs = Runs::default();
    for _ in 0..MOST_WINDOWS {
        let (old, new) = runs.rest(&before[..old_end], &after[..new_end]);
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        runs.push(RunKind::Same, same, same);
        if !runs.search(&old[same..], &new[same..]) {
            break;
        }
    }
    let (old, new) = runs.rest(&before[..old_end], &after[..new_end]);
    runs.push(RunKind::Unsearched, old.len(), new.len());
    runs.push(RunKind::Same, end, end);
    runs.0
}

#[derive(Default)]
struct Runs(Vec<Run>);

impl Runs {
    fn ends(&self) -> (usize, usize) {
        self.0.last().map_or((0, 0), |last| (last.before.end, last.after.end))
    }

    fn rest<'s, T>(&self, before: &'s [T], after: &'s [T]) -> (&'s [T], &'s [T]) {
        (&before[self.ends().0..], &after[self.ends().1..])
    }

    fn push(&mut self, kind: RunKind, old_length: usize, new_length: usize) {
        let (old, new) = self.ends();
        match self.0.last_mut() {
            Some(last) if last.kind == kind => (last.before.end, last.after.end) = (old + old_length, new + new_length),
            _ if old_length + new_length == 0 => {}
            _ => self.0.push(Run { kind, before: old..old + old_length, after: new..new + new_length }),
        }
    }

    /// Adds the runs of one window, and says whether anything is left after them.
    fn search<T: Eq + Hash>(&mut self, old: &[T], new: &[T]) -> bool {
        let found = operations(&old[..old.len().min(WINDOW)], &new[..new.len().min(WINDOW)]);
        let Some(last_match) = found.iter().rposition(|operation| operation.tag() == DiffTag::Equal) else {
            self.push(RunKind::Different, old.len(), new.len());
            return false;
        };
        // What differs after the last match may be only the edge of the window.
        for operation in &found[..=last_match] {
            let kind = if operation.tag() == DiffTag::Equal { RunKind::Same } else { RunKind::Different };
            self.push(kind, operation.old_range().len(), operation.new_range().len());
        }
        true
    }
}

/// One algorithm on one type: the library's own entry point would put all its algorithms in the worker, for each type.
fn operations<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let mut numbers = FxHashMap::default();
    let numbered = old.iter().chain(new).enumerate().map(|(position, item)| *numbers.entry(item).or_insert(position));
    let numbered: Vec<usize> = numbered.collect();
    let (old, new) = numbered.split_at(old.len());
    operations_on_numbers(old, new)
}

#[inline(never)]
fn operations_on_numbers(old: &[usize], new: &[usize]) -> Vec<DiffOp> {
    let mut capture = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline_raw(&mut capture, old, 0..old.len(), new, 0..new.len(), None);
    capture.into_inner().into_inner().into_ops()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cover_both_sides_and_match_only_what_is_equal() {
        let mut random = fastrand::Rng::with_seed(5);
        for length in [0, 1, 5, 40, 3000] {
            let before: Vec<_> = (0..length).map(|_| random.u8(..50)).collect();
            let after: Vec<_> =
                before.iter().flat_map(|&item| vec![item; random.choice([0, 1, 1, 1, 1, 2]).unwrap()]).collect();
            let runs = runs(&before, &after);
            assert!(runs.iter().flat_map(|run| run.before.clone()).eq(0..before.len()));
            assert!(runs.iter().flat_map(|run| run.after.clone()).eq(0..after.len()));
            let mut same = runs.into_iter().filter(|run| run.kind == RunKind::Same);
            assert!(same.all(|run| before[run.before] == after[run.after]));
        }
    }
}
