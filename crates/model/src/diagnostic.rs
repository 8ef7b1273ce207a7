//! What Terraform says beside the changes: errors, and remarks on attributes.

use serde::{Deserialize, Serialize};

use crate::{Address, Config, Module, Path, Span, Str, Value};

/// An error from planning or applying. Its texts may quote secrets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    #[serde(serialize_with = "crate::store::fields::message")]
    pub summary: String,
    #[serde(serialize_with = "crate::store::fields::message")]
    pub detail: String,
    /// The instances that it is about, all of which are in [`crate::Plan::instances`].
    pub addresses: Vec<Address>,
    pub site: Option<Site>,
    /// Its lines in a paste.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DiagnosticKind {
    /// Terraform names the members in no particular order.
    Cycle,
    PreventDestroy,
    /// "Provider produced inconsistent final plan". Both values are null if the error gives none.
    InconsistentPlan {
        path: Path,
        planned: Value,
        actual: Value,
    },
    Other,
    /// "Provider produced inconsistent result after apply". The path is empty if the whole object is missing.
    InconsistentResult {
        path: Path,
        planned: Value,
        actual: Value,
    },
    /// A `count` or `for_each` is not known until apply.
    UnknownExpansion {
        is_count: bool,
        /// What the quoted line reads; only what Terraform calls unknown, if it says.
        #[serde(serialize_with = "crate::store::fields::name")]
        reads: Vec<Str>,
        /// The line is `for_each = toset(…)` of one name, whose length is known.
        is_set_of_list: bool,
    },
    /// "Provider configuration not present".
    ProviderRemoved {
        /// As Terraform spells it: `module.a.provider["registry.terraform.io/hashicorp/aws"].east`.
        #[serde(serialize_with = "crate::store::fields::message")]
        provider: String,
    },
    /// A provider could not reach its service.
    NoConnection(Outage),
    /// The service refused to create something under a name that is taken.
    AlreadyExists,
    /// The service refused to touch something that something else uses.
    InUse,
    /// A function that reads a file gave one result in the plan, and another in the apply.
    FileChanged {
        function: Str,
    },
}

/// How a provider failed to connect; what points most surely to missing settings comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outage {
    /// The error says that a setting is unknown.
    UnknownSetting,
    /// The client behaved as one with no settings does.
    NoSettings,
    Localhost,
    Refused,
}

/// The place in the configuration that an error points at.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// From the root module.
    #[serde(serialize_with = "crate::store::fields::label")]
    pub file: String,
    pub line: usize,
    /// As its own module knows it: `aws_instance.web`, `module.app`, `provider.aws`. Empty for any other block.
    #[serde(serialize_with = "crate::store::fields::name")]
    pub block: String,
}

impl Site {
    /// The calls of the modules that it may be in. One folder may be called several times.
    pub fn modules<'c>(&self, config: &'c Config) -> Vec<&'c str> {
        let having = config.modules.iter().filter(|(_, module)| self.is_defined_in(module));
        let calls: Vec<&str> = having.map(|(call, _)| call.as_str()).collect();
        let mut folder: Vec<_> = path_steps(&self.file).collect();
        folder.pop();
        let is_there =
            |call: &&str| config.folders.get(*call).is_some_and(|it| path_steps(it).eq(folder.iter().copied()));
        let there: Vec<_> = calls.iter().copied().filter(is_there).collect();
        if there.is_empty() { calls } else { there }
    }

    fn is_defined_in(&self, module: &Module) -> bool {
        match self.block.split_once('.') {
            Some(("module", name)) => module.calls.contains_key(name),
            Some(("provider", name)) => module.providers.keys().any(|it| it.split('.').next() == Some(name)),
            _ => module.resources.contains_key(self.block.as_str()),
        }
    }
}

fn path_steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).filter(|step| !matches!(*step, "" | "."))
}

/// What plan text or a log says of one attribute of an instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Remark {
    /// It gains or loses its sensitive mark, and nothing says that its value changes.
    Marked {
        #[serde(serialize_with = "crate::store::fields::attribute")]
        attribute: Str,
        /// Terraform 0.14 does not say whether the value stays.
        is_surely_same: bool,
    },
    /// The apply stored another value than was planned, which Terraform lets an old provider do.
    Rewritten { path: Path, planned: Value, actual: Value },
}

/// What the words around a pasted plan say was done before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Background {
    pub upgraded_provider: bool,
    pub imported: bool,
    /// They say that `create_before_destroy` is in use.
    pub creates_first: bool,
}
