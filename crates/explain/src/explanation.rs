//! What the analysis finds out about a plan.
//!
//! A redacted plan stores it. So a field that is added to a stored type needs a default, and none may be renamed.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use whyplan_index::Doubt;
use whyplan_model::store::fields;
use whyplan_model::{Action, InstanceId, Path, PathSet, Prose, Span, Str, Value};

use crate::what::What;
use crate::{BlockGraph, Hop};

#[derive(Clone, Serialize, Deserialize)]
pub struct Explanation {
    pub edges: Vec<Edge>,
    /// One for each instance of the plan; that of a no-op is empty.
    #[serde(with = "crate::stored::sparse")]
    pub stories: Vec<Story>,
    /// The most harmful first. Every change belongs to at least one.
    pub causes: Vec<Cause>,
    /// Edits that the sources from before show, and that change nothing.
    pub idle_edits: Vec<IdleEdit>,
    /// One for each of the plan's outputs, in the same order.
    pub outputs: Vec<OutputStory>,
    /// The outermost calls of other people's modules.
    pub libraries: Vec<Library>,
    /// About the plan as a whole.
    pub warnings: Vec<Prose>,
    /// What could affect what, whether or not it does.
    #[serde(skip)]
    pub graph: BlockGraph,
    /// The changes, each after all that have an edge to it.
    pub order: Vec<InstanceId>,
    /// By resource type, the computed attributes that every update of that type in the plan turns unknown.
    pub(crate) recomputed: FxHashMap<Str, Vec<Str>>,
}

impl Explanation {
    pub fn story(&self, id: InstanceId) -> &Story {
        &self.stories[id.index()]
    }

    pub fn incoming(&self, id: InstanceId) -> impl Iterator<Item = &Edge> {
        self.story(id).incoming.iter().map(|&edge| &self.edges[edge])
    }

    /// Whether another change helps to bring this one about.
    pub fn is_led_to(&self, id: InstanceId) -> bool {
        self.incoming(id).any(|edge| edge.causal)
    }

    pub fn outgoing(&self, id: InstanceId) -> impl Iterator<Item = &Edge> {
        self.story(id).outgoing.iter().map(|&edge| &self.edges[edge])
    }
}

/// A change that travels from one attribute to another. Edges never form a cycle.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edge {
    pub from: InstanceId,
    /// Empty when it is the pending change as a whole that has the effect.
    pub from_path: Path,
    pub to: InstanceId,
    /// An attribute, or `depends_on`, `count`, `for_each` or `replace_triggered_by`.
    pub to_path: Path,
    pub kind: EdgeKind,
    pub evidence: Evidence,
    /// The locals, inputs and outputs passed through, from cause to effect.
    pub route: Rc<[Hop]>,
    /// The expression at which it arrives.
    pub span: Option<Span>,
    /// False for a value that flows into something new, which would be created whatever that value did.
    pub causal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum EdgeKind {
    Replacement,
    Trigger,
    Deferral,
    Unknown,
    Value,
}

impl EdgeKind {
    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        match self {
            EdgeKind::Replacement => "replacement",
            EdgeKind::Trigger => "trigger",
            EdgeKind::Deferral => "deferral",
            EdgeKind::Unknown => "unknown",
            EdgeKind::Value => "value",
        }
    }
}

/// The strongest first. All but `Proven` are inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Evidence {
    /// A chain of references between exactly these two instances.
    Proven,
    /// The old value downstream holds the old value upstream.
    MatchingValue,
    /// A reference leads there, but the instance, attribute or branch is not certain.
    Reference,
    /// The state's dependencies, the plan's relevant attributes, or names.
    Hint,
}

impl Evidence {
    pub fn is_proven(self) -> bool {
        self == Evidence::Proven
    }

    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        if self.is_proven() { "proven" } else { "inferred" }
    }
}

