//! Files to copy or save.

use serde::{Deserialize, Serialize};

use crate::Prose;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Text,
    Markdown,
    Json,
    Svg,
    Mermaid,
    /// A plan JSON to attach to a public bug report.
    RedactedPlan,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub file_name: String,
    pub media_type: String,
    pub text: String,
    /// For a redacted plan, what of the original is still in it: show this before saving.
    pub remaining: Vec<Prose>,
    /// Some values are of a type that nothing vouches for.
    pub has_unvouched: bool,
}
