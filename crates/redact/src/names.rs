//! Which names remain. A plan does not tell an attribute's name from a map's key, which is the user's data.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use whyplan_model::{Body, Key, Plan, Str, Value};
use whyplan_providers::IDENTITIES;

/// The names that were written out as they are.
#[derive(Default)]
pub struct Remaining {
    pub types: BTreeSet<String>,
    /// Of resources, modules, variables, locals and outputs.
    pub blocks: BTreeSet<String>,
    pub attributes: BTreeSet<String>,
    /// Values that a rule compares with.
    pub settings: BTreeSet<String>,
}

/// Names that some provider's schema is seen to have: of attributes, and of the members of nested blocks.
pub fn of_schemas(plan: &Plan) -> FxHashSet<Str> {
    let mut names = FxHashSet::default();
    for instance in &plan.instances {
        add_block(instance.before.get(), &mut names);
        add_block(instance.after.get(), &mut names);
    }
    for module in plan.config.iter().flat_map(|config| config.modules.values()) {
        module.resources.values().for_each(|resource| add_body(&resource.body, &mut names));
        // The last two are the members of a dynamic block's iterator.
        names.extend(module.outputs.keys().cloned().chain(["key", "value"].map(Str::from)));
    }
    remove_instance_keys(plan, &mut names);
    names
}

fn remove_instance_keys(plan: &Plan, names: &mut FxHashSet<Str>) {
    for address in plan.instances.iter().map(|instance| &instance.address) {
        for key in address.module().iter().filter_map(|step| step.key.as_ref()).chain(address.key()) {
            if let Key::Name(name) = key {
                names.remove(name);
            }
        }
    }
}

/// A nested block is stored as a list of objects, whose keys are spelt as providers must spell them.
fn add_block(block: &Value, names: &mut FxHashSet<Str>) {
    let Value::Map(members) = block else { return };
    let is_schema_name = |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if !members.iter().all(|(name, _)| is_schema_name(name)) {
        return;
    }
    for (name, value) in members.iter() {
        names.insert(name.clone());
        if let Value::List(repeats) = value {
            repeats.iter().for_each(|each| add_block(each, names));
        }
    }
}

fn add_body(body: &Body, names: &mut FxHashSet<Str>) {
    names.extend(body.arguments.keys().cloned());
    for block in &body.blocks {
        names.insert(block.name.clone());
        add_body(&block.body, names);
    }
}

/// The keys of the maps in the changes and the variables, but none that is an instance's key too.
pub fn keys(plan: &Plan) -> FxHashSet<Str> {
    fn add(value: &Value, keys: &mut FxHashSet<Str>) {
        match value.exposed() {
            Value::List(items) => items.iter().for_each(|item| add(item, keys)),
            Value::Map(map) => {
                keys.extend(map.iter().map(|(key, _)| key.clone()));
                map.values().for_each(|member| add(member, keys));
            }
            _ => {}
        }
    }
    let mut keys = FxHashSet::default();
    let sides = plan.changes().flat_map(|(_, change)| [change.before.get(), change.after.get()]);
    sides.chain(plan.variables.values()).for_each(|value| add(value, &mut keys));
    remove_instance_keys(plan, &mut keys);
    keys
}

/// The words of the types, the blocks and the attributes, and those by which others refer to a resource.
pub fn words(plan: &Plan) -> FxHashSet<String> {
    let attributes = of_schemas(plan);
    let addresses = plan.instances.iter().map(|instance| &instance.address);
    let blocks =
        addresses.flat_map(|it| it.module().iter().map(|step| step.name.as_str()).chain([it.type_name(), it.name()]));
    let names = blocks.chain(attributes.iter().map(Str::as_str)).chain(IDENTITIES.map(|name| name as &str));
    names.flat_map(|name| name.split(['_', '-'])).map(|word| singular(word).into()).collect()
}

pub fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}
