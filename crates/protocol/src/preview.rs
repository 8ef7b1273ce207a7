//! What a value that is known only after apply will be.

use serde::{Deserialize, Serialize};

use crate::{Diff, ResourceId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// None if there is no old value to come back.
    pub outcome: Option<Outcome>,
    pub pieces: Vec<PreviewPiece>,
    /// What changes inside a document, a collection or a long text.
    pub changes: Option<Diff>,
}

impl Preview {
    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }
}

/// Known text, or a hole: `⟨aws_s3_bucket.logs.id⟩`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviewPiece {
    pub text: String,
    pub is_hole: bool,
    /// The first instance that a hole names.
    pub source: Option<ResourceId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Same,
    Differs,
    Unsure,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Outcome::Same => "will be the same",
            Outcome::Differs => "will differ",
            Outcome::Unsure => "may differ",
        }
    }
}
