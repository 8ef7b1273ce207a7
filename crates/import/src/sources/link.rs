//! Follows module calls from a root folder to the folders that they name.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use whyplan_model::{Config, Module, Plan, Str};

use super::root::Fit;
use super::{Sources, names};
use crate::{Intake, hcl};

/// Each call gets its own copy of a module, so a few modules that each call the next twice would fill the memory.
const MOST_BYTES_LINKED: usize = 64 << 20;

/// What a call counts for, however small its module is.
const BYTES_OF_A_CALL: usize = 2048;

const DEEPEST_CALL: usize = 64;

/// Folders relative to the root module, by the dotted names of the calls that lead to them.
pub type Manifest = BTreeMap<String, String>;

/// Reads `modules.json`, as `init` or a saved plan writes it. An unreadable one names no module.
pub fn installed_modules(bytes: &[u8]) -> Manifest {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Entry {
        key: String,
        dir: String,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Installed {
        modules: Vec<Entry>,
    }
    let installed = serde_json::from_slice(bytes).map(|installed: Installed| installed.modules);
    let entries = installed.or_else(|_| serde_json::from_slice(bytes)).unwrap_or_default();
    entries.into_iter().map(|entry| (entry.key, entry.dir)).collect()
}

struct Call<'a> {
    path: String,
    /// As the manifest spells it.
    key: String,
    /// From the root's to its own.
    folders: Vec<&'a str>,
}

pub fn link(sources: &Sources, root: &str, manifest: Option<&Manifest>, plan: &Plan) -> Fit {
    let mut fit = Fit { root: root.into(), ..Fit::default() };
    let mut budget = MOST_BYTES_LINKED;
    let mut lookalikes = None;
    let mut pending = VecDeque::from([Call { path: String::new(), key: String::new(), folders: vec![root] }]);
    while let Some(call) = pending.pop_front() {
        let Some((&path, outer)) = call.folders.split_last() else { continue };
        let Some(folder) = sources.folders.get(path) else { continue };
        let left = budget.checked_sub(folder.size + BYTES_OF_A_CALL).or(outer.is_empty().then_some(0));
        let Some(left) = left.filter(|_| outer.len() < DEEPEST_CALL && !outer.contains(&path)) else {
            fit.is_cut = true;
            continue;
        };
        budget = left;
        let module = folder.module(is_terraform(plan));
        for (name, each) in &module.calls {
            let (child, key) = (names::child_call(&call.path, name), names::inside(&call.key, name));
            let installed = manifest.and_then(|manifest| manifest.get(&key)).map(|dir| names::join(root, dir));
            let mut places = local_folder(path, &each.source).into_iter().chain(installed);
            let found =
                places.find_map(|place| Some(sources.folders.get_key_value(&place)?.0.as_str())).or_else(|| {
                    let planned = plan.config.as_ref()?.modules.get(&child)?;
                    lookalikes.get_or_insert_with(|| by_outline(sources, plan)).get(&outline(planned)).copied()?
                });
            match found {
                Some(found) => {
                    pending.push_back(Call { path: child, key, folders: [&call.folders[..], &[found]].concat() })
                }
                None => fit.absent.push(child),
            }
        }
        if folder.has_unreadable_file {
            fit.incomplete.insert(call.path.clone());
        }
        fit.config.modules.insert(call.path, module.clone());
    }
    fit
}

pub fn is_terraform(plan: &Plan) -> bool {
    plan.tool.as_ref().is_some_and(|tool| !tool.is_opentofu)
}

/// The folder that a module source names, if it is a path.
pub fn local_folder(caller: &str, source: &str) -> Option<String> {
    let is_path = ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start)) || source == "..";
    is_path.then(|| names::join(caller, source))
}

/// The names that tell one module from another.
fn outline(module: &Module) -> [Vec<&Str>; 3] {
    let resources = module.resources.keys().filter(|name| !name.starts_with("ephemeral."));
    [resources.collect(), module.variables.keys().collect(), module.outputs.keys().collect()]
}

/// A remote module's own repository may be dropped beside the plan. An outline that two folders share names neither.
fn by_outline<'a>(sources: &'a Sources, plan: &Plan) -> FxHashMap<[Vec<&'a Str>; 3], Option<&'a str>> {
    let mut found = FxHashMap::default();
    for (path, folder) in sources.folders.iter().filter(|(_, folder)| folder.has_blocks()) {
        let entry = found.entry(outline(folder.module(is_terraform(plan))));
        entry.and_modify(|shared| *shared = None).or_insert(Some(path.as_str()));
    }
    found
}

/// Conceals the literals that are passed to a child module's sensitive variables.
pub fn conceal_inputs(config: &mut Config, intake: &mut Intake) {
    let sensitive = |module: &Module| -> Vec<Str> {
        module.variables.iter().filter(|(_, variable)| variable.sensitive).map(|(name, _)| name.clone()).collect()
    };
    let by_call: FxHashMap<_, _> =
        config.modules.iter().map(|(path, module)| (path.clone(), sensitive(module))).collect();
    for (path, module) in &mut config.modules {
        for (name, call) in &mut module.calls {
            for variable in by_call.get(&names::child_call(path, name)).into_iter().flatten() {
                if let Some(input) = call.inputs.get_mut(variable) {
                    hcl::conceal(input, intake);
                }
            }
        }
    }
}
