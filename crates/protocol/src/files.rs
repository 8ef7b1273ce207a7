//! What became of the files, and what the user may do about it.

use serde::{Deserialize, Serialize};

use crate::{Capped, Prose, Tone};

/// How many times in a row [`Rearrangement::Undo`] works. Each step keeps a whole analysis in memory.
pub const MOST_UNDONE: usize = 3;

/// The files with one outcome. The gravest group comes first, and none is empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileGroup {
    pub title: String,
    pub tone: Option<Tone>,
    pub files: Capped<FileRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRow {
    /// Starts with the file's name.
    pub text: Prose,
    pub remedy: Option<Remedy>,
}

/// What came of a drop, where the screen would not show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub text: Prose,
    pub remedies: Vec<Remedy>,
}

/// For when the user meant something else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Remedy {
    Rearrange(Rearrangement),
    /// Bring back what the last files replaced, and add them to it.
    KeepBoth,
    /// Open the last files in the place of what is open.
    OpenInstead,
    ShowFiles,
}

/// A change to what is loaded that needs no file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rearrangement {
    /// Brings back what was last replaced.
    Undo,
    /// The file of this name is no second form of a plan.
    AnotherRun(String),
    /// Takes out the file of this name.
    Remove(String),
    /// Exchanges two plans in time.
    Swap(usize, usize),
}

impl Remedy {
    pub fn label(&self) -> &'static str {
        match self {
            Remedy::Rearrange(Rearrangement::Undo) => "Undo",
            Remedy::Rearrange(Rearrangement::AnotherRun(_)) => "It is another run",
            Remedy::Rearrange(Rearrangement::Swap(..)) => "Swap their order",
            Remedy::Rearrange(Rearrangement::Remove(_)) => "Remove",
            Remedy::KeepBoth => "Keep both",
            Remedy::OpenInstead => "Open it instead",
            Remedy::ShowFiles => "Show the files",
        }
    }
}
