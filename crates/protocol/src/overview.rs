//! The header and the left panel.

use serde::{Deserialize, Serialize};

use crate::{Action, Capped, Place, Prose, Resource, Tally, Tone, View};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// All that are loaded, oldest first; never empty.
    pub plans: Vec<PlanTab>,
    /// Which of them the rest is about.
    pub plan: usize,
    /// `Terraform 1.15.5`
    pub tool: Option<String>,
    pub resources: usize,
    /// The view to open in: "All resources" if nothing changes.
    pub first_view: View,
    /// Only a state or sources are loaded, so there are no causes and no apply order.
    pub lacks_plan: bool,
    pub headline: Prose,
    pub banners: Vec<Banner>,
    /// About the files: one that did not parse, sources that disagree with the plan.
    pub warnings: Vec<Prose>,
    /// Set if adding the saved plan or the sources would prove links that are now inferred.
    pub would_help: Option<Prose>,
    pub errors: Vec<PlanError>,
    /// The most harmful first.
    pub causes: Capped<Cause>,
    pub findings: Vec<Finding>,
    /// What to say in place of findings, if there are changes but no finding.
    pub harmless: Option<Prose>,
    /// The plan is whole, has no error and destroys nothing.
    pub is_benign: bool,
    pub outputs: Capped<Output>,
    pub drift: Capped<Drift>,
    pub relocations: Capped<Relocation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanTab {
    pub name: String,
    pub tally: Tally,
    pub errors: usize,
    pub findings: usize,
    /// The tone of its worst finding.
    pub worst: Option<Tone>,
    /// The plan that came before it in time, with which it can be compared.
    pub follows: Option<usize>,
}

/// The plan errored, is targeted, incomplete or partial, or a check failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Banner {
    pub tone: Tone,
    pub text: Prose,
}

/// An error from planning or applying.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanError {
    /// For [`crate::Focus::Error`].
    pub id: usize,
    pub summary: String,
    /// May have several lines.
    pub detail: String,
    pub resources: Capped<Resource>,
    pub place: Option<Place>,
}

/// One edit or event, or several that are alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// Its rank from 0, for [`crate::Focus::Cause`], [`crate::Switch::Cause`] and the table. People count from 1.
    pub id: usize,
    pub title: Prose,
    pub detail: Prose,
    /// Where it starts: `azurerm_key_vault.main`, `module.stack[*].aws_vpc.main × 20`, `var.region`.
    pub subject: String,
    /// The root to open in the inspector.
    pub root: Option<Resource>,
    /// Where the edit is written.
    pub place: Option<Place>,
    /// Of the roots and all that they cause.
    pub tally: Tally,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// For [`crate::Focus::Finding`].
    pub id: usize,
    /// `phantom-replacement`
    pub rule: String,
    pub tone: Tone,
    pub title: Prose,
    pub message: Prose,
    /// How sure it is, in a word: `certain`, `likely`.
    pub confidence: String,
    pub evidence: Vec<Prose>,
    pub fix: Fix,
    /// Those that it is about.
    pub resources: Capped<Resource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub advice: Prose,
    /// HCL or a command to copy. If it is a patch, its lines start with `+`, `-` or a space.
    pub code: Option<String>,
}

/// An output that changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub name: String,
    pub action: Action,
    /// `"a" → (known after apply)`
    pub change: String,
    pub why: Prose,
    /// The changes that it reads.
    pub sources: Capped<Resource>,
    /// Whether it is less than proven that it reads them.
    pub inferred: bool,
}

/// A change made outside Terraform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drift {
    pub address: String,
    pub resource: Option<Resource>,
    pub what: Prose,
}

/// A move or an import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relocation {
    pub resource: Resource,
    pub what: Prose,
}
