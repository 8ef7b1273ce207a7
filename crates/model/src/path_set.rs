//! Paths that are looked up by what they overlap. A resource may have thousands that force its replacement.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use whyplan_sort::Sort;

use crate::{Path, Step};

/// In order, and each once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PathSet(Vec<Path>);

impl PathSet {
    pub const EMPTY: &PathSet = &PathSet(Vec::new());

    /// The outermost member that holds `path`, or else the first that lies inside it.
    pub fn overlapping(&self, path: &[Step]) -> Option<&Path> {
        (0..=path.len()).find_map(|length| self.first_within(&path[..length]).filter(|each| each.overlaps(path)))
    }

    /// `path` itself if it is a member, or else the first that lies inside it.
    pub fn first_within(&self, path: &[Step]) -> Option<&Path> {
        self.0.get(self.0.partition_point(|each| each[..] < *path)).filter(|each| each.starts_with(path))
    }

    pub fn overlaps(&self, path: &[Step]) -> bool {
        self.overlapping(path).is_some()
    }
}

impl FromIterator<Path> for PathSet {
    fn from_iter<I: IntoIterator<Item = Path>>(paths: I) -> PathSet {
        let mut paths: Vec<_> = paths.into_iter().collect();
        paths.order();
        paths.dedup();
        PathSet(paths)
    }
}

impl Deref for PathSet {
    type Target = [Path];

    fn deref(&self) -> &[Path] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_search_of_every_member_finds() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut path = || Path((0..random.usize(..9).min(3)).map(|_| Step::Index(random.usize(..3))).collect());
        for size in (0..600).map(|round| round % 6) {
            let (set, wanted): (PathSet, _) = ((0..size).map(|_| path()).collect(), path());
            assert_eq!(set.overlapping(&wanted), set.iter().find(|each| each.overlaps(&wanted)), "{wanted} in {set:?}");
        }
    }
}
