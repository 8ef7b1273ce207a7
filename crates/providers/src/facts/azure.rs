//! The `azurerm` provider, read as of August 2026.

use super::*;

const FEATURES: &str = "guides/features-block";
const CALLER: (&str, &str) = ("azurerm_client_config", "object_id");
const VAULT_LOCK: Option<(&str, &str)> = Some(("purge_protection_enabled", "azurerm_key_vault"));
const VAULT_ITEMS: Names = &["azurerm_key_vault_secret", "azurerm_key_vault_key", "azurerm_key_vault_certificate"];

const fn purged_by_default(types: Names, feature: &'static str) -> Fact {
    let reservation = Reservation::new("name", &[], "purge the deleted one, and apply again");
    Fact::new(
        types,
        Kind::ReservesName(Reservation { purged_unless: Some(feature), ..reservation }),
        "Azure keeps a deleted one under its name if the provider's features block turns the purge off",
        FEATURES,
    )
}

pub const FACTS: &[Fact] = &[
    Fact::store(&["azurerm_storage_account"], &[], "its blobs, files, tables and queues"),
    Fact::store(&["azurerm_storage_container", "azurerm_storage_data_lake_gen2_filesystem"], &[], "its blobs"),
    Fact::store(&["azurerm_storage_share", "azurerm_managed_disk"], &[], "its files"),
    Fact {
        source: "netapp_volume_resource.go",
        ..Fact::store(
            &["azurerm_netapp_volume"],
            &[Guard::always(Effect::RefusesUnless("its features block turns prevent_volume_destruction off"))],
            "its files",
        )
    },
    Fact::store(&["azurerm_subscription"], &[], "everything in it, since by default the subscription is cancelled")
        .rated(Certainty::Likely),
    Fact::store(&["azurerm_storage_table"], &[], "its entities"),
    Fact::store(&["azurerm_snapshot"], &[], "the backup that it holds"),
    Fact::store(
        &[
            "azurerm_mssql_server",
            "azurerm_mssql_managed_instance",
            "azurerm_cosmosdb_account",
            "azurerm_cosmosdb_postgresql_cluster",
            "azurerm_mongo_cluster",
            "azurerm_kusto_cluster",
        ],
        &[],
        "its databases",
    ),
    Fact::store(
        &[
            "azurerm_mssql_database",
            "azurerm_mssql_managed_database",
            "azurerm_postgresql_flexible_server_database",
            "azurerm_mysql_flexible_database",
            "azurerm_kusto_database",
            "azurerm_synapse_sql_pool",
        ],
        &[],
        "its tables",
    ),
    Fact::store(
        &[
            "azurerm_cosmosdb_sql_database",
            "azurerm_cosmosdb_sql_container",
            "azurerm_cosmosdb_mongo_database",
            "azurerm_cosmosdb_mongo_collection",
        ],
        &[],
        "its documents",
    ),
    Fact::store(
        &["azurerm_postgresql_flexible_server", "azurerm_mysql_flexible_server"],
        &[
            Guard::new("replication_role", "None", Effect::Unguarded),
            Guard::new("replication_role", "Source", Effect::Unguarded),
            Guard::new("create_mode", "Replica", Effect::Keeps),
        ],
        "its databases",
    ),
    Fact::store(&["azurerm_redis_cache"], &[], "its keys"),
    Fact::store(&["azurerm_search_service"], &[], "its indexes"),
    Fact::store(&["azurerm_container_registry"], &[], "its images"),
    Fact::store(&["azurerm_log_analytics_workspace"], &[], "its logs, unless it is recovered in time, which the provider's features block can rule out").rated(Certainty::Possible),
    Fact::store(&["azurerm_recovery_services_vault", "azurerm_data_protection_backup_vault"], &[], "its backups"),
    Fact::store(&["azurerm_key_vault"], &[], "its keys, secrets and certificates, once it is purged"),
    Fact::store(&["azurerm_key_vault_key"], &[], "the means to decrypt what it encrypted, once it is purged"),
    Fact::store(&["azurerm_servicebus_namespace", "azurerm_eventhub_namespace"], &[], BROKERED).rated(Certainty::Likely),
    Fact::store(
        &[
            "azurerm_servicebus_queue",
            "azurerm_servicebus_subscription",
            "azurerm_eventhub",
            "azurerm_storage_queue",
        ],
        &[],
        "any messages that it still holds",
    )
    .rated(Certainty::Possible),
    Fact::new(
        VAULT_ITEMS,
        Kind::ReservesName(Reservation {
            locked_by: VAULT_LOCK,
            ..Reservation::new("name", &["key_vault_id"], "recover or purge the deleted one, and apply again")
        }),
        "Key Vault keeps a deleted item under its name until it is purged, so the create can fail or bring back the old one",
        FEATURES,
    )
    .rated(Certainty::Possible),
    Fact::new(
        &["azurerm_key_vault"],
        Kind::ReservesName(Reservation {
            locked_by: VAULT_LOCK,
            ..Reservation::new("name", &[], "recover or purge the deleted vault, and apply again")
        }),
        "Azure keeps a deleted vault under its name until it is purged, so the create can fail or bring back the old one",
        "r/key_vault; guides/features-block",
    )
    .rated(Certainty::Possible),
    Fact::new(
        &["azurerm_app_configuration"],
        Kind::ReservesName(Reservation {
            purged_unless: Some("app_configuration"),
            locked_by: Some(("purge_protection_enabled", "azurerm_app_configuration")),
            ..Reservation::new("name", &[], "recover or purge the deleted store, and apply again")
        }),
        "Azure keeps a deleted store under its name until it is purged, so the create can fail or bring back the old one",
        FEATURES,
    )
    .rated(Certainty::Possible),
    Fact::new(
        &["azurerm_machine_learning_workspace"],
        Kind::ReservesName(Reservation::new("name", &[], "purge the deleted one, and apply again")),
        "Azure keeps a deleted one under its name, unless the provider's features block has it purged",
        FEATURES,
    )
    .rated(Certainty::Possible),
    purged_by_default(&["azurerm_api_management"], "api_management"),
    purged_by_default(&["azurerm_cognitive_account"], "cognitive_account"),
    Fact::new(
        &["azurerm_key_vault_secret"],
        Kind::MintsVersion(Minting {
            on: &["value", "value_wo_version"], except: &[],
            only_with: None,
            stale: &[
                ("id", Some("versionless_id")),
                ("version", Some("versionless_id")),
                ("resource_id", Some("resource_versionless_id")),
            ],
        }),
        "A new value is a new version of the secret, and the version is part of its id",
        "r/key_vault_secret; key_vault_secret_resource.go",
    ),
    Fact::new(
        &["azurerm_key_vault_certificate"],
        Kind::MintsVersion(Minting {
            on: &["certificate", "certificate_policy"], except: &["lifetime_action"],
            only_with: None,
            stale: &[
                ("id", Some("versionless_id")),
                ("version", Some("versionless_id")),
                ("secret_id", Some("versionless_secret_id")),
                ("resource_manager_id", Some("resource_manager_versionless_id")),
                ("thumbprint", None),
                ("certificate_data", None),
                ("certificate_data_base64", None),
            ],
        }),
        "New contents or a new policy make a new version of the certificate",
        "r/key_vault_certificate; key_vault_certificate_resource.go",
    ),
    Fact::new(
        VAULT_ITEMS,
        Kind::Needs(Need {
            grants: &["azurerm_key_vault_access_policy", "azurerm_role_assignment"],
            tie: Tie::Caller(CallerTie {
                shared: "azurerm_key_vault",
                inline: Some("access_policy"),
                grantee: &["object_id", "principal_id"],
                identity: CALLER,
            }),
        }),
        "Terraform can create or delete an item in a vault only while its own identity has access to that vault",
        "r/key_vault_access_policy; guides/features-block",
    ),
    Fact::new(
        &["azurerm_app_configuration_key", "azurerm_app_configuration_feature"],
        Kind::Needs(Need {
            grants: &["azurerm_role_assignment"],
            tie: Tie::Caller(CallerTie {
                shared: "azurerm_app_configuration",
                inline: None,
                grantee: &["principal_id"],
                identity: CALLER,
            }),
        }),
        "Terraform can write to a configuration store only while its own identity has a data role on it",
        "r/app_configuration_key",
    ),
    Fact::new(
        &["azurerm_storage_account_customer_managed_key"],
        Kind::Needs(Need {
            grants: &["azurerm_key_vault_access_policy"],
            tie: Tie::Shared("azurerm_storage_account"),
        }),
        "The storage account must already have access to the key",
        "r/storage_account_customer_managed_key",
    ),
    Fact::new(
        &["azurerm_key_vault"],
        Fight::over("access_policy", &["azurerm_key_vault_access_policy"], ("key_vault_id", "id")),
        "Inline access policies claim all of a vault's policies",
        "r/key_vault_access_policy",
    ),
    Fact::new(
        &["azurerm_virtual_network"],
        Fight::over("subnet", &["azurerm_subnet"], ("virtual_network_name", "name")),
        "Inline subnets claim the whole network",
        "r/subnet",
    ),
    Fact::new(
        &["azurerm_virtual_network"],
        Fight::over("dns_servers", &["azurerm_virtual_network_dns_servers"], ("virtual_network_id", "id")),
        "Both set the network's whole list of DNS servers",
        "r/virtual_network_dns_servers",
    ),
    Fact::new(
        &["azurerm_network_security_group"],
        Fight::over("security_rule", &["azurerm_network_security_rule"], ("network_security_group_name", "name")),
        "Inline rules claim all of a group's rules",
        "r/network_security_rule",
    ),
    Fact::new(
        &["azurerm_route_table"],
        Fight::over("route", &["azurerm_route"], ("route_table_name", "name")),
        "Inline routes claim the whole table",
        "r/route",
    ),
    Fact::new(
        &["azurerm_storage_account"],
        Fight::over("network_rules", &["azurerm_storage_account_network_rules"], ("storage_account_id", "id")),
        "Both set all of the account's network rules",
        "r/storage_account_network_rules",
    ),
    Fact::new(
        &["azurerm_storage_account"],
        Fight::over(
            "customer_managed_key",
            &["azurerm_storage_account_customer_managed_key"],
            ("storage_account_id", "id"),
        ),
        "Both set the account's key, and an account without the block clears it",
        "r/storage_account_customer_managed_key",
    ),
    Fact::new(
        &["azurerm_virtual_machine"],
        Fight::over(
            "storage_data_disk",
            &["azurerm_virtual_machine_data_disk_attachment"],
            ("virtual_machine_id", "id"),
        ),
        "Inline data disks claim all of a machine's disks",
        "r/virtual_machine_data_disk_attachment",
    ),
    Fact::new(
        &["azurerm_public_ip"],
        Kind::InUse(&["azurerm_network_interface", "azurerm_lb", "azurerm_application_gateway", "azurerm_firewall"]),
        "A public IP cannot be deleted while it is attached",
        "r/public_ip",
    ),
    Fact::new(
        &["azurerm_public_ip", "azurerm_lb"],
        Kind::NewDefault(NewDefault { attribute: "sku", old: "Basic", new: "Standard" }),
        "Version 4.0 of the provider changed this default",
        "guides/4.0-upgrade-guide",
    ),
    Fact::new(
        &["azurerm_databricks_workspace"],
        Kind::NewDefault(NewDefault { attribute: "no_public_ip", old: "false", new: "true" }),
        "Version 4.0 of the provider changed this default",
        "guides/4.0-upgrade-guide",
    ),
    Fact::new(
        &["azurerm_client_config", "azurerm_subscription", "azurerm_role_definition", "azurerm_location"],
        Kind::Lookup(Lookup::Constant),
        "Its answer depends only on its arguments and the credentials",
        OWN_PAGE,
    ),
    Fact::new(
        &["azurerm_key_vault_secret", "azurerm_key_vault_certificate_data"],
        Kind::Lookup(Lookup::Finds(&["azurerm_key_vault_certificate"])),
        "A certificate keeps its contents in a secret of the same name",
        "r/key_vault_certificate",
    ),
    Fact::new(
        &["azurerm_resources"],
        Kind::Lookup(Lookup::Volatile),
        "It lists whatever matches, of any type",
        "d/resources",
    ),
];
