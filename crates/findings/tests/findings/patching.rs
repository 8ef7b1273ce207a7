//! Fixes, made in the sources.

use expect_test::{Expect, expect};
use serde_json::json;
use whyplan_findings::{Finding, RuleId};

use crate::case::{Case, Plan};
use crate::moving::recount;

fn finding(case: Case, rule: RuleId) -> Finding {
    let mut all: Vec<_> = case.findings().into_iter().filter(|finding| finding.rule == rule).collect();
    assert_eq!(all.len(), 1);
    all.remove(0)
}

#[track_caller]
fn check(plan: Plan, source: &str, rule: RuleId, expected: Expect) {
    let mut splices = finding(plan.source(source), rule).patch;
    assert!(!splices.is_empty());
    whyplan_sort::Sort::order_by_key(&mut splices[..], |splice| splice.span);
    let mut patched = source.to_owned();
    splices.iter().rev().for_each(|splice| patched.replace_range(splice.span.start..splice.span.end, &splice.text));
    expected.assert_eq(&patched);
}

fn topics(block: &str) -> Plan {
    recount(|index| format!("{block}[{index}]"), &["t-a", "t-b", "t-c"], &["t-a", "t-c"])
}

const TOPICS: &str = r#"locals { events = ["a", "c"] }

resource "aws_sns_topic" "event" {
  count = length(local.events)
  name  = "t-${local.events[count.index]}"
}
"#;

#[test]
fn a_count_becomes_a_for_each() {
    check(topics("aws_sns_topic.event"), TOPICS, RuleId::IndexShift, expect![[""]]);
}

#[test]
fn a_list_of_objects_is_keyed_by_name() {
    let source =
        TOPICS.replace(r#"["a", "c"]"#, r#"[{ name = "a" }, { name = "c" }]"#).replace("index]", "index].name");
    check(topics("aws_sns_topic.event"), &source, RuleId::IndexShift, expect![[""]]);
}

#[test]
fn there_is_no_patch_while_something_else_needs_the_index() {
    let read = format!("{TOPICS}output \"first\" {{ value = aws_sns_topic.event[0].name }}\n");
    for source in [read, TOPICS.replace("  name ", "  tags  = { n = count.index }\n  name ")] {
        let found = finding(topics("aws_sns_topic.event").source(&source), RuleId::IndexShift);
        assert!(found.patch.is_empty() && found.fix.hcl.is_some());
    }
}

#[test]
fn an_instance_that_a_paste_hides_gets_a_placeholder() {
    Case::paste(
        r#"resource "aws_sns_topic" "event" {
  count = "${length(var.events)}"
  name  = "t-${element(var.events, count.index)}"
}

Terraform will perform the following actions:

-/+ aws_sns_topic.event[1] (new resource required)
      name: "t-b" => "t-c" (forces new resource)

-/+ aws_sns_topic.event[2] (new resource required)
      name: "t-c" => "t-d" (forces new resource)

  - aws_sns_topic.event[3]

Plan: 2 to add, 0 to change, 3 to destroy.
"#,
    )
    .fires("index-shift", expect![[""]]);
}

#[test]
fn blocks_that_slide_alike_in_a_module_are_one_finding_and_are_renumbered_in_the_state() {
    let plan = ["aws_sns_topic.a", "aws_sqs_queue.b"].iter().fold(Plan::new(), |plan, block| {
        (plan.replace(&format!("module.m.{block}[0]"), json!({"name": "x"}), json!({"name!": "y"})))
            .delete(&format!("module.m.{block}[1]"), json!({"name": "y"}))
    });
    expect![[""]].assert_eq(&crate::case::shown(&finding(plan.case(), RuleId::IndexShift)));
}

#[test]
fn a_renamed_module_is_one_finding_with_one_move() {
    let plan = ["aws_sns_topic.a", "module.inner.aws_sns_topic.b"].iter().fold(Plan::new(), |plan, rest| {
        (plan.delete(&format!("module.old.{rest}"), json!({"name": rest})))
            .create(&format!("module.new.{rest}"), json!({"name": rest}))
    });
    let hcl = finding(plan.clone().case(), RuleId::MissingMoved).fix.hcl.unwrap();
    assert_eq!(hcl, "moved {\n  from = module.old\n  to   = module.new\n}");
    let left_behind = finding(plan.keep("module.old.aws_sns_topic.c", json!({})).case(), RuleId::MissingMoved);
    assert_eq!(left_behind.fix.hcl.unwrap().matches("moved {").count(), 2);
}

fn replaced_table() -> Plan {
    Plan::new().replace("aws_dynamodb_table.main", json!({"hash_key": "a"}), json!({"hash_key!": "b"}))
}

#[test]
fn a_line_joins_the_lifecycle_that_is_there_even_on_one_line() {
    let source =
        "resource \"aws_dynamodb_table\" \"main\" {\n  hash_key = \"b\"\n  lifecycle { ignore_changes = [tags] }\n}\n";
    check(replaced_table(), source, RuleId::DataLoss, expect![[""]]);
    check(
        replaced_table(),
        "resource \"aws_dynamodb_table\" \"main\" {\n  hash_key = \"b\"\n}",
        RuleId::DataLoss,
        expect![[""]],
    );
}

#[test]
fn a_list_keeps_what_it_holds() {
    let plan = (Plan::new().create("google_project_service.api", json!({"service": "pubsub.googleapis.com"})))
        .create("google_pubsub_topic.jobs", json!({"name": "jobs"}));
    let source = r#"resource "google_project_service" "api" { service = "pubsub.googleapis.com" }
resource "terraform_data" "first" {}
resource "google_pubsub_topic" "jobs" {
  depends_on = [
    terraform_data.first,
  ]
}
"#;
    check(plan, source, RuleId::MissingOrder, expect![[""]]);
}

#[test]
fn a_new_name_keeps_its_reference() {
    let old = json!({"name": "shop-db", "recovery_window_in_days": 7, "kms_key_id": "a"});
    let plan = Plan::new().replace("aws_secretsmanager_secret.db", old, json!({"kms_key_id!": "b"}));
    let source =
        "variable \"app\" {}\nresource \"aws_secretsmanager_secret\" \"db\" {\n  name = \"${var.app}-db\"\n}\n";
    check(plan, source, RuleId::NameReuse, expect![[""]]);
}
