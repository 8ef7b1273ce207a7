//! Rectangles of the scene.

use whyplan_protocol::{Rect, Scene};

pub fn extent(scene: &Scene) -> Rect {
    Rect { x: 0.0, y: 0.0, width: scene.width, height: scene.height }
}

pub fn overlaps(a: Rect, b: Rect) -> bool {
    a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height
}

pub fn contains(outer: Rect, inner: Rect) -> bool {
    let holds = |from: f32, length: f32, at: f32, span: f32| from <= at && at + span <= from + length;
    holds(outer.x, outer.width, inner.x, inner.width) && holds(outer.y, outer.height, inner.y, inner.height)
}

pub fn grown(rect: Rect, across: f32, down: f32) -> Rect {
    Rect { x: rect.x - across, y: rect.y - down, width: rect.width + 2.0 * across, height: rect.height + 2.0 * down }
}

pub fn union(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    Rect { x, y, width: (a.x + a.width).max(b.x + b.width) - x, height: (a.y + a.height).max(b.y + b.height) - y }
}

pub fn centre(rect: Rect) -> (f32, f32) {
    (rect.x + rect.width / 2.0, rect.y + rect.height / 2.0)
}

/// The position of the rectangle that an arrow key leads to. `direction` is one step along an axis.
pub fn neighbour(from: Rect, direction: (f32, f32), all: impl Iterator<Item = Rect>) -> Option<usize> {
    let (x, y) = centre(from);
    let distance = |(position, rect)| {
        let (right, down) = (centre(rect).0 - x, centre(rect).1 - y);
        let (ahead, aside) = (right * direction.0 + down * direction.1, right * direction.1 + down * direction.0);
        (ahead > 1.0).then_some(((ahead + 3.0 * aside.abs()) as u64, position))
    };
    all.enumerate().filter_map(distance).min().map(|(_, position)| position)
}

/// Whole pixels: x, y, width and height. Printing floats would cost the page several kilobytes.
pub fn rounded(rect: Rect) -> [i32; 4] {
    [rect.x, rect.y, rect.width, rect.height].map(|length| length.round() as i32)
}

pub fn placed(rect: Rect) -> String {
    let [x, y, width, height] = rounded(rect);
    format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrows_prefer_what_is_straight_ahead() {
        let cards = [(0.0, 0.0), (300.0, 200.0), (600.0, 0.0), (0.0, 200.0)].map(|(x, y)| Rect {
            x,
            y,
            width: 200.0,
            height: 80.0,
        });
        let from_first = |direction| neighbour(cards[0], direction, cards.into_iter());
        assert_eq!([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)].map(from_first), [Some(2), Some(3), None]);
    }
}
