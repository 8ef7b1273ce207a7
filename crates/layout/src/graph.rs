//! What is to be drawn. All lengths are in pixels.

use crate::Size;

/// Cards, the frames and bands that hold them, and the edges between them.
///
/// Everything is named by its index. An index that names nothing is ignored: such a card has no
/// frame or stands in the last band, and such an edge has an empty route.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// Where edges leave the choice open, cards keep this order.
    pub cards: Vec<Card>,
    pub frames: Vec<Frame>,
    /// How many horizontal strips there are. With none, all cards share one.
    pub bands: usize,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Card {
    pub width: f32,
    pub height: f32,
    /// The innermost frame that holds the card.
    pub frame: Option<usize>,
    pub band: usize,
}

/// A box around cards and other frames. It is drawn once in each band where it has cards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    /// Must come earlier in [`Graph::frames`], or else it is ignored. Frames nested more than 32 deep
    /// are not drawn.
    pub parent: Option<usize>,
    /// Room kept free in the top left corner, inside the frame's padding.
    pub label: Size,
}

/// A line from the right side of one card to the left side of another, or of the same.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Edge {
    pub from: Port,
    pub to: Port,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Port {
    pub card: usize,
    /// Distance from the top of the card.
    pub y: f32,
}
