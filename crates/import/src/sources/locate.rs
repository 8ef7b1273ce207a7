//! Finds the folder in which a plan was made, and its Terragrunt unit.

use whyplan_model::{Plan, Whereabouts};
use whyplan_sort::Sort;

use super::names::{self, Role, join};
use super::shelf::have_same_text;
use crate::terragrunt::{self, Source};
use crate::tree::{Disk, Tree};
use crate::{File, Intake};

/// The unit in whose folder, or in whose cache, a plan lies.
pub fn unit_around(tree: &Tree, plan: &str) -> Option<String> {
    let folder = names::split(plan).0;
    let folder = folder.split(terragrunt::CACHE).next().unwrap_or(folder).trim_end_matches('/');
    terragrunt::is_unit(tree, folder).then(|| folder.into())
}

/// The unit whose path ends most like this one, as the folders of Terragrunt's `--out-dir` do. None if several do.
pub fn unit_like(tree: &Tree, folder: &str) -> Option<String> {
    let units = tree.everywhere().iter().map(|path| names::split(path)).filter(|it| it.1 == terragrunt::FILE);
    only_best(units.map(|(unit, _)| (names::shared_end(unit, folder), unit)).filter(|(shared, _)| *shared > 0))
}

/// `own` are the files of a saved plan's root module, each by its name alone.
pub fn of_saved_plan(tree: &Tree, plan: &Plan, own: &[File], intake: &mut Intake) -> Whereabouts {
    let folder = names::split(&plan.path).0;
    let has_same_files = |folder: &str| {
        let has = |file: &File| tree.file(join(folder, &file.name)).is_some_and(|it| have_same_text(&it, file));
        !own.is_empty() && own.iter().all(has)
    };
    let at = |root: &str, is_exact| Whereabouts { root: Some(root.into()), is_exact, ..Whereabouts::default() };
    let mut in_unit = |unit: String| {
        let root = match terragrunt::source(tree, &unit, intake) {
            Source::Folder(root) if own.iter().any(|file| tree.has(&join(&root, &file.name))) => Some(root),
            Source::Folder(root) if root == unit => return None,
            Source::Folder(_) | Source::Remote(_) => None,
        };
        let is_unedited = |file: &File| {
            let copy = root.iter().find_map(|root| tree.file(join(root, &file.name)));
            copy.is_none_or(|copy| have_same_text(&copy, file) || terragrunt::is_generated(file))
        };
        Some(Whereabouts { is_exact: own.iter().all(is_unedited), root, unit: Some(unit), ..Whereabouts::default() })
    };
    if let Some(found) = unit_around(tree, &plan.path).and_then(&mut in_unit) {
        return found;
    } else if has_same_files(folder) {
        return at(folder, true);
    }
    let there = tree.entries(folder).into_iter().flatten().filter(|name| is_configuration(name));
    // The sources were edited after the plan was made.
    if there.filter(|name| own.iter().any(|file| file.name == *name)).count() * 2 > own.len() {
        return at(folder, false);
    }
    let namesakes = tree.everywhere().iter().map(|path| names::split(path));
    let twins =
        namesakes.filter(|(folder, name)| own.first().is_some_and(|it| it.name == *name) && has_same_files(folder));
    let twin = only_best(twins.map(|(twin, _)| (names::shared_end(twin, folder), twin))).map(|root| at(&root, true));
    // Terragrunt keeps a unit's state under the unit's path, and that tells where a plan came from wherever it is now.
    let state = plan.backend.as_ref().and_then(|it| it.key()).map(|key| key.trim_end_matches('/'));
    let of_state = || {
        state.and_then(|key| {
            unit_like(tree, names::split(key).0).filter(|_| key.contains('.')).or_else(|| unit_like(tree, key))
        })
    };
    let unit = unit_like(tree, folder).or_else(of_state).and_then(in_unit);
    let unit = unit.filter(|it| it.is_exact && (it.root.is_some() || twin.is_none()));
    unit.or(twin).unwrap_or_default()
}

pub fn is_configuration(path: &str) -> bool {
    matches!(Role::by_name(path), Some(Role::Configuration(_)))
}

fn only_best<'p>(scored: impl Iterator<Item = (usize, &'p str)>) -> Option<String> {
    let mut all: Vec<_> = scored.collect();
    all.order();
    match all.chunk_by(|a, b| a.0 == b.0).next_back()? {
        [(_, only)] => Some((*only).into()),
        _ => None,
    }
}
