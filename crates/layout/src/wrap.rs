//! Moves whole units of cards to later columns, so that the drawing has the shape of a screen.
//!
//! Units with no arrow in or out are packed like bricks. Units that only hang on a hub fill a column to a fair
//! height and go on in the next. Heights here are estimates: they bear on looks, never on overlaps.

use petgraph::unionfind::UnionFind;
use whyplan_sort::Sort;

use crate::grid::Span;
use crate::input::{Input, Px};
use crate::rank::Ranking;
use crate::tree::{Kind, Tree, partition};

/// Width over height.
const SCREEN_SHAPE: f64 = 1.6;
/// With more neighbours than this on one side, a node is a hub.
const HUB_DEGREE: usize = 16;
/// A fan no taller than this stays in one column.
const SHORT_FAN: Px = 1400;
/// Bricks fill the width of a long neighbour only up to this many columns.
const WIDEST_FILL: usize = 24;
const COLUMN_GAP: Px = 64;
/// What the steep arrows of a fan add to a gap.
const FAN_GAP: f64 = 64.0;
const ROW_GAP: Px = 24;

pub fn spread(input: &Input, tree: &Tree, ranking: &mut Ranking) {
    let ties = Ties::new(input, tree);
    let widths = input.cards.iter().map(|card| card.width + COLUMN_GAP).sum::<Px>();
    let pitch = widths as f64 / input.cards.len().max(1) as f64;
    let mut heights: Vec<Px> = input.cards.iter().map(|card| card.height + ROW_GAP).collect();
    heights.resize(tree.nodes.len(), 0);

    for level in tree.top_down.chunk_by(|&a, &b| tree.nodes[a].depth == tree.nodes[b].depth).rev() {
        let spans = Span::of_nodes(tree, &ranking.columns);
        let groups = level.iter().filter(|&&node| !tree.nodes[node].children.is_empty());
        let groups: Vec<_> = groups.map(|&group| (group, ties.units(tree, group, &spans, &heights))).collect();
        let whole_area = area(groups.iter().flat_map(|(_, units)| units));
        let mut shifts = vec![0; tree.nodes.len()];
        for (group, mut units) in groups {
            let node = &tree.nodes[group];
            // Bands are stacked, so it is all of them together that should look like a screen.
            let room = if node.kind == Kind::Band { whole_area } else { area(&units) };
            wrap_fans(&mut units, pitch + FAN_GAP);
            let width = (room * SCREEN_SHAPE / pitch).sqrt().round() as usize;
            heights[group] = pack(&mut units, width) + node.label.height + ROW_GAP;
            for unit in units {
                unit.members.iter().for_each(|&member| shifts[member] = unit.shift);
            }
        }
        for (card, column) in ranking.columns.iter_mut().enumerate() {
            *column += tree.ancestry(card).map(|node| shifts[node]).sum::<usize>();
        }
        ranking.push_right();
    }
}

/// How firmly arrows hold a node in its column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    Free,
    /// Only by arrows to or from a hub.
    Loose,
    Pinned,
}

struct Ties {
    /// Siblings that move together.
    sets: UnionFind<usize>,
    holds: Vec<Hold>,
}

impl Ties {
    fn new(input: &Input, tree: &Tree) -> Ties {
        let cards = Hubs::new(tree, input.arrows.iter().map(|arrow| [arrow.from.item, arrow.to.item]));
        let siblings = Hubs::new(tree, input.arrows.iter().map(|arrow| tree.branches(arrow)));
        let mut ties = Ties { sets: UnionFind::new(tree.nodes.len()), holds: vec![Hold::Free; tree.nodes.len()] };
        for arrow in &input.arrows {
            let branches = tree.branches(arrow);
            let ends = [arrow.from.item, arrow.to.item];
            let card_is_hub = cards.among(ends);
            let branch_is_hub = siblings.among(branches);
            let is_loose = card_is_hub.contains(&true) || branch_is_hub.contains(&true);
            if !is_loose {
                ties.sets.union(branches[0], branches[1]);
            }
            for side in 0..2 {
                let hangs = card_is_hub[1 - side] && !card_is_hub[side];
                for node in tree.ancestry(ends[side]).take_while(|&node| node != branches[side]) {
                    ties.hold(node, hangs);
                }
                if is_loose {
                    ties.hold(branches[side], !card_is_hub[side] && !branch_is_hub[side]);
                }
            }
        }
        ties
    }

    fn hold(&mut self, node: usize, loosely: bool) {
        self.holds[node] = self.holds[node].max(if loosely { Hold::Loose } else { Hold::Pinned });
    }

    fn units(&self, tree: &Tree, group: usize, spans: &[Span], heights: &[Px]) -> Vec<Unit> {
        let mut parts = partition(&tree.nodes[group].children, &self.sets);
        parts.order_by_key(|members| tree.nodes[members[0]].tier);
        let unit = |members: Vec<usize>| {
            let span = members.iter().fold(Span::EMPTY, |span, &member| span.join(spans[member]));
            let mut loads = Loads::from(span.first);
            members.iter().for_each(|&member| loads.add(spans[member], heights[member]));
            let hold = members.iter().map(|&member| self.holds[member]).max().unwrap_or(Hold::Free);
            Unit { members, span, height: loads.tallest(span), hold, shift: 0 }
        };
        parts.into_iter().map(unit).collect()
    }
}