/// Why one instance changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Story {
    /// Positions in [`Explanation::edges`].
    pub incoming: Vec<usize>,
    pub outgoing: Vec<usize>,
    /// The changing instances at which the chains that end here begin, in order.
    pub roots: Rc<[InstanceId]>,
    /// Positions in [`Explanation::causes`], in order.
    pub causes: Vec<usize>,
    /// Set if a chain begins here.
    pub origin: Option<Origin>,
    /// The leaves that an edit changes. One with two causes stands here twice.
    pub edits: Vec<Edit>,
    /// For an instance that comes or goes, the way from the edit to its `count` or `for_each`.
    pub route: Rc<[Hop]>,
    /// The position in [`Explanation::causes`] of its origin, unless that lies in its edits.
    pub event: Option<usize>,
    /// The attributes that force the replacement.
    pub forces: PathSet,
    /// The input does not name them, so `forces` are the likely ones.
    pub forces_inferred: bool,
    /// An update whose unknown values will all come back as they were, or a read; it leads only to more of its kind.
    pub changes_nothing: bool,
    /// Of the unknown arguments that force its replacement. None if it is plainly forced by something else.
    pub forcing_outcome: Option<crate::Outcome>,
    /// What the input cannot settle, and which input would.
    pub doubts: Vec<Prose>,
    /// `doubts`, before they have words.
    #[serde(skip)]
    pub(crate) unsettled: Vec<Doubt>,
    /// Causes that begin here besides `event`, such as an edit of `depends_on`.
    pub further_causes: Vec<usize>,
    /// Those of `causes` that force its replacement, in order.
    pub forcing_causes: Vec<usize>,
}

/// Why a chain begins at an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Origin {
    /// See [`Story::edits`].
    Edited,
    /// Its edits undo changes made outside Terraform.
    Drifted,
    /// Created again after it was deleted outside Terraform.
    Vanished,
    Added,
    /// Gone from the configuration, or out of its `count` or `for_each`.
    Removed,
    /// The plan destroys everything.
    DestroyPlan,
    Forgotten,
    Tainted,
    Requested,
    Deposed,
    /// A data source in a `check` block.
    Checked,
    /// The input does not show what set it off. See [`Story::doubts`].
    Unsettled,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub path: Path,
    pub before: Value,
    pub after: Value,
    pub forces: bool,
    pub span: Option<Span>,
    /// The variables, locals and inputs from the edit to the argument.
    pub route: Rc<[Hop]>,
    /// A position in [`Explanation::causes`].
    pub cause: usize,
}

/// One edit or event, as far as can be told, and all that follows from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub origin: Origin,
    /// A few words: "`tags.team` changed on the key vault".
    pub title: Prose,
    /// A sentence or two.
    pub detail: Prose,
    /// The variable, local or argument of a call that was edited.
    pub setting: Option<Hop>,
    pub roots: Vec<InstanceId>,
    /// The roots and everything they cause, in order.
    pub changes: Vec<InstanceId>,
    /// One for each of `changes`.
    pub effects: Vec<Effect>,
    /// What was edited, the best guess first, spelt from the root module: `var.azs`, `module.db.var.port`.
    #[serde(serialize_with = "fields::code")]
    pub names: Vec<String>,
    /// The edited text in the new sources, the most telling first. It is empty where text was removed.
    pub at: Vec<Span>,
    /// The text that stood there in the sources from before.
    pub was: Vec<Span>,
    pub evidence: Proof,
    /// Other edits that would fit as well, the likeliest first.
    pub rivals: Vec<Rival>,
    /// Set if the sources from before show that no edit explains it.
    pub outside: Option<Outside>,
    /// If it is an edit in another unit: its title there.
    #[serde(default)]
    pub upstream_edit: Option<Prose>,
    #[serde(with = "crate::stored::what")]
    pub(crate) what: What,
    /// How to take it back: see [`crate::edits::Draft`]. Both are empty if that is not known.
    #[serde(skip)]
    pub(crate) differences: Vec<usize>,
    #[serde(skip)]
    pub(crate) old_values: Vec<crate::what::OldValue>,
}

impl Cause {
    /// Whether it is a difference from the sources before.
    pub fn is_in_sources(&self) -> bool {
        !self.differences.is_empty()
    }

    /// The place of a replayed edit of one literal, and the value that it had.
    pub fn old_literal(&self) -> Option<(Span, &whyplan_model::Value)> {
        use crate::what::{OldPlace, OldValue};
        let [OldValue { place: OldPlace::Written(span), patch: whyplan_lang::Patch::Replace(old) }] =
            &self.old_values[..]
        else {
            return None;
        };
        Some((*span, old.as_literal().filter(|_| self.evidence == Proof::Replayed)?))
    }

    /// For a cause that turned out to lie in another unit.
    pub fn forget_edit(&mut self) {
        (self.what, self.differences, self.old_values) = (What::Unnamed, Vec::new(), Vec::new());
    }

