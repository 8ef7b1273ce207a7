use expect_test::expect;

use super::*;

#[test]
fn version_4_has_addresses_built_and_types_unwrapped() {
    let input = json!({"value": {"pin": "4711-x", "kind": {"type": "string", "value": "own"}}, "type": ["object", {}]});
    let marks = json!([[{"type": "get_attr", "value": "input"}, {"type": "index", "value": {"value": "pin", "type": "string"}}]]);
    let instances = json!([
        {"index_key": "a", "status": "tainted", "attributes": {"input": input}, "sensitive_attributes": marks},
        {"index_key": "a", "deposed": "0a1b2c3d", "attributes": {"input": {"value": 1, "type": "number"}}, "dependencies": ["module.n[0].a.b"]},
        {"index_key": "b", "attributes_flat": {"id": "x", "zones.#": "1", "zones.0": "z"}},
    ]);
    let resource =
        json!({"module": "module.m[0]", "mode": "managed", "type": "t", "name": "n", "instances": instances});
    expect![[r#"
        State
          no-op module.m[0].t.n["a"] {input: {kind: {type: "string", value: "own"}, pin: ••••••}} tainted
          no-op module.m[0].t.n["a"] {input: 1} needs module.n.a.b deposed
          no-op module.m[0].t.n["b"] {id: "x", zones: ["z"]}
    "#]]
    .assert_eq(&shown(&read(&json!({"version": 4, "resources": [resource]}))));
}

#[test]
fn version_3_has_values_nested_and_dependencies_made_absolute() {
    let attributes = json!({
        "tags.%": "1", "tags.kubernetes.io/role": "x", "ports.#": "2", "ports.10": "b", "ports.9": "a",
        "rule.#": "1", "rule.2541437006.cidrs.#": "0", "rule.2541437006.port": "80",
    });
    let plain = json!({"primary": {"attributes": {"id": "1"}}, "depends_on": ["data.ami.x", "local.y"]});
    let web = json!({"primary": {"attributes": attributes, "tainted": true}, "depends_on": ["module.db", "net.a.*"]});
    let state = json!({"version": 3, "modules": [
        {"path": ["root"], "resources": {"vm.web.1": web, "net.a.0": {"primary": {}, "deposed": [{}]}}},
        {"path": ["root", "db"], "resources": {"db.main": plain, "data.ami.x": {"primary": {}}}},
    ]});
    expect![[r#"
        State
          no-op net.a[0] {}
          no-op net.a[0] {} deposed
          no-op vm.web[1] {ports: ["a", "b"], rule: [{cidrs: [], port: "80"}], tags: {kubernetes.io/role: "x"}} needs module.db.data.ami.x, module.db.db.main, net.a tainted
          no-op module.db.data.ami.x {}
          no-op module.db.db.main {id: "1"} needs module.db.data.ami.x
    "#]].assert_eq(&shown(&read(&state)));
}

#[test]
fn a_shown_state_may_be_empty() {
    let resource = json!({"address": "a.b", "mode": "managed", "type": "a", "name": "b", "values": {"x": "y"}, "sensitive_values": {"x": true}});
    let state = json!({"format_version": "1.0", "values": {"root_module": {"resources": [resource]}}});
    assert_eq!(shown(&read(&state)), "State\n  no-op a.b {x: ••••••}\n");
    assert_eq!(shown(&read(&json!({"format_version": "1.0"}))), "State\n");
}
