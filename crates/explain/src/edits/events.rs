//! Causes that are no edit: drift, a lookup with a new answer, a taint, and what the input does not show.

use rustc_hash::FxHashMap;
use whyplan_index::{BlockId, Case};
use whyplan_model::{InstanceId, Path};

use super::blocks::MOST_SEPARATE;
use super::suspects::Suspects;
use super::symptoms::Symptoms;
use super::{Draft, Named, What};
use crate::linked::Links;
use crate::origins::undo_drift;
use crate::{EdgeKind, HopKind, Origin, Outside, Proof};

/// Splits instances into one group each, but for a block that has many.
fn grouped<T>(case: &Case, items: Vec<(InstanceId, T)>) -> Vec<Vec<(InstanceId, T)>> {
    let mut counts: FxHashMap<BlockId, usize> = FxHashMap::default();
    items.chunk_by(|a, b| a.0 == b.0).for_each(|same| *counts.entry(case.graph.block_of(same[0].0)).or_default() += 1);
    let (mut groups, mut positions) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for (id, item) in items {
        let block = case.graph.block_of(id);
        let at = *positions.entry((block, (counts[&block] <= MOST_SEPARATE).then_some(id))).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push((id, item));
    }
    groups
}

fn addresses<T>(case: &Case, group: &[(InstanceId, T)]) -> Vec<String> {
    group.chunk_by(|a, b| a.0 == b.0).take(32).map(|same| case.plan[same[0].0].address.to_string()).collect()
}

pub(super) fn explain_drift(case: &Case, symptoms: &mut Symptoms) {
    let (mut drifted, sure) = (Vec::new(), symptoms.open_and_sure());
    for same in sure
        .chunk_by(|&a, &b| symptoms[a].id == symptoms[b].id)
        .filter(|same| case.drift(symptoms[same[0]].id).is_some())
    {
        let (id, edits): (_, Vec<_>) =
            (symptoms[same[0]].id, same.iter().filter_map(|&at| symptoms[at].edit.clone()).collect());
        drifted.extend(
            same.iter().zip(undo_drift(case, id, &edits)).filter(|(_, undoes)| *undoes).map(|(&at, _)| (id, at)),
        );
    }
    for group in grouped(case, drifted) {
        let draft = Draft::new(What::Event(Origin::Drifted), addresses(case, &group), Proof::Proven);
        symptoms.add(draft.with_members(group.into_iter().map(|(_, at)| at)));
    }
}

/// What changes with no edit: a function such as `timestamp`, and a data source that answers the same question anew.
pub(super) fn explain_outside(case: &Case, suspects: &mut Suspects, symptoms: &mut Symptoms) {
    let answers_anew = |id: &InstanceId| {
        let (instance, last) = (&case.plan[*id], case.plan[*id].last_read.as_ref());
        let changed =
            last.map(|last| whyplan_index::changed_leaves(last.get(), instance.after.get())).unwrap_or_default();
        let is_asked =
            |path: &Path| case.resource(*id).is_some_and(|it| path.top().is_some_and(|name| it.body.sets(name)));
        !instance.is_changing()
            && !changed.is_empty()
            && !changed.iter().any(|leaf| is_asked(&leaf.path) && !leaf.is_noise())
    };
    let reread: FxHashMap<&str, ()> = case
        .graph
        .blocks
        .iter()
        .filter(|it| it.instances.iter().any(answers_anew))
        .map(|it| (it.address.as_str(), ()))
        .collect();
    let mut drafts: Vec<Draft> = Vec::new();
    let mut positions = FxHashMap::default();
    for at in symptoms.open_and_sure() {
        let (symptom, sources) = (&symptoms[at], &suspects.of[at]);
        let is_reread = |trail: &&whyplan_lang::Trail| {
            trail.hops().next().is_some_and(|it| it.kind == HopKind::Lookup && reread.contains_key(it.name.as_str()))
        };
        let (draft, route) = match (&symptom.edit, sources.outside.iter().find(is_reread)) {
            (Some(edit), _) if edit.after.is_unknown() => {
                let name = format!("{}.{}", case.plan[symptom.id].address.block(), edit.path.top().unwrap_or_default());
                (
                    Draft {
                        at: edit.span.into_iter().collect(),
                        outside: Some(Outside::Run),
                        ..Draft::new(What::Unnamed, vec![name], Proof::Inferred)
                    },
                    Default::default(),
                )
            }
            (_, Some(trail)) => {
                let (route, hop) = (case.route(trail), trail.hops().next().cloned());
                let draft =
                    Draft::new(What::Reread, hop.iter().map(|it| it.name.to_string()).collect(), Proof::Inferred);
                (
                    Draft {
                        at: hop.iter().filter_map(|it| it.span).collect(),
                        hop,
                        outside: Some(Outside::Lookup),
                        ..draft
                    },
                    route,
                )
            }
            _ => continue,
        };
        let position = *positions.entry(draft.names.clone()).or_insert(drafts.len());
        drafts.extend((position == drafts.len()).then_some(draft));
        drafts[position].members.push((at, route));
    }
    drafts.into_iter().for_each(|draft| symptoms.add(draft));
}

