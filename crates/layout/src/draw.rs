//! Turns the placed items into rectangles and routes.

use crate::grid::{Grid, Stretch};
use crate::horizontal::{self, Sides, TURN};
use crate::input::{Arrow, Input, Px};
use crate::tree::{Kind, Tree};
use crate::{Graph, Layout, PlacedFrame, Point, Rect, Route, Segment, Size};

/// The straight end of an edge, on which its arrowhead sits.
const TIP: Px = 9;

pub fn layout(graph: &Graph, input: &Input, tree: &Tree, grid: &Grid, tops: &[Px]) -> Layout {
    let across = horizontal::place(input, tree, grid, tops);
    let group = |node: usize| {
        let (Sides { left, right }, bottom) = (across.nodes[node], grid.bottom(node));
        let width = (right - left).max(tree.nodes[node].label.width);
        rect(left, tops[node], width, tops[bottom] + grid.items[bottom].height - tops[node])
    };
    let frame = |&node: &usize| match tree.nodes[node].kind {
        Kind::Frame(frame) => Some(PlacedFrame { frame, rect: group(node) }),
        _ => None,
    };
    let cards = (input.cards.iter().enumerate())
        .map(|(card, size)| rect(across.columns[grid.column_of(card)].left, tops[card], size.width, size.height));

    let mut edges = vec![Route::default(); graph.edges.len()];
    let router = Router { input, grid, tops, columns: &across.columns };
    for (arrow, path) in input.arrows.iter().zip(&grid.paths) {
        edges[arrow.edge] = router.route(arrow, path);
    }
    let mut bands: Vec<_> = tree.bands.clone().map(group).collect();
    let size = Size {
        width: bands.iter().map(Rect::right).fold(0.0, f32::max),
        height: bands.last().map_or(0.0, Rect::bottom),
    };
    bands.truncate(graph.bands);
    Layout { cards: cards.collect(), frames: tree.top_down.iter().filter_map(frame).collect(), bands, edges, size }
}

struct Router<'a> {
    input: &'a Input,
    grid: &'a Grid,
    tops: &'a [Px],
    columns: &'a [Sides],
}

impl Router<'_> {
    fn route(&self, arrow: &Arrow, path: &[Stretch]) -> Route {
        let (from, to) = (arrow.from, arrow.to);
        let (source, target) = (self.grid.column_of(from.item), self.grid.column_of(to.item));
        let (exit, entry) = (self.columns[source], self.columns[target].left);
        let end_y = self.tops[to.item] + to.y;
        let mut pen = Pen::new(exit.left + self.input.cards[from.item].width, self.tops[from.item] + from.y);
        pen.line(exit.right);
        if source < target {
            for stretch in path {
                pen.bend(self.columns[stretch.span.first].left, self.tops[stretch.lane]);
                pen.line(self.columns[stretch.span.last].right);
            }
            pen.bend(entry - TIP, end_y);
        } else if let [stretch] = path {
            pen.turn(TURN, self.tops[stretch.lane]);
            pen.line(entry - TIP);
            pen.turn(TIP - TURN, end_y);
        }
        pen.line(entry);
        pen.route
    }
}

/// Draws a route that is level wherever two of its segments meet.
struct Pen {
    route: Route,
    x: Px,
    y: Px,
}

impl Pen {
    fn new(x: Px, y: Px) -> Pen {
        Pen { route: Route { start: point(x, y), segments: Vec::new() }, x, y }
    }

    fn line(&mut self, x: Px) {
        if x != self.x {
            self.route.segments.pop_if(|last| matches!(last, Segment::Line(_)));
            self.route.segments.push(Segment::Line(point(x, self.y)));
            self.x = x;
        }
    }

    /// An S from one level to another.
    fn bend(&mut self, x: Px, y: Px) {
        if y == self.y {
            return self.line(x);
        }
        let middle = (self.x + x) / 2;
        self.route.segments.push(Segment::Curve(point(middle, self.y), point(middle, y), point(x, y)));
        (self.x, self.y) = (x, y);
    }

    /// A U that swings out by `reach`, in two rounded corners.
    fn turn(&mut self, reach: Px, y: Px) {
        let (x, side) = (self.x, self.x + reach);
        let corner = reach.abs().min((y - self.y).abs() / 2) * (y - self.y).signum();
        let (near, far) = (self.y + corner, y - corner);
        let half = x + reach / 2;
        self.route.segments.extend([
            Segment::Curve(point(half, self.y), point(side, near - corner / 2), point(side, near)),
            Segment::Line(point(side, far)),
            Segment::Curve(point(side, far + corner / 2), point(half, y), point(x, y)),
        ]);
        self.y = y;
    }
}

fn point(x: Px, y: Px) -> Point {
    Point { x: x as f32, y: y as f32 }
}

fn rect(x: Px, y: Px, width: Px, height: Px) -> Rect {
    Rect { x: x as f32, y: y as f32, width: width as f32, height: height as f32 }
}
