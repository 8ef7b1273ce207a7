//! Common stores of other providers, and a guess at any type that nothing knows.

use super::*;
use crate::{Schemas, Type};

/// What providers commonly call their guards.
const GUARDS: &[Guard] = &[
    Guard::new("archive_on_destroy", "true", Effect::Keeps),
    PROTECTED,
    PROTECTION_ENABLED,
    Guard::new("delete_protection", "true", Effect::Refuses),
    Guard::new("termination_protection", "true", Effect::Refuses),
    Guard::new("termination_protection_enabled", "true", Effect::Refuses),
    FORCED,
];

const fn store(types: Names, contents: &'static str) -> Fact {
    Fact { source: "what the type is for", ..Fact::store(types, GUARDS, contents) }.rated(Certainty::Likely)
}

pub const FACTS: &[Fact] = &[
    store(
        &[
            "mongodbatlas_cluster",
            "mongodbatlas_advanced_cluster",
            "mongodbatlas_serverless_instance",
            "digitalocean_database_cluster",
            "linode_database_mysql",
            "linode_database_postgresql",
            "linode_database_mysql_v2",
            "linode_database_postgresql_v2",
            "scaleway_rdb_instance",
            "vultr_database",
            "aiven_pg",
            "aiven_mysql",
            "aiven_clickhouse",
            "cockroach_cluster",
            "neon_project",
            "supabase_project",
            "alicloud_db_instance",
            "oci_database_db_system",
            "oci_mysql_mysql_db_system",
            "ibm_database",
            "ovh_cloud_project_database",
            "clickhouse_service",
        ],
        "its databases",
    ),
    store(
        &[
            "postgresql_database",
            "postgresql_schema",
            "mysql_database",
            "snowflake_database",
            "snowflake_schema",
            "databricks_catalog",
            "databricks_schema",
            "digitalocean_database_db",
            "cloudflare_d1_database",
            "planetscale_database",
            "oci_database_autonomous_database",
            "redshift_database",
        ],
        "its tables",
    ),
    store(&["snowflake_table", "databricks_sql_table"], "its rows"),
    Fact::new(
        &["snowflake_table", "databricks_sql_table"],
        Kind::HoldsParts(Parts { attribute: "column", key: "name", unless: None }),
        "column",
        "what the type is for",
    )
    .rated(Certainty::Possible),
    store(
        &[
            "hcloud_volume",
            "digitalocean_volume",
            "linode_volume",
            "vultr_block_storage",
            "scaleway_block_volume",
            "scaleway_instance_volume",
            "openstack_blockstorage_volume_v3",
            "oci_core_volume",
            "oci_file_storage_file_system",
            "ibm_is_volume",
            "alicloud_ecs_disk",
            "vsphere_virtual_disk",
            "libvirt_volume",
            "docker_volume",
            "databricks_volume",
        ],
        "its files",
    ),
    store(
        &[
            "cloudflare_r2_bucket",
            "digitalocean_spaces_bucket",
            "linode_object_storage_bucket",
            "scaleway_object_bucket",
            "openstack_objectstorage_container_v1",
            "oci_objectstorage_bucket",
            "ibm_cos_bucket",
            "alicloud_oss_bucket",
            "minio_s3_bucket",
            "b2_bucket",
        ],
        "its objects",
    ),
    store(
        &[
            "cloudflare_workers_kv_namespace",
            "rediscloud_subscription_database",
            "upstash_redis_database",
            "aiven_valkey",
        ],
        "its keys",
    ),
    store(
        &["ec_deployment", "elasticstack_elasticsearch_index", "opensearch_index", "aiven_opensearch"],
        "its indexes",
    ),
    store(&["vault_mount"], "the secrets in it"),
    store(&["gitlab_project", "azuredevops_git_repository", "github_repository"], "its commits"),
    store(&["tfe_workspace"], "its state"),
    store(&["confluent_kafka_cluster", "aiven_kafka"], BROKERED),
    store(&["kafka_topic", "confluent_kafka_topic", "rabbitmq_queue"], "any messages that it still holds")
        .rated(Certainty::Possible),
];

