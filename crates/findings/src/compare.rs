//! Two plans side by side.

use whyplan_explain::Explanation;
use whyplan_model::{Bundle, InstanceId, Prose};

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Positions in [`Bundle::plans`].
    pub earlier: usize,
    pub later: usize,
    /// Instances of the later plan that the earlier one does not change.
    pub new: Vec<InstanceId>,
    /// Instances of the earlier plan that the later one does not change.
    pub gone: Vec<InstanceId>,
    pub recurring: Vec<Recurring>,
    pub consequences: Vec<Consequence>,
    pub summary: Prose,
}

/// An instance that both plans change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recurring {
    pub earlier: InstanceId,
    pub later: InstanceId,
    /// Both plans make the same change to it.
    pub same_diff: bool,
}

/// A change of the later plan that follows from applying a change of the earlier one. Always an inference.
#[derive(Clone, Debug)]
pub struct Consequence {
    /// In the earlier plan.
    pub applied: InstanceId,
    /// In the later plan.
    pub follows: InstanceId,
    pub why: Prose,
}

/// Compares each plan with the one before it of the same unit. `explanations` has one entry for each plan.
pub fn compare(_bundle: &Bundle, _explanations: &[Explanation]) -> Vec<Comparison> {
    Vec::new()
}
