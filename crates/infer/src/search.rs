//! The search for what explains some changed leaves of one instance. It owns the links that it finds.

use whyplan_index::{Case, Doubt, Lead, Leaf, NewValue, Reached};
use whyplan_model::{InstanceId, Path, Span};

use crate::link::{Basis, Link};

/// The edges that a reader gets from a pool that is spent.
const SAMPLE: usize = 3;

pub struct LinkSearch<'c, 'p> {
    pub case: &'c Case<'p>,
    pub to: InstanceId,
    pub leaves: Vec<OpenLeaf<'p>>,
    pub links: Vec<Link>,
    pub span: Option<Span>,
    /// Whether it gets only a sample of its edges, once that is settled.
    pub(crate) is_sampled: Option<bool>,
    pub doubts: Vec<Doubt>,
}

/// A changed leaf that wants explaining.
pub struct OpenLeaf<'p> {
    pub leaf: &'p Leaf<'p>,
    pub new_value: NewValue,
    /// It may just be what the provider computes for a new object, if its argument is null.
    pub may_be_computed: bool,
    /// An edge arrives here.
    pub explained: bool,
    /// Its old value holds nothing more that could have come from upstream.
    pub closed: bool,
}

impl<'c, 'p> LinkSearch<'c, 'p> {
    pub fn new(case: &'c Case<'p>, to: InstanceId, leaves: Vec<&'p Leaf<'p>>) -> LinkSearch<'c, 'p> {
        let instance = &case.plan[to];
        let open = |leaf: &'p Leaf<'p>| {
            let may_be_computed = instance.action.is_replace()
                && leaf.path.len() == 1
                && leaf.after.is_unknown()
                && !instance.replace_paths.is_empty()
                && !instance.replace_paths.overlaps(&leaf.path);
            OpenLeaf { leaf, new_value: NewValue::of(leaf.after), may_be_computed, explained: false, closed: false }
        };
        let leaves = leaves.into_iter().map(open).collect();
        LinkSearch { case, to, leaves, links: Vec::new(), span: None, is_sampled: None, doubts: Vec::new() }
    }

    pub fn connect(&mut self, to_path: Path, lead: Lead<'_, 'p>, basis: Basis) {
        let (candidate, trail) = (lead.candidate, lead.group.trail.then(&lead.candidate.trail));
        self.links.push(Link {
            from: candidate.instance,
            from_path: candidate.leaf.path.clone(),
            to_path,
            is_unknown: candidate.new_value == NewValue::Unknown,
            basis,
            is_followed: lead.is_certain(),
            route: self.case.route(&trail),
            span: self.span.or(trail.span),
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
    pub(crate) fn may_draw(&mut self, lead: Lead) -> bool {
        if self.links.len() < SAMPLE {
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
