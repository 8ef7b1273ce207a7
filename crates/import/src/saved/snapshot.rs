//! The copy of the configuration in a saved plan.

use rustc_hash::FxHashSet;
use whyplan_model::Plan;

use crate::sources::{Sources, installed_modules, lock};
use crate::{File, Intake};

/// Each call has its module's files under `tfconfig/m-KEY/`. They are read once, named as they were on disk.
pub fn attach(members: &[File], plan: &mut Plan, intake: &mut Intake) {
    let Some(manifest) = super::member(members, "tfconfig/modules.json") else { return };
    let manifest = installed_modules(manifest);
    let mut seen = FxHashSet::default();
    let on_disk = |member: &File| {
        let (key, name) = member.name.strip_prefix("tfconfig/m-")?.split_once('/')?;
        let path = format!("{}/{name}", manifest.get(key)?);
        seen.insert(path.clone()).then(|| File::new(path, member.bytes.clone()))
    };
    let root = manifest.get("").map_or(".", String::as_str);
    let lock =
        super::member(members, lock::NAME).map(|bytes| File::new(format!("{root}/{}", lock::NAME), bytes.clone()));
    if let Some(sources) = Sources::read(members.iter().filter_map(on_disk).chain(lock).collect(), intake) {
        sources.attach_snapshot(&manifest, plan, intake);
    }
}
