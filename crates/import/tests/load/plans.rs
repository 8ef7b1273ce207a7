use expect_test::expect;
use whyplan_model::{Action, ExprKind, PlanMode, Reason, Replacement};

use super::*;

#[test]
fn unknowns_and_marks_land_at_any_depth() {
    let change = json!({
        "before": {"disks": [{"size": 1}], "tags": {"a": "x"}},
        "after": {"disks": [{"size": 2}, null], "tags": {"a": "y"}},
        "after_unknown": {"id": true, "disks": [{"iops": true}, true], "tags": {}},
        "after_sensitive": {"tags": {"a": true}, "id": true},
    });
    expect![[r#"
        Json
          update vm.a {disks: [{size: 1}], tags: {a: ••••••}} -> {disks: [{iops: ?, size: 2}, ?], id: (known after apply), tags: {a: ••••••}}
    "#]].assert_eq(&shown(&read(&plan_of(&[entry("vm.a", "update", change)]))));
}

#[test]
fn numbers_keep_all_their_digits() {
    let json = r#"{"resource_changes":[{"address":"a.b","change":{"actions":["create"],"after":{"n":123456789012345678901234567890.10}}}]}"#;
    let bundle = load(vec![file("plan", json)]).unwrap();
    assert_eq!(
        bundle.plans[0].instances[0].after.get().attribute("n").as_str(),
        Some("123456789012345678901234567890.10")
    );
}

#[test]
fn an_action_from_the_future_is_not_a_no_op() {
    let entries =
        ["create,forget", "create,delete", "teleport", "open"].map(|actions| entry("a.b", actions, json!({})));
    let actions: Vec<_> = read(&plan_of(&entries)).plans[0].instances.iter().map(|each| each.action).collect();
    let replacements = [Replacement::ForgetOld, Replacement::CreateFirst].map(Action::Replace);
    assert_eq!(actions, [&replacements[..], &[Action::Unrecognised, Action::NoOp]].concat());
}

#[test]
fn reasons_paths_moves_and_imports_are_read() {
    let mut moved = entry(
        "a.new",
        "delete,create",
        json!({"replace_paths": [["disk", 0, "size"], ["rule", {"port": 1}, "port"]], "importing": {"id": "i-1"}}),
    );
    (moved["previous_address"], moved["action_reason"]) = ("a.old".into(), "replace_because_cannot_update".into());
    let bundle = read(&plan_of(&[moved]));
    let instance = &bundle.plans[0].instances[0];
    assert_eq!(instance.replace_paths.iter().map(ToString::to_string).collect::<Vec<_>>(), ["disk[0].size", "rule"]);
    assert_eq!((instance.reason, instance.importing.as_deref()), (Some(Reason::CannotUpdate), Some("i-1")));
    assert_eq!(instance.previous_address.as_ref().unwrap().as_str(), "a.old");
}

#[test]
fn the_prior_state_of_0_12_is_joined_despite_its_short_addresses() {
    let stored = |mode, index| json!({"address": "vm.a", "mode": mode, "type": "vm", "name": "a", "index": index, "values": {"id": "x"}, "depends_on": ["net.main"], "tainted": index == 1});
    let mut plan =
        plan_of(&["module.m.vm.a[0]", "module.m.vm.a[1]"].map(|address| entry(address, "delete", json!({}))));
    let module =
        json!({"address": "module.m", "resources": [stored("managed", 0), stored("managed", 1), stored("data", 0)]});
    plan["prior_state"] = json!({"values": {"root_module": {"child_modules": [module]}}});
    let bundle = read(&plan);
    expect![[r#"
        Json
          delete module.m.vm.a[0] null -> null needs net.main
          delete module.m.vm.a[1] null -> null needs net.main tainted
          no-op module.m.data.vm.a[0] {id: "x"} needs net.main
    "#]]
    .assert_eq(&shown(&bundle));
    let [first, second] = [0, 1].map(|position| bundle.plans[0].instances[position].dependencies.clone().unwrap());
    assert!(std::rc::Rc::ptr_eq(&first, &second));
}

#[test]
fn references_lose_their_prefixes_and_blocks_are_told_from_expressions() {
    let expressions = json!({
        "net": {"references": ["net.a[0].id", "net.a[0]", "net.a", "net.a", "net.ab"]},
        "made": {},
        "disk": [{"size": {"constant_value": 1}}, {"size": {"constant_value": 2}}],
        "timeouts": {"references": {"constant_value": "x"}},
    });
    let module = json!({"resources": [{"address": "vm.a", "expressions": expressions, "depends_on": ["module.db"]}]});
    let mut plan = plan_of(&[]);
    plan["configuration"] = json!({"root_module": {"module_calls": {"m": {"module": module}}}});
    let config = read(&plan).plans.remove(0).config.unwrap();
    let resource = &config.modules["module.m"].resources["vm.a"];
    let paths: Vec<_> = resource.body.arguments["net"].expr.references().iter().map(|each| each.path.len()).collect();
    assert_eq!(paths, [2, 0, 0]);
    assert_eq!(resource.body.arguments["made"].expr.kind, ExprKind::Mentions(Vec::new()));
    assert_eq!(
        resource.body.blocks.iter().map(|block| block.name.as_str()).collect::<Vec<_>>(),
        ["disk", "disk", "timeouts"]
    );
    assert_eq!(resource.depends_on.len(), 1);
}

#[test]
fn the_kind_of_plan_is_deduced() {
    let status = |members: Json| {
        let mut plan = plan_of(&[]);
        plan.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        read(&plan).plans.remove(0).status
    };
    assert!(status(json!({"complete": false})).targeted);
    assert!(!status(json!({"complete": false, "errored": true})).targeted);
    let drift = [entry("a.b", "update", json!({}))];
    assert_eq!(status(json!({"resource_drift": drift, "resource_changes": null})).mode, PlanMode::RefreshOnly);
    assert_eq!(status(json!({"resource_drift": drift})).mode, PlanMode::Normal, "only a filter leaves an empty list");
    let deletion = [entry("a.b", "delete", json!({}))];
    assert_eq!(status(json!({"resource_changes": deletion})).mode, PlanMode::Normal);
    let configuration = json!({"root_module": {"resources": [{"address": "a.b"}]}});
    assert_eq!(status(json!({"resource_changes": deletion, "configuration": configuration})).mode, PlanMode::Destroy);
}

#[test]
fn progress_rises_to_one() {
    let entries: Vec<_> = (0..300).map(|index| entry(&format!("a.b[{index}]"), "create", json!({}))).collect();
    let mut told = Vec::new();
    whyplan_import::load_with_progress(vec![file("plan", plan_of(&entries))], &Default::default(), &mut |fraction| {
        told.push(fraction)
    })
    .unwrap();
    assert!(told.is_sorted() && (20..=101).contains(&told.len()) && told.last() == Some(&1.0), "{told:?}");
}
