//! The `aws` provider. Its documentation and source were read at 3.49; attribute names are those of 6.46.

use super::*;

const NO_SNAPSHOT: Guard = Guard::new("skip_final_snapshot", "true", Effect::NoSnapshot);
const SNAPSHOT: Guard = Guard::when_set("final_snapshot_identifier", Effect::Snapshot);
const NAMED_SNAPSHOT: Guard = Guard::when_set("final_snapshot_name", Effect::Snapshot);
const UNNAMED_SNAPSHOT: Guard =
    Guard::new("skip_final_snapshot", "false", Effect::RefusesUnless("the state has a name for the final snapshot"));
const SCHEMA: &str = "the provider's schema";
const NAME: Kind = Kind::UniqueName(Name { attribute: "name", scope: &["region"] });
const ROLE: Tie = Tie::Shared("aws_iam_role");

const fn in_schema(fact: Fact) -> Fact {
    Fact { source: SCHEMA, ..fact }
}

pub const FACTS: &[Fact] = &[
    Fact::store(
        &["aws_db_instance"],
        &[Guard::when_set("replicate_source_db", Effect::Keeps), PROTECTED, NO_SNAPSHOT, SNAPSHOT, UNNAMED_SNAPSHOT],
        "its databases",
    ),
    Fact::store(
        &["aws_rds_cluster", "aws_neptune_cluster"],
        &[
            Guard::when_set("replication_source_identifier", Effect::Keeps),
            PROTECTED,
            NO_SNAPSHOT,
            SNAPSHOT,
            UNNAMED_SNAPSHOT,
        ],
        "its databases",
    ),
    Fact::store(&["aws_docdb_cluster"], &[PROTECTED, NO_SNAPSHOT, SNAPSHOT, UNNAMED_SNAPSHOT], "its databases"),
    Fact::store(&["aws_redshift_cluster"], &[NO_SNAPSHOT, SNAPSHOT, UNNAMED_SNAPSHOT], "its databases"),
    in_schema(Fact::store(&["aws_lightsail_database"], &[NO_SNAPSHOT, NAMED_SNAPSHOT], "its databases")),
    in_schema(Fact::store(&["aws_redshiftserverless_namespace"], &[], "its databases")),
    Fact::store(&["aws_dynamodb_table"], &[PROTECTION_ENABLED], "its items"),
    Fact::store(&["aws_timestreamwrite_table"], &[], "its records"),
    in_schema(Fact::store(&["aws_keyspaces_table"], &[], "its rows")),
    Fact::store(&["aws_s3_bucket"], &[FORCED, UNFORCED], "its objects"),
    in_schema(Fact::store(&["aws_s3_directory_bucket"], &[FORCED, UNFORCED], "its objects")),
    Fact::store(&["aws_glacier_vault"], &[], "its archives, though AWS refuses to delete a vault that has any")
        .rated(Certainty::Possible),
    Fact::store(&["aws_backup_vault"], &[FORCED, UNFORCED], "its recovery points"),
    Fact::store(&["aws_ebs_volume"], &[Guard::new("final_snapshot", "true", Effect::Snapshot)], "its files"),
    Fact::store(&["aws_efs_file_system"], &[], "its files"),
    in_schema(Fact::store(
        &[
            "aws_fsx_lustre_file_system",
            "aws_fsx_windows_file_system",
            "aws_fsx_openzfs_file_system",
            "aws_fsx_ontap_volume",
        ],
        &[
            Guard::new("skip_final_backup", "true", Effect::NoSnapshot),
            Guard::new("skip_final_backup", "false", Effect::Snapshot),
        ],
        "its files",
    )),
    Fact::store(&["aws_db_snapshot", "aws_db_cluster_snapshot", "aws_ebs_snapshot"], &[], "the backup that it holds"),
    Fact::store(
        &["aws_elasticache_cluster"],
        &[Guard::when_set("replication_group_id", Effect::Keeps), SNAPSHOT],
        "its keys",
    ),
    Fact::store(&["aws_elasticache_replication_group"], &[SNAPSHOT], "its keys"),
    in_schema(Fact::store(&["aws_memorydb_cluster"], &[NAMED_SNAPSHOT], "its keys")),
    Fact::store(&["aws_elasticsearch_domain"], &[], "its indexes"),
    in_schema(Fact::store(&["aws_opensearch_domain", "aws_opensearchserverless_collection"], &[], "its indexes")),
    Fact::store(&["aws_ecr_repository"], FORCE_DELETE, "its images"),
    Fact::store(&["aws_ecrpublic_repository"], &[FORCED, UNFORCED], "its images"),
    Fact::store(&["aws_codecommit_repository"], &[], "its commits"),
    Fact::store(&["aws_codeartifact_repository"], &[], "its packages"),
    Fact::store(&["aws_msk_cluster", "aws_mq_broker"], &[], BROKERED).rated(Certainty::Likely),
    Fact::store(&["aws_sqs_queue", "aws_kinesis_stream"], &[], "any messages that it still holds")
        .rated(Certainty::Possible),
    Fact::store(&["aws_cloudwatch_log_group"], &[PROTECTION_ENABLED], "any logs that it still holds")
        .rated(Certainty::Possible),
    Fact::store(&["aws_kms_key"], &[], "the means to decrypt what it encrypted, once its deletion window ends"),
    Fact::store(&["aws_secretsmanager_secret"], &[], "its stored versions, once any recovery window ends"),
    Fact::store(
        &["aws_cognito_user_pool"],
        &[Guard::new("deletion_protection", "ACTIVE", Effect::Refuses)],
        "its users",
    ),
    Fact::store(
        &["aws_organizations_account"],
        &[Guard::new("close_on_deletion", "false", Effect::Keeps)],
        "everything in it, since the account is closed",
    ),
    Fact::store(&["aws_directory_service_directory"], &[], "its users and groups"),
    Fact::new(
        &["aws_secretsmanager_secret"],
        Kind::ReservesName(Reservation {
            freed_by: Some(("recovery_window_in_days", "0")),
            ..Reservation::new("name", &["region"], "restore the old secret and import it")
        }),
        "Secrets Manager keeps a deleted secret's name for its recovery window, and refuses a new secret of that name",
        "r/secretsmanager_secret; resource_aws_secretsmanager_secret.go",
    ),
    Fact::new(
        &[
            "aws_iam_role",
            "aws_iam_policy",
            "aws_iam_user",
            "aws_iam_group",
            "aws_iam_instance_profile",
            "aws_iam_server_certificate",
            "aws_launch_configuration",
            "aws_launch_template",
            "aws_autoscaling_group",
            "aws_db_parameter_group",
            "aws_rds_cluster_parameter_group",
            "aws_db_subnet_group",
            "aws_cloudwatch_log_group",
            "aws_secretsmanager_secret",
            "aws_lb_target_group",
        ],
        NAME,
        "AWS allows one of that name in an account or region",
        "name and name_prefix on the page of each type",
    ),
    Fact::new(
        &["aws_security_group"],
        Kind::UniqueName(Name { attribute: "name", scope: &["vpc_id"] }),
        "A VPC allows one security group of a name",
        "r/security_group",
    ),
    Fact::new(
        &["aws_launch_template"],
        Kind::MintsVersion(Minting {
            on: &[],
            except: &["default_version", "update_default_version"],
            only_with: None,
            stale: &[("latest_version", None)],
        }),
        "An edit adds a version to the template",
        "resource_aws_launch_template.go",
    ),
    Fact::new(
        &["aws_launch_template"],
        Kind::MintsVersion(Minting {
            on: &[],
            except: &["default_version", "update_default_version"],
            only_with: Some("update_default_version"),
            stale: &[("default_version", None)],
        }),
        "An edit adds a version to the template and makes it the default",
        "r/launch_template",
    ),
    Fact::new(
        &["aws_lambda_function"],
        Kind::MintsVersion(Minting {
            on: &["filename", "source_code_hash", "s3_key", "s3_object_version", "image_uri", "environment", "layers"],
            except: &[],
            only_with: Some("publish"),
            stale: &[("version", None), ("qualified_arn", Some("arn")), ("qualified_invoke_arn", Some("invoke_arn"))],
        }),
        "New code or settings publish a new version of the function",
        "r/lambda_function; resource_aws_lambda_function.go",
    ),
    Fact::new(
        &["aws_ssm_parameter"],
        Kind::MintsVersion(Minting {
            on: &["value", "insecure_value"],
            except: &[],
            only_with: None,
            stale: &[("version", None)],
        }),
        "A new value is a new version of the parameter",
        "r/ssm_parameter",
    ),
    Fact::new(
        &["aws_ssm_document"],
        Kind::MintsVersion(Minting {
            on: &["content"],
            except: &[],
            only_with: None,
            stale: &[("latest_version", None), ("default_version", None)],
        }),
        "New content is a new version of the document",
        "r/ssm_document",
    ),
    Fact::new(
        &["aws_s3_object", "aws_s3_bucket_object"],
        Kind::MintsVersion(Minting {
            on: &["content", "content_base64", "source", "source_hash", "etag"],
            except: &[],
            only_with: None,
            stale: &[("version_id", None)],
        }),
        "In a versioned bucket, an upload is a new version of the object",
        "r/s3_bucket_object; resource_aws_s3_bucket_object.go",
    ),
    Fact::new(
        &["aws_eks_cluster", "aws_eks_node_group"],
        Kind::Needs(Need { grants: &["aws_iam_role_policy_attachment"], tie: ROLE }),
        "EKS needs its role's policies to set up and to clean up what it manages",
        "r/eks_cluster; r/eks_node_group",
    ),
    Fact::new(
        &["aws_ecs_service"],
        Kind::Needs(Need { grants: &["aws_iam_role_policy"], tie: ROLE }),
        "An ECS service whose role has lost its policy never finishes draining",
        "r/ecs_service",
    ),
    Fact::new(
        &["aws_s3_bucket_notification", "aws_lb_target_group_attachment"],
        Kind::Needs(Need { grants: &["aws_lambda_permission"], tie: Tie::Shared("aws_lambda_function") }),
        "The service must already be allowed to invoke the function",
        "r/s3_bucket_notification; r/lb_target_group_attachment",
    ),
    Fact::new(
        &["aws_security_group", "aws_default_security_group"],
        Kind::Fights(Fight {
            inline: "ingress",
            standalone: &["aws_security_group_rule", "aws_vpc_security_group_ingress_rule"],
            link: ("security_group_id", "id"),
            side: Some(("type", "ingress")),
        }),
        "Inline rules claim all of a group's rules",
        "r/security_group",
    ),
    Fact::new(
        &["aws_security_group", "aws_default_security_group"],
        Kind::Fights(Fight {
            inline: "egress",
            standalone: &["aws_security_group_rule", "aws_vpc_security_group_egress_rule"],
            link: ("security_group_id", "id"),
            side: Some(("type", "egress")),
        }),
        "Inline rules claim all of a group's rules",
        "r/security_group",
    ),
    Fact::new(
        &["aws_route_table"],
        Fight::over("route", &["aws_route"], ("route_table_id", "id")),
        "Inline routes claim the whole table",
        "r/route_table",
    ),
    Fact::new(
        &["aws_network_acl"],
        Kind::Fights(Fight {
            inline: "ingress",
            standalone: &["aws_network_acl_rule"],
            link: ("network_acl_id", "id"),
            side: Some(("egress", "false")),
        }),
        "Inline rules claim all of an ACL's rules",
        "r/network_acl",
    ),
    Fact::new(
        &["aws_network_acl"],
        Kind::Fights(Fight {
            inline: "egress",
            standalone: &["aws_network_acl_rule"],
            link: ("network_acl_id", "id"),
            side: Some(("egress", "true")),
        }),
        "Inline rules claim all of an ACL's rules",
        "r/network_acl",
    ),
    Fact::new(
        &["aws_iam_role"],
        Fight::over("managed_policy_arns", &["aws_iam_role_policy_attachment"], ("role", "name")),
        "A role that lists its policies detaches all others",
        "r/iam_role",
    ),
    Fact::new(
        &["aws_iam_role"],
        Fight::over("inline_policy", &["aws_iam_role_policy"], ("role", "name")),
        "A role that lists its inline policies deletes all others",
        "r/iam_role",
    ),
    Fact::new(
        &["aws_iam_policy_attachment"],
        Fight::over("roles", &["aws_iam_role_policy_attachment"], ("policy_arn", "policy_arn")),
        "This type claims every attachment of its policy in the account",
        "r/iam_policy_attachment",
    ),
    Fact::new(
        &["aws_autoscaling_group"],
        Fight::over("target_group_arns", &["aws_autoscaling_attachment"], ("autoscaling_group_name", "name")),
        "A group that lists its target groups detaches all others",
        "r/autoscaling_attachment",
    ),
    Fact::new(
        &["aws_elb"],
        Fight::over("instances", &["aws_elb_attachment"], ("elb", "id")),
        "A load balancer that lists its instances detaches all others",
        "r/elb_attachment",
    ),
    Fact::new(
        &["aws_instance"],
        Fight::over("ebs_block_device", &["aws_volume_attachment"], ("instance_id", "id")),
        "An instance that lists its volumes takes any other for drift",
        "r/volume_attachment",
    ),
    Fact::new(
        &["aws_vpc_endpoint"],
        Fight::over("route_table_ids", &["aws_vpc_endpoint_route_table_association"], ("vpc_endpoint_id", "id")),
        "An endpoint that lists its route tables drops all others",
        "r/vpc_endpoint",
    ),
    Fact::new(
        &["aws_instance", "aws_spot_instance_request"],
        Kind::ReadsBack(ReadBack::Elsewhere {
            attribute: "security_groups",
            prefix: "sg-",
            instead: "vpc_security_group_ids",
        }),
        "In a VPC, the provider reads group ids back under another attribute",
        "r/instance",
    ),
    Fact::new(
        &["aws_ecs_task_definition"],
        Kind::ReadsBack(ReadBack::WithDefaults("container_definitions")),
        "ECS fills in defaults for what a container definition leaves out",
        "ecs_task_definition_equivalency.go",
    )
    .rated(Certainty::Possible),
    Fact::new(
        &["aws_security_group"],
        Kind::InUse(&[
            "aws_instance",
            "aws_network_interface",
            "aws_lb",
            "aws_alb",
            "aws_db_instance",
            "aws_rds_cluster",
            "aws_lambda_function",
            "aws_ecs_service",
            "aws_elasticache_cluster",
            "aws_elasticache_replication_group",
            "aws_efs_mount_target",
            "aws_vpc_endpoint",
        ]),
        "EC2 refuses to delete a security group that a network interface uses",
        "resource_aws_security_group.go",
    ),
    Fact::new(
        &["aws_subnet"],
        Kind::InUse(&["aws_lb", "aws_alb", "aws_lambda_function", "aws_ecs_service", "aws_vpc_endpoint"]),
        "EC2 refuses to delete a subnet that holds a network interface",
        "resource_aws_subnet.go",
    ),
    Fact::new(
        &["aws_lb_target_group", "aws_alb_target_group"],
        Kind::InUse(&["aws_lb_listener", "aws_alb_listener", "aws_lb_listener_rule", "aws_alb_listener_rule"]),
        "A target group cannot be deleted while a listener or rule forwards to it",
        "resource_aws_lb_target_group.go",
    ),
    Fact::new(
        &["aws_launch_configuration"],
        Kind::InUse(&["aws_autoscaling_group"]),
        "A launch configuration cannot be deleted while a group uses it",
        "r/launch_configuration",
    ),
    Fact::new(
        &["aws_acm_certificate", "aws_iam_server_certificate"],
        Kind::InUse(&["aws_lb_listener", "aws_alb_listener", "aws_elb", "aws_cloudfront_distribution"]),
        "A certificate cannot be deleted while it is served",
        "r/acm_certificate; r/iam_server_certificate",
    ),
    Fact::new(
        &["aws_db_parameter_group"],
        Kind::InUse(&["aws_db_instance", "aws_rds_cluster_instance"]),
        "RDS refuses to delete a parameter group that a database uses",
        "resource_aws_db_parameter_group.go",
    ),
    Fact::new(
        &["aws_api_gateway_deployment"],
        Kind::InUse(&["aws_api_gateway_stage"]),
        "A deployment cannot be deleted while a stage points at it",
        "r/api_gateway_deployment",
    ),
    Fact::new(
        &[
            "aws_caller_identity",
            "aws_region",
            "aws_partition",
            "aws_availability_zones",
            "aws_canonical_user_id",
            "aws_elb_service_account",
            "aws_arn",
            "aws_iam_policy_document",
        ],
        Kind::Lookup(Lookup::Constant),
        "Its answer depends only on its arguments, the account and the region",
        OWN_PAGE,
    ),
    Fact::new(
        &["aws_lambda_invocation"],
        Kind::Lookup(Lookup::Volatile),
        "It runs a function, which may answer anything",
        "d/lambda_invocation",
    ),
    Fact::new(
        &["aws_subnet_ids"],
        Kind::Lookup(Lookup::Finds(&["aws_subnet"])),
        "It lists the subnets that match",
        "d/subnet_ids",
    ),
    Fact::new(
        &["aws_instances"],
        Kind::Lookup(Lookup::Finds(&["aws_autoscaling_group", "aws_eks_node_group"])),
        "It lists the instances that match, whoever launched them",
        "d/instances",
    ),
];
