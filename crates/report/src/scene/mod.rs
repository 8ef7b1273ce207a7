//! The graph as a view shows it: folded, worded and laid out.

mod arrange;
mod cards;
mod edits;
mod fit;
mod fold;
mod groups;
mod highlight;
mod map;
mod over;
mod place;
mod shown;
mod units;
mod wires;

pub use cards::library_label;
use cards::{Attributes, Draft};
pub use fit::pill_width;
use fold::{Folder, Held, Holding};
pub use over::is_whole_story;
use shown::Shown;
pub(crate) use shown::quiet;
use whyplan_model::{DiagnosticKind, InstanceId};
use whyplan_protocol::{Look, Scene, SceneSpec, View};
use wires::{Link, Wires, cards_of};

use crate::{Explained, names};

/// A scene, and what its cards and edges stand for.
#[derive(Default)]
pub struct Drawing {
    pub scene: Scene,
    held: Vec<Held>,
    /// For each instance, a position in the scene's cards.
    card_of: Vec<Option<u32>>,
    /// Positions in the explanation's edges, each with one in the scene's.
    carried: Vec<(usize, usize)>,
    /// What the edges from edits stand for: a cause, an instance that it starts at, and a position in the scene's.
    started: Vec<(usize, InstanceId, usize)>,
    /// Which attributes got a row.
    rows: Option<cards::Rows>,
}

/// Cards and wires that are not placed yet.
struct Sketch<'a> {
    folded: Folder<'a>,
    drafts: Vec<Draft<'a>>,
    wires: Wires,
    rows: cards::Rows,
    card_of: Vec<Option<u32>>,
    carried: Vec<(usize, usize)>,
    started: Vec<(usize, InstanceId, usize)>,
}

impl Explained<'_> {
    pub fn first_view(self) -> View {
        let has_cycle = self.plan.errors.iter().any(|error| error.kind == DiagnosticKind::Cycle);
        let has_path = self.findings().any(|(_, finding)| !finding.links().is_empty());
        if has_cycle || has_path || self.plan.changes().next().is_some() { View::Causes } else { View::AllResources }
    }

    pub fn draw(self, spec: SceneSpec) -> Drawing {
        if spec.view == View::Units {
            return Drawing { scene: self.analysis.map_of_units(spec), ..Drawing::default() };
        }
        let shown = Shown::new(self, &spec);
        let mut drawing = arrange::draw(self, &shown, spec);
        let scene = &mut drawing.scene;
        scene.empty = scene.cards.is_empty().then(|| self.headline());
        (scene.spec.show, scene.is_path, scene.lenses) =
            (None, shown.end.is_some() || shown.neighbours.is_some(), shown.lenses);
        drawing
    }
}

impl<'a> Sketch<'a> {
    fn new(folded: Folder<'a>, rows: cards::Rows) -> Sketch<'a> {
        let (it, shown, held) = (folded.it, folded.shown, &folded.cards);
        let card_of = folded.card_of();
        let links = links(it, shown, held, &card_of);
        let mut attributes: Vec<_> = held.iter().map(|_| Attributes::new(rows)).collect();
        for link in &links {
            attributes[link.to].add_incoming(&it.explanation.edges[link.edge]);
            attributes[link.from].add_outgoing(it, &it.explanation.edges[link.edge]);
        }
        let mut drafts: Vec<_> =
            held.iter().zip(attributes).map(|(held, rows)| Draft::new(it, shown, held, rows)).collect();
        for card in cards_of(&card_of, it.errors().flat_map(|(_, subjects)| subjects)) {
            drafts[card].card.has_error = true;
        }
        for (_, finding) in it.findings() {
            for card in cards_of(&card_of, &finding.subjects) {
                let (found, tone) = (&mut drafts[card].card.findings, names::tone(finding.severity));
                *found = Some(found.map_or((1, tone), |(count, worst)| (count + 1, worst.min(tone))));
            }
        }

        let mut wires = Wires::default();
        match &shown.neighbours {
            Some(neighbours) => wires.add_neighbours(neighbours, &card_of, &links),
            None if shown.is_map => wires.add_dependencies(it, held, &card_of, &links, &drafts),
            None => {}
        }
        wires.add_error_paths(it, &card_of, &links);
        wires.add_cycles(it, &card_of);
        let started = wires.add_starts(it, shown, held, &card_of, &drafts);
        let carried = links.iter().map(|link| (link.edge, wires.add_link(it, link, &drafts))).collect();
        Sketch { folded, drafts, wires, rows, card_of, carried, started }
    }

    /// Each edge into a group has a line of its own, for its count.
    fn counts_edges_into(&self, card: usize) -> bool {
        self.drafts[card].card.look == Look::Group
    }
}

/// The edges that run between two cards. One that causes nothing is drawn only where it adds no clutter:
/// between single blocks of one band.
fn links(it: Explained, shown: &Shown, held: &[Held], card_of: &[Option<u32>]) -> Vec<Link> {
    let block = |&id: &InstanceId| it.explanation.graph.block_of(id);
    let is_block = |card: &Held| {
        card.holding == Holding::Instances && card.members.iter().all(|id| block(id) == block(&card.members[0]))
    };
    let is_block: Vec<_> = held.iter().map(is_block).collect();
    let link = |(position, edge): (usize, &whyplan_explain::Edge)| {
        let (from, to) = (card_of[edge.from.index()]? as usize, card_of[edge.to.index()]? as usize);
        let is_drawn = edge.causal || (held[from].band == held[to].band && is_block[from] && is_block[to]);
        (from != to && is_drawn && shown.edges[position]).then_some(Link { edge: position, from, to })
    };
    it.explanation.edges.iter().enumerate().filter_map(link).collect()
}
