//! Orders each column from top to bottom, for few crossings.
//!
//! Columns are swept to and fro, each sorted by the mean position of its items' neighbours in the one before. An
//! item that spans both keeps its position, so lanes and frames never change places, and a group is sorted as a whole.

use std::ops::Range;

use whyplan_sort::Sort;

use crate::crossings;
use crate::grid::{Grid, Role};
use crate::input::End;
use crate::tree::Tree;

const MOST_SWEEPS: usize = 13;
/// How many items and links all the sweeps together may visit.
const EFFORT: usize = 300_000;

pub type Columns = Vec<Vec<usize>>;

pub fn columns(grid: &Grid, tree: &Tree) -> Columns {
    let mut columns = in_given_order(grid, tree);
    let size = columns.iter().map(Vec::len).chain(grid.gaps.iter().map(Vec::len)).sum::<usize>();
    let sweeps = (EFFORT / size.max(1)).min(MOST_SWEEPS);
    let mut sorter = Sorter::new(grid, tree);
    sorter.sweep(&mut columns, true);
    if sweeps < 3 {
        return columns;
    }
    let mut best = (crossings::count(grid, &columns), columns.clone());
    for sweep in 1..sweeps {
        if best.0 == 0 {
            break;
        }
        sorter.sweep(&mut columns, sweep % 2 == 0);
        let count = crossings::count(grid, &columns);
        if count < best.0 {
            best = (count, columns.clone());
        }
    }
    best.1
}

/// Where a link's end is in its column, counted in items.
pub fn position(grid: &Grid, places: &[usize], end: End) -> f64 {
    places[end.item] as f64 + (end.y + 1) as f64 / (grid.items[end.item].height + 2) as f64
}

pub fn note_places(column: &[usize], places: &mut [usize]) {
    column.iter().enumerate().for_each(|(place, &item)| places[item] = place);
}

fn in_given_order(grid: &Grid, tree: &Tree) -> Columns {
    let mut first_cards: Vec<_> = (0..tree.nodes.len()).collect();
    for &node in tree.top_down.iter().rev() {
        first_cards[node] = tree.nodes[node].children.first().map_or(node, |&child| first_cards[child]);
    }
    let mut members: Vec<Vec<_>> = (tree.nodes.iter())
        .map(|node| node.children.iter().map(|&child| (tree.nodes[child].tier, first_cards[child], child)).collect())
        .collect();
    for (index, item) in grid.items.iter().enumerate() {
        if let Role::Lane(card) = item.role {
            members[item.group].push((tier(grid, tree, index), card, index));
        }
    }
    let mut columns = vec![Vec::new(); grid.gaps.len()];
    let mut pending: Vec<_> = tree.bands.clone().rev().collect();
    while let Some(item) = pending.pop() {
        grid.items[item].span.columns().for_each(|column| columns[column].push(item));
        if grid.items[item].role == Role::Top {
            members[item].order();
            pending.push(grid.bottom(item));
            pending.extend(members[item].iter().rev().map(|&(_, _, member)| member));
        }
    }
    columns
}

/// A lane has the tier of the sibling that it leads to, which keeps a loop beside its card.
fn tier(grid: &Grid, tree: &Tree, item: usize) -> usize {
    let node = match grid.items[item].role {
        Role::Lane(card) => tree.ancestry(card).find(|&node| tree.nodes[node].parent == Some(grid.items[item].group)),
        Role::Bottom => None,
        Role::Card | Role::Top => Some(item),
    };
    node.map_or(0, |node| tree.nodes[node].tier)
}

/// A sum of positions, and how many they are.
#[derive(Clone, Copy, Default)]
struct Pull(f64, f64);

/// A card, a lane or a whole group, while its siblings are sorted.
struct Entry {
    tier: usize,
    pull: Pull,
    goal: f64,
    is_lane: bool,
    range: Range<usize>,
}

struct Sorter<'a> {
    grid: &'a Grid,
    tiers: Vec<usize>,
    /// Each item's index in the column that was sorted last.
    places: Vec<usize>,
    pulls: Vec<Pull>,
    entries: Vec<Entry>,
    spare: Vec<usize>,
}

