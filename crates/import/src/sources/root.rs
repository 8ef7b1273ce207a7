//! Which folder is the root module, when a repository holds several.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use whyplan_model::{Config, Fidelity, Module, Plan};

use super::link::{self, is_terraform};
use super::{Sources, instances, names, reconcile, values};

/// Of the folders whose names fit a plan equally well, this many are compared with it in full.
const MOST_TRIED: usize = 32;

/// Folders that show or test a configuration, and are seldom the one that was planned.
const SIDE_FOLDERS: [&str; 5] = ["example", "examples", "test", "tests", "fixtures"];

/// The configuration under one root folder, and how it fits a plan.
#[derive(Default)]
pub struct Fit {
    pub root: String,
    pub config: Config,
    /// Calls whose folder is not among the sources.
    pub absent: Vec<String>,
    /// Calls whose folder has a file that does not parse.
    pub incomplete: FxHashSet<String>,
    /// Calls were left out, as recursive or too many.
    pub is_cut: bool,
    /// The addresses at which the plan says otherwise.
    pub disagreements: Vec<String>,
}

/// None if no folder has anything in common with the plan.
pub fn best_fit(sources: &Sources, plan: &Plan) -> Option<Fit> {
    let planned =
        plan.config.as_deref().filter(|config| config.modules.values().any(|it| it.fidelity > Fidelity::Excerpt));
    let wanted =
        planned.and_then(|config| config.modules.get("")).map_or_else(|| instances::root_names(plan), declared);
    let shared = |path: &str| {
        let module = sources.folders.get(path).map(|folder| declared(folder.module(is_terraform(plan))));
        module.unwrap_or_default().iter().filter(|name| wanted.contains(*name)).count()
    };
    let scored: Vec<_> = candidates(sources).into_iter().map(|path| (path, shared(path))).collect();
    let most = scored.iter().map(|(_, shared)| *shared).max()?;
    // A file of locals shares no name with a plan, and a plan without changes none with its sources.
    let is_related =
        |path: &str| most > 0 || wanted.is_empty() || sources.folders.get(path).is_some_and(|it| !it.has_blocks());
    let tried = scored.into_iter().filter(|(path, shared)| *shared == most && is_related(path)).take(MOST_TRIED);
    let fits = tried.map(|(root, _)| {
        let mut fit = link::link(sources, root, sources.manifests.get(root), plan);
        match planned {
            Some(planned) => reconcile::with_configuration(&mut fit, planned, plan),
            None => instances::compare(&mut fit, plan),
        }
        fit
    });
    fits.min_by_key(|fit| (fit.disagreements.len(), Reverse(values::matching(&sources.folders, &fit.root, plan))))
}

/// The root of sources that come without a plan.
pub fn likeliest(sources: &Sources) -> Option<&str> {
    let has_blocks = |path: &&str| sources.folders.get(*path).is_some_and(|folder| folder.has_blocks());
    let candidates = candidates(sources);
    candidates.iter().copied().find(has_blocks).or(candidates.first().copied())
}

/// The folders that hold configuration, likeliest root first.
fn candidates(sources: &Sources) -> Vec<&str> {
    let is_aside = |path: &str| path.split('/').any(|part| SIDE_FOLDERS.contains(&part) || part == ".terraform");
    let callers = sources.folders.iter().filter(|(path, _)| !is_aside(path));
    let called: FxHashSet<String> = callers
        .flat_map(|(path, folder)| {
            folder.module(false).calls.values().filter_map(|call| link::local_folder(path, &call.source))
        })
        .collect();
    let with_configuration = sources.folders.iter().filter(|(_, folder)| folder.size > 0 || folder.has_unreadable_file);
    let mut paths: Vec<&str> = with_configuration.map(|(path, _)| path.as_str()).collect();
    paths.sort_by_cached_key(|path| {
        let is_library = path.split('/').any(|part| part == "modules");
        let depth = path.split('/').filter(|part| !part.is_empty()).count();
        (!sources.manifests.contains_key(*path), is_aside(path), called.contains(*path), is_library, depth)
    });
    paths
}

fn declared(module: &Module) -> FxHashSet<String> {
    let resources = module.resources.keys().map(ToString::to_string);
    let calls = module.calls.keys().map(|name| names::child_call("", name));
    let variables = module.variables.keys().map(|name| format!("var.{name}"));
    resources.chain(calls).chain(variables).chain(module.outputs.keys().map(|name| format!("output.{name}"))).collect()
}
