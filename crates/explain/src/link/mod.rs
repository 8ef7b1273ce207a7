//! Draws the causal edges: for each changed attribute, the upstream changes that explain it, or none.
//!
//! Evidence is tried strongest first: references, then matching values, then hints.

mod arguments;
mod deferral;
mod edits;
mod guessing;
mod hints;
mod matching;
mod origin;
mod outputs;
mod pool;
mod references;
mod repeat;
mod settings;
mod trigger;
mod unaided;
mod values;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_model::{Action, Drift, InstanceId, Path, Plan, Prose, Span};

pub(crate) use matching::{Matcher, is_distinctive};
use pool::{Offer, Pick, Pool, Supply};

use crate::flow::Flow;
use crate::graph::BlockGraph;
use crate::leaves::{Leaf, Novelty, changed_leaves};
use crate::scopes::{ScopeId, Scopes};
use crate::{Edge, EdgeKind, Evidence, OutputStory, Story};

/// Candidates that guessing may weigh in one plan, since it cannot use an index.
const GUESSING_BUDGET: usize = 400_000;

pub struct Links {
    /// They may still form cycles.
    pub edges: Vec<Edge>,
    /// Without their edges, roots and causes.
    pub stories: Vec<Story>,
    pub outputs: Vec<OutputStory>,
}

struct Linker<'p> {
    plan: &'p Plan,
    graph: &'p BlockGraph,
    flow: Flow<'p>,
    leaves: &'p [Vec<Leaf<'p>>],
    drift: FxHashMap<&'p str, &'p Drift>,
    edges: Vec<Edge>,
    stories: Vec<Story>,
    /// By [`crate::flow::Sym::identity`]; the value is kept so that its identity is not reused.
    wide: FxHashMap<usize, (crate::flow::Sym<'p>, Supply<'p>)>,
    behind_locals: FxHashMap<ScopeId, Rc<[Offer<'p>]>>,
    whole_plan: OnceCell<Rc<Pool<'p>>>,
    relevant: OnceCell<hints::Relevant<'p>>,
    budget: Cell<usize>,
}

/// A changed leaf that wants explaining.
struct Gap<'p> {
    leaf: &'p Leaf<'p>,
    novelty: Novelty,
    /// It may just be what the provider computes for a new object, if its argument is null.
    may_be_computed: bool,
    /// An edge arrives here.
    explained: bool,
    /// Its old value holds nothing more that could have come from upstream.
    closed: bool,
}

/// The gaps of one argument, and the instance that they belong to.
struct Task<'p> {
    to: InstanceId,
    gaps: Vec<Gap<'p>>,
    span: Option<Span>,
    /// The best evidence that a reference can be.
    ceiling: Evidence,
    /// Where its edges start in [`Linker::edges`].
    first_edge: usize,
    /// Whether it gets only a sample of its edges, once that is settled.
    is_sampled: Option<bool>,
}

pub fn link<'p>(plan: &'p Plan, scopes: Scopes<'p>, graph: &'p BlockGraph) -> Links {
    let leaves_of = |instance: &'p whyplan_model::Instance| match instance.action {
        Action::NoOp => Vec::new(),
        _ => changed_leaves(instance.before.get(), instance.after.get()),
    };
    let leaves: Vec<_> = plan.instances.iter().map(leaves_of).collect();
    let mut linker = Linker {
        plan,
        graph,
        flow: Flow::new(plan, scopes),
        leaves: &leaves,
        drift: plan.drift.iter().map(|drift| (drift.address.as_str(), drift)).collect(),
        edges: Vec::new(),
        stories: vec![Story::default(); plan.instances.len()],
        wide: FxHashMap::default(),
        behind_locals: FxHashMap::default(),
        whole_plan: OnceCell::new(),
        relevant: OnceCell::new(),
        budget: Cell::new(GUESSING_BUDGET),
    };
    plan.changes().for_each(|(id, _)| linker.link_instance(id));
    // These look at which changes the edges so far leave unexplained.
    linker.link_triggers();
    linker.link_deferrals();
    linker.name_origins();
    let outputs = linker.link_outputs();
    Links { edges: linker.edges, stories: linker.stories, outputs }
}

impl<'p> Linker<'p> {
    fn link_instance(&mut self, id: InstanceId) {
        let (instance, first_edge) = (&self.plan[id], self.edges.len());
        match instance.action {
            Action::Update | Action::Replace(_) | Action::Read | Action::Create => self.link_arguments(id),
            _ => {}
        }
        if instance.action.is_replace() {
            self.name_forces(id, first_edge);
        }
        let forces = &self.stories[id.index()].forces;
        for edge in &mut self.edges[first_edge..] {
            match instance.action {
                Action::Read => edge.kind = EdgeKind::Deferral,
                Action::Create => edge.causal = false,
                _ if forces.iter().any(|forcing| forcing.overlaps(&edge.to_path)) => edge.kind = EdgeKind::Replacement,
                _ => {}
            }
        }
        if matches!(instance.action, Action::Create | Action::Delete) && instance.deposed.is_none() {
            self.link_repeat(id);
        }
    }

    fn task(&self, to: InstanceId, leaves: impl IntoIterator<Item = &'p Leaf<'p>>) -> Task<'p> {
        let instance = &self.plan[to];
        let gap = |leaf: &'p Leaf<'p>| {
            let is_spare =
                instance.action.is_replace() && instance.replace_paths.iter().all(|it| !it.overlaps(&leaf.path));
            let may_be_computed =
                is_spare && !instance.replace_paths.is_empty() && leaf.path.len() == 1 && leaf.after.is_unknown();
            Gap { leaf, novelty: leaf.novelty(), may_be_computed, explained: false, closed: false }
        };
        let gaps = leaves.into_iter().map(gap).collect();
        Task { to, gaps, span: None, ceiling: Evidence::Proven, first_edge: self.edges.len(), is_sampled: None }
    }

    fn connect(&mut self, task: &Task, to_path: Path, pick: Pick<'_, 'p>, evidence: Evidence) {
        let Pick { offer, candidate } = pick;
        self.edges.push(Edge {
            from: candidate.instance,
            from_path: candidate.leaf.path.clone(),
            to: task.to,
            to_path,
            kind: if candidate.novelty == Novelty::Unknown { EdgeKind::Unknown } else { EdgeKind::Value },
            evidence: evidence.max(task.ceiling),
            route: self.flow.hops.route(&[&offer.trail.hops[..], &candidate.trail.hops].concat()),
            span: task.span,
            causal: true,
        });
    }

    fn doubt(&mut self, id: InstanceId, doubt: Prose) {
        let doubts = &mut self.stories[id.index()].doubts;
        if !doubts.contains(&doubt) {
            doubts.push(doubt);
        }
    }

    /// False once guessing has cost as much as it may.
    fn afford(&self, work: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(work));
        self.budget.get() > 0
    }
}

impl Edge {
    /// An edge from a pending change as a whole, to a meta-argument.
    fn from_change(from: InstanceId, to: InstanceId, argument: &str, kind: EdgeKind, evidence: Evidence) -> Edge {
        let (from_path, to_path, route) = (Path::default(), Path::attribute(argument), Rc::default());
        Edge { from, from_path, to, to_path, kind, evidence, route, span: None, causal: true }
    }
}
