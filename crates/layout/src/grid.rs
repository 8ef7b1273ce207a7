//! Everything that takes room in a column, and the links that join them across the gaps.

use std::ops::RangeInclusive;

use crate::input::{End, Input, Px};
use crate::lanes;
use crate::tree::{Kind, Tree};

const FRAME_PADDING: Px = 14;
const LABEL_GAP: Px = 8;

pub struct Grid {
    /// First the tree's nodes under their own indices, a group as its top border; then bottom borders; then lanes.
    pub items: Vec<Item>,
    /// The distinct links in the gap after each column.
    pub gaps: Vec<Vec<Link>>,
    /// For each arrow, the lanes that it follows.
    pub paths: Vec<Vec<Stretch>>,
    groups: usize,
}

/// Has one height above the origin, in all the columns that it spans.
#[derive(Clone, Copy)]
pub struct Item {
    pub role: Role,
    pub span: Span,
    pub height: Px,
    /// The group that it stands in, or that it is a border of.
    pub group: usize,
    pub band: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Card,
    /// Leads to this card, among others.
    Lane(usize),
    Top,
    Bottom,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Link {
    pub left: End,
    pub right: End,
}

/// The part of a lane that one arrow uses.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub lane: usize,
    pub span: Span,
}

/// A run of columns, with both ends included.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    pub first: usize,
    pub last: usize,
}

impl Grid {
    pub fn new(input: &Input, tree: &Tree, columns: &[usize]) -> Grid {
        let spans = Span::of_nodes(tree, columns);
        let groups = tree.bands.start..tree.nodes.len();
        let item = |node: usize, role, height, group| Item {
            role,
            span: spans[node],
            height,
            group,
            band: tree.band_of(node),
        };
        let cards = (input.cards.iter().enumerate())
            .map(|(card, size)| item(card, Role::Card, size.height, tree.nodes[card].parent.unwrap_or(card)));
        let tops = groups.clone().map(|group| item(group, Role::Top, header(tree, group), group));
        let bottoms = groups.clone().map(|group| item(group, Role::Bottom, padding(tree, group), group));
        let mut grid = Grid {
            items: cards.chain(tops).chain(bottoms).collect(),
            gaps: vec![Vec::new(); columns.iter().max().map_or(0, |last| last + 1)],
            paths: Vec::new(),
            groups: groups.len(),
        };
        lanes::add(&mut grid, &input.arrows, tree);
        grid
    }

    pub fn bottom(&self, group: usize) -> usize {
        group + self.groups
    }

    pub fn column_of(&self, card: usize) -> usize {
        self.items[card].span.first
    }

    /// Whether an item stands on both sides of the gap after a column.
    pub fn bridges(&self, item: usize, gap: usize) -> bool {
        let span = self.items[item].span;
        span.first <= gap && gap < span.last
    }
}

pub fn padding(tree: &Tree, group: usize) -> Px {
    if matches!(tree.nodes[group].kind, Kind::Frame(_)) { FRAME_PADDING } else { 0 }
}

fn header(tree: &Tree, group: usize) -> Px {
    match tree.nodes[group].label.height {
        0 => padding(tree, group),
        label => label + LABEL_GAP.max(padding(tree, group)),
    }
}

impl Span {
    pub const EMPTY: Span = Span { first: usize::MAX, last: 0 };

    pub fn of_nodes(tree: &Tree, columns: &[usize]) -> Vec<Span> {
        let mut spans: Vec<_> = columns.iter().map(|&column| Span { first: column, last: column }).collect();
        spans.resize(tree.nodes.len(), Span::EMPTY);
        for &node in tree.top_down.iter().rev() {
            if let Some(parent) = tree.nodes[node].parent {
                spans[parent] = spans[parent].join(spans[node]);
            }
        }
        spans
    }

    pub fn join(self, other: Span) -> Span {
        Span { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    pub fn len(self) -> usize {
        (self.last + 1).saturating_sub(self.first)
    }

    pub fn columns(self) -> RangeInclusive<usize> {
        self.first..=self.last
    }
}
