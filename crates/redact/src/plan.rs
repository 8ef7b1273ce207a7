//! The top level of the plan JSON, its changes and its prior state.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use whyplan_model::{Action, Address, Check, Drift, Instance, Key, Mode, Plan, Replacement, Step, Trigger, Value};

use crate::configuration;
use crate::disguise::{Disguise, Written};

/// Its members. Entries become text one by one, since a tree of a whole large plan would take gigabytes.
pub fn write(plan: &Plan, disguise: &mut Disguise) -> Vec<String> {
    let listed =
        |it: &&Instance| it.action != Action::Invoke && (it.is_changing() || it.address.mode() == Mode::Managed);
    let changes = lines(plan.instances.iter().filter(listed).map(|instance| resource_change(instance, disguise)));
    let drift = lines(plan.drift.iter().map(|drift| drifted(drift, disguise)));
    let state = prior_state(plan, disguise);
    let mut members = vec![
        format!(r#""resource_changes":{changes}"#),
        format!(r#""resource_drift":{drift}"#),
        format!(r#""prior_state":{{"format_version":"1.0","values":{{"root_module":{state}}}}}"#),
    ];
    let small = small_members(plan, disguise).into_iter().filter(|(_, value)| !value.is_null());
    members.splice(0..0, small.map(|(name, value)| format!(r#""{name}":{value}"#)));
    members
}

fn lines(entries: impl Iterator<Item = impl ToString>) -> String {
    format!("[\n{}\n]", entries.map(|entry| entry.to_string()).collect::<Vec<_>>().join(",\n"))
}

fn small_members(plan: &Plan, disguise: &mut Disguise) -> Vec<(&'static str, Json)> {
    let version = plan.tool.as_ref().and_then(|tool| tool.version.as_deref());
    let variables = (plan.variables.iter())
        .map(|(name, value)| (disguise.block_name(name), json!({"value": disguise.value(value).known})))
        .collect();
    let outputs = (plan.outputs.iter())
        .map(|output| {
            let (before, after) = (disguise.value(&output.before), disguise.value(&output.after));
            (disguise.block_name(&output.name), change(output.action, before, after))
        })
        .collect();
    let relevant = plan.relevant_attributes.as_ref().map(|attributes| {
        let entry = |(address, path): &(Address, whyplan_model::Path)| {
            json!({"resource": disguise.address(address).as_str(), "attribute": steps(disguise.path(path))})
        };
        attributes.iter().map(entry).collect::<Json>()
    });
    let deferred: Vec<Json> = (plan.status.deferred.iter())
        .map(|address| json!({"reason": "unknown", "resource_change": naming(&disguise.address(address))}))
        .collect();
    let invocations: Vec<Json> = plan.instances.iter().flat_map(|it| invocations(it, disguise)).collect();
    vec![
        ("format_version", "1.2".into()),
        ("terraform_version", version.into()),
        ("errored", plan.status.errored.into()),
        ("complete", (!plan.status.incomplete && !plan.status.targeted).into()),
        ("variables", variables),
        ("output_changes", outputs),
        ("relevant_attributes", relevant.into()),
        ("deferred_changes", (!deferred.is_empty()).then_some(deferred).into()),
        ("action_invocations", (!invocations.is_empty()).then_some(invocations).into()),
        ("checks", plan.failed_checks.iter().map(|check| failed_check(check, disguise)).collect()),
        ("configuration", plan.config.as_ref().map(|config| configuration::write(config, disguise)).into()),
    ]
}

fn invocations(action: &Instance, disguise: &mut Disguise) -> Vec<Json> {
    let invocation = |trigger: &Trigger| {
        let Written { known, unknown, sensitive } = disguise.resource(action.after.get());
        let address = disguise.address(&action.address);
        let mut entry = json!({
            "address": address.as_str(), "config_values": known, "config_unknown": unknown, "config_sensitive": sensitive,
        });
        match trigger.resource() {
            Some(resource) => {
                let event = if matches!(trigger, Trigger::Before(_)) { "BeforeUpdate" } else { "AfterUpdate" };
                let resource = disguise.address(resource);
                entry["lifecycle_action_trigger"] =
                    json!({"triggering_resource_address": resource.as_str(), "action_trigger_event": event});
            }
            None => entry["invoke_action_trigger"] = json!({}),
        }
        entry
    };
    action.triggers.iter().map(invocation).collect()
}

fn failed_check(check: &Check, disguise: &mut Disguise) -> Json {
    json!({"address": {"to_display": disguise.block(&check.address)}, "status": "fail"})
}

fn resource_change(instance: &Instance, disguise: &mut Disguise) -> Json {
    let mut entry = naming(&disguise.address(&instance.address));
    let (before, after) = (disguise.resource(instance.before.get()), disguise.resource(instance.after.get()));
    entry["change"] = change(instance.action, before, after);
    if !instance.replace_paths.is_empty() {
        entry["change"]["replace_paths"] =
            instance.replace_paths.iter().map(|path| steps(disguise.path(path))).collect();
    }
    if let Some(id) = &instance.importing {
        entry["change"]["importing"] = json!({"id": disguise.text(id)});
    }
    if let Some(address) = &instance.previous_address {
        entry["previous_address"] = disguise.address(address).as_str().into();
    }
    if let Some(key) = &instance.deposed {
        entry["deposed"] = deposed_key(key, disguise);
    }
    if let Some(reason) = instance.reason {
        entry["action_reason"] = reason.name().into();
    }
    entry
}

/// An empty key would mean that the object is not deposed.
fn deposed_key(key: &str, disguise: &mut Disguise) -> Json {
    disguise.text(if key.is_empty() { "00000000" } else { key }).into()
}

fn drifted(drift: &Drift, disguise: &mut Disguise) -> Json {
    let mut entry = naming(&disguise.address(&drift.address));
    let action = if drift.deleted { Action::Delete } else { Action::Update };
    entry["change"] = change(action, disguise.resource(drift.before.get()), disguise.resource(drift.after.get()));
    entry
}

fn change(action: Action, before: Written, after: Written) -> Json {
    let actions = match action {
        Action::Replace(Replacement::CreateFirst) => vec!["create", "delete"],
        Action::Replace(Replacement::ForgetOld) => vec!["create", "forget"],
        Action::Replace(_) => vec!["delete", "create"],
        _ => vec![action.name()],
    };
    let mut change = json!({"actions": actions});
    (change["before"], change["before_sensitive"]) = (before.known, before.sensitive);
    (change["after"], change["after_sensitive"]) = (after.known, after.sensitive);
    change["after_unknown"] = after.unknown;
    change
}

fn naming(address: &Address) -> Json {
    let mut entry = json!({"address": address.as_str(), "mode": mode(address), "type": address.type_name(), "name": address.name()});
    if !address.module().is_empty() {
        entry["module_address"] = address.module_text().into();
    }
    match address.key() {
        Some(Key::Index(index)) => entry["index"] = (*index).into(),
        Some(Key::Name(name)) => entry["index"] = name.as_str().into(),
        None => {}
    }
    entry
}

pub fn mode(address: &Address) -> &'static str {
    if address.mode() == Mode::Managed { "managed" } else { address.mode().prefix().trim_end_matches('.') }
}

fn steps(path: Vec<Step>) -> Json {
    let step = |step| match step {
        Step::Key(key) => Json::from(key.as_str()),
        Step::Index(index) => index.into(),
    };
    path.into_iter().map(step).collect()
}

/// Modules are listed side by side under the root, each with its whole address.
fn prior_state(plan: &Plan, disguise: &mut Disguise) -> String {
    let mut modules: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for instance in &plan.instances {
        let is_read_data = !instance.is_changing() && instance.address.mode() != Mode::Managed;
        if is_read_data || instance.dependencies.is_some() {
            let address = disguise.address(&instance.address);
            let entry = state_resource(instance, &address, disguise).to_string();
            modules.entry(address.module_text().to_owned()).or_default().push(entry);
        }
    }
    let root = lines(modules.remove("").into_iter().flatten());
    let children = (modules.into_iter())
        .map(|(address, entries)| format!(r#"{{"address":{},"resources":{}}}"#, json!(address), lines(entries.iter())));
    format!(r#"{{"resources":{root},"child_modules":{}}}"#, lines(children))
}

fn state_resource(instance: &Instance, address: &Address, disguise: &mut Disguise) -> Json {
    let mut entry = naming(address);
    if !matches!(instance.before.get(), Value::Null) {
        let values = disguise.resource(instance.before.get());
        (entry["values"], entry["sensitive_values"]) = (values.known, values.sensitive);
    }
    if let Some(blocks) = instance.dependencies.as_ref().filter(|blocks| !blocks.is_empty()) {
        entry["depends_on"] = blocks.iter().map(|block| disguise.block(block)).collect();
    }
    if let Some(key) = &instance.deposed {
        entry["deposed_key"] = deposed_key(key, disguise);
    }
    if instance.tainted {
        entry["tainted"] = true.into();
    }
    entry
}
