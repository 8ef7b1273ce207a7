//! The order in which Terraform would apply a plan.

use whyplan_explain::Explanation;
use whyplan_model::{InstanceId, Plan, Prose};

#[derive(Clone, Debug, Default)]
pub struct ApplyOrder {
    /// Each operation stands in the first wave in which it can start. Terraform does not wait for a whole wave.
    pub waves: Vec<Vec<Operation>>,
    /// The longest first.
    pub gaps: Vec<Gap>,
    pub create_first: Vec<CreateFirst>,
    pub unordered: Vec<Unordered>,
    pub summary: Prose,
    /// What this input cannot tell about the order.
    pub caveats: Vec<Prose>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub instance: InstanceId,
    pub kind: OperationKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum OperationKind {
    Destroy,
    Forget,
    Create,
    Update,
    Read,
}

impl OperationKind {
    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        match self {
            OperationKind::Destroy => "destroy",
            OperationKind::Forget => "forget",
            OperationKind::Create => "create",
            OperationKind::Update => "update",
            OperationKind::Read => "read",
        }
    }
}

/// The time in which a replaced instance does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    pub instance: InstanceId,
    /// Positions in [`ApplyOrder::waves`].
    pub destroyed: usize,
    pub created: usize,
}

/// An instance whose new object is made before the old one is destroyed.
#[derive(Clone, Debug)]
pub struct CreateFirst {
    pub instance: InstanceId,
    /// An instance downstream from which `create_before_destroy` spreads to it.
    pub spread_from: Option<InstanceId>,
    pub why: Prose,
}

/// Two operations of which `first` must come first, though nothing tells Terraform so.
#[derive(Clone, Debug)]
pub struct Unordered {
    pub first: Operation,
    pub second: Operation,
    pub why: Prose,
}

pub fn apply_order(_plan: &Plan, _explanation: &Explanation) -> ApplyOrder {
    ApplyOrder::default()
}
