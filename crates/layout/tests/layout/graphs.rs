//! Graphs to test with.

use whyplan_layout::{Card, Edge, Frame, Graph, Port, Size};
use whyplan_sort::Sort;

const LABEL: Size = Size { width: 120.0, height: 20.0 };

/// Cards of one size, with every edge from and to the same row.
pub fn plain(cards: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    let port = |card| Port { card, y: 60.0 };
    Graph {
        cards: vec![Card { width: 216.0, height: 76.0, frame: None, band: 0 }; cards],
        edges: edges.into_iter().map(|(from, to)| Edge { from: port(from), to: port(to) }).collect(),
        ..Graph::default()
    }
}

pub fn add_frame(graph: &mut Graph, parent: Option<usize>, cards: impl IntoIterator<Item = usize>) {
    cards.into_iter().for_each(|card| graph.cards[card].frame = Some(graph.frames.len()));
    graph.frames.push(Frame { parent, label: LABEL });
}

/// Anything at all: mixed sizes, nested frames, empty bands, hubs, cycles and loops.
pub fn random(seed: u64) -> Graph {
    let mut rng = fastrand::Rng::with_seed(seed);
    let count = if seed.is_multiple_of(8) { rng.usize(40..120) } else { rng.usize(1..24) };
    let mut graph = Graph { bands: rng.usize(0..4), ..Graph::default() };
    for frame in 0..rng.usize(0..7) {
        let parent = (frame > 0 && rng.bool()).then(|| rng.usize(0..frame));
        graph.frames.push(Frame { parent, label: Size { width: rng.u16(40..400).into(), height: 20.0 } });
    }
    for _ in 0..count {
        let frame = Some(rng.usize(0..graph.frames.len() + 2)).filter(|&frame| frame < graph.frames.len());
        let band = rng.usize(0..graph.bands.max(1));
        graph.cards.push(Card { width: rng.u16(120..260).into(), height: rng.u16(40..160).into(), frame, band });
    }
    let (has_cycles, hubs) = (rng.bool(), rng.usize(0..3).min(count));
    for _ in 0..rng.usize(0..2 * count) {
        let mut ends = [rng.usize(0..count), rng.usize(0..count)];
        if hubs > 0 && rng.u8(0..4) > 0 {
            ends[0] = rng.usize(0..hubs) * (count - 1);
        }
        if !has_cycles {
            ends.order();
        }
        let [from, to] = ends.map(|card| Port { card, y: f32::from(rng.u8(1..4)) * 10.0 });
        graph.edges.push(Edge { from, to });
    }
    graph
}
