use expect_test::expect;
use whyplan_model::Form;

use super::*;

fn names(files: Vec<File>) -> Vec<String> {
    load(files).unwrap().plans.into_iter().map(|plan| plan.name).collect()
}

fn made_at(name: &str, minute: u8) -> File {
    let mut plan = small_plan();
    plan["timestamp"] = format!("2025-01-01T10:{minute:02}:00Z").into();
    file(name, plan)
}

#[test]
fn a_state_completes_a_text_plan() {
    expect![[r#"
        Text
          replace net.main {cidr: "a", id: "n-1", note: "café"} -> {cidr: "b", id: ?, note: "café"} create-first
          update subnet.a {id: "s-1", net: "n-1"} -> {id: "s-1", net: ?} needs net.main
          no-op bucket.logs {id: "b-1"}
    "#]]
    .assert_eq(&shown(&load(vec![file("a", small_state()), file("b", SMALL_TEXT)]).unwrap()));
}

#[test]
fn a_state_lends_its_marks() {
    let mut state = small_state();
    state["resources"][0]["instances"][0]["sensitive_attributes"] = json!([[{"type": "get_attr", "value": "cidr"}]]);
    let text = shown(&load(vec![file("a", small_plan()), file("b", state)]).unwrap());
    assert_eq!(text.matches("cidr: ••••••").count(), 2, "{text}");
}

#[test]
fn a_state_of_something_else_is_not_used() {
    let warning = |state: String| {
        let bundle = load(vec![file("plan", small_plan()), file("state", state)]).unwrap();
        assert!(bundle.plans[0].instances.iter().all(|instance| instance.dependencies.is_none()));
        bundle.warnings[0].to_string()
    };
    assert!(warning(small_state().to_string().replace("\"name\":\"", "\"name\":\"x")).contains("other resources"));
    assert!(warning(small_state().to_string().replace("-1", "-2")).contains("other ids"));
}

#[test]
fn one_plan_in_two_forms_is_one_plan() {
    let bundle = load(vec![file("a", SMALL_TEXT), file("b", small_plan())]).unwrap();
    let [plan] = &bundle.plans[..] else { panic!("{}", shown(&bundle)) };
    assert!(plan.form == Form::Json && plan.instances[0].span.is_some());
    assert_eq!(names(vec![made_at("a", 1), made_at("b", 1)]), ["a"]);
}

#[test]
fn a_diff_that_comes_back_is_two_plans() {
    assert_eq!(names(vec![made_at("a", 1), made_at("b", 2), file("c", SMALL_TEXT), file("d", SMALL_TEXT)]), ["a", "b"]);
    assert_eq!(names(vec![file("a", SMALL_TEXT), file("b", SMALL_TEXT)]), ["a", "b"]);
}

#[test]
fn only_an_order_that_nobody_chose_gives_way_to_timestamps() {
    assert_eq!(names(vec![made_at("a", 2), made_at("b", 1)]), ["b", "a"]);
    assert_eq!(names(vec![made_at("b", 2), made_at("a", 1)]), ["b", "a"]);
}

#[test]
fn a_log_archive_gives_each_jobs_plan_once() {
    let logs = ["0_plan.txt", "plan/3_Run terraform.txt", "1_again.txt", "again/3_Run terraform.txt"]
        .map(|name| file(name, SMALL_TEXT));
    let archive = zip(&[&logs[..], &[file("plan/1_Set up job.txt", "Runner version 2")]].concat());
    let bundle = load(vec![File::new("logs", archive)]).unwrap();
    assert_eq!(bundle.plans.iter().map(|plan| plan.name.as_str()).collect::<Vec<_>>(), ["0_plan.txt", "1_again.txt"]);
    assert!(bundle.documents.iter().all(|(_, document)| !document.name.contains("Set up")));
}

#[test]
fn a_folder_gives_only_what_is_ours() {
    let stub =
        json!({"version": 3, "serial": 1, "backend": {"type": "s3"}, "modules": [{"path": ["root"], "resources": {}}]});
    let folder = vec![
        file("app/main.tf", "resource \"net\" \"main\" {}\n"),
        file("app/README.md", SMALL_TEXT),
        file("app/package.json", "{}"),
        file("app/.terraform/terraform.tfstate", stub),
        File::new("app/logo.png", &b"\x89PNG\r\n"[..]),
    ];
    assert_eq!(shown(&load(folder).unwrap()), "Sources\n  no-op net.main null\n");
}
