//! Which files and folders matter, as far as their paths tell. The program and the page both ask here.

pub use crate::sources::is_source_path;
pub use crate::sources::names::{join, relative};
pub use crate::terragrunt::CACHE as TERRAGRUNT_CACHE;
pub use crate::tree::{may_hold_sources, walk};

/// Folders that hold nothing of ours, however large they are.
const FOREIGN_FOLDERS: [&str; 5] =
    ["__MACOSX/", ".git/", "node_modules/", ".terraform/providers/", ".terraform/plugins/"];

pub fn is_foreign(path: &str) -> bool {
    let is_inside = |folder: &&str| path.starts_with(*folder) || path.contains(&format!("/{folder}"));
    FOREIGN_FOLDERS.iter().any(is_inside) || file_name(path).starts_with("._")
}

/// Beside sources lie examples of plans in their manuals, and older states: neither is what the user means.
pub(crate) fn is_aside(path: &str) -> bool {
    path.contains(".terraform/") || [".md", ".backup"].iter().any(|ending| path.ends_with(ending))
}

/// `db.tfplan` or `plan.txt`. A step of a CI job, such as `4_Upload plan.txt`, only speaks of one.
pub(crate) fn is_named_plan(path: &str) -> bool {
    file_name(path).split('.').any(|part| ["plan", "tfplan"].contains(&part))
        && !["md", "sh", "yml", "yaml"].contains(&ending(path))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Empty if there is none.
pub(crate) fn ending(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, ending)| ending)
}
