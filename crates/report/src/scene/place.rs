//! Hands the cards to one of the two layouts, and takes back their places.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use whyplan_layout as layout;
use whyplan_protocol::{CARD_WIDTH, Card, Edge, EdgeKind, Frame, HEADER_HEIGHT, Look, ROW_HEIGHT, Rect, Scene, number};
use whyplan_sort::Sort;

use super::cards::{Draft, Rows, library, module_label};
use super::fit::{self, SMALL, characters};
use super::fold::{Opened, partition};
use super::wires::{End, Wire};
use super::{Drawing, Sketch};

const WIDEST_IN_LAYERS: f32 = 380.0;
const LABEL_HEIGHT: f32 = 14.0;
/// A generous average, for the label of a frame.
const LABEL_CHARACTER: f32 = 6.8;
const LONGEST_LABEL: usize = 32;
const BETWEEN_LINES: f32 = 16.0;
const BADGE_HEIGHT: f32 = 14.0;
const ARROWHEAD: f32 = 10.0;

impl Sketch<'_> {
    pub fn in_layers(mut self) -> Drawing {
        self.edits().for_each(|card| fit::wrap_edit(card, fit::MOST_LINES));
        if !self.folded.shown.is_map {
            let edits = self.edits().count();
            let wanted = self.drafts[edits..].iter().map(|draft| fit::wanted_width(&draft.card));
            let width = wanted.fold(CARD_WIDTH, f32::max).min(WIDEST_IN_LAYERS);
            self.drafts[edits..].iter_mut().for_each(|draft| draft.card.rect.width = width);
        }
        let (ports, bands) = (self.arrivals(), self.bands());
        let (mut graph, mut positions, mut members) = (layout::Graph::default(), FxHashMap::default(), Vec::new());
        for ((held, draft), &band) in self.folded.cards.iter().zip(&self.drafts).zip(&bands) {
            let frame = draft.modules.iter().enumerate().fold(None, |parent, (depth, name)| {
                let position = *positions.entry((band, parent, name)).or_insert(members.len());
                if position == members.len() {
                    members.push((parent, depth, name, Vec::<whyplan_model::InstanceId>::new()));
                }
                members[position].3.extend(&held.members);
                Some(position)
            });
            let Rect { width, height, .. } = draft.card.rect;
            graph.cards.push(layout::Card { width, height, frame, band });
        }
        let (it, mut frames) = (self.folded.it, Vec::new());
        for (parent, depth, name, members) in members {
            let card = self.card_of[members[0].index()].map_or(usize::MAX, |card| card as usize);
            let is_own = |opened: &&Opened| opened.modules.len() == depth + 1 && opened.cards.contains(&card);
            let fold = self.folded.frames.iter().find(is_own).and_then(|opened| opened.fold);
            let (label, library) = (module_label(it, name, depth, members.iter()), library(it, members[0], depth));
            let width = label.chars().count().min(LONGEST_LABEL) as f32 * LABEL_CHARACTER;
            graph.frames.push(layout::Frame { parent, label: layout::Size { width, height: LABEL_HEIGHT } });
            frames.push(Frame { rect: Rect::default(), label, library, fold });
        }
        graph.bands = bands.iter().max().map_or(0, |last| last + 1);
        let edge = |((wire, _), to): (&(Wire, _), _)| layout::Edge { from: port(wire.from), to };
        graph.edges = self.wires.all.iter().zip(ports).map(edge).collect();
        self.finish(layout::layout(&graph), frames, true)
    }

    pub fn in_cascade(mut self, spacing: Option<layout::Spacing>, width: f32) -> (layout::Spacing, Drawing) {
        let (it, ports) = (self.folded.it, self.arrivals());
        let mut graph = layout::Cascade::default();
        for ((wire, load), to) in self.wires.all.iter().zip(ports) {
            graph.edges.push(layout::Branch { from: wire.from.0, trunk: wire.kind as u8, to });
            let source = load.source.as_ref().filter(|path| !path.is_empty());
            if let Some((row, source)) = wire.to.1.zip(source) {
                let row = &mut self.drafts[wire.to.0].card.rows[row];
                if row.kind == wire.kind && row.source.is_empty() {
                    row.source = format!("← {}", it.secrets().path(source));
                }
            }
        }
        for (held, draft) in self.folded.cards.iter().zip(&mut self.drafts) {
            // What no frame says of its module, the card says itself.
            let framed = held.frame.map_or(&[][..], |frame| &self.folded.frames[frame].modules);
            let told = framed.iter().zip(&draft.modules).take_while(|(frame, own)| frame == own).count();
            let inside = draft.modules[told..].iter().map(|name| format!("{} › ", name.trim_start_matches("module.")));
            let card = &mut draft.card;
            let text = if card.look == Look::Group { &mut card.title } else { &mut card.caption };
            text.insert_str(0, &inside.collect::<String>());
            graph.cards.push(layout::Rung {
                height: card.rect.height,
                frame: held.frame,
                is_source: card.look == Look::Edit,
            });
        }
        graph.frames = self.folded.frames.iter().map(|frame| frame.parent).collect();
        graph.frames_fold = self.folded.frames.iter().all(|frame| frame.fold.is_some());
        let spacing = spacing.unwrap_or_else(|| layout::Spacing::fitting(&graph, width));
        let widths = layout::cascade(&graph, spacing).cards;
        for ((card, rung), placed) in self.edits().zip(&mut graph.cards).zip(widths) {
            card.rect.width = placed.width;
            fit::wrap_edit(card, fit::MOST_LINES);
            rung.height = card.rect.height;
        }
        let frame = |opened: &Opened| {
            let members = || self.folded.cards[opened.cards.clone()].iter().flat_map(|card| &card.members);
            let (depth, first) = (opened.modules.len() - 1, members().next());
            let outer = opened.parent.map_or(0, |parent| self.folded.frames[parent].modules.len());
            let libraries = first.into_iter().flat_map(|&id| (outer..=depth).map(move |depth| library(it, id, depth)));
            let label = module_label(it, &opened.modules[outer..].join("."), depth, members());
            Frame { rect: Rect::default(), label, library: libraries.collect(), fold: opened.fold }
        };
        let frames = self.folded.frames.iter().map(frame).collect();
        (spacing, self.finish(layout::cascade(&graph, spacing), frames, spacing.has_room_for_labels()))
    }

    /// They are the first cards.
    fn edits(&mut self) -> impl Iterator<Item = &mut Card> {
        self.drafts.iter_mut().map(|draft| &mut draft.card).take_while(|card| card.look == Look::Edit)
    }

    /// For each card, numbered without gaps. An edit stands in the first band that it reaches.
    fn bands(&self) -> Vec<usize> {
        let is_edit = |card: usize| self.drafts[card].card.look == Look::Edit;
        let mut bands: Vec<_> =
            (0..).zip(&self.folded.cards).map(|(at, it)| if is_edit(at) { usize::MAX } else { it.band }).collect();
        for (wire, _) in self.wires.all.iter().filter(|(wire, _)| is_edit(wire.from.0)) {
            bands[wire.from.0] = bands[wire.from.0].min(bands[wire.to.0]);
        }
        let mut used = bands.clone();
        used.order();
        used.dedup();
        bands.iter().map(|band| used.partition_point(|other| other < band)).collect()
    }

    /// The wires that end at groups, line by line from the top: the nearest source comes first, and the edits last.
    fn lines(&self) -> Vec<Vec<usize>> {
        let wire = |at: usize| self.wires.all[at].0;
        let mut counted: Vec<_> = (0..self.wires.all.len())
            .filter(|&at| wire(at).kind != EdgeKind::Dependency && self.counts_edges_into(wire(at).to.0))
            .collect();
        let edit = |from: usize| (self.drafts[from].card.look == Look::Edit).then_some(from);
        counted.order_by_key(|&at| (wire(at).to.0, edit(wire(at).from.0), Reverse(wire(at).from.0), wire(at).kind));
        // Where height is short, edges of one kind join before they reach a group, and share a count.
        let is_dense = self.rows == Rows::ONE;
        let leads_back = |at| wire(at).from.0 > wire(at).to.0;
        partition(&counted, |at| (wire(at).to.0, wire(at).kind, leads_back(at), (!is_dense).then_some(at)))
    }

    /// Where each wire ends. A group grows until each line has room for its count.
    fn arrivals(&mut self) -> Vec<layout::Port> {
        let mut ports: Vec<_> = self.wires.all.iter().map(|(wire, _)| port(wire.to)).collect();
        let card = |line: &Vec<usize>| self.wires.all[line[0]].0.to.0;
        for lines in self.lines().chunk_by(|a, b| card(a) == card(b)) {
            let height = &mut self.drafts[card(&lines[0])].card.rect.height;
            let spread = (lines.len() - 1) as f32 * BETWEEN_LINES;
            *height = height.max(spread + 20.0);
            for (position, line) in lines.iter().enumerate() {
                let y = ((*height - spread) / 2.0).floor() + position as f32 * BETWEEN_LINES;
                line.iter().for_each(|&wire| ports[wire].y = y);
            }
        }
        ports
    }

    fn finish(self, placed: layout::Layout, frames: Vec<Frame>, has_badges: bool) -> Drawing {
        let attribute = |(card, row): End| row.map(|row| self.drafts[card].card.rows[row].path.clone());
        let mut counts = vec![0; placed.edges.len()];
        for line in self.lines().into_iter().filter(|_| has_badges) {
            let count = self.wires.count_reached(&line);
            line.into_iter().for_each(|wire| counts[wire] = count);
        }
        let edges = self.wires.all.iter().zip(&placed.edges).zip(counts).map(|(((wire, load), route), count)| {
            let source = load.source.as_ref().filter(|_| self.drafts[wire.from.0].card.look == Look::Instances);
            Edge {
                from: wire.from.0,
                to: wire.to.0,
                from_attribute: attribute(wire.from)
                    .or_else(|| Some(self.folded.it.secrets().path(source?)))
                    .unwrap_or_default(),
                to_attribute: attribute(wire.to).unwrap_or_default(),
                kind: wire.kind,
                inferred: load.is_inferred,
                path: route.svg_path(),
                bounds: rect(route.bounds()),
                count: load.reached.len(),
                badge: (count > 0).then(|| (badge(route.end(), placed.cards[wire.to.0], count), count)),
            }
        });
        let edges: Vec<_> = edges.collect();
        let legend = legend(&edges);

        let mut frames: Vec<_> =
            placed.frames.iter().map(|at| Frame { rect: rect(at.rect), ..frames[at.frame].clone() }).collect();
        let mut labels = Vec::new();
        for Frame { rect, label, library, .. } in &mut frames {
            let room = rect.width - 40.0;
            *library =
                fit::cut_detail(library, characters(room - label.chars().count() as f32 * LABEL_CHARACTER, SMALL));
            labels.push((label, characters(room, LABEL_CHARACTER)));
        }
        fit::cut_apart(&mut labels);
        let card = |(draft, at): (Draft, _)| (Card { rect: rect(at), ..draft.card }, draft.tally);
        let (mut cards, tallies): (Vec<_>, Vec<_>) = self.drafts.into_iter().zip(placed.cards).map(card).unzip();
        fit::cut_cards(&mut cards, &tallies);

        let layout::Size { width, height } = placed.size;
        let scene = Scene { spec: self.folded.spec, width, height, frames, cards, edges, legend, ..Scene::default() };
        Drawing {
            scene,
            held: self.folded.cards,
            card_of: self.card_of,
            carried: self.carried,
            started: self.started,
            rows: Some(self.rows),
        }
    }
}

/// Just before the arrowhead, on whichever side of the card that is.
fn badge(end: layout::Point, card: layout::Rect, count: usize) -> Rect {
    let width = (number(count).len() as f32 * 6.5 + 8.0).round();
    let x = if end.x > card.x { end.x + ARROWHEAD } else { end.x - ARROWHEAD - width };
    Rect { x, y: end.y - 7.0, width, height: BADGE_HEIGHT }
}

fn port((card, row): End) -> layout::Port {
    layout::Port { card, y: row.map_or(HEADER_HEIGHT / 2.0, |row| HEADER_HEIGHT + (row as f32 + 0.5) * ROW_HEIGHT) }
}

pub fn legend(edges: &[Edge]) -> Vec<EdgeKind> {
    let mut kinds: Vec<_> = edges.iter().map(|edge| edge.kind).collect();
    kinds.order();
    kinds.dedup();
    kinds
}

pub fn rect(layout::Rect { x, y, width, height }: layout::Rect) -> Rect {
    Rect { x, y, width, height }
}
