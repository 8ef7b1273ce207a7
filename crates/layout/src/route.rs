//! The line that an edge follows.

use std::fmt::Write;

use crate::{Point, Rect};

const CORNER: f32 = 8.0;

/// Starts on the border of a card and ends, level, on a side of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub start: Point,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment {
    Line(Point),
    /// A cubic Bézier curve: two control points, then its end.
    Curve(Point, Point, Point),
}

impl Route {
    /// Level and upright lines from point to point, with rounded corners.
    pub(crate) fn through(points: &[Point]) -> Route {
        let distance = |a: Point, b: Point| (a.x - b.x).abs() + (a.y - b.y).abs();
        let mut segments = Vec::new();
        for window in points.windows(3) {
            let (before, corner, after) = (window[0], window[1], window[2]);
            let radius = CORNER.min(distance(before, corner).min(distance(corner, after)) / 2.0).floor();
            let towards = |other: Point, length: f32| {
                let share = length / distance(corner, other);
                Point { x: corner.x + (other.x - corner.x) * share, y: corner.y + (other.y - corner.y) * share }
            };
            if radius > 0.0 {
                segments.push(Segment::Line(towards(before, radius)));
                let [first, second] = [before, after].map(|other| towards(other, radius / 2.0));
                segments.push(Segment::Curve(first, second, towards(after, radius)));
            }
        }
        segments.extend(points.last().copied().map(Segment::Line));
        Route { start: points.first().copied().unwrap_or_default(), segments }
    }

    pub fn end(&self) -> Point {
        self.segments.last().map_or(self.start, |&(Segment::Line(end) | Segment::Curve(_, _, end))| end)
    }

    /// The `d` attribute of an SVG `<path>`.
    pub fn svg_path(&self) -> String {
        let mut path = String::new();
        let mut command = |letter: char, points: &[Point]| {
            for (index, point) in points.iter().enumerate() {
                let lead = if index == 0 { letter } else { ' ' };
                let _ = write!(path, "{lead}{} {}", point.x.round() as i32, point.y.round() as i32);
            }
        };
        command('M', &[self.start]);
        for segment in &self.segments {
            match *segment {
                Segment::Line(end) => command('L', &[end]),
                Segment::Curve(first, second, end) => command('C', &[first, second, end]),
            }
        }
        path
    }

    /// A rectangle that holds the whole line.
    pub fn bounds(&self) -> Rect {
        let points = self.segments.iter().flat_map(|segment| match *segment {
            Segment::Line(end) => [end; 3],
            Segment::Curve(first, second, end) => [first, second, end],
        });
        Rect::around(points.chain([self.start]))
    }
}
