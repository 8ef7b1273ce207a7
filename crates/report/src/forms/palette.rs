//! The page's light colours and line styles, for the pictures.

use whyplan_protocol::{Action, EdgeKind};

pub const INK: &str = "#1b2028";
pub const MUTED: &str = "#59626f";
const RED: &str = "#c4241f";
const AMBER: &str = "#8f5a00";
const TEAL: &str = "#07707a";
const VIOLET: &str = "#6c3fd6";
const GREEN: &str = "#15712f";
const PINK: &str = "#b21f76";

pub fn of_action(action: Action) -> &'static str {
    match action {
        Action::Delete | Action::Replace => RED,
        Action::Update => AMBER,
        Action::Create => GREEN,
        Action::Read => TEAL,
        Action::Forget => VIOLET,
        Action::Unrecognised | Action::Invoke => PINK,
        Action::NoOp => MUTED,
    }
}

pub struct Stroke {
    pub colour: &'static str,
    pub width: f32,
    pub dashes: &'static str,
}

pub fn of_edge(kind: EdgeKind) -> Stroke {
    let (colour, width, dashes) = match kind {
        EdgeKind::Replacement => (RED, 2.6, "none"),
        EdgeKind::Trigger => (PINK, 2.2, "10 3 2 3"),
        EdgeKind::Deferral => (TEAL, 2.0, "2 3"),
        EdgeKind::Unknown => (VIOLET, 1.8, "7 4"),
        EdgeKind::Value => (AMBER, 1.6, "none"),
        EdgeKind::Event => ("#1f5adb", 2.0, "none"),
        EdgeKind::Cycle => (RED, 2.2, "4 4"),
        EdgeKind::Dependency => (MUTED, 0.8, "none"),
    };
    Stroke { colour, width, dashes }
}
