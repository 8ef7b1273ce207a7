//! The values of expressions.

use serde::{Deserialize, Serialize};

use crate::{Capped, Place, Prose};

/// What an expression gives in one module instance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The value as `terraform console` prints it, or else why there is none.
    pub lines: Capped<String>,
    pub is_error: bool,
    pub unknowns: Capped<UnknownPart>,
    /// Something in it is masked, and the worker has it.
    pub can_reveal: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnknownPart {
    /// Empty for the whole value.
    pub path: String,
    /// Where it comes from: "Comes from `aws_vpc.main.id`, through `local.vpc`."
    pub origin: Prose,
}

/// A stretch of a source line at which the user can point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub line: usize,
    /// Bytes of the line.
    pub start: usize,
    pub end: usize,
    /// The innermost expression around it that has a value of its own.
    pub expression: Place,
}

/// An expression of the sources, with its value in each instance of its block and module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pointed {
    pub source: String,
    /// Each under the name of its instance. One value without a name stands for all.
    pub values: Capped<(String, Evaluation)>,
}