    /// The sources from before show a block or a call under another name.
    pub fn is_proven_rename(&self) -> bool {
        matches!(self.what, What::Renamed) && self.evidence == Proof::Proven
    }
}

/// What a cause does to one change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    /// A replacement counts as an update for a cause that does not force it.
    pub action: Action,
    /// Another cause leads to this change too.
    pub is_shared: bool,
}

/// How sure it is that a cause names what happened, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Proof {
    /// The two sources show the edit, or Terraform states the reason.
    Proven,
    /// An old value was worked out, and gives back the old state.
    Replayed,
    Inferred,
}

impl Proof {
    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        match self {
            Proof::Proven => "proven",
            Proof::Replayed => "replayed",
            Proof::Inferred => "inferred",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rival {
    #[serde(serialize_with = "fields::code")]
    pub name: String,
    pub at: Option<Span>,
}

/// The likely reason for changes that no edit explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outside {
    Drift,
    /// A data source gives a new answer.
    Lookup,
    ProviderUpgrade,
    /// An earlier change of the sources was never applied.
    Unapplied,
    /// The base has an edit that the branch lacks, so this plan would undo it.
    Behind,
    /// A taint, a flag such as `-replace`, or a function that gives a new result in every plan.
    Run,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IdleEdit {
    #[serde(serialize_with = "fields::code")]
    pub name: String,
    pub title: Prose,
    pub at: Vec<Span>,
    pub was: Vec<Span>,
}

/// A module that is someone else's, whose inside is no place for a fix.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Library {
    /// As [`whyplan_model::Address::module_call`] spells it.
    pub call: String,
    /// Masked.
    #[serde(serialize_with = "fields::label")]
    pub source: String,
    #[serde(serialize_with = "fields::label")]
    pub version: Option<String>,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OutputStory {
    /// The changing attributes that the output reads.
    pub sources: Vec<(InstanceId, Path, Evidence)>,
    pub roots: Vec<InstanceId>,
    /// The edit that it is made from, if the sources from before show one that reaches it past every resource.
    pub edit: Option<IdleEdit>,
    /// Empty for an output that does not change.
    pub why: Prose,
}

/// One sentence of a chain.
#[derive(Clone, Debug)]
pub struct ChainStep {
    /// The instance that the sentence is about.
    pub instance: InstanceId,
    pub text: Prose,
    /// The position in [`Explanation::edges`] of the edge that it tells, if it tells one.
    pub edge: Option<usize>,
    /// For an inferred step, on what grounds, and which input would prove it.
    pub inferred: Option<Prose>,
    pub route: Rc<[Hop]>,
    pub span: Option<Span>,
}

/// An argument that reads an attribute of another instance, whether or not either changes.
#[derive(Clone, Debug)]
pub struct Reading {
    pub from: InstanceId,
    pub from_path: Path,
    pub to: InstanceId,
    pub to_path: Path,
    pub evidence: Evidence,
    pub span: Option<Span>,
}

/// What replacing an instance would touch.
#[derive(Clone, Debug)]
pub struct WhatIf {
    /// Arguments that would turn unknown, and reads that would be put off, nearest first.
    pub touched: Vec<Touched>,
    pub summary: Prose,
    /// What cannot be known without the provider, or from this input.
    pub caveats: Vec<Prose>,
}

#[derive(Clone, Debug)]
pub struct Touched {
    pub reading: Reading,
    /// `Unknown`, `Deferral` or `Trigger`.
    pub kind: EdgeKind,
    /// Only if the provider also replaces something in between.
    pub conditional: bool,
    /// Whether it would replace the reader. None if the provider's table does not tell.
    pub replaces: Option<bool>,
}

/// What becomes of the changes that lead back to what is switched off, each in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Without {
    pub gone: Vec<InstanceId>,
    /// Replacements that turn into updates.
    pub updated: Vec<InstanceId>,
    /// Something else causes them too.
    pub stays: Vec<InstanceId>,
    /// The planner worked it out. Otherwise it follows from the edges, and is inferred.
    pub is_predicted: bool,
}

/// What to switch off, to see which changes go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Switch {
    /// A position in [`Explanation::causes`].
    Cause(usize),
    /// A position in [`Explanation::edges`].
    Edge(usize),
}