impl<'a> Sorter<'a> {
    fn new(grid: &'a Grid, tree: &Tree) -> Sorter<'a> {
        let count = grid.items.len();
        let tiers = (0..count).map(|item| tier(grid, tree, item)).collect();
        let (places, pulls) = (vec![0; count], vec![Pull::default(); count]);
        Sorter { grid, tiers, places, pulls, entries: Vec::new(), spare: Vec::new() }
    }

    fn sweep(&mut self, columns: &mut Columns, rightwards: bool) {
        let gaps = columns.len().saturating_sub(1);
        for step in 0..gaps {
            let gap = if rightwards { step } else { gaps - 1 - step };
            let (fixed, free) = if rightwards { (gap, gap + 1) } else { (gap + 1, gap) };
            note_places(&columns[fixed], &mut self.places);
            for link in &self.grid.gaps[gap] {
                let (near, far) = if rightwards { (link.left, link.right) } else { (link.right, link.left) };
                let Pull(sum, count) = self.pulls[far.item];
                self.pulls[far.item] = Pull(sum + position(self.grid, &self.places, near), count + 1.0);
            }
            self.sort(&mut columns[free], gap);
        }
    }

    fn sort(&mut self, column: &mut [usize], gap: usize) {
        // For each group that is open: where its top border is, and where its entries begin.
        let mut open = Vec::new();
        for place in 0..column.len() {
            let (mut item, mut start) = (column[place], place);
            let mut pull = std::mem::take(&mut self.pulls[item]);
            let role = self.grid.items[item].role;
            if role == Role::Top {
                open.push((place, self.entries.len()));
                continue;
            }
            if role == Role::Bottom
                && let Some((top, first_entry)) = open.pop()
            {
                pull = self.sort_siblings(column, top + 1, first_entry);
                (item, start) = (column[top], top);
            }
            if self.grid.bridges(item, gap) {
                pull = Pull((self.places[item] + self.places[column[place]] + 1) as f64 / 2.0, 1.0);
            }
            let is_lane = matches!(role, Role::Lane(_));
            self.entries.push(Entry { tier: self.tiers[item], pull, goal: 0.0, is_lane, range: start..place + 1 });
        }
        self.entries.clear();
    }

    /// Sorts the last entries, which begin at `start` in the column, and returns their joint pull.
    fn sort_siblings(&mut self, column: &mut [usize], start: usize, first_entry: usize) -> Pull {
        let siblings = &mut self.entries[first_entry..];
        let mean = |entry: &Entry| (entry.pull.1 > 0.0).then(|| entry.pull.0 / entry.pull.1);
        // What nothing pulls stays beside its neighbour.
        let mut goal = siblings.iter().find_map(mean).unwrap_or(0.0);
        for entry in siblings.iter_mut() {
            goal = mean(entry).unwrap_or(goal);
            entry.goal = goal;
        }
        siblings.order_by(|a, b| a.tier.cmp(&b.tier).then(a.goal.total_cmp(&b.goal)));
        siblings.chunk_by_mut(|a, b| (a.tier, a.goal) == (b.tier, b.goal)).for_each(centre_trunk);

        self.spare.clear();
        siblings.iter().for_each(|entry| self.spare.extend(&column[entry.range.clone()]));
        column[start..start + self.spare.len()].copy_from_slice(&self.spare);
        let entries = self.entries.drain(first_entry..);
        entries.fold(Pull::default(), |sum, entry| Pull(sum.0 + entry.pull.0, sum.1 + entry.pull.1))
    }
}

/// Runs the lane of a wide fan through its middle, so that the fan's columns stand level.
fn centre_trunk(fan: &mut [Entry]) {
    let middle = fan.len() / 2;
    match fan.iter().position(|entry| entry.is_lane && entry.pull.1 > 0.0).filter(|_| fan.len() > 4) {
        Some(trunk) if trunk < middle => fan[trunk..=middle].rotate_left(1),
        Some(trunk) => fan[middle..=trunk].rotate_right(1),
        None => {}
    }
}
