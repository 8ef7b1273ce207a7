//! Counts how often links cross each other, lanes and the borders of frames.

use whyplan_sort::Sort;

use crate::grid::Grid;
use crate::input::End;
use crate::order::{Columns, note_places, position};

pub fn count(grid: &Grid, columns: &Columns) -> usize {
    let (mut left, mut right) = (vec![0; grid.items.len()], vec![0; grid.items.len()]);
    let mut total = 0;
    for (gap, pair) in columns.windows(2).enumerate() {
        note_places(&pair[0], &mut left);
        note_places(&pair[1], &mut right);
        let through = pair[0].iter().filter(|&&item| grid.bridges(item, gap)).map(|&item| [End { item, y: 0 }; 2]);
        let links = grid.gaps[gap].iter().map(|link| [link.left, link.right]);
        // The bits of positive floats sort as the floats do.
        let ends = |[from, to]: [End; 2]| (position(grid, &left, from).to_bits(), position(grid, &right, to).to_bits());
        let mut lines: Vec<_> = through.chain(links).map(ends).collect();
        lines.order();
        total += inversions(lines.into_iter().map(|(_, end)| end).collect());
    }
    total
}

/// The pairs that are out of order, counted during a merge sort.
fn inversions(mut values: Vec<u64>) -> usize {
    let (mut count, mut width) = (0, 1);
    while width < values.len() {
        for run in values.chunks_mut(2 * width).filter(|run| run.len() > width) {
            let (earlier, later) = run.split_at(width);
            if earlier[width - 1] > later[0] {
                count += later.iter().map(|late| width - earlier.partition_point(|early| early <= late)).sum::<usize>();
                run.order();
            }
        }
        width *= 2;
    }
    count
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_pairs_out_of_order_but_not_ties() {
        assert_eq!(super::inversions(vec![1, 2, 2, 3]), 0);
        assert_eq!(super::inversions(vec![3, 1, 2, 2, 0]), 7);
    }
}
