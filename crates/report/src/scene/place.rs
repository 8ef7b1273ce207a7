//! Hands the cards to the layout, and takes back their places.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_layout as layout;
use whyplan_model::{InstanceId, ModuleStep, Plan};
use whyplan_protocol::{Band, Edge, FoldKey, Frame, HEADER_HEIGHT, ROW_HEIGHT, Rect, Scene, SceneSpec, View, number};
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
        let frame = frames.add(it.plan, spec.view, held, &draft.modules);
        let Rect { width, height, .. } = draft.card.rect;
        graph.cards.push(layout::Card { width, height, frame, band: held.band });
    }
    let shown: Vec<_> =
        frames.all.iter().map(|it| Frame { rect: Rect::default(), label: it.label(), fold: it.fold }).collect();
    let shape = |(module, frame): (&Module, &Frame)| layout::Frame {
        parent: module.parent,
        label: size(&frame.label, LABEL_HEIGHT),
    };
    graph.frames = frames.all.iter().zip(&shown).map(shape).collect();
    graph.bands = bands.iter().map(|band| layout::Band { label: size(&band.text, BAND_LABEL_HEIGHT) }).collect();
    graph.edges = wires.iter().map(|(wire, _)| layout::Edge { from: port(wire.from), to: port(wire.to) }).collect();
    let placed = layout::layout(&graph);

    let attribute = |(card, row): End| row.map(|row| drafts[card].card.rows[row].path.clone()).unwrap_or_default();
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
    let frame = |at: &layout::PlacedFrame| Frame { rect: rect(at.rect), ..shown[at.frame].clone() };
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
    all: Vec<Module<'a>>,
    /// By band, parent and name.
    positions: FxHashMap<(usize, Option<usize>, &'a str), usize>,
}

struct Module<'a> {
    parent: Option<usize>,
    name: &'a str,
    fold: Option<FoldKey>,
    /// Noted only where the name stands for several.
    instances: FxHashSet<&'a [ModuleStep]>,
}

impl<'a> Frames<'a> {
    /// Returns the innermost.
    fn add(&mut self, plan: &'a Plan, view: View, held: &Held, modules: &'a [String]) -> Option<usize> {
        modules.iter().enumerate().fold(None, |parent, (depth, name)| {
            let steps = |&id: &InstanceId| plan[id].address.module().get(..=depth);
            let position = *self.positions.entry((held.band, parent, name)).or_insert_with(|| {
                let fold = steps(&held.members[0]).filter(|_| view == View::AllResources).map(module_key);
                self.all.push(Module { parent, name, fold, instances: FxHashSet::default() });
                self.all.len() - 1
            });
            if name.ends_with("[*]") {
                self.all[position].instances.extend(held.members.iter().filter_map(steps));
            }
            Some(position)
        })
    }
}

impl Module<'_> {
    fn label(&self) -> String {
        match self.name.strip_suffix("[*]") {
            Some(call) => format!("{} × {}", fitted(call, LONGEST_LABEL - 8), number(self.instances.len())),
            None => fitted(self.name, LONGEST_LABEL),
        }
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
