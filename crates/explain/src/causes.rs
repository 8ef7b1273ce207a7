//! Groups the roots that one edit probably accounts for into causes, and ranks those by harm.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use whyplan_model::{Action, InstanceId, Plan, Prose, Reason, Value};
use whyplan_sort::Sort;

use crate::graph::BlockId;
use crate::{Cause, Edit, Explanation, Hop, HopKind, Origin, Role, Setting};

/// More instances of a block than this, edited each in its own way, are still taken for one cause.
const MOST_SEPARATE: usize = 4;

/// What the roots of one cause have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Bond<'a> {
    /// A hidden local could be any of several, so its readers must also change alike.
    Setting(&'a Hop, Option<u64>),
    /// The same values, or the same words in them, turn into the same.
    Alike(Origin, u64),
    Block(BlockId),
    Event(Origin, BlockId),
    /// What comes or goes in one module call of the root module, or in the root module itself.
    Module(Origin, &'a str),
    Whole(Origin),
}

/// Makes the causes, and tells each edit and event its own. Titles and changes come later.
pub(crate) fn group(plan: &Plan, explanation: &mut Explanation) {
    let census = Census::take(plan, explanation);
    let (mut causes, mut positions) = (Vec::<Cause>::new(), FxHashMap::default());
    let mut assigned = Vec::new();
    for (id, _) in plan.changes() {
        let story = explanation.story(id);
        let Some(origin) = story.origin else { continue };
        let mut join = |origin: Origin, bond| {
            let setting = if let Bond::Setting(hop, _) = bond { Some(Hop::clone(hop)) } else { None };
            let at = *positions.entry(bond).or_insert_with(|| {
                causes.push(Cause {
                    origin,
                    title: Prose::default(),
                    detail: Prose::default(),
                    setting,
                    roots: Vec::new(),
                    changes: Vec::new(),
                    effects: Vec::new(),
                    names: Vec::new(),
                    at: story.edits.iter().filter_map(|edit| edit.span).take(1).collect(),
                    was: Vec::new(),
                    evidence: crate::Proof::Inferred,
                    rivals: Vec::new(),
                    outside: None,
                });
                causes.len() - 1
            });
            causes[at].origin = causes[at].origin.min(origin);
            if causes[at].roots.last() != Some(&id) {
                causes[at].roots.push(id);
            }
            at
        };
        let event = (!is_in_edits(origin)).then(|| join(origin, census.bond_of_event(id, origin)));
        let (edit_origin, rest) = (if is_in_edits(origin) { origin } else { Origin::Edited }, census.bond_of_rest(id));
        let edits: Vec<_> = story
            .edits
            .iter()
            .map(|edit| join(edit_origin, census.shared_setting(id, edit).unwrap_or_else(|| rest.clone())))
            .collect();
        assigned.push((id, event, edits));
    }
    causes.iter_mut().filter(|cause| cause.roots.len() == 1).for_each(|cause| cause.setting = None);
    for (id, event, edits) in assigned {
        let story = &mut explanation.stories[id.index()];
        story.event = event;
        // Of several that a repeat reads, only the one that its cause is named after is worth naming.
        if story.settings.len() > 1 {
            let named = event.and_then(|cause| causes[cause].setting.as_ref());
            story.settings.retain(|setting| Some(&setting.hop) == named);
        }
        story.edits.iter_mut().zip(edits).for_each(|(edit, cause)| edit.cause = cause);
    }
    explanation.causes = causes;
}

fn is_in_edits(origin: Origin) -> bool {
    matches!(origin, Origin::Edited | Origin::Drifted)
}

/// What all the roots of a plan share, which decides how each is grouped.
struct Census<'a> {
    plan: &'a Plan,
    explanation: &'a Explanation,
    readers: FxHashMap<Bond<'a>, FxHashSet<InstanceId>>,
    ways: FxHashMap<BlockId, FxHashSet<u64>>,
    /// Blocks that lose their last instances while others are edited, as when a list slides.
    shortened: FxHashSet<BlockId>,
    /// Blocks that gain, lose or swap `count` or `for_each`.
    rekeyed: FxHashSet<BlockId>,
}

