//! What carries traffic, or has an address that others rely on.

use super::*;

/// The reason names what stops without it: "DNS for its domain".
pub struct Service {
    /// What others reach it by, and the attribute that holds that.
    pub address: Option<(&'static str, &'static str)>,
    /// Arguments that carry the address over to a new object, if they are set and stay the same.
    pub kept_by: Names,
    /// What must be done about a new address, as a clause.
    pub chore: &'static str,
    /// An attribute and value without which it serves no one outside.
    pub only_with: Option<(&'static str, &'static str)>,
    /// Others stand in for it, or it serves only what lies behind it.
    pub is_minor: bool,
}

const PLAIN: Service = Service { address: None, kept_by: &[], chore: "", only_with: None, is_minor: false };
const MINOR: Service = Service { is_minor: true, ..PLAIN };

const REPOINT: &str = "records and clients that hold the old one must be changed";
const ALLOW: &str = "allow lists and records that hold the old one must be changed";

const fn at(noun: &'static str, attribute: &'static str, chore: &'static str) -> Service {
    Service { address: Some((noun, attribute)), chore, ..PLAIN }
}

const fn cluster(attribute: &'static str) -> Service {
    at("API endpoint", attribute, "each kubeconfig must be renewed and each workload deployed again")
}

const fn network(attribute: &'static str) -> Service {
    at("id", attribute, "whatever is attached to it or peered with it elsewhere must be made again")
}

const ZONE: Service = at("name servers", "name_servers", "the domain does not resolve until its delegation is changed");

const fn serves(types: Names, service: Service, what: &'static str) -> Fact {
    Fact::new(types, Kind::Serves(service), what, "the provider's schema")
}

const fn by_name(types: Names, what: &'static str) -> Fact {
    Fact::new(types, Kind::Serves(PLAIN), what, "nothing: it goes by the type's name").rated(Certainty::Possible)
}

const WORKLOADS: &str = "the workloads that run on it";
const NETWORK: &str = "networking for everything in it";
const DNS: &str = "DNS for its domain";
const TRAFFIC: &str = "the traffic that goes through it";
const OUTBOUND: &str = "outbound traffic that is routed through it";
const LINK: &str = "the link between its networks";
const REQUESTS: &str = "the requests that it serves";
const ADDRESSED: &str = "traffic to and from its address";