/// Stands for a type that is judged by its name or its attributes.
static GUESS: Fact = store(&[], "any data that it holds").rated(Certainty::Possible);

/// Last words of a store's type.
#[rustfmt::skip]
const STORES: &[&str] = &[
    "database", "db", "volume", "disk", "bucket", "table", "keyspace", "dataset", "datastore", "filesystem", "snapshot",
    "backup", "storage", "store", "vault", "repository", "registry", "queue", "ledger",
];

/// Words that make a store of an `instance`, a `cluster` or a `server`.
#[rustfmt::skip]
const ENGINES: &[&str] = &[
    "database", "db", "dbaas", "rdb", "rds", "sql", "mysql", "mariadb", "mssql", "postgres", "postgresql", "pg", "mongo",
    "mongodb", "redis", "valkey", "cassandra", "clickhouse", "elasticsearch", "opensearch", "kafka",
];

/// Words that make a `table` or a `store` something else.
const NO_DATA: &[&str] = &["route", "routing", "nat", "trust", "attach", "attached", "mount", "policy"];

/// Attributes that only a store has.
const SIGNS: &[&str] = &[
    "skip_final_snapshot",
    "final_snapshot",
    "backup_retention_period",
    "backup_retention_days",
    "point_in_time_recovery",
];

/// The fact that a type holds data, with its guards; or a guess, if no table lists the type.
pub fn store_of(type_name: &str, has_attribute: impl Fn(&str) -> bool) -> Option<(&'static Fact, &'static [Guard])> {
    let curated = known!(type_name, HoldsData).next().map(|(fact, guards)| (fact, *guards));
    curated.or_else(|| {
        let is_listed = Schemas::default().knows(Type { name: type_name, is_data: false });
        let is_store = !is_listed && (is_named_as_store(type_name) || SIGNS.iter().any(|name| has_attribute(name)));
        is_store.then_some((&GUESS, GUARDS))
    })
}

fn is_named_as_store(type_name: &str) -> bool {
    let is_version = |word: &&str| word.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    let words: Vec<&str> = type_name.split('_').filter(|word| !is_version(word)).collect();
    let is_store = match words[..] {
        [_, .., "file", "system"] => true,
        [ref first @ .., "instance" | "cluster" | "server" | "service"] => {
            first.iter().any(|word| ENGINES.contains(word))
        }
        [_, .., last] => STORES.contains(&last) || ENGINES.contains(&last),
        _ => false,
    };
    is_store && !words.iter().any(|word| NO_DATA.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_type_is_judged_by_its_name() {
        let certainty = |name| store_of(name, |_| false).map(|(fact, _)| fact.certainty);
        for name in ["acme_database", "acme_block_volume_v2", "acme_postgres_cluster", "acme_file_system"] {
            assert_eq!(certainty(name), Some(Certainty::Possible), "{name}");
        }
        for name in [
            "acme_route_table",
            "acme_database_user",
            "acme_bucket_policy",
            "acme_web_server",
            "aws_glue_catalog_table",
        ] {
            assert_eq!(certainty(name), None, "{name}");
        }
        assert!(store_of("acme_thing", |name| name == "skip_final_snapshot").is_some());
    }

    #[test]
    fn every_store_of_a_provider_with_a_table_is_in_it_once() {
        let stores = all().filter(|fact| matches!(fact.kind, Kind::HoldsData(_))).flat_map(|fact| fact.types);
        for &name in
            stores.filter(|name| ["aws_", "azurerm_", "google_", "kubernetes_"].iter().any(|it| name.starts_with(it)))
        {
            assert!(Schemas::default().knows(Type { name, is_data: false }), "{name}");
            assert_eq!(known!(name, HoldsData).count(), 1, "{name}");
        }
    }
}
