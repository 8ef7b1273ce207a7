//! Places cards and routes edges, in layers from left to right.
//!
//! The whole drawing shares one set of columns. A card stands in one column, a long edge runs straight
//! along a lane that has its own room in each column it passes, and edges bend only in the gaps between
//! columns. So no edge can meet a card. [`layout`] names the steps in order.
//!
//! What is too deep for layers to fit a screen is drawn from top to bottom, by [`cascade`].

mod align;
mod cascade;
mod crossings;
mod draw;
mod geometry;
mod graph;
mod grid;
mod horizontal;
mod input;
mod lanes;
mod order;
mod rank;
mod route;
mod settle;
mod tree;
mod vertical;
mod wrap;

pub use cascade::{Branch, Cascade, Rung, Spacing, cascade};
pub use geometry::{Point, Rect, Size};
pub use graph::{Card, Edge, Frame, Graph, Port};
pub use route::{Route, Segment};

use grid::Grid;
use input::Input;
use rank::Ranking;
use tree::Tree;

/// Where everything in a [`Graph`] goes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// One for each of [`Graph::cards`].
    pub cards: Vec<Rect>,
    /// One for each frame in each band where it has cards; outer frames come before inner ones.
    pub frames: Vec<PlacedFrame>,
    /// From top to bottom.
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

/// Lays a graph out, on whole pixels. The same graph always gives the same layout.
pub fn layout(graph: &Graph) -> Layout {
    let input = Input::new(graph);
    let tree = Tree::new(graph, &input);
    let mut ranking = Ranking::new(&input, |card| tree.band_of(card));
    wrap::spread(&input, &tree, &mut ranking);
    let grid = Grid::new(&input, &tree, &ranking.columns);
    let columns = order::columns(&grid, &tree);
    let blocks = align::blocks(&grid, &tree, &columns);
    let tops = vertical::place(&grid, &tree, &columns, &blocks);
    draw::layout(graph, &input, &tree, &grid, &tops)
}
