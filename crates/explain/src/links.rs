//! Draws the causal edges: proven where the sources can be evaluated, and else inferred.

use whyplan_index::{Case, Leaf, NewValue, Reader};
use whyplan_infer::{Awaited, guess_pending, guess_trigger};
use whyplan_model::{Action, InstanceId, Reason};

use crate::linked::Links;
use crate::prove::{self, MOST_PENDING, TRIGGER_ARGUMENT};
use crate::{Edge, EdgeKind, Evidence, Story, own_edits};

/// The edges that values travel along, and each instance's own edits. Also returns the leaves that may hide an edit.
pub(crate) fn link_values<'p>(case: &Case<'p>, reader: &mut Reader<'p>) -> (Links, Vec<(InstanceId, &'p Leaf<'p>)>) {
    let mut links = Links { edges: Vec::new(), stories: vec![Story::default(); case.plan.instances.len()] };
    let mut may_hide_edit = Vec::new();
    for (id, instance) in case.plan.changes() {
        let is_new = matches!(instance.action, Action::Create | Action::Read);
        if is_new || matches!(instance.action, Action::Update | Action::Replace(_)) {
            // What is new has no old values that could have changed.
            let leaves =
                case.leaves(id).iter().filter(|leaf| !is_new || NewValue::of(leaf.after) != NewValue::Known).collect();
            let link = if case.has_source(id) { prove::link_arguments } else { prove::link_references };
            let mut linked = link(case, reader, id, leaves);
            links.stories[id.index()] = own_edits::story(case, id, &mut linked);
            may_hide_edit.extend(linked.may_hide_edit.into_iter().map(|leaf| (id, leaf)));
            links.edges.append(&mut linked.edges);
        }
        if matches!(instance.action, Action::Create | Action::Delete) && instance.deposed.is_none() {
            links.edges.extend(prove::link_repeat(case, reader, id));
        }
    }
    (links, may_hide_edit)
}

/// The edges that start at a pending change as a whole: triggers, actions and reads that are put off.
pub(crate) fn link_waits<'p>(case: &Case<'p>, reader: &mut Reader<'p>, links: &mut Links) {
    let mut flows = None;
    for (id, _) in case.plan.changes().filter(|(_, instance)| instance.reason == Some(Reason::Triggered)) {
        let (declared, sampled) = prove::link_trigger(case, reader, id);
        sampled.into_iter().for_each(|block| links.doubt(id, whyplan_index::Doubt::Sampled(block)));
        if declared.is_empty() {
            let awaited = guess_trigger(case, id, flows.get_or_insert_with(|| links.flows(case.plan)));
            add_guessed(links, id, awaited, TRIGGER_ARGUMENT, EdgeKind::Trigger);
        }
        links.edges.extend(declared);
    }
    links.edges.extend(prove::link_actions(case.plan));
    if case.plan.changes().any(|(_, instance)| instance.action == Action::Read) {
        let flows = links.flows(case.plan);
        for id in prove::link_deferrals(case, reader.worlds, &flows, links) {
            let mut awaited = guess_pending(case, id, &flows, &|changes| have_one_cause(links, changes));
            awaited.changes.truncate(MOST_PENDING);
            add_guessed(links, id, awaited, "depends_on", EdgeKind::Deferral);
        }
    }
}

fn add_guessed(links: &mut Links, id: InstanceId, awaited: Awaited, argument: &str, kind: EdgeKind) {
    links.edges.extend(awaited.changes.into_iter().map(|it| Edge::from_change(it, id, argument, kind, Evidence::Hint)));
    awaited.doubt.into_iter().for_each(|doubt| links.doubt(id, doubt));
}

fn have_one_cause(links: &Links, changes: &[InstanceId]) -> bool {
    let stories = changes.iter().map(|each| &links.stories[each.index()]);
    let mut causes = stories.flat_map(|story| story.edits.iter().map(|edit| edit.cause).chain(story.event));
    let first = causes.next();
    causes.clone().next().is_some() && causes.all(|cause| Some(cause) == first)
}
