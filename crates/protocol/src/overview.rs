//! The header and the left panel.

use serde::{Deserialize, Serialize};

use crate::{Action, Capped, Hop, Place, Prose, Resource, Tally, TextLine, Tone, View};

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
    /// Plans of several root modules are loaded, and the page opens on their map.
    pub has_units: bool,
    /// Only a state or sources are loaded, so there are no causes and no apply order.
    pub lacks_plan: bool,
    /// Counts the errors and findings, if there are any: "2 dangers and 1 warning." It follows the headline.
    pub verdict: Option<Banner>,
    /// What the plan does, worst first.
    pub headline: Prose,
    pub banners: Vec<Banner>,
    /// About the files: one that did not parse, sources that disagree with the plan.
    pub warnings: Vec<Prose>,
    /// Set if adding the saved plan or the sources would prove links that are now inferred.
    pub would_help: Option<Prose>,
    pub errors: Vec<PlanError>,
    /// The most harmful first.
    pub causes: Capped<Cause>,
    /// A line for each kind of change that a reviewer can pass over: "41 updates change only tags."
    pub minor: Vec<Prose>,
    pub idle_edits: Capped<IdleEdit>,
    pub findings: Vec<Finding>,
    /// The plan destroys nothing and has no finding, and nothing else in the input speaks against it.
    pub is_clear: bool,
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
    /// `main.tf:8`, or empty.
    pub at: String,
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
    /// Each place of the edit, the most telling first.
    pub places: Vec<Place>,
    /// Its lines before and after. Empty without the sources from before.
    pub edit: Vec<TextLine>,
    /// The edited text as the sources have it, if another can be tried in its place.
    pub written: Option<String>,
    /// `proven`, `replayed` or `inferred`.
    pub evidence: String,
    /// What that word means here, in a sentence.
    pub grounds: Prose,
    /// Other edits that would fit as well.
    pub rivals: Vec<Hop>,
    /// Why it is not from this change, in a few words.
    pub outside: Option<Prose>,
    /// "replaces 47 resources and updates 8"
    pub effect: Prose,
    /// If it shares changes with other causes: what it does alone, and what with them.
    pub sharing: Option<Prose>,
    /// Of the roots and all that they cause. A replacement that it does not force counts as an update.
    pub tally: Tally,
    pub alone: Tally,
    pub shared: Tally,
}

/// An edit of the sources that changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdleEdit {
    pub title: Prose,
    pub place: Option<Place>,
    pub edit: Vec<TextLine>,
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
    /// How sure it is, in a word: `certain`, `likely`. Or `accepted`.
    pub confidence: String,
    pub evidence: Vec<Prose>,
    pub fix: Fix,
    /// Those that it is about.
    pub resources: Capped<Resource>,
    /// The edit that brings it about.
    pub place: Option<Place>,
    /// Its tone is then that of a note, and its first evidence says who accepted it and why.
    pub is_accepted: bool,
    /// How an error comes about, from its cause on.
    pub path: Vec<Stop>,
    /// The diagnosis and the fix in Markdown, for a maintainer to post.
    pub reply: String,
    /// What else it is about: module calls, providers, and blocks of which the plan has no instance.
    pub blocks: Vec<String>,
}

/// A resource, local, input, output, module call or provider on the path of an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub name: String,
    /// Goes on from the name.
    pub text: Prose,
    pub place: Option<Place>,
    pub resource: Option<Resource>,
    /// The fix is made here.
    pub is_fix: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub advice: Prose,
    /// HCL or a command to copy. If it is a patch, its lines start with `+`, `-` or a space.
    pub code: Option<String>,
    /// The same as a unified diff of the sources, for `git apply` in the root module's folder.
    pub patch: Option<String>,
    /// The sources and the state that a prediction needs are loaded.
    pub can_try: bool,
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
