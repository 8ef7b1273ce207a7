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
    check(
        topics("aws_sns_topic.event"),
        TOPICS,
        RuleId::IndexShift,
        expect![[r#"
        locals { events = ["a", "c"] }

        resource "aws_sns_topic" "event" {
          for_each = toset(local.events)
          name  = "t-${each.key}"
        }

        moved {
          from = aws_sns_topic.event[0]
          to   = aws_sns_topic.event["a"]
        }

        moved {
          from = aws_sns_topic.event[2]
          to   = aws_sns_topic.event["c"]
        }
    "#]],
    );
}

#[test]
fn a_list_of_objects_is_keyed_by_name() {
    let source =
        TOPICS.replace(r#"["a", "c"]"#, r#"[{ name = "a" }, { name = "c" }]"#).replace("index]", "index].name");
    check(
        topics("aws_sns_topic.event"),
        &source,
        RuleId::IndexShift,
        expect![[r#"
        locals { events = [{ name = "a" }, { name = "c" }] }

        resource "aws_sns_topic" "event" {
          for_each = { for entry in local.events : entry.name => entry }
          name  = "t-${each.value.name}"
        }

        moved {
          from = aws_sns_topic.event[0]
          to   = aws_sns_topic.event["a"]
        }

        moved {
          from = aws_sns_topic.event[2]
          to   = aws_sns_topic.event["c"]
        }
    "#]],
    );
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
    .fires(
        RuleId::IndexShift,
        expect![[r#"
        The instances of aws_sns_topic.event shift to other indexes (warning, certain)
        The list behind the count of aws_sns_topic.event changed, so its entries move to other indexes.
        Terraform knows instances by position, and destroys 3 objects to match.
        The new name of aws_sns_topic.event[1], "t-c", is the old one of aws_sns_topic.event[2].
        Change count to for_each, and move each instance that stays to its key.
        Fill in each placeholder: an instance that is not moved is destroyed.
        resource "aws_sns_topic" "event" {
          # ...
          # In place of count. Write each.key for var.events[count.index].
          for_each = toset(var.events)
        }

        moved {
          from = aws_sns_topic.event[0]
          to   = aws_sns_topic.event[<key of instance 0>]
        }

        moved {
          from = aws_sns_topic.event[2]
          to   = aws_sns_topic.event["c"]
        }

        moved {
          from = aws_sns_topic.event[3]
          to   = aws_sns_topic.event["d"]
        }
    "#]],
    );
}

#[test]
fn blocks_that_slide_alike_in_a_module_are_one_finding_and_are_renumbered_in_the_state() {
    let plan = ["aws_sns_topic.a", "aws_sqs_queue.b"].iter().fold(Plan::new(), |plan, block| {
        (plan.replace(&format!("module.m.{block}[0]"), json!({"name": "x"}), json!({"name!": "y"})))
            .delete(&format!("module.m.{block}[1]"), json!({"name": "y"}))
    });
    expect![[r#"
        The instances of module.m.aws_sns_topic.a and module.m.aws_sqs_queue.b shift to other indexes (warning, certain)
        The list behind the count of module.m.aws_sns_topic.a and module.m.aws_sqs_queue.b changed, so its entries move to other indexes.
        Terraform knows instances by position, and destroys 4 objects to match.
        The new name of module.m.aws_sns_topic.a[0], "y", is the old one of module.m.aws_sns_topic.a[1].
        module.m goes by position, so keep the order of the list: add and remove entries only at its end.
        Or keep this edit, and renumber the instances in the state before you apply.
        terraform state mv 'module.m.aws_sns_topic.a[0]' 'module.m.aws_sns_topic.a[2]'
        terraform state mv 'module.m.aws_sns_topic.a[1]' 'module.m.aws_sns_topic.a[0]'
        terraform state mv 'module.m.aws_sqs_queue.b[0]' 'module.m.aws_sqs_queue.b[2]'
        terraform state mv 'module.m.aws_sqs_queue.b[1]' 'module.m.aws_sqs_queue.b[0]'
    "#]].assert_eq(&crate::case::shown(&finding(plan.case(), RuleId::IndexShift)));
}

#[test]
fn a_renamed_module_is_one_finding_with_one_move() {
    let plan = ["aws_sns_topic.a", "module.inner.aws_sns_topic.b"].iter().fold(Plan::new(), |plan, rest| {
        (plan.delete(&format!("module.old.{rest}"), json!({"name": rest})))
            .create(&format!("module.new.{rest}"), json!({"name": rest}))
    });
    let hcl = finding(plan.clone().case(), RuleId::MissingMoved).fix.hcl.unwrap().to_string();
    assert_eq!(hcl, "moved {\n  from = module.old\n  to   = module.new\n}");
    let left_behind = finding(plan.keep("module.old.aws_sns_topic.c", json!({})).case(), RuleId::MissingMoved);
    assert_eq!(left_behind.fix.hcl.unwrap().to_string().matches("moved {").count(), 2);
}

fn replaced_table() -> Plan {
    Plan::new().replace("aws_dynamodb_table.main", json!({"hash_key": "a"}), json!({"hash_key!": "b"}))
}

#[test]
fn a_line_joins_the_lifecycle_that_is_there_even_on_one_line() {
    let source =
        "resource \"aws_dynamodb_table\" \"main\" {\n  hash_key = \"b\"\n  lifecycle { ignore_changes = [tags] }\n}\n";
    check(
        replaced_table(),
        source,
        RuleId::DataLoss,
        expect![[r#"
        resource "aws_dynamodb_table" "main" {
          hash_key = "b"
          lifecycle {
            ignore_changes = [tags]
            prevent_destroy = true
          }
        }
    "#]],
    );
    check(
        replaced_table(),
        "resource \"aws_dynamodb_table\" \"main\" {\n  hash_key = \"b\"\n}",
        RuleId::DataLoss,
        expect![[r#"
            resource "aws_dynamodb_table" "main" {
              hash_key = "b"

              lifecycle {
                prevent_destroy = true
              }
            }"#]],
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
    check(
        plan,
        source,
        RuleId::MissingOrder,
        expect![[r#"
        resource "google_project_service" "api" { service = "pubsub.googleapis.com" }
        resource "terraform_data" "first" {}
        resource "google_pubsub_topic" "jobs" {
          depends_on = [terraform_data.first, google_project_service.api]
        }
    "#]],
    );
}

#[test]
fn a_new_name_keeps_its_reference() {
    let old = json!({"name": "shop-db", "recovery_window_in_days": 7, "kms_key_id": "a"});
    let plan = Plan::new().replace("aws_secretsmanager_secret.db", old, json!({"kms_key_id!": "b"}));
    let source =
        "variable \"app\" {}\nresource \"aws_secretsmanager_secret\" \"db\" {\n  name = \"${var.app}-db\"\n}\n";
    check(
        plan,
        source,
        RuleId::NameReuse,
        expect![[r#"
        variable "app" {}
        resource "aws_secretsmanager_secret" "db" {
          name = "${var.app}-db-2"
        }
    "#]],
    );
}
