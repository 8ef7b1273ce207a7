//! The texts that Terraform prints in clear.

use whyplan_model::{Address, Bundle, DocumentKind, Instance, Key, Value};

use crate::texts::Texts;

/// Those of the changes, the outputs and the errors, which are decoded anyway.
pub fn of_changes(bundle: &Bundle) -> Texts {
    let mut texts = Texts::default();
    for plan in &bundle.plans {
        plan.changes().for_each(|(_, instance)| add_instance(instance, &mut texts));
        let drifted = plan.drift.iter().flat_map(|drift| [drift.before.get(), drift.after.get()]);
        let outputs = plan.outputs.iter().flat_map(|output| [&output.before, &output.after]);
        drifted.chain(outputs).for_each(|value| add_value(value, &mut texts));
        let errors = plan.errors.iter().flat_map(|error| [&error.summary, &error.detail]);
        errors.chain(plan.failed_checks.iter().flat_map(|check| &check.messages)).for_each(|text| texts.add(text));
    }
    // Without source files, all the HCL that there is was pasted with the plan, and is as public as that.
    if bundle.documents.iter().all(|(_, document)| document.kind == DocumentKind::Paste) {
        bundle.documents.iter().for_each(|(_, paste)| texts.add(&paste.text));
    }
    texts
}

/// Those that `terraform show` prints of the state.
pub fn of_unchanged(bundle: &Bundle) -> Texts {
    let mut texts = Texts::default();
    let instances = bundle.plans.iter().flat_map(|plan| &plan.instances);
    instances.filter(|instance| !instance.is_changing()).for_each(|instance| add_instance(instance, &mut texts));
    texts
}

/// Providers name every write-only argument so. A prediction may hold a value for one, and a plan never does.
pub fn is_write_only(name: &str) -> bool {
    name.ends_with("_wo")
}

fn add_instance(instance: &Instance, texts: &mut Texts) {
    [&instance.address].into_iter().chain(&instance.previous_address).for_each(|address| add_keys(address, texts));
    instance.importing.iter().for_each(|id| texts.add(id));
    [&instance.before, &instance.after].into_iter().for_each(|side| add_value(side.get(), texts));
}

fn add_keys(address: &Address, texts: &mut Texts) {
    for key in address.module().iter().filter_map(|step| step.key.as_ref()).chain(address.key()) {
        if let Key::Name(name) = key {
            texts.add(name);
        }
    }
}

fn add_value(value: &Value, texts: &mut Texts) {
    match value {
        Value::String(text) | Value::Number(text) => texts.add(text),
        Value::List(items) => items.iter().for_each(|item| add_value(item, texts)),
        Value::Map(map) => {
            for (key, member) in map.iter().filter(|(key, _)| !is_write_only(key)) {
                texts.add(key);
                add_value(member, texts);
            }
        }
        Value::Null | Value::Bool(_) | Value::Unknown | Value::Secret(_) => {}
    }
}
