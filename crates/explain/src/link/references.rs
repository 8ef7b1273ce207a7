//! Links the references that no matching value confirmed.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, InstanceId, Path, Value, code, counted, prose};

use super::matching::carries;
use super::pool::{Offer, Pick, Supply};
use super::{Gap, Linker, Task};
use crate::graph::BlockId;
use crate::leaves::{Novelty, common_path, exposed_at};
use crate::words::Words;
use crate::{Edge, EdgeKind, Evidence};

/// The edges that a reader gets from a pool that is spent.
const SAMPLE: usize = 3;
/// Gaps among which a name may choose.
const MOST_CHOICES: usize = 16;

/// What the task's edges come from so far.
struct Linked {
    attributes: FxHashSet<(InstanceId, Path)>,
    instances: FxHashSet<InstanceId>,
    blocks: FxHashSet<BlockId>,
}

impl<'p> Linker<'p> {
    pub(super) fn link_by_reference(&mut self, task: &mut Task<'p>, supply: &Supply<'p>, is_flat: bool) {
        if supply.offers.is_empty() || task.is_sampled == Some(true) {
            return;
        }
        let linked = self.linked(task);
        let mut certain = Vec::new();
        for offer in supply.offers.iter().filter(|offer| !offer.trail.loose && !offer.trail.steering) {
            let picks = offer.pool.certain().iter().map(|&at| offer.pick(at));
            let fresh = picks.filter(|pick| {
                !linked.attributes.contains(&(pick.candidate.instance, pick.candidate.leaf.path.clone()))
            });
            certain.extend(self.within_budget(task, offer, fresh));
        }
        // In plan JSON a reference may sit in a branch that is not taken, which is unlikely only if nothing else explains.
        let open = task.gaps.iter().filter(|gap| !gap.closed).count();
        let is_sure = !is_flat || certain.len() <= open && supply.hidden.is_empty();
        for pick in certain {
            let has_no_old_value = pick.candidate.leaf.before.is_null();
            let evidence = if is_sure { Evidence::Proven } else { Evidence::Reference };
            self.attach(task, pick, evidence, |gap| {
                let was_unset = gap.may_be_computed && gap.leaf.before.is_blank();
                !is_flat || !was_unset && (!gap.closed || has_no_old_value && gap.novelty != Novelty::Known)
            });
        }
        for offer in &supply.offers {
            self.link_loose(task, offer, &linked);
        }
        for offer in &supply.offers {
            self.link_departures(task, offer);
        }
    }

    /// References whose instance or attribute is not known: only partners, if the reader picks by its key.
    fn link_loose(&mut self, task: &mut Task<'p>, offer: &Offer<'p>, linked: &Linked) {
        let (plan, graph, to, is_open) = (self.plan, self.graph, task.to, task.gaps.iter().any(|gap| !gap.closed));
        let positions: Box<dyn Iterator<Item = usize>> = match &offer.trail.paired {
            Some(key) => Box::new(offer.pool.with_key(plan, key).iter().copied()),
            None if is_open => Box::new(0..offer.pool.candidates.len()),
            None => Box::new(offer.pool.newcomers(plan).iter().copied()),
        };
        let is_new = |pick: &Pick| plan[pick.candidate.instance].action == Action::Create;
        let wanted = positions.map(|at| offer.pick(at)).filter(|pick| {
            let instance = pick.candidate.instance;
            // Where values picked some instances of a block, the others would have shown too, had they been read.
            let is_ruled_out = !is_new(pick) && (!is_open || linked.blocks.contains(&graph.block_of(instance)));
            let is_settled = is_ruled_out
                || linked.instances.contains(&instance)
                || matches!(plan[instance].action, Action::Delete | Action::Forget);
            !(pick.is_certain() || pick.is_steering() || is_settled) && pick.is_partner(plan, to) != Some(false)
        });
        let wanted = self.within_budget(task, offer, wanted);
        for pick in self.one_per_instance(task, wanted) {
            let joins_others = is_new(&pick) && linked.blocks.contains(&self.graph.block_of(pick.candidate.instance));
            self.attach(task, pick, Evidence::Reference, |gap| (joins_others || !gap.closed) && suits(gap, pick));
        }
    }

