//! The graph as a view shows it: folded, worded and laid out.

mod cards;
mod fold;
mod highlight;
mod place;
mod views;
mod wires;

use cards::{Attributes, Draft};
use fold::{Folder, Held};
use place::Unplaced;
use whyplan_model::DiagnosticKind;
use whyplan_protocol::{Scene, SceneSpec, View};
use wires::{Link, Wires, cards_of};

use crate::{Explained, names};

/// A scene, and what its cards and edges stand for.
pub struct Drawing {
    pub scene: Scene,
    held: Vec<Held>,
    /// For each instance, a position in the scene's cards.
    card_of: Vec<Option<u32>>,
    /// Positions in the explanation's edges, each with one in the scene's.
    carried: Vec<(usize, usize)>,
}

impl Explained<'_> {
    pub fn first_view(self) -> View {
        let has_cycle = self.plan.errors.iter().any(|error| error.kind == DiagnosticKind::Cycle);
        if has_cycle || self.plan.changes().next().is_some() { View::Causes } else { View::AllResources }
    }

    pub fn draw(self, spec: SceneSpec) -> Drawing {
        let mut folder = Folder { it: self, spec, cards: Vec::new() };
        let mut bands = Vec::new();
        match folder.spec.view {
            View::Causes => bands = folder.add_causes(),
            View::AllResources => folder.add_all_resources(),
        }
        let Folder { spec, cards: held, .. } = folder;
        let spec = SceneSpec { show: None, ..spec };
        let mut card_of = vec![None; self.plan.instances.len()];
        for (position, card) in held.iter().enumerate() {
            card.members.iter().for_each(|id| card_of[id.index()] = Some(position as u32));
        }

        let links = self.links(&held, &card_of);
        let mut attributes: Vec<_> = held.iter().map(|_| Attributes::default()).collect();
        for link in &links {
            attributes[link.to].add_incoming(&self.explanation.edges[link.edge]);
            attributes[link.from].add_outgoing(self, &self.explanation.edges[link.edge]);
        }
        let mut drafts: Vec<_> = held.iter().zip(attributes).map(|(held, rows)| Draft::new(self, held, rows)).collect();
        for card in cards_of(&card_of, self.errors().flat_map(|(_, subjects)| subjects)) {
            drafts[card].card.has_error = true;
        }
        for (_, finding) in self.findings() {
            for card in cards_of(&card_of, &finding.subjects) {
                let worst = &mut drafts[card].card.finding;
                *worst = worst.iter().copied().chain([names::tone(finding.severity)]).min();
            }
        }

        let mut wires = Wires::default();
        if spec.view == View::AllResources {
            wires.add_dependencies(self, &card_of, &links, &drafts);
        }
        wires.add_cycles(self, &card_of);
        let carried = links.iter().map(|link| (link.edge, wires.add_link(self, link, &drafts))).collect();
        let scene = place::place(self, spec, Unplaced { held: &held, drafts, wires: wires.all, bands });
        Drawing { scene, held, card_of, carried }
    }

    /// The edges that run between two cards. One that causes nothing is drawn only where it adds no clutter:
    /// between single blocks of one band.
    fn links(self, held: &[Held], card_of: &[Option<u32>]) -> Vec<Link> {
        let block = |&id| self.explanation.graph.block_of(id);
        let is_block: Vec<_> =
            held.iter().map(|card| card.members.iter().all(|id| block(id) == block(&card.members[0]))).collect();
        let link = |(position, edge): (usize, &whyplan_explain::Edge)| {
            let (from, to) = (card_of[edge.from.index()]? as usize, card_of[edge.to.index()]? as usize);
            let is_drawn = edge.causal || (held[from].band == held[to].band && is_block[from] && is_block[to]);
            (from != to && is_drawn).then_some(Link { edge: position, from, to })
        };
        self.explanation.edges.iter().enumerate().filter_map(link).collect()
    }
}
