//! One reason to think that a change will come back.

use whyplan_model::{Path, Prose};

use crate::{Certainty, Fix};

pub struct Sign {
    pub path: Path,
    /// One sentence.
    pub why: Prose,
    pub fix: Fix,
    pub certainty: Certainty,
}
