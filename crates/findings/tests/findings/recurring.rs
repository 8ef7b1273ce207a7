use expect_test::expect;
use serde_json::{Value as Json, json};
use whyplan_findings::RuleId;

use crate::case::{Case, Plan};

const PERPETUAL: RuleId = RuleId::PerpetualDiff;
const DRIFT: RuleId = RuleId::DriftRevert;

fn edited(name: &str, old: Json, new: Json) -> Case {
    Plan::new().update("example_thing.a", json!({name: old}), json!({name: new})).case()
}

#[test]
fn a_value_differs_only_in_case() {
    edited("tier", json!("STANDARD"), json!("Standard")).fires(
        PERPETUAL,
        expect![[r#"
            The change to example_thing.a keeps coming back (note, likely)
            example_thing.a will most likely be updated by every apply.
            The old and new tier differ only in case, which services tend to rewrite.
            One plan cannot prove it.
            A plan made after the apply would.
            Unless you meant this edit, write the value as the provider keeps it, or try a newer provider.
            Failing that, use ignore_changes.
            resource "example_thing" "a" {
              # ...
              tier = "STANDARD"
            }
        "#]],
    );
}

#[test]
fn order_json_form_and_a_last_dot_are_only_form() {
    let pairs = [
        (json!(["a", "b", "c"]), json!(["c", "a", "b"])),
        (json!(r#"{"Action":"get","On":["b","a"]}"#), json!(r#"{"On": ["a", "b"], "Action": ["get"], "Sid": ""}"#)),
        (json!("shop.test."), json!("shop.test")),
    ];
    for (old, new) in pairs {
        let rules: Vec<_> = edited("value", old.clone(), new).findings().iter().map(|it| it.rule).collect();
        assert_eq!(rules, [PERPETUAL], "{old}");
    }
}

#[test]
fn real_edits_and_the_case_of_a_tag_do_not_recur() {
    edited("tier", json!("Basic"), json!("Standard")).stays_quiet(PERPETUAL);
    edited("policy", json!(r#"{"On":["a"]}"#), json!(r#"{"On":["a","b"]}"#)).stays_quiet(PERPETUAL);
    edited("zones", json!(["a", "b"]), json!(["b", "c"])).stays_quiet(PERPETUAL);
    edited("tags", json!({"env": "prod"}), json!({"env": "Prod"})).stays_quiet(PERPETUAL);
    edited("logging", json!([]), json!([{"enabled": true}])).stays_quiet(PERPETUAL);
}

#[test]
fn a_block_that_turns_everything_off_may_never_be_read_back() {
    edited("logging", json!([]), json!([{"enabled": false}])).fires(
        PERPETUAL,
        expect![[r#"
            The change to example_thing.a may keep coming back (note, possible)
            example_thing.a may be updated by every apply.
            The plan only adds logging, as it does when the provider never reads a block back.
            One plan cannot prove it.
            A plan made after the apply would.
            Try a newer provider, which may read these blocks back.
            Else leave out a block that only restates the defaults.
            Failing that, ignore it and report it to the provider.
            resource "example_thing" "a" {
              # ...
              lifecycle {
                ignore_changes = [logging]
              }
            }
        "#]],
    );
}

#[test]
fn a_timestamp_is_new_in_every_run() {
    (Plan::new().update("example_thing.a", json!({"built": "2026-01-01"}), json!({"built": "?"})))
        .source(r#"resource "example_thing" "a" { built = formatdate("YYYY-MM-DD", timestamp()) }"#)
        .fires(
            PERPETUAL,
            expect![[r#"
                The change to example_thing.a keeps coming back (note, likely)
                example_thing.a will most likely be updated by every apply.
                built calls timestamp(), which gives a new value in each run.
                One plan cannot prove it.
                A plan made after the apply would.
                Unless it is meant to run each time, pass the value in as a variable, or keep it in a time_static resource.
                Failing that, add built to ignore_changes.
                resource "time_static" "a" {}

                # In place of timestamp():
                time_static.a.rfc3339
            "#]],
        );
}

fn server(id: &str) -> Plan {
    let values = json!({"id": id, "security_groups": []});
    Plan::new().replace("aws_instance.jump", values, json!({"security_groups!": ["sg-12ab"], "id": "?"}))
}

#[test]
fn a_second_plan_with_a_new_id_proves_it() {
    server("i-1").case().then(server("i-2")).fires(
        PERPETUAL,
        expect![[r#"
        The change to aws_instance.jump keeps coming back (warning, certain)
        aws_instance.jump is replaced by every apply.
        In a VPC, the provider reads group ids back under another attribute.
        Two plans make this change, with an apply in between.
        Set vpc_security_group_ids instead of security_groups.
        resource "aws_instance" "jump" {
          # ...
          # Rename security_groups to:
          vpc_security_group_ids = ["sg-12ab"]
        }
    "#]],
    );
}

#[test]
fn a_log_that_prints_its_plan_twice_shows_no_recurrence() {
    let plan = r#"
Terraform will perform the following actions:

  # example_thing.a will be updated in-place
  ~ resource "example_thing" "a" {
      ~ size = 1 -> 2
    }

Plan: 0 to add, 1 to change, 0 to destroy.
"#;
    Case::paste(&format!("{plan}{plan}")).stays_quiet(PERPETUAL);
    Case::paste(&format!("{plan}\nApply complete! Resources: 0 added, 1 changed, 0 destroyed.\n{plan}")).fires(
        PERPETUAL,
        expect![[r#"
            The change to example_thing.a keeps coming back (note, likely)
            example_thing.a will most likely be updated by every apply.
            Either the provider does not read size back as written, or something else keeps changing it.
            Two plans make this change, with an apply in between, which may have stopped short of it.
            Write the value as the provider reads it back, check that it is not made anew for each run, and try a newer provider.
            Failing that, use ignore_changes and report it to the provider.
            resource "example_thing" "a" {
              # ...
              lifecycle {
                ignore_changes = [size]
              }
            }
        "#]],
    );
}

pub fn stripped_group(rule: Json) -> Plan {
    let group = json!({"id": "sg-1", "ingress": [{"port": 443}, {"port": 9100}]});
    (Plan::new().update("aws_security_group.api", group, json!({"ingress": [{"port": 443}]})))
        .keep("aws_security_group_rule.metrics", rule)
}

#[test]
fn inline_and_standalone_rules_fight() {
    stripped_group(json!({"security_group_id": "sg-1", "type": "ingress"})).case().fires(PERPETUAL, expect![[r#"
        aws_security_group.api and aws_security_group_rule.metrics fight (warning, likely)
        Inline rules claim all of a group's rules, so aws_security_group.api and aws_security_group_rule.metrics undo each other.
        Each apply removes the entry or puts it back, and no plan is ever clean.
        This plan takes entries out of ingress, and both resources name the same object.
        Manage ingress in one way only: all inline, or all as resources.
        Until then, ignore it.
        resource "aws_security_group" "api" {
          # ...
          lifecycle {
            ignore_changes = [ingress]
          }
        }
    "#]]);
}

#[test]
fn a_rule_of_another_group_or_direction_does_not_fight() {
    stripped_group(json!({"security_group_id": "sg-2", "type": "ingress"})).case().stays_quiet(PERPETUAL);
    stripped_group(json!({"security_group_id": "sg-1", "type": "egress"})).case().stays_quiet(PERPETUAL);
}

fn scaled(drift: Json, edit: Json) -> Case {
    let old = json!({"desired": 2, "image": "v1", "tags": null});
    let mut now = old.clone();
    now.as_object_mut().unwrap().extend(drift.as_object().unwrap().clone());
    Plan::new().drifted("example_pool.web", old, drift).update("example_pool.web", now, edit).case()
}

#[test]
fn the_plan_undoes_an_autoscaler() {
    scaled(json!({"desired": 9}), json!({"desired": 2, "image": "v2"})).fires(
        DRIFT,
        expect![[r#"
        An outside change to example_pool.web is undone (warning, certain)
        Outside Terraform, desired went from 2 to 9 on example_pool.web.
        This plan sets it back, along with whatever else you meant to change.
        The refresh found it to differ from the last run's state.
        It does not show who changed it.
        If the change was meant, write it into the configuration, or leave it to others with ignore_changes.
        # To adopt it:
        resource "example_pool" "web" {
          # ...
          desired = 9
        }

        # Or to ignore it:
        resource "example_pool" "web" {
          # ...
          lifecycle {
            ignore_changes = [desired]
          }
        }
    "#]],
    );
}

#[test]
fn drift_that_is_left_alone_or_is_noise_is_not_undone() {
    scaled(json!({"desired": 9}), json!({"image": "v2"})).stays_quiet(DRIFT);
    scaled(json!({"tags": {}}), json!({"tags": null, "image": "v2"})).stays_quiet(DRIFT);
}

#[test]
fn a_deleted_bucket_comes_back_empty() {
    let values = || json!({"bucket": "media"});
    (Plan::new().drifted("aws_s3_bucket.media", values(), Json::Null).create("aws_s3_bucket.media", values()))
        .case()
        .fires(
            DRIFT,
            expect![[r#"
                An outside change to aws_s3_bucket.media is undone (warning, certain)
                aws_s3_bucket.media was deleted outside Terraform.
                This plan creates it again, empty.
                The refresh found it to differ from the last run's state.
                It does not show who changed it.
                If it was deleted on purpose, remove it from the configuration.
            "#]],
        );
}

#[test]
fn what_its_provider_drops_by_design_is_no_outside_change() {
    let recreated = |address| Plan::new().drifted(address, json!({"id": "a"}), Json::Null).create(address, json!({}));
    for address in ["time_rotating.key", "local_file.notes", "local_sensitive_file.key"] {
        recreated(address).case().stays_quiet(DRIFT);
    }
    assert!(recreated("example_thing.a").case().findings().iter().any(|finding| finding.rule == DRIFT));
}

#[test]
fn a_timestamp_recurs_in_a_trigger_and_through_a_local() {
    let recurs = |body: &str| {
        let (old, edit) = (json!({"triggers_replace": "2026-01-01"}), json!({"triggers_replace!": "?"}));
        let source = format!(
            "locals {{\n now = timestamp()\n loop = local.loop\n}}\nresource \"terraform_data\" \"a\" {{\n{body}\n}}"
        );
        let findings = Plan::new().replace("terraform_data.a", old, edit).source(&source).findings();
        findings.iter().any(|finding| finding.rule == PERPETUAL)
    };
    assert!(recurs("triggers_replace = timestamp()") && recurs("triggers_replace = \"at-${local.now}\""));
    assert!(recurs("triggers_replace = uuid()\nlifecycle { ignore_changes = [input] }"));
    assert!(!recurs("triggers_replace = local.loop"));
    assert!(!recurs("triggers_replace = uuid()\nlifecycle { ignore_changes = [triggers_replace] }"));
}

#[test]
fn a_change_that_comes_back_does_not_hide_drift_in_another_attribute() {
    let (old, found) = (json!({"tier": "STANDARD", "size": 1}), json!({"tier": "STANDARD", "size": 2}));
    let plan = Plan::new().drifted("example_thing.a", old, json!({"size": 2}));
    let findings = plan.update("example_thing.a", found, json!({"tier": "Standard", "size": 1})).case().findings();
    assert_eq!(findings.iter().map(|it| it.rule).filter(|it| [PERPETUAL, DRIFT].contains(it)).count(), 2);
}
