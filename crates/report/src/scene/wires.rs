//! The edges between cards: causal ones, cycles, and plain dependencies.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::Proof;
use whyplan_model::{DiagnosticKind, InstanceId, Path};
use whyplan_protocol::EdgeKind;
use whyplan_sort::Sort;

use super::cards::Draft;
use super::fold::{Held, Holding};
use super::shown::{Neighbourhood, Shown};
use crate::{Explained, names};

/// A card, and a row of it.
pub type End = (usize, Option<usize>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Wire {
    pub from: End,
    pub to: End,
    pub kind: EdgeKind,
}

#[derive(Default)]
pub struct Wires {
    pub all: Vec<(Wire, Load)>,
    positions: FxHashMap<Wire, usize>,
}

/// What a wire carries.
#[derive(Default)]
pub struct Load {
    /// Whether any of its links is.
    pub is_inferred: bool,
    /// The changes that it leads to.
    pub reached: FxHashSet<InstanceId>,
    /// The attribute that all its links leave from, if there is one.
    pub source: Option<Path>,
}

/// Two cards, and the edge of the explanation that runs between them.
pub struct Link {
    pub edge: usize,
    pub from: usize,
    pub to: usize,
}

impl Wires {
    /// Returns the position of the wire that carries the link.
    pub fn add_link(&mut self, it: Explained, link: &Link, drafts: &[Draft]) -> usize {
        let edge = &it.explanation.edges[link.edge];
        let from = (link.from, drafts[link.from].row_of(&edge.from_path));
        let to = (link.to, drafts[link.to].row_of(&edge.to_path));
        let position = self.add(Wire { from, to, kind: names::edge_kind(edge.kind) }, !edge.evidence.is_proven());
        let load = &mut self.all[position].1;
        if load.reached.is_empty() {
            load.source = Some(edge.from_path.clone());
        }
        load.source.take_if(|source| *source != edge.from_path);
        self.reach(position, edge.to)
    }

    /// From each edit to the attributes that it sets. Returns causes, instances and the positions of their wires.
    pub fn add_starts(
        &mut self,
        it: Explained,
        shown: &Shown,
        held: &[Held],
        card_of: &[Option<u32>],
        drafts: &[Draft],
    ) -> Vec<(usize, InstanceId, usize)> {
        let mut card_of_cause = vec![None; it.explanation.causes.len()];
        for (position, card) in held.iter().enumerate() {
            if let Holding::Causes(causes) = &card.holding {
                causes.iter().for_each(|&cause| card_of_cause[cause] = Some(position));
            }
        }
        let mut started = Vec::new();
        for (id, _) in it.plan.changes() {
            let Some(card) = card_of[id.index()].map(|card| card as usize) else { continue };
            let forced: FxHashSet<_> = shown.starts(it, id).filter(|start| start.forces()).map(|it| it.cause).collect();
            for start in shown.starts(it, id) {
                let to = (card, start.path.and_then(|path| drafts[card].row_of(path)));
                // Where no row tells them apart, the edge that forces speaks for the milder ones.
                let is_told = to.1.is_none() && !start.forces() && forced.contains(&start.cause);
                let Some(from) = card_of_cause[start.cause].filter(|_| !is_told) else { continue };
                let is_inferred = it.explanation.causes[start.cause].evidence == Proof::Inferred;
                let position = self.add(Wire { from: (from, None), to, kind: start.kind }, is_inferred);
                started.push((start.cause, id, self.reach(position, id)));
            }
        }
        started
    }

    /// How many changes these wires lead to, between them.
    pub fn count_reached(&self, positions: &[usize]) -> usize {
        positions.iter().flat_map(|&at| &self.all[at].1.reached).collect::<FxHashSet<_>>().len()
    }

    fn reach(&mut self, position: usize, id: InstanceId) -> usize {
        self.all[position].1.reached.insert(id);
        position
    }

    /// Between cards that no link joins already, and that no longer way joins.
    pub fn add_dependencies(
        &mut self,
        it: Explained,
        held: &[Held],
        card_of: &[Option<u32>],
        links: &[Link],
        drafts: &[Draft],
    ) {
        let blocks = &it.explanation.graph.blocks;
        let linked: FxHashSet<_> = links.iter().map(|link| (link.from, link.to)).collect();
        let cards: Vec<_> = blocks.iter().map(|block| cards_of(card_of, &block.instances)).collect();
        let (mut needs, mut seen) = (vec![Vec::new(); held.len()], FxHashSet::default());
        for (block, later) in blocks.iter().zip(&cards) {
            let earlier = block.needs.iter().flat_map(|&need| &cards[need.index()]);
            for (from, to) in earlier.flat_map(|&from| later.iter().map(move |&to| (from, to))) {
                let is_drawn = from != to && held[from].holding != Holding::Quiet;
                if is_drawn && seen.insert((from, to)) && may_meet(&drafts[from], &drafts[to]) {
                    needs[to].push(from);
                }
            }
        }
        super::map::without_implied(&mut needs);
        let all = needs.iter().enumerate().flat_map(|(to, needed)| needed.iter().map(move |&from| (from, to)));
        all.filter(|ends| !linked.contains(ends))
            .for_each(|(from, to)| self.add_plain(from, to, EdgeKind::Dependency, false));
    }

    pub fn add_neighbours(&mut self, around: &Neighbourhood, card_of: &[Option<u32>], links: &[Link]) {
        let Some(centre) = cards_of(card_of, [&around.centre]).pop() else { return };
        let inward = cards_of(card_of, &around.needs).into_iter().map(|need| (need, centre));
        for (from, to) in inward.chain(cards_of(card_of, &around.needed_by).into_iter().map(|user| (centre, user))) {
            if !links.iter().any(|link| (link.from, link.to) == (from, to)) {
                self.add_plain(from, to, EdgeKind::Dependency, false);
            }
        }
    }

    /// The way by which each error comes about, between cards that no link joins already.
    pub fn add_error_paths(&mut self, it: Explained, card_of: &[Option<u32>], links: &[Link]) {
        let linked: FxHashSet<_> = links.iter().map(|link| (link.from, link.to)).collect();
        let card = |id: InstanceId| card_of[id.index()].map(|card| card as usize);
        for (_, finding) in it.findings() {
            let kind = if finding.is_loop { EdgeKind::Cycle } else { EdgeKind::Unknown };
            for (from, to) in finding.links().into_iter().filter_map(|(from, to)| card(from).zip(card(to))) {
                if finding.is_loop || (from != to && !linked.contains(&(from, to))) {
                    self.add_plain(from, to, kind, false);
                }
            }
        }
    }

    /// For cycles whose way no finding knows: by the dependencies where those close the circle, and else in the order
    /// that the error lists.
    pub fn add_cycles(&mut self, it: Explained, card_of: &[Option<u32>]) {
        let graph = &it.explanation.graph;
        let followed = it.findings().filter(|(_, finding)| !finding.links().is_empty());
        let followed: FxHashSet<_> = followed.flat_map(|(_, finding)| &finding.errors).collect();
        let others = it.errors().enumerate().filter(|(position, _)| !followed.contains(position));
        for (_, (_, members)) in others.filter(|(_, (error, _))| error.kind == DiagnosticKind::Cycle) {
            let card = |id: InstanceId| card_of[id.index()].map(|card| card as usize);
            let by_block: FxHashMap<_, _> =
                members.iter().filter_map(|&id| Some((graph.block_of(id), card(id)?))).collect();
            let needs = |&id: &InstanceId| {
                let needed = graph[graph.block_of(id)].needs.iter().filter_map(|need| by_block.get(need));
                needed.filter_map(|&from| Some((from, card(id)?))).collect::<Vec<_>>()
            };
            let known: Vec<_> = members.iter().map(needs).collect();
            if known.iter().all(|needed| !needed.is_empty()) {
                known.concat().into_iter().for_each(|(from, to)| self.add_plain(from, to, EdgeKind::Cycle, false));
            } else {
                let ring: Vec<_> = members.iter().filter_map(|&id| card(id)).collect();
                let pairs = ring.iter().zip(ring.iter().cycle().skip(1));
                pairs.for_each(|(&from, &to)| self.add_plain(from, to, EdgeKind::Cycle, true));
            }
        }
    }

    fn add_plain(&mut self, from: usize, to: usize, kind: EdgeKind, inferred: bool) {
        self.add(Wire { from: (from, None), to: (to, None), kind }, inferred);
    }

    fn add(&mut self, wire: Wire, inferred: bool) -> usize {
        let position = *self.positions.entry(wire).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push((wire, Load::default()));
        }
        self.all[position].1.is_inferred |= inferred;
        position
    }
}

/// In order, and each once.
pub fn cards_of<'a>(card_of: &[Option<u32>], ids: impl IntoIterator<Item = &'a InstanceId>) -> Vec<usize> {
    let mut cards: Vec<_> = ids.into_iter().filter_map(|id| card_of[id.index()]).map(|card| card as usize).collect();
    cards.order();
    cards.dedup();
    cards
}

/// False for cards in different instances of one module.
fn may_meet(a: &Draft, b: &Draft) -> bool {
    let call = |label| str::split(label, '[').next();
    let mut shared = a.modules.iter().zip(&b.modules).take_while(|(a, b)| call(a) == call(b));
    shared.all(|(a, b)| a == b || a.ends_with("[*]") || b.ends_with("[*]"))
}
