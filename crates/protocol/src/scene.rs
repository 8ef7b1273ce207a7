//! A graph, folded and laid out. Lengths are CSS pixels at zoom 1, from the top left.

use serde::{Deserialize, Serialize};

use crate::{Action, EdgeKind, Prose, ResourceId, Switch, Tone};

/// The least. Among the causes, cards grow to hold their names.
pub const CARD_WIDTH: f32 = 236.0;

/// Holds the symbol, the caption (11 px) and the title (13 px, bold). Rows follow it, then a little padding.
pub const HEADER_HEIGHT: f32 = 46.0;

/// Holds a name (12 px, monospace) and a note (11 px). Edges meet a row at its middle.
pub const ROW_HEIGHT: f32 = 22.0;

/// The card of an edit holds a caption (11 px), then lines of text (12.5 px), then a little padding.
pub const CAPTION_HEIGHT: f32 = 26.0;
pub const LINE_HEIGHT: f32 = 18.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum View {
    #[default]
    Causes,
    AllResources,
    /// Of all the plans, whichever is asked.
    Units,
}

/// Names a card, or something that folds, for as long as the plan is loaded. It spells nothing of the plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FoldKey(pub u32, pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SceneSpec {
    pub view: View,
    /// What the user folded or unfolded, against how the view first opens. See [`SceneSpec::toggle`].
    pub toggled: Vec<FoldKey>,
    /// Unfolds whatever hides this instance, until it has a card of its own.
    pub show: Option<ResourceId>,
    /// A view opens with as much detail as fits in this.
    pub room: Room,
    pub only: Option<Lens>,
    /// Shows nothing but the way from the edits to this change or, in "All resources", its neighbours.
    pub path_to: Option<ResourceId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Room {
    pub width: u16,
    pub height: u16,
}

impl Default for Room {
    /// What the page has in a window of 1280 by 800.
    fn default() -> Room {
        Room { width: 970, height: 620 }
    }
}

/// A part of the causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lens {
    /// And what forces them.
    Replacements,
    /// The edges along which an unknown value travels, and their ends.
    Unknowns,
}

/// A graph as it is on the screen, to export.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub spec: SceneSpec,
    pub lit: Option<Focus>,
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
    /// Outer ones first.
    pub frames: Vec<Frame>,
    /// In reading order: the edits, then causes before their effects.
    pub cards: Vec<Card>,
    /// In drawing order: plain dependencies first.
    pub edges: Vec<Edge>,
    /// The kinds of edge that occur.
    pub legend: Vec<EdgeKind>,
    /// Those that would show something, and not everything.
    pub lenses: Vec<Lens>,
    /// Whether [`SceneSpec::path_to`] named a change.
    pub is_path: bool,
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

/// A module. Its label (11.5 px) goes in the top left corner, 12 px in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub rect: Rect,
    /// `module.app`, or `module.stack × 30` for several instances of a module.
    pub label: String,
    /// For someone else's module, its name and version.
    pub library: String,
    /// Folds the module into one card.
    pub fold: Option<FoldKey>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Look {
    /// One instance, or several with the same story: a caption over a title, then rows.
    #[default]
    Instances,
    /// Different blocks, such as a folded module: a title and a detail, over counts and a caption.
    Group,
    /// One cause or several: a caption and a detail, over text.
    Edit,
}

/// Its texts are cut to fit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The same in the next scene if the card is still there: keep the focus and the viewport by it.
    pub key: FoldKey,
    pub rect: Rect,
    pub look: Look,
    /// It holds nothing but tag-only updates and changes that change nothing, or is not from this change.
    pub is_quiet: bool,
    /// A unit will plan this only once others are applied.
    pub is_predicted: bool,
    /// It changes in the real plan, and not in the prediction that is drawn over it.
    pub is_gone: bool,
    /// The most harmful that it holds.
    pub action: Action,
    /// `-/+`, `+/-`, `~`
    pub symbol: String,
    /// The small line: `azurerm_key_vault_secret`, `9 subnets, 1 vpc`, `Edit 1`.
    pub caption: String,
    /// The bold line: `app × 12`.
    pub title: String,
    /// The name and version of someone else's module, or where an edit is written.
    pub detail: String,
    /// Uncut, for a tooltip and for screen readers: `module.secrets.azurerm_key_vault_secret.app[*]`.
    pub address: String,
    pub rows: Vec<Row>,
    /// `32 replace`, or where that is too long `32 -/+`.
    pub counts: Vec<(Action, String)>,
    /// Line by line.
    pub text: Vec<Prose>,
    /// How many instances it holds. Draw a stack if more than one.
    pub count: usize,
    /// What a click selects. If nothing, a click unfolds it.
    pub choice: Option<Focus>,
    pub has_error: bool,
    /// How many findings are about it, and the tone of the worst.
    pub findings: Option<(usize, Tone)>,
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
    /// `← id`: the attribute that feeds it, where the edge leaves from no row.
    pub source: String,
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
    /// The `d` of an SVG path. The arrowhead goes at its end.
    pub path: String,
    pub bounds: Rect,
    /// How many changes it leads to.
    pub count: usize,
    /// On an edge that leads to a group: where to write a count, and that of all the edges that it has joined by then.
    pub badge: Option<(Rect, usize)>,
}

/// What the user chose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Focus {
    Cause(usize),
    Finding(usize),
    Error(usize),
    /// In "Causes", what causes it and what it causes. In "All resources", what it needs and what needs it directly.
    Resource(ResourceId),
    /// What replacing it would touch.
    WhatIf(ResourceId),
    /// The changes that remain: those that go are left dim.
    Without(Vec<Switch>),
    /// On the map of units. It lights nothing, and opens that plan.
    Plan(usize),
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
