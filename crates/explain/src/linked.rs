//! The edges and stories of a plan while they are being put together.

use std::rc::Rc;

use whyplan_index::{Doubt, Flows, Leaf};
use whyplan_infer::{Basis, Link, LinkSearch};
use whyplan_model::{InstanceId, Path, Plan, Span};

use crate::{Edge, EdgeKind, Evidence, Story};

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

impl Links {
    pub fn doubt(&mut self, id: InstanceId, doubt: Doubt) {
        let doubts = &mut self.stories[id.index()].unsettled;
        if !doubts.contains(&doubt) {
            doubts.push(doubt);
        }
    }

    pub fn flows(&self, plan: &Plan) -> Flows {
        Flows::new(plan, self.edges.iter().filter(|edge| edge.causal).map(|edge| (edge.from, edge.to)))
    }
}

impl<'p> Linked<'p> {
    /// Takes over what a search found, as no better evidence than `ceiling`. Returns the leaves that it left open.
    pub fn take(&mut self, search: LinkSearch<'_, 'p>, ceiling: Evidence) -> Vec<&'p Leaf<'p>> {
        let edge = |Link { from, from_path, to_path, is_unknown, basis, is_followed, route, span }| {
            let evidence = match basis {
                Basis::OnlyReference | Basis::MatchingValue if is_followed => Evidence::Proven,
                Basis::MatchingValue => Evidence::MatchingValue,
                Basis::OnlyReference | Basis::Reference => Evidence::Reference,
                Basis::Hint => Evidence::Hint,
            };
            let kind = if is_unknown { EdgeKind::Unknown } else { EdgeKind::Value };
            let (to, evidence) = (search.to, evidence.max(ceiling));
            Edge { from, from_path, to, to_path, kind, evidence, route, span, causal: true }
        };
        self.edges.extend(search.links.into_iter().map(edge));
        self.doubts.extend(search.doubts);
        search.leaves.into_iter().filter(|open| !open.explained).map(|open| open.leaf).collect()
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
