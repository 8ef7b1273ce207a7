//! The changes that nothing upstream explains, and the causes that are found for them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{Case, Doubt, Leaf};
use whyplan_model::{Action, InstanceId, PlanMode, Value};
use whyplan_sort::Sort;

use super::{Draft, What};
use crate::linked::Links;
use crate::stated::stated_origin;
use crate::{Cause, EdgeKind, Edit, Origin};

pub(super) struct Symptom {
    pub id: InstanceId,
    /// None for an instance that comes or goes.
    pub edit: Option<Edit>,
    pub weight: Weight,
    is_explained: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weight {
    /// It must have a cause.
    Sure,
    /// An upstream change explains the leaf, but an edit may hide beside it.
    Beside,
    /// A replacement shows an argument as written, where the old object shows it as the provider stored it.
    MaybeSpelling,
}

pub(super) struct Symptoms {
    pub all: Vec<Symptom>,
    pub drafts: Vec<Draft>,
}

impl std::ops::Index<usize> for Symptoms {
    type Output = Symptom;

    fn index(&self, at: usize) -> &Symptom {
        &self.all[at]
    }
}

impl Symptoms {
    /// Takes the edits out of the stories. [`Symptoms::finish`] puts back those that have a cause.
    pub fn take(case: &Case, links: &mut Links, may_hide_edit: Vec<(InstanceId, &Leaf)>) -> Symptoms {
        let (mut is_caused, mut is_forced) = (FxHashSet::default(), FxHashSet::default());
        for edge in links.edges.iter().filter(|edge| edge.causal) {
            is_caused.insert(edge.to);
            is_forced.extend((edge.kind == EdgeKind::Replacement).then_some(edge.to));
        }
        let symptom = |id, edit, weight| Symptom { id, edit, weight, is_explained: false };
        let mut all = Vec::new();
        for (id, instance) in case.plan.changes() {
            let edits = std::mem::take(&mut links.stories[id.index()].edits);
            let is_replaced_anyway = instance.action.is_replace()
                && (is_forced.contains(&id)
                    || stated_origin(case, id).is_some()
                    || edits.iter().any(|edit| edit.forces));
            for edit in edits {
                let is_doubtful = is_replaced_anyway && !edit.forces && may_be_spelling(&edit);
                all.push(symptom(id, Some(edit), if is_doubtful { Weight::MaybeSpelling } else { Weight::Sure }));
            }
            // A log shows a destroy, and not why. While the block is still there, nothing says that it was removed.
            let is_unexplained = instance.implied && case.inventory.resource(id).is_some();
            let moves = instance.action == Action::Create
                || instance.action == Action::Delete && case.plan.status.mode != PlanMode::Destroy && !is_unexplained;
            if moves && !is_caused.contains(&id) && stated_origin(case, id).is_none() {
                all.push(symptom(id, None, Weight::Sure));
            }
        }
        for (id, leaf) in may_hide_edit {
            let forces = links.stories[id.index()].forces.overlaps(&leaf.path);
            all.push(symptom(id, Some(Edit::of(leaf, forces)), Weight::Beside));
        }
        Symptoms { all, drafts: Vec::new() }
    }

    /// Those without a cause so far.
    pub fn open(&self) -> Vec<usize> {
        (0..self.all.len()).filter(|&at| self.is_open(at)).collect()
    }

    /// Those of [`Symptoms::open`] that must have one.
    pub fn open_and_sure(&self) -> Vec<usize> {
        (0..self.all.len()).filter(|&at| self.is_open(at) && self[at].weight == Weight::Sure).collect()
    }

    pub fn is_open(&self, at: usize) -> bool {
        !self[at].is_explained
    }

    pub fn has_open(&self) -> bool {
        self.all.iter().any(|symptom| !symptom.is_explained)
    }

    pub fn add(&mut self, draft: Draft) {
        draft.members.iter().for_each(|(at, _)| self.all[*at].is_explained = true);
        self.drafts.push(draft);
    }

    /// For a symptom that turns out to be no change at all.
    pub fn dismiss(&mut self, at: usize) {
        self.all[at].is_explained = true;
    }

