//! Links changes for which there is no configuration, as in pasted text: by matching values, then by names.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use whyplan_index::{Candidate, Hit, Lead, Leaf, NewValue, Reached, carries, is_distinctive, is_identity};
use whyplan_model::{Action, InstanceId, Value};
use whyplan_sort::Sort;

use crate::link::Basis;
use crate::merit::{Merit, best};
use crate::names::Words;
use crate::search::{LinkSearch, OpenLeaf};
use crate::values::MOST_HOLDERS;

impl<'p> LinkSearch<'_, 'p> {
    pub fn link_unaided(&mut self) {
        if self.leaves.is_empty() {
            return;
        }
        let all = self.case.all_changes();
        for at in 0..self.leaves.len() {
            let open = &self.leaves[at];
            let (mut leads, path) = (self.holders_of_old_value(self.to, open, &all), &open.leaf.path);
            let basis = if leads.is_empty() { Basis::Hint } else { Basis::MatchingValue };
            if leads.is_empty() {
                leads.extend(self.named_source(open, &all));
            }
            leads.iter().for_each(|&lead| self.connect(path.clone(), lead, basis));
            self.leaves[at].explained = !leads.is_empty();
        }
    }

    /// Whether a leaf has to be an argument, rather than something that the provider computes.
    fn is_surely_set(&self, id: InstanceId, leaf: &Leaf) -> bool {
        let instance = &self.case.plan[id];
        let may_force = instance.replace_paths.is_empty()
            && instance.action.is_replace()
            && NewValue::of(leaf.after) == NewValue::Withheld;
        may_force || instance.replace_paths.overlaps(&leaf.path)
    }

    fn holders_of_old_value<'o>(&self, id: InstanceId, open: &OpenLeaf, group: &'o Reached<'p>) -> Vec<Lead<'o, 'p>> {
        let (action, is_set) = (self.case.plan[id].action, self.is_surely_set(id, open.leaf));
        // A new object's own id, and all that a read returns, are results, whoever else holds the same value.
        if !is_set && (action == Action::Read || is_identity(&open.leaf.path) && open.new_value == NewValue::Unknown) {
            return Vec::new();
        }
        let mut leads = Vec::new();
        open.leaf.before.each_text(&mut |text| {
            let mut hits = group.pool.matcher(self.case.plan).find(text);
            hits.order_by_key(|hit| (hit.range.start, Reverse(hit.range.end)));
            let mut covered = 0;
            for hit in hits {
                let holders = hit.held.holders.iter().take(MOST_HOLDERS).map(|&at| group.lead(at));
                let makers = holders.filter(|lead| {
                    covered < hit.range.end && self.could_have_made(id, open, is_set, lead.candidate, &hit)
                });
                if let Some(&maker) = best(makers, |lead| self.standing(id, open, lead.candidate)).first() {
                    covered = hit.range.end;
                    leads.push(maker);
                }
            }
        });
        leads
    }

    /// Whether `holder` could be where the value comes from, rather than just another reader of it.
    fn could_have_made(&self, id: InstanceId, open: &OpenLeaf, is_set: bool, holder: &Candidate, hit: &Hit) -> bool {
        let (theirs, path) = (&self.case.plan[holder.instance], &holder.leaf.path);
        let same_name = path.last_key() == open.leaf.path.last_key();
        let words = Words::of(open.leaf.path.iter().filter_map(|step| step.key()));
        let is_named = words.naming(&theirs.address) > 1;
        let is_neighbour =
            !theirs.address.module().is_empty() && theirs.address.module() == self.case.plan[id].address.module();
        let is_telling = is_distinctive(hit.held.original)
            || hit.is_whole && (is_named || same_name && theirs.action == Action::Read)
            || hit.is_whole && is_set && is_neighbour && holder.new_value == NewValue::Unknown
            || hit.held.original.len() >= 6 && is_identity(path) && open.new_value != NewValue::Known;
        let is_maker = match (holder.new_value, theirs.action) {
            (_, Action::Read) => true,
            (NewValue::Known, Action::Delete) => is_identity(path) && open.new_value == NewValue::Known,
            (NewValue::Known, _) => {
                let agrees = open.new_value == NewValue::Known && carries(open.leaf.after, holder.leaf.after);
                agrees && (is_named || is_identity(path) && !same_name && !is_identity(&open.leaf.path))
            }
            (_, Action::Update) => {
                path.len() == 1 && !same_name && (is_named || self.has_known_change(holder.instance))
            }
            _ if holder.ownership(self.case.plan) == 0 => is_named && is_identity(path),
            // In a replacement, unknown attributes that are not surely set mostly describe the new object itself.
            _ if !is_set && self.case.plan[id].action != Action::Update => {
                is_identity(path) && !self.is_borrowed(holder)
            }
            _ if same_name && is_set && path.len() == 1 && self.has_forcing_edit(holder.instance) => true,
            _ => {
                is_identity(path)
                    || !same_name && holder.leaf.before.exposed().as_str().is_some() && path.len() == 1
                    || is_named
            }
        };
        is_telling
            && is_maker
            && open.new_value.can_come_from(holder.new_value)
            && self.case.may_depend(id, holder.instance)
    }

    fn has_known_change(&self, id: InstanceId) -> bool {
        self.case.leaves(id).iter().take(32).any(|leaf| NewValue::of(leaf.after) != NewValue::Unknown)
    }

    fn has_forcing_edit(&self, id: InstanceId) -> bool {
        self.case
            .leaves(id)
            .iter()
            .take(256)
            .any(|leaf| NewValue::of(leaf.after) == NewValue::Known && self.is_surely_set(id, leaf))
    }

    /// Many resources take their parent's id for their own, and then have it in an argument too.
    fn is_borrowed(&self, holder: &Candidate) -> bool {
        self.case.leaves(holder.instance).iter().take(64).any(|leaf| {
            self.is_surely_set(holder.instance, leaf)
                && NewValue::of(leaf.after) == NewValue::Unknown
                && leaf.before == holder.leaf.before
        })
    }

    fn standing(&self, id: InstanceId, open: &OpenLeaf, holder: &Candidate) -> Merit {
        let theirs = &self.case.plan[holder.instance];
        let likeness = Words::of_path(&open.leaf.path).likeness(&theirs.address, &holder.leaf.path);
        Merit {
            shows_value: !self.is_borrowed(holder),
            ownership: holder.ownership(self.case.plan),
            names: likeness,
            nearness: self.case.nearness(id, holder.instance),
            ..Merit::default()
        }
    }

    /// New objects and reads have no old value to match, so a leaf that must have a source takes the best named of them.
    fn named_source<'o>(&self, open: &OpenLeaf, group: &'o Reached<'p>) -> Option<Lead<'o, 'p>> {
        let (id, action) = (self.to, self.case.plan[self.to].action);
        let is_set =
            self.is_surely_set(id, open.leaf) || action == Action::Update && open.new_value == NewValue::Unknown;
        let is_reference = open
            .leaf
            .path
            .last_key()
            .is_some_and(|name| ["_id", "_ids", "_arn", "_arns"].iter().any(|end| name.ends_with(end)));
        if open.new_value == NewValue::Known || !(is_set || action == Action::Create && is_reference) {
            return None;
        }
        let words = Words::of(open.leaf.path.iter().filter_map(|step| step.key()));
        let replaced_types = self.types_of_deleted_holders(open.leaf.before, group);
        // With no name to go by, a read nearby is taken only if nothing else could make the value unknown.
        let newcomers = group.pool.newcomers(self.case.plan);
        let is_created_nearby = |&at: &usize| {
            let other = &self.case.plan[group.pool.candidates[at].instance];
            other.action == Action::Create && other.address.module() == self.case.plan[id].address.module()
        };
        let is_needed = (self.is_surely_set(id, open.leaf) || is_set && !self.has_known_change(id))
            && !open.leaf.before.as_str().is_some_and(is_timestamp)
            && !newcomers.iter().take_while(|_| self.case.afford(1)).any(is_created_nearby);
        let weigh = |lead: Lead<'o, 'p>| {
            let (source, theirs) = (lead.candidate, &self.case.plan[lead.candidate.instance]);
            let both_withheld = open.new_value == NewValue::Withheld && source.new_value == NewValue::Withheld;
            let fits = source.new_value != NewValue::Known && self.case.may_depend(id, source.instance);
            let naming = fits.then(|| words.naming(&theirs.address))?;
            let succeeds = theirs.action == Action::Create && replaced_types.contains(theirs.address.type_name());
            let is_nearby_read =
                theirs.action == Action::Read && theirs.address.module() == self.case.plan[id].address.module();
            let is_own_name = action == Action::Create && words.naming(&self.case.plan[id].address) >= naming;
            let likeness = words.likeness(&theirs.address, &source.leaf.path);
            let detail =
                1000 * u32::from(both_withheld) + 2 * likeness + u32::from(source.leaf.path.top() == Some("id"));
            let is_enough = succeeds || naming > 1 && !is_own_name || is_needed && is_nearby_read;
            let nearness = self.case.nearness(id, source.instance);
            is_enough
                .then(|| (Merit { shows_value: succeeds, names: naming, nearness, detail, ..Merit::default() }, lead))
        };
        let affordable = newcomers.iter().take_while(|_| self.case.afford(1));
        best(affordable.filter_map(|&at| weigh(group.lead(at))), |(merit, _)| *merit).first().map(|&(_, lead)| lead)
    }

    /// A value that came from a deleted resource probably comes from a new one of the same type now.
    fn types_of_deleted_holders(&self, old: &Value, group: &Reached<'p>) -> FxHashSet<&'p str> {
        let mut types = FxHashSet::default();
        old.each_text(&mut |text| {
            let hits = group.pool.matcher(self.case.plan).find(text);
            let holders = hits
                .iter()
                .filter(|hit| is_distinctive(hit.held.original))
                .flat_map(|hit| hit.held.holders.iter().take(MOST_HOLDERS));
            let instances = holders.map(|&at| &self.case.plan[group.pool.candidates[at].instance]);
            types.extend(instances.filter(|it| it.action == Action::Delete).map(|it| it.address.type_name()));
        });
        types
    }
}

/// As `timestamp()` gives, which is unknown in every plan.
fn is_timestamp(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, b'T', .., b'Z'])
}
