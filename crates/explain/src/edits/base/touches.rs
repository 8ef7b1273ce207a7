//! Finds the watched differences behind values. What many instances read, such as their `for_each`, is walked once.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::Case;
use whyplan_lang::{Found, Val, trace};

use super::differences::{Difference, Reach};
use crate::edits::probe::{Decider, keys_of};
use crate::{Hop, HopKind};

/// A difference that a symptom is made from, with the route between them.
pub(super) type Touch = (usize, Rc<[Hop]>);

/// Edits that share an instance take a prediction each. So few are all tried, and no more than the most can be.
const FEW_CANDIDATES: usize = 8;
const MOST_CANDIDATES: usize = 32;

pub(super) struct Touches<'s, 'c> {
    case: &'s Case<'c>,
    pub reach: FxHashMap<Reach, usize>,
    /// By the identity of a `count` or a `for_each`. The value is kept, so that no other takes its identity.
    of_repetitions: FxHashMap<usize, (Val, Vec<Touch>, FxHashSet<usize>)>,
}

impl<'s, 'c> Touches<'s, 'c> {
    pub fn new(case: &'s Case<'c>, all: &[Difference]) -> Touches<'s, 'c> {
        let reach = all.iter().enumerate().flat_map(|(at, it)| it.reach.iter().map(move |reach| (reach.clone(), at)));
        Touches { case, reach: reach.collect(), of_repetitions: FxHashMap::default() }
    }

    pub fn of_values(&self, values: &[Val]) -> Vec<Touch> {
        let (mut touches, mut seen) = (Vec::new(), FxHashSet::default());
        trace(values, usize::MAX, &mut |found, trail| {
            let edit = match (found, trail.hops().next()) {
                (Found::Watched(edit), _) => Some(edit),
                (Found::Outside, Some(hop)) if hop.kind == HopKind::File => {
                    self.reach.get(&Reach::File(hop.name.to_string())).copied()
                }
                // The module is not at hand as it was.
                (Found::Hidden(..), _) => trail.hops().find_map(|hop| self.enclosing(&hop.name, Reach::Inside)),
                _ => None,
            };
            touches.extend(edit.filter(|&edit| seen.insert(edit)).map(|edit| (edit, self.case.route(trail))));
            ControlFlow::Continue(())
        });
        touches
    }

    /// What decides whether an instance exists, on both sides. Where many edits decide the keys of a `for_each`, it gives
    /// only those from which the instance's own entry is made, and says so: the planner must then confirm them.
    pub fn of_deciders(&mut self, deciders: &[Decider]) -> (Vec<Touch>, bool) {
        for it in deciders {
            if !self.of_repetitions.contains_key(&it.over.identity()) {
                let touches = self.of_values(&[keys_of(&it.over)]);
                let edits = touches.iter().map(|(edit, _)| *edit).collect();
                self.of_repetitions.insert(it.over.identity(), (it.over.clone(), touches, edits));
            }
        }
        let (mut touches, mut is_narrowed) = (Vec::new(), false);
        for depth in 0..=deciders.iter().map(|it| it.depth).max().unwrap_or(0) {
            let sides = || deciders.iter().filter(|it| it.depth == depth);
            if sides().filter(|it| it.has_key()).count() == 2 {
                continue;
            }
            let of_keys = || sides().map(|it| &self.of_repetitions[&it.over.identity()]);
            let most = of_keys().map(|(_, all, _)| all.len()).max().unwrap_or(0);
            let mut own = self.of_values(&sides().filter_map(Decider::entry).collect::<Vec<_>>());
            own.retain(|(edit, _)| sides().any(Decider::is_set) || of_keys().any(|(.., all)| all.contains(edit)));
            let takes_all = most <= if own.is_empty() { MOST_CANDIDATES } else { FEW_CANDIDATES };
            own.extend(of_keys().filter(|_| takes_all).flat_map(|(_, all, _)| all).cloned());
            touches.extend(own);
            is_narrowed |= !takes_all;
        }
        let mut seen = FxHashSet::default();
        touches.retain(|(edit, _)| seen.insert(*edit));
        (touches, is_narrowed)
    }

    /// The difference that bears on `name`, or on the outermost call around it.
    pub fn enclosing(&self, name: &str, reach: fn(String) -> Reach) -> Option<usize> {
        let ends = name.match_indices('.').map(|(at, _)| at).skip(1).chain([name.len()]);
        ends.into_iter().find_map(|end| self.reach.get(&reach(name[..end].into()))).copied()
    }
}
