//! What a destroy does to a type that is no store and carries no traffic, and settings that count on any type.

use super::*;
use crate::{Schemas, Type};

/// The reason names what is lost: "its address range".
#[derive(Clone, Copy)]
pub struct Holding {
    /// A list of blocks, and the flag that one of them must have on.
    pub only_with: Option<(&'static str, &'static str)>,
    pub survives: Survives,
}

/// The replacements that lose nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Survives {
    None,
    /// One that only a new image forces, which is how a machine is updated.
    NewImage,
    /// The new object gets the same from the configuration.
    Any,
}

/// Attributes that name the image that a machine or its boot disk starts from.
pub const IMAGES: Names = &["ami", "image", "image_id", "image_name", "source_image_id", "source_image_reference"];

/// With these, the provider only takes an object out of the state.
pub const LEFT_ALIVE: &[Guard] = &[google::ABANDON, Guard::new("skip_destroy", "true", Effect::Keeps)];

/// What providers commonly call the setting with which they refuse a destroy.
pub const PROTECTIONS: &[Guard] = &[
    PROTECTED,
    PROTECTION_ENABLED,
    google::PREVENT,
    Guard::new("enable_deletion_protection", "true", Effect::Refuses),
    Guard::new("delete_protection", "true", Effect::Refuses),
    Guard::new("disable_api_termination", "true", Effect::Refuses),
    Guard::new("termination_protection", "true", Effect::Refuses),
    Guard::new("termination_protection_enabled", "true", Effect::Refuses),
];

const FOR_GOOD: Holding = Holding { only_with: None, survives: Survives::None };
const MACHINE: Holding = Holding { survives: Survives::NewImage, ..FOR_GOOD };
const CONFIGURED: Holding = Holding { survives: Survives::Any, ..FOR_GOOD };

const PURPOSE: &str = "what the type is for";
const IDENTITY: &str = "its identity, and with it any access that was granted to it elsewhere";
const ADDRESS: &str = "its address, which clients, DNS records or allow lists may hold";

const fn holds(types: Names, holding: Holding, what: &'static str) -> Fact {
    Fact::new(types, Kind::Holds(holding), what, PURPOSE)
}

const fn routine(types: Names, why: &'static str) -> Fact {
    Fact::new(types, Kind::Routine, why, PURPOSE)
}

