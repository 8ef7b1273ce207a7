//! State files of version 3, which Terraform wrote up to 0.11.

use whyplan_model::{Action, Address, Instance, Key, ModuleStep, Plan, Str, Value};
use whyplan_secrets::SecretsBuilder;

use super::dependencies::RelativeLists;
use super::fields::{flag, items, members};
use super::flat::unflatten;
use super::state_outputs;
use crate::sweep;

pub fn read(modules: &Value, secrets: &mut SecretsBuilder) -> Plan {
    let (mut plan, mut relative) = (Plan::default(), RelativeLists::default());
    for module in items(modules) {
        let names = items(module.attribute("path")).iter().skip(1).filter_map(Value::as_str);
        let path: Vec<_> = names.map(|name| ModuleStep { name: name.into(), key: None }).collect();
        let outputs = state_outputs(module.attribute("outputs"), secrets);
        if path.is_empty() {
            plan.outputs = outputs;
        }
        for (name, resource) in members(module.attribute("resources")) {
            let Some(address) = address(&path, name) else { continue };
            let deposed = items(resource.attribute("deposed")).iter().map(|object| (object, Some(Str::default())));
            for (object, deposed) in [(resource.attribute("primary"), None)].into_iter().chain(deposed) {
                if !object.is_null() {
                    relative.add(plan.instances.len(), resource.attribute("depends_on"));
                    plan.instances.push(Instance { deposed, ..instance(address.clone(), object, secrets) });
                }
            }
        }
    }
    relative.resolve(&mut plan.instances);
    plan
}

/// From `type.name`, `data.type.name` or `type.name.2`.
fn address(module: &[ModuleStep], name: &str) -> Option<Address> {
    let (block, rest) = Address::parse_prefix(name)?;
    let key = rest.strip_prefix('.').and_then(|digits| digits.parse().ok()).map(Key::Index);
    Some(Address::new(module.to_vec(), block.mode(), block.type_name(), block.name(), key))
}

fn instance(address: Address, object: &Value, secrets: &mut SecretsBuilder) -> Instance {
    let mut value = unflatten(object.attribute("attributes"));
    sweep::sides(&address, &mut value, &mut Value::Null, secrets);
    let mut instance = Instance::new(address, Action::NoOp);
    instance.tainted = flag(object, "tainted");
    instance.dependencies = Some([].into());
    instance.before = value.into();
    instance.after = instance.before.clone();
    instance
}
