//! `.tfvars` files: where the root module's variables are set, and to what.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use whyplan_lang::constant;
use whyplan_model::{Argument, Config, Form, Plan, Prose, Str, Value, code, prose};
use whyplan_sort::Sort;

use super::folder::{Folder, ValueFile};
use super::{MOST_LISTED, agree, warn};
use crate::Intake;
use crate::hcl;

type Folders = BTreeMap<String, Folder>;

/// Conceals the values of sensitive variables. A file that lies apart from any module may belong to any.
pub fn conceal(folders: &mut Folders, intake: &mut Intake) {
    let sensitive = |folder: &Folder| -> FxHashSet<Str> {
        let variables = folder.module(false).variables.iter().chain(&folder.module(true).variables);
        variables.filter(|(_, variable)| variable.sensitive).map(|(name, _)| name.clone()).collect()
    };
    let anywhere: FxHashSet<Str> = folders.values().flat_map(sensitive).collect();
    for folder in folders.values_mut() {
        let own = (folder.size > 0 && !folder.has_unreadable_file).then(|| sensitive(folder));
        for (name, value) in folder.value_files.iter_mut().flat_map(|file| &mut file.values) {
            if own.as_ref().unwrap_or(&anywhere).contains(name) {
                hcl::conceal(value, intake);
            }
        }
    }
}

/// How many of the plan's variables have the value that a file gives them.
pub fn matching(folders: &Folders, root: &str, plan: &Plan) -> usize {
    let given = settings(automatic(folders, root).chain(named(folders, root)));
    plan.variables
        .iter()
        .filter(|(name, value)| given.get(name).is_some_and(|all| setting_of(all, value).is_some()))
        .count()
}

/// Points each root variable at the line that sets it, and gives it that value if the plan has none.
pub fn apply(folders: &Folders, root: &str, config: &mut Config, plan: &mut Plan, intake: &mut Intake) {
    let Some(module) = config.modules.get_mut("") else { return };
    let possible = settings(automatic(folders, root).chain(named(folders, root)));
    // Nothing tells which of several `-var-file`s was used.
    let only_named = named(folders, root).take(usize::from(named(folders, root).count() == 1));
    let certain = settings(automatic(folders, root).chain(only_named));
    let records_values = matches!(plan.form, Form::Json | Form::Saved);
    let (mut overruled, mut found) = (Vec::new(), Vec::new());
    for (name, variable) in &module.variables {
        let given = possible.get(name).map_or(&[][..], Vec::as_slice);
        if variable.sensitive {
            given.iter().for_each(|&argument| hcl::conceal(&mut argument.clone(), intake));
        }
        let last = certain.get(name).and_then(|all| all.last().copied());
        let default = variable.default.as_ref().filter(|_| records_values).and_then(|it| constant(&it.expr));
        let setting = match plan.variables.get(name).or(default.as_ref()) {
            Some(value) => setting_of(given, value).or_else(|| last.filter(|last| could_be(last, value))),
            None => last.inspect(|last| {
                let value =
                    constant(&last.expr).map(|value| if variable.sensitive { value.into_secret() } else { value });
                plan.variables.extend(value.map(|value| (name.clone(), value)));
            }),
        };
        if last.is_some() && setting.is_none() {
            overruled.push(code(format!("var.{name}")));
        }
        if let Some(mut setting) = setting.or(variable.setting.as_ref()).cloned() {
            if variable.sensitive {
                hcl::conceal(&mut setting, intake);
            }
            found.push((name.clone(), setting));
        }
    }
    // Plans share a module until one of them changes it.
    for (name, setting) in found {
        if let Some(variable) = std::rc::Rc::make_mut(module).variables.get_mut(&name) {
            variable.setting = Some(setting);
        }
    }
    if !overruled.is_empty() {
        let (plan, variables) = (code(&plan.name), Prose::list(overruled, MOST_LISTED));
        warn(
            intake,
            prose![
                plan,
                " was made with other values than the .tfvars files give to ",
                variables,
                "; the plan is believed."
            ],
        );
    }
}

/// Points each root variable of the sources from before at the line that set it.
pub fn apply_earlier(folders: &Folders, root: &str, config: &mut Config, plan: &Plan, intake: &mut Intake) {
    let Some(module) = config.modules.get_mut("").map(std::rc::Rc::make_mut) else { return };
    let given = settings(automatic(folders, root).chain(named_as_now(folders, root, plan, intake).into_iter().rev()));
    let now = plan.config.as_ref().and_then(|config| config.modules.get(""));
    for (name, variable) in &mut module.variables {
        variable.setting = given.get(name).and_then(|all| all.last().copied().cloned());
        if variable.sensitive || now.and_then(|now| now.variables.get(name)).is_some_and(|now| now.sensitive) {
            variable.setting.iter_mut().chain(&mut variable.default).for_each(|it| hcl::conceal(it, intake));
        }
    }
}

