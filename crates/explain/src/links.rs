//! Draws the causal edges: proven where the sources can be evaluated, and else inferred.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{Action, InstanceId, Path, Plan, Reason, Span};

use crate::case::Case;
use crate::doubt::Doubt;
use crate::graph::closure;
use crate::leaves::{Leaf, NewValue};
use crate::reads::Reader;
use crate::{Edge, EdgeKind, Evidence, Story, infer, own_edits, prove};

pub(crate) struct Links {
    /// They may still form cycles.
    pub edges: Vec<Edge>,
    /// Without their edges, roots and causes.
    pub stories: Vec<Story>,
}

/// What the arguments of one instance show.
#[derive(Default)]
pub(crate) struct Linked<'p> {
    pub edges: Vec<Edge>,
    pub unexplained: Vec<Unexplained<'p>>,
    /// Leaves that an edge arrives at, though what is upstream does not give back their old value.
    pub may_hide_edit: Vec<&'p Leaf<'p>>,
    pub doubts: Vec<Doubt>,
}

/// A changed leaf at which no edge arrives.
pub(crate) struct Unexplained<'p> {
    pub leaf: &'p Leaf<'p>,
    pub writer: Writer,
    pub span: Option<Span>,
}

/// What gives a leaf its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writer {
    Argument,
    /// An argument that calls a function such as `timestamp`.
    ImpureArgument,
    /// An argument whose old value is, as far as evaluation shows, only another spelling of it.
    UnchangedArgument,
    /// The block does not set it.
    Provider,
    /// The block is not at hand.
    Unseen,
}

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
            let link = if case.has_source(id) { prove::link_arguments } else { infer::link_arguments };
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
        sampled.into_iter().for_each(|block| links.doubt(id, Doubt::Sampled(block)));
        if declared.is_empty() {
            infer::guess_trigger(case, id, flows.get_or_insert_with(|| Flows::new(case.plan, links)), links);
        }
        links.edges.extend(declared);
    }
    links.edges.extend(prove::link_actions(case.plan));
    if case.plan.changes().any(|(_, instance)| instance.action == Action::Read) {
        let flows = Flows::new(case.plan, links);
        for id in prove::link_deferrals(case, &flows, links) {
            infer::guess_pending(case, id, &flows, links);
        }
    }
}

impl Links {
    pub fn doubt(&mut self, id: InstanceId, doubt: Doubt) {
        let doubts = &mut self.stories[id.index()].unsettled;
        if !doubts.contains(&doubt) {
            doubts.push(doubt);
        }
    }
}

/// The causal edges drawn so far.
pub(crate) struct Flows {
    pub sources: Vec<Vec<InstanceId>>,
    readers: Vec<Vec<InstanceId>>,
    /// Something changes it that does not force a replacement.
    pub is_nudged: Vec<bool>,
    pub is_edited: Vec<bool>,
}

impl Flows {
    fn new(plan: &Plan, links: &Links) -> Flows {
        let none = vec![Vec::new(); plan.instances.len()];
        let is_nudged = links.stories.iter().map(|story| story.edits.iter().any(|edit| !edit.forces)).collect();
        let is_edited = links.stories.iter().map(|story| !story.edits.is_empty()).collect();
        let mut flows = Flows { sources: none.clone(), readers: none, is_nudged, is_edited };
        for edge in links.edges.iter().filter(|edge| edge.causal) {
            flows.sources[edge.to.index()].push(edge.from);
            flows.readers[edge.from.index()].push(edge.to);
            flows.is_nudged[edge.to.index()] |= matches!(edge.kind, EdgeKind::Unknown | EdgeKind::Value);
        }
        flows
    }

    pub fn downstream(&self, id: InstanceId, case: &Case) -> FxHashSet<InstanceId> {
        closure([id], |each| self.readers[each.index()].iter().copied().take_while(|_| case.afford(1)))
    }
}

impl Edge {
    /// An edge from a pending change as a whole, to a meta-argument.
    pub(crate) fn from_change(
        from: InstanceId,
        to: InstanceId,
        argument: &str,
        kind: EdgeKind,
        evidence: Evidence,
    ) -> Edge {
        let (from_path, to_path, route) = (Path::default(), Path::attribute(argument), Rc::default());
        Edge { from, from_path, to, to_path, kind, evidence, route, span: None, causal: true }
    }
}
