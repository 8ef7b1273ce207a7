//! The map of several units: the edits, each unit's changes, and what applying one unit sets off in the next.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_layout as layout;
use whyplan_model::{Prose, counted};
use whyplan_protocol::{Action, Card, Edge, EdgeKind, Focus, Look, Rect, Scene, SceneSpec, Tally};
use whyplan_sort::Sort;

use super::cards::GROUP_HEIGHT;
use super::fold::key_of;
use super::{edits, fit, place};
use crate::{Analysis, Explained, names};

const CARD_WIDTH: f32 = 212.0;
const WIDEST: f32 = 300.0;
const MOST_EDITS: usize = 6;
/// With more units than this, those that no change reaches share a card.
const MOST_UNFOLDED: usize = 12;

/// The position of a unit, the kind of the edge to it, and whether that is less than proven.
type Arrival = (usize, EdgeKind, bool);

#[derive(Default)]
struct Map {
    cards: Vec<Card>,
    tallies: Vec<Tally>,
    /// From, to, the kind, and whether it is less than proven.
    wires: Vec<(usize, usize, EdgeKind, bool)>,
}

impl Analysis {
    /// Whether plans of several root modules are loaded.
    pub fn has_units(&self) -> bool {
        let mut units = self.given_plans().map(|it| &it.plan.unit);
        units.next().is_some_and(|first| units.any(|other| other != first))
    }

    pub(super) fn map_of_units(&self, spec: SceneSpec) -> Scene {
        let all: Vec<_> = self.given_plans().collect();
        let is_reached = |it: &Explained| {
            it.plan.changes().next().is_some()
                || it.plan.status.errored
                || !it.plan.upstream.is_empty()
                || all.iter().any(|reader| reader.plan.upstream.contains(&it.index))
        };
        let (reached, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| is_reached(it));
        let (shown, rest) = match all.len() <= MOST_UNFOLDED || reached.is_empty() {
            true => (in_order([reached, others].concat()), Vec::new()),
            false => (in_order(reached), others),
        };
        let mut map = Map::default();
        map.add_edits(&shown);
        let first = map.cards.len();
        shown.iter().for_each(|&it| map.add_unit(it));
        let mut needs = vec![Vec::new(); shown.len()];
        let position = |plan: &usize| shown.iter().position(|it| it.index == *plan);
        for (to, it) in shown.iter().enumerate() {
            needs[to].extend(it.plan.reads.iter().filter_map(position));
        }
        for (to, it) in shown.iter().enumerate() {
            let later = it.later().filter(|later| later.plan.changes().next().is_some() || later.plan.status.errored);
            let causing: Vec<_> = later.iter().flat_map(|_| &it.plan.upstream).filter_map(position).collect();
            for &from in &needs[to] {
                let is_implied = needs[to].iter().any(|&other| needs[other].contains(&from));
                match later.filter(|_| causing.contains(&from)) {
                    Some(later) => map.wires.push((first + from, first + to, kind_of(later), true)),
                    None if is_implied => {}
                    None => map.wires.push((first + from, first + to, EdgeKind::Dependency, false)),
                }
            }
        }
        if let Some(it) = rest.first() {
            let title = counted(rest.len(), "other unit");
            let (caption, choice) = ("no changes".into(), Some(Focus::Plan(it.index)));
            let card = Card { is_quiet: true, caption, choice, address: title.clone(), title, ..blank(usize::MAX) };
            map.add(card, Tally::default());
        }
        map.laid_out(spec)
    }
}

/// Each unit after those that it reads, and otherwise as they come.
fn in_order(mut waiting: Vec<Explained>) -> Vec<Explained> {
    let (mut order, mut unplaced) = (Vec::new(), FxHashSet::from_iter(waiting.iter().map(|it| it.index)));
    while !waiting.is_empty() {
        let is_ready = |it: &Explained| it.plan.reads.iter().all(|read| !unplaced.contains(read));
        let next = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
        unplaced.remove(&next.index);
        order.push(next);
    }
    order
}

fn kind_of(it: Explained) -> EdgeKind {
    if it.plan.counts().destroy > 0 || it.plan.status.errored { EdgeKind::Replacement } else { EdgeKind::Value }
}

fn blank(number: usize) -> Card {
    let rect = Rect { width: CARD_WIDTH, height: GROUP_HEIGHT, ..Rect::default() };
    Card {
        look: Look::Group,
        symbol: Action::NoOp.symbol().into(),
        key: key_of(("unit", number)),
        rect,
        ..Card::default()
    }
}

impl Map {
    fn add(&mut self, card: Card, tally: Tally) {
        self.cards.push(card);
        self.tallies.push(tally);
    }

