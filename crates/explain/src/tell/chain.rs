//! The chain of sentences that leads to one change.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use whyplan_model::{Bundle, InstanceId, Path, Plan, Prose};
use whyplan_sort::Sort;

use super::Teller;
use crate::roots::Feeders;
use crate::{ChainStep, Edge, EdgeKind, Explanation};

/// Different edges into one attribute, or one change, that are told.
const MOST_BRANCHES: usize = 6;

/// Every step on the way to a change, each after those that lead to it.
pub fn chain(bundle: &Bundle, plan: &Plan, explanation: &Explanation, id: InstanceId) -> Vec<ChainStep> {
    enum Next<'e> {
        Explain(InstanceId, &'e Path),
        Tell(usize, usize),
        Aside(Vec<ChainStep>),
    }
    let (teller, whole) = (Teller { bundle, plan, explanation }, Path::default());
    let mut steps: Vec<ChainStep> = teller.bookkeeping(id).map(|text| ChainStep::about(id, text)).into_iter().collect();
    let (mut explained, mut told_edges, mut told_own) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    let mut pending = vec![Next::Explain(id, &whole)];
    while let Some(next) = pending.pop() {
        match next {
            Next::Tell(edge, alike) if told_edges.insert(edge) => steps.push(teller.edge_step(edge, alike)),
            Next::Explain(id, path) if explained.insert((id, path)) => {
                let feeders = explanation.feeders(plan, id, path);
                let own = teller.own_steps(id, &feeders).into_iter().filter(|step| told_own.insert(step.text.clone()));
                // What forces a replacement is told before the edits that only go with it.
                let is_forced = feeders.edges.iter().any(|&at| explanation.edges[at].kind == EdgeKind::Replacement);
                match is_forced && feeders.events.is_empty() && !feeders.edits.iter().any(|edit| edit.forces) {
                    true => pending.push(Next::Aside(own.collect())),
                    false => steps.extend(own),
                }
                for (at, alike) in teller.branches(&feeders).into_iter().rev() {
                    let edge = &explanation.edges[at];
                    pending.extend([Next::Tell(at, alike), Next::Explain(edge.from, &edge.from_path)]);
                }
            }
            Next::Aside(own) => steps.extend(own),
            _ => {}
        }
    }
    steps
}

/// The nearest reason for a change, in a sentence.
pub fn why(bundle: &Bundle, plan: &Plan, explanation: &Explanation, id: InstanceId) -> Prose {
    let teller = Teller { bundle, plan, explanation };
    let feeders = explanation.feeders(plan, id, &Path::default());
    let is_own_first = !feeders.events.is_empty() || feeders.edits.iter().any(|edit| edit.forces);
    let upstream = teller
        .branches(&feeders)
        .first()
        .filter(|_| !is_own_first)
        .map(|&(at, alike)| teller.edge(&explanation.edges[at], alike));
    let own = || teller.own_steps(id, &feeders).into_iter().next().map(|step| step.text);
    upstream.or_else(own).or_else(|| teller.bookkeeping(id)).unwrap_or_default()
}

impl ChainStep {
    fn about(instance: InstanceId, text: Prose) -> ChainStep {
        ChainStep { instance, text, edge: None, inferred: None, route: Default::default(), span: None }
    }
}

impl Teller<'_> {
    fn own_steps(self, id: InstanceId, feeders: &Feeders) -> Vec<ChainStep> {
        let story = self.explanation.story(id);
        let event = story.origin.filter(|_| story.event.is_some_and(|it| feeders.events.contains(&it))).map(|origin| {
            ChainStep {
                route: story.route.clone(),
                span: self.plan.config.as_ref().and_then(|config| config.resource(&self.plan[id].address)?.span),
                ..ChainStep::about(id, self.event(id, origin))
            }
        });
        let edits = feeders.edits.iter().max_by_key(|edit| (edit.forces, Reverse(&edit.path))).map(|main| ChainStep {
            inferred: (story.forces_inferred && main.forces)
                .then(|| "Inferred: this input does not say what forces the replacement.".into()),
            route: main.route.clone(),
            span: main.span,
            ..ChainStep::about(id, self.edits(id, &feeders.edits))
        });
        let further =
            feeders.events.iter().filter(|&&it| Some(it) != story.event).map(|&it| &self.explanation.causes[it]);
        let further = further.map(|cause| ChainStep {
            span: cause.at.first().copied(),
            ..ChainStep::about(id, self.further_cause(id, cause))
        });
        event.into_iter().chain(edits).chain(further).collect()
    }

    fn edge_step(self, at: usize, alike: usize) -> ChainStep {
        let edge = &self.explanation.edges[at];
        let (inferred, route) = (self.grounds(edge), edge.route.clone());
        ChainStep {
            edge: Some(at),
            inferred,
            route,
            span: edge.span,
            ..ChainStep::about(edge.to, self.edge(edge, alike))
        }
    }

    /// The edges worth telling, the weightiest first, each with the number of further ones like it.
    fn branches(self, feeders: &Feeders) -> Vec<(usize, usize)> {
        let (edges, graph) = (&self.explanation.edges, &self.explanation.graph);
        let likeness = |edge: &Edge| (edge.kind, graph.block_of(edge.from), &self.explanation.story(edge.from).causes);
        let mut sorted = feeders.edges.clone();
        sorted.order_by_key(|&at| (likeness(&edges[at]), edges[at].from));
        let groups = sorted.chunk_by(|&a, &b| likeness(&edges[a]) == likeness(&edges[b]));
        let instances = |group: &[usize]| group.chunk_by(|&a, &b| edges[a].from == edges[b].from).count();
        groups.take(MOST_BRANCHES).map(|group| (group[0], instances(group) - 1)).collect()
    }
}
