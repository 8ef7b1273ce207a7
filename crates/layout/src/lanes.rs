//! Gives a lane to each arrow that passes a column.
//!
//! Arrows from one port share their lanes, and so do arrows into one port, so a hub costs one line. An arrow takes
//! a lane in each frame that it leaves or enters, and in no other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::grid::{Grid, Item, Link, Role, Span, Stretch};
use crate::input::{Arrow, End};
use crate::tree::Tree;

/// What the arrows on one lane have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bundle {
    From(End),
    Into(End),
    BackFrom(End),
}

pub fn add(grid: &mut Grid, arrows: &[Arrow], tree: &Tree) {
    let bundles = bundles(grid, arrows);
    let mut lanes = FxHashMap::default();
    let mut links = FxHashSet::default();
    for (arrow, bundle) in arrows.iter().zip(bundles) {
        let mut path = Vec::new();
        for (group, span) in stretches(grid, arrow, tree) {
            let lane = *lanes.entry((bundle, group)).or_insert(grid.items.len());
            if lane == grid.items.len() {
                let band = grid.items[group].band;
                grid.items.push(Item { role: Role::Lane(arrow.to.item), span, height: 0, group, band });
            }
            grid.items[lane].span = grid.items[lane].span.join(span);
            path.push(Stretch { lane, span });
        }
        if !matches!(bundle, Bundle::BackFrom(_)) {
            link(grid, arrow, &path, &mut links);
        }
        grid.paths.push(path);
    }
    widen_bands(grid);
}

fn bundles(grid: &Grid, arrows: &[Arrow]) -> Vec<Bundle> {
    let length = |arrow: &Arrow| grid.column_of(arrow.to.item).saturating_sub(grid.column_of(arrow.from.item));
    let mut sizes: FxHashMap<Bundle, usize> = FxHashMap::default();
    for arrow in arrows.iter().filter(|arrow| length(arrow) > 1) {
        *sizes.entry(Bundle::From(arrow.from)).or_default() += 1;
        *sizes.entry(Bundle::Into(arrow.to)).or_default() += 1;
    }
    let bundle = |arrow: &Arrow| {
        let (from, into) = (Bundle::From(arrow.from), Bundle::Into(arrow.to));
        match length(arrow) {
            0 => Bundle::BackFrom(arrow.from),
            // Mixing the two kinds makes more lanes than it saves, unless the target is much the bigger hub.
            2.. if sizes[&into] > 3 * sizes[&from] => into,
            _ => from,
        }
    };
    arrows.iter().map(bundle).collect()
}

/// The groups in which an arrow passes columns, from its source to its target.
fn stretches(grid: &Grid, arrow: &Arrow, tree: &Tree) -> Vec<(usize, Span)> {
    let (source, target) = (grid.column_of(arrow.from.item), grid.column_of(arrow.to.item));
    if target == source + 1 {
        return Vec::new();
    }
    let [from, to] = tree.branches(arrow);
    let shared = tree.nodes[to].parent.unwrap_or(to);
    if target <= source {
        return vec![(shared, Span { first: target, last: source })];
    }
    let groups = |card, branch: usize| {
        let outside = tree.nodes[branch].parent.unwrap_or(branch);
        tree.ancestry(card).skip(1).take_while(move |&group| group != outside)
    };
    let mut stretches = Vec::new();
    let mut open = source + 1..target;
    for group in groups(arrow.to.item, to) {
        let first = grid.items[group].span.first.max(open.start);
        stretches.push((group, Span { first, last: open.end - 1 }));
        open.end = first;
    }
    let entering = stretches.len();
    for group in groups(arrow.from.item, from) {
        let last = grid.items[group].span.last.min(open.end - 1);
        stretches.push((group, Span { first: open.start, last }));
        open.start = last + 1;
    }
    stretches.push((shared, Span { first: open.start, last: open.end - 1 }));
    stretches[..entering].reverse();
    stretches.rotate_left(entering);
    stretches.retain(|(_, span)| span.len() > 0);
    stretches
}

fn link(grid: &mut Grid, arrow: &Arrow, path: &[Stretch], known: &mut FxHashSet<(usize, Link)>) {
    let (mut left, mut gap) = (arrow.from, grid.column_of(arrow.from.item));
    let lanes = path.iter().map(|stretch| (End { item: stretch.lane, y: 0 }, stretch.span.last));
    for (right, next_gap) in lanes.chain([(arrow.to, 0)]) {
        if known.insert((gap, Link { left, right })) {
            grid.gaps[gap].push(Link { left, right });
        }
        (left, gap) = (right, next_gap);
    }
}

/// A lane from another band may pass columns where its own band has no cards.
fn widen_bands(grid: &mut Grid) {
    for index in 0..grid.items.len() {
        let Item { span, band, .. } = grid.items[index];
        for border in [band, grid.bottom(band)] {
            grid.items[border].span = grid.items[border].span.join(span);
        }
    }
}
