//! Slides blocks, and then whole frames, through the free room around them towards what they are linked to.

use petgraph::unionfind::UnionFind;
use whyplan_sort::Sort;

use crate::align::InBlock;
use crate::grid::Grid;
use crate::input::Px;
use crate::tree::Tree;
use crate::vertical::{Clearance, DEEPEST_TIDIED};

const ROUNDS: usize = 4;
/// With more items than this, sliding whole frames takes long and changes little that can be seen.
const MOST_TIDIED: usize = 10_000;

pub fn shorten_links(grid: &Grid, tree: &Tree, clearances: &[Clearance], blocks: &[InBlock], tops: &mut [Px]) {
    let mut sets = UnionFind::new(blocks.len());
    for (item, block) in blocks.iter().enumerate() {
        sets.union(block.root, item);
    }
    let single_blocks = sets.clone().into_labeling();
    slide(grid, clearances, &single_blocks, tops);
    if tree.deepest() < 2 || blocks.len() > MOST_TIDIED {
        return;
    }
    for depth in (1..tree.deepest().min(DEEPEST_TIDIED)).rev() {
        for (index, item) in grid.items.iter().enumerate() {
            if let Some(group) = tree.ancestry(item.group).find(|&group| tree.nodes[group].depth == depth) {
                sets.union(group, index);
            }
        }
        slide(grid, clearances, &sets.clone().into_labeling(), tops);
    }
    slide(grid, clearances, &single_blocks, tops);
}

/// Items that move as one. Each entry names another body, and the lead over that body's shift that is meant.
#[derive(Clone, Default)]
struct Body {
    least: Vec<(usize, Px)>,
    most: Vec<(usize, Px)>,
    straight: Vec<(usize, Px)>,
}

fn slide(grid: &Grid, clearances: &[Clearance], body_of: &[usize], tops: &mut [Px]) {
    let bodies = bodies(grid, clearances, body_of, tops);
    let mut movable: Vec<_> = (0..bodies.len()).filter(|&body| !bodies[body].straight.is_empty()).collect();
    movable.order_by_key(|&body| tops[body]);
    let mut shifts: Vec<Px> = vec![0; bodies.len()];
    let mut wishes = Vec::new();
    for _ in 0..ROUNDS {
        movable.reverse();
        for &index in &movable {
            let body = &bodies[index];
            let shift = |&(other, lead): &(usize, Px)| shifts[other] + lead;
            wishes.clear();
            wishes.extend(body.straight.iter().map(shift));
            wishes.order();
            let medians = [wishes[(wishes.len() - 1) / 2], wishes[wishes.len() / 2]];
            let wish = shifts[index].clamp(medians[0], medians[1]);
            shifts[index] = body.least.iter().map(shift).fold(body.most.iter().map(shift).fold(wish, Px::min), Px::max);
        }
    }
    tops.iter_mut().zip(body_of).for_each(|(top, &body)| *top += shifts[body]);
}

fn bodies(grid: &Grid, clearances: &[Clearance], body_of: &[usize], tops: &[Px]) -> Vec<Body> {
    let mut bodies = vec![Body::default(); body_of.len()];
    for link in grid.gaps.iter().flatten() {
        let (left, right) = (body_of[link.left.item], body_of[link.right.item]);
        if left != right && grid.items[left].band == grid.items[right].band {
            let drop = tops[link.right.item] + link.right.y - tops[link.left.item] - link.left.y;
            bodies[left].straight.push((right, drop));
            bodies[right].straight.push((left, -drop));
        }
    }
    for clearance in clearances {
        let (upper, lower) = (body_of[clearance.upper], body_of[clearance.lower]);
        if upper != lower {
            let slack = tops[clearance.lower] - tops[clearance.upper] - clearance.distance;
            bodies[upper].most.push((lower, slack));
            bodies[lower].least.push((upper, -slack));
        }
    }
    bodies
}
