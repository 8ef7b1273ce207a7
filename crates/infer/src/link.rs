//! What a search finds.

use std::rc::Rc;

use whyplan_lang::Hop;
use whyplan_model::{InstanceId, Path, Span};

/// A change upstream that arrives at an attribute of the instance that was searched.
#[derive(Clone)]
pub struct Link {
    pub from: InstanceId,
    pub from_path: Path,
    pub to_path: Path,
    pub is_unknown: bool,
    pub basis: Basis,
    /// The references lead to exactly this attribute of this instance, past no condition and nothing hidden.
    pub is_followed: bool,
    pub route: Rc<[Hop]>,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// A reference, which nothing else competes with.
    OnlyReference,
    /// The old value downstream holds the old value upstream.
    MatchingValue,
    /// A reference, but the instance, attribute or branch is not certain.
    Reference,
    /// The state's dependencies, the plan's relevant attributes, or names.
    Hint,
}
