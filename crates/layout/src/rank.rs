//! Gives each card a column, so that arrows point to the right. One arrow of each cycle is left pointing back.

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use whyplan_sort::Sort;

use crate::input::Input;

pub struct Ranking {
    pub columns: Vec<usize>,
    /// The distinct pairs of cards that arrows join forwards, sorted so that a card is a target before it is a source.
    pub forward: Vec<(usize, usize)>,
}

impl Ranking {
    pub fn new(input: &Input, band_of: impl Fn(usize) -> usize) -> Ranking {
        let turns = turns(input);
        let mut forward: Vec<_> = input.arrows.iter().map(|arrow| (arrow.from.item, arrow.to.item)).collect();
        forward.retain(|&(from, to)| turns[from] < turns[to]);
        forward.order_by_key(|&(from, to)| (turns[from], to));
        forward.dedup();
        let mut ranking = Ranking { columns: vec![0; input.cards.len()], forward };
        ranking.push_right();
        ranking.shorten_arrows(band_of);
        ranking
    }

    /// Moves cards right until every forward arrow points right.
    pub fn push_right(&mut self) {
        for &(from, to) in &self.forward {
            self.columns[to] = self.columns[to].max(self.columns[from] + 1);
        }
    }

    /// Moves a card up to its nearest target when that shortens more arrows in its band than it lengthens.
    fn shorten_arrows(&mut self, band_of: impl Fn(usize) -> usize) {
        let mut pull = vec![0isize; self.columns.len()];
        for &(from, to) in self.forward.iter().filter(|&&(from, to)| band_of(from) == band_of(to)) {
            pull[from] += 1;
            pull[to] -= 1;
        }
        for arrows in self.forward.chunk_by(|a, b| a.0 == b.0).rev() {
            let card = arrows[0].0;
            if pull[card] > 0 {
                self.columns[card] = arrows.iter().map(|&(_, to)| self.columns[to] - 1).min().unwrap_or(0);
            }
        }
    }
}

/// Each card's place in an order that only arrows which close a cycle go against.
fn turns(input: &Input) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::with_capacity(input.cards.len(), input.arrows.len());
    for _ in &input.cards {
        graph.add_node(());
    }
    for arrow in input.arrows.iter().filter(|arrow| arrow.from.item != arrow.to.item) {
        graph.add_edge(NodeIndex::new(arrow.from.item), NodeIndex::new(arrow.to.item), ());
    }
    let mut turns = vec![0; input.cards.len()];
    let mut left = input.cards.len();
    let mut search = DfsPostOrder::empty(&graph);
    // Starting from the sources opens a cycle at the card where it is entered.
    for start in graph.externals(Incoming).chain(graph.node_indices()) {
        search.move_to(start);
        while let Some(card) = search.next(&graph) {
            left -= 1;
            turns[card.index()] = left;
        }
    }
    turns
}
