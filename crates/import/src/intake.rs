//! What the readers of one drop share.

use bytes::Bytes;
use whyplan_model::{Documents, Prose, SecretsBuilder};

/// A dropped, picked or pasted file, or a member of an archive.
#[derive(Clone, Debug)]
pub struct File {
    /// With `/` between folders, for a file from a folder or an archive.
    pub name: String,
    pub bytes: Bytes,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Bytes>) -> File {
        File { name: name.into(), bytes: bytes.into() }
    }
}

/// Why a file cannot be read, and what would help. It quotes nothing of the file, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub Prose);

/// Collects what is not part of any one plan.
#[derive(Default)]
pub struct Intake {
    pub documents: Documents,
    pub secrets: SecretsBuilder,
    pub warnings: Vec<Prose>,
    pub(crate) literals: crate::hcl::Literals,
}
