//! A second way to draw a graph: one card to a line, each to the right of what causes it.
//!
//! Layers spend a column on every step of a chain, and a screen holds four. Here a step costs only an indent. All the
//! edges of one kind that leave a card share a trunk, which runs down from its bottom. Cards stand to the right of
//! every trunk that passes them, so no edge can meet a card. Nothing above a card depends on what it unfolds into.

use whyplan_sort::Sort;

use crate::{Layout, PlacedFrame, Point, Port, Rect, Route, Size};

const BETWEEN_CARDS: f32 = 11.0;
const FRAME_PADDING: f32 = 8.0;
const FRAME_HEADER: f32 = 30.0;
/// From the left side of a card to its first trunk, and from there to the next.
const FIRST_TRUNK: f32 = 14.0;
const BETWEEN_TRUNKS: f32 = 6.0;
/// The trunks of the cards that stand aside share this much width.
const WIDEST_GUTTER: f32 = 64.0;
const NARROWEST_CARD: f32 = 236.0;
const WIDEST_CARD: f32 = 420.0;
/// The shortest branch that has room for a label.
const LABELLED_BRANCH: f32 = 36.0;

/// The cards stand in the order given, which should put causes first. Indices that name nothing are ignored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cascade {
    pub cards: Vec<Rung>,
    /// The parent of each frame, which must come before it. The cards of a frame must follow each other.
    pub frames: Vec<Option<usize>>,
    /// Then a source stands level with the frame that it feeds, as it did with the folded card.
    pub frames_fold: bool,
    pub edges: Vec<Branch>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rung {
    pub height: f32,
    /// The innermost frame that holds the card.
    pub frame: Option<usize>,
    /// It stands in a column of its own on the left, if there is room for one. No edge may lead to it.
    pub is_source: bool,
}

/// Ends on the left side of a later card, or on the right side of an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Branch {
    pub from: usize,
    /// Edges from one card with the same number share a trunk. The lowest is the rightmost.
    pub trunk: u8,
    pub to: Port,
}

/// The widths of a drawing. Those of a folded one serve for the unfolded, in which little then moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spacing {
    /// Of the column of sources; zero if they stand in line with the rest.
    aside: f32,
    /// From a trunk to the card that it feeds.
    branch: f32,
    /// Where cards end, unless that leaves them too narrow.
    right: f32,
}

impl Spacing {
    /// The roomiest that fits, or else the tightest.
    pub fn fitting(graph: &Cascade, width: f32) -> Spacing {
        let roomy = [(224.0, 64.0), (224.0, 48.0), (200.0, LABELLED_BRANCH), (0.0, 48.0), (0.0, LABELLED_BRANCH)];
        let mut spacing = Spacing { aside: 0.0, branch: 0.0, right: 0.0 };
        for (aside, branch) in roomy.into_iter().chain([(0.0, 22.0), (0.0, 12.0)]) {
            spacing = Spacing { aside, branch, right: 0.0 };
            let narrowest = cascade(graph, spacing);
            let spare = width - narrowest.size.width;
            spacing.right = right_side(&narrowest) + spare.clamp(0.0, WIDEST_CARD - NARROWEST_CARD).floor();
            if spare >= 0.0 {
                break;
            }
        }
        spacing
    }

    pub fn has_room_for_labels(self) -> bool {
        self.branch >= LABELLED_BRANCH
    }
}

