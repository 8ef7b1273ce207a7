use std::fmt::Write;

use serde_json::json;
use whyplan_findings::apply_order;
use whyplan_sort::Sort;

use crate::case::{Plan, shown};
use crate::moving::recount;

#[test]
fn no_finding_shows_a_secret_or_an_unmarked_copy() {
    let (marked, copy) = ("canary-7f3a", "copy-of-canary-7f3a");
    let topic = |index| format!("aws_sns_topic.event[{index}]");
    let findings = (recount(topic, &["a", copy, "canary-9e1b"], &[copy, "canary-9e1b"]))
        .keep("example_holder.a", json!({"token": marked}))
        .update("example_thing.form", json!({"text": format!("{copy} ")}), json!({"text": copy}))
        .drifted("example_thing.drift", json!({"env": {copy: "a"}}), json!({"env": {copy: copy}}))
        .update("example_thing.drift", json!({"env": {copy: copy}}), json!({"env": {copy: "a"}}))
        .replace("aws_secretsmanager_secret.a", json!({"name": copy, "kind": 1}), json!({"kind!": 2}))
        .create_first("aws_iam_role.a", json!({"name": copy, "path": "/"}), json!({"path!": "/a/", "name_prefix": "?"}))
        .case()
        .findings();
    let mut rules: Vec<_> = findings.iter().map(|finding| finding.rule.name()).collect();
    rules.order();
    rules.retain(|&rule| rule != "destructive-change");
    assert_eq!(rules, ["data-loss", "drift-revert", "index-shift", "name-clash", "name-reuse", "perpetual-diff"]);
    for text in findings.iter().map(shown) {
        assert!(!text.contains("canary"), "{text}");
    }
}

#[test]
fn a_plan_that_destroys_nothing_and_springs_no_trap_has_no_finding() {
    let plan = (Plan::new().update("aws_s3_bucket.media", json!({"tags": {"a": "1"}}), json!({"tags": {"a": "2"}})))
        .create("aws_sns_topic.new", json!({"name": "new"}));
    assert_eq!(plan.case().findings().len(), 0);
}

#[test]
fn a_long_chain_does_not_overflow_the_stack() {
    const LENGTH: usize = 5000;
    let mut plan = Plan::new().read("data.x_y.start", json!({"name": "?"}));
    let mut source = String::from("data \"x_y\" \"start\" {}\n");
    for link in 0..LENGTH {
        let above = link.checked_sub(1).map_or("data.x_y.start".to_owned(), |above| format!("x_y.n{above}"));
        writeln!(source, "resource \"x_y\" \"n{link}\" {{ name = {above}.name }}").unwrap();
        plan = plan.replace(&format!("x_y.n{link}"), json!({"name": "n"}), json!({"name!": "?"}));
    }
    let (bundle, explanations) = plan.source(&source).explain();
    let findings = whyplan_findings::find(&bundle, &explanations);
    assert_eq!(
        findings.iter().map(|it| (it.rule.name(), it.subjects.len())).collect::<Vec<_>>(),
        [("phantom-replacement", LENGTH)]
    );
    assert_eq!(apply_order(&bundle.plans[0], &explanations[0]).waves.len(), 2 * LENGTH + 1);
}
