mod cascade;
mod graphs;
mod invariants;

use graphs::{add_frame, plain, random};
use invariants::{checked, crossings};
use whyplan_layout::{Edge, Graph, Layout, Port, Segment, layout};

fn assert_screen_shaped(placed: &Layout) {
    let shape = placed.size.width / placed.size.height;
    assert!((0.8..3.2).contains(&shape), "{:?}", placed.size);
}

#[test]
fn random_graphs_keep_the_invariants() {
    for seed in 0..1000 {
        println!("seed {seed}");
        checked(&random(seed));
    }
}

#[test]
fn nothing_takes_no_room() {
    assert_eq!(checked(&Graph::default()), Layout::default());
}

#[test]
fn a_chain_is_straight_from_row_to_row() {
    let mut graph = plain(3, [(0, 1), (1, 2)]);
    graph.edges[1].to.y = 20.0;
    let paths: Vec<_> = checked(&graph).edges.iter().map(|route| route.svg_path()).collect();
    assert_eq!(paths, ["M216 60L264 60", "M480 60L528 60"]);
}

#[test]
fn trees_have_no_crossings() {
    for seed in 0..30 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut names: Vec<_> = (0..25).collect();
        rng.shuffle(&mut names);
        let edges: Vec<_> = (1..25).map(|child| (names[rng.usize(0..child)], names[child])).collect();
        assert_eq!(crossings(&checked(&plain(25, edges.iter().copied()))), 0, "seed {seed}");
        assert_eq!(crossings(&checked(&plain(25, edges.iter().map(|&(a, b)| (b, a))))), 0, "seed {seed}, reversed");
    }
}

#[test]
fn a_crossing_that_cannot_be_avoided_is_the_only_one() {
    assert_eq!(crossings(&checked(&plain(4, [(0, 2), (0, 3), (1, 2), (1, 3)]))), 1);
}

#[test]
fn targets_follow_the_order_of_the_rows_that_feed_them() {
    let mut graph = plain(3, [(0, 1), (0, 2)]);
    graph.edges[1].from.y = 20.0;
    let placed = checked(&graph);
    assert!(placed.cards[2].y < placed.cards[1].y);
}

#[test]
fn a_chain_that_leaves_a_frame_and_returns_still_reads_left_to_right() {
    let mut graph = plain(3, [(0, 1), (1, 2)]);
    add_frame(&mut graph, None, [0, 2]);
    let placed = checked(&graph);
    assert!(placed.cards.is_sorted_by(|a, b| a.right() < b.x));
    assert_eq!(placed.frames.len(), 1);
}

#[test]
fn a_frame_is_drawn_in_each_band_where_it_has_cards() {
    let mut graph = plain(2, [(0, 1)]);
    add_frame(&mut graph, None, [0, 1]);
    graph.bands = 2;
    graph.cards[1].band = 1;
    assert_eq!(checked(&graph).frames.len(), 2);
}

#[test]
fn a_cycle_opens_where_it_is_entered_and_one_edge_leads_back() {
    let placed = checked(&plain(4, [(3, 1), (1, 2), (2, 0), (0, 1)]));
    assert!([3, 1, 2, 0].is_sorted_by_key(|&card| placed.cards[card].x));
    assert_eq!(crossings(&placed), 0);
}

#[test]
fn loose_cards_and_small_components_fill_a_screen() {
    assert_screen_shaped(&checked(&plain(200, [])));
    assert_screen_shaped(&checked(&plain(200, (0..100).map(|pair| (2 * pair, 2 * pair + 1)))));
    let mut framed = plain(200, []);
    add_frame(&mut framed, None, 0..200);
    assert_screen_shaped(&checked(&framed));
}

#[test]
fn wide_fans_wrap() {
    assert_screen_shaped(&checked(&plain(400, (1..400).map(|leaf| (0, leaf)))));
    assert_screen_shaped(&checked(&plain(400, (1..400).map(|leaf| (leaf, 0)))));
}

#[test]
fn like_modules_on_one_hub_wrap_whole() {
    let mut graph = plain(181, (0..60).flat_map(|m| [(180, 3 * m), (3 * m, 3 * m + 1), (3 * m + 1, 3 * m + 2)]));
    (0..60).for_each(|module| add_frame(&mut graph, None, 3 * module..3 * module + 3));
    let placed = checked(&graph);
    assert_screen_shaped(&placed);
    assert!(placed.frames.iter().all(|frame| frame.rect.width < 900.0 && frame.rect.height < 160.0));
}

#[test]
fn a_deep_chain_needs_no_deep_stack_and_its_long_edges_share_a_lane() {
    let edges = (1..5000).flat_map(|card| [(card - 1, card), (0, card)]);
    let placed = layout(&plain(5000, edges));
    assert!(placed.cards.is_sorted_by(|a, b| a.right() < b.x));
    assert!(placed.size.height < 200.0 && placed.edges.iter().all(|route| route.segments.len() <= 4));
}

#[test]
fn nonsense_is_ignored() {
    let mut graph = plain(2, [(0, 1)]);
    graph.edges.push(Edge { from: Port { card: 0, y: f32::NAN }, to: Port { card: 9, y: 0.0 } });
    graph.edges[0].from.y = f32::INFINITY;
    add_frame(&mut graph, Some(0), [0]);
    graph.cards[1] = whyplan_layout::Card { width: f32::NAN, height: -1.0, frame: Some(7), band: 7 };
    let placed = layout(&graph);
    assert_eq!(placed.edges[0].start.y, placed.cards[0].bottom());
    assert_eq!(placed.edges[1].segments, [] as [Segment; 0]);
    assert_eq!(placed.frames.len(), 1);
}
