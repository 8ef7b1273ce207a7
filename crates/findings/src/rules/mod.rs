//! The rules, one to a file or folder.

use serde::{Deserialize, Serialize};

mod already_exists;
mod data_loss;
mod dependency_cycle;
mod destructive_change;
mod drift_revert;
mod error_class;
mod file_changed;
mod import_replacement;
mod inconsistent_result;
mod index_shift;
mod missing_moved;
mod missing_order;
mod name_clash;
mod name_reuse;
mod new_default;
mod outage;
mod perpetual_diff;
mod phantom_replacement;
mod provider_config_unknown;
mod provider_removed;
mod refused_update;
mod safeguard_removed;
mod sensitivity_only;
mod stale_computed;
mod still_in_use;
mod unknown_expansion;

pub(crate) use stale_computed::{read_first, stale_attributes};

use crate::Finding;
use crate::context::Context;

/// A rule and its manual. The texts are Markdown.
#[derive(Debug)]
pub struct Rule {
    pub id: RuleId,
    /// As `--fail-on` and the report spell it.
    pub name: &'static str,
    /// One line.
    pub summary: &'static str,
    /// Goes on from "Fires when".
    pub fires_when: &'static str,
    /// Goes on from "Stays quiet when".
    pub stays_quiet_when: &'static str,
    pub remedy: &'static str,
    /// Sees one plan, and nothing that another rule has found. What overlaps is settled in [`crate::merge`].
    pub(crate) check: fn(&Context) -> Vec<Finding>,
}

/// Among findings of one severity, an earlier rule ranks higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RuleId {
    DependencyCycle,
    UnknownExpansion,
    ProviderConfigUnknown,
    ProviderRemoved,
    FileChangedDuringApply,
    InconsistentResult,
    AlreadyExists,
    ImportReplacement,
    PhantomReplacement,
    NameReuse,
    StaleComputed,
    MissingOrder,
    PerpetualDiff,
    DriftRevert,
    IndexShift,
    MissingMoved,
    DataLoss,
    Outage,
    SafeguardRemoved,
    RefusedUpdate,
    StillInUse,
    NameClash,
    DestructiveChange,
    NewDefault,
    SensitivityOnly,
    ErrorClass,
}

impl RuleId {
    pub fn name(self) -> &'static str {
        RULES[self as usize].name
    }

    /// Whether its fix keeps what the plan would destroy.
    pub fn avoids_a_destroy(self) -> bool {
        crate::merge::AVOID_A_DESTROY.contains(&self)
    }

    pub fn from_name(name: &str) -> Option<RuleId> {
        RULES.iter().find(|rule| rule.name == name).map(|rule| rule.id)
    }
}

const _: () = {
    let mut position = 0;
    while position < RULES.len() {
        assert!(RULES[position].id as usize == position, "RULES must be in the order of RuleId");
        position += 1;
    }
};

/// Every rule, in the order of [`RuleId`].
pub static RULES: &[Rule] = &[
    dependency_cycle::RULE,
    unknown_expansion::RULE,
    provider_config_unknown::RULE,
    provider_removed::RULE,
    file_changed::RULE,
    inconsistent_result::RULE,
    already_exists::RULE,
    import_replacement::RULE,
    phantom_replacement::RULE,
    name_reuse::RULE,
    stale_computed::RULE,
    missing_order::RULE,
    perpetual_diff::RULE,
    drift_revert::RULE,
    index_shift::RULE,
    missing_moved::RULE,
    data_loss::RULE,
    outage::RULE,
    safeguard_removed::RULE,
    refused_update::RULE,
    still_in_use::RULE,
    name_clash::RULE,
    destructive_change::RULE,
    new_default::RULE,
    sensitivity_only::RULE,
    error_class::RULE,
];
