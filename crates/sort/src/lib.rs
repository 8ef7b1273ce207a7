//! Sorting that is compiled once. The standard library's is compiled anew for each type and closure, at several
//! kilobytes each, which the page would have to download a hundred times over.
#![expect(clippy::disallowed_methods, reason = "this is the one call")]

use std::cmp::Ordering;

/// Stable, like the slice methods that these stand in for.
pub trait Sort<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let sources = sources(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        rearrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            rearrange(sources(self.len(), &mut |a, b| keys[a].cmp(&keys[b])), &mut |a, b| self.swap(a, b));
        }
    }
}

/// For each position, where its item stands now. Empty if all are in order already.
#[inline(never)]
fn sources(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..length).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    sources
}

#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        while sources[at] != start {
            let source = std::mem::replace(&mut sources[at], at);
            swap(at, source);
            at = source;
        }
        sources[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in (0..40).chain([1000]) {
            let items: Vec<(u8, usize)> = (0..length).map(|at| (rng.u8(..8), at)).collect();
            let [mut expected, mut plain, mut by_key, mut cached] = [(); 4].map(|()| items.clone());
            expected.sort_by_key(|item| item.0);
            plain.order();
            by_key.order_by_key(|item| item.0);
            cached.order_by_cached_key(|item| item.0);
            assert_eq!([plain, by_key, cached], [(); 3].map(|()| expected.clone()));
        }
    }
}
