//! Tidies the errors of one run, which a log repeats.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::Span;

use crate::errors::Failure;

/// Bytes of a summary by which an entry of the log is matched with the error that was printed.
const TELLING: usize = 200;

/// Each error once. A printed error takes the address that only the log gives.
pub fn without_repeats(failures: Vec<(Failure, Span)>) -> Vec<(Failure, Span)> {
    let start =
        |failure: &Failure| failure.summary.bytes().take(TELLING).take_while(|&it| it != b'\n').collect::<Vec<_>>();
    let (logged, mut kept): (Vec<_>, Vec<_>) = failures.into_iter().partition(|(failure, _)| failure.is_logged);
    let mut seen = FxHashSet::default();
    kept.retain(|(it, _)| seen.insert((it.summary.clone(), it.detail.clone(), it.addresses.clone(), it.site.clone())));
    let printed: FxHashMap<_, _> = kept.iter().map(|(failure, _)| start(failure)).zip(0..).collect();
    let mut blocks = FxHashSet::default();
    for (entry, span) in logged {
        if let Some(&position) = printed.get(&start(&entry)) {
            let failure: &mut Failure = &mut kept[position].0;
            if failure.addresses.is_empty() {
                (failure.addresses, failure.is_destroy) = (entry.addresses, entry.is_destroy);
            }
            continue;
        }
        // The node of a block fails after that of its instance, with the same words.
        let address = entry.addresses.first();
        let is_new_block = blocks.insert((entry.summary.clone(), address.map(|it| it.block())));
        let is_new = seen.insert((entry.summary.clone(), String::new(), entry.addresses.clone(), None));
        if is_new && (is_new_block || address.is_some_and(|it| it.key().is_some())) {
            kept.push((entry, span));
        }
    }
    kept
}
