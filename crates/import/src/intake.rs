//! What goes into a load, and why it may be refused.

use bytes::Bytes;
use whyplan_model::Prose;

/// A dropped, picked or pasted file, or a member of an archive.
#[derive(Clone, Debug)]
pub struct File {
    /// With `/` between folders, for a file from a folder or an archive.
    pub name: String,
    pub bytes: Bytes,
    pub origin: Origin,
}

/// How a file came to be given, which decides what follows if it cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// On the command line. It is read wherever it lies, or else the whole input is refused.
    Named,
    /// Dropped or picked by itself. If it is nothing of Terraform's, it is only listed.
    Dropped,
    /// Dropped, and said to be of another run than any plan with the same changes.
    AnotherRun,
    /// In a folder or an archive. It counts only if it is plainly a plan, a state or a source.
    Found,
    /// In a folder that was given for its sources. No plan or state is taken from there.
    AmongSources,
    /// The sources from before the edit: a file of their folder, an archive, an earlier saved plan, or a diff.
    Base,
    /// Taken as found if other files share its top folder, and else as named.
    Unstated,
}

impl Origin {
    pub(crate) fn is_in_folder(self) -> bool {
        matches!(self, Origin::Found | Origin::AmongSources)
    }

    /// Others may lie beside it.
    pub(crate) fn is_single(self) -> bool {
        matches!(self, Origin::Named | Origin::Dropped)
    }
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Bytes>) -> File {
        File { name: name.into(), bytes: bytes.into(), origin: Origin::Unstated }
    }
}

/// Why a file cannot be read, and what would help. It quotes nothing of the file, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub Prose);
