//! What holds what: bands hold frames, components and cards.

use std::cmp::Reverse;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use whyplan_sort::Sort;

use crate::Graph;
use crate::input::{Arrow, Extent, Input};

/// Bounds every walk up the tree.
const DEEPEST_FRAME: usize = 32;

/// The cards come first, under their own indices, then the bands, then the other groups.
pub struct Tree {
    pub nodes: Vec<Node>,
    pub bands: std::ops::Range<usize>,
    /// Every node, parents before their children.
    pub top_down: Vec<usize>,
}

pub struct Node {
    pub kind: Kind,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub depth: usize,
    /// Siblings stand from top to bottom by tier; edges decide only within one.
    pub tier: usize,
    pub label: Extent,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Card,
    Band,
    Frame(usize),
    /// An unseen frame that keeps connected siblings apart from the others.
    Component,
}

impl Tree {
    pub fn new(graph: &Graph, input: &Input) -> Tree {
        let cards = graph.cards.len();
        let mut tree = Tree { nodes: Vec::new(), bands: cards..cards + graph.bands.max(1), top_down: Vec::new() };
        for _ in 0..cards {
            tree.add(Kind::Card, None, Extent::default());
        }
        for band in 0..tree.bands.len() {
            let node = tree.add(Kind::Band, None, Extent::default());
            tree.nodes[node].tier = band;
        }
        tree.add_frames(graph);
        tree.link();
        tree.add_components(&input.arrows);
        tree.link();
        tree
    }

    /// The node, its parent, and so on up to its band.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    pub fn band_of(&self, node: usize) -> usize {
        self.ancestry(node).last().unwrap_or(node)
    }

    pub fn deepest(&self) -> usize {
        self.top_down.last().map_or(0, |&node| self.nodes[node].depth)
    }

    /// The two siblings, or the two bands, between which an arrow runs.
    pub fn branches(&self, arrow: &Arrow) -> [usize; 2] {
        let (mut from, mut to) = (arrow.from.item, arrow.to.item);
        while self.nodes[from].parent != self.nodes[to].parent {
            let deeper = if self.nodes[from].depth > self.nodes[to].depth { &mut from } else { &mut to };
            *deeper = self.nodes[*deeper].parent.unwrap_or(*deeper);
        }
        [from, to]
    }

    /// The nodes out of whose parent an arrow leads, or into whose parent it comes.
    pub fn below_branches(&self, arrow: &Arrow) -> impl Iterator<Item = usize> {
        let ends = [arrow.from.item, arrow.to.item].into_iter().zip(self.branches(arrow));
        ends.flat_map(|(card, branch)| self.ancestry(card).take_while(move |&node| node != branch))
    }

    fn add(&mut self, kind: Kind, parent: Option<usize>, label: Extent) -> usize {
        self.nodes.push(Node { kind, parent, children: Vec::new(), depth: 0, tier: 0, label });
        self.nodes.len() - 1
    }

    fn add_frames(&mut self, graph: &Graph) {
        let mut paths: Vec<Vec<usize>> = Vec::with_capacity(graph.frames.len());
        for (index, frame) in graph.frames.iter().enumerate() {
            let mut path = frame.parent.and_then(|parent| paths.get(parent)).cloned().unwrap_or_default();
            path.push(index);
            path.truncate(DEEPEST_FRAME);
            paths.push(path);
        }
        let mut made = FxHashMap::default();
        for (index, card) in graph.cards.iter().enumerate() {
            let mut group = self.bands.start + card.band.min(self.bands.len() - 1);
            for &frame in card.frame.and_then(|frame| paths.get(frame)).into_iter().flatten() {
                let label = graph.frames[frame].label.into();
                group = *made.entry((group, frame)).or_insert_with(|| self.add(Kind::Frame(frame), Some(group), label));
            }
            self.nodes[index].parent = Some(group);
        }
    }

    /// Derives children, depths and the order from the parents. Children stand in the order of their first cards.
    fn link(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.children.clear());
        let mut linked = vec![false; self.nodes.len()];
        for card in 0..self.bands.start {
            let mut node = card;
            while let Some(parent) = self.nodes[node].parent.filter(|_| !linked[node]) {
                linked[node] = true;
                self.nodes[parent].children.push(node);
                node = parent;
            }
        }
        self.top_down = self.bands.clone().collect();
        let mut next = 0;
        while let Some(&node) = self.top_down.get(next) {
            self.nodes[node].depth = self.nodes[node].parent.map_or(0, |parent| self.nodes[parent].depth + 1);
            self.top_down.extend(&self.nodes[node].children);
            next += 1;
        }
    }

    /// Splits each group's children into components. Those with arrows out of the group count as one, and come first.
    fn add_components(&mut self, arrows: &[Arrow]) {
        let mut sets = UnionFind::new(self.nodes.len());
        let mut first_tied: Vec<Option<usize>> = vec![None; self.nodes.len()];
        for arrow in arrows {
            let [from, to] = self.branches(arrow);
            sets.union(from, to);
            for node in self.below_branches(arrow) {
                if let Some(parent) = self.nodes[node].parent {
                    sets.union(*first_tied[parent].get_or_insert(node), node);
                }
            }
        }
        for (group, tied) in first_tied.into_iter().enumerate().skip(self.bands.start) {
            let mut components = partition(&self.nodes[group].children, &sets);
            if components.len() < 2 {
                continue;
            }
            let is_tied = |members: &[usize]| tied.is_some_and(|tied| sets.equiv(tied, members[0]));
            components.order_by_key(|members| Reverse((is_tied(members), members.len(), members[0] >= self.bands.end)));
            for (tier, members) in components.into_iter().enumerate() {
                let node = if let [only] = members[..] { only } else { self.enclose(group, &members) };
                self.nodes[node].tier = tier;
            }
        }
    }

    fn enclose(&mut self, group: usize, members: &[usize]) -> usize {
        let component = self.add(Kind::Component, Some(group), Extent::default());
        members.iter().for_each(|&member| self.nodes[member].parent = Some(component));
        component
    }
}

/// The members of each set, in the order in which they are given.
pub fn partition(members: &[usize], sets: &UnionFind<usize>) -> Vec<Vec<usize>> {
    let mut places = FxHashMap::default();
    let mut parts: Vec<Vec<usize>> = Vec::new();
    for &member in members {
        let place = *places.entry(sets.find(member)).or_insert(parts.len());
        parts.resize_with(parts.len().max(place + 1), Vec::new);
        parts[place].push(member);
    }
    parts
}
