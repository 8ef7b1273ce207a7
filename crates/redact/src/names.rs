//! Which names remain. A plan does not tell an attribute's name from a map's key, which is the user's data.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use whyplan_model::{Body, Key, Plan, Str, Value};

/// The names that were written out as they are.
#[derive(Default)]
pub struct Remaining {
    pub types: BTreeSet<String>,
    /// Of resources, modules, variables, locals and outputs.
    pub blocks: BTreeSet<String>,
    pub attributes: BTreeSet<String>,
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
    }
    for address in plan.instances.iter().map(|instance| &instance.address) {
        for key in address.module().iter().filter_map(|step| step.key.as_ref()).chain(address.key()) {
            if let Key::Name(name) = key {
                names.remove(name);
            }
        }
    }
    names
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
