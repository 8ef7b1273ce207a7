//! Small plans, written as plan JSON.

use serde_json::{Value, json};
use whyplan_model::{Address, Key};
use whyplan_session::File;

pub const SECRET: &str = "Tr0ub4dor-and-3";

/// `change` is as in plan JSON.
pub fn instance(address: &str, change: Value) -> Value {
    let parsed = Address::parse(address).unwrap();
    let mut entry = json!({"address": address, "mode": "managed", "type": parsed.type_name(), "name": parsed.name(), "change": change});
    if !parsed.module().is_empty() {
        entry["module_address"] = parsed.module_text().into();
    }
    match parsed.key() {
        Some(Key::Index(index)) => entry["index"] = json!(index),
        Some(Key::Name(name)) => entry["index"] = name.as_str().into(),
        None => {}
    }
    entry
}

/// Replaced because its `size` is edited.
pub fn resized(address: &str, id: &str) -> Value {
    instance(
        address,
        json!({
            "actions": ["delete", "create"], "before": {"id": id, "size": 1}, "after": {"size": 2},
            "after_unknown": {"id": true}, "replace_paths": [["size"]],
        }),
    )
}

/// Replaced because its `parent` turns unknown.
pub fn dragged(address: &str, id: &str, parent: &str) -> Value {
    instance(
        address,
        json!({
            "actions": ["delete", "create"], "before": {"id": id, "parent": parent}, "after": {},
            "after_unknown": {"id": true, "parent": true}, "replace_paths": [["parent"]],
        }),
    )
}

/// A block of the configuration, whose `parent` reads the id of another if one is named.
pub fn block(address: &str, parent: Option<&str>) -> Value {
    let (type_name, name) = address.split_once('.').unwrap();
    let expressions = match parent {
        Some(parent) => json!({"parent": {"references": [format!("{parent}.id"), parent]}}),
        None => json!({"size": {"constant_value": 2}}),
    };
    json!({"address": address, "mode": "managed", "type": type_name, "name": name, "expressions": expressions})
}

pub fn plan(changes: impl IntoIterator<Item = Value>, root_module: Value) -> File {
    let changes = Value::from_iter(changes);
    let plan = json!({"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {}, "resource_changes": changes, "configuration": {"root_module": root_module}});
    crate::file("plan.json", plan.to_string())
}

/// `net.main` is replaced, and with it each of `count` instances of `host.web`.
pub fn fan(count: usize) -> File {
    let hosts =
        (0..count).map(|index| dragged(&format!("host.web[{index}]"), &format!("host-{index:08}"), "net-0a1b2c3d"));
    let unchanged = instance("disk.spare", json!({"actions": ["no-op"], "before": {"size": 2}, "after": {"size": 2}}));
    let mut web = block("host.web", Some("net.main"));
    web["count_expression"] = json!({"constant_value": count});
    let blocks = [block("net.main", None), web, block("disk.spare", None)];
    plan(hosts.chain([resized("net.main", "net-0a1b2c3d"), unchanged]), json!({"resources": blocks}))
}

/// Each link is replaced because the one before it is.
pub fn chain(length: usize) -> File {
    let (name, id) = (|at| format!("link.n{at}"), |at| format!("link-{at:08}"));
    let changes = (1..length).map(|at| dragged(&name(at), &id(at), &id(at - 1))).chain([resized("link.n0", &id(0))]);
    let blocks = (0..length).map(|at| block(&name(at), at.checked_sub(1).map(name).as_deref()));
    plan(changes, json!({"resources": Value::from_iter(blocks)}))
}

/// In each of `count` instances of one module, a replaced network drags a host with it.
pub fn stacks(count: usize) -> File {
    let changes = (0..count).flat_map(|at| {
        let (module, net) = (format!("module.stack[{at}]"), format!("net-{at:08}"));
        [
            resized(&format!("{module}.net.main"), &net),
            dragged(&format!("{module}.host.web"), &format!("host-{at:08}"), &net),
        ]
    });
    let module = json!({"resources": [block("net.main", None), block("host.web", Some("net.main"))]});
    plan(
        changes,
        json!({"module_calls": {"stack": {"source": "./stack", "count_expression": {"constant_value": count}, "module": module}}}),
    )
}

/// A password changes, and unmarked copies of the new one stand in a URL and in the sources.
pub fn with_secret() -> [File; 2] {
    let values = |password: &str| json!({"pin": password, "url": format!("db://app:{password}@host/orders")});
    let change = json!({
        "actions": ["update"], "before": values("0ld-Passw0rd-9"), "after": values(SECRET),
        "before_sensitive": {"pin": true}, "after_sensitive": {"pin": true},
    });
    let source = format!(
        "# was {SECRET}\nresource \"db\" \"main\" {{\n  pin = \"{SECRET}\"\n  url = \"db://app:{SECRET}@host/orders\"\n}}\n"
    );
    let mut db = block("db.main", None);
    db["expressions"] = json!({"pin": {"constant_value": SECRET}, "url": {"constant_value": values(SECRET)["url"]}});
    [plan([instance("db.main", change)], json!({"resources": [db]})), crate::file("main.tf", source)]
}