    /// An edit of a shared file is one card, with an edge to each unit. The units' cards must come next, in this order.
    fn add_edits(&mut self, units: &[Explained]) {
        let mut found: Vec<(Card, Vec<Arrival>)> = Vec::new();
        let mut positions = FxHashMap::default();
        for (unit, &it) in units.iter().enumerate() {
            for (position, cause) in it.explanation.causes.iter().enumerate() {
                let mut card = Card { look: Look::Edit, key: key_of(("edit", found.len())), ..blank(0) };
                edits::word(it, &[position], &mut card);
                let destroys = cause.changes.iter().any(|&id| it.plan[id].action.destroys());
                let kind = if destroys { EdgeKind::Replacement } else { EdgeKind::Value };
                let wire = (unit, kind, cause.evidence == whyplan_explain::Proof::Inferred);
                let at = *positions.entry((card.address.clone(), card.detail.clone())).or_insert(found.len());
                found.extend(
                    (at == found.len()).then(|| (Card { choice: Some(Focus::Plan(it.index)), ..card }, Vec::new())),
                );
                found[at].1.push(wire);
            }
        }
        found.order_by_key(|(_, wires)| wires.iter().all(|wire| wire.1 != EdgeKind::Replacement));
        if found.len() > MOST_EDITS {
            let rest = found.split_off(MOST_EDITS - 1);
            let (text, mut wires) =
                (counted(rest.len(), "more cause"), Vec::from_iter(rest.iter().flat_map(|it| it.1.clone())));
            wires.order();
            wires.dedup_by_key(|wire| wire.0);
            let (caption, detail, address) = ("Others".into(), String::new(), text.clone());
            found.push((Card { caption, detail, address, text: vec![Prose::from(text)], ..rest[0].0.clone() }, wires));
        }
        let first_unit = found.len();
        for (from, (mut card, wires)) in found.into_iter().enumerate() {
            // Each plan numbers its own causes.
            card.caption = card.caption.trim_end_matches(|it: char| it.is_ascii_digit() || it == ' ').into();
            fit::wrap_edit(&mut card, fit::MOST_LINES);
            self.add(card, Tally::default());
            self.wires.extend(
                wires.into_iter().map(|(unit, kind, is_inferred)| (from, first_unit + unit, kind, is_inferred)),
            );
        }
    }

    /// Where a later plan is predicted, the card is of that, since it holds the unit's own changes too.
    fn add_unit(&mut self, given: Explained) {
        let it = given.later().unwrap_or(given);
        let tab = it.tab();
        let action = tab.tally.first().map_or(Action::NoOp, |&(action, _)| action);
        let caption = match (it.plan.later, tab.tally.is_empty()) {
            (Some(_), _) => "later",
            (None, true) if tab.errors == 0 => "no changes",
            (None, _) => "",
        };
        let card = Card {
            is_quiet: tab.tally.is_empty() && tab.errors == 0 && it.plan.later.is_none(),
            is_predicted: it.plan.later.is_some(),
            action,
            symbol: action.symbol().into(),
            caption: caption.into(),
            title: given.unit_name(),
            address: format!(
                "{}: {}",
                given.unit_name(),
                [names::tally_text(&tab.tally), caption.into()].join(" ").trim()
            ),
            choice: Some(Focus::Plan(it.index)),
            has_error: tab.errors > 0,
            findings: tab.worst.map(|worst| (tab.findings, worst)),
            ..blank(given.index)
        };
        let width = fit::wanted_width(&card).clamp(CARD_WIDTH, WIDEST);
        self.add(Card { rect: Rect { width, ..card.rect }, ..card }, tab.tally);
    }

    /// In layers where those fit the room, and else from top to bottom.
    fn laid_out(mut self, spec: SceneSpec) -> Scene {
        let port = |card: usize| layout::Port { card, y: (self.cards[card].rect.height / 2.0).min(GROUP_HEIGHT / 2.0) };
        let size = |it: &Card| layout::Card { width: it.rect.width, height: it.rect.height, frame: None, band: 0 };
        let edges = self.wires.iter().map(|&(from, to, ..)| layout::Edge { from: port(from), to: port(to) }).collect();
        let cards = self.cards.iter().map(size).collect();
        let mut placed = layout::layout(&layout::Graph { cards, edges, ..layout::Graph::default() });
        if placed.size.width > f32::from(spec.room.width) {
            let rung =
                |it: &Card| layout::Rung { height: it.rect.height, frame: None, is_source: it.look == Look::Edit };
            let branch =
                |&(from, to, kind, _): &(_, _, EdgeKind, _)| layout::Branch { from, trunk: kind as u8, to: port(to) };
            let (cards, edges) = (self.cards.iter().map(rung).collect(), self.wires.iter().map(branch).collect());
            let graph = layout::Cascade { cards, edges, ..layout::Cascade::default() };
            placed = layout::cascade(&graph, layout::Spacing::fitting(&graph, spec.room.width.into()));
        }
        self.cards.iter_mut().zip(&placed.cards).for_each(|(card, &at)| card.rect = place::rect(at));
        fit::cut_cards(&mut self.cards, &self.tallies);
        let edge = |(&(from, to, kind, inferred), route): (&_, &layout::Route)| Edge {
            from,
            to,
            from_attribute: String::new(),
            to_attribute: String::new(),
            kind,
            inferred,
            path: route.svg_path(),
            bounds: place::rect(route.bounds()),
            count: 0,
            badge: None,
        };
        let edges: Vec<_> = self.wires.iter().zip(&placed.edges).map(edge).collect();
        let layout::Size { width, height } = placed.size;
        Scene { spec, width, height, cards: self.cards, legend: place::legend(&edges), edges, ..Scene::default() }
    }
}