/// Lays a graph out from top to bottom. No height bears on any width.
pub fn cascade(graph: &Cascade, spacing: Spacing) -> Layout {
    let is_aside = |card: usize| spacing.aside > 0.0 && graph.cards[card].is_source;
    let is_known = |edge: &&Branch| edge.from.max(edge.to.card) < graph.cards.len() && !is_aside(edge.to.card);
    let mut outgoing = vec![Vec::new(); graph.cards.len()];
    graph.edges.iter().filter(is_known).for_each(|&edge| outgoing[edge.from].push(edge));
    let (sources, lines): (Vec<_>, Vec<_>) = (0..graph.cards.len()).partition(|&card| is_aside(card));

    let lanes: Vec<_> = sources.iter().flat_map(|&card| trunks(&outgoing[card]).map(move |it| (card, it))).collect();
    let pitch = (WIDEST_GUTTER / lanes.len() as f32).clamp(1.0, 8.0).floor();
    let gutter_end = spacing.aside + FIRST_TRUNK + pitch * lanes.len().saturating_sub(1) as f32;
    let left = if sources.is_empty() { 0.0 } else { gutter_end + spacing.branch };

    let mut stack = Stack { graph, spacing, left, layout: Layout::default(), open: Vec::new(), passing: Vec::new() };
    stack.layout.cards = vec![Rect::default(); graph.cards.len()];
    let mut tops = vec![0.0; graph.cards.len()];
    for &card in &lines {
        tops[card] = stack.add(card, &outgoing[card]);
    }
    stack.close_frames(0);
    let mut layout = stack.layout;
    let wish = |card: usize, edge: &Branch| match graph.frames_fold {
        true => tops[edge.to.card],
        false => layout.cards[edge.to.card].y + edge.to.y - (graph.cards[card].height / 2.0).floor(),
    };
    let first_target = |card: usize| outgoing[card].iter().map(|edge| wish(card, edge)).reduce(f32::min);
    let wishes = sources.iter().map(|&card| (card, first_target(card).unwrap_or(layout.size.height))).collect();
    place_aside(graph, spacing.aside, wishes, &mut layout);

    let right = right_side(&layout);
    let level = |edge: &Branch| layout.cards[edge.to.card].y + edge.to.y;
    let mut exits: Vec<f32> = Vec::new();
    for &(card, trunk) in &lanes {
        let (rect, is_own) = (layout.cards[card], |edge: &&Branch| edge.from == card && edge.trunk == trunk);
        let inside = |y: &f32| (rect.y + 10.0..=rect.bottom() - 10.0).contains(y);
        // A line that leaves at the level of another trunk's branch would seem to be that branch.
        let others = || graph.edges.iter().filter(is_known).filter(|edge| is_aside(edge.from) && !is_own(edge));
        let clearance =
            |y: f32| others().map(level).chain(exits.iter().copied()).map(|at| (at - y).abs()).fold(12.0, f32::min);
        let steps = (0..16).map(|step| rect.y + 14.0 + 4.0 * step as f32).filter(inside);
        let clearest = steps.max_by_key(|&y| (clearance(y) as i32, -(y - rect.y - rect.height / 2.0).abs() as i32));
        let exit = outgoing[card].iter().filter(is_own).map(level).find(inside).or(clearest);
        exits.push(exit.unwrap_or(rect.y + rect.height / 2.0));
    }
    let mut returns = Vec::new();
    let mut route = |edge: &Branch| {
        let (from, to, y) = (layout.cards[edge.from], layout.cards[edge.to.card], level(edge));
        if let Some(lane) = lanes.iter().position(|&lane| lane == (edge.from, edge.trunk)) {
            let x = gutter_end - pitch * lane as f32;
            return Route::through(&[(from.right(), exits[lane]), (x, exits[lane]), (x, y), (to.x, y)].map(point));
        }
        if edge.to.card > edge.from {
            let further_left = trunks(onward(&outgoing[edge.from])).filter(|&other| other > edge.trunk).count();
            let x = from.x + FIRST_TRUNK + BETWEEN_TRUNKS * further_left as f32;
            return Route::through(&[(x, from.bottom()), (x, y), (to.x, y)].map(point));
        }
        let known = returns.iter().position(|&trunk| trunk == (edge.from, edge.trunk));
        let lane = known.unwrap_or(returns.len());
        returns.extend(known.is_none().then_some((edge.from, edge.trunk)));
        let (x, exit) = (right + spacing.branch + BETWEEN_TRUNKS * lane as f32, from.bottom() - 7.0);
        Route::through(&[(from.right(), exit), (x, exit), (x, y), (to.right(), y)].map(point))
    };
    let edges: Vec<_> = graph.edges.iter().map(|it| if is_known(&it) { route(it) } else { Route::default() }).collect();
    let width = edges.iter().map(|route| route.bounds().right()).fold(right, f32::max);
    Layout { edges, size: Size { width, ..layout.size }, ..layout }
}

/// The cards that stand in line, as they are put one below the other.
struct Stack<'a> {
    graph: &'a Cascade,
    spacing: Spacing,
    left: f32,
    layout: Layout,
    /// Positions in the layout's frames, the outermost first.
    open: Vec<usize>,
    /// For each card whose trunks may still run, the rightmost of them and the last card that they feed.
    passing: Vec<(f32, usize)>,
}