pub const FACTS: &[Fact] = &[
    holds(
        &["aws_instance", "aws_spot_instance_request"],
        Holding { only_with: Some(("ebs_block_device", "delete_on_termination")), ..FOR_GOOD },
        "the files on its data disks, which are deleted with it",
    ),
    holds(
        &[
            "aws_instance",
            "aws_spot_instance_request",
            "google_compute_instance_from_template",
            "digitalocean_droplet",
            "hcloud_server",
            "linode_instance",
            "oci_core_instance",
            "openstack_compute_instance_v2",
            "vsphere_virtual_machine",
        ],
        MACHINE,
        "the files on its boot disk, and any IP address that is not reserved",
    ),
    holds(
        &["azurerm_virtual_machine"],
        MACHINE,
        "the files on any disk that is set to be deleted with it, and any IP address that is not reserved",
    ),
    holds(
        &["azurerm_linux_virtual_machine", "azurerm_windows_virtual_machine", "google_compute_instance"],
        MACHINE,
        "the files on its boot disk unless that is set to stay, and any IP address that is not reserved",
    ),
    holds(
        &["azurerm_resource_group"],
        FOR_GOOD,
        "whatever was deployed in it, though by default the provider refuses while anything is left there",
    ),
    holds(
        &["aws_subnet", "azurerm_subnet", "google_compute_subnetwork", "*_subnet"],
        FOR_GOOD,
        "the addresses of everything in it",
    ),
    holds(
        &[
            "aws_route53_record",
            "azurerm_dns_a_record",
            "azurerm_dns_aaaa_record",
            "azurerm_dns_cname_record",
            "azurerm_dns_mx_record",
            "azurerm_dns_ns_record",
            "google_dns_record_set",
            "cloudflare_record",
            "*_dns_record",
        ],
        CONFIGURED,
        "a DNS name that clients may still use",
    ),
    holds(
        &["aws_sns_topic", "google_pubsub_topic"],
        FOR_GOOD,
        "any subscription to it that is not in this configuration",
    ),
    holds(
        &[
            "azurerm_key_vault_secret",
            "azurerm_key_vault_certificate",
            "aws_ssm_parameter",
            "vault_generic_secret",
            "vault_kv_secret",
            "vault_kv_secret_v2",
            "kubernetes_secret",
            "kubernetes_secret_v1",
        ],
        CONFIGURED,
        "a stored value that applications may still read",
    ),
    holds(&["helm_release", "aws_cloudformation_stack"], FOR_GOOD, "whatever was deployed in it"),
    holds(
        &["aws_organizations_account"],
        FOR_GOOD,
        "its place in the organization, and the policies that come with it",
    ),
    holds(
        &[
            "aws_iam_user",
            "azuread_application",
            "azuread_group",
            "azuread_service_principal",
            "azuread_user",
            "azurerm_user_assigned_identity",
            "google_service_account",
        ],
        FOR_GOOD,
        IDENTITY,
    ),
    holds(
        &[
            "aws_iam_access_key",
            "azuread_application_password",
            "azuread_service_principal_password",
            "google_service_account_key",
            "random_password",
            "tls_private_key",
        ],
        FOR_GOOD,
        "a credential that cannot be made again, and that may be in use elsewhere",
    ),
    routine(
        &[
            "aws_api_gateway_deployment",
            "aws_apigatewayv2_deployment",
            "aws_batch_job_definition",
            "aws_ecs_task_definition",
            "aws_lambda_layer_version",
            "aws_launch_configuration",
            "aws_secretsmanager_secret_version",
            "google_compute_instance_template",
            "google_compute_region_instance_template",
            "google_secret_manager_secret_version",
        ],
        "It cannot be edited, so each edit makes a new revision",
    ),
    routine(
        &[
            "aws_autoscaling_attachment",
            "aws_iam_group_policy_attachment",
            "aws_iam_role_policy_attachment",
            "aws_iam_user_policy_attachment",
            "aws_lb_target_group_attachment",
            "aws_route_table_association",
            "azurerm_subnet_network_security_group_association",
            "azurerm_subnet_route_table_association",
        ],
        "It only ties two objects together",
    ),
    routine(
        &[
            "aws_appautoscaling_policy",
            "aws_iam_role_policy",
            "aws_lambda_permission",
            "aws_network_acl_rule",
            "aws_security_group_rule",
            "aws_vpc_security_group_egress_rule",
            "aws_vpc_security_group_ingress_rule",
            "azurerm_network_security_rule",
            "azurerm_role_assignment",
            "google_project_iam_member",
            "google_service_account_iam_member",
            "google_storage_bucket_iam_member",
        ],
        "It is a rule that the configuration holds in full",
    ),
    routine(
        &["null_resource", "terraform_data", "time_sleep", "local_file", "local_sensitive_file"],
        "There is no service behind it",
    ),
];

/// Stand for types that are judged by what the service gave them.
static HAS_IDENTITY: Fact = holds(&[], FOR_GOOD, IDENTITY).rated(Certainty::Possible);
static HAS_ADDRESS: Fact = holds(&[], FOR_GOOD, ADDRESS).rated(Certainty::Possible);

/// Dotted attributes in which a service hands out an identity or an address.
static HANDED_OUT: [(&Fact, Names); 2] = [
    (&HAS_IDENTITY, &["identity.principal_id", "principal_id", "client_id", "client_secret"]),
    (
        &HAS_ADDRESS,
        &["ip_address", "ipv4_address", "public_ip", "private_ip", "default_hostname", "dns_name", "endpoint"],
    ),
];

/// What no fact says that a type holds, by the attributes that show it. One that the configuration sets only points
/// at something else.
pub fn handed_out<'a>(
    type_name: &'a str,
    schemas: &'a Schemas,
) -> impl Iterator<Item = (&'static Fact, &'static str)> + use<'a> {
    let all = HANDED_OUT.iter().flat_map(|&(fact, names)| names.iter().map(move |&name| (fact, name)));
    all.filter(move |(_, name)| {
        let attribute = schemas.attribute(Type { name: type_name, is_data: false }, name.split('.'));
        attribute.is_none_or(|attribute| attribute.computed)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_routinely_replaced_is_a_real_type_that_no_fact_says_holds_anything() {
        let routine = FACTS.iter().filter(|fact| matches!(fact.kind, Kind::Routine)).flat_map(|fact| fact.types);
        for &name in routine.filter(|&&name| name != "terraform_data") {
            assert!(Schemas::default().knows(Type { name, is_data: false }), "{name}");
            let holds = |fact: &&Fact| matches!(fact.kind, Kind::HoldsData(_) | Kind::Holds(_) | Kind::Serves(_));
            assert!(!about(name).iter().any(holds), "{name}");
        }
    }
}
