use whyplan_layout::{Branch, Cascade, Layout, Port, Rect, Rung, Spacing, cascade};

use crate::invariants::{holds, overlap, sample};

fn chain(length: usize) -> Cascade {
    let cards = (0..length).map(|card| Rung { height: 52.0, frame: None, is_source: card == 0 }).collect();
    let edges = (1..length).map(|card| Branch { from: card - 1, trunk: 0, to: Port { card, y: 26.0 } }).collect();
    Cascade { cards, frames: Vec::new(), frames_fold: true, edges }
}

/// Sources, nested frames, fans, and edges that lead back.
fn random(seed: u64) -> Cascade {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (mut graph, mut frame, sources) = (Cascade::default(), None, rng.usize(0..4));
    for card in 0..sources + rng.usize(1..16) {
        match rng.u8(..5) {
            0 if card >= sources => {
                graph.frames.push(frame);
                frame = Some(graph.frames.len() - 1);
            }
            1 => frame = frame.and_then(|frame| graph.frames[frame]),
            _ => {}
        }
        graph.cards.push(Rung { height: rng.u8(46..120).into(), frame, is_source: card < sources });
    }
    graph.frames_fold = rng.bool();
    for _ in 0..rng.usize(0..30) {
        let to = Port { card: rng.usize(sources..graph.cards.len()), y: rng.u8(10..36).into() };
        graph.edges.push(Branch { from: rng.usize(..graph.cards.len()), trunk: rng.u8(..3), to });
    }
    graph
}

fn fitted(graph: &Cascade, width: f32) -> Layout {
    cascade(graph, Spacing::fitting(graph, width))
}

#[test]
fn no_card_meets_another_or_an_edge() {
    for (seed, width) in (0..600).zip([970.0, 640.0, 350.0].into_iter().cycle()) {
        let graph = random(seed);
        let placed = fitted(&graph, width);
        let whole = Rect { x: 0.0, y: 0.0, width: placed.size.width, height: placed.size.height };
        for (index, &card) in placed.cards.iter().enumerate() {
            assert!(holds(whole, card) && !placed.cards[..index].iter().any(|&other| overlap(card, other)), "{seed}");
            let around = placed.frames.iter().filter(|frame| overlap(frame.rect, card));
            let own = std::iter::successors(graph.cards[index].frame, |&frame| graph.frames[frame]);
            assert!(around.clone().all(|frame| holds(frame.rect, card)) && around.count() == own.count(), "{seed}");
        }
        for (edge, route) in graph.edges.iter().zip(&placed.edges) {
            let (target, end) = (placed.cards[edge.to.card], route.end());
            assert!(end.y == target.y + edge.to.y && [target.x, target.right()].contains(&end.x), "{seed}");
            for pair in sample(route).windows(2) {
                let (x, y) = (pair[0].x.min(pair[1].x), pair[0].y.min(pair[1].y));
                let step = Rect { x, y, width: (pair[0].x - pair[1].x).abs(), height: (pair[0].y - pair[1].y).abs() };
                assert!(!placed.cards.iter().any(|&card| overlap(card, step)), "{seed}");
            }
        }
    }
}

#[test]
fn a_chain_of_eight_fits_a_screen_and_one_of_five_a_phone() {
    assert!(fitted(&chain(8), 970.0).size.width <= 970.0);
    assert!(fitted(&chain(5), 350.0).size.width <= 350.0);
}

#[test]
fn a_fan_is_one_trunk() {
    let mut graph = chain(6);
    graph.edges[1..].iter_mut().for_each(|edge| edge.from = 1);
    let placed = fitted(&graph, 970.0);
    assert!(placed.edges[1..].iter().all(|route| route.start == placed.edges[1].start));
}

#[test]
fn a_card_opens_into_a_frame_at_its_own_corner_and_nothing_above_it_moves() {
    let (folded, mut open) = (chain(4), chain(6));
    open.frames.push(None);
    open.cards[3..].iter_mut().for_each(|card| card.frame = Some(0));
    let spacing = Spacing::fitting(&folded, 970.0);
    let (before, after) = (cascade(&folded, spacing), cascade(&open, spacing));
    assert_eq!(before.cards[..3], after.cards[..3]);
    assert_eq!((before.cards[3].x, before.cards[3].y), (after.frames[0].rect.x, after.frames[0].rect.y));
}
