//! A graph, folded and laid out. Lengths are CSS pixels at zoom 1, from the top left.

use serde::{Deserialize, Serialize};

use crate::{Action, EdgeKind, Prose, ResourceId, Switch, Tone};

pub const CARD_WIDTH: f32 = 248.0;

/// Holds the symbol, the caption (11 px) and the title (13 px, bold). Rows follow it, then a little padding.
pub const HEADER_HEIGHT: f32 = 52.0;

/// Holds a name (12 px, monospace) and a note (11 px). Edges meet a row at its middle.
pub const ROW_HEIGHT: f32 = 24.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum View {
    #[default]
    Causes,
    AllResources,
}

/// Names a card, or something that folds, for as long as the plan is loaded. It spells nothing of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FoldKey(pub u32, pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SceneSpec {
    pub view: View,
    /// What the user folded or unfolded, against how the view first opens. See [`SceneSpec::toggle`].
    pub toggled: Vec<FoldKey>,
    /// Unfolds whatever hides this instance, until it has a card of its own.
    pub show: Option<ResourceId>,
}

impl SceneSpec {
    /// Acts on any `fold` or `unfold` key of the scene. Ask for the scene again afterwards.
    pub fn toggle(&mut self, key: FoldKey) {
        match self.toggled.iter().position(|&each| each == key) {
            Some(position) => drop(self.toggled.remove(position)),
            None => self.toggled.push(key),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// The spec to keep: that of the request, with `show` turned into toggles.
    pub spec: SceneSpec,
    /// Everything lies within these, with no margin.
    pub width: f32,
    pub height: f32,
    pub bands: Vec<Band>,
    /// Outer ones first.
    pub frames: Vec<Frame>,
    /// In reading order: band by band, causes before their effects.
    pub cards: Vec<Card>,
    /// In drawing order: plain dependencies first.
    pub edges: Vec<Edge>,
    /// The kinds of edge that occur.
    pub legend: Vec<EdgeKind>,
    /// What to say if there are no cards.
    pub empty: Option<Prose>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// The strip that holds a cause. Its label (11 px) goes in the top left corner, which is free for 20 px down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub rect: Rect,
    /// `Cause 1`
    pub label: String,
    /// A [`crate::Cause::id`].
    pub cause: Option<usize>,
}

/// A module. Its label (11 px) goes in the top left corner, 12 px in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub rect: Rect,
    /// `module.app`, or `module.stack × 30` for several instances of a module.
    pub label: String,
    /// Folds the module into one card.
    pub fold: Option<FoldKey>,
}

/// One instance, several with the same story, or a folded module. Its texts are cut to fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The same in the next scene if the card is still there: keep the focus and the viewport by it.
    pub key: FoldKey,
    pub rect: Rect,
    /// The most harmful that it holds.
    pub action: Action,
    /// `-/+`, `+/-`, `~`
    pub symbol: String,
    /// The small line: `azurerm_key_vault_secret`.
    pub caption: String,
    /// The bold line: `app × 12`.
    pub title: String,
    /// Uncut, for a tooltip and for screen readers: `module.secrets.azurerm_key_vault_secret.app[*]`.
    pub address: String,
    pub rows: Vec<Row>,
    /// How many instances it holds. Draw a stack if more than one.
    pub count: usize,
    /// The first of them, to open in the inspector.
    pub resource: ResourceId,
    /// Whether it stands for different blocks, as a folded module does. A click should unfold it, not select it.
    pub is_group: bool,
    pub has_error: bool,
    /// The tone of the worst finding about it.
    pub finding: Option<Tone>,
    /// Splits it into smaller cards.
    pub unfold: Option<FoldKey>,
    /// Joins it again with those that it was split from.
    pub fold: Option<FoldKey>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// `key_vault_id`
    pub name: String,
    /// The name, uncut.
    pub path: String,
    /// `forces`, `unknown`, `changed`, `read at apply`
    pub note: String,
    /// The note has the colour of this kind of edge; `Dependency` is grey.
    pub kind: EdgeKind,
}

/// All the links of one kind between two rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// Positions in [`Scene::cards`].
    pub from: usize,
    pub to: usize,
    /// Empty where it meets the card as a whole.
    pub from_attribute: String,
    pub to_attribute: String,
    pub kind: EdgeKind,
    /// Whether any of its links is less than proven.
    pub inferred: bool,
    /// The `d` of an SVG path. It ends on the left side of a card, heading right: the arrowhead goes there.
    pub path: String,
    pub bounds: Rect,
}

/// What the user chose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Focus {
    Cause(usize),
    Finding(usize),
    Error(usize),
    /// In "Causes", what causes it and what it causes. In "All resources", what it needs and what needs it.
    Resource(ResourceId),
    /// What replacing it would touch.
    WhatIf(ResourceId),
    /// The changes that remain: those that go are left dim.
    Without(Vec<Switch>),
}

/// Positions in the scene, in order. Dim whatever is in neither `cards` nor `edges`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Highlight {
    pub cards: Vec<usize>,
    pub edges: Vec<usize>,
    /// The card to bring into view; for a resource, the one that holds it.
    pub anchor: Option<usize>,
    /// For a resource, those of `cards` that it needs and those that need it.
    pub upstream: Vec<usize>,
    pub downstream: Vec<usize>,
}
