//! Trying a change: what the user supposes, and how its prediction differs from the real plan.

use serde::{Deserialize, Serialize};

use crate::{Capped, Place, Prose, Tone};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Supposition {
    /// Shows a file in the editor.
    Open(Place),
    /// The whole text of the editor.
    Typed(String),
    /// The patch of a finding of the real plan.
    Fix(usize),
    /// A cause of the real plan, with its old text put back.
    TakeBack(usize),
    /// The same, with this text in place of the edited one.
    Rewrite(usize, String),
    /// A resource of the real plan, as with `-replace`.
    Replace(crate::ResourceId),
    Undo,
    /// Back to the real plan.
    End,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Of the file in the editor.
    pub name: String,
    /// Masked as in the source view.
    pub text: String,
    /// Where the caret belongs.
    pub line: usize,
    /// Questions are now answered about a prediction.
    pub is_predicted: bool,
    pub summary: Prose,
    pub differences: Vec<Difference>,
    /// Each with its line, if that is in this file.
    pub errors: Vec<(Option<usize>, Prose)>,
    pub patch: Option<String>,
    pub can_undo: bool,
}

/// Instances that differ from the real plan in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub title: String,
    pub tone: Option<Tone>,
    pub addresses: Capped<String>,
}
