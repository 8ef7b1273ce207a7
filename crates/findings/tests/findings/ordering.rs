use expect_test::{Expect, expect};
use serde_json::json;
use whyplan_findings::{Operation, RuleId, apply_order};

use crate::case::{Case, Plan};

const RULE: RuleId = RuleId::MissingOrder;

fn check(case: Case, expected: Expect) {
    let (bundle, explanations) = case.explain();
    let plan = &bundle.plans[0];
    let order = apply_order(plan, &explanations[0]);
    let step = |it: &Operation| format!("{} {}", it.kind.name(), plan[it.instance].address);
    let mut lines = vec![order.summary.to_string()];
    lines.extend(order.waves.iter().map(|wave| wave.iter().map(step).collect::<Vec<_>>().join(", ")));
    lines.extend(order.create_first.iter().map(|it| format!("{}: {}", plan[it.instance].address, it.why)));
    lines.extend(order.unordered.iter().map(|it| format!("unordered: {}, then {}", step(&it.first), step(&it.second))));
    lines.extend(order.caveats.iter().map(ToString::to_string));
    expected.assert_eq(&(lines.join("\n") + "\n"));
}

fn chain(plan: Plan, lifecycle: &str) -> Case {
    plan.update("x_dns.c", json!({"to": "b-1"}), json!({"to": "?"})).source(&format!(
        r#"resource "x_net" "a" {{ range = 2 }}
        resource "x_host" "b" {{
          net = x_net.a.id
          {lifecycle}
        }}
        resource "x_dns" "c" {{ to = x_host.b.id }}"#
    ))
}

