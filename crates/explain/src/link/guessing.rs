//! Looks behind the locals and dynamic blocks that plan JSON omits.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{Action, Step, Target, code, prose};
use whyplan_sort::Sort;

use super::hints::Relevance;
use super::pool::{Offer, Pick};
use super::{Linker, Task};
use crate::Evidence;
use crate::flow::{HiddenUse, Trail};
use crate::leaves::Novelty;
use crate::scopes::ScopeId;
use crate::words::Words;

/// From this likeness up, names are taken to point at a resource.
const NAMED: u32 = 4;
const MOST_GUESSES: usize = 8;

struct Guess<'o, 'p> {
    pick: Pick<'o, 'p>,
    score: u32,
    is_named: bool,
    is_direct: bool,
}

impl<'p> Linker<'p> {
    /// All that the hidden locals could read, if the task has a gap left for it.
    pub(super) fn offers_behind_locals(&mut self, task: &Task, hidden: &[HiddenUse<'p>]) -> Vec<Offer<'p>> {
        if task.gaps.iter().all(|gap| gap.closed) {
            return Vec::new();
        }
        // Any local of a module could hold a value; the one whose name fits the gaps best is taken to.
        let words =
            Words::of(task.gaps.iter().filter(|gap| !gap.closed).take(16).filter_map(|gap| gap.leaf.path.last_key()));
        let mut uses: Vec<_> = hidden.iter().filter(|each| !each.trail.steering).collect();
        uses.order_by_key(|each| !names_of(each).any(|name| words.has_any(name)));
        let mut scopes = FxHashSet::default();
        uses.retain(|each| scopes.insert(each.scope));
        uses.into_iter().flat_map(|each| self.offers_behind(each)).collect()
    }

    fn offers_behind(&mut self, hidden: &HiddenUse) -> Vec<Offer<'p>> {
        let through = Trail { loose: true, ..hidden.trail.clone() };
        let offers = self.offers_in(hidden.scope);
        offers.iter().map(|offer| Offer { pool: offer.pool.clone(), trail: through.then(&offer.trail) }).collect()
    }

    /// A local can read only its own module's resources, inputs and children, and what those read in turn.
    fn offers_in(&mut self, scope: ScopeId) -> Rc<[Offer<'p>]> {
        if let Some(known) = self.behind_locals.get(&scope) {
            return known.clone();
        }
        let plan = self.plan;
        let (mut sources, mut outer) = (Vec::new(), None);
        let (mut seen, mut pending) = (FxHashSet::from_iter([scope]), vec![(scope, Trail::default())]);
        while let Some((inner, trail)) = pending.pop() {
            let everything = self.flow.everything_in(inner);
            let reach = self.flow.reach_all(&[everything], &|id| plan[id].is_changing());
            for hidden in reach.hidden.into_iter().filter(|hidden| seen.insert(hidden.scope)) {
                if self.flow.scopes.lineage(hidden.scope).any(|above| above == scope) {
                    pending.push((hidden.scope, trail.then(&hidden.trail)));
                } else {
                    outer.get_or_insert(hidden.trail);
                }
            }
            self.afford(reach.sources.len() / 8);
            sources.extend(
                reach
                    .sources
                    .into_iter()
                    .map(|source| crate::flow::Source { trail: trail.then(&source.trail), ..source }),
            );
        }
        let mut offers = self.supply_of(sources, Vec::new(), false).offers;
        if let Some((parent, trail)) = self.flow.scopes[scope].parent.zip(outer) {
            offers.extend(
                self.offers_in(parent).iter().map(|it| Offer { pool: it.pool.clone(), trail: trail.then(&it.trail) }),
            );
        }
        self.behind_locals.entry(scope).or_insert(offers.into()).clone()
    }

    /// Where no value matches, names and the state's dependencies choose what each local reads.
    pub(super) fn guess_behind_locals(&mut self, task: &mut Task<'p>, hidden: &[HiddenUse<'p>]) {
        let mut uses: Vec<_> = hidden.iter().filter(|each| !each.trail.steering).take(MOST_GUESSES).collect();
        while task.gaps.iter().any(|gap| !gap.closed) && !uses.is_empty() {
            let offers: Vec<_> = uses.iter().map(|each| self.offers_behind(each)).collect();
            let guesses: Vec<_> =
                uses.iter().zip(&offers).map(|(each, offers)| self.guesses(task, each, offers)).collect();
            let top = |at: &usize| guesses[*at].iter().map(|guess| guess.score).max();
            let Some((best, score)) = (0..uses.len()).filter_map(|at| Some((at, top(&at)?))).max_by_key(|it| it.1)
            else {
                return;
            };
            let winners: Vec<_> = guesses[best].iter().filter(|guess| guess.score == score).collect();
            self.take_guess(task, uses.remove(best), &winners);
        }
    }

