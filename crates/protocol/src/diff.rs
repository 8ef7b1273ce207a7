//! How an instance's attributes change. Texts are masked, spelt as in HCL, and of bounded size.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffEntry {
    /// An attribute, a key or `[2]`. Empty for [`Diff::Unchanged`] and [`Diff::Omitted`].
    pub name: String,
    pub sign: Sign,
    pub forces: Forces,
    /// Set if something in it is masked, and the input holds what that is.
    pub reveal: Option<SecretId>,
    /// It only goes between null and an empty value.
    pub is_noise: bool,
    /// [`crate::Question::WholeDiff`] shows more of it.
    pub is_cut: bool,
    pub diff: Diff,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WholeDiff {
    pub diff: Vec<DiffEntry>,
    pub drift: Vec<DiffEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Diff {
    /// One value, which is added, removed or the same.
    Value(String),
    Changed {
        before: String,
        after: String,
    },
    /// Known after apply.
    Unknown {
        before: Option<String>,
        preview: Option<Box<crate::Preview>>,
    },
    Secret(SecretChange),
    Nested(Shape, Vec<DiffEntry>),
    /// A long string, or one of several lines such as YAML or a script.
    Text(Vec<TextLine>),
    /// Folded until asked for: "4 unchanged attributes".
    Unchanged {
        label: String,
        entries: Vec<DiffEntry>,
    },
    /// Stands for more than can be shown: "and 4,000 more".
    Omitted(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sign {
    Same,
    Added,
    Removed,
    Changed,
}

impl Sign {
    pub fn symbol(self) -> char {
        match self {
            Sign::Same => ' ',
            Sign::Added => '+',
            Sign::Removed => '-',
            Sign::Changed => '~',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Forces {
    No,
    Yes,
    /// The input does not say which attribute forces the replacement.
    Likely,
}

impl Forces {
    pub fn label(self) -> Option<&'static str> {
        match self {
            Forces::No => None,
            Forces::Yes => Some("forces replacement"),
            Forces::Likely => Some("likely forces replacement"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Object,
    List,
    /// A string that holds JSON.
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SecretChange {
    Same,
    Differs,
    DiffersInWhiteSpace,
    Added,
    Removed,
}

impl SecretChange {
    /// With the mask in front.
    pub fn label(self) -> &'static str {
        match self {
            SecretChange::Same => "•••••• same",
            SecretChange::Differs => "•••••• differs",
            SecretChange::DiffersInWhiteSpace => "•••••• differs only in white space",
            SecretChange::Added | SecretChange::Removed => "••••••",
        }
    }
}

/// Where unchanged text is left out, the line or piece says so itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextLine {
    /// Never `Changed`.
    pub sign: Sign,
    pub pieces: Vec<Piece>,
}

/// Part of a line. Keep its white space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub text: String,
    /// The part that differs, or the expression that a place points at.
    pub marked: bool,
}

/// A masked value in one instance's diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SecretId {
    pub number: u32,
    /// The whole diff has more of them, and numbers them anew.
    pub is_in_whole: bool,
}

/// In clear. Drop it when the selection changes. A side is `None` if it is absent or unknown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revealed {
    pub before: Option<String>,
    pub after: Option<String>,
}
