//! Which files and folders matter, as far as their paths tell. The program and the page both ask here.

use rustc_hash::FxHashSet;

use crate::File;
pub use crate::sources::is_source_path;
pub use crate::sources::names::relative;

/// Folders that hold nothing of ours, however large they are.
const FOREIGN_FOLDERS: [&str; 5] =
    ["__MACOSX/", ".git/", "node_modules/", ".terraform/providers/", ".terraform/plugins/"];

/// Bytes of a file that a function of the configuration reads. A larger one is a build's product, and no text to edit.
pub const LARGEST_COMPANION: usize = 1_000_000;

/// Bytes after a function's name in which its path must end.
const LONGEST_PATH: usize = 300;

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

/// The files that a configuration names in `file`, `templatefile` and the like. No other is taken from its folder,
/// which may hold keys and credentials.
#[derive(Default)]
pub struct Companions {
    names: FxHashSet<String>,
    /// Of paths whose last step is worked out: the folder, and the ending if it is written.
    patterns: FxHashSet<(String, String)>,
}

impl Companions {
    pub fn named_in(files: &[File]) -> Companions {
        let mut companions = Companions::default();
        for file in files.iter().filter(|file| is_source_path(&file.name)) {
            let text = encoding_rs::UTF_8.decode(&file.bytes).0;
            for (at, _) in text.match_indices("file") {
                let call = &text[at..text.floor_char_boundary(at + LONGEST_PATH)];
                let arguments = call.trim_start_matches(|each: char| each.is_ascii_alphanumeric()).strip_prefix('(');
                if let Some((path, _)) = arguments.and_then(|it| it.split_once('"')?.1.split_once('"')) {
                    companions.add(path);
                }
            }
        }
        companions
    }

    fn add(&mut self, path: &str) {
        let mut steps = path.rsplit('/');
        let (name, folder) = (steps.next().unwrap_or(path), steps.next().unwrap_or_default());
        match name.rsplit_once('}') {
            None => self.names.insert(name.to_owned()),
            Some((_, rest)) => self.patterns.insert((folder.to_owned(), ending(rest).to_owned())),
        };
    }

    pub fn includes(&self, path: &str) -> bool {
        let folder = path.rsplit('/').nth(1).filter(|folder| !folder.is_empty());
        let fits = |ending: &str| folder.is_some_and(|it| self.patterns.contains(&(it.into(), ending.into())));
        self.names.contains(file_name(path)) || fits(ending(path)) || fits("")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_function_names_is_a_companion() {
        let source = r#"locals {
          a = yamldecode(file("${path.module}/config.yaml"))
          b = templatefile(
            "init.sh", { profile = "key.pem" })
          c = filebase64("${path.module}/policies/${each.key}.json")
          d = file("${path.module}/${var.name}")
        }"#;
        let companions = Companions::named_in(&[File::new("app/main.tf", source)]);
        let paths = ["app/config.yaml", "init.sh", "app/policies/a.json", "app/policies/a.md", "app/key.pem", "a.json"];
        assert_eq!(paths.map(|path| companions.includes(path)), [true, true, true, false, false, false]);
    }
}