    fn guesses<'o>(&self, task: &Task, hidden: &HiddenUse, offers: &'o [Offer<'p>]) -> Vec<Guess<'o, 'p>> {
        let open = || task.gaps.iter().filter(|gap| !gap.closed).take(16);
        let (local, leaves) =
            (Words::of(names_of(hidden)), Words::of(open().filter_map(|gap| gap.leaf.path.last_key())));
        let wants_unknown = open().any(|gap| !gap.explained && !gap.may_be_computed && gap.novelty != Novelty::Known);
        let is_new = self.plan[task.to].action == Action::Create;
        let linked: FxHashSet<_> =
            self.edges[task.first_edge..].iter().map(|edge| self.graph.block_of(edge.from)).collect();
        let weigh = |pick: Pick<'o, 'p>| {
            let (candidate, address) = (pick.candidate, &self.plan[pick.candidate.instance].address);
            let is_unknown = candidate.novelty != Novelty::Known;
            let fits = open().any(|gap| (gap.novelty != Novelty::Known) == is_unknown)
                && !linked.contains(&self.graph.block_of(candidate.instance))
                && pick.is_partner(self.plan, task.to) != Some(false)
                && self.may_depend(task.to, candidate.instance);
            let relevance = fits.then(|| self.relevance(candidate)).filter(|&relevance| relevance > Relevance::Not)?;
            let first_hop = candidate.trail.hops.first().map(|&hop| self.flow.hops.get(hop));
            let by_hop = first_hop.and_then(|hop| hop.name.rsplit('.').next()).is_some_and(|name| local.has_all(name));
            let by_local = local.likeness(address, &candidate.leaf.path).max(if by_hop { 2 * NAMED } else { 0 });
            let by_leaf = leaves.likeness(address, &candidate.leaf.path);
            let is_direct = self.is_hidden_need(task.to, candidate.instance);
            let score =
                2 * by_local + by_leaf + 4 * u32::from(is_direct) + 2 * u32::from(relevance == Relevance::Named);
            let guess = Guess {
                pick,
                score: 8 * score + u32::from(candidate.ownership(self.plan)),
                is_named: by_local.max(by_leaf) >= NAMED,
                is_direct,
            };
            let attribute_is_named = || candidate.leaf.path.last_key().is_some_and(|name| local.has_all(name));
            let is_enough = match is_unknown {
                true if wants_unknown => guess.is_named || !is_new,
                true => by_local >= 2 * NAMED,
                false => {
                    by_local >= NAMED
                        && attribute_is_named()
                        && relevance > Relevance::Unlisted
                        && !candidate.leaf.is_noise()
                }
            };
            is_enough.then_some(guess)
        };
        let affordable = offers.iter().flat_map(|offer| {
            let partners = offer.trail.paired.as_ref().filter(|_| offer.pool.candidates.len() > 200);
            match partners.map(|key| offer.pool.with_key(self.plan, key)) {
                Some(partners) if !partners.is_empty() => partners.iter().map(|&at| offer.pick(at)).collect(),
                _ if self.afford(offer.pool.candidates.len()) => offer.picks().collect(),
                _ => Vec::new(),
            }
        });
        affordable.filter(|pick| !pick.is_steering()).filter_map(weigh).collect()
    }

    fn take_guess(&mut self, task: &mut Task<'p>, hidden: &HiddenUse, winners: &[&Guess<'_, 'p>]) {
        let Some(first) = winners.first() else { return };
        let block_of = |guess: &Guess| self.graph.block_of(guess.pick.candidate.instance);
        let (alike, rivals): (Vec<&&Guess>, Vec<_>) =
            winners.iter().partition(|guess| block_of(guess) == block_of(first));
        if let Some(rival) = rivals.first().filter(|_| !(first.is_named && first.is_direct)) {
            let route =
                hidden.trail.hops.last().map_or("A dynamic block".into(), |&hop| code(&self.flow.hops.get(hop).name));
            let rival = code(&self.plan[rival.pick.candidate.instance].address);
            self.doubt(
                task.to,
                prose![route, " could as well read ", rival, ". Drop the saved plan or the .tf files to settle it."],
            );
        }
        let mut seen = FxHashSet::default();
        for guess in
            alike.into_iter().filter(|guess| seen.insert(guess.pick.candidate.instance)).take(MOST_GUESSED_INSTANCES)
        {
            let novelty = guess.pick.candidate.novelty;
            self.attach(task, guess.pick, Evidence::Hint, |gap| {
                !gap.closed && (gap.novelty == Novelty::Known) == (novelty == Novelty::Known)
            });
        }
    }
}

const MOST_GUESSED_INSTANCES: usize = 50;

/// The name of a hidden local, and the keys that are taken from it.
fn names_of<'p>(hidden: &HiddenUse<'p>) -> impl Iterator<Item = &'p str> {
    hidden.reference.into_iter().flat_map(|reference| {
        let name = if let Target::Local(name) = &reference.target { Some(name.as_str()) } else { None };
        name.into_iter().chain(reference.path.iter().filter_map(Step::key))
    })
}
