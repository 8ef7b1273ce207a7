use expect_test::expect;
use serde_json::{Value as Json, json};
use whyplan_explain::without;
use whyplan_findings::RuleId;
use whyplan_sort::Sort;

use crate::case::{Case, Plan};

const RULE: RuleId = RuleId::PhantomReplacement;

const SOURCE: &str = r#"
resource "azurerm_key_vault" "main" { name = "kv-shop" }
data "azurerm_key_vault" "found" {
  name       = azurerm_key_vault.main.name
  depends_on = [azurerm_key_vault.main]
}
resource "azurerm_key_vault_secret" "db" {
  name         = "db"
  key_vault_id = data.azurerm_key_vault.found.id
}"#;

fn vault() -> Json {
    json!({"id": "/vaults/kv-shop", "name": "kv-shop", "tags": {"team": "a"}, "purge_protection_enabled": true})
}

fn tagged_vault() -> Plan {
    Plan::new().update("azurerm_key_vault.main", vault(), json!({"tags": {"team": "b"}}))
}

fn with_lookup(plan: Plan, secret_edit: Json) -> Case {
    let secret = json!({"name": "db", "key_vault_id": "/vaults/kv-shop"});
    (plan.read("data.azurerm_key_vault.found", json!({"name": "kv-shop", "id": "?"})))
        .replace("azurerm_key_vault_secret.db", secret, secret_edit)
        .source(SOURCE)
}