impl<'a> Census<'a> {
    fn take(plan: &'a Plan, explanation: &'a Explanation) -> Census<'a> {
        let (readers, ways, shortened, rekeyed) = Default::default();
        let mut census = Census { plan, explanation, readers, ways, shortened, rekeyed };
        for (id, instance) in plan.changes() {
            let (story, block) = (explanation.story(id), explanation.graph.block_of(id));
            let of_edits =
                story.edits.iter().flat_map(|edit| edit.settings.iter().map(move |setting| bond(setting, Some(edit))));
            for bond in of_edits.chain(story.settings.iter().map(|setting| bond(setting, None))) {
                census.readers.entry(bond).or_default().insert(id);
            }
            if !story.edits.is_empty() {
                census.ways.entry(block).or_default().insert(signature(&story.edits));
            }
            census.rekeyed.extend((instance.reason == Some(Reason::WrongRepetition)).then_some(block));
            let is_counted = matches!(instance.address.key(), Some(whyplan_model::Key::Index(_)));
            if instance.action == Action::Delete
                && is_counted
                && matches!(instance.reason, None | Some(Reason::CountIndex))
            {
                census.shortened.insert(block);
            }
        }
        census.shortened.retain(|block| census.ways.contains_key(block));
        census
    }

    fn shared_setting(&self, id: InstanceId, edit: &'a Edit) -> Option<Bond<'a>> {
        let is_drift = self.explanation.story(id).origin == Some(Origin::Drifted);
        self.most_shared(&edit.settings, Some(edit)).filter(|_| !is_drift && !self.slides_unnamed(id))
    }

    /// Of the settings that other roots read too, the most telling, and of those the most widely read.
    fn most_shared(&self, settings: &'a [Setting], edit: Option<&Edit>) -> Option<Bond<'a>> {
        // Two calls of one function may read different files, and a lookup that shows nowhere may not have changed.
        let nameable = settings.iter().filter(|setting| !setting.hop.is_outside() || setting.role == Role::Shows);
        let shared = nameable.filter_map(|setting| {
            let bond = bond(setting, edit);
            let readers = self.readers.get(&bond).map(FxHashSet::len).filter(|&readers| readers > 1)?;
            Some(((setting.role, Reverse(readers)), bond))
        });
        shared.min_by_key(|(rank, _)| *rank).map(|(_, bond)| bond)
    }

    /// Whether the instance's list slides, and no one setting is seen behind both its edits and its deletions.
    fn slides_unnamed(&self, id: InstanceId) -> bool {
        let story = self.explanation.story(id);
        let mut settings = story.edits.iter().flat_map(|edit| &edit.settings).chain(&story.settings);
        self.shortened.contains(&self.explanation.graph.block_of(id))
            && settings.all(|it| it.hop.kind == HopKind::HiddenLocal)
    }

    /// For the edits of an instance that share no setting with other roots.
    fn bond_of_rest(&self, id: InstanceId) -> Bond<'a> {
        let (story, block) = (self.explanation.story(id), self.explanation.graph.block_of(id));
        let origin = story.origin.filter(|&origin| is_in_edits(origin)).unwrap_or(Origin::Edited);
        let is_varied = self.ways.get(&block).is_some_and(|ways| ways.len() > MOST_SEPARATE);
        let rest = || story.edits.iter().filter(|edit| self.shared_setting(id, edit).is_none());
        // Plan text prints all secrets alike, and all that is unknown looks the same.
        let shows_values = rest().all(|edit| {
            !edit.after.is_unknown() && !matches!(edit.after, Value::Secret(whyplan_model::Secret::Withheld(_)))
        });
        if is_varied || self.shortened.contains(&block) || !shows_values {
            Bond::Block(block)
        } else {
            Bond::Alike(origin, rewording(rest()).unwrap_or_else(|| signature(rest())))
        }
    }

    fn bond_of_event(&self, id: InstanceId, origin: Origin) -> Bond<'a> {
        let (instance, block) = (&self.plan[id], self.explanation.graph.block_of(id));
        let setting = self.most_shared(&self.explanation.story(id).settings, None);
        let whole_block = || {
            self.explanation.graph[block]
                .instances
                .iter()
                .take(64)
                .all(|&each| self.plan[each].action == instance.action)
        };
        match (origin, setting) {
            (Origin::DestroyPlan | Origin::Deposed | Origin::Checked, _) => Bond::Whole(origin),
            (Origin::Unsettled, _) if self.plan.form == whyplan_model::Form::Stream => Bond::Whole(origin),
            (Origin::Added | Origin::Removed, _) if self.rekeyed.contains(&block) => Bond::Block(block),
            (Origin::Removed, _) if self.slides_unnamed(id) => Bond::Block(block),
            (Origin::Added | Origin::Removed, Some(setting)) => setting,
            (Origin::Added | Origin::Removed | Origin::Forgotten, _) if whole_block() => {
                Bond::Module(origin, instance.address.module().first().map_or("", |step| &step.name))
            }
            _ => Bond::Event(origin, block),
        }
    }
}

