//! Gives each column its left and right side, with room in the gaps for bends, loops and the sides of frames.

use crate::grid::{Grid, padding};
use crate::input::{Input, Px};
use crate::tree::{Kind, Tree};

/// How far an arrow that points back swings out beside a column.
pub const TURN: Px = 24;
const EMPTY_GAP: Px = 28;
const NARROWEST_GAP: Px = 48;
const WIDEST_GAP: Px = 128;
/// A gap grows by one pixel for this many that its steepest link climbs.
const STEEPNESS: Px = 9;

#[derive(Clone, Copy, Default)]
pub struct Sides {
    pub left: Px,
    pub right: Px,
}

pub struct Across {
    pub columns: Vec<Sides>,
    /// For each node of the tree.
    pub nodes: Vec<Sides>,
}

pub fn place(input: &Input, tree: &Tree, grid: &Grid, tops: &[Px]) -> Across {
    let margins = margins(input, tree, grid);
    let mut column_margins = vec![Sides::default(); grid.gaps.len()];
    // What ends in each column: the column where it begins, and the least width between the two.
    let mut widths = vec![Vec::new(); grid.gaps.len()];
    for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.kind != Kind::Band) {
        let span = grid.items[index].span;
        column_margins[span.first].left = column_margins[span.first].left.max(margins[index].left);
        column_margins[span.last].right = column_margins[span.last].right.max(margins[index].right);
        widths[span.last].push((span.first, input.cards.get(index).map_or(node.label.width, |card| card.width)));
    }

    let mut columns: Vec<Sides> = Vec::with_capacity(grid.gaps.len());
    let mut x = 0;
    for (column, margin) in column_margins.iter().enumerate() {
        let left = x + margin.left;
        let reach = |&(first, width): &(usize, Px)| columns.get(first).map_or(left, |first| first.left) + width;
        let right = widths[column].iter().map(reach).fold(left, Px::max);
        columns.push(Sides { left, right });
        let framing = margin.right + column_margins.get(column + 1).map_or(0, |next| next.left);
        x = right + margin.right + (gap_width(grid, column, tops) - framing).max(EMPTY_GAP);
    }
    let sides = |(node, margin): (usize, &Sides)| {
        let span = grid.items[node].span;
        let (first, last) = (columns.get(span.first)?, columns.get(span.last)?);
        Some(Sides { left: first.left - margin.left, right: last.right + margin.right })
    };
    let nodes = margins.iter().enumerate().map(|node| sides(node).unwrap_or_default()).collect();
    Across { columns, nodes }
}

/// How far each node reaches beyond its first and its last column.
fn margins(input: &Input, tree: &Tree, grid: &Grid) -> Vec<Sides> {
    let mut margins = vec![Sides::default(); tree.nodes.len()];
    for arrow in input.arrows.iter().filter(|arrow| grid.column_of(arrow.to.item) <= grid.column_of(arrow.from.item)) {
        margins[arrow.from.item].right = TURN;
        margins[arrow.to.item].left = TURN;
    }
    for &node in tree.top_down.iter().rev() {
        margins[node].left += padding(tree, node);
        margins[node].right += padding(tree, node);
        let Some(parent) = tree.nodes[node].parent else { continue };
        let (inner, outer) = (grid.items[node].span, grid.items[parent].span);
        if inner.first == outer.first {
            margins[parent].left = margins[parent].left.max(margins[node].left);
        }
        if inner.last == outer.last {
            margins[parent].right = margins[parent].right.max(margins[node].right);
        }
    }
    margins
}

fn gap_width(grid: &Grid, gap: usize, tops: &[Px]) -> Px {
    let climbs =
        grid.gaps[gap].iter().map(|link| tops[link.left.item] + link.left.y - tops[link.right.item] - link.right.y);
    climbs.map(Px::abs).max().map_or(EMPTY_GAP, |climb| (NARROWEST_GAP + climb / STEEPNESS).min(WIDEST_GAP))
}
