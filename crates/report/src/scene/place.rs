//! Hands the cards to the layout, and takes back their places.

use rustc_hash::FxHashMap;
use whyplan_layout as layout;
use whyplan_model::InstanceId;
use whyplan_protocol::{Band, Edge, Frame, HEADER_HEIGHT, ROW_HEIGHT, Rect, Scene, SceneSpec, View};
use whyplan_sort::Sort;

use super::cards::{Draft, fitted};
use super::fold::Held;
use super::views::{BandLabel, module_key};
use super::wires::{End, Wire};
use crate::Explained;

const LABEL_HEIGHT: f32 = 14.0;
const BAND_LABEL_HEIGHT: f32 = 20.0;
/// A generous average, for labels of 11 px.
const CHARACTER_WIDTH: f32 = 6.6;
const LONGEST_LABEL: usize = 38;

pub struct Unplaced<'a> {
    pub held: &'a [Held],
    pub drafts: Vec<Draft<'a>>,
    pub wires: Vec<(Wire, bool)>,
    pub bands: Vec<BandLabel>,
}

pub fn place(it: Explained, spec: SceneSpec, Unplaced { held, drafts, wires, bands }: Unplaced) -> Scene {
    let mut frames = Frames::default();
    let mut graph = layout::Graph::default();
    for (held, draft) in held.iter().zip(&drafts) {
        let frame = frames.add(it, spec.view, held.members[0], &draft.modules);
        let Rect { width, height, .. } = draft.card.rect;
        graph.cards.push(layout::Card { width, height, frame, band: held.band });
    }
    graph.frames = frames.shapes;
    graph.bands = bands.iter().map(|band| layout::Band { label: size(&band.text, BAND_LABEL_HEIGHT) }).collect();
    graph.edges = wires.iter().map(|(wire, _)| layout::Edge { from: port(wire.from), to: port(wire.to) }).collect();
    let placed = layout::layout(&graph);

    let attribute = |(card, row): End| row.map(|row| drafts[card].attributes[row].clone()).unwrap_or_default();
    let edges = wires.iter().zip(&placed.edges).map(|(&(wire, inferred), route)| Edge {
        from: wire.from.0,
        to: wire.to.0,
        from_attribute: attribute(wire.from),
        to_attribute: attribute(wire.to),
        kind: wire.kind,
        inferred,
        path: route.svg_path(),
        bounds: rect(route.bounds()),
    });
    let edges: Vec<_> = edges.collect();
    let mut legend: Vec<_> = edges.iter().map(|edge| edge.kind).collect();
    legend.order();
    legend.dedup();
    let band = |(label, at): (BandLabel, _)| Band { rect: rect(at), label: label.text, cause: label.cause };
    let frame = |at: &layout::PlacedFrame| Frame { rect: rect(at.rect), ..frames.shown[at.frame].clone() };
    let card = |(draft, at): (Draft, _)| whyplan_protocol::Card { rect: rect(at), ..draft.card };
    Scene {
        spec,
        width: placed.size.width,
        height: placed.size.height,
        bands: bands.into_iter().zip(placed.bands).map(band).collect(),
        frames: placed.frames.iter().map(frame).collect(),
        empty: drafts.is_empty().then(|| it.headline()),
        cards: drafts.into_iter().zip(placed.cards).map(card).collect(),
        edges,
        legend,
    }
}

#[derive(Default)]
struct Frames<'a> {
    shapes: Vec<layout::Frame>,
    shown: Vec<Frame>,
    positions: FxHashMap<(Option<usize>, &'a str), usize>,
}

impl<'a> Frames<'a> {
    /// Returns the innermost.
    fn add(&mut self, it: Explained, view: View, member: InstanceId, modules: &'a [String]) -> Option<usize> {
        let steps = it.plan[member].address.module();
        modules.iter().enumerate().fold(None, |parent, (depth, module)| {
            Some(*self.positions.entry((parent, module)).or_insert_with(|| {
                let label = fitted(module, LONGEST_LABEL);
                let fold = steps.get(..=depth).filter(|_| view == View::AllResources).map(module_key);
                self.shapes.push(layout::Frame { parent, label: size(&label, LABEL_HEIGHT) });
                self.shown.push(Frame { rect: Rect::default(), label, fold });
                self.shown.len() - 1
            }))
        })
    }
}

fn size(label: &str, height: f32) -> layout::Size {
    layout::Size { width: label.chars().count() as f32 * CHARACTER_WIDTH, height }
}

fn port((card, row): End) -> layout::Port {
    layout::Port { card, y: row.map_or(HEADER_HEIGHT / 2.0, |row| HEADER_HEIGHT + (row as f32 + 0.5) * ROW_HEIGHT) }
}

fn rect(layout::Rect { x, y, width, height }: layout::Rect) -> Rect {
    Rect { x, y, width, height }
}
