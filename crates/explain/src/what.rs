//! What an edit did, before it has words, and how it is taken back.

use whyplan_model::{Path, Span, Str, Value};

use crate::Origin;

/// Takes back an edit that was replayed.
#[derive(Clone)]
pub(crate) struct OldValue {
    pub place: OldPlace,
    pub patch: whyplan_lang::Patch,
}

#[derive(Clone)]
pub(crate) enum OldPlace {
    Written(Span),
    /// In a root variable whose value no source writes: the positions that lead there from part to part.
    Given(Str, Vec<usize>),
}

impl std::fmt::Debug for OldValue {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("OldValue(..)")
    }
}

/// What happened.
#[derive(Clone, Debug)]
pub(crate) enum What {
    /// Parts of the first name changed in these ways.
    Altered(Vec<Alteration>),
    /// The first name probably changed, but it is not known from what.
    Suspected,
    /// The same words turn into the same, wherever they are written. With `attribute`, that is in no other.
    Substituted { old: Value, new: Value, attribute: Option<Str> },
    /// Only the changes themselves can be told.
    Unnamed,
    /// A module call has another version or source, or its vendored copy another content.
    Upgraded { versions: Option<(Str, Str)> },
    /// Something inside someone else's module changes, and nothing that it is given is seen to.
    InsideLibrary,
    /// The second name became the first.
    Renamed,
    /// The named blocks and calls are new, or gone.
    Blocks { are_added: bool },
    /// The named data source or file gives another result.
    Reread,
    /// Terraform states the reason.
    Event(Origin),
}

/// One difference inside a variable, local or argument.
#[derive(Clone, Debug)]
pub(crate) struct Alteration {
    pub path: Path,
    /// None where it is not written, and unknown where it is no constant.
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// It is an item that the list at `path` gains or loses.
    pub is_item: bool,
}