    /// A deleted instance changes whatever read the whole collection that it was in.
    fn link_departures(&mut self, task: &mut Task<'p>, offer: &Offer<'p>) {
        let (plan, graph, to) = (self.plan, self.graph, task.to);
        if offer.pool.leavers(plan).is_empty() || offer.trail.paired.is_some() {
            return;
        }
        let linked = self.linked(task);
        let picks = offer.pool.leavers(plan).iter().map(|&at| offer.pick(at));
        let wanted = picks.filter(|pick| {
            !pick.is_steering()
                && !linked.instances.contains(&pick.candidate.instance)
                && pick.is_partner(plan, to) != Some(false)
        });
        let wanted = self.within_budget(task, offer, wanted);
        let siblings: FxHashMap<_, _> =
            (task.first_edge..self.edges.len()).map(|at| (graph.block_of(self.edges[at].from), at)).collect();
        for pick in self.one_per_instance(task, wanted) {
            let from = pick.candidate.instance;
            let Some(sibling) = siblings.get(&graph.block_of(from)).map(|&at| &self.edges[at]) else {
                self.attach(task, pick, Evidence::Reference, |gap| !gap.closed);
                continue;
            };
            // It was read as its siblings are, unless their old values show in the reader and its own does not.
            let old = exposed_at(plan[to].before.get(), &sibling.to_path);
            let shows = |id: InstanceId| carries(old, exposed_at(plan[id].before.get(), &sibling.from_path));
            if self.afford(task.gaps.len()) && (!shows(sibling.from) || shows(from)) {
                self.edges.push(Edge { from, kind: EdgeKind::Value, evidence: Evidence::Reference, ..sibling.clone() });
            }
        }
    }

