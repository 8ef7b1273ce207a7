//! The line that an edge follows.

use std::fmt::Write;

use crate::{Point, Rect};

/// Starts on the right side of a card and ends, heading right, on the left side of one.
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
