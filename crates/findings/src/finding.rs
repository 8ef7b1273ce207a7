//! What a rule reports.
//!
//! A redacted plan stores it. So a field that is added here needs a default, and none may be renamed.

use serde::{Deserialize, Serialize};
use whyplan_explain::{Explanation, Switch};
use whyplan_model::store::fields;
use whyplan_model::{InstanceId, Plan, Prose, Span};
use whyplan_providers::Certainty;

use crate::RuleId;

/// One trap in one plan. Like instances share a finding. No text in it holds a secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub rule: RuleId,
    /// A position in [`whyplan_model::Bundle::plans`]. Every instance and edge below is of that plan.
    #[serde(skip)]
    pub plan: usize,
    /// A few words.
    pub title: Prose,
    /// Two sentences: what happens, and why it matters.
    pub message: Prose,
    pub certainty: Certainty,
    /// What the finding rests on, and what the input does not show.
    pub evidence: Prose,
    pub severity: Severity,
    /// The instances that it is about. Only a finding about an error may have none.
    pub subjects: Vec<InstanceId>,
    /// What else it is about: module calls, providers, and blocks of which the plan has no instance.
    #[serde(serialize_with = "fields::code")]
    pub blocks: Vec<String>,
    /// The errors that it explains, as positions in [`whyplan_model::Plan::errors`].
    pub errors: Vec<usize>,
    /// How an error comes about, from its cause on.
    pub path: Vec<Stop>,
    /// The path goes on from its last stop to its first.
    pub is_loop: bool,
    /// Further instances to light up.
    pub related: Vec<InstanceId>,
    /// Positions in [`whyplan_explain::Explanation::edges`] to light up.
    pub edges: Vec<usize>,
    pub fix: Fix,
    /// The fix as edits of the sources. Empty unless they are at hand, and all of it can be made there.
    pub patch: Vec<crate::Splice>,
    /// What the plan would count with the patch, once that is checked.
    #[serde(default)]
    pub after_fix: Option<whyplan_model::Counts>,
    /// The patch gives up an edit, where others let it go ahead.
    #[serde(default)]
    pub takes_back: bool,
    /// Its advice begins by pointing to another finding.
    #[serde(default)]
    pub defers: bool,
    /// The attributes that it is about, if it is not about its subjects as a whole.
    #[serde(skip)]
    pub(crate) attributes: Vec<String>,
    /// Kept only if its rule finds nothing better in any plan.
    #[serde(skip)]
    pub(crate) is_last_resort: bool,
}

impl Finding {
    /// Whether all that it points at is there. A stored one may have been edited.
    pub fn fits(&self, plan: &Plan, explanation: &Explanation) -> bool {
        let stops = self.path.iter().filter_map(|stop| stop.instance.as_ref());
        let is_there = |switch: &Switch| match *switch {
            Switch::Cause(cause) => cause < explanation.causes.len(),
            Switch::Edge(edge) => edge < explanation.edges.len(),
        };
        self.subjects.iter().chain(&self.related).chain(stops).all(|id| id.index() < plan.instances.len())
            && self.errors.iter().all(|&error| error < plan.errors.len())
            && self.edges.iter().all(|&edge| edge < explanation.edges.len())
            && self.fix.switches.iter().all(is_there)
    }

    /// The instances along the path, each with the next.
    pub fn links(&self) -> Vec<(InstanceId, InstanceId)> {
        let ids: Vec<_> = self.path.iter().filter_map(|stop| stop.instance).collect();
        let closing = ids.first().filter(|_| self.is_loop);
        let pairs = ids.iter().zip(ids.iter().skip(1).chain(closing));
        pairs.filter(|(from, to)| from != to).map(|(&from, &to)| (from, to)).collect()
    }
}

/// A resource, local, input, output, module call or provider on the path of an error.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stop {
    #[serde(serialize_with = "fields::code")]
    pub name: String,
    /// Goes on from the name: "reads `local.ids` in `for_each`".
    pub text: Prose,
    pub span: Option<Span>,
    pub instance: Option<InstanceId>,
    /// The fix is made here.
    pub is_fix: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fix {
    pub advice: Prose,
    /// To copy, with the plan's real names.
    #[serde(serialize_with = "fields::hcl")]
    pub hcl: Option<crate::Snippet>,
    /// What the fix amounts to, for [`whyplan_explain`] to count the changes that go. Empty if that cannot be said.
    pub switches: Vec<Switch>,
}

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    /// Data or an address is lost, a service goes down, or the apply stops half way with something destroyed.
    Danger,
    /// Needless work, a lesser loss or gap, or an apply that has to be run again.
    Warning,
    /// A destroy with no known harm, noise in the plan, or a trap that this plan does not spring.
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
