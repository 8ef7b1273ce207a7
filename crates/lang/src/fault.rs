//! Why an expression has no value.

use std::borrow::Cow;

use crate::Val;

#[derive(Clone)]
pub enum Fault {
    /// Terraform would report an error, which `try` and `can` catch. The message quotes no value.
    Error { message: Cow<'static, str>, because: Vec<Val> },
    /// The evaluation is too deep, too large or too long.
    Exhausted,
}

impl Fault {
    pub fn new(message: impl Into<Cow<'static, str>>) -> Fault {
        Fault::Error { message: message.into(), because: Vec::new() }
    }

    /// Adds values that brought the error about, and so decide what a `try` gives.
    pub fn because(mut self, values: impl IntoIterator<Item = Val>) -> Fault {
        if let Fault::Error { because, .. } = &mut self {
            because.extend(values);
        }
        self
    }

    pub fn message(&self) -> &str {
        match self {
            Fault::Error { message, .. } => message,
            Fault::Exhausted => "It takes too many steps to evaluate, or its value is too large.",
        }
    }

    /// An unknown value that stands where the evaluation failed.
    pub fn into_unknown(self) -> Val {
        match self {
            Fault::Error { because, .. } => Val::failed(because),
            Fault::Exhausted => Val::exhausted(),
        }
    }
}

impl std::fmt::Debug for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.message())
    }
}
