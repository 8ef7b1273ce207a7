//! Gives each item its height above the origin: the blocks are stacked as tightly as their order allows.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::align::InBlock;
use crate::grid::{Grid, Item, Role};
use crate::input::Px;
use crate::order::Columns;
use crate::settle;
use crate::tree::{Kind, Tree};

const BETWEEN_BANDS: Px = 44;
const BETWEEN_COMPONENTS: Px = 32;
const BETWEEN_CARDS: Px = 22;
const BESIDE_LANE: Px = 16;
const BETWEEN_LANES: Px = 8;
/// Groups nested deeper than this are placed correctly, but with less care.
pub const DEEPEST_TIDIED: usize = 8;

/// The top of `lower` is at least `distance` below the top of `upper`.
pub struct Clearance {
    pub upper: usize,
    pub lower: usize,
    pub distance: Px,
}

pub fn place(grid: &Grid, tree: &Tree, columns: &Columns, blocks: &[InBlock]) -> Vec<Px> {
    let clearances = clearances(grid, tree, columns);
    let mut stack = Stack::new(&clearances, blocks);
    let is_border =
        |item: usize, role, depth| grid.items[item].role == role && tree.nodes[grid.items[item].group].depth <= depth;
    stack.rise(|_| true);
    // A frame is stretched when some of its cards rise and others are held down. Shaking it closes it up.
    for depth in 1..tree.deepest().min(DEEPEST_TIDIED) {
        stack.fall(|item| !is_border(item, Role::Bottom, depth) && !is_border(item, Role::Top, depth - 1));
        stack.rise(|item| !is_border(item, Role::Top, depth));
    }
    let mut tops = stack.item_tops(blocks);
    settle::shorten_links(grid, tree, &clearances, blocks, &mut tops);

    blocks.iter().zip(tops).for_each(|(block, top)| stack.tops[block.root] = top - block.offset);
    stack.fall(|item| grid.items[item].role == Role::Top && !tree.bands.contains(&item));
    stack.rise(|item| grid.items[item].role == Role::Bottom);
    stack.item_tops(blocks)
}

fn clearances(grid: &Grid, tree: &Tree, columns: &Columns) -> Vec<Clearance> {
    let bands = tree.bands.clone().flat_map(|band| [band, grid.bottom(band)]).collect();
    let mut last_below = vec![None; grid.items.len()];
    let mut clearances = Vec::new();
    for pair in columns.iter().chain([&bands]).flat_map(|column| column.windows(2)) {
        let (upper, lower) = (pair[0], pair[1]);
        if last_below[upper].replace(lower) != Some(lower) {
            let distance = grid.items[upper].height + space(tree, &grid.items[upper], &grid.items[lower]);
            clearances.push(Clearance { upper, lower, distance });
        }
    }
    clearances
}

fn space(tree: &Tree, upper: &Item, lower: &Item) -> Px {
    let borders =
        |kind| [upper, lower].iter().any(|item| item.role != Role::Card && tree.nodes[item.group].kind == kind);
    match (upper.role, lower.role) {
        (Role::Top, Role::Lane(_)) | (Role::Lane(_), Role::Bottom) => BETWEEN_LANES / 2,
        (Role::Top, _) | (_, Role::Bottom) => 0,
        (Role::Lane(_), Role::Lane(_)) => BETWEEN_LANES,
        (Role::Lane(_), _) | (_, Role::Lane(_)) => BESIDE_LANE,
        _ if borders(Kind::Band) => BETWEEN_BANDS,
        _ if borders(Kind::Component) => BETWEEN_COMPONENTS,
        _ => BETWEEN_CARDS,
    }
}

/// The blocks, each under the index of its root, and the least distances between them.
struct Stack {
    graph: DiGraph<(), Px, usize>,
    downwards: Vec<NodeIndex<usize>>,
    tops: Vec<Px>,
}

impl Stack {
    fn new(clearances: &[Clearance], blocks: &[InBlock]) -> Stack {
        let mut graph = DiGraph::with_capacity(blocks.len(), clearances.len());
        for _ in blocks {
            graph.add_node(());
        }
        for clearance in clearances {
            let (upper, lower) = (blocks[clearance.upper], blocks[clearance.lower]);
            let distance = clearance.distance + upper.offset - lower.offset;
            graph.add_edge(NodeIndex::new(upper.root), NodeIndex::new(lower.root), distance);
        }
        // Blocks never cross, so there is no cycle.
        let downwards = toposort(&graph, None).unwrap_or_default();
        Stack { graph, downwards, tops: vec![0; blocks.len()] }
    }

    fn item_tops(&self, blocks: &[InBlock]) -> Vec<Px> {
        blocks.iter().map(|block| self.tops[block.root] + block.offset).collect()
    }

    /// Moves the chosen blocks up until they touch what is above them.
    fn rise(&mut self, moves: impl Fn(usize) -> bool) {
        for block in self.downwards.iter().filter(|block| moves(block.index())) {
            let above = self.graph.edges_directed(*block, Incoming);
            let limit = above.map(|edge| self.tops[edge.source().index()] + edge.weight()).max();
            self.tops[block.index()] = limit.unwrap_or(self.tops[block.index()]);
        }
    }

    /// Moves the chosen blocks down until they touch what is below them.
    fn fall(&mut self, moves: impl Fn(usize) -> bool) {
        for block in self.downwards.iter().rev().filter(|block| moves(block.index())) {
            let below = self.graph.edges_directed(*block, Outgoing);
            let limit = below.map(|edge| self.tops[edge.target().index()] - edge.weight()).min();
            self.tops[block.index()] = limit.unwrap_or(self.tops[block.index()]);
        }
    }
}
