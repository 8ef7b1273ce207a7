//! Updates that a provider plans and its service refuses.

use super::*;

pub struct Refusal {
    /// Dotted; the first of a list of blocks is meant.
    pub attribute: &'static str,
    pub when: Refused,
    /// Where `attribute` is only a lower limit: the attribute that holds what the object really has.
    pub actual: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Refused {
    /// A database engine goes up a major version while this argument is not true.
    MajorUpgradeWithout(&'static str),
    /// A number or a version goes down.
    Decrease,
    /// A version goes up by more than one minor release.
    SkippedRelease,
}

const fn refuses(types: Names, attribute: &'static str, when: Refused, reason: &'static str) -> Fact {
    Fact::new(
        types,
        Kind::Refuses(Refusal { attribute, when, actual: None }),
        reason,
        "the provider's schema, for the names",
    )
}

const DATABASES: Names = &["aws_db_instance", "aws_rds_cluster", "aws_docdb_cluster", "aws_neptune_cluster"];
const NO_SHRINKING: &str = "The service can make storage larger, but not smaller";
const ONE_AT_A_TIME: &str = "The service upgrades Kubernetes one minor version at a time";

pub const FACTS: &[Fact] = &[
    Fact {
        source: "hashicorp/terraform-provider-aws#13389",
        ..refuses(
            DATABASES,
            "engine_version",
            Refused::MajorUpgradeWithout("allow_major_version_upgrade"),
            "AWS refuses a new major version unless the request allows one",
        )
    },
    refuses(DATABASES, "engine_version", Refused::Decrease, "AWS cannot take a database back to an older version"),
    refuses(&["aws_db_instance"], "allocated_storage", Refused::Decrease, NO_SHRINKING),
    refuses(&["aws_ebs_volume"], "size", Refused::Decrease, NO_SHRINKING),
    refuses(&["aws_instance"], "root_block_device.volume_size", Refused::Decrease, NO_SHRINKING),
    refuses(
        &["aws_msk_cluster"],
        "broker_node_group_info.storage_info.ebs_storage_info.volume_size",
        Refused::Decrease,
        NO_SHRINKING,
    ),
    refuses(
        &["aws_fsx_windows_file_system", "aws_fsx_openzfs_file_system"],
        "storage_capacity",
        Refused::Decrease,
        NO_SHRINKING,
    ),
    Fact {
        source: "managed_disk_resource.go",
        ..refuses(&["azurerm_managed_disk"], "disk_size_gb", Refused::Decrease, NO_SHRINKING)
    },
    refuses(
        &["azurerm_linux_virtual_machine", "azurerm_windows_virtual_machine"],
        "os_disk.disk_size_gb",
        Refused::Decrease,
        NO_SHRINKING,
    ),
    refuses(&["azurerm_postgresql_flexible_server"], "storage_mb", Refused::Decrease, NO_SHRINKING),
    refuses(&["azurerm_mysql_flexible_server"], "storage.size_gb", Refused::Decrease, NO_SHRINKING),
    refuses(&["google_compute_disk", "google_compute_region_disk"], "size", Refused::Decrease, NO_SHRINKING),
    refuses(&["google_sql_database_instance"], "settings.disk_size", Refused::Decrease, NO_SHRINKING),
    refuses(&["aws_eks_cluster"], "version", Refused::SkippedRelease, ONE_AT_A_TIME),
    refuses(&["azurerm_kubernetes_cluster"], "kubernetes_version", Refused::SkippedRelease, ONE_AT_A_TIME),
    Fact::new(
        &["google_container_cluster"],
        Kind::Refuses(Refusal {
            attribute: "min_master_version",
            when: Refused::SkippedRelease,
            actual: Some("master_version"),
        }),
        ONE_AT_A_TIME,
        "resource_container_cluster.go",
    ),
    refuses(&["aws_eks_cluster"], "version", Refused::Decrease, "EKS does not as a rule go back to an older version")
        .rated(Certainty::Possible),
    refuses(
        &["azurerm_kubernetes_cluster"],
        "kubernetes_version",
        Refused::Decrease,
        "AKS cannot go back to an older version",
    ),
];
