//! Stores found by going through every type of the big providers. Their guards are those that the schemas have.

use super::google::{ABANDON, POLICY, POLICY_OR_FLAG, PREVENT};
use super::*;

const fn store(types: Names, guards: &'static [Guard], contents: &'static str) -> Fact {
    Fact { source: "the provider's schema", ..Fact::store(types, guards, contents) }
}

pub const FACTS: &[Fact] = &[
    store(
        &["aws_dsql_cluster"],
        &[Guard::new("force_destroy", "true", Effect::Empties), PROTECTION_ENABLED],
        "its databases",
    ),
    store(
        &[
            "aws_docdbelastic_cluster",
            "aws_timestreaminfluxdb_db_cluster",
            "aws_timestreaminfluxdb_db_instance",
            "aws_finspace_kx_database",
            "aws_odb_cloud_vm_cluster",
            "aws_odb_cloud_autonomous_vm_cluster",
        ],
        &[],
        "its databases",
    ),
    store(&["aws_neptunegraph_graph"], &[PROTECTED], "its graph"),
    store(&["aws_qldb_ledger"], &[PROTECTED], "its journal and tables"),
    store(&["aws_simpledb_domain"], &[], "its items"),
    store(&["aws_keyspaces_keyspace", "aws_timestreamwrite_database"], &[], "its tables").rated(Certainty::Likely),
    store(&["aws_s3tables_table"], &[], "its rows"),
    store(&["aws_s3tables_table_bucket"], &[FORCED, UNFORCED], "its tables"),
    store(&["aws_s3vectors_vector_bucket"], &[FORCED, UNFORCED], "its vectors"),
    store(&["aws_s3vectors_index"], &[], "its vectors"),
    store(&["aws_elasticache_serverless_cache"], &[], "its keys"),
    store(&["aws_lightsail_bucket"], FORCE_DELETE, "its objects"),
    store(&["aws_s3control_bucket", "aws_media_store_container"], &[], "its objects"),
    store(
        &[
            "aws_lightsail_disk",
            "aws_ebs_volume_copy",
            "aws_fsx_ontap_file_system",
            "aws_fsx_openzfs_volume",
            "aws_storagegateway_cached_iscsi_volume",
            "aws_finspace_kx_volume",
        ],
        &[],
        "its files",
    ),
    store(
        &[
            "aws_db_snapshot_copy",
            "aws_rds_cluster_snapshot_copy",
            "aws_docdb_cluster_snapshot",
            "aws_neptune_cluster_snapshot",
            "aws_redshift_cluster_snapshot",
            "aws_redshiftserverless_snapshot",
            "aws_memorydb_snapshot",
            "aws_ebs_snapshot_copy",
            "aws_ebs_snapshot_import",
            "aws_fsx_backup",
            "aws_fsx_openzfs_snapshot",
            "aws_ami_from_instance",
        ],
        &[],
        "the backup that it holds",
    ),
    store(&["aws_backup_logically_air_gapped_vault"], &[], "its recovery points"),
    store(
        &["aws_kms_external_key", "aws_paymentcryptography_key"],
        &[],
        "the means to decrypt what it encrypted, once its deletion window ends",
    ),
    store(&["aws_cloudhsm_v2_cluster"], &[], "its keys"),
    store(&["aws_acmpca_certificate_authority"], &[], "its signing key, once its deletion window ends"),
    store(&["aws_cloudsearch_domain", "aws_kendra_index", "aws_rekognition_collection"], &[], "its indexes"),
    store(
        &["aws_cloudtrail_event_data_store"],
        &[Guard::new("termination_protection_enabled", "true", Effect::Refuses)],
        "its events",
    ),
    store(&["aws_cloudwatch_event_archive"], &[], "its events"),
    store(&["aws_prometheus_workspace"], &[], "its metrics").rated(Certainty::Possible),
    store(&["aws_grafana_workspace"], &[], "its dashboards").rated(Certainty::Likely),
    store(&["aws_codecatalyst_source_repository"], &[], "its commits"),
    store(
        &[
            "aws_customerprofiles_domain",
            "aws_sagemaker_feature_group",
            "aws_bedrockagentcore_memory",
            "aws_location_tracker",
        ],
        &[],
        "its records",
    ),
    store(&["aws_workmail_organization", "aws_workmail_user"], &[], "its mailboxes").rated(Certainty::Likely),
    store(&["aws_cognito_identity_pool"], &[], "its identities").rated(Certainty::Likely),
    store(&["aws_quicksight_account_subscription"], &[], "everything in it"),
    store(
        &[
            "aws_lightsail_instance",
            "aws_workspaces_workspace",
            "aws_sagemaker_notebook_instance",
            "aws_sagemaker_space",
            "aws_cloud9_environment_ec2",
        ],
        &[],
        "the files on its disks",
    )
    .rated(Certainty::Likely),
    store(
        &["aws_msk_serverless_cluster", "aws_msk_topic", "aws_kinesis_video_stream"],
        &[],
        "any messages that it still holds",
    )
    .rated(Certainty::Possible),
    store(&["aws_glue_catalog_database"], &[], "the definitions of its tables, though not their files")
        .rated(Certainty::Possible),
    store(&["aws_athena_database"], &[FORCED, UNFORCED], "the definitions of its tables, though not their files")
        .rated(Certainty::Possible),
    store(
        &[
            "azurerm_postgresql_server",
            "azurerm_mysql_server",
            "azurerm_mariadb_server",
            "azurerm_sql_server",
            "azurerm_sql_managed_instance",
            "azurerm_cosmosdb_cassandra_cluster",
            "azurerm_oracle_cloud_vm_cluster",
            "azurerm_synapse_workspace",
        ],
        &[],
        "its databases",
    ),
    store(
        &[
            "azurerm_postgresql_database",
            "azurerm_mysql_database",
            "azurerm_mariadb_database",
            "azurerm_sql_database",
            "azurerm_sql_managed_database",
            "azurerm_cosmosdb_cassandra_keyspace",
            "azurerm_oracle_autonomous_database",
            "azurerm_oracle_autonomous_database_clone_from_backup",
            "azurerm_oracle_autonomous_database_clone_from_database",
        ],
        &[],
        "its tables",
    ),
    store(&["azurerm_cosmosdb_cassandra_table", "azurerm_cosmosdb_table"], &[], "its rows"),
    store(
        &["azurerm_cosmosdb_gremlin_database", "azurerm_cosmosdb_gremlin_graph", "azurerm_digital_twins_instance"],
        &[],
        "its graph",
    ),
    store(
        &["azurerm_redis_enterprise_cluster", "azurerm_redis_enterprise_database", "azurerm_managed_redis"],
        &[],
        "its keys",
    ),
    store(&["azurerm_app_configuration"], &[], "its settings").rated(Certainty::Likely),
    store(&["azurerm_elastic_cloud_elasticsearch"], &[], "its indexes"),
    store(
        &[
            "azurerm_elastic_san",
            "azurerm_elastic_san_volume",
            "azurerm_elastic_san_volume_group",
            "azurerm_managed_lustre_file_system",
            "azurerm_qumulo_file_system",
            "azurerm_netapp_volume_group_oracle",
            "azurerm_netapp_volume_group_sap_hana",
            "azurerm_stack_hci_virtual_hard_disk",
            "azurerm_virtual_machine_implicit_data_disk_from_source",
        ],
        &[],
        "its files",
    ),
    store(
        &[
            "azurerm_netapp_snapshot",
            "azurerm_oracle_autonomous_database_backup",
            "azurerm_postgresql_flexible_server_backup",
            "azurerm_virtual_machine_restore_point",
            "azurerm_virtual_machine_restore_point_collection",
        ],
        &[],
        "the backup that it holds",
    ),
    store(
        &[
            "azurerm_netapp_backup_vault",
            "azurerm_backup_protected_vm",
            "azurerm_backup_protected_file_share",
            "azurerm_data_protection_backup_instance_blob_storage",
            "azurerm_data_protection_backup_instance_data_lake_storage",
            "azurerm_data_protection_backup_instance_disk",
            "azurerm_data_protection_backup_instance_kubernetes_cluster",
            "azurerm_data_protection_backup_instance_mysql_flexible_server",
            "azurerm_data_protection_backup_instance_postgresql",
            "azurerm_data_protection_backup_instance_postgresql_flexible_server",
        ],
        &[],
        "its backups",
    )
    .rated(Certainty::Likely),
    store(
        &[
            "azurerm_key_vault_managed_hardware_security_module",
            "azurerm_key_vault_managed_hardware_security_module_key",
        ],
        &[],
        "the means to decrypt what it encrypted, once it is purged",
    ),
    store(&["azurerm_dedicated_hardware_security_module"], &[], "its keys"),
    store(
        &[
            "azurerm_confidential_ledger",
            "azurerm_healthcare_service",
            "azurerm_healthcare_fhir_service",
            "azurerm_healthcare_dicom_service",
            "azurerm_purview_account",
            "azurerm_log_analytics_workspace_table_custom_log",
        ],
        &[],
        "its records",
    ),
    store(&["azurerm_monitor_workspace"], &[], "its metrics").rated(Certainty::Possible),
    store(&["azurerm_dashboard_grafana"], &[], "its dashboards").rated(Certainty::Likely),
    store(&["azurerm_aadb2c_directory", "azurerm_active_directory_domain_service"], &[], "its users and groups"),
    store(&["azurerm_iothub", "azurerm_iotcentral_application"], &[], "its registry of devices")
        .rated(Certainty::Likely),
    store(
        &["azurerm_databricks_workspace", "azurerm_machine_learning_workspace"],
        &[],
        "its notebooks, jobs and models",
    )
    .rated(Certainty::Likely),
    store(&["azurerm_kubernetes_cluster", "azurerm_redhat_openshift_cluster"], &[], "its workloads and their objects")
        .rated(Certainty::Likely),
    store(&["azurerm_vmware_private_cloud"], &[], "everything in it"),
    store(&["azurerm_servicebus_topic", "azurerm_hdinsight_kafka_cluster"], &[], "any messages that it still holds")
        .rated(Certainty::Possible),
    store(
        &[
            "google_oracle_database_autonomous_database",
            "google_oracle_database_db_system",
            "google_oracle_database_cloud_vm_cluster",
            "google_oracle_database_exadb_vm_cluster",
        ],
        POLICY_OR_FLAG,
        "its databases",
    ),
    store(&["google_memorystore_instance"], &[ABANDON, PREVENT, PROTECTION_ENABLED], "its keys"),
    store(&["google_lustre_instance", "google_parallelstore_instance", "google_netapp_volume"], POLICY, "its files"),
    store(
        &[
            "google_alloydb_backup",
            "google_filestore_backup",
            "google_filestore_snapshot",
            "google_netapp_backup",
            "google_netapp_volume_snapshot",
            "google_compute_instant_snapshot",
            "google_compute_region_instant_snapshot",
        ],
        POLICY,
        "the backup that it holds",
    ),
    store(&["google_backup_dr_backup_vault", "google_netapp_backup_vault"], POLICY, "its backups"),
    store(&["google_secret_manager_regional_secret"], POLICY_OR_FLAG, "its stored versions"),
    store(&["google_kms_crypto_key_version"], POLICY, "the means to decrypt what it encrypted"),
    store(&["google_privateca_certificate_authority"], POLICY_OR_FLAG, "its signing key, once its grace period ends"),
    store(
        &[
            "google_logging_project_bucket_config",
            "google_logging_folder_bucket_config",
            "google_logging_organization_bucket_config",
            "google_logging_billing_account_bucket_config",
        ],
        POLICY,
        "its logs, unless it is recovered in time",
    )
    .rated(Certainty::Possible),
    store(&["google_dataproc_metastore_service"], POLICY_OR_FLAG, "the definitions of its tables"),
    store(&["google_secure_source_manager_instance", "google_secure_source_manager_repository"], POLICY, "its commits"),
    store(
        &[
            "google_healthcare_dataset",
            "google_healthcare_fhir_store",
            "google_healthcare_dicom_store",
            "google_healthcare_hl7_v2_store",
            "google_healthcare_consent_store",
            "google_vertex_ai_featurestore_entitytype",
            "google_vertex_ai_dataset",
            "google_vertex_ai_tensorboard",
            "google_chronicle_data_table",
        ],
        POLICY,
        "its records",
    ),
    store(&["google_vertex_ai_featurestore"], &[ABANDON, PREVENT, FORCED, UNFORCED], "its records"),
    store(
        &["google_discovery_engine_data_store", "google_vertex_ai_index", "google_vector_search_collection"],
        POLICY,
        "its indexes",
    ),
    store(&["google_active_directory_domain"], POLICY_OR_FLAG, "its users and groups"),
    store(&["google_identity_platform_tenant"], POLICY, "its users and groups"),
    store(&["google_looker_instance"], POLICY, "its dashboards"),
    store(&["google_composer_environment"], POLICY, "its history, variables and connections").rated(Certainty::Likely),
    store(&["google_apigee_organization", "google_vmwareengine_private_cloud"], POLICY, "everything in it"),
    store(&["google_workbench_instance", "google_notebooks_instance"], POLICY, "the files on its disks")
        .rated(Certainty::Likely),
    store(
        &["google_managed_kafka_cluster", "google_managed_kafka_topic", "google_pubsub_lite_topic"],
        POLICY,
        "any messages that it still holds",
    )
    .rated(Certainty::Possible),
];
