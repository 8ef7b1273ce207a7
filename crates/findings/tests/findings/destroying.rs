use expect_test::expect;
use serde_json::{Value as Json, json};
use whyplan_findings::RuleId;

use crate::case::{Case, Plan};

fn secret(window: u32, edit: Json) -> Case {
    let values = json!({"name": "shop/key", "recovery_window_in_days": window, "kind": "a"});
    Plan::new().replace("aws_secretsmanager_secret.key", values, edit).case()
}

#[test]
fn a_replaced_secret_cannot_have_its_name_back() {
    secret(30, json!({"kind!": "b"})).fires(
        RuleId::NameReuse,
        expect![[r#"
            The name of aws_secretsmanager_secret.key stays reserved (danger, likely)
            aws_secretsmanager_secret.key is destroyed and then created under the same name.
            Secrets Manager keeps a deleted secret's name for its recovery window, and refuses a new secret of that name.
            name stays the same, and nothing in the state frees it.
            Avoid the replacement, or choose a new name.
            Whatever reads it by its name then needs the new one.
            Or first apply recovery_window_in_days = 0 on its own, which gives up recovery.
            If the create has already failed, restore the old secret and import it.
            resource "aws_secretsmanager_secret" "key" {
              # ...
              name = "shop/key-2"
            }
        "#]],
    );
}

#[test]
fn a_new_name_or_no_recovery_window_frees_the_name() {
    secret(30, json!({"name!": "shop/other"})).stays_quiet(RuleId::NameReuse);
    secret(0, json!({"kind!": "b"})).stays_quiet(RuleId::NameReuse);
}

fn database(edit: Json) -> Plan {
    let values = json!({"storage_encrypted": false, "skip_final_snapshot": true, "deletion_protection": false});
    Plan::new().replace("aws_db_instance.orders", values, edit)
}

#[test]
fn a_snapshot_asked_for_in_the_same_plan_comes_too_late() {
    database(json!({"storage_encrypted!": true, "skip_final_snapshot": false})).case().fires(
        RuleId::DataLoss,
        expect![[r#"
            aws_db_instance.orders loses its data (danger, certain)
            aws_db_instance.orders is replaced, which loses its databases.
            The state has skip_final_snapshot = true, so no last snapshot is taken.
            The plan destroys it.
            The input does not show how much it holds, or what backups exist elsewhere.
            Undo the cause: storage_encrypted changed on aws_db_instance.orders.
            If it must go, back it up first.
            With prevent_destroy, such a plan fails.
            resource "aws_db_instance" "orders" {
              # ...
              lifecycle {
                prevent_destroy = true
              }
            }
        "#]],
    );
}

#[test]
fn like_buckets_share_a_finding() {
    (Plan::new().delete("aws_s3_bucket.logs", json!({"bucket": "logs", "force_destroy": false})))
        .delete("aws_s3_bucket.media", json!({"bucket": "media", "force_destroy": false}))
        .case()
        .fires(
            RuleId::DataLoss,
            expect![[r#"
                2 s3 buckets lose their data (warning, likely)
                Each of aws_s3_bucket.logs and aws_s3_bucket.media is destroyed, which loses its objects.
                The state has force_destroy = false, so the apply stops there unless it is empty.
                The plan destroys it.
                The input does not show how much it holds, or what backups exist elsewhere.
                Put it back in the configuration.
                If it must go, back it up first.
                To stop managing it and leave it alive, add this (Terraform 1.7 or later).
                removed {
                  from = aws_s3_bucket.logs

                  lifecycle {
                    destroy = false
                  }
                }

                removed {
                  from = aws_s3_bucket.media

                  lifecycle {
                    destroy = false
                  }
                }
            "#]],
        );
}

#[test]
fn what_is_left_alive_or_holds_nothing_loses_no_data() {
    (Plan::new().delete("google_sql_database.shop", json!({"deletion_policy": "ABANDON"})))
        .delete("google_bigquery_table.report", json!({"view": [{"query": "select 1"}]}))
        .delete("aws_sns_topic.alerts", json!({"name": "alerts"}))
        .update("aws_db_instance.orders", json!({"port": 1}), json!({"port": 2}))
        .case()
        .stays_quiet(RuleId::DataLoss);
}

fn group() -> Json {
    json!({"id": "sg-0a1b2c3d", "name": "web", "description": "old"})
}

fn with_server(plan: Plan) -> Case {
    let server = json!({"vpc_security_group_ids": ["sg-0a1b2c3d"]});
    plan.update("aws_instance.web", server, json!({"vpc_security_group_ids": "?"})).case()
}

#[test]
fn a_group_is_destroyed_before_its_server_lets_go() {
    with_server(Plan::new().replace("aws_security_group.web", group(), json!({"description!": "new", "id": "?"})))
        .fires(
            RuleId::StillInUse,
            expect![[r#"
            aws_security_group.web would be destroyed while in use (warning, likely)
            aws_security_group.web is destroyed while still used by aws_instance.web.
            EC2 refuses to delete a security group that a network interface uses.
            The plan destroys it first, and does not destroy what uses it.
            Create the new one first.
            It then needs another name, or a generated one.
            resource "aws_security_group" "web" {
              # ...
              lifecycle {
                create_before_destroy = true
              }
            }
        "#]],
        );
}

#[test]
fn creating_first_ends_the_use_but_clashes_over_the_name() {
    let edit = json!({"description!": "new", "id": "?", "name_prefix": "?"});
    let case = || with_server(Plan::new().create_first("aws_security_group.web", group(), edit.clone()));
    case().stays_quiet(RuleId::StillInUse);
    case().fires(
        RuleId::NameClash,
        expect![[r#"
            The new aws_security_group.web clashes with the old (warning, likely)
            aws_security_group.web is created before the old one is destroyed, with the same name.
            A VPC allows one security group of a name, so the create will most likely fail.
            The plan creates first, and name does not change.
            Have the name generated from name_prefix, or change it in the same edit.
            resource "aws_security_group" "web" {
              # ...
            - name = "web"
            + name_prefix = "web"
            }
        "#]],
    );
}

#[test]
fn a_generated_name_or_another_network_does_not_clash() {
    for edit in [json!({"description!": "new", "name": "?"}), json!({"vpc_id!": "vpc-2"})] {
        let values = json!({"name": "web", "description": "old", "vpc_id": "vpc-1"});
        Plan::new().create_first("aws_security_group.web", values, edit).case().stays_quiet(RuleId::NameClash);
    }
}

fn address(source: &str) -> Case {
    Plan::new().replace("azurerm_public_ip.edge", json!({"sku": "Basic"}), json!({"sku!": "Standard"})).source(source)
}

#[test]
fn an_upgrade_changes_a_default() {
    address(r#"resource "azurerm_public_ip" "edge" {}"#).fires(
        RuleId::NewDefault,
        expect![[r#"
        A default replaces azurerm_public_ip.edge (warning, likely)
        azurerm_public_ip.edge is replaced because sku goes from "Basic" to the provider's default, "Standard".
        Version 4.0 of the provider changed this default.
        The configuration does not set it.
        A plan does not show which provider version wrote the state.
        Set it to the old value.
        resource "azurerm_public_ip" "edge" {
          # ...
          sku = "Basic"
        }
    "#]],
    );
}

#[test]
fn a_value_that_is_written_is_no_default() {
    address(r#"resource "azurerm_public_ip" "edge" { sku = "Standard" }"#).stays_quiet(RuleId::NewDefault);
}

#[test]
fn only_what_forces_the_replacement_is_to_be_undone() {
    let advice = |case: Case| {
        case.findings().into_iter().find(|finding| finding.rule == RuleId::DataLoss).unwrap().fix.advice.to_string()
    };
    let (old, edit) =
        (json!({"id": "key-0123456789", "zone": "a", "size": 1}), json!({"zone!": "b", "size": 2, "id": "?"}));
    let own = advice(Plan::new().replace("aws_db_instance.main", old.clone(), edit.clone()).case());
    assert!(own.starts_with("Undo the cause: zone changed on aws_db_instance.main."), "{own}");
    let upstream = advice(
        (Plan::new().replace("example_key.main", old, edit))
            .replace("aws_db_instance.main", json!({"kms_key_id": "key-0123456789"}), json!({"kms_key_id!": "?"}))
            .case(),
    );
    assert!(upstream.starts_with("Undo the cause: zone changed on example_key.main."), "{upstream}");
}

#[test]
fn a_replica_loses_nothing_until_it_is_promoted() {
    let server = |role| {
        Plan::new()
            .delete("azurerm_mysql_flexible_server.a", json!({"create_mode": "Replica", "replication_role": role}))
    };
    server("Replica").case().stays_quiet(RuleId::DataLoss);
    assert_eq!(server("None").case().findings()[0].title.to_string(), "azurerm_mysql_flexible_server.a loses its data");
    Plan::new()
        .delete("aws_db_instance.a", json!({"replicate_source_db": "primary"}))
        .case()
        .stays_quiet(RuleId::DataLoss);
}

#[test]
fn a_type_that_no_table_lists_may_lose_data() {
    let findings = Plan::new()
        .delete("acme_volume.a", json!({"size": 10}))
        .delete("acme_route_table.a", json!({}))
        .case()
        .findings();
    let found: Vec<_> = findings.iter().map(|it| (it.title.to_string(), it.certainty.name())).collect();
    assert_eq!(
        found,
        [("acme_volume.a may lose data".into(), "possible"), ("acme_route_table.a is destroyed".into(), "certain")]
    );
}

#[test]
fn a_name_that_the_provider_purges_is_free_unless_its_features_say_otherwise() {
    let plan = || {
        Plan::new().replace("azurerm_cognitive_account.a", json!({"name": "ai", "kind": "a"}), json!({"kind!": "b"}))
    };
    plan().case().stays_quiet(RuleId::NameReuse);
    let source = "provider azurerm {\n features {\n cognitive_account {\n purge_soft_delete_on_destroy = false\n }\n }\n}\n\
        resource azurerm_cognitive_account a {\n name = \"ai\"\n kind = \"b\"\n}\n";
    assert!(plan().source(source).findings().iter().any(|it| it.title.to_string().ends_with("stays reserved")));
}
