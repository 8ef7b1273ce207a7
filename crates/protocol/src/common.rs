//! What several answers share.

use serde::{Deserialize, Serialize};

/// An instance in one plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ResourceId(pub u32);

/// Enough to list an instance and to select it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub id: ResourceId,
    pub address: String,
    pub action: Action,
    /// Unlike [`Action::symbol`], it tells `+/-` from `-/+`.
    pub symbol: String,
}

/// The most harmful first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Action {
    Delete,
    Replace,
    Unrecognised,
    Forget,
    Invoke,
    Update,
    Create,
    Read,
    #[default]
    NoOp,
}

impl Action {
    pub const ALL: [Action; 9] = [
        Action::Delete,
        Action::Replace,
        Action::Unrecognised,
        Action::Forget,
        Action::Invoke,
        Action::Update,
        Action::Create,
        Action::Read,
        Action::NoOp,
    ];

    /// For a count ("14 replace"), a filter or a CSS class.
    pub fn name(self) -> &'static str {
        match self {
            Action::Delete => "delete",
            Action::Replace => "replace",
            Action::Unrecognised => "unrecognised",
            Action::Forget => "forget",
            Action::Invoke => "invoke",
            Action::Update => "update",
            Action::Create => "create",
            Action::Read => "read",
            Action::NoOp => "no-op",
        }
    }

    /// As in Terraform's plan text.
    pub fn symbol(self) -> &'static str {
        match self {
            Action::Delete => "-",
            Action::Replace => "-/+",
            Action::Unrecognised => "?",
            Action::Forget => ".",
            Action::Invoke => ">",
            Action::Update => "~",
            Action::Create => "+",
            Action::Read => "<=",
            Action::NoOp => "=",
        }
    }
}

/// `3,286`
pub fn number(count: usize) -> String {
    whyplan_model::counted(count, "").split(' ').next().unwrap_or_default().to_owned()
}

/// Counts by action, the most harmful first, with no zeros.
pub type Tally = Vec<(Action, usize)>;

/// The first few of a list that may be long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capped<T> {
    pub items: Vec<T>,
    /// How many follow them.
    pub more: usize,
}

impl<T> Capped<T> {
    /// Shows the first `most`, and only counts the rest.
    pub fn new<S>(all: impl IntoIterator<Item = S>, most: usize, show: impl FnMut(S) -> T) -> Capped<T> {
        let mut all = all.into_iter();
        let items = all.by_ref().take(most).map(show).collect();
        Capped { items, more: all.count() }
    }

    pub fn total(&self) -> usize {
        self.items.len() + self.more
    }
}

impl<T> Default for Capped<T> {
    fn default() -> Capped<T> {
        Capped { items: Vec::new(), more: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum EdgeKind {
    Replacement,
    Trigger,
    Deferral,
    Unknown,
    Value,
    /// From a cause to what it adds, removes or replaces outright.
    Event,
    /// One of the dependencies that an error names as a cycle.
    Cycle,
    /// Along which no change travels.
    Dependency,
}

impl EdgeKind {
    /// As in the JSON report; for a CSS class or a `data-kind`.
    pub fn name(self) -> &'static str {
        match self {
            EdgeKind::Replacement => "replacement",
            EdgeKind::Trigger => "trigger",
            EdgeKind::Deferral => "deferral",
            EdgeKind::Unknown => "unknown",
            EdgeKind::Value => "value",
            EdgeKind::Event => "event",
            EdgeKind::Cycle => "cycle",
            EdgeKind::Dependency => "dependency",
        }
    }

    pub fn legend(self) -> &'static str {
        match self {
            EdgeKind::Replacement => "forces replacement",
            EdgeKind::Trigger => "triggers replacement",
            EdgeKind::Deferral => "defers a read",
            EdgeKind::Unknown => "becomes unknown",
            EdgeKind::Value => "new value",
            EdgeKind::Event => "brings about",
            EdgeKind::Cycle => "cycle",
            EdgeKind::Dependency => "depends on",
        }
    }
}

/// How alarming a banner or a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tone {
    Danger,
    Warning,
    Note,
}

/// Bytes of a source file or a paste. Show the label, and hand the whole back to get an [`crate::Excerpt`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// `modules/secrets/main.tf:9`
    pub label: String,
    pub document: u32,
    pub start: usize,
    pub end: usize,
}
