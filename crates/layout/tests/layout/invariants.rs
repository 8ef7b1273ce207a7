//! What must hold of every layout.

use whyplan_layout::{Graph, Layout, Point, Rect, Route, Segment, layout};

pub fn checked(graph: &Graph) -> Layout {
    let placed = layout(graph);
    assert_eq!(placed, layout(graph), "two runs differ");
    let whole = Rect { x: 0.0, y: 0.0, width: placed.size.width, height: placed.size.height };
    check_cards(graph, &placed, whole);
    check_frames(graph, &placed, whole);
    check_bands(graph, &placed);
    check_edges(graph, &placed, whole);
    placed
}

fn check_cards(graph: &Graph, placed: &Layout, whole: Rect) {
    assert_eq!(placed.cards.len(), graph.cards.len());
    for (index, (card, &rect)) in graph.cards.iter().zip(&placed.cards).enumerate() {
        assert_eq!((rect.width, rect.height), (card.width, card.height));
        assert!(holds(whole, rect), "card {index} is outside the drawing");
        assert!(!placed.cards[..index].iter().any(|&other| overlap(other, rect)), "card {index} overlaps another");
    }
}

fn check_frames(graph: &Graph, placed: &Layout, whole: Rect) {
    let is_within =
        |inner, outer| std::iter::successors(inner, |&f: &usize| graph.frames[f].parent).any(|f| f == outer);
    for (index, frame) in placed.frames.iter().enumerate() {
        let size = graph.frames[frame.frame].label;
        let label = Rect { width: size.width, height: size.height, ..frame.rect };
        assert!(holds(whole, frame.rect) && holds(frame.rect, label), "frame {index} is cut off");
        for (card, &rect) in graph.cards.iter().zip(&placed.cards).filter(|(_, rect)| overlap(frame.rect, **rect)) {
            assert!(is_within(card.frame, frame.frame), "frame {index} covers a stranger");
            assert!(holds(frame.rect, rect) && !overlap(label, rect), "frame {index} cuts its own card");
        }
        for earlier in placed.frames[..index].iter().filter(|earlier| overlap(earlier.rect, frame.rect)) {
            assert!(is_within(graph.frames[frame.frame].parent, earlier.frame), "frame {index} overlaps a sibling");
            assert!(holds(earlier.rect, frame.rect), "frame {index} sticks out of its parent");
        }
    }
    for (card, &rect) in graph.cards.iter().zip(&placed.cards) {
        let around = placed.frames.iter().filter(|frame| holds(frame.rect, rect)).count();
        assert_eq!(around, std::iter::successors(card.frame, |&frame| graph.frames[frame].parent).count());
    }
}

fn check_bands(graph: &Graph, placed: &Layout) {
    assert_eq!(placed.bands.len(), graph.bands);
    assert!(placed.bands.windows(2).all(|pair| pair[0].bottom() < pair[1].y), "bands are out of order");
    for (card, &rect) in graph.cards.iter().zip(&placed.cards).filter(|_| graph.bands > 0) {
        let band = placed.bands[card.band];
        assert!(holds(band, rect));
    }
}

fn check_edges(graph: &Graph, placed: &Layout, whole: Rect) {
    assert_eq!(placed.edges.len(), graph.edges.len());
    for (index, (edge, route)) in graph.edges.iter().zip(&placed.edges).enumerate() {
        let (from, to) = (placed.cards[edge.from.card], placed.cards[edge.to.card]);
        let points = sample(route);
        assert_eq!(route.start, Point { x: from.right(), y: from.y + edge.from.y });
        assert_eq!(route.segments.last(), Some(&Segment::Line(Point { x: to.x, y: to.y + edge.to.y })));
        let bounds = route.bounds();
        assert!(holds(whole, bounds), "edge {index} is outside the drawing");
        let near: Vec<_> = placed.cards.iter().filter(|&&card| overlap(card, bounds)).collect();
        for pair in points.windows(2) {
            let (x, y) = (pair[0].x.min(pair[1].x), pair[0].y.min(pair[1].y));
            let step = Rect { x, y, width: (pair[0].x - pair[1].x).abs(), height: (pair[0].y - pair[1].y).abs() };
            assert!(holds(bounds, step), "edge {index} leaves its bounds");
            assert!(!near.iter().any(|&&card| overlap(card, step)), "edge {index} runs through a card");
        }
    }
}

/// How often two edges that share no port cross.
pub fn crossings(placed: &Layout) -> usize {
    let lines: Vec<_> = placed.edges.iter().map(sample).collect();
    let side = |a: Point, b: Point, p: Point| (b.x - a.x) * (p.y - a.y) > (b.y - a.y) * (p.x - a.x);
    let straddles = |s: &[Point], t: &[Point]| side(s[0], s[1], t[0]) != side(s[0], s[1], t[1]);
    let cross = |a: &[Point], b: &[Point]| {
        a[0] != b[0]
            && a.last() != b.last()
            && a.windows(2).any(|s| b.windows(2).any(|t| straddles(s, t) && straddles(t, s)))
    };
    (0..lines.len()).map(|index| lines[..index].iter().filter(|other| cross(other, &lines[index])).count()).sum()
}

pub fn sample(route: &Route) -> Vec<Point> {
    let mut points = vec![route.start];
    for segment in &route.segments {
        let start = points[points.len() - 1];
        match *segment {
            Segment::Line(end) => points.push(end),
            Segment::Curve(first, second, end) => points.extend((1..=16).map(|step| {
                let mix = |a: f32, b: f32| a + (b - a) * step as f32 / 16.0;
                let curve = |a, b, c, d| mix(mix(mix(a, b), mix(b, c)), mix(mix(b, c), mix(c, d)));
                Point { x: curve(start.x, first.x, second.x, end.x), y: curve(start.y, first.y, second.y, end.y) }
            })),
        }
    }
    points
}

pub fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

pub fn holds(outer: Rect, inner: Rect) -> bool {
    outer.x <= inner.x && outer.y <= inner.y && inner.right() <= outer.right() && inner.bottom() <= outer.bottom()
}