/// Gives a cause to each origin that has none, and to each edit of a `depends_on` or a trigger that has an effect.
pub(crate) fn add_events(case: &Case, links: &mut Links, named: &mut Named) {
    add_indirect_edits(links, named);
    let mut by_origin: std::collections::BTreeMap<Origin, Vec<(InstanceId, ())>> = Default::default();
    for (id, _) in case.plan.changes() {
        let story = &links.stories[id.index()];
        let origin = story.origin.filter(|it| !matches!(it, Origin::Edited | Origin::Drifted) && story.event.is_none());
        origin.into_iter().for_each(|origin| by_origin.entry(origin).or_default().push((id, ())));
    }
    let is_kept = |named: &Named, id| named.compared.as_ref().is_some_and(|it| it.keeps(case.plan, id));
    for (origin, all) in by_origin {
        let is_one = matches!(origin, Origin::DestroyPlan | Origin::Deposed | Origin::Checked | Origin::Forgotten)
            || origin == Origin::Unsettled && !case.plan.capabilities().shows_values;
        let groups = if is_one { vec![all] } else { grouped(case, all) };
        for group in if origin == Origin::Unsettled { joined_by_lost_id(case, groups) } else { groups } {
            let is_stated = !matches!(origin, Origin::Unsettled | Origin::Added | Origin::Removed);
            let names = if origin == Origin::DestroyPlan { Vec::new() } else { addresses(case, &group) };
            let mut draft =
                Draft::new(What::Event(origin), names, if is_stated { Proof::Proven } else { Proof::Inferred });
            draft.outside = match origin {
                Origin::Vanished => Some(Outside::Drift),
                Origin::Tainted | Origin::Requested | Origin::Deposed | Origin::DestroyPlan => Some(Outside::Run),
                Origin::Unsettled if group.iter().all(|(id, ())| is_kept(named, *id)) => Some(Outside::Unapplied),
                _ => None,
            };
            group.iter().for_each(|(id, ())| links.stories[id.index()].event = Some(named.causes.len()));
            named.causes.push(draft.into_cause(origin, group.into_iter().map(|(id, ())| id).collect()));
        }
    }
    named.causes.iter_mut().filter(|_| named.compared.is_none()).for_each(|cause| cause.outside = None);
}

/// Replacements that all lose one old id follow from one object, though the input does not show it.
fn joined_by_lost_id(case: &Case, groups: Vec<Vec<(InstanceId, ())>>) -> Vec<Vec<(InstanceId, ())>> {
    const SHORTEST_ID: usize = 12;
    let (mut joined, mut positions) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for group in groups {
        let instance = &case.plan[group[0].0];
        let lost = instance.replace_paths.iter().filter(|path| instance.after.get().at(path).is_unknown());
        let id = lost.filter_map(|path| instance.before.get().at(path).as_str()).find(|id| id.len() >= SHORTEST_ID);
        let at = id.map_or(joined.len(), |id| *positions.entry(id).or_insert(joined.len()));
        joined.resize_with(joined.len().max(at + 1), Vec::new);
        joined[at].extend(group);
    }
    joined.iter_mut().for_each(|group| whyplan_sort::Sort::order(&mut group[..]));
    joined
}

/// Of the changes that go without such an edit, it begins at those that it makes wait, and those with no other reason.
fn add_indirect_edits(links: &mut Links, named: &mut Named) {
    for (draft, changes) in named.compared.iter_mut().flat_map(|it| std::mem::take(&mut it.indirect)) {
        let waits = links.edges.iter().filter(|it| matches!(it.kind, EdgeKind::Deferral | EdgeKind::Trigger));
        let mut roots: Vec<_> =
            waits.filter(|it| it.span.is_some_and(|span| draft.at.contains(&span))).map(|it| it.to).collect();
        roots.retain(|id| changes.binary_search(id).is_ok());
        whyplan_sort::Sort::order(&mut roots[..]);
        roots.dedup();
        roots.iter().for_each(|id| links.stories[id.index()].further_causes.push(named.causes.len()));
        for id in changes {
            let story = &mut links.stories[id.index()];
            if story.origin == Some(Origin::Unsettled) && story.event.is_none() && roots.binary_search(&id).is_err() {
                story.event = Some(named.causes.len());
                roots.insert(roots.partition_point(|root| *root < id), id);
            }
        }
        named.causes.extend((!roots.is_empty()).then(|| draft.into_cause(Origin::Edited, roots)));
    }
}