/// How many distinct targets and sources each node has.
struct Hubs(Vec<[usize; 2]>);

impl Hubs {
    fn new(tree: &Tree, pairs: impl Iterator<Item = [usize; 2]>) -> Hubs {
        let mut pairs: Vec<_> = pairs.collect();
        pairs.order();
        pairs.dedup();
        let mut degrees = vec![[0; 2]; tree.nodes.len()];
        for [from, to] in pairs {
            degrees[from][0] += 1;
            degrees[to][1] += 1;
        }
        Hubs(degrees)
    }

    fn among(&self, [from, to]: [usize; 2]) -> [bool; 2] {
        [self.0[from][0] > HUB_DEGREE, self.0[to][1] > HUB_DEGREE]
    }
}

struct Unit {
    members: Vec<usize>,
    span: Span,
    height: Px,
    hold: Hold,
    shift: usize,
}

impl Unit {
    fn at(&self, shift: usize) -> Span {
        Span { first: self.span.first + shift, last: self.span.last + shift }
    }
}

/// In columns times pixels.
fn area<'a>(units: impl IntoIterator<Item = &'a Unit>) -> f64 {
    units.into_iter().map(|unit| unit.span.len() as f64 * unit.height as f64).sum()
}

fn wrap_fans(units: &mut [Unit], pitch: f64) {
    let mut loose: Vec<_> = units.iter_mut().filter(|unit| unit.hold == Hold::Loose).collect();
    let limit = SHORT_FAN.max((area(loose.iter().map(|unit| &**unit)) * pitch / SCREEN_SHAPE).sqrt() as Px);
    loose.retain(|unit| unit.height <= limit / 2);
    loose.order_by_key(|unit| (unit.span.first, unit.span.last));
    let mut loads = Loads::from(loose.first().map_or(0, |unit| unit.span.first));
    for alike in loose.chunk_by_mut(|a, b| a.span == b.span) {
        // Pages of even height, rather than full ones and a stub.
        let total = alike.iter().map(|unit| unit.height).sum::<Px>();
        let even = total / (total / limit + 1);
        let (mut shift, mut filled) = (0, 0);
        for unit in alike {
            while filled > even || loads.tallest(unit.at(shift)) > limit {
                (shift, filled) = (shift + unit.span.len(), 0);
            }
            unit.shift = shift;
            filled += unit.height;
            loads.add(unit.at(shift), unit.height);
        }
    }
}

/// Drops each free unit where the pile is lowest, and returns the height of the pile.
fn pack(units: &mut [Unit], width: usize) -> Px {
    let is_held = |unit: &&Unit| unit.hold != Hold::Free;
    let held = units.iter().filter(is_held).fold(Span::EMPTY, |span, unit| span.join(unit.at(unit.shift)));
    let start = units.iter().map(|unit| unit.span.first).filter(|&first| held.len() == 0 || first >= held.first);
    let start = start.min().unwrap_or(0);
    let widest = units.iter().map(|unit| unit.span.len()).fold(held.len(), usize::max);
    let end = start + width.max(widest.min(WIDEST_FILL));

    let mut loads = Loads::from(start);
    units.iter().filter(is_held).for_each(|unit| loads.add(unit.at(unit.shift), unit.height));
    for unit in units.iter_mut().filter(|unit| unit.hold == Hold::Free) {
        let least = start.saturating_sub(unit.span.first);
        let shifts = (least..).step_by(unit.span.len()).take_while(|shift| unit.span.last + shift < end);
        unit.shift = shifts.min_by_key(|&shift| loads.tallest(unit.at(shift))).unwrap_or(least);
        loads.stack(unit.at(unit.shift), unit.height);
    }
    loads.heights.into_iter().max().unwrap_or(0)
}

/// The height that is taken in each column from `first` on.
struct Loads {
    first: usize,
    heights: Vec<Px>,
}

impl Loads {
    fn from(first: usize) -> Loads {
        Loads { first, heights: Vec::new() }
    }

    fn tallest(&self, span: Span) -> Px {
        self.heights.iter().skip(span.first - self.first).take(span.len()).copied().max().unwrap_or(0)
    }

    fn add(&mut self, span: Span, height: Px) {
        self.within(span).iter_mut().for_each(|load| *load += height);
    }

    /// Lays a rigid box on top.
    fn stack(&mut self, span: Span, height: Px) {
        let top = self.tallest(span) + height;
        self.within(span).fill(top);
    }

    fn within(&mut self, span: Span) -> &mut [Px] {
        let end = span.last + 1 - self.first;
        self.heights.resize(self.heights.len().max(end), 0);
        &mut self.heights[span.first - self.first..end]
    }
}
