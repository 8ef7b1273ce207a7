//! What an old and a new object cannot both have, beside the names in each provider's file.

use super::*;

const SCHEMA: &str = "the provider's schema, for the names";
const ONE_NAME: &str = "AWS allows one of that name in an account or region";

const fn unique(types: Names, attribute: &'static str, scope: Names, reason: &'static str) -> Fact {
    Fact::new(types, Kind::UniqueName(Name { attribute, scope }), reason, SCHEMA)
}

const fn range(types: Names, attribute: &'static str, scope: Names) -> Fact {
    Fact::new(types, Kind::UniqueRange(Name { attribute, scope }), "The subnets of a network cannot overlap", SCHEMA)
}

const fn prefix(types: Names, longest: usize, reason: &'static str) -> Fact {
    Fact::new(types, Kind::TakesPrefix(longest), reason, "terraform validate, with a prefix of that length")
}

pub const FACTS: &[Fact] = &[
    range(&["aws_subnet"], "cidr_block", &["vpc_id"]),
    range(&["azurerm_subnet"], "address_prefixes", &["virtual_network_name", "resource_group_name"]),
    range(&["google_compute_subnetwork"], "ip_cidr_range", &["network", "project"]),
    unique(
        &[
            "aws_lb",
            "aws_alb",
            "aws_elb",
            "aws_alb_target_group",
            "aws_dynamodb_table",
            "aws_ecr_repository",
            "aws_eks_cluster",
            "aws_kinesis_stream",
            "aws_kms_alias",
            "aws_ssm_parameter",
            "aws_db_option_group",
            "aws_elasticache_parameter_group",
            "aws_elasticache_subnet_group",
            "aws_codebuild_project",
        ],
        "name",
        &["region"],
        ONE_NAME,
    ),
    unique(&["aws_s3_bucket"], "bucket", &[], "S3 allows one bucket of a name"),
    unique(&["aws_db_instance", "aws_rds_cluster_instance"], "identifier", &["region"], ONE_NAME),
    unique(
        &["aws_rds_cluster", "aws_docdb_cluster", "aws_neptune_cluster"],
        "cluster_identifier",
        &["region"],
        ONE_NAME,
    ),
    unique(&["aws_elasticache_cluster"], "cluster_id", &["region"], ONE_NAME),
    unique(&["aws_elasticache_replication_group"], "replication_group_id", &["region"], ONE_NAME),
    unique(&["aws_opensearch_domain", "aws_elasticsearch_domain"], "domain_name", &["region"], ONE_NAME),
    unique(&["aws_lambda_function"], "function_name", &["region"], ONE_NAME),
    unique(&["aws_key_pair"], "key_name", &["region"], ONE_NAME),
    unique(&["aws_ecs_service"], "name", &["cluster"], "A cluster allows one service of a name"),
    unique(&["aws_eks_node_group"], "node_group_name", &["cluster_name"], "A cluster allows one node group of a name"),
    unique(
        &["aws_lambda_permission"],
        "statement_id",
        &["function_name", "qualifier"],
        "A function allows one statement of an id",
    ),
    unique(
        &["aws_lb_listener", "aws_alb_listener"],
        "port",
        &["load_balancer_arn"],
        "A load balancer allows one listener on a port",
    ),
    unique(
        &["aws_lb_listener_rule", "aws_alb_listener_rule"],
        "priority",
        &["listener_arn"],
        "A listener allows one rule of a priority",
    ),
    unique(
        &["aws_route"],
        "destination_cidr_block",
        &["route_table_id"],
        "A route table allows one route to a destination",
    ),
    unique(&["aws_route_table_association"], "subnet_id", &[], "A subnet can be associated with one route table"),
    unique(&["aws_nat_gateway"], "allocation_id", &[], "An elastic IP address can serve one gateway"),
    unique(&["aws_internet_gateway"], "vpc_id", &[], "A VPC allows one internet gateway"),
    Fact::new(
        &["azurerm_*", "google_*"],
        Kind::UniqueName(Name { attribute: "name", scope: &["project", "region", "zone", "parent", "scope"] }),
        "This provider's objects are mostly known by their name and place",
        "nothing: it goes by the type's name",
    )
    .rated(Certainty::Possible),
    prefix(&["aws_lb", "aws_alb", "aws_elb", "aws_lb_target_group", "aws_alb_target_group"], 6, "At most 6 characters"),
    prefix(
        &[
            "aws_autoscaling_group",
            "aws_cloudwatch_log_group",
            "aws_db_option_group",
            "aws_db_parameter_group",
            "aws_db_subnet_group",
            "aws_eks_node_group",
            "aws_iam_instance_profile",
            "aws_iam_policy",
            "aws_iam_role",
            "aws_iam_server_certificate",
            "aws_key_pair",
            "aws_launch_configuration",
            "aws_launch_template",
            "aws_rds_cluster_parameter_group",
            "aws_secretsmanager_secret",
            "aws_security_group",
            "google_compute_instance_template",
            "google_compute_ssl_certificate",
        ],
        37,
        "37 characters are safe",
    ),
];
