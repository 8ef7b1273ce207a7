//! Links changes for which there is no configuration, as in pasted text: by matching values, then by names.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use whyplan_model::{Action, InstanceId, Value};
use whyplan_sort::Sort;

use super::matching::{Hit, carries, is_distinctive};
use super::pool::{Candidate, Offer, Pick};
use super::values::MOST_HOLDERS;
use super::{Gap, Linker, Task};
use crate::Evidence;
use crate::leaves::{Leaf, Novelty};
use crate::words::{Words, is_identity};

impl<'p> Linker<'p> {
    pub(super) fn link_unaided(&mut self, id: InstanceId, leaves: Vec<&'p Leaf<'p>>) {
        if leaves.is_empty() {
            return;
        }
        let (offer, mut task) = (self.whole_plan(), self.task(id, leaves));
        for at in 0..task.gaps.len() {
            let gap = &task.gaps[at];
            let mut picks = self.holders_of_old_value(id, gap, &offer);
            let evidence = if picks.is_empty() { Evidence::Hint } else { Evidence::MatchingValue };
            if picks.is_empty() {
                picks.extend(self.named_source(&task, gap, &offer));
            }
            for &pick in &picks {
                self.connect(&task, gap.leaf.path.clone(), pick, evidence);
            }
            task.gaps[at].explained = !picks.is_empty();
        }
        self.note_unset_edits(id, task.gaps.iter().filter(|gap| !gap.explained).map(|gap| gap.leaf).collect());
    }

    /// Whether a leaf has to be an argument, rather than something that the provider computes.
    fn is_surely_set(&self, id: InstanceId, leaf: &Leaf) -> bool {
        let instance = &self.plan[id];
        let may_force =
            instance.replace_paths.is_empty() && instance.action.is_replace() && leaf.novelty() == Novelty::Withheld;
        may_force || instance.replace_paths.iter().any(|forcing| forcing.overlaps(&leaf.path))
    }

