//! Every destroy is judged, by its type and by the settings that the state has for it.

use expect_test::expect;
use serde_json::{Value, json};
use whyplan_findings::RuleId;

use crate::case::{Case, Plan};

/// The rule and the severity of each finding.
fn judged(case: Case) -> String {
    let told: Vec<_> = case.findings().iter().map(|it| format!("{} {}", it.rule.name(), it.severity.name())).collect();
    told.join(", ")
}

fn deleted(type_name: &str, values: Value) -> String {
    judged(Plan::new().delete(&format!("{type_name}.main"), values).case())
}

fn replaced(type_name: &str, values: Value, edit: Value) -> String {
    judged(Plan::new().replace(&format!("{type_name}.main"), values, edit).case())
}

fn updated(type_name: &str, values: Value, edit: Value) -> String {
    judged(Plan::new().update(&format!("{type_name}.main"), values, edit).case())
}

const DANGER: &str = "data-loss danger";
const WARNING: &str = "destructive-change warning";
const NOTE: &str = "destructive-change note";

#[test]
fn the_instances_of_a_type_share_a_finding() {
    (Plan::new().delete("azurerm_key_vault_secret.sftp", json!({"name": "sftp"})))
        .delete("azurerm_key_vault_secret.api", json!({"name": "api"}))
        .case()
        .fires(RuleId::DestructiveChange, expect![[r#"
            2 key vault secrets are destroyed (warning, likely)
            Each of azurerm_key_vault_secret.sftp and azurerm_key_vault_secret.api is destroyed, which loses a stored value that applications may still read.
            The input does not show what outside this configuration needs it.
            Check that nothing needs it any more, or put it back.
        "#]]);
}

#[test]
fn only_a_routine_replacement_goes_without_a_word() {
    let edited = |type_name| replaced(type_name, json!({"size": 1}), json!({"size!": 2}));
    assert_eq!(["aws_ecs_task_definition", "aws_lambda_function", "acme_thing"].map(edited), ["", NOTE, NOTE]);
    assert_eq!(deleted("aws_security_group_rule", json!({"id": "1"})), NOTE);
}

#[test]
fn an_identity_or_an_address_counts_where_the_service_gave_it() {
    assert_eq!(deleted("acme_host", json!({"ipv4_address": "203.0.113.7"})), WARNING);
    assert_eq!(deleted("azurerm_data_factory", json!({"identity": [{"principal_id": "p-1"}]})), WARNING);
    assert_eq!(deleted("azurerm_data_factory", json!({"identity": []})), NOTE);
    assert_eq!(deleted("aws_sns_topic_subscription", json!({"endpoint": "https://a.example"})), NOTE);
    assert_eq!(replaced("acme_host", json!({"ipv4_address": "203.0.113.7", "size": 1}), json!({"size!": 2})), NOTE);
}

#[test]
fn a_new_image_loses_a_data_disk_but_no_boot_disk() {
    let machine = |is_deleted, edit| {
        let values = json!({"ami": "a", "subnet_id": "a", "ebs_block_device": [{"delete_on_termination": is_deleted}]});
        replaced("aws_instance", values, edit)
    };
    assert_eq!([true, false].map(|is_deleted| machine(is_deleted, json!({"ami!": "b"}))), [WARNING, NOTE]);
    assert_eq!(machine(false, json!({"ami!": "b", "subnet_id!": "b"})), WARNING);
    let disk = |image| replaced("google_compute_disk", json!({"image": image}), json!({"image!": "b"}));
    assert_eq!(["a", ""].map(disk), [NOTE, DANGER]);
}

#[test]
fn a_database_a_broker_and_an_account_are_dangers() {
    assert_eq!(deleted("aws_db_instance", json!({"final_snapshot_identifier": "last"})), DANGER);
    assert_eq!(deleted("aws_mq_broker", json!({"id": "b-1"})), DANGER);
    let account = |closes| deleted("aws_organizations_account", json!({"close_on_deletion": closes}));
    assert_eq!([true, false].map(account), [DANGER, WARNING]);
    let plan = "$ terraform plan -destroy\n  # aws_db_instance.main will be destroyed\n  - resource \"aws_db_instance\" \"main\" {\n      - id = \"a\" -> null\n    }\n\nPlan: 0 to add, 0 to change, 1 to destroy.\n";
    assert_eq!(judged(Case::paste(plan)), DANGER);
}

#[test]
fn what_stays_alive_or_is_a_copy_is_a_note() {
    assert_eq!(deleted("google_container_cluster", json!({"deletion_policy": "ABANDON"})), NOTE);
    assert_eq!(deleted("google_logging_project_bucket_config", json!({"bucket_id": "_Default"})), NOTE);
    assert_eq!(deleted("aws_elasticache_cluster", json!({"replication_group_id": "g"})), NOTE);
    let server =
        |role| deleted("azurerm_mysql_flexible_server", json!({"create_mode": "Replica", "replication_role": role}));
    assert_eq!(["Replica", "Source"].map(server), [NOTE, DANGER]);
}

#[test]
fn a_refusal_by_default_is_named() {
    let message = |address, values| Plan::new().delete(address, values).case().findings()[0].message.to_string();
    assert!(message("aws_ecr_repository.a", json!({"force_delete": null})).ends_with("unless it is empty."));
    assert!(message("aws_db_instance.a", json!({"skip_final_snapshot": false})).ends_with("the final snapshot."));
    assert!(message("azurerm_netapp_volume.a", json!({"name": "a"})).contains("prevent_volume_destruction"));
}

#[test]
fn a_store_that_is_purged_by_default_keeps_its_name_only_under_purge_protection() {
    let reserves = |is_locked| {
        let values = json!({"name": "a", "location": "a", "purge_protection_enabled": is_locked});
        replaced("azurerm_app_configuration", values, json!({"location!": "b"})).contains("name-reuse")
    };
    assert_eq!([false, true].map(reserves), [false, true]);
}

#[test]
fn a_lower_limit_is_compared_with_the_version_that_runs() {
    let raised = |runs| {
        let values = json!({"min_master_version": "1.30", "master_version": runs});
        updated("google_container_cluster", values, json!({"min_master_version": "1.33"}))
    };
    assert_eq!(["1.33.4-gke.1", "1.32.1-gke.1", "1.31.1-gke.1"].map(raised), ["", "", "refused-update warning"]);
}

#[test]
fn an_update_that_drops_a_column_loses_data() {
    let (both, one) = (r#"[{"name": "id"}, {"name": "email"}]"#, r#"[{"name": "id"}]"#);
    let plan = Plan::new().update("google_bigquery_table.users", json!({"schema": both}), json!({"schema": one}));
    plan.case().fires(
        RuleId::DataLoss,
        expect![[r#"
        The update of google_bigquery_table.users drops a column (danger, certain)
        google_bigquery_table.users is updated in place, and loses a column: "email".
        The data is deleted too, and deletion protection does not prevent that.
        The new schema leaves it out.
        Put it back in schema, or copy the data before you apply.
    "#]],
    );
    let table = |values, schema| updated("google_bigquery_table", values, json!({"schema": schema}));
    assert_eq!(table(json!({"schema": one}), both), "");
    assert_eq!(table(json!({"schema": both}), "?"), "");
    assert_eq!(table(json!({"schema": both, "type": "VIEW"}), one), "");
    assert_eq!(table(json!({"schema": both, "ignore_auto_generated_schema": true}), one), "");
    assert_eq!(table(json!({"schema": both, "deletion_policy": "ABANDON"}), one), DANGER);
}

#[test]
fn turning_deletion_protection_off_is_told() {
    let (on, off) = (json!({"deletion_protection": true, "engine": "a"}), json!({"deletion_protection": false}));
    assert_eq!(updated("aws_db_instance", on.clone(), off.clone()), "safeguard-removed warning");
    assert_eq!(updated("aws_db_instance", off, on.clone()), "");
    assert_eq!(updated("aws_db_instance", on.clone(), json!({"deletion_protection": "?"})), "");
    let plan = Plan::new().replace("aws_db_instance.main", on, json!({"deletion_protection": false, "engine!": "b"}));
    plan.case().fires(
        RuleId::SafeguardRemoved,
        expect![[r#"
        This change turns off deletion_protection on aws_db_instance.main, and replaces it (danger, certain)
        This change turns off deletion_protection on aws_db_instance.main, and replaces it.
        The destroy still sees the old setting, so this apply is likely to stop there.
        The state has deletion_protection = true, and the plan changes that.
        Put the safeguard back, unless the object is meant to go.
    "#]],
    );
}