/// A file of variables that the sources from before would need, and that has a syntax error.
pub fn broken_earlier<'a>(folders: &'a Folders, root: &str, plan: &Plan, intake: &Intake) -> Option<&'a str> {
    let used = names_in_use(plan, intake);
    let near = folders.iter().filter(|(path, folder)| *path == root || folder.size == 0);
    let mut files = near.flat_map(|(path, folder)| folder.broken_value_files.iter().map(move |file| (path, file)));
    let found = files
        .find(|(path, file)| used.contains(file.name.as_str()) || *path == root && (is_default(file) || is_auto(file)));
    found.map(|(_, file)| file.name.as_str())
}

pub fn broken_automatic<'a>(folders: &'a Folders, root: &str) -> Option<&'a str> {
    let file = folders.get(root)?.broken_value_files.iter().find(|file| is_default(file) || is_auto(file))?;
    Some(&file.name)
}

/// Of the files that set the plan's variables.
fn names_in_use<'a>(plan: &Plan, intake: &'a Intake) -> FxHashSet<&'a str> {
    let now = plan.config.iter().filter_map(|config| config.modules.get("")).flat_map(|root| root.variables.values());
    let documents = now.filter_map(|variable| intake.documents.get(variable.setting.as_ref()?.span?.document));
    documents.map(|document| super::names::split(&document.name).1).collect()
}

/// The earlier forms of the files that `-var-file` named for this plan, the likeliest first.
fn named_as_now<'a>(folders: &'a Folders, root: &'a str, plan: &Plan, intake: &Intake) -> Vec<&'a ValueFile> {
    let used = names_in_use(plan, intake);
    // How many more of its values the plan has than not, among those that no likelier file sets.
    let agreement = |file: &ValueFile, taken: &FxHashSet<&Str>| -> isize {
        let own = file.values.iter().filter(|(name, _)| !taken.contains(name));
        let agrees =
            own.filter_map(|(name, setting)| Some(setting_of(&[setting], plan.variables.get(name)?).is_some()));
        agrees.map(|agrees| if agrees { 1 } else { -1 }).sum()
    };
    let (mut files, mut taken): (Vec<_>, _) = (named(folders, root).collect(), FxHashSet::default());
    files.order_by_cached_key(|file| Reverse((used.contains(file.name.as_str()), agreement(file, &taken))));
    let is_alone = files.len() == 1 && used.is_empty();
    let mut chosen = Vec::new();
    for file in files {
        let is_named = used.contains(file.name.as_str()) && !chosen.iter().any(|it: &&ValueFile| it.name == file.name);
        let needed = if chosen.is_empty() && used.is_empty() { 0 } else { 1 };
        if is_alone || is_named || agreement(file, &taken) >= needed {
            taken.extend(file.values.iter().map(|(name, _)| name));
            chosen.push(file);
        }
    }
    chosen
}

/// The last of the settings that has this value.
fn setting_of<'a>(settings: &[&'a Argument], value: &Value) -> Option<&'a Argument> {
    settings
        .iter()
        .rev()
        .copied()
        .find(|each| constant(&each.expr).is_some_and(|written| agree::values(&written, value)))
}

fn could_be(setting: &Argument, value: &Value) -> bool {
    constant(&setting.expr).is_none_or(|written| agree::typed_values(&written, value))
}

/// Every setting of each variable, weakest first.
fn settings<'a>(files: impl Iterator<Item = &'a ValueFile>) -> BTreeMap<&'a Str, Vec<&'a Argument>> {
    let mut settings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    files.flat_map(|file| &file.values).for_each(|(name, value)| settings.entry(name).or_default().push(value));
    settings
}

/// The files that Terraform loads unasked, in its order.
pub fn automatic<'a>(folders: &'a Folders, root: &str) -> impl Iterator<Item = &'a ValueFile> + use<'a> {
    let files = folders.get(root).map_or(&[][..], |folder| &folder.value_files);
    files.iter().filter(|file| is_default(file)).chain(files.iter().filter(|file| is_auto(file)))
}

/// The files that `-var-file` could have named.
pub fn named<'a>(folders: &'a Folders, root: &'a str) -> impl Iterator<Item = &'a ValueFile> {
    let is_sample = |file: &ValueFile| ["example", "sample"].iter().any(|word| file.name.contains(word));
    let near = folders.iter().filter(move |(path, folder)| *path == root || folder.size == 0);
    near.flat_map(move |(path, folder)| {
        let files = folder.value_files.iter().filter(move |file| !is_sample(file));
        files.filter(move |file| path != root || !(is_default(file) || is_auto(file)))
    })
}

fn is_default(file: &ValueFile) -> bool {
    file.name.trim_end_matches(".json") == "terraform.tfvars"
}

fn is_auto(file: &ValueFile) -> bool {
    file.name.trim_end_matches(".json").ends_with(".auto.tfvars")
}
