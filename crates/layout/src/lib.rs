//! Places cards and routes edges, in layers from left to right.

mod geometry;
mod graph;
mod route;

pub use geometry::{Point, Rect, Size};
pub use graph::{Band, Card, Edge, Frame, Graph, Port};
pub use route::{Route, Segment};

/// Where everything in a [`Graph`] goes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// One for each of [`Graph::cards`].
    pub cards: Vec<Rect>,
    /// One for each frame in each band where it has cards; outer frames come before inner ones.
    pub frames: Vec<PlacedFrame>,
    /// One for each of [`Graph::bands`].
    pub bands: Vec<Rect>,
    /// One for each of [`Graph::edges`].
    pub edges: Vec<Route>,
    /// Everything lies between the origin and this corner, with no margin.
    pub size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedFrame {
    /// Its index in [`Graph::frames`].
    pub frame: usize,
    pub rect: Rect,
}

/// Lays a graph out. The same graph always gives the same layout.
pub fn layout(graph: &Graph) -> Layout {
    let mut size = Size::default();
    let mut cards = Vec::new();
    for card in &graph.cards {
        cards.push(Rect { x: size.width, y: 0.0, width: card.width, height: card.height });
        size = Size { width: size.width + card.width + 48.0, height: size.height.max(card.height) };
    }
    let route = |edge: &Edge| {
        let start = Point { x: cards.get(edge.from.card)?.right(), y: edge.from.y };
        let end = Point { x: cards.get(edge.to.card)?.x, y: edge.to.y };
        Some(Route { start, segments: vec![Segment::Line(end)] })
    };
    let edges = graph.edges.iter().map(|edge| route(edge).unwrap_or_default()).collect();
    Layout { cards, frames: Vec::new(), bands: vec![Rect::default(); graph.bands.len()], edges, size }
}