#[test]
fn a_deferred_lookup_replaces_what_uses_it() {
    with_lookup(tagged_vault(), json!({"key_vault_id!": "?"})).fires(RULE, expect![[r#"
        Needless replacement of azurerm_key_vault_secret.db (danger, likely)
        azurerm_key_vault_secret.db is replaced only because key_vault_id cannot be known until data.azurerm_key_vault.found is read during apply.
        The value will most likely be the same, but Terraform replaces it either way.
        The read waits for azurerm_key_vault.main, which should not change what it finds.
        The old value ends in the same name.
        Pass the value in, instead of looking it up.
        Or let the read happen during the plan: drop depends_on from data.azurerm_key_vault.found and pass azurerm_key_vault.main.name through a local.
        data "azurerm_key_vault" "found" {
          # ...
        - depends_on = [azurerm_key_vault.main]
        - name = azurerm_key_vault.main.name
        + name = local.main_name
        }

        + locals {
        +   main_name = azurerm_key_vault.main.name
        + }
    "#]]);
}

#[test]
fn the_fix_removes_the_read_and_the_replacement() {
    let (bundle, explanations) = with_lookup(tagged_vault(), json!({"key_vault_id!": "?"})).explain();
    let finding = whyplan_findings::find(&bundle, &explanations).into_iter().find(|it| it.rule == RULE).unwrap();
    let gone = without(&bundle, &bundle.plans[0], &explanations[0], &finding.fix.switches).gone;
    let mut addresses: Vec<_> = gone.iter().map(|&id| bundle.plans[0][id].address.as_str()).collect();
    addresses.order();
    assert_eq!(addresses, ["azurerm_key_vault_secret.db", "data.azurerm_key_vault.found"]);
}

#[test]
fn a_lookup_of_something_replaced_may_really_differ() {
    let moved = Plan::new().replace("azurerm_key_vault.main", vault(), json!({"location!": "b", "id": "?"}));
    with_lookup(moved, json!({"key_vault_id!": "?"})).stays_quiet(RULE);
}

#[test]
fn a_second_forcing_edit_makes_the_replacement_real() {
    with_lookup(tagged_vault(), json!({"key_vault_id!": "?", "name!": "db2"})).stays_quiet(RULE);
}

fn account_lookup(suffix_edit: Json) -> Case {
    (Plan::new().update("aws_sqs_queue.jobs", json!({"id": "q", "delay_seconds": 1}), json!({"delay_seconds": 2})))
        .read("module.app.data.aws_caller_identity.me", json!({"account_id": "?"}))
        .replace("module.app.aws_iam_role.this", json!({"name": "app-111122223333", "path": "/"}), suffix_edit)
        .source(
            r#"resource "aws_sqs_queue" "jobs" { delay_seconds = 2 }
            module "app" {
              source     = "./app"
              depends_on = [aws_sqs_queue.jobs]
            }"#,
        )
        .file(
            "app/main.tf",
            r#"data "aws_caller_identity" "me" {}
            resource "aws_iam_role" "this" { name = "app-${data.aws_caller_identity.me.account_id}" }"#,
        )
}

#[test]
fn depends_on_on_a_module_is_named_in_the_fix() {
    account_lookup(json!({"name!": "?"})).fires(RULE, expect![[r#"
        Needless replacement of module.app.aws_iam_role.this (warning, likely)
        module.app.aws_iam_role.this is replaced only because name cannot be known until module.app.data.aws_caller_identity.me is read during apply.
        The value will most likely be the same, but Terraform replaces it either way.
        The read waits for aws_sqs_queue.jobs, which should not change what it finds.
        A plan does not show whether the read's own arguments were edited.
        Pass the value in, instead of looking it up.
        Or let the read happen during the plan: drop depends_on from module.app, or move it to the resources that need it.
        module "app" {
          # ...
        - depends_on = [aws_sqs_queue.jobs]
        }
    "#]]);
}

#[test]
fn a_lookup_of_a_secret_that_gets_a_new_value_really_differs() {
    (Plan::new().update("azurerm_key_vault_secret.pfx", json!({"value": "canary-1"}), json!({"value": "canary-2"})))
        .read("data.azurerm_key_vault_secret.pfx", json!({"version": "?"}))
        .replace("example_job.run", json!({"version": "v1"}), json!({"version!": "?"}))
        .source(
            r#"resource "azurerm_key_vault_secret" "pfx" { value = var.pfx }
            data "azurerm_key_vault_secret" "pfx" { depends_on = [azurerm_key_vault_secret.pfx] }
            resource "example_job" "run" { version = data.azurerm_key_vault_secret.pfx.version }"#,
        )
        .stays_quiet(RULE);
}

#[test]
fn an_update_that_plans_its_id_as_unknown_replaces_what_uses_it() {
    (Plan::new().update("example_team.ops", json!({"id": "team-41", "size": 1}), json!({"size": 2, "id": "?"})))
        .replace("example_member.ada", json!({"team_id": "team-41"}), json!({"team_id!": "?"}))
        .source(
            r#"resource "example_team" "ops" { size = 2 }
            resource "example_member" "ada" { team_id = example_team.ops.id }"#,
        )
        .fires(
            RULE,
            expect![[r#"
                Needless replacement of example_member.ada (warning, likely)
                example_member.ada is replaced only because team_id cannot be known until example_team.ops is applied.
                The value will most likely be the same, but Terraform replaces it either way.
                The provider plans it as unknown, but the change should not touch it.
                Worked out from the sources, the value comes back as it was.
                Build the value from arguments that are known during the plan, or apply the update first with -target.
                As a stopgap, ignore the attribute; a real change of it is then ignored too.
                resource "example_member" "ada" {
                  # ...
                  lifecycle {
                    ignore_changes = [team_id]
                  }
                }
            "#]],
        );
}

#[test]
fn a_locked_vault_keeps_the_name_of_a_replaced_secret() {
    with_lookup(tagged_vault(), json!({"key_vault_id!": "?"})).fires(RuleId::NameReuse, expect![[r#"
        The name of azurerm_key_vault_secret.db stays reserved (danger, likely)
        azurerm_key_vault_secret.db is destroyed and then created under the same name.
        Key Vault keeps a deleted item under its name until it is purged, so the create can fail or bring back the old one.
        azurerm_key_vault.main has purge_protection_enabled on, so the old one cannot be purged.
        Avoid the replacement, or choose a new name.
        Whatever reads it by its name then needs the new one.
        If the create has already failed, recover or purge the deleted one, and apply again.
        resource "azurerm_key_vault_secret" "db" {
          # ...
          name = "db-2"
        }
    "#]]);
}

fn through_output(new_name: &str) -> Case {
    let old = json!({"input": {"name": "shop", "size": 1}, "output": {"name": "shop", "size": 1}});
    (Plan::new().update("terraform_data.cfg", old, json!({"input": {"name": new_name, "size": 2}, "output": "?"})))
        .replace("example_job.run", json!({"name": "shop"}), json!({"name!": "?"}))
        .source(&format!(
            r#"resource "terraform_data" "cfg" {{ input = {{ name = "{new_name}", size = 2 }} }}
            resource "example_job" "run" {{ name = terraform_data.cfg.output.name }}"#
        ))
}

#[test]
fn only_an_unchanged_part_of_an_output_is_a_phantom() {
    through_output("shop").fires(
        RULE,
        expect![[r#"
            Needless replacement of example_job.run (warning, likely)
            example_job.run is replaced only because name cannot be known until terraform_data.cfg is applied.
            The value will most likely be the same, but Terraform replaces it either way.
            The provider plans it as unknown, but the change should not touch it.
            Worked out from the sources, the value comes back as it was.
            Build the value from arguments that are known during the plan, or apply the update first with -target.
            As a stopgap, ignore the attribute; a real change of it is then ignored too.
            resource "example_job" "run" {
              # ...
              lifecycle {
                ignore_changes = [name]
              }
            }
        "#]],
    );
    through_output("store").stays_quiet(RULE);
}

#[test]
fn a_phantom_stands_above_the_harm_that_it_does() {
    let findings = with_lookup(tagged_vault(), json!({"key_vault_id!": "?"})).findings();
    let ranked: Vec<_> = findings.iter().map(|finding| (finding.rule, finding.severity.name())).take(2).collect();
    assert_eq!(ranked, [(RULE, "danger"), (RuleId::NameReuse, "danger")]);
}

#[test]
fn a_module_is_handed_what_it_looks_up() {
    let secret = json!({"name": "db", "key_vault_id": "/vaults/kv-shop"});
    let case = (tagged_vault().read("module.app.data.azurerm_key_vault.found", json!({"name": "kv-shop", "id": "?"})))
        .replace("module.app.azurerm_key_vault_secret.db", secret, json!({"key_vault_id!": "?"}))
        .source(
            r#"resource "azurerm_key_vault" "main" { name = "kv-shop" }
            module "app" {
              source     = "./app"
              depends_on = [azurerm_key_vault.main]
            }"#,
        )
        .file(
            "app/main.tf",
            r#"data "azurerm_key_vault" "found" { name = "kv-shop" }
            resource "azurerm_key_vault_secret" "db" { key_vault_id = data.azurerm_key_vault.found.id }"#,
        );
    expect![[r#"
        module "app" {
          # ...
        - depends_on = [azurerm_key_vault.main]
        + key_vault_id = azurerm_key_vault.main.id
        }

        # In module.app:
        resource "azurerm_key_vault_secret" "db" {
          # ...
        - key_vault_id = data.azurerm_key_vault.found.id
        + key_vault_id = var.key_vault_id
        }

        # In module.app:
        + variable "key_vault_id" {}"#]]
    .assert_eq(&case.findings()[0].fix.hcl.as_ref().unwrap().to_string());
}

#[test]
fn a_lookup_waits_for_a_module_that_the_paste_only_names() {
    let paste = "```hcl\ndata \"a_b\" \"c\" {\n  depends_on = [module.net]\n}\n```\n\n\
        # data.a_b.c will be read during apply\n <= data \"a_b\" \"c\" {\n      + id = (known after apply)\n    }\n\n\
        # a_b.other will be updated in-place\n  ~ resource \"a_b\" \"other\" {\n      ~ size = 1 -> 2\n    }\n\n\
        # module.net.a_b.d will be updated in-place\n  ~ resource \"a_b\" \"d\" {\n      ~ size = 3 -> 4\n    }\n";
    let (bundle, explanations) = Case::paste(paste).explain();
    let waited: Vec<_> = explanations[0].edges.iter().map(|edge| bundle.plans[0][edge.from].address.as_str()).collect();
    assert_eq!(waited, ["module.net.a_b.d"]);
}
