//! How far a fact, or a finding that rests on it, can be trusted.

use serde::{Deserialize, Serialize};

/// The surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Certainty {
    /// The input shows it.
    Certain,
    /// It follows from how the provider usually behaves, or from an inferred link.
    Likely,
    /// The signs are there, but the input cannot tell it from a harmless case.
    Possible,
}

impl Certainty {
    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        match self {
            Certainty::Certain => "certain",
            Certainty::Likely => "likely",
            Certainty::Possible => "possible",
        }
    }
}