fn bond<'a>(setting: &'a Setting, edit: Option<&Edit>) -> Bond<'a> {
    // Different entries of one map are different edits, and so is whatever a hidden local may stand for.
    let likeness =
        edit.filter(|_| setting.hop.kind == HopKind::HiddenLocal).map(|edit| FxBuildHasher.hash_one(difference(edit)));
    Bond::Setting(&setting.hop, likeness)
}

/// The words that an edit takes out and puts in, without those around them.
fn difference(edit: &Edit) -> [Vec<&str>; 2] {
    let words = |value| {
        let mut words = Vec::new();
        Value::each_text(value, &mut |text| words.extend(text.split(|each: char| !each.is_alphanumeric()).take(256)));
        words
    };
    let (old, new) = (words(&edit.before), words(&edit.after));
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let name = edit.path.last_key().filter(|_| old.is_empty() && new.is_empty());
    [old[head..old.len() - tail].iter().copied().chain(name).collect(), new[head..new.len() - tail].to_vec()]
}

/// Set if all the edits swap the same words, as when one name is part of many.
fn rewording<'a>(edits: impl Iterator<Item = &'a Edit>) -> Option<u64> {
    let mut differences = edits.map(difference);
    let first = differences.next()?;
    let has_letters =
        |words: &Vec<&str>| words.iter().any(|word| word.len() > 2 && word.chars().all(char::is_alphabetic));
    (first.iter().all(has_letters) && differences.all(|other| other == first)).then(|| FxBuildHasher.hash_one(first))
}

fn signature<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> u64 {
    let parts: Vec<_> =
        edits.into_iter().map(|edit| (&edit.path, edit.before.exposed(), edit.after.exposed())).collect();
    FxBuildHasher.hash_one(parts)
}

/// Lists each cause's changes, and puts the most harmful cause first.
pub(crate) fn rank(plan: &Plan, explanation: &mut Explanation) {
    for (id, _) in plan.changes() {
        for &cause in &explanation.stories[id.index()].causes {
            explanation.causes[cause].changes.push(id);
            let is_shared = explanation.stories[id.index()].causes.len() > 1;
            explanation.causes[cause].effects.push(crate::Effect { action: plan[id].action, is_shared });
        }
    }
    let harm = |cause: &Cause| {
        let count = |wanted: fn(Action) -> bool| cause.changes.iter().filter(|&&id| wanted(plan[id].action)).count();
        Reverse((count(Action::destroys), count(|action| action == Action::Update), cause.changes.len()))
    };
    let mut ranked: Vec<_> = std::mem::take(&mut explanation.causes).into_iter().enumerate().collect();
    ranked.order_by_cached_key(|(_, cause)| harm(cause));
    let mut new_position = vec![0; ranked.len()];
    ranked.iter().enumerate().for_each(|(new, (old, _))| new_position[*old] = new);
    for story in &mut explanation.stories {
        let positions =
            story.causes.iter_mut().chain(&mut story.event).chain(story.edits.iter_mut().map(|edit| &mut edit.cause));
        positions.for_each(|cause| *cause = new_position[*cause]);
        story.causes.order();
    }
    explanation.causes = ranked.into_iter().map(|(_, cause)| cause).collect();
}
