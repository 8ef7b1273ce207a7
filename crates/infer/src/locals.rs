//! Looks behind the locals and dynamic blocks that plan JSON omits.

use rustc_hash::FxHashSet;
use whyplan_index::{Doubt, HiddenUse, Lead, NewValue, Reached, Reader, Relevance};
use whyplan_model::{Action, Step, Target};
use whyplan_sort::Sort;

use crate::link::Basis;
use crate::merit::{Merit, best};
use crate::names::Words;
use crate::search::LinkSearch;

/// From this likeness up, names are taken to point at a resource.
const NAMED: u32 = 4;
const MOST_GUESSES: usize = 8;

struct Guess<'o, 'p> {
    lead: Lead<'o, 'p>,
    merit: Merit,
    is_named: bool,
    is_direct: bool,
}

impl<'p> LinkSearch<'_, 'p> {
    /// All that the hidden locals could read, if a leaf is left for it.
    pub(crate) fn behind_locals(&self, reader: &mut Reader<'p>, hidden: &[HiddenUse]) -> Vec<Reached<'p>> {
        if self.leaves.iter().all(|open| open.closed) {
            return Vec::new();
        }
        // Any local of a module could hold a value; the one whose name fits the leaves best is taken to.
        let words = Words::of(
            self.leaves.iter().filter(|open| !open.closed).take(16).filter_map(|open| open.leaf.path.last_key()),
        );
        let mut uses: Vec<_> = hidden.iter().filter(|each| !each.trail.steering).collect();
        uses.order_by_key(|each| !names_of(each).any(|name| words.has_any(name)));
        let mut scopes = FxHashSet::default();
        uses.retain(|each| scopes.insert(each.scope));
        uses.into_iter().flat_map(|each| reader.behind(self.case, each)).collect()
    }

    /// Where no value matches, names and the state's dependencies choose what each local reads.
    pub(crate) fn guess_behind_locals(&mut self, reader: &mut Reader<'p>, hidden: &[HiddenUse]) {
        let mut uses: Vec<_> = hidden.iter().filter(|each| !each.trail.steering).take(MOST_GUESSES).collect();
        while self.leaves.iter().any(|open| !open.closed) && !uses.is_empty() {
            let reached: Vec<_> = uses.iter().map(|each| reader.behind(self.case, each)).collect();
            let guesses: Vec<_> =
                uses.iter().zip(&reached).map(|(each, reached)| self.guesses(each, reached)).collect();
            let all = guesses.iter().enumerate().flat_map(|(at, of_use)| of_use.iter().map(move |guess| (at, guess)));
            let winners = best(all, |(_, guess)| guess.merit);
            let Some(&(chosen, _)) = winners.last() else { return };
            let winners: Vec<_> = winners.into_iter().filter(|(at, _)| *at == chosen).map(|(_, guess)| guess).collect();
            self.take_guess(uses.remove(chosen), &winners);
        }
    }

    fn guesses<'o>(&self, hidden: &HiddenUse, reached: &'o [Reached<'p>]) -> Vec<Guess<'o, 'p>> {
        let open = || self.leaves.iter().filter(|open| !open.closed).take(16);
        let (local, leaves) =
            (Words::of(names_of(hidden)), Words::of(open().filter_map(|open| open.leaf.path.last_key())));
        let wants_unknown =
            open().any(|open| !open.explained && !open.may_be_computed && open.new_value != NewValue::Known);
        let is_new = self.case.plan[self.to].action == Action::Create;
        let linked: FxHashSet<_> = self.links.iter().map(|link| self.case.graph.block_of(link.from)).collect();
        let weigh = |lead: Lead<'o, 'p>| {
            let (candidate, address) = (lead.candidate, &self.case.plan[lead.candidate.instance].address);
            let is_unknown = candidate.new_value != NewValue::Known;
            let fits = open().any(|open| (open.new_value != NewValue::Known) == is_unknown)
                && !linked.contains(&self.case.graph.block_of(candidate.instance))
                && lead.is_partner(self.case.plan, self.to) != Some(false)
                && self.case.may_depend(self.to, candidate.instance);
            let relevance =
                fits.then(|| self.case.relevance(candidate)).filter(|&relevance| relevance > Relevance::Not)?;
            let first_hop = candidate.trail.hops().last();
            let by_hop = first_hop.and_then(|hop| hop.name.rsplit('.').next()).is_some_and(|name| local.has_all(name));
            let by_local = local.likeness(address, &candidate.leaf.path).max(if by_hop { 2 * NAMED } else { 0 });
            let by_leaf = leaves.likeness(address, &candidate.leaf.path);
            let is_direct = self.case.is_hidden_need(self.to, candidate.instance);
            let names =
                2 * by_local + by_leaf + 4 * u32::from(is_direct) + 2 * u32::from(relevance == Relevance::Named);
            let guess = Guess {
                lead,
                merit: Merit { names, detail: candidate.ownership(self.case.plan).into(), ..Merit::default() },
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
        let affordable = reached.iter().flat_map(|group| {
            let partners = group.trail.paired.as_ref().filter(|_| group.pool.candidates.len() > 200);
            match partners.map(|key| group.pool.with_key(self.case.plan, key)) {
                Some(partners) if !partners.is_empty() => partners.iter().map(|&at| group.lead(at)).collect(),
                _ if self.case.afford(group.pool.candidates.len()) => group.leads().collect(),
                _ => Vec::new(),
            }
        });
        affordable.filter(|lead| !lead.is_steering()).filter_map(weigh).collect()
    }

    fn take_guess(&mut self, hidden: &HiddenUse, winners: &[&Guess<'_, 'p>]) {
        let Some(first) = winners.first() else { return };
        let graph = self.case.graph;
        let block_of = |guess: &Guess| graph.block_of(guess.lead.candidate.instance);
        let (alike, rivals): (Vec<&&Guess>, Vec<_>) =
            winners.iter().partition(|guess| block_of(guess) == block_of(first));
        if let Some(rival) = rivals.first().filter(|_| !(first.is_named && first.is_direct)) {
            let local = hidden.trail.hops().next().map(|hop| hop.name.clone());
            self.doubt(Doubt::RivalSource(local, rival.lead.candidate.instance));
        }
        let mut seen = FxHashSet::default();
        for guess in
            alike.into_iter().filter(|guess| seen.insert(guess.lead.candidate.instance)).take(MOST_GUESSED_INSTANCES)
        {
            let new_value = guess.lead.candidate.new_value;
            self.attach(guess.lead, Basis::Hint, |open| {
                !open.closed && (open.new_value == NewValue::Known) == (new_value == NewValue::Known)
            });
        }
    }
}

const MOST_GUESSED_INSTANCES: usize = 50;

/// The name of a hidden local, and the keys that are taken from it.
fn names_of(hidden: &HiddenUse) -> impl Iterator<Item = &str> {
    hidden.reference.iter().flat_map(|reference| {
        let name = if let Target::Local(name) = &reference.target { Some(name.as_str()) } else { None };
        name.into_iter().chain(reference.path.iter().filter_map(Step::key))
    })
}
