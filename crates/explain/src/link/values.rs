//! Links a changed leaf to the upstream changes whose old values it holds.

use std::cmp::Reverse;
use std::ops::Range;

use whyplan_sort::Sort;

use super::hints::Relevance;
use super::matching::{Hit, carries, has_opaque_rest, is_distinctive};
use super::pool::{Offer, Pick};
use super::{Gap, Linker, Task};
use crate::Evidence;
use crate::leaves::Novelty;

/// Holders of one value that are weighed against each other.
pub const MOST_HOLDERS: usize = 24;

impl<'p> Linker<'p> {
    /// With `is_hidden`, no reference leads to the offers, so the plan's hints have to allow each match.
    pub(super) fn link_by_value(&mut self, task: &mut Task<'p>, offers: &[Offer<'p>], is_hidden: bool) {
        for at in 0..task.gaps.len() {
            let (gap, mut picks, mut closed) = (&task.gaps[at], Vec::new(), true);
            if gap.closed || offers.is_empty() {
                continue;
            }
            gap.leaf.before.each_text(&mut |text| {
                let matched = self.match_text(task, gap, text, offers, is_hidden, &mut picks);
                closed &= !has_opaque_rest(text, &matched);
            });
            let gap = &mut task.gaps[at];
            gap.explained |= !picks.is_empty();
            gap.closed = closed && !picks.is_empty();
            for pick in picks {
                if !self.may_draw(task, pick) {
                    continue;
                }
                let evidence = if pick.is_certain() { Evidence::Proven } else { Evidence::MatchingValue };
                self.connect(task, task.gaps[at].leaf.path.clone(), pick, evidence);
            }
        }
    }

    /// Adds to `picks` those that one text holds, and returns where it holds them, in order.
    fn match_text<'o>(
        &self,
        task: &Task,
        gap: &Gap,
        text: &str,
        offers: &'o [Offer<'p>],
        is_hidden: bool,
        picks: &mut Vec<Pick<'o, 'p>>,
    ) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for offer in offers {
            let matcher = offer.pool.matcher(self.plan);
            let holder =
                |hit: Hit| self.likeliest_holder(task, gap, offer, &hit, is_hidden).map(|pick| (hit.range, pick));
            match matcher.find_whole(text).and_then(holder) {
                Some(whole) => found.push(whole),
                None => found.extend(matcher.find(text).into_iter().filter_map(holder)),
            }
        }
        found.order_by_key(|(range, pick)| (range.start, Reverse(range.end), !pick.is_certain()));
        let mut matched: Vec<Range<usize>> = Vec::new();
        for (range, pick) in found {
            // An id inside a matched ARN is not read separately.
            if matched.last().is_none_or(|last| last.end < range.end) {
                matched.push(range);
                picks.push(pick);
            }
        }
        matched
    }

    fn likeliest_holder<'o>(
        &self,
        task: &Task,
        gap: &Gap,
        offer: &'o Offer<'p>,
        hit: &Hit,
        is_hidden: bool,
    ) -> Option<Pick<'o, 'p>> {
        let is_strong = is_distinctive(hit.held.original);
        let fits = |pick: &Pick| {
            let candidate = pick.candidate;
            let new_values_agree = || {
                let both_known = gap.novelty == Novelty::Known && candidate.novelty == Novelty::Known;
                !both_known
                    || gap.leaf.after.exposed().as_str().is_none()
                    || carries(gap.leaf.after, candidate.leaf.after)
            };
            let is_allowed = || {
                let relevance = self.relevance(candidate);
                let is_namesake = || candidate.leaf.path.last_key() == gap.leaf.path.last_key();
                let is_vouched = match gap.novelty {
                    // Two known values may both just come from one variable.
                    Novelty::Known
                        if hit.is_whole && !is_namesake() && self.is_hidden_need(task.to, candidate.instance) =>
                    {
                        true
                    }
                    Novelty::Known if relevance == Relevance::Unlisted => {
                        is_strong && candidate.ownership(self.plan) > 3
                    }
                    Novelty::Known => {
                        relevance == Relevance::Named
                            || relevance == Relevance::Whole && (is_strong || hit.is_whole) && !is_namesake()
                    }
                    _ => is_strong || relevance > Relevance::Not,
                };
                is_vouched && self.may_depend(task.to, candidate.instance)
            };
            candidate.instance != task.to
                && !pick.is_steering()
                && gap.novelty.can_come_from(candidate.novelty)
                && (pick.is_certain() || hit.is_whole || hit.held.original.len() >= 6)
                && (!is_hidden || is_allowed())
                && new_values_agree()
        };
        let holders: Vec<_> =
            hit.held.holders.iter().take(MOST_HOLDERS).map(|&at| offer.pick(at)).filter(fits).collect();
        let rank = |pick: &Pick| {
            let relevance =
                if pick.is_certain() || holders.len() == 1 { Relevance::Named } else { self.relevance(pick.candidate) };
            (pick.is_certain(), pick.is_partner(self.plan, task.to).unwrap_or(true), relevance > Relevance::Not)
        };
        let best = *holders.iter().min_by_key(|pick| Reverse(rank(pick)))?;
        // A value that all instances of a block share does not tell which of them is read.
        let has_twin = holders.iter().any(|other| {
            let (mine, theirs) = (best.candidate.instance, other.candidate.instance);
            mine != theirs && self.graph.block_of(mine) == self.graph.block_of(theirs) && rank(other) == rank(&best)
        });
        let is_stranger = !is_strong && best.is_partner(self.plan, task.to) == Some(false);
        (best.is_certain() || !has_twin && !is_stranger).then_some(best)
    }
}