pub const FACTS: &[Fact] = &[
    serves(&["aws_eks_cluster", "google_container_cluster"], cluster("endpoint"), WORKLOADS),
    serves(&["azurerm_kubernetes_cluster"], cluster("fqdn"), WORKLOADS),
    serves(&["aws_ecs_cluster", "kubernetes_namespace", "kubernetes_namespace_v1"], PLAIN, WORKLOADS),
    serves(&["azurerm_container_app_environment"], at("domain", "default_domain", REPOINT), WORKLOADS),
    serves(
        &["aws_eks_node_group", "azurerm_kubernetes_cluster_node_pool", "google_container_node_pool"],
        MINOR,
        "the pods that run on it",
    ),
    serves(&["aws_ecs_service", "kubernetes_ingress_v1"], MINOR, REQUESTS),
    serves(&["aws_vpc"], network("id"), NETWORK),
    serves(&["azurerm_virtual_network", "google_compute_network"], PLAIN, NETWORK),
    serves(&["aws_route53_zone"], Service { kept_by: &["delegation_set_id", "vpc"], ..ZONE }, DNS),
    serves(
        &["azurerm_dns_zone", "google_dns_managed_zone"],
        Service { kept_by: &["private_visibility_config"], ..ZONE },
        DNS,
    ),
    serves(&["azurerm_private_dns_zone"], PLAIN, DNS),
    serves(
        &["aws_lb", "aws_alb", "aws_elb", "aws_globalaccelerator_accelerator"],
        at("DNS name", "dns_name", REPOINT),
        TRAFFIC,
    ),
    serves(&["aws_cloudfront_distribution"], at("domain name", "domain_name", REPOINT), TRAFFIC),
    serves(&["azurerm_cdn_frontdoor_endpoint"], at("host name", "host_name", REPOINT), TRAFFIC),
    serves(
        &[
            "azurerm_lb",
            "azurerm_application_gateway",
            "azurerm_firewall",
            "azurerm_api_management",
            "azurerm_traffic_manager_profile",
            "aws_networkfirewall_firewall",
        ],
        PLAIN,
        TRAFFIC,
    ),
    serves(
        &["google_compute_forwarding_rule", "google_compute_global_forwarding_rule"],
        Service { kept_by: &["ip_address"], ..at("IP address", "ip_address", REPOINT) },
        TRAFFIC,
    ),
    serves(
        &["kubernetes_service", "kubernetes_service_v1"],
        Service {
            kept_by: &["spec.load_balancer_ip"],
            only_with: Some(("spec.type", "LoadBalancer")),
            ..at("external address", "status", REPOINT)
        },
        TRAFFIC,
    ),
    serves(&["aws_api_gateway_rest_api", "aws_apigatewayv2_api"], at("URL", "id", REPOINT), REQUESTS),
    serves(&["aws_lambda_function_url"], at("URL", "function_url", REPOINT), REQUESTS),
    serves(&["aws_apprunner_service"], at("URL", "service_url", REPOINT), REQUESTS),
    serves(&["aws_transfer_server"], at("endpoint", "endpoint", REPOINT), REQUESTS),
    serves(
        &["aws_vpc_endpoint_service"],
        at("service name", "service_name", "each consumer needs a new endpoint"),
        REQUESTS,
    ),
    serves(&["aws_ec2_client_vpn_endpoint"], at("DNS name", "dns_name", "each client needs a new profile"), TRAFFIC),
    serves(
        &["aws_vpn_connection"],
        at("tunnel addresses", "tunnel1_address", "the far end must be set up again"),
        LINK,
    ),
    serves(
        &["google_compute_ha_vpn_gateway"],
        at("tunnel addresses", "vpn_interfaces", "the far end must be set up again"),
        LINK,
    ),
    serves(&["aws_ec2_transit_gateway", "aws_dx_gateway"], network("id"), LINK),
    serves(
        &["aws_vpn_gateway", "azurerm_virtual_network_gateway", "azurerm_vpn_gateway", "azurerm_virtual_hub"],
        PLAIN,
        LINK,
    ),
    serves(
        &[
            "aws_vpc_peering_connection",
            "aws_ec2_transit_gateway_vpc_attachment",
            "azurerm_virtual_network_peering",
            "google_compute_network_peering",
            "google_compute_vpn_tunnel",
        ],
        MINOR,
        LINK,
    ),
    serves(&["aws_internet_gateway"], PLAIN, "traffic between its network and the internet"),
    serves(
        &["aws_nat_gateway"],
        Service { kept_by: &["allocation_id"], is_minor: true, ..at("public IP address", "public_ip", ALLOW) },
        OUTBOUND,
    ),
    serves(&["azurerm_nat_gateway", "google_compute_router_nat"], MINOR, OUTBOUND),
    serves(&["aws_eip"], Service { kept_by: &["address"], ..at("IP address", "public_ip", ALLOW) }, ADDRESSED),
    serves(&["azurerm_public_ip"], at("IP address", "ip_address", ALLOW), ADDRESSED),
    serves(&["azurerm_public_ip_prefix"], at("IP addresses", "ip_prefix", ALLOW), ADDRESSED),
    serves(&["google_compute_address", "google_compute_global_address"], at("IP address", "address", ALLOW), ADDRESSED),
    by_name(&["*_kubernetes_cluster", "*_k8s_cluster"], WORKLOADS),
    by_name(&["*_vpc", "*_core_vcn", "*_virtual_network"], NETWORK),
    by_name(&["*_dns_zone", "cloudflare_zone"], DNS),
    by_name(&["*_load_balancer", "*_loadbalancer", "*_lb"], TRAFFIC),
    by_name(&["*_nat_gateway", "*_internet_gateway"], OUTBOUND),
    by_name(&["*_public_ip", "*_floating_ip", "*_reserved_ip", "*_static_ip", "*_eip"], ADDRESSED),
];
