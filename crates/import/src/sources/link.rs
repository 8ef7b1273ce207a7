//! Follows module calls from a root folder to the folders that they name.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use whyplan_model::{Config, Module, Plan, Str, qualified};

use super::folder::Folder;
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
    fit.config.provider_versions = sources.locks.get(root).cloned().unwrap_or_default();
    let mut pending = VecDeque::from([Call { path: String::new(), key: String::new(), folders: vec![root] }]);
    while let Some(call) = pending.pop_front() {
        let Some((&path, outer)) = call.folders.split_last() else { continue };
        let Some(folder) = sources.folders.get(path) else { continue };
        if outer.len() == DEEPEST_CALL || outer.contains(&path) || !add(&mut fit, &call.path, folder, plan) {
            fit.is_cut = true;
            continue;
        }
        fit.config.folders.insert(call.path.clone(), names::relative(root, path));
        for (name, each) in &folder.module(is_terraform(plan)).calls {
            let (child, key) = (names::child_call(&call.path, name), qualified(&call.key, name));
            let installed = manifest.and_then(|manifest| manifest.get(&key)).map(|dir| names::join(root, dir));
            let mut places = local_folder(path, &each.source).into_iter().chain(installed);
            match places.find_map(|place| sources.folders.get_key_value(&place)) {
                Some((found, _)) => {
                    pending.push_back(Call {
                        path: child,
                        key,
                        folders: [&call.folders[..], &[found.as_str()]].concat(),
                    });
                }
                None => fit.absent.push(child),
            }
        }
    }
    fit
}

/// False if too much has been linked already.
fn add(fit: &mut Fit, call: &str, folder: &Folder, plan: &Plan) -> bool {
    if fit.size > MOST_BYTES_LINKED {
        return false;
    }
    fit.size += folder.size + BYTES_OF_A_CALL;
    if !folder.syntax_errors.is_empty() || folder.may_lack_files || !folder.has_blocks() {
        fit.incomplete.insert(call.into());
    }
    fit.config.modules.insert(call.into(), folder.module(is_terraform(plan)).clone());
    true
}

/// Gives each module of the plan that no call led to the only folder with its outline, such as a clone of its repository.
pub fn add_lookalikes(fit: &mut Fit, sources: &Sources, planned: &Config, plan: &Plan) {
    let mut by_outline = FxHashMap::default();
    for folder in sources.folders.values().filter(|folder| folder.has_blocks()) {
        let entry = by_outline.entry(outline(folder.module(is_terraform(plan))));
        entry.and_modify(|shared| *shared = None).or_insert(Some(folder));
    }
    for (call, module) in planned.modules.iter().filter(|(call, _)| !call.is_empty()) {
        if let Some(Some(folder)) = by_outline.get(&outline(module))
            && !fit.config.modules.contains_key(call)
        {
            fit.is_cut |= !add(fit, call, folder, plan);
        }
    }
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
fn outline(module: &Module) -> [Vec<&Str>; 4] {
    let resources = module.resources.keys().filter(|name| !name.starts_with("ephemeral."));
    [
        resources.collect(),
        module.calls.keys().collect(),
        module.variables.keys().collect(),
        module.outputs.keys().collect(),
    ]
}

/// Conceals the literals that are passed to a child module's sensitive variables.
pub fn conceal_inputs(config: &mut Config, intake: &mut Intake) {
    let sensitive = |module: &Module| -> Vec<Str> {
        module.variables.iter().filter(|(_, variable)| variable.sensitive).map(|(name, _)| name.clone()).collect()
    };
    let by_call: FxHashMap<_, _> =
        config.modules.iter().map(|(path, module)| (path.clone(), sensitive(module))).collect();
    for (path, module) in &mut config.modules {
        let of_call = |name: &Str| by_call.get(&names::child_call(path, name)).into_iter().flatten();
        if !module.calls.iter().any(|(name, call)| of_call(name).any(|it| call.inputs.contains_key(it))) {
            continue;
        }
        for (name, call) in &mut std::rc::Rc::make_mut(module).calls {
            for variable in of_call(name) {
                if let Some(input) = call.inputs.get_mut(variable) {
                    hcl::conceal(input, intake);
                }
            }
        }
    }
}
