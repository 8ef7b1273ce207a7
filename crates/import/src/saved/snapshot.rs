//! The copy of the configuration in a saved plan.

use std::collections::BTreeMap;

use whyplan_model::{Plan, Whereabouts};

use crate::sources::names::{join, normalise};
use crate::sources::{Sources, installed_modules, locate, lock};
use crate::tree::Tree;
use crate::{File, Intake, terragrunt};

/// Each call has its module's files under `tfconfig/m-KEY/`. They are read once, and named by where they lie in `tree`.
pub fn attach(members: &[File], tree: &Tree, plan: &mut Plan, intake: &mut Intake) {
    let Some(manifest) = super::member(members, "tfconfig/modules.json") else { return };
    let manifest = installed_modules(manifest);
    let mut by_folder = BTreeMap::<String, BTreeMap<&str, File>>::new();
    for member in members {
        let Some((key, name)) = member.name.strip_prefix("tfconfig/m-").and_then(|it| it.split_once('/')) else {
            continue;
        };
        if let Some(folder) = manifest.get(key).filter(|_| locate::is_configuration(name)) {
            by_folder.entry(normalise(folder)).or_default().insert(name, File::new(name, member.bytes.clone()));
        }
    }
    let own = normalise(manifest.get("").map_or("", String::as_str));
    let whereabouts = match by_folder.get("").filter(|_| own.is_empty()) {
        Some(files) => locate::of_saved_plan(tree, plan, &Vec::from_iter(files.values().cloned()), intake),
        None => Whereabouts::default(),
    };
    let (root, mut sources, mut generated) =
        (whereabouts.root.clone().unwrap_or_default(), Sources::default(), Vec::new());
    for (folder, files) in by_folder {
        let mut named = |File { name, bytes, .. }: File| {
            let file = File::new(join(&join(&root, &folder), &name), bytes);
            let Some(unit) = whereabouts.unit.as_ref().filter(|_| folder.is_empty()) else { return file };
            let (in_unit, is_nowhere) = (join(unit, &name), whereabouts.root.is_some() && !tree.has(&file.name));
            let is_generated = terragrunt::is_generated(&file) || is_nowhere && !tree.has(&in_unit);
            generated.extend(is_generated.then(|| in_unit.clone()));
            if is_generated || tree.has(&in_unit) { File { name: in_unit, ..file } } else { file }
        };
        sources.add_folder(&join(&root, &folder), files.into_values().map(&mut named).collect(), tree, intake);
    }
    let root = join(&root, &own);
    super::member(members, lock::NAME).inspect(|bytes| sources.add_lock(&root, bytes));
    if members.iter().any(|member| member.name.starts_with("tfconfig/m-")) {
        sources.attach_snapshot((&root, &manifest), (whereabouts, &generated), plan, intake);
    }
}