    fn holders_of_old_value<'o>(&self, id: InstanceId, gap: &Gap, offer: &'o Offer<'p>) -> Vec<Pick<'o, 'p>> {
        let (action, is_set) = (self.plan[id].action, self.is_surely_set(id, gap.leaf));
        // A new object's own id, and all that a read returns, are results, whoever else holds the same value.
        if !is_set && (action == Action::Read || is_identity(&gap.leaf.path) && gap.novelty == Novelty::Unknown) {
            return Vec::new();
        }
        let mut picks = Vec::new();
        gap.leaf.before.each_text(&mut |text| {
            let mut hits = offer.pool.matcher(self.plan).find(text);
            hits.order_by_key(|hit| (hit.range.start, Reverse(hit.range.end)));
            let mut covered = 0;
            for hit in hits {
                let holders = hit.held.holders.iter().take(MOST_HOLDERS).map(|&at| offer.pick(at));
                let makers = holders.filter(|pick| {
                    covered < hit.range.end && self.could_have_made(id, gap, is_set, pick.candidate, &hit)
                });
                if let Some(best) = makers.min_by_key(|pick| Reverse(self.standing(id, gap, pick.candidate))) {
                    covered = hit.range.end;
                    picks.push(best);
                }
            }
        });
        picks
    }

    /// Whether `holder` could be where the value comes from, rather than just another reader of it.
    fn could_have_made(&self, id: InstanceId, gap: &Gap, is_set: bool, holder: &Candidate, hit: &Hit) -> bool {
        let (theirs, path) = (&self.plan[holder.instance], &holder.leaf.path);
        let same_name = path.last_key() == gap.leaf.path.last_key();
        let words = Words::of(gap.leaf.path.iter().filter_map(|step| step.key()));
        let is_named = words.naming(&theirs.address) > 1;
        let is_telling = is_distinctive(hit.held.original)
            || hit.is_whole && (is_named || same_name && theirs.action == Action::Read)
            || hit.held.original.len() >= 6 && is_identity(path) && gap.novelty != Novelty::Known;
        let is_maker = match (holder.novelty, theirs.action) {
            (_, Action::Read) => true,
            (Novelty::Known, Action::Delete) => is_identity(path) && gap.novelty == Novelty::Known,
            (Novelty::Known, _) => {
                let agrees = gap.novelty == Novelty::Known && carries(gap.leaf.after, holder.leaf.after);
                agrees && (is_named || is_identity(path) && !same_name && !is_identity(&gap.leaf.path))
            }
            (_, Action::Update) => {
                path.len() == 1 && !same_name && (is_named || self.has_known_change(holder.instance))
            }
            _ if holder.ownership(self.plan) == 0 => is_named && is_identity(path),
            // In a replacement, unknown attributes that are not surely set mostly describe the new object itself.
            _ if !is_set && self.plan[id].action != Action::Update => is_identity(path) && !self.is_borrowed(holder),
            _ if same_name && is_set && path.len() == 1 && self.has_forcing_edit(holder.instance) => true,
            _ => {
                is_identity(path)
                    || !same_name && holder.leaf.before.exposed().as_str().is_some() && path.len() == 1
                    || is_named
            }
        };
        is_telling && is_maker && gap.novelty.can_come_from(holder.novelty) && self.may_depend(id, holder.instance)
    }

    fn has_known_change(&self, id: InstanceId) -> bool {
        self.leaves[id.index()].iter().take(32).any(|leaf| leaf.novelty() != Novelty::Unknown)
    }

    fn has_forcing_edit(&self, id: InstanceId) -> bool {
        self.leaves[id.index()]
            .iter()
            .take(256)
            .any(|leaf| leaf.novelty() == Novelty::Known && self.is_surely_set(id, leaf))
    }

    /// Many resources take their parent's id for their own, and then have it in an argument too.
    fn is_borrowed(&self, holder: &Candidate) -> bool {
        self.leaves[holder.instance.index()].iter().take(64).any(|leaf| {
            self.is_surely_set(holder.instance, leaf)
                && leaf.novelty() == Novelty::Unknown
                && leaf.before == holder.leaf.before
        })
    }

    fn standing(&self, id: InstanceId, gap: &Gap, holder: &Candidate) -> (bool, u8, u32, usize) {
        let theirs = &self.plan[holder.instance];
        let likeness = Words::of_path(&gap.leaf.path).likeness(&theirs.address, &holder.leaf.path);
        (!self.is_borrowed(holder), holder.ownership(self.plan), likeness, self.nearness(id, holder.instance))
    }

    /// How much of their module path and instance key two instances share.
    pub(super) fn nearness(&self, one: InstanceId, other: InstanceId) -> usize {
        let (one, other) = (&self.plan[one].address, &self.plan[other].address);
        let shared = one.module().iter().zip(other.module()).take_while(|(a, b)| a == b).count();
        2 * shared
            + 2 * usize::from(one.module() == other.module())
            + usize::from(one.key().is_some() && one.key() == other.key())
    }

    /// New objects and reads have no old value to match, so a gap that must have a source takes the best named of them.
    fn named_source<'o>(&self, task: &Task, gap: &Gap, offer: &'o Offer<'p>) -> Option<Pick<'o, 'p>> {
        let (id, action) = (task.to, self.plan[task.to].action);
        let is_set = self.is_surely_set(id, gap.leaf) || action == Action::Update && gap.novelty == Novelty::Unknown;
        let is_reference = gap
            .leaf
            .path
            .last_key()
            .is_some_and(|name| ["_id", "_ids", "_arn", "_arns"].iter().any(|end| name.ends_with(end)));
        if gap.novelty == Novelty::Known || !(is_set || action == Action::Create && is_reference) {
            return None;
        }
        let words = Words::of(gap.leaf.path.iter().filter_map(|step| step.key()));
        let replaced_types = self.types_of_deleted_holders(gap.leaf.before, offer);
        // With no name to go by, a read nearby is taken only if nothing else could make the value unknown.
        let newcomers = offer.pool.newcomers(self.plan);
        let is_created_nearby = |&at: &usize| {
            let other = &self.plan[offer.pool.candidates[at].instance];
            other.action == Action::Create && other.address.module() == self.plan[id].address.module()
        };
        let is_needed = (self.is_surely_set(id, gap.leaf) || is_set && !self.has_known_change(id))
            && !gap.leaf.before.as_str().is_some_and(is_timestamp)
            && !newcomers.iter().take_while(|_| self.afford(1)).any(is_created_nearby);
        let weigh = |pick: Pick<'o, 'p>| {
            let (source, theirs) = (pick.candidate, &self.plan[pick.candidate.instance]);
            let both_withheld = gap.novelty == Novelty::Withheld && source.novelty == Novelty::Withheld;
            let fits = source.novelty != Novelty::Known && self.may_depend(id, source.instance);
            let naming = fits.then(|| words.naming(&theirs.address))?;
            let succeeds = theirs.action == Action::Create && replaced_types.contains(theirs.address.type_name());
            let is_nearby_read =
                theirs.action == Action::Read && theirs.address.module() == self.plan[id].address.module();
            let is_own_name = action == Action::Create && words.naming(&self.plan[id].address) >= naming;
            let attribute = (
                both_withheld,
                words.likeness(&theirs.address, &source.leaf.path),
                source.leaf.path.top() == Some("id"),
            );
            let is_enough = succeeds || naming > 1 && !is_own_name || is_needed && is_nearby_read;
            is_enough.then(|| (Reverse((succeeds, naming, self.nearness(id, source.instance), attribute)), pick))
        };
        let affordable = newcomers.iter().take_while(|_| self.afford(1));
        affordable.filter_map(|&at| weigh(offer.pick(at))).min_by_key(|(rank, _)| *rank).map(|(_, pick)| pick)
    }

    /// A value that came from a deleted resource probably comes from a new one of the same type now.
    fn types_of_deleted_holders(&self, old: &Value, offer: &Offer<'p>) -> FxHashSet<&'p str> {
        let mut types = FxHashSet::default();
        old.each_text(&mut |text| {
            let hits = offer.pool.matcher(self.plan).find(text);
            let holders = hits
                .iter()
                .filter(|hit| is_distinctive(hit.held.original))
                .flat_map(|hit| hit.held.holders.iter().take(MOST_HOLDERS));
            let instances = holders.map(|&at| &self.plan[offer.pool.candidates[at].instance]);
            types.extend(instances.filter(|it| it.action == Action::Delete).map(|it| it.address.type_name()));
        });
        types
    }
}

/// As `timestamp()` gives, which is unknown in every plan.
fn is_timestamp(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, b'T', .., b'Z'])
}
