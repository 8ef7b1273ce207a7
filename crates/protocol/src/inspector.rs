//! The right panel, and what it opens.

use serde::{Deserialize, Serialize};

use crate::{Capped, DiffEntry, EdgeKind, Finding, Piece, Place, PlanError, Prose, Resource, ResourceId, Tally};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspector {
    pub resource: Resource,
    /// `destroy, then create`
    pub action_label: String,
    /// Set if other instances have the same story: "1 of 12".
    pub siblings: Option<Siblings>,
    /// Root first. Empty for an instance that nothing happens to.
    pub chain: Vec<Step>,
    /// What the input cannot settle, and which input would.
    pub doubts: Vec<Prose>,
    /// The [`crate::Cause::id`]s that it belongs to.
    pub causes: Vec<usize>,
    /// The changes that it causes directly.
    pub effects: Capped<Resource>,
    pub diff: Vec<DiffEntry>,
    /// What changed outside Terraform. Nothing in it can be revealed.
    pub drift: Vec<DiffEntry>,
    pub findings: Vec<Finding>,
    pub errors: Vec<PlanError>,
    /// None if a key of its address is masked, so that no flag could name it.
    pub flags: Option<Flags>,
    /// Its lines in a paste.
    pub pasted_at: Option<Place>,
    /// Its block in the sources.
    pub declared_at: Option<Place>,
    /// If that is someone else's module: its name and version, and where it is called.
    pub library: Option<Hop>,
}

/// The ends wrap round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Siblings {
    /// From 1.
    pub position: usize,
    pub count: usize,
    pub previous: ResourceId,
    pub next: ResourceId,
}

/// One sentence of a chain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Its place in the chain, from 1. The middle of a very long chain is one step that says how much it skips.
    pub number: usize,
    /// The instance that the sentence is about.
    pub resource: ResourceId,
    pub text: Prose,
    pub link: Option<Link>,
    /// If it is inferred: on what grounds, and which input would prove it.
    pub inferred: Option<Prose>,
    /// The locals, inputs and outputs passed through, from cause to effect.
    pub route: Vec<Hop>,
    pub place: Option<Place>,
}

/// The edge that a step tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// For [`Switch::Link`].
    pub id: usize,
    pub kind: EdgeKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hop {
    /// `local.cfg`, `module.app.var.vpc_id`
    pub name: String,
    pub place: Option<Place>,
}

/// Direct dependencies, whether or not a change travels along them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Neighbours {
    pub needs: Related,
    pub needed_by: Related,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Related {
    pub instances: Capped<Resource>,
    /// The input relates these to its block, and does not say which instance to which.
    pub blocks: Capped<String>,
}

/// Quoted for a POSIX shell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flags {
    pub target: String,
    /// None for a data source, and for what the plan creates, destroys or forgets.
    pub replace: Option<String>,
}

/// The lines around a [`Place`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The file's name.
    pub name: String,
    pub lines: Vec<ExcerptLine>,
    /// Something in them is masked, and the worker has it.
    pub can_reveal: bool,
    /// An edit of the file can be tried.
    pub can_edit: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExcerptLine {
    pub number: usize,
    pub pieces: Vec<Piece>,
}

/// What replacing an instance would touch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    pub summary: Prose,
    /// Nearest first.
    pub touched: Capped<Touched>,
    /// What cannot be known without the provider, or from this input.
    pub caveats: Vec<Prose>,
    /// Whether [`crate::Supposition::Replace`] can show the whole plan.
    pub can_try: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touched {
    pub resource: Resource,
    pub kind: EdgeKind,
    /// "`subnet_id` would turn unknown, through `aws_subnet.a.id`."
    pub how: Prose,
    pub place: Option<Place>,
}

/// Something to switch off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Switch {
    /// A [`crate::Cause::id`].
    Cause(usize),
    /// A [`Link::id`]. The same line of configuration is switched off for all instances.
    Link(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Without {
    /// "14 of 20 changes go."
    pub summary: Prose,
    pub gone: Fate,
    /// Replacements that turn into updates.
    pub updated: Fate,
    /// Those that something else causes too, and then all the others.
    pub stays: Fate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fate {
    /// By what the plan does now.
    pub tally: Tally,
    pub resources: Capped<Resource>,
}
