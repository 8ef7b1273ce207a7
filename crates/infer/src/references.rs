//! Links the references that no matching value confirmed.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{BlockId, Lead, NewValue, Reached, Upstream, carries, common_path, exposed_at};
use whyplan_model::{Action, InstanceId, Path, Value};

use crate::link::{Basis, Link};
use crate::merit::{Merit, best};
use crate::names::Words;
use crate::search::{LinkSearch, OpenLeaf};

/// Leaves among which a name may choose.
const MOST_CHOICES: usize = 16;

/// What the search's links come from so far.
struct Linked {
    attributes: FxHashSet<(InstanceId, Path)>,
    instances: FxHashSet<InstanceId>,
    blocks: FxHashSet<BlockId>,
}

impl<'p> LinkSearch<'_, 'p> {
    pub(crate) fn link_by_reference(&mut self, upstream: &Upstream<'p>, is_flat: bool) {
        if upstream.reached.is_empty() || self.is_sampled == Some(true) {
            return;
        }
        let linked = self.linked();
        let mut certain = Vec::new();
        for group in upstream.reached.iter().filter(|group| !group.trail.loose && !group.trail.steering) {
            let leads = group.pool.certain().iter().map(|&at| group.lead(at));
            let fresh = leads.filter(|lead| {
                !linked.attributes.contains(&(lead.candidate.instance, lead.candidate.leaf.path.clone()))
            });
            certain.extend(self.within_budget(group, fresh));
        }
        // In plan JSON a reference may sit in a branch that is not taken, which is unlikely only if nothing else explains.
        let open = self.leaves.iter().filter(|open| !open.closed).count();
        let is_alone = !is_flat || certain.len() <= open && upstream.hidden.is_empty();
        for lead in certain {
            let has_no_old_value = lead.candidate.leaf.before.is_null();
            let basis = if is_alone { Basis::OnlyReference } else { Basis::Reference };
            self.attach(lead, basis, |open| {
                let was_unset = open.may_be_computed && open.leaf.before.is_blank();
                !is_flat || !was_unset && (!open.closed || has_no_old_value && open.new_value != NewValue::Known)
            });
        }
        for group in &upstream.reached {
            self.link_loose(group, &linked);
        }
        for group in &upstream.reached {
            self.link_departures(group);
        }
    }

    /// References whose instance or attribute is not known: only partners, if the reader picks by its key.
    fn link_loose(&mut self, group: &Reached<'p>, linked: &Linked) {
        let (plan, graph, to, is_open) =
            (self.case.plan, self.case.graph, self.to, self.leaves.iter().any(|open| !open.closed));
        let positions: Box<dyn Iterator<Item = usize>> = match &group.trail.paired {
            Some(key) => Box::new(group.pool.with_key(plan, key).iter().copied()),
            None if is_open => Box::new(0..group.pool.candidates.len()),
            None => Box::new(group.pool.newcomers(plan).iter().copied()),
        };
        let is_new = |lead: &Lead| plan[lead.candidate.instance].action == Action::Create;
        let wanted = positions.map(|at| group.lead(at)).filter(|lead| {
            let instance = lead.candidate.instance;
            // Where values picked some instances of a block, the others would have shown too, had they been read.
            let is_ruled_out = !is_new(lead) && (!is_open || linked.blocks.contains(&graph.block_of(instance)));
            let is_settled = is_ruled_out
                || linked.instances.contains(&instance)
                || matches!(plan[instance].action, Action::Delete | Action::Forget);
            !(lead.is_certain() || lead.is_steering() || is_settled) && lead.is_partner(plan, to) != Some(false)
        });
        let wanted = self.within_budget(group, wanted);
        for lead in self.one_per_instance(wanted) {
            let joins_others =
                is_new(&lead) && linked.blocks.contains(&self.case.graph.block_of(lead.candidate.instance));
            self.attach(lead, Basis::Reference, |open| (joins_others || !open.closed) && suits(open, lead));
        }
    }

    /// A deleted instance changes whatever read the whole collection that it was in.
    fn link_departures(&mut self, group: &Reached<'p>) {
        let (plan, graph, to) = (self.case.plan, self.case.graph, self.to);
        if group.pool.leavers(plan).is_empty() || group.trail.paired.is_some() {
            return;
        }
        let linked = self.linked();
        let leads = group.pool.leavers(plan).iter().map(|&at| group.lead(at));
        let wanted = leads.filter(|lead| {
            !lead.is_steering()
                && !linked.instances.contains(&lead.candidate.instance)
                && lead.is_partner(plan, to) != Some(false)
        });
        let wanted = self.within_budget(group, wanted);
        let siblings: FxHashMap<_, _> =
            (0..self.links.len()).map(|at| (graph.block_of(self.links[at].from), at)).collect();
        for lead in self.one_per_instance(wanted) {
            let from = lead.candidate.instance;
            let Some(sibling) = siblings.get(&graph.block_of(from)).map(|&at| &self.links[at]) else {
                self.attach(lead, Basis::Reference, |open| !open.closed);
                continue;
            };
            // It was read as its siblings are, unless their old values show in the reader and its own does not.
            let old = exposed_at(plan[to].before.get(), &sibling.to_path);
            let shows = |id: InstanceId| carries(old, exposed_at(plan[id].before.get(), &sibling.from_path));
            if self.case.afford(self.leaves.len()) && (!shows(sibling.from) || shows(from)) {
                self.links.push(Link { from, is_unknown: false, basis: Basis::Reference, ..sibling.clone() });
            }
        }
    }

    /// The last resort for a leaf that is still unexplained: conditions, sizes, and instances with another key.
    pub(crate) fn link_by_any_reference(&mut self, reached: &[Reached<'p>]) {
        for group in reached {
            let unexplained: Vec<&'p Path> =
                self.leaves.iter().filter(|open| !open.explained).map(|open| &open.leaf.path).collect();
            if unexplained.is_empty() || unexplained.len() > MOST_CHOICES {
                return;
            }
            let has_unknown = self
                .leaves
                .iter()
                .any(|open| !open.explained && !open.may_be_computed && open.new_value != NewValue::Known);
            let (linked, graph, plan, to) = (self.linked(), self.case.graph, self.case.plan, self.to);
            let wanted = group.leads().filter(|lead| {
                let instance = lead.candidate.instance;
                let is_unpaired = has_unknown && lead.candidate.new_value != NewValue::Known && !lead.is_certain();
                let steers = lead.is_steering() && lead.is_partner(plan, to) != Some(false);
                (steers || is_unpaired) && !linked.blocks.contains(&graph.block_of(instance))
            });
            let wanted = self.within_budget(group, wanted);
            for lead in self.one_per_instance(wanted) {
                let decides = lead.is_steering() && !lead.candidate.trail.loose;
                self.attach(lead, Basis::Reference, |open| {
                    unexplained.contains(&&open.leaf.path)
                        && (decides && open.new_value == lead.candidate.new_value || suits(open, lead))
                });
            }
        }
    }

    /// Draws an edge to the leaf that the lead fits best, of those `allowed`.
    pub(crate) fn attach(&mut self, lead: Lead<'_, 'p>, basis: Basis, allowed: impl Fn(&OpenLeaf) -> bool) {
        let (upstream, address) = (lead.candidate, &self.case.plan[lead.candidate.instance].address);
        if upstream.instance == self.to {
            return;
        }
        let fitting =
            |at: &usize| self.leaves[*at].new_value.can_come_from(upstream.new_value) && allowed(&self.leaves[*at]);
        let choices: Vec<usize> = (0..self.leaves.len()).filter(fitting).take(MOST_CHOICES + 1).collect();
        let merit = |&at: &usize| {
            let open = &self.leaves[at];
            let shows_value = match upstream.leaf.after {
                Value::Null => carries(open.leaf.before, upstream.leaf.before),
                after => upstream.new_value == NewValue::Known && carries(open.leaf.after, after),
            };
            Merit {
                shows_value,
                agrees: open.new_value == upstream.new_value,
                names: Words::of_path(&open.leaf.path).likeness(address, &upstream.leaf.path),
                detail: u32::from(!open.explained),
                ..Merit::default()
            }
        };
        let best = if choices.len() > 1 { best(choices.iter().copied(), merit) } else { choices.clone() };
        if best.is_empty() {
            return;
        }
        let to_path = match choices.len() > MOST_CHOICES {
            true => common_path([&self.leaves[0].leaf.path, &self.leaves[self.leaves.len() - 1].leaf.path]),
            false => common_path(best.iter().map(|&at| &self.leaves[at].leaf.path)),
        };
        self.leaves[best[0]].explained = true;
        self.connect(to_path, lead, basis);
    }

    /// Of each instance's attributes, the one most likely to be read.
    fn one_per_instance<'o>(&self, leads: Vec<Lead<'o, 'p>>) -> Vec<Lead<'o, 'p>> {
        let open = || self.leaves.iter().filter(|open| !open.closed).take(MOST_CHOICES);
        let words = Words::of(open().filter_map(|open| open.leaf.path.last_key()));
        let merit = |lead: &Lead| {
            let (candidate, address) = (lead.candidate, &self.case.plan[lead.candidate.instance].address);
            Merit {
                shows_value: open().any(|open| suits(open, *lead)),
                names: words.likeness(address, &candidate.leaf.path),
                relevance: self.case.relevance(candidate),
                detail: candidate.ownership(self.case.plan).into(),
                ..Merit::default()
            }
        };
        let instances = leads.chunk_by(|a, b| a.candidate.instance == b.candidate.instance);
        instances.filter_map(|attributes| best(attributes.iter().copied(), merit).first().copied()).collect()
    }

    fn linked(&self) -> Linked {
        let links = &self.links;
        Linked {
            attributes: links.iter().map(|link| (link.from, link.from_path.clone())).collect(),
            instances: links.iter().map(|link| link.from).collect(),
            blocks: links.iter().map(|link| self.case.graph.block_of(link.from)).collect(),
        }
    }
}

/// Whether a change that is only possibly read would account for a leaf.
fn suits(open: &OpenLeaf, lead: Lead) -> bool {
    let upstream = &lead.candidate.leaf;
    let comes_or_goes =
        *upstream.after == Value::Null && upstream.path.len() == 1 || upstream.before.is_null() && lead.is_steering();
    match (open.new_value, lead.candidate.new_value) {
        (NewValue::Known, NewValue::Unknown) => false,
        (NewValue::Known, _) => {
            let is_named =
                || upstream.path.last_key().is_some_and(|name| Words::of_path(&open.leaf.path).has_all(name));
            comes_or_goes && !upstream.is_noise() || carries(open.leaf.after, upstream.after) || is_named()
        }
        (_, upstream) => upstream != NewValue::Known && !(open.may_be_computed && open.leaf.before.is_blank()),
    }
}