#[test]
fn destroys_run_upstream_and_creates_downstream() {
    let plan = (Plan::new().replace("x_net.a", json!({"id": "a-1", "range": 1}), json!({"range!": 2, "id": "?"})))
        .replace("x_host.b", json!({"id": "b-1", "net": "a-1"}), json!({"net!": "?", "id": "?"}));
    check(
        chain(plan, ""),
        expect![[r#"
        5 steps in 5 waves. x_host.b does not exist from wave 1 until wave 4, the longest of 2 gaps.
        destroy x_host.b
        destroy x_net.a
        create x_net.a
        create x_host.b
        update x_dns.c
    "#]],
    );
}

#[test]
fn create_before_destroy_spreads_upstream_and_leaves_no_gap() {
    let plan = (Plan::new().create_first("x_net.a", json!({"id": "a-1", "range": 1}), json!({"range!": 2, "id": "?"})))
        .create_first("x_host.b", json!({"id": "b-1", "net": "a-1"}), json!({"net!": "?", "id": "?"}));
    check(
        chain(plan, "lifecycle { create_before_destroy = true }"),
        expect![[r#"
        5 steps in 5 waves.
        create x_net.a
        create x_host.b
        update x_dns.c
        destroy x_host.b
        destroy x_net.a
        x_net.a: create_before_destroy spreads to it from x_host.b, which depends on it.
        x_host.b: Its block sets create_before_destroy.
    "#]],
    );
}

#[test]
fn order_passes_through_what_does_not_change() {
    let plan = Plan::new().update("x_net.a", json!({"range": 1}), json!({"range": 2})).keep("x_host.b", json!({}));
    check(
        chain(plan, ""),
        expect![[r#"
        2 steps in 2 waves.
        update x_net.a
        update x_dns.c
    "#]],
    );
}

fn vault_source(grantee: &str, extra: &str) -> String {
    format!(
        r#"data "azurerm_client_config" "me" {{}}
        resource "azurerm_key_vault" "main" {{ name = "kv" }}
        resource "azurerm_key_vault_access_policy" "ci" {{
          key_vault_id = azurerm_key_vault.main.id
          tenant_id    = data.azurerm_client_config.me.tenant_id
          object_id    = {grantee}
        }}
        resource "azurerm_key_vault_secret" "db" {{
          key_vault_id = azurerm_key_vault.main.id
          {extra}
        }}"#
    )
}

const CALLER: &str = "data.azurerm_client_config.me.object_id";

fn teardown(grantee: &str, extra: &str) -> Case {
    (Plan::new().delete("azurerm_key_vault.main", json!({"id": "kv"})))
        .delete("azurerm_key_vault_access_policy.ci", json!({"key_vault_id": "kv"}))
        .delete("azurerm_key_vault_secret.db", json!({"key_vault_id": "kv"}))
        .source(&vault_source(grantee, extra))
}

#[test]
fn terraform_may_destroy_its_own_access_first() {
    teardown(CALLER, "").fires(RULE, expect![[r#"
        Nothing orders azurerm_key_vault_secret.db after azurerm_key_vault_access_policy.ci (warning, likely)
        azurerm_key_vault_secret.db does not depend on azurerm_key_vault_access_policy.ci, so Terraform may destroy that first.
        Terraform can create or delete an item in a vault only while its own identity has access to that vault.
        No chain of dependencies links the two.
        The input does not show what is granted elsewhere.
        Add depends_on.
        A destroy follows the dependencies in the state, so apply this first.
        resource "azurerm_key_vault_secret" "db" {
          # ...
          depends_on = [azurerm_key_vault_access_policy.ci]
        }
    "#]]);
    check(
        teardown(CALLER, ""),
        expect![[r#"
        3 steps in 2 waves.
        destroy azurerm_key_vault_access_policy.ci, destroy azurerm_key_vault_secret.db
        destroy azurerm_key_vault.main
        unordered: destroy azurerm_key_vault_secret.db, then destroy azurerm_key_vault_access_policy.ci
    "#]],
    );
}

#[test]
fn depends_on_or_a_grant_to_someone_else_is_fine() {
    teardown(CALLER, "depends_on = [azurerm_key_vault_access_policy.ci]").stays_quiet(RULE);
    teardown("var.app_id", "").stays_quiet(RULE);
}

#[test]
fn sources_alone_show_the_trap_as_a_note() {
    Case::default().file("main.tf", &vault_source(CALLER, "")).fires(RULE, expect![[r#"
        Nothing orders azurerm_key_vault_secret.db after azurerm_key_vault_access_policy.ci (note, likely)
        azurerm_key_vault_secret.db does not depend on azurerm_key_vault_access_policy.ci, so Terraform may create or destroy the two in either order.
        Terraform can create or delete an item in a vault only while its own identity has access to that vault.
        No chain of dependencies links the two.
        The input does not show what is granted elsewhere.
        Add depends_on.
        A destroy follows the dependencies in the state, so apply this first.
        resource "azurerm_key_vault_secret" "db" {
          # ...
          depends_on = [azurerm_key_vault_access_policy.ci]
        }
    "#]]);
}

fn with_api(plan: Plan) -> Case {
    (plan.create("module.app.google_pubsub_topic.jobs", json!({"name": "jobs"})))
        .source(
            r#"resource "google_project_service" "api" { service = var.api }
            module "app" { source = "./app" }"#,
        )
        .file("app/main.tf", r#"resource "google_pubsub_topic" "jobs" { name = "jobs" }"#)
}

#[test]
fn a_module_does_not_wait_for_its_api() {
    with_api(Plan::new().create("google_project_service.api", json!({"service": "pubsub.googleapis.com"})))
        .fires(RULE, expect![[r#"
            Nothing orders google_pubsub_topic.jobs after google_project_service.api (warning, likely)
            module.app.google_pubsub_topic.jobs does not depend on google_project_service.api, so Terraform may create it too early.
            Google refuses calls to an API that is not enabled in the project.
            No chain of dependencies links the two.
            The input does not show what is granted elsewhere.
            Add depends_on.
            module "app" {
              # ...
              # Note: this also defers the reads of the module's data sources whenever that changes.
              depends_on = [google_project_service.api]
            }
        "#]]);
}

#[test]
fn another_api_or_one_that_is_already_on_needs_no_order() {
    with_api(Plan::new().create("google_project_service.api", json!({"service": "dns.googleapis.com"})))
        .stays_quiet(RULE);
    with_api(Plan::new().keep("google_project_service.api", json!({"service": "pubsub.googleapis.com"})))
        .stays_quiet(RULE);
}
