//! Where a configuration lies among the user's files, and what else gave it its values. None of it is stored.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Argument, DocumentId, Expr, Str, Value};

/// Stands for the top of the repository in the absolute paths that Terragrunt's functions give.
pub const REPOSITORY: &str = "/repository";

/// Separates the label of a local that whyplan adds to a root module from what makes its name unique.
const ADDED: char = '|';

/// Its paths lead from the folder from which all the files of a report are named.
#[derive(Clone, Debug, Default)]
pub struct Whereabouts {
    /// The folder of the root module, if it was found.
    pub root: Option<String>,
    /// The files there are those that the saved plan holds.
    pub is_exact: bool,
    /// The folder of its `terragrunt.hcl`.
    pub unit: Option<String>,
    /// One of Terragrunt's files is missing, or does not parse.
    pub lacks_unit_file: bool,
    /// Terragrunt's `terraform.source`, unless that is a folder.
    pub source: Option<Argument>,
    /// The files that `-var-file` named, the weakest first.
    pub var_files: Vec<String>,
    /// The files of variables and of Terragrunt that were read for it.
    pub documents: Vec<DocumentId>,
    /// The files of the root module that Terragrunt wrote.
    pub generated: Vec<DocumentId>,
    pub dependencies: Vec<Dependency>,
    /// For each input of Terragrunt's that does not give the plan's value, the expressions that it is made from.
    pub unsettled_inputs: BTreeMap<Str, Vec<Expr>>,
    /// What its functions read and whyplan could not, by the path from the root module.
    pub unread: BTreeSet<String>,
}

impl Whereabouts {
    pub const NOWHERE: Whereabouts = Whereabouts {
        root: None,
        is_exact: false,
        unit: None,
        lacks_unit_file: false,
        source: None,
        var_files: Vec::new(),
        documents: Vec::new(),
        generated: Vec::new(),
        dependencies: Vec::new(),
        unsettled_inputs: BTreeMap::new(),
        unread: BTreeSet::new(),
    };
}

/// A `dependency` block of Terragrunt's.
#[derive(Clone, Debug)]
pub struct Dependency {
    /// The folder of the unit that it reads.
    pub unit: String,
    /// The local of the root module that holds the outputs in that unit's state.
    pub local: Str,
    /// The plan was made after that unit's plan was applied.
    pub is_applied: bool,
}

/// Where a state is kept.
#[derive(Clone, Debug, Default)]
pub struct Backend {
    pub kind: Str,
    pub settings: Value,
}

impl Backend {
    /// The settings that tell one state from another, for each kind of backend.
    const NAMING: [&str; 13] = [
        "bucket",
        "key",
        "prefix",
        "storage_account_name",
        "container_name",
        "path",
        "address",
        "organization",
        "secret_suffix",
        "namespace",
        "schema_name",
        "workspaces",
        "repo",
    ];

    /// The path of the state inside its bucket or container.
    pub fn key(&self) -> Option<&str> {
        ["key", "prefix"].iter().find_map(|name| self.settings.exposed().attribute(name).as_str())
    }

    /// Equal for two backends that lead to the same state.
    pub fn place(&self, workspace: Option<&str>) -> Vec<Str> {
        let mut place = vec![self.kind.clone(), workspace.unwrap_or("default").into()];
        for name in Backend::NAMING {
            let mut add = |text: &str| place.extend((!text.is_empty()).then(|| format!("{name}={text}").into()));
            self.settings.exposed().attribute(name).each_text(&mut add);
        }
        place
    }
}

/// The name of a local that no `.tf` file declares: one of Terragrunt's, or the content of a data file.
///
/// As locals, they are evaluated, traced, compared and taken back as any other.
pub fn added_local(label: &str, owner: &str) -> Str {
    format!("{label}{ADDED}{owner}").into()
}

pub fn is_added_local(name: &str) -> bool {
    name.contains(ADDED)
}

/// The local that holds what a function such as `yamldecode` makes of a file.
pub fn decoded_local(path: &str, function: &str) -> Str {
    added_local(shown_path(path), function)
}

pub fn is_decoded_local(name: &str) -> bool {
    name.rsplit_once(ADDED).is_some_and(|(_, owner)| ["yamldecode", "jsondecode", "csvdecode"].contains(&owner))
}

/// How a local is called in a report.
pub fn local_label(name: &str) -> String {
    name.split_once(ADDED).map_or_else(|| format!("local.{name}"), |(label, _)| label.into())
}

pub fn shown_path(path: &str) -> &str {
    path.strip_prefix(REPOSITORY).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path)
}
