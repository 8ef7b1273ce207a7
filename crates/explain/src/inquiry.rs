//! The search for what explains some changed leaves of one instance. It owns the edges that it finds.

use whyplan_model::{InstanceId, Path, Span};

use crate::case::Case;
use crate::doubt::Doubt;
use crate::leaves::{Leaf, NewValue};
use crate::links::Linked;
use crate::upstream::{Lead, Reached};
use crate::{Edge, EdgeKind, Evidence};

/// The edges that a reader gets from a pool that is spent.
const SAMPLE: usize = 3;

pub(crate) struct Inquiry<'c, 'p> {
    pub case: &'c Case<'p>,
    pub to: InstanceId,
    pub leaves: Vec<OpenLeaf<'p>>,
    pub edges: Vec<Edge>,
    pub span: Option<Span>,
    /// The best evidence that an edge can have.
    pub ceiling: Evidence,
    /// Whether it gets only a sample of its edges, once that is settled.
    pub is_sampled: Option<bool>,
    doubts: Vec<Doubt>,
}

/// A changed leaf that wants explaining.
pub(crate) struct OpenLeaf<'p> {
    pub leaf: &'p Leaf<'p>,
    pub new_value: NewValue,
    /// It may just be what the provider computes for a new object, if its argument is null.
    pub may_be_computed: bool,
    /// An edge arrives here.
    pub explained: bool,
    /// Its old value holds nothing more that could have come from upstream.
    pub closed: bool,
}

impl<'c, 'p> Inquiry<'c, 'p> {
    pub fn new(case: &'c Case<'p>, to: InstanceId, leaves: Vec<&'p Leaf<'p>>) -> Inquiry<'c, 'p> {
        let instance = &case.plan[to];
        let open = |leaf: &'p Leaf<'p>| {
            let may_be_computed = instance.action.is_replace()
                && leaf.path.len() == 1
                && leaf.after.is_unknown()
                && !instance.replace_paths.is_empty()
                && !instance.replace_paths.overlaps(&leaf.path);
            OpenLeaf { leaf, new_value: NewValue::of(leaf.after), may_be_computed, explained: false, closed: false }
        };
        let (leaves, ceiling) = (leaves.into_iter().map(open).collect(), Evidence::Proven);
        Inquiry { case, to, leaves, edges: Vec::new(), span: None, ceiling, is_sampled: None, doubts: Vec::new() }
    }

    /// Hands over what was found, and returns the leaves that no edge explains.
    pub fn close(self, linked: &mut Linked<'p>) -> Vec<&'p Leaf<'p>> {
        linked.edges.extend(self.edges);
        linked.doubts.extend(self.doubts);
        self.leaves.into_iter().filter(|open| !open.explained).map(|open| open.leaf).collect()
    }

    pub fn connect(&mut self, to_path: Path, Lead { group, candidate }: Lead<'_, 'p>, evidence: Evidence) {
        let trail = group.trail.then(&candidate.trail);
        self.edges.push(Edge {
            from: candidate.instance,
            from_path: candidate.leaf.path.clone(),
            to: self.to,
            to_path,
            kind: if candidate.new_value == NewValue::Unknown { EdgeKind::Unknown } else { EdgeKind::Value },
            evidence: evidence.max(self.ceiling),
            route: self.case.route(&trail),
            span: self.span.or(trail.span),
            causal: true,
        });
    }

    pub fn doubt(&mut self, doubt: Doubt) {
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
        }
    }

    /// All of `leads`, or a sample once their pool is spent.
    pub fn within_budget<'o>(
        &mut self,
        group: &Reached<'p>,
        leads: impl Iterator<Item = Lead<'o, 'p>>,
    ) -> Vec<Lead<'o, 'p>> {
        let (pool, mut leads) = (&group.pool, leads.peekable());
        let taken: Vec<_> = leads.by_ref().take(if pool.is_spent() { SAMPLE } else { usize::MAX }).collect();
        pool.spend(taken.len().saturating_sub(SAMPLE));
        if let Some(&next) = leads.peek() {
            self.note_sample(next);
        }
        taken
    }

    /// Whether an edge that a value confirms is still to be listed.
    pub fn may_draw(&mut self, lead: Lead) -> bool {
        if self.edges.len() < SAMPLE {
            return true;
        }
        // Settled once, so that a reader gets all of its edges or just a sample.
        if *self.is_sampled.get_or_insert_with(|| lead.group.pool.is_spent()) {
            self.note_sample(lead);
            return false;
        }
        lead.group.pool.spend(1);
        true
    }

    fn note_sample(&mut self, left_out: Lead) {
        self.doubt(Doubt::Sampled(self.case.graph.block_of(left_out.candidate.instance)));
    }
}
