//! The `kubernetes` and `helm` providers, read as of August and May 2026.

use super::*;

pub const FACTS: &[Fact] = &[
    Fact::store(&["kubernetes_namespace", "kubernetes_namespace_v1"], &[], "every object in it, volume claims too"),
    Fact::store(
        &[
            "kubernetes_persistent_volume_claim",
            "kubernetes_persistent_volume_claim_v1",
            "kubernetes_persistent_volume",
            "kubernetes_persistent_volume_v1",
        ],
        &[Guard::new("spec.persistent_volume_reclaim_policy", "Retain", Effect::Keeps)],
        "the files of its volume, unless the volume is set to be retained",
    )
    .rated(Certainty::Likely),
    Fact::new(
        &[
            "kubernetes_config_map",
            "kubernetes_config_map_v1",
            "kubernetes_secret",
            "kubernetes_secret_v1",
            "kubernetes_service",
            "kubernetes_service_v1",
            "kubernetes_service_account",
            "kubernetes_service_account_v1",
            "kubernetes_deployment",
            "kubernetes_deployment_v1",
            "kubernetes_stateful_set",
            "kubernetes_stateful_set_v1",
            "kubernetes_job",
            "kubernetes_job_v1",
            "kubernetes_persistent_volume_claim",
            "kubernetes_persistent_volume_claim_v1",
        ],
        Kind::UniqueName(Name { attribute: "metadata.name", scope: &["metadata.namespace"] }),
        "A namespace allows one object of a kind and name",
        "metadata.name on the page of each type",
    ),
    Fact::new(
        &["helm_release"],
        Kind::UniqueName(Name { attribute: "name", scope: &["namespace"] }),
        "A namespace allows one release of a name",
        "resources/release",
    ),
    Fact::new(
        &["kubernetes_config_map", "kubernetes_config_map_v1", "kubernetes_secret", "kubernetes_secret_v1"],
        Kind::MintsVersion(Minting {
            on: &[],
            except: &[],
            only_with: None,
            stale: &[("metadata.resource_version", None)],
        }),
        "Every write gives the object a new resource version",
        "resources/config_map_v1; resources/secret_v1",
    ),
    Fact::new(
        &["helm_release"],
        Kind::MintsVersion(Minting {
            on: &["chart", "version", "values", "set", "set_list", "set_sensitive"],
            except: &[],
            only_with: None,
            stale: &[("metadata.revision", None)],
        }),
        "An upgrade is a new revision of the release",
        "resources/release; resource_helm_release.go",
    ),
    Fact::new(
        &[
            "kubernetes_service",
            "kubernetes_service_v1",
            "kubernetes_secret",
            "kubernetes_secret_v1",
            "kubernetes_config_map",
            "kubernetes_config_map_v1",
            "kubernetes_ingress_v1",
            "kubernetes_resource",
            "kubernetes_resources",
        ],
        Kind::Lookup(Lookup::Finds(&["helm_release", "kubernetes_manifest"])),
        "A chart or a manifest can make an object of any kind",
        "resources/release; resources/manifest",
    ),
    Fact::new(
        &["helm_template"],
        Kind::Lookup(Lookup::Constant),
        "It renders a chart from its arguments",
        "data-sources/template",
    ),
];