    pub fn finish(mut self, case: &Case, links: &mut Links) -> Vec<Cause> {
        for symptom in self.all.iter().filter(|it| !it.is_explained && it.weight == Weight::MaybeSpelling) {
            links.doubt(symptom.id, Doubt::MaybeSpelling);
        }
        let mut causes = Vec::new();
        for mut draft in self.joined_by_name() {
            let mut members = std::mem::take(&mut draft.members);
            members.order_by_key(|(at, _)| *at);
            members.dedup_by_key(|(at, _)| *at);
            let edits: Vec<_> = members.iter().filter_map(|(at, _)| self[*at].edit.as_ref()).collect();
            if gives_away_secret(case, &edits, &mut draft) {
                draft.conceal();
            }
            for (at, route) in &members {
                let (story, route) = (&mut links.stories[self[*at].id.index()], Rc::clone(route));
                match &self[*at].edit {
                    Some(edit) => story.edits.push(Edit { cause: causes.len(), route, ..edit.clone() }),
                    None if story.event.is_some() => story.further_causes.push(causes.len()),
                    None => (story.event, story.route) = (Some(causes.len()), route),
                }
            }
            let origin = match draft.what {
                What::Event(origin) => origin,
                _ if members.iter().any(|(at, _)| self[*at].edit.is_some()) => Origin::Edited,
                _ if members.iter().any(|(at, _)| case.plan[self[*at].id].action == Action::Delete) => Origin::Removed,
                _ => Origin::Added,
            };
            let mut roots: Vec<_> = members.iter().map(|(at, _)| self[*at].id).collect();
            roots.order();
            roots.dedup();
            causes.push(draft.into_cause(origin, roots));
        }
        links.stories.iter_mut().for_each(|story| story.edits.order_by(|a, b| a.path.cmp(&b.path)));
        causes
    }

    /// Edits inside one variable, local or argument are one cause if they reach the same resources, or if both only
    /// add and remove instances.
    fn joined_by_name(&mut self) -> Vec<Draft> {
        let mut joined: Vec<Draft> = Vec::new();
        let mut first_with: FxHashMap<(String, Option<InstanceId>), usize> = FxHashMap::default();
        for draft in std::mem::take(&mut self.drafts).into_iter().filter(|draft| !draft.members.is_empty()) {
            let name = draft.names.first().filter(|_| matches!(draft.what, What::Altered(_) | What::Suspected));
            let is_of_resource = draft.hop.is_none();
            let reach = |(at, _): &(usize, _)| self[*at].edit.as_ref().map(|_| self[*at].id);
            let keys: Vec<_> =
                name.iter().flat_map(|&name| draft.members.iter().map(|it| (name.clone(), reach(it)))).collect();
            let is_same_place = |other: &Draft| {
                (!is_of_resource || first_path(other) == first_path(&draft))
                    && other.differences.is_empty() == draft.differences.is_empty()
            };
            let found =
                keys.iter().filter_map(|key| first_with.get(key).copied()).find(|&at| is_same_place(&joined[at]));
            keys.into_iter().for_each(|key| _ = first_with.entry(key).or_insert(found.unwrap_or(joined.len())));
            match found {
                Some(at) => joined[at].absorb(draft),
                None => joined.push(draft),
            }
        }
        joined
    }
}

fn first_path(draft: &Draft) -> Option<&whyplan_model::Path> {
    if let What::Altered(all) = &draft.what { all.first().map(|it| &it.path) } else { None }
}

/// A zero in the place of what was written, or a longer or shorter form of it.
fn may_be_spelling(edit: &Edit) -> bool {
    let is_in_map = edit.path.len() > 1 && edit.path.iter().all(|step| step.key().is_some());
    edit.before.is_blank() && !is_in_map || whyplan_lang::may_be_respelt(&edit.after, &edit.before)
}

/// Whether a cause's values reach a secret, and do not all stand in clear in some other leaf.
fn gives_away_secret(case: &Case, edits: &[&Edit], draft: &mut Draft) -> bool {
    let is_secret = |edit: &&&Edit| [&edit.before, &edit.after].into_iter().any(|side| holds_secret(case, side));
    let (secret, plain): (Vec<&&Edit>, Vec<_>) = edits.iter().partition(is_secret);
    let (mut in_clear, mut is_hidden) = (String::new(), false);
    for side in plain.iter().take(if secret.is_empty() { 0 } else { 256 }).flat_map(|edit| [&edit.before, &edit.after])
    {
        side.each_text(&mut |text| in_clear.extend([text, "\n"]));
    }
    draft.values().into_iter().for_each(|value| value.each_text(&mut |text| is_hidden |= !in_clear.contains(text)));
    !secret.is_empty() && (is_hidden || plain.is_empty())
}

fn holds_secret(case: &Case, value: &Value) -> bool {
    match value {
        Value::Secret(_) => true,
        Value::List(items) => items.iter().any(|item| holds_secret(case, item)),
        Value::Map(map) => map.values().any(|member| holds_secret(case, member)),
        other => other.as_str().is_some_and(|text| !case.bundle.secrets.ranges(text).is_empty()),
    }
}
