//! What a rule reports.

use whyplan_explain::Switch;
use whyplan_model::providers::Certainty;
use whyplan_model::{InstanceId, Prose};

use crate::RuleId;

/// One trap in one plan. Like instances share a finding. No text in it holds a secret.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: RuleId,
    /// A position in [`whyplan_model::Bundle::plans`]. Every instance and edge below is of that plan.
    pub plan: usize,
    /// A few words.
    pub title: Prose,
    /// Two sentences: what happens, and why it matters.
    pub message: Prose,
    pub certainty: Certainty,
    /// What the finding rests on, and what the input does not show.
    pub evidence: Prose,
    pub severity: Severity,
    /// The instances that it is about; never empty.
    pub subjects: Vec<InstanceId>,
    /// Further instances to light up.
    pub related: Vec<InstanceId>,
    /// Positions in [`whyplan_explain::Explanation::edges`] to light up.
    pub edges: Vec<usize>,
    pub fix: Fix,
    /// Kept only if its rule finds nothing better in any plan.
    pub(crate) is_last_resort: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Fix {
    pub advice: Prose,
    /// To copy, with the plan's real names.
    pub hcl: Option<String>,
    /// What the fix amounts to, for [`whyplan_explain`] to count the changes that go. Empty if that cannot be said.
    pub switches: Vec<Switch>,
}

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    /// Data is lost, or the apply stops half way with something destroyed.
    Danger,
    /// Needless work, an outage, or an apply that has to be run again.
    Warning,
    /// Noise in the plan, or a trap that this plan does not spring.
    Note,
}

impl Severity {
    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Danger => "danger",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}
