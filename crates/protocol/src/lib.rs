//! The messages between the page and its worker.
//!
//! The page holds no analysis: every text here is already masked and worded, and every scene laid out. Only
//! [`Revealed`] ever holds a secret. No text is markup.
//!
//! The page keeps what the user chose (plan, view, folds, selection) and sends it with each question, so an answer
//! depends only on its request and the loaded files. Files travel apart from these messages: see [`wire`].
//! Numbers that name something ([`ResourceId`], causes, findings, links) last until files are loaded or added.

mod common;
mod console;
mod diff;
mod export;
mod files;
mod inspector;
mod overview;
mod preview;
mod scene;
mod table;
mod timeline;
mod trial;
pub mod wire;
pub mod words;

pub use common::{Action, Capped, EdgeKind, Place, Resource, ResourceId, Tally, Tone, number};
pub use console::{Evaluation, Pointed, Term, UnknownPart};
pub use diff::{Diff, DiffEntry, Forces, Piece, Revealed, SecretChange, SecretId, Shape, Sign, TextLine, WholeDiff};
pub use export::{Export, Format};
pub use files::{FileGroup, FileRow, MOST_UNDONE, Notice, Rearrangement, Remedy};
pub use inspector::{
    Excerpt, ExcerptLine, Fate, Flags, Hop, Inspector, Link, Neighbours, Related, Siblings, Step, Switch, Touched,
    WhatIf, Without,
};
pub use overview::{
    Banner, Cause, Drift, Finding, Fix, IdleEdit, Output, Overview, PlanError, PlanTab, Relocation, Stop,
};
pub use preview::{Outcome, Preview, PreviewPiece};
pub use scene::{
    CAPTION_HEIGHT, CARD_WIDTH, Card, Edge, Focus, FoldKey, Frame, HEADER_HEIGHT, Highlight, LINE_HEIGHT, Lens, Look,
    Picture, ROW_HEIGHT, Rect, Room, Row, Scene, SceneSpec, View,
};
use serde::{Deserialize, Serialize};
pub use table::{Column, Facet, Facets, SearchResults, TablePage, TableQuery, TableRow};
pub use timeline::{ApplyOrder, ComparedGroup, ComparedRow, Comparison, Operation, OrderNote, OrderStep, Wave};
pub use trial::{Difference, Supposition, Trial};
pub use whyplan_model::{Part, Prose};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// A position in [`Overview::plans`].
    pub plan: usize,
    pub question: Question,
}

/// Each is answered by the [`Response`] of the same name, or by [`Response::Failed`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    Overview,
    Scene(SceneSpec),
    /// The spec must be that of the scene on the screen, [`Scene::spec`].
    Highlight(SceneSpec, Focus),
    Table(TableQuery),
    /// Words that must all be in an address, in any case.
    Search(String),
    Inspector(ResourceId),
    /// The inspector's diffs, with what they cut.
    WholeDiff(ResourceId),
    /// Only on the user's click.
    Reveal(ResourceId, SecretId),
    RevealSource(Place),
    RevealValue {
        module: String,
        expression: String,
    },
    Excerpt(Place),
    /// What can be pointed at in that excerpt.
    Terms(Place),
    /// The expression of a term.
    /// The instance that the user came from is listed first.
    Pointed(Place, Option<ResourceId>),
    /// The addresses of the module instances in which an expression can be evaluated.
    Modules,
    Evaluation {
        module: String,
        expression: String,
    },
    /// Apart from the inspector, which need not wait for it.
    Neighbours(ResourceId),
    WhatIf(ResourceId),
    Without(Vec<Switch>),
    ApplyOrder,
    /// With this earlier plan, such as [`PlanTab::follows`].
    Comparison(usize),
    Files,
    /// A picture shows the scene given, or else the first one. The other formats disregard it.
    Export(Format, Option<Picture>, whyplan_model::store::Values),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Overview(Box<Overview>),
    Scene(Scene),
    Highlight(Highlight),
    Table(TablePage),
    Search(SearchResults),
    Inspector(Box<Inspector>),
    WholeDiff(WholeDiff),
    Reveal(Revealed),
    Excerpt(Excerpt),
    Terms(Vec<Term>),
    Pointed(Pointed),
    Modules(Vec<String>),
    Evaluation(Evaluation),
    Neighbours(Neighbours),
    WhatIf(WhatIf),
    Without(Without),
    ApplyOrder(ApplyOrder),
    Comparison(Comparison),
    Files(Vec<FileGroup>),
    Export(Export),
    /// The request names something that is not loaded, or asks for what this input cannot give.
    Failed(Prose),
}

/// How far the worker is with the files that it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// With the percentage of the input that has been read.
    Reading(u8),
    Explaining,
    Checking,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Stage::Reading(_) => "Reading the files",
            Stage::Explaining => "Following the causes",
            Stage::Checking => "Looking for traps",
        }
    }

    /// Roughly how much of the work is done.
    pub fn percent(self) -> u8 {
        match self {
            Stage::Reading(read) => read.min(100) / 10 * 6,
            Stage::Explaining => 60,
            Stage::Checking => 85,
        }
    }
}
