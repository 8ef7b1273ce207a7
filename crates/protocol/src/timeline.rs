//! Time: the order of one apply, and one plan after another.

use serde::{Deserialize, Serialize};

use crate::{Capped, Prose, Resource, Tone};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApplyOrder {
    pub summary: Prose,
    /// The steps of a wave wait only for those of earlier waves.
    pub waves: Capped<Wave>,
    /// What the waves do not show: pairs that nothing orders, and the spread of `create_before_destroy`.
    pub notes: Capped<OrderNote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wave {
    /// From 1.
    pub number: usize,
    pub steps: Capped<OrderStep>,
}

/// One operation on the instances of one block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderStep {
    pub operation: Operation,
    /// `module.secrets.azurerm_key_vault_secret.app[*] × 12`
    pub label: String,
    /// The first instance.
    pub resource: Resource,
    /// The [`crate::Cause::id`]s of any of its instances.
    pub causes: Vec<usize>,
    /// On the destroy of a replacement that destroys first: the [`Wave::number`] in which it exists again.
    pub back_in_wave: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Operation {
    Destroy,
    Forget,
    Read,
    Create,
    Update,
    Invoke,
}

impl Operation {
    pub fn name(self) -> &'static str {
        match self {
            Operation::Destroy => "destroy",
            Operation::Forget => "forget",
            Operation::Read => "read",
            Operation::Create => "create",
            Operation::Update => "update",
            Operation::Invoke => "invoke",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderNote {
    pub tone: Tone,
    pub text: Prose,
    pub resources: Vec<Resource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub summary: Prose,
    /// Those that are not empty, of: follows from applying the first, recurring, new, gone.
    pub groups: Vec<ComparedGroup>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparedGroup {
    pub title: String,
    /// The plan that its resources belong to: the earlier one for those that are gone.
    pub plan: usize,
    pub rows: Capped<ComparedRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparedRow {
    pub resource: Resource,
    /// May be empty.
    pub note: Prose,
}
