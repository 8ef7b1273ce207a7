//! Traps that a plan, a log or the words around them give away, with no error.

use expect_test::expect;
use serde_json::json;
use whyplan_findings::RuleId;

use super::{says, tells, verdicts};
use crate::case::{Case, Plan};

fn replaced(words: &str, note: &str, line: &str) -> Case {
    Case::paste(&format!(
        "{words}\n\n  # vm_server.a must be replaced\n{note}-/+ resource \"vm_server\" \"a\" {{\n      {line} # forces replacement\n    }}\n"
    ))
}

#[test]
fn an_import_is_replaced_at_once() {
    let note = "  # (imported from \"42\")\n";
    tells(
        replaced("", note, "+ ssh_key = \"ops\""),
        expect![[r#"
        import-replacement on vm_server.a
        The imported vm_server.a would be destroyed (danger, certain)
        vm_server.a is imported and then replaced, because the import found no value for ssh_key.
        The apply would destroy the very object that was to be adopted.
        The plan both imports and replaces it.
        Do not apply this plan.
        A provider often cannot read back what counts only at creation: leave ssh_key out, or try a newer provider.
        If it has to stay, ignore it.
        resource "vm_server" "a" {
          # ...
          lifecycle {
            ignore_changes = [ssh_key]
          }
        }
    "#]],
    );
    says(replaced("", note, "~ zone = \"a\" -> \"b\""), "import-replacement (certain)", "differs from it in zone");
    says(
        replaced("I imported it yesterday.", "", "+ ssh_key = \"ops\""),
        "import-replacement (likely)",
        "no value for ssh_key",
    );
    assert_eq!(verdicts(replaced("", "", "+ ssh_key = \"ops\"")), [""; 0]);
}

#[test]
fn a_new_default_shows_in_a_paste_with_no_hcl() {
    tells(
        replaced("We bumped the provider to 2.1.0.", "", "+ tier = \"basic\""),
        expect![[r#"
        new-default on vm_server.a
        A default replaces vm_server.a (warning, likely)
        vm_server.a is replaced because tier goes from null to the provider's default, "basic".
        A newer provider has most likely added the argument, and the state has no value for it.
        The report speaks of an upgrade.
        The input does not show whether the configuration sets it.
        Keep the old provider until a release upgrades the state, and report it there.
        Failing that, try ignore_changes.
        resource "vm_server" "a" {
          # ...
          lifecycle {
            ignore_changes = [tier]
          }
        }
    "#]],
    );
    says(replaced("", "", "+ spot = false"), "new-default (possible)", "added the argument");
    assert_eq!(verdicts(replaced("", "", "+ spot = true")), [""; 0]);
}

fn marked(ending: &str) -> Case {
    Case::paste(&format!(
        "  # db_link.a will be updated in-place\n  ~ resource \"db_link\" \"a\" {{\n      # Warning: this attribute value will be marked \
        as sensitive and will not\n      # display in UI output after applying this change{ending}\n      ~ note = (sensitive value)\n    }}\n\n\
        Plan: 0 to add, 1 to change, 0 to destroy.\n"
    ))
}

#[test]
fn only_a_sensitive_mark_changes() {
    tells(
        marked(". The value is unchanged."),
        expect![[r#"
        sensitivity-only on db_link.a
        Only a sensitive mark changes on db_link.a (note, certain)
        db_link.a is updated because the sensitive mark changes on note.
        The value stays, and only the state changes.
        Terraform says that the value is unchanged.
        Apply it once, which settles it.
        If it comes back, runs differ in their version of Terraform or of the provider, or the provider drops the mark: upgrade both.
    "#]],
    );
    says(marked(""), "sensitivity-only (possible)", "If the value is as it was");
    marked(".").stays_quiet(RuleId::SensitivityOnly);
    let plan = |edit| Plan::new().update("db_link.a", json!({"note": "canary-7f3a", "size": 1}), edit).case();
    says(plan(json!({})), "sensitivity-only (likely)", "changes on note");
    plan(json!({"size": 2})).stays_quiet(RuleId::SensitivityOnly);
}

#[test]
fn a_version_that_the_service_raised_is_set_back() {
    let plan = |address, name: &str, is_automatic, old, new| {
        Plan::new()
            .update(address, json!({name: old, "auto_minor_version_upgrade": is_automatic}), json!({name: new}))
            .case()
    };
    tells(
        plan("sql_server.a", "engine_version", true, "14.15", "14.9"),
        expect![[r#"
        drift-revert on sql_server.a
        An upgrade of sql_server.a is undone (warning, likely)
        engine_version of sql_server.a goes down from "14.15" to "14.9", as when the service has upgraded it and the configuration still pins the old version.
        Most services refuse to go back, so the apply would fail.
        auto_minor_version_upgrade is on.
        An earlier refresh may have recorded the upgrade, so no drift need show.
        Raise the pin to the version that runs.
        To keep this from coming back, pin only the leading part of it where the provider allows, or turn automatic upgrades off.
        Failing that, use ignore_changes.
        resource "sql_server" "a" {
          # ...
          engine_version = "14.15"
        }
    "#]],
    );
    plan("sql_server.a", "engine_version", true, "14.9", "14.15").stays_quiet(RuleId::DriftRevert);
    plan("sql_server.a", "engine_version", false, "14.15", "14.9").stays_quiet(RuleId::DriftRevert);
    plan("chart_release.a", "version", true, "2.1.0", "2.0.0").stays_quiet(RuleId::DriftRevert);
}

#[test]
fn tags_that_a_service_puts_on_come_back() {
    let plan = |old| Plan::new().update("aws_subnet.a", json!({"tags": old}), json!({"tags": {"team": "a"}})).case();
    tells(
        plan(json!({"team": "a", "kubernetes.io/cluster/main": "shared"})),
        expect![[r#"
        perpetual-diff on aws_subnet.a
        The change to aws_subnet.a keeps coming back (note, likely)
        aws_subnet.a will most likely be updated by every apply.
        The plan only takes off kubernetes.io/cluster/main, which the service or a policy puts on by itself, and will put back.
        One plan cannot prove it.
        A plan made after the apply would.
        Have the provider leave these keys alone, on every resource.
        Failing that, add them to ignore_changes.
        provider "aws" {
          # ...
          ignore_tags {
            keys = ["kubernetes.io/cluster/main"]
          }
        }
    "#]],
    );
    plan(json!({"team": "a", "stage": "test"})).stays_quiet(RuleId::PerpetualDiff);
    plan(json!({"team": "b", "kubernetes.io/cluster/main": "shared"})).stays_quiet(RuleId::PerpetualDiff);
}

#[test]
fn a_timestamp_counts_with_no_plan_and_only_on_the_branch_that_is_taken() {
    let source = |always| {
        let text = format!(
            "variable \"always\" {{ default = {always} }}\nlocals {{ stamp = var.always ? timestamp() : \"fixed\" }}\n\
            resource \"job_run\" \"a\" {{ name = \"run-${{local.stamp}}\" }}\n"
        );
        Case::default().file("main.tf", &text)
    };
    says(source(true), "perpetual-diff (likely)", "name calls timestamp() in local.stamp");
    source(false).stays_quiet(RuleId::PerpetualDiff);
    let unused = "resource \"job_run\" \"a\" {\n  count = 0\n  name = timestamp()\n}\n";
    Case::default().file("main.tf", unused).stays_quiet(RuleId::PerpetualDiff);
}

#[test]
fn a_log_shows_that_the_provider_stored_another_value() {
    let log = |problem: &str| {
        Case::paste(&format!(
            "2026-01-05T10:00:00.000Z [WARN]  Provider \"p\" produced an unexpected new value for dns_record.a, but we are tolerating \
            it because it is using the legacy plugin SDK.\n    The following problems may be the cause of any confusing errors from \
            downstream operations:\n      - {problem}\n"
        ))
    };
    tells(
        log(r#".data: was cty.StringVal("mx.example.org."), but now cty.StringVal("mx.example.org")"#),
        expect![[r#"
            perpetual-diff on dns_record.a
            The change to dns_record.a keeps coming back (note, likely)
            dns_record.a will most likely be changed by every apply.
            The log shows that data was planned as "mx.example.org." and stored as "mx.example.org", which differs only in a last dot.
            The input holds no plan of it.
            One made after an apply would prove it.
            Write the value as the provider keeps it, or try a newer provider.
            Failing that, use ignore_changes.
            resource "dns_record" "a" {
              # ...
              data = "mx.example.org"
            }
        "#]],
    );
    log(r#".etag: was cty.StringVal("1"), but now cty.StringVal("2")"#).stays_quiet(RuleId::PerpetualDiff);
}

#[test]
fn an_api_is_enabled_through_a_variable() {
    let source = r#"
        variable "apis" { default = ["run"] }
        resource "google_project_service" "on" {
          for_each = toset(var.apis)
          service  = "${each.key}.googleapis.com"
        }
        resource "google_cloud_run_service" "a" {}"#;
    says(Case::default().file("main.tf", source), "missing-order", "google_project_service.on");
}

#[test]
fn two_runs_of_a_report_are_two_plans_and_the_fix_is_of_what_the_code_reads() {
    let paste = r#"
resource "azurerm_key_vault_secret" "db" {
  name = "db"
}
resource "web_app" "site" {
  setting = "secrets/db/${azurerm_key_vault_secret.db.version}"
}

I change the secret:

  ~ resource "azurerm_key_vault_secret" "db" {
        id      = "secrets/db/0a1b2c3d4e5f60718293"
      ~ value   = (sensitive value)
        version = "0a1b2c3d4e5f60718293"
    }

Running it again gives:

  ~ resource "web_app" "site" {
      ~ setting = "secrets/db/0a1b2c3d4e5f60718293" -> "secrets/db/ffeeddccbbaa00998877"
    }
"#;
    assert_eq!(Case::paste(paste).explain().0.plans.len(), 2);
    tells(
        Case::paste(paste),
        expect![[r#"
        stale-computed on azurerm_key_vault_secret.db
        The plan hides a new version of azurerm_key_vault_secret.db (warning, certain)
        Updating azurerm_key_vault_secret.db changes version, but the plan shows it as unchanged.
        web_app.site keeps the old value until the next apply.
        A new value is a new version of the secret, and the version is part of its id.
        The next plan swaps the old value for another.
        Refer to versionless_id, if what uses it can follow the latest version.
        Otherwise plan and apply a second time.
        The provider should have planned the value as unknown.
        # In place of the whole id that is built with azurerm_key_vault_secret.db.version:
        azurerm_key_vault_secret.db.versionless_id
    "#]],
    );
}

#[test]
fn an_output_that_copies_a_resource_follows_it() {
    let lines = "      id = \"policy-0a1b2c3d4e5f\"\n      ~ size = 1 -> 2\n    }\n";
    let paste = format!(
        "  # key_policy.a will be updated in-place\n  ~ resource \"key_policy\" \"a\" {{\n{lines}\n\
        Plan: 0 to add, 1 to change, 0 to destroy.\n\nChanges to Outputs:\n  ~ policy = {{\n{lines}"
    );
    let (_, explanations) = Case::paste(&paste).explain();
    assert_eq!(explanations[0].outputs[0].sources.len(), 1);
}

#[test]
fn a_word_for_a_refused_login_does_not_hide_a_missing_permission() {
    let paste = super::error_on("a_b.c", "starting it: UnauthorizedOperation: status code: 403");
    super::says(Case::paste(&paste), "error-class (likely)", "refused the request for the identity");
}

#[test]
fn a_value_that_goes_to_null_may_be_the_services_own() {
    let paste =
        "  # a_b.c will be updated in-place\n  ~ resource \"a_b\" \"c\" {\n      - zone = \"west\" -> null\n    }\n";
    let detail = Case::paste(paste).explain().1[0].causes[0].detail.to_string();
    assert!(detail.contains("west") && detail.contains("the service set the old value"), "{detail}");
}