impl Stack<'_> {
    /// Returns the top of the card, or of the outermost frame around it.
    fn add(&mut self, card: usize, outgoing: &[Branch]) -> f32 {
        while self.passing.pop_if(|&mut (_, last)| last < card).is_some() {}
        let parent = |&frame: &usize| self.graph.frames.get(frame).copied()?.filter(|&parent| parent < frame);
        let innermost = self.graph.cards[card].frame.filter(|&frame| frame < self.graph.frames.len());
        let mut frames: Vec<_> = std::iter::successors(innermost, parent).collect();
        frames.reverse();
        let kept =
            self.open.iter().zip(&frames).take_while(|&(&at, &frame)| self.layout.frames[at].frame == frame).count();
        self.close_frames(kept);
        if self.layout.size.height > 0.0 {
            self.layout.size.height += BETWEEN_CARDS;
        }
        for &frame in &frames[kept..] {
            let rect = Rect { x: self.indent(), y: self.layout.size.height, ..Rect::default() };
            self.open.push(self.layout.frames.len());
            self.layout.frames.push(PlacedFrame { frame, rect });
            self.layout.size.height += FRAME_HEADER;
        }
        let (x, y, height) = (self.indent(), self.layout.size.height, self.graph.cards[card].height);
        let width = (self.spacing.right - FRAME_PADDING * frames.len() as f32 - x).max(NARROWEST_CARD);
        self.layout.cards[card] = Rect { x, y, width, height };
        self.layout.size.height += height;
        self.widen_frame(x + width);
        if let Some(last) = onward(outgoing).map(|edge| edge.to.card).max() {
            let more = trunks(onward(outgoing)).count() - 1;
            self.passing.push((x + FIRST_TRUNK + BETWEEN_TRUNKS * more as f32, last));
        }
        self.open.first().map_or(y, |&frame| self.layout.frames[frame].rect.y)
    }

    fn indent(&self) -> f32 {
        let free = self.passing.last().map_or(self.left, |&(x, _)| x + self.spacing.branch);
        self.open.last().map_or(free, |&frame| free.max(self.layout.frames[frame].rect.x + FRAME_PADDING))
    }

    fn widen_frame(&mut self, to_hold: f32) {
        if let Some(&frame) = self.open.last() {
            let rect = &mut self.layout.frames[frame].rect;
            rect.width = rect.width.max(to_hold + FRAME_PADDING - rect.x);
        }
    }

    fn close_frames(&mut self, kept: usize) {
        while self.open.len() > kept
            && let Some(frame) = self.open.pop()
        {
            self.layout.size.height += FRAME_PADDING;
            let rect = &mut self.layout.frames[frame].rect;
            rect.height = self.layout.size.height - rect.y;
            let right = rect.right();
            self.widen_frame(right);
        }
    }
}

/// Each as near to the height that it wishes for as the others allow, and no lower than it must.
fn place_aside(graph: &Cascade, width: f32, mut wishes: Vec<(usize, f32)>, layout: &mut Layout) {
    wishes.order_by(|a, b| a.1.total_cmp(&b.1));
    let mut free = 0.0_f32;
    for &(card, wish) in &wishes {
        layout.cards[card] = Rect { x: 0.0, y: wish.max(free), width, height: graph.cards[card].height };
        free = layout.cards[card].bottom() + BETWEEN_CARDS;
    }
    let packed = wishes.iter().map(|&(card, _)| graph.cards[card].height + BETWEEN_CARDS).sum::<f32>() - BETWEEN_CARDS;
    layout.size.height = layout.size.height.max(packed);
    let mut floor = layout.size.height;
    for &(card, _) in wishes.iter().rev() {
        let rect = &mut layout.cards[card];
        rect.y = rect.y.min(floor - rect.height);
        floor = rect.y - BETWEEN_CARDS;
    }
}

fn onward(edges: &[Branch]) -> impl Iterator<Item = &Branch> {
    edges.iter().filter(|edge| edge.to.card > edge.from)
}

fn trunks<'a>(edges: impl IntoIterator<Item = &'a Branch>) -> impl Iterator<Item = u8> {
    let mut all: Vec<_> = edges.into_iter().map(|edge| edge.trunk).collect();
    all.order();
    all.dedup();
    all.into_iter()
}

fn right_side(layout: &Layout) -> f32 {
    layout.cards.iter().chain(layout.frames.iter().map(|frame| &frame.rect)).map(Rect::right).fold(0.0, f32::max)
}

fn point((x, y): (f32, f32)) -> Point {
    Point { x, y }
}
