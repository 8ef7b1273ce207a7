//! The caller's cards and edges, checked and rounded once so that no later step has to.

use crate::{Graph, Port, Size};

/// Whole pixels: sums are exact, so an edge that is meant to be straight is straight.
pub type Px = i64;

const LONGEST: f32 = 1_000_000.0;

pub struct Input {
    pub cards: Vec<Extent>,
    pub arrows: Vec<Arrow>,
}

#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub width: Px,
    pub height: Px,
}

/// An edge between cards that exist.
#[derive(Clone, Copy)]
pub struct Arrow {
    /// Its index in [`Graph::edges`].
    pub edge: usize,
    pub from: End,
    pub to: End,
}

/// A point on the side of a card, or of any other item.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct End {
    pub item: usize,
    pub y: Px,
}

impl Input {
    pub fn new(graph: &Graph) -> Input {
        let cards: Vec<_> =
            graph.cards.iter().map(|card| Extent::from(Size { width: card.width, height: card.height })).collect();
        let end = |port: Port| Some(End { item: port.card, y: pixels(port.y).min(cards.get(port.card)?.height) });
        let arrows = (graph.edges.iter().enumerate())
            .filter_map(|(index, edge)| Some(Arrow { edge: index, from: end(edge.from)?, to: end(edge.to)? }))
            .collect();
        Input { cards, arrows }
    }
}

impl From<Size> for Extent {
    fn from(size: Size) -> Extent {
        Extent { width: pixels(size.width), height: pixels(size.height) }
    }
}

fn pixels(length: f32) -> Px {
    length.clamp(0.0, LONGEST).ceil() as Px
}
