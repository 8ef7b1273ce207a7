//! Links a changed leaf to the upstream changes whose old values it holds.

use std::cmp::Reverse;
use std::ops::Range;

use whyplan_index::{Hit, Lead, NewValue, Reached, Relevance, carries, has_opaque_rest, is_distinctive};
use whyplan_sort::Sort;

use crate::link::Basis;
use crate::merit::{Merit, best};
use crate::search::{LinkSearch, OpenLeaf};

/// Holders of one value that are weighed against each other.
pub const MOST_HOLDERS: usize = 24;

impl<'p> LinkSearch<'_, 'p> {
    /// With `is_hidden`, no reference leads to the reached, so the plan's hints have to allow each match.
    pub(crate) fn link_by_value(&mut self, reached: &[Reached<'p>], is_hidden: bool) {
        for at in 0..self.leaves.len() {
            let (open, mut leads, mut closed) = (&self.leaves[at], Vec::new(), true);
            if open.closed || reached.is_empty() {
                continue;
            }
            open.leaf.before.each_text(&mut |text| {
                let matched = self.match_text(open, text, reached, is_hidden, &mut leads);
                closed &= !has_opaque_rest(text, &matched);
            });
            let open = &mut self.leaves[at];
            open.explained |= !leads.is_empty();
            open.closed = closed && !leads.is_empty();
            for lead in leads {
                if !self.may_draw(lead) {
                    continue;
                }
                self.connect(self.leaves[at].leaf.path.clone(), lead, Basis::MatchingValue);
            }
        }
    }

    /// Adds to `leads` those that one text holds, and returns where it holds them, in order.
    fn match_text<'o>(
        &self,
        open: &OpenLeaf,
        text: &str,
        reached: &'o [Reached<'p>],
        is_hidden: bool,
        leads: &mut Vec<Lead<'o, 'p>>,
    ) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for group in reached {
            let matcher = group.pool.matcher(self.case.plan);
            let holder = |hit: Hit| self.likeliest_holder(open, group, &hit, is_hidden).map(|lead| (hit.range, lead));
            match matcher.find_whole(text).and_then(holder) {
                Some(whole) => found.push(whole),
                None => found.extend(matcher.find(text).into_iter().filter_map(holder)),
            }
        }
        found.order_by_key(|(range, lead)| (range.start, Reverse(range.end), !lead.is_certain()));
        let mut matched: Vec<Range<usize>> = Vec::new();
        for (range, lead) in found {
            // An id inside a matched ARN is not read separately.
            if matched.last().is_none_or(|last| last.end < range.end) {
                matched.push(range);
                leads.push(lead);
            }
        }
        matched
    }

    fn likeliest_holder<'o>(
        &self,
        open: &OpenLeaf,
        group: &'o Reached<'p>,
        hit: &Hit,
        is_hidden: bool,
    ) -> Option<Lead<'o, 'p>> {
        let is_strong = is_distinctive(hit.held.original);
        let fits = |lead: &Lead| {
            let candidate = lead.candidate;
            let new_values_agree = || {
                let both_known = open.new_value == NewValue::Known && candidate.new_value == NewValue::Known;
                !both_known
                    || open.leaf.after.exposed().as_str().is_none()
                    || carries(open.leaf.after, candidate.leaf.after)
            };
            let is_allowed = || {
                let relevance = self.case.relevance(candidate);
                let is_namesake = || candidate.leaf.path.last_key() == open.leaf.path.last_key();
                let is_vouched = match open.new_value {
                    // Two known values may both just come from one variable.
                    NewValue::Known
                        if hit.is_whole && !is_namesake() && self.case.is_hidden_need(self.to, candidate.instance) =>
                    {
                        true
                    }
                    NewValue::Known if relevance == Relevance::Unlisted => {
                        is_strong && candidate.ownership(self.case.plan) > 3
                    }
                    NewValue::Known => {
                        relevance == Relevance::Named
                            || relevance == Relevance::Whole && (is_strong || hit.is_whole) && !is_namesake()
                    }
                    _ => is_strong || relevance > Relevance::Not,
                };
                is_vouched && self.case.may_depend(self.to, candidate.instance)
            };
            candidate.instance != self.to
                && !lead.is_steering()
                && open.new_value.can_come_from(candidate.new_value)
                && (lead.is_certain() || hit.is_whole || hit.held.original.len() >= 6)
                && (!is_hidden || is_allowed())
                && new_values_agree()
        };
        let holders: Vec<_> =
            hit.held.holders.iter().take(MOST_HOLDERS).map(|&at| group.lead(at)).filter(fits).collect();
        let winners = best(holders.iter().copied(), |lead| {
            let is_listed =
                lead.is_certain() || holders.len() == 1 || self.case.relevance(lead.candidate) > Relevance::Not;
            Merit {
                is_referenced: lead.is_certain(),
                agrees: lead.is_partner(self.case.plan, self.to).unwrap_or(true),
                relevance: if is_listed { Relevance::Named } else { Relevance::Not },
                ..Merit::default()
            }
        });
        let best = *winners.first()?;
        // A value that all instances of a block share does not tell which of them is read.
        let has_twin = winners.iter().any(|other| {
            let (mine, theirs) = (best.candidate.instance, other.candidate.instance);
            mine != theirs && self.case.graph.block_of(mine) == self.case.graph.block_of(theirs)
        });
        let is_stranger = !is_strong && best.is_partner(self.case.plan, self.to) == Some(false);
        (best.is_certain() || !has_twin && !is_stranger).then_some(best)
    }
}
