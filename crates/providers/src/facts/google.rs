//! The `google` provider, read as of August 2026.

use super::*;

pub const ABANDON: Guard = Guard::new("deletion_policy", "ABANDON", Effect::Keeps);
pub const PREVENT: Guard = Guard::new("deletion_policy", "PREVENT", Effect::Refuses);
pub const POLICY: &[Guard] = &[ABANDON, PREVENT];
pub const POLICY_OR_FLAG: &[Guard] = &[ABANDON, PREVENT, PROTECTED];
const WAIT: &str = "undelete the old one and import it";

const fn api(service: &'static str, types: Names) -> Fact {
    Fact::new(
        types,
        Kind::Needs(Need { grants: &["google_project_service"], tie: Tie::Api(service) }),
        "Google refuses calls to an API that is not enabled in the project",
        "guides/google_project_service; api_service_name in the provider's metadata",
    )
}

const fn iam_policy(owner: Names, standalone: Names, link: &'static str) -> Fact {
    Fact::new(
        owner,
        Fight::over("policy_data", standalone, (link, link)),
        "An IAM policy resource replaces every binding that it does not list",
        OWN_PAGE,
    )
}

pub const FACTS: &[Fact] = &[
    Fact::store(
        &["google_sql_database_instance"],
        &[
            ABANDON,
            Guard::when_set("master_instance_name", Effect::Keeps),
            PREVENT,
            PROTECTED,
            Guard::new("settings.deletion_protection_enabled", "true", Effect::Refuses),
            Guard::new("settings.final_backup_config.enabled", "true", Effect::Snapshot),
        ],
        "its databases",
    ),
    Fact::store(
        &["google_alloydb_cluster"],
        &[ABANDON, Guard::new("cluster_type", "SECONDARY", Effect::Keeps), PREVENT, PROTECTED],
        "its databases",
    ),
    Fact::store(&["google_bigtable_instance"], POLICY_OR_FLAG, "its databases"),
    Fact::store(&["google_spanner_instance"], POLICY, "its databases"),
    Fact::store(&["google_sql_database"], POLICY, "its tables"),
    Fact::store(
        &["google_spanner_database"],
        &[ABANDON, PREVENT, PROTECTED, Guard::new("enable_drop_protection", "true", Effect::Refuses)],
        "its tables",
    ),
    Fact::store(
        &["google_bigquery_dataset"],
        &[
            ABANDON,
            PREVENT,
            Guard::new("delete_contents_on_destroy", "true", Effect::Empties),
            Guard::new("delete_contents_on_destroy", "false", Effect::RefusesUnlessEmpty),
        ],
        "its tables",
    ),
    Fact::store(
        &["google_bigquery_table"],
        &[
            ABANDON,
            Guard::when_set("view", Effect::Keeps),
            Guard::when_set("materialized_view", Effect::Keeps),
            Guard::new("type", "EXTERNAL", Effect::Keeps),
            Guard::new("type", "VIEW", Effect::Keeps),
            PREVENT,
            PROTECTED,
        ],
        "its rows",
    ),
    Fact::new(
        &["google_bigquery_table"],
        Kind::HoldsParts(Parts { attribute: "schema", key: "name", unless: Some("ignore_auto_generated_schema") }),
        "column",
        "resource_bigquery_table.go",
    )
    .rated(Certainty::Certain),
    Fact::new(
        &["google_bigtable_table"],
        Kind::HoldsParts(Parts { attribute: "column_family", key: "family", unless: None }),
        "column family",
        "resource_bigtable_table.go",
    )
    .rated(Certainty::Certain),
    Fact::store(
        &["google_bigtable_table"],
        &[ABANDON, PREVENT, Guard::new("deletion_protection", "PROTECTED", Effect::Refuses)],
        "its rows",
    ),
    Fact::store(
        &["google_firestore_database"],
        &[ABANDON, PREVENT, Guard::new("delete_protection_state", "DELETE_PROTECTION_ENABLED", Effect::Refuses)],
        "its documents",
    ),
    Fact::store(&["google_storage_bucket"], &[ABANDON, PREVENT, FORCED, UNFORCED], "its objects"),
    Fact::store(
        &["google_compute_disk", "google_compute_region_disk"],
        &[ABANDON, PREVENT, Guard::new("create_snapshot_before_destroy", "true", Effect::Snapshot)],
        "its files",
    ),
    Fact::store(&["google_filestore_instance"], &[ABANDON, PREVENT, PROTECTION_ENABLED], "its files"),
    Fact::store(&["google_compute_snapshot"], POLICY, "the backup that it holds"),
    Fact::store(&["google_redis_instance"], POLICY_OR_FLAG, "its keys"),
    Fact::store(&["google_redis_cluster"], &[ABANDON, PREVENT, PROTECTION_ENABLED], "its keys"),
    Fact::store(
        &["google_artifact_registry_repository"],
        &[ABANDON, Guard::new("mode", "VIRTUAL_REPOSITORY", Effect::Keeps), PREVENT],
        "its images and packages",
    ),
    Fact::new(
        &["google_project"],
        Kind::ReservesName(Reservation::new("project_id", &[], "restore the old project within 30 days and import it")),
        "Google never frees the id of a deleted project",
        "Google's page on deleting and restoring projects",
    ),
    Fact::store(&["google_sourcerepo_repository"], POLICY, "its commits"),
    Fact::store(&["google_secret_manager_secret"], POLICY_OR_FLAG, "its stored versions"),
    Fact::store(&["google_kms_crypto_key"], POLICY, "the means to decrypt what it encrypted"),
    Fact::store(&["google_project"], POLICY, "everything in it"),
    Fact::store(&["google_container_cluster"], POLICY_OR_FLAG, "its workloads and their objects"),
    Fact::store(&["google_pubsub_subscription"], POLICY, "any messages that it still holds").rated(Certainty::Possible),
    Fact::new(
        &["google_sql_database_instance"],
        Kind::ReservesName(Reservation::new("name", &["project"], "wait, or choose another name")),
        "Cloud SQL can keep a deleted instance's name for up to a week",
        "r/sql_database_instance",
    )
    .rated(Certainty::Possible),
    Fact::new(
        &["google_kms_key_ring"],
        Kind::ReservesName(Reservation::new("name", &["project", "location"], "import the old key ring")),
        "Cloud KMS never deletes a key ring, so its name stays taken",
        "r/kms_key_ring",
    ),
    Fact::new(
        &["google_kms_crypto_key"],
        Kind::ReservesName(Reservation::new("name", &["key_ring"], "import the old key and restore its versions")),
        "Cloud KMS destroys a key's versions but never the key, so its name stays taken",
        "r/kms_crypto_key",
    ),
    Fact::new(
        &["google_project_iam_custom_role", "google_organization_iam_custom_role"],
        Kind::ReservesName(Reservation::new("role_id", &["project", "org_id"], WAIT)),
        "A deleted role keeps its id for up to 37 days, so the create brings back the old role or fails",
        OWN_PAGE,
    )
    .rated(Certainty::Possible),
    Fact::new(
        &["google_iam_workload_identity_pool"],
        Kind::ReservesName(Reservation::new("workload_identity_pool_id", &["project"], WAIT)),
        "A deleted pool keeps its id for about 30 days",
        "r/iam_workload_identity_pool",
    ),
    Fact::new(
        &["google_iam_workload_identity_pool_provider"],
        Kind::ReservesName(Reservation::new(
            "workload_identity_pool_provider_id",
            &["project", "workload_identity_pool_id"],
            WAIT,
        )),
        "A deleted provider keeps its id for about 30 days",
        "r/iam_workload_identity_pool_provider",
    ),
    Fact::new(
        &["google_iam_workforce_pool"],
        Kind::ReservesName(Reservation::new("workforce_pool_id", &[], WAIT)),
        "A deleted pool keeps its id for about 30 days",
        "r/iam_workforce_pool",
    ),
    Fact::new(
        &[
            "google_compute_instance_template",
            "google_compute_region_instance_template",
            "google_compute_ssl_certificate",
            "google_compute_region_ssl_certificate",
            "google_compute_managed_ssl_certificate",
            "google_compute_instance_group",
        ],
        Kind::UniqueName(Name { attribute: "name", scope: &["project", "region", "zone"] }),
        "Compute Engine allows one of that name in a project and location",
        OWN_PAGE,
    ),
    Fact::new(
        &["google_storage_bucket_object"],
        Kind::MintsVersion(Minting {
            on: &["content", "source_md5hash", "detect_md5hash"],
            except: &[],
            only_with: None,
            stale: &[("generation", None), ("md5hash", None), ("crc32c", None)],
        }),
        "An upload is a new generation of the object",
        "resource_storage_bucket_object.go",
    ),
    Fact::new(
        &["google_sql_database_instance"],
        Kind::Needs(Need {
            grants: &["google_service_networking_connection"],
            tie: Tie::Shared("google_compute_network"),
        }),
        "An instance with a private IP needs the network's peering with Google's services",
        "r/sql_database_instance",
    ),
    api(
        "compute.googleapis.com",
        &[
            "google_compute_network",
            "google_compute_subnetwork",
            "google_compute_firewall",
            "google_compute_instance",
            "google_compute_instance_template",
            "google_compute_disk",
            "google_compute_address",
            "google_compute_global_address",
            "google_compute_router",
        ],
    ),
    api("container.googleapis.com", &["google_container_cluster"]),
    api("sqladmin.googleapis.com", &["google_sql_database_instance"]),
    api("run.googleapis.com", &["google_cloud_run_service", "google_cloud_run_v2_service", "google_cloud_run_v2_job"]),
    api("cloudfunctions.googleapis.com", &["google_cloudfunctions_function", "google_cloudfunctions2_function"]),
    api("pubsub.googleapis.com", &["google_pubsub_topic", "google_pubsub_subscription"]),
    api("secretmanager.googleapis.com", &["google_secret_manager_secret"]),
    api("cloudkms.googleapis.com", &["google_kms_key_ring"]),
    api("artifactregistry.googleapis.com", &["google_artifact_registry_repository"]),
    api("dns.googleapis.com", &["google_dns_managed_zone"]),
    api("redis.googleapis.com", &["google_redis_instance", "google_redis_cluster"]),
    api("spanner.googleapis.com", &["google_spanner_instance"]),
    api("cloudscheduler.googleapis.com", &["google_cloud_scheduler_job"]),
    api("servicenetworking.googleapis.com", &["google_service_networking_connection"]),
    api("vpcaccess.googleapis.com", &["google_vpc_access_connector"]),
    api("firestore.googleapis.com", &["google_firestore_database"]),
    api("file.googleapis.com", &["google_filestore_instance"]),
    api("cloudtasks.googleapis.com", &["google_cloud_tasks_queue"]),
    api("cloudbuild.googleapis.com", &["google_cloudbuild_trigger"]),
    api("alloydb.googleapis.com", &["google_alloydb_cluster"]),
    iam_policy(&["google_project_iam_policy"], &["google_project_iam_binding", "google_project_iam_member"], "project"),
    iam_policy(
        &["google_storage_bucket_iam_policy"],
        &["google_storage_bucket_iam_binding", "google_storage_bucket_iam_member"],
        "bucket",
    ),
    iam_policy(
        &["google_service_account_iam_policy"],
        &["google_service_account_iam_binding", "google_service_account_iam_member"],
        "service_account_id",
    ),
    Fact::new(
        &["google_bigquery_dataset"],
        Fight::over("access", &["google_bigquery_dataset_access"], ("dataset_id", "dataset_id")),
        "Inline access blocks claim all access to the dataset",
        "r/bigquery_dataset_access",
    ),
    Fact::new(
        &["google_compute_instance"],
        Fight::over("attached_disk", &["google_compute_attached_disk"], ("instance", "id")),
        "An instance detaches every disk that it does not list",
        "r/compute_attached_disk",
    ),
    Fact::new(
        &["google_compute_instance_template", "google_compute_region_instance_template"],
        Kind::InUse(&["google_compute_instance_group_manager", "google_compute_region_instance_group_manager"]),
        "A template cannot be deleted while a group uses it",
        OWN_PAGE,
    ),
    Fact::new(
        &[
            "google_compute_ssl_certificate",
            "google_compute_region_ssl_certificate",
            "google_compute_managed_ssl_certificate",
        ],
        Kind::InUse(&[
            "google_compute_target_https_proxy",
            "google_compute_region_target_https_proxy",
            "google_compute_target_ssl_proxy",
        ]),
        "A certificate cannot be deleted while a proxy serves it",
        OWN_PAGE,
    ),
    Fact::new(
        &["google_compute_instance_group"],
        Kind::InUse(&["google_compute_backend_service", "google_compute_region_backend_service"]),
        "An instance group cannot be deleted while a backend service uses it",
        "r/compute_instance_group",
    ),
    Fact::new(
        &["google_compute_backend_service", "google_compute_global_forwarding_rule"],
        Kind::NewDefault(NewDefault { attribute: "load_balancing_scheme", old: "EXTERNAL", new: "EXTERNAL_MANAGED" }),
        "Version 8.0 of the provider changed this default",
        "guides/version_8_upgrade",
    ),
    Fact::new(
        &["google_logging_project_sink"],
        Kind::NewDefault(NewDefault { attribute: "unique_writer_identity", old: "false", new: "true" }),
        "Version 5.0 of the provider changed this default",
        "guides/version_5_upgrade",
    ),
    Fact::new(
        &["google_client_openid_userinfo", "google_compute_zones", "google_iam_policy"],
        Kind::Lookup(Lookup::Constant),
        "Its answer depends only on its arguments and the credentials",
        OWN_PAGE,
    ),
];