    /// The last resort for a gap that is still unexplained: conditions, sizes, and instances with another key.
    pub(super) fn link_by_any_reference(&mut self, task: &mut Task<'p>, offers: &[Offer<'p>]) {
        for offer in offers {
            let unexplained: Vec<&Path> =
                task.gaps.iter().filter(|gap| !gap.explained).map(|gap| &gap.leaf.path).collect();
            if unexplained.is_empty() || unexplained.len() > MOST_CHOICES {
                return;
            }
            let has_unknown =
                task.gaps.iter().any(|gap| !gap.explained && !gap.may_be_computed && gap.novelty != Novelty::Known);
            let (linked, graph, plan, to) = (self.linked(task), self.graph, self.plan, task.to);
            let wanted = offer.picks().filter(|pick| {
                let instance = pick.candidate.instance;
                let is_unpaired = has_unknown && pick.candidate.novelty != Novelty::Known && !pick.is_certain();
                let steers = pick.is_steering() && pick.is_partner(plan, to) != Some(false);
                (steers || is_unpaired) && !linked.blocks.contains(&graph.block_of(instance))
            });
            let wanted = self.within_budget(task, offer, wanted);
            for pick in self.one_per_instance(task, wanted) {
                let decides = pick.is_steering() && !pick.candidate.trail.loose;
                self.attach(task, pick, Evidence::Reference, |gap| {
                    unexplained.contains(&&gap.leaf.path)
                        && (decides && gap.novelty == pick.candidate.novelty || suits(gap, pick))
                });
            }
        }
    }

    /// Draws an edge to the gap that the pick fits best, of those `allowed`.
    pub(super) fn attach(
        &mut self,
        task: &mut Task<'p>,
        pick: Pick<'_, 'p>,
        evidence: Evidence,
        allowed: impl Fn(&Gap) -> bool,
    ) {
        let (upstream, address) = (pick.candidate, &self.plan[pick.candidate.instance].address);
        if upstream.instance == task.to {
            return;
        }
        let fitting = |at: &usize| task.gaps[*at].novelty.can_come_from(upstream.novelty) && allowed(&task.gaps[*at]);
        let choices: Vec<usize> = (0..task.gaps.len()).filter(fitting).take(MOST_CHOICES + 1).collect();
        let rank = |at: usize| {
            let gap = &task.gaps[at];
            let agrees = gap.novelty == upstream.novelty;
            let holds_it = match upstream.leaf.after {
                Value::Null => carries(gap.leaf.before, upstream.leaf.before),
                after => upstream.novelty == Novelty::Known && carries(gap.leaf.after, after),
            };
            (holds_it, agrees, Words::of_path(&gap.leaf.path).likeness(address, &upstream.leaf.path), !gap.explained)
        };
        let ranks: Vec<_> =
            choices.iter().map(|&at| if choices.len() > 1 { rank(at) } else { Default::default() }).collect();
        let Some(top) = ranks.iter().max() else { return };
        let best: Vec<usize> = choices.iter().zip(&ranks).filter(|(_, rank)| *rank == top).map(|(&at, _)| at).collect();
        let to_path = match choices.len() > MOST_CHOICES {
            true => common_path([&task.gaps[0].leaf.path, &task.gaps[task.gaps.len() - 1].leaf.path]),
            false => common_path(best.iter().map(|&at| &task.gaps[at].leaf.path)),
        };
        task.gaps[best[0]].explained = true;
        self.connect(task, to_path, pick, evidence);
    }

    /// Of each instance's attributes, the one most likely to be read.
    fn one_per_instance<'o>(&self, task: &Task, picks: Vec<Pick<'o, 'p>>) -> Vec<Pick<'o, 'p>> {
        let open = || task.gaps.iter().filter(|gap| !gap.closed).take(MOST_CHOICES);
        let words = Words::of(open().filter_map(|gap| gap.leaf.path.last_key()));
        let rank = |pick: &&Pick| {
            let (candidate, address) = (pick.candidate, &self.plan[pick.candidate.instance].address);
            let is_suited = open().any(|gap| suits(gap, **pick));
            Reverse((
                is_suited,
                words.likeness(address, &candidate.leaf.path),
                self.relevance(candidate),
                candidate.ownership(self.plan),
            ))
        };
        let instances = picks.chunk_by(|a, b| a.candidate.instance == b.candidate.instance);
        instances.filter_map(|attributes| attributes.iter().min_by_key(rank).copied()).collect()
    }

    fn within_budget<'o>(
        &mut self,
        task: &Task,
        offer: &Offer<'p>,
        picks: impl Iterator<Item = Pick<'o, 'p>>,
    ) -> Vec<Pick<'o, 'p>> {
        let (pool, mut picks) = (&offer.pool, picks.peekable());
        let taken: Vec<_> = picks.by_ref().take(if pool.is_spent() { SAMPLE } else { usize::MAX }).collect();
        pool.spend(taken.len().saturating_sub(SAMPLE));
        if let Some(&next) = picks.peek() {
            self.note_sample(task, next);
        }
        taken
    }

    /// Whether an edge that a value confirms is still to be listed.
    pub(super) fn may_draw(&mut self, task: &mut Task, pick: Pick) -> bool {
        if self.edges.len() - task.first_edge < SAMPLE {
            return true;
        }
        // Settled once, so that a reader gets all of its edges or just a sample.
        if *task.is_sampled.get_or_insert_with(|| pick.offer.pool.is_spent()) {
            if self.stories[task.to.index()].doubts.is_empty() {
                self.note_sample(task, pick);
            }
            return false;
        }
        pick.offer.pool.spend(1);
        true
    }

    fn note_sample(&mut self, task: &Task, left_out: Pick) {
        let block = &self.graph[self.graph.block_of(left_out.candidate.instance)];
        let all = counted(block.instances.len(), "instance");
        self.doubt(
            task.to,
            prose!["It reads many of the ", all, " of ", code(&block.address), ". Only a few are listed."],
        );
    }

    fn linked(&self, task: &Task) -> Linked {
        let edges = &self.edges[task.first_edge..];
        Linked {
            attributes: edges.iter().map(|edge| (edge.from, edge.from_path.clone())).collect(),
            instances: edges.iter().map(|edge| edge.from).collect(),
            blocks: edges.iter().map(|edge| self.graph.block_of(edge.from)).collect(),
        }
    }
}

/// Whether a change that is only possibly read would account for a gap.
fn suits(gap: &Gap, pick: Pick) -> bool {
    let upstream = &pick.candidate.leaf;
    let comes_or_goes =
        *upstream.after == Value::Null && upstream.path.len() == 1 || upstream.before.is_null() && pick.is_steering();
    match (gap.novelty, pick.candidate.novelty) {
        (Novelty::Known, Novelty::Unknown) => false,
        (Novelty::Known, _) => {
            let is_named = || upstream.path.last_key().is_some_and(|name| Words::of_path(&gap.leaf.path).has_all(name));
            comes_or_goes && !upstream.is_noise() || carries(gap.leaf.after, upstream.after) || is_named()
        }
        (_, upstream) => upstream != Novelty::Known && !(gap.may_be_computed && gap.leaf.before.is_blank()),
    }
}
