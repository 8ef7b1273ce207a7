//! Chooses the links that are drawn straight, and joins their ends into rigid blocks.
//!
//! Straight links cross neither each other nor a lane or a border, so the blocks can always be stacked.

use std::collections::BTreeMap;

use whyplan_sort::Sort;

use crate::grid::{Grid, Link};
use crate::input::Px;
use crate::order::{Columns, note_places, position};
use crate::tree::{Kind, Tree};

#[derive(Clone, Copy)]
pub struct InBlock {
    /// The block's leftmost item.
    pub root: usize,
    /// How far this item's top is below the root's.
    pub offset: Px,
}

pub fn blocks(grid: &Grid, tree: &Tree, columns: &Columns) -> Vec<InBlock> {
    let count = grid.items.len();
    let mut blocks: Vec<_> = (0..count).map(|root| InBlock { root, offset: 0 }).collect();
    let mut sides = [0, 1].map(|_| Side { places: vec![0; count], cells: vec![None; count] });
    let mut doors = Doors(vec![[false; 2]; tree.nodes.len()]);
    for (gap, pair) in columns.windows(2).enumerate() {
        sides.iter_mut().zip(pair).for_each(|(side, column)| side.survey(grid, column, gap));
        let [left, right] = &sides;
        let mut straight = BTreeMap::new();
        for Link { left: from, right: to } in middle_first(grid, &grid.gaps[gap], left, right) {
            let (start, end) = (left.places[from.item], right.places[to.item]);
            let is_clear = left.cells[from.item].is_some()
                && left.cells[from.item] == right.cells[to.item]
                && straight.range(..start).next_back().is_none_or(|(_, &above)| above < end)
                && straight.range(start..).next().is_none_or(|(&next, &below)| next > start && below > end);
            if is_clear && doors.pass(tree, [from, to].map(|end| grid.items[end.item].group)) {
                straight.insert(start, end);
                let InBlock { root, offset } = blocks[from.item];
                blocks[to.item] = InBlock { root, offset: offset + from.y - to.y };
            }
        }
    }
    blocks
}

/// Whether a straight link leaves each frame, and whether one enters it. A second would tie the frame's cards to
/// the spacing outside, and stretch it.
struct Doors(Vec<[bool; 2]>);

impl Doors {
    /// Takes the doors between two groups, if they are all free.
    fn pass(&mut self, tree: &Tree, groups: [usize; 2]) -> bool {
        let crossed = |side: usize| {
            let own = tree.ancestry(groups[side]);
            let own = own.take_while(move |&group| tree.ancestry(groups[1 - side]).all(|other| other != group));
            own.filter(|&group| matches!(tree.nodes[group].kind, Kind::Frame(_))).map(move |frame| (frame, side))
        };
        let doors = || crossed(0).chain(crossed(1));
        let are_free = doors().all(|(frame, side)| !self.0[frame][side]);
        doors().filter(|_| are_free).for_each(|(frame, side)| self.0[frame][side] = true);
        are_free
    }
}

/// The column on one side of a gap.
struct Side {
    places: Vec<usize>,
    /// For an item that ends at the gap, how many items above it bridge the gap.
    cells: Vec<Option<usize>>,
}

impl Side {
    fn survey(&mut self, grid: &Grid, column: &[usize], gap: usize) {
        note_places(column, &mut self.places);
        let mut above = 0;
        for &item in column {
            let bridges = grid.bridges(item, gap);
            self.cells[item] = (!bridges).then_some(above);
            above += usize::from(bridges);
        }
    }
}

/// The links within bands, those first that are nearest the middle of the fans at both their ends.
fn middle_first(grid: &Grid, links: &[Link], left: &Side, right: &Side) -> Vec<Link> {
    let within_band = links.iter().filter(|link| grid.items[link.left.item].band == grid.items[link.right.item].band);
    let ends = |link: &Link| [position(grid, &left.places, link.left), position(grid, &right.places, link.right)];
    let mut ranked: Vec<_> = within_band.map(|link| (0, ends(link).map(f64::to_bits), *link)).collect();
    for side in [1, 0] {
        let item = |link: Link| [link.left.item, link.right.item][side];
        ranked.order_by_key(|&(_, ends, link)| (item(link), ends[1 - side], ends[side]));
        for fan in ranked.chunk_by_mut(|a, b| item(a.2) == item(b.2)) {
            let last = fan.len() - 1;
            fan.iter_mut().enumerate().for_each(|(index, link)| link.0 += last.abs_diff(2 * index));
        }
    }
    ranked.order_by_key(|&(off_middle, ends, _)| (off_middle, ends));
    ranked.into_iter().map(|(_, _, link)| link).collect()
}
