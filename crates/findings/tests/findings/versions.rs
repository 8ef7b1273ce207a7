use expect_test::expect;
use serde_json::{Value as Json, json};
use whyplan_findings::RuleId;

use crate::case::{Case, Plan};

const RULE: RuleId = RuleId::StaleComputed;
pub const OLD: &str = "https://kv.test/secrets/token/0123456789abcdef0123";
pub const NEW: &str = "https://kv.test/secrets/token/fedcba9876543210fedc";

pub fn rotation(edit: Json, used: &str) -> Plan {
    let secret = json!({"id": OLD, "versionless_id": "https://kv.test/secrets/token", "value": "canary-old"});
    Plan::new().update("azurerm_key_vault_secret.token", secret, edit).keep("example_app.shop", json!({"token": used}))
}

fn using(plan: Plan, attribute: &str) -> Case {
    plan.source(&format!(
        r#"resource "azurerm_key_vault_secret" "token" {{ value = var.token }}
        resource "example_app" "shop" {{ token = azurerm_key_vault_secret.token.{attribute} }}"#
    ))
}

#[test]
fn a_new_value_leaves_the_user_of_the_id_behind() {
    using(rotation(json!({"value": "canary-new"}), OLD), "id").fires(
        RULE,
        expect![[r#"
        The plan hides a new id of azurerm_key_vault_secret.token (warning, likely)
        Updating azurerm_key_vault_secret.token changes id, but the plan shows it as unchanged.
        example_app.shop keeps the old value until the next apply.
        A new value is a new version of the secret, and the version is part of its id.
        The configuration refers to that attribute.
        Refer to versionless_id, if what uses it can follow the latest version.
        Otherwise plan and apply a second time.
        The provider should have planned the value as unknown.
        # In place of azurerm_key_vault_secret.token.id:
        azurerm_key_vault_secret.token.versionless_id
    "#]],
    );
}

#[test]
fn a_versionless_id_a_tag_or_an_honest_plan_is_safe() {
    using(rotation(json!({"value": "canary-new"}), "https://kv.test/secrets/token"), "versionless_id")
        .stays_quiet(RULE);
    using(rotation(json!({"tags": {"team": "a"}}), OLD), "id").stays_quiet(RULE);
    using(rotation(json!({"value": "canary-new", "id": "?"}), OLD), "id").stays_quiet(RULE);
}

#[test]
fn the_error_proves_it_for_a_type_that_is_not_in_the_table() {
    Case::paste(
        r#"
resource "example_app" "shop" {
  size     = 2
  revision = example_image.base.revision
}

  # example_app.shop will be updated in-place
  ~ resource "example_app" "shop" {
      ~ size = 1 -> 2
    }

  # example_image.base will be updated in-place
  ~ resource "example_image" "base" {
      ~ source   = "a.tar" -> "b.tar"
        revision = "7"
    }

Plan: 0 to add, 2 to change, 0 to destroy.

Error: Provider produced inconsistent final plan

When expanding the plan for example_app.shop to include new values learned so far during apply, provider
"registry.terraform.io/example/example" produced an invalid new value for .revision: was cty.StringVal("7"),
but now cty.StringVal("8").
"#,
    )
    .fires(
        RULE,
        expect![[r#"
        The plan hides a new revision of example_image.base (warning, certain)
        Updating example_image.base changes revision, but the plan shows it as unchanged.
        example_app.shop is planned with the old value, so the apply stops with an inconsistent final plan.
        The input holds the error, with the old value and the new.
        Expect to plan and apply a second time.
        The provider should have planned the value as unknown.
    "#]],
    );
}

#[test]
fn a_value_that_only_waits_for_a_lookup_makes_no_new_version() {
    let source = r#"data "example_token" "a" {}
        resource "azurerm_key_vault_secret" "token" { value = data.example_token.a.text }
        resource "example_app" "shop" { token = azurerm_key_vault_secret.token.id }"#;
    let plan = rotation(json!({"value": "?"}), OLD).read("data.example_token.a", json!({"text": "?"}));
    plan.source(source).stays_quiet(RULE);
}
