//! Which folder is the root module, when a repository holds several.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use whyplan_model::{Config, Fidelity, Module, Plan};
use whyplan_sort::Sort;

use super::folder::Folder;
use super::link::{self, is_terraform};
use super::{Sources, instances, names, reconcile, values};
use crate::Intake;
use crate::tree::Tree;

/// Of the folders whose names fit a plan equally well, this many are compared with it in full: those whose files of
/// variables fit best.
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
    /// Calls whose folder has a file that does not parse, or only a few files without any block.
    pub incomplete: FxHashSet<String>,
    /// Calls were left out, as recursive or too many.
    pub is_cut: bool,
    /// Bytes of source, counted once for each call.
    pub size: usize,
    /// Other folders that are as likely to be the root.
    pub rivals: Vec<String>,
    /// The addresses at which the plan says otherwise.
    pub disagreements: Vec<String>,
}

/// None if no folder has anything in common with the plan.
pub fn best_fit(sources: &Sources, tree: &Tree, plan: &Plan, intake: &mut Intake) -> Option<Fit> {
    let planned =
        plan.config.as_deref().filter(|config| config.modules.values().any(|it| it.fidelity > Fidelity::Excerpt));
    let compared = |mut fit: Fit| {
        planned.into_iter().for_each(|planned| link::add_lookalikes(&mut fit, sources, planned, plan));
        let is_used = !fit.config.modules.is_empty();
        match planned {
            Some(planned) => reconcile::with_configuration(&mut fit, planned, plan),
            None => instances::compare(&mut fit, plan),
        }
        is_used.then_some(fit)
    };
    let mut best: Option<(Fit, _)> = None;
    let alike = sharing_most(sources, planned, plan);
    let mut fitting = |root| if alike.len() > 1 { values::matching(tree, root, plan, intake) } else { 0 };
    let mut alike: Vec<_> = alike.iter().map(|&(rank, root)| (Reverse(fitting(root)), rank, root)).collect();
    alike.order();
    for (fitting, rank, root) in alike.into_iter().take(MOST_TRIED) {
        let Some(fit) = compared(link::link(sources, root, sources.manifests.get(root), plan)) else { continue };
        let flaws = (fit.disagreements.len(), fitting, rank);
        let is_cut = fit.is_cut;
        match &mut best {
            Some((leader, least)) if flaws == *least => leader.rivals.push(fit.root),
            Some((_, least)) if flaws > *least => {}
            _ => best = Some((fit, flaws)),
        }
        if is_cut {
            break;
        }
    }
    // Without the root, the folder of a child module is still of use.
    best.map(|(fit, _)| fit).or_else(|| compared(Fit::default()))
}

/// The candidates that have the most blocks in common with the plan's root module, and then the most other names.
fn sharing_most<'a>(sources: &'a Sources, planned: Option<&Config>, plan: &Plan) -> Vec<(Rank, &'a str)> {
    let root = planned.and_then(|config| config.modules.get(""));
    let wanted = root.map_or_else(|| [instances::root_names(plan), FxHashSet::default()], |root| declared(root));
    let shared = |path: &str| {
        let Some(folder) = sources.folders.get(path) else { return (0, 0) };
        let [blocks, others] = folder.declared(is_terraform(plan));
        (blocks.intersection(&wanted[0]).count(), others.intersection(&wanted[1]).count())
    };
    let scored: Vec<_> = candidates(sources, &plan.path).into_iter().map(|each| (each, shared(each.1))).collect();
    let most = scored.iter().map(|(_, shared)| *shared).max().unwrap_or_default();
    // A plan without changes shares no block with its sources, and neither does a file of locals.
    let is_related = most.0 > 0 || wanted[0].is_empty() || !sources.folders.values().any(|it| it.has_blocks());
    scored.into_iter().filter(|(_, shared)| is_related && *shared == most).map(|(each, _)| each).collect()
}

/// The likeliest roots of edited sources: the folder in which their baseline lies, or else those that are most like it.
pub fn edited<'a>(sources: &'a Sources, baseline: &Plan) -> Vec<&'a str> {
    let around = candidates(sources, &baseline.path).into_iter().find(|(rank, _)| !rank.is_away_from_plan);
    let all = around.map_or_else(|| sharing_most(sources, baseline.config.as_deref(), baseline), |it| vec![it]);
    all.chunk_by(|a, b| a.0 == b.0).next().into_iter().flatten().map(|(_, path)| *path).collect()
}

/// The root of sources that come without a plan, and then its rivals.
pub fn likeliest(sources: &Sources) -> Vec<&str> {
    let mut candidates = candidates(sources, "");
    candidates.retain(|(_, path)| sources.folders.get(*path).is_some_and(|it| it.has_blocks()));
    candidates.chunk_by(|a, b| a.0 == b.0).next().into_iter().flatten().map(|(_, path)| *path).collect()
}

/// What speaks against a folder being the root, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_away_from_plan: bool,
    is_uninitialised: bool,
    is_aside: bool,
    is_called: bool,
    is_library: bool,
    depth: usize,
}

/// The folders that hold configuration, likeliest root first.
fn candidates<'a>(sources: &'a Sources, plan_name: &str) -> Vec<(Rank, &'a str)> {
    let is_aside = |path: &str| path.split('/').any(|part| SIDE_FOLDERS.contains(&part) || part == ".terraform");
    let called_by = |(path, folder): (&'a String, &'a std::rc::Rc<Folder>)| {
        folder.module(false).calls.values().filter_map(|call| link::local_folder(path, &call.source))
    };
    let called: FxHashSet<_> = sources.folders.iter().filter(|(path, _)| !is_aside(path)).flat_map(called_by).collect();
    let plan_path = names::normalise(plan_name);
    let rank = |path: &str| Rank {
        is_away_from_plan: names::split(&plan_path).0 != path,
        is_uninitialised: !sources.manifests.contains_key(path),
        is_aside: is_aside(path),
        is_called: called.contains(path),
        is_library: path.split('/').any(|part| part == "modules"),
        depth: path.split('/').filter(|part| !part.is_empty()).count(),
    };
    let with_configuration = sources.folders.iter().filter(|(_, it)| it.size > 0 || !it.syntax_errors.is_empty());
    let mut ranked: Vec<_> = with_configuration.map(|(path, _)| (rank(path), path.as_str())).collect();
    ranked.order();
    ranked
}

/// The names of its blocks and calls, and those of its variables and outputs.
pub fn declared(module: &Module) -> [FxHashSet<String>; 2] {
    let resources = module.resources.keys().map(ToString::to_string);
    let calls = module.calls.keys().map(|name| names::child_call("", name));
    let variables = module.variables.keys().map(|name| format!("var.{name}"));
    let outputs = module.outputs.keys().map(|name| format!("output.{name}"));
    [resources.chain(calls).collect(), variables.chain(outputs).collect()]
}
