//! Outages, updates that are refused, and clashes of old and new.

use expect_test::expect;
use serde_json::{Value, json};
use whyplan_findings::{Certainty, RuleId};

use crate::case::{Case, Plan};

fn count(case: Case, rule: RuleId) -> usize {
    case.findings().iter().filter(|finding| finding.rule == rule).count()
}

#[test]
fn a_replaced_zone_loses_its_name_servers() {
    let old = json!({"name": "a.example", "name_servers": ["ns-1", "ns-2"]});
    let plan = Plan::new().replace("aws_route53_zone.main", old, json!({"name!": "b.example", "name_servers": "?"}));
    plan.case().fires(
        RuleId::Outage,
        expect![[r#"
        aws_route53_zone.main is replaced, and loses its name servers (danger, likely)
        aws_route53_zone.main is destroyed before it is created again, so there is a gap in DNS for its domain.
        It loses its name servers for good, so the domain does not resolve until its delegation is changed.
        The input does not show how much traffic it carries.
        Keep the old name.
        If it must change, build the new one beside it, move the traffic, and then remove the old one.
    "#]],
    );
}

#[test]
fn what_a_network_takes_with_it_shares_its_finding() {
    let case = || {
        (Plan::new().replace(
            "aws_vpc.main",
            json!({"id": "vpc-1", "cidr_block": "a"}),
            json!({"cidr_block!": "b", "id": "?"}),
        ))
        .replace("aws_subnet.a", json!({"id": "s-1", "vpc_id": "vpc-1"}), json!({"vpc_id!": "?", "id": "?"}))
        .replace("aws_nat_gateway.a", json!({"subnet_id": "s-1"}), json!({"subnet_id!": "?"}))
        .source(
            r#"resource "aws_vpc" "main" { cidr_block = "b" }
                resource "aws_subnet" "a" { vpc_id = aws_vpc.main.id }
                resource "aws_nat_gateway" "a" { subnet_id = aws_subnet.a.id }"#,
        )
    };
    assert_eq!(count(case(), RuleId::Outage), 1);
    case().fires(
        RuleId::Outage,
        expect![[r#"
        aws_vpc.main is replaced, and loses its id (danger, likely)
        aws_vpc.main is destroyed before it is created again, so there is a gap in networking for everything in it.
        It loses its id for good, so whatever is attached to it or peered with it elsewhere must be made again.
        With it goes 1 nat gateway.
        Today, id is "vpc-1".
        The input does not show how much traffic it carries.
        Keep the old cidr_block.
        If it must change, build the new one beside it, move the traffic, and then remove the old one.
    "#]],
    );
}

#[test]
fn created_first_there_is_no_gap_and_with_the_same_address_no_finding() {
    let balancer = json!({"name": "a", "dns_name": "a.elb.example"});
    Plan::new().create_first("aws_lb.web", balancer, json!({"name!": "b", "dns_name": "?"})).case().fires(
        RuleId::Outage,
        expect![[r#"
            aws_lb.web is replaced, and loses its DNS name (danger, likely)
            aws_lb.web is replaced.
            The new one is created first, but expect a gap in the traffic that goes through it until everything has moved to it.
            It loses its DNS name for good, so records and clients that hold the old one must be changed.
            Today, dns_name is "a.elb.example".
            The input does not show how much traffic it carries.
            Keep the old name.
            If it must change, build the new one beside it, move the traffic, and then remove the old one.
        "#]],
    );
    let zone = json!({"name": "a", "delegation_set_id": "N1", "name_servers": ["ns-1"]});
    let plan = Plan::new().create_first("aws_route53_zone.main", zone, json!({"name!": "b", "name_servers": "?"}));
    plan.update("aws_lb.web", json!({"idle_timeout": 1}), json!({"idle_timeout": 2}))
        .case()
        .stays_quiet(RuleId::Outage);
}

#[test]
fn a_type_of_another_provider_goes_by_its_name() {
    let deleted = |address| Plan::new().delete(address, json!({"id": "1"})).case();
    let found = deleted("somecloud_load_balancer.web").findings();
    assert_eq!((found[0].rule, found[0].certainty), (RuleId::Outage, Certainty::Possible));
    deleted("somecloud_load_balancer_target.web").stays_quiet(RuleId::Outage);
    Plan::new()
        .delete("kubernetes_service.a", json!({"spec": [{"type": "ClusterIP"}]}))
        .case()
        .stays_quiet(RuleId::Outage);
}

fn is_refused(type_name: &str, old: Value, edit: Value) -> bool {
    count(Plan::new().update(&format!("{type_name}.main"), old, edit).case(), RuleId::RefusedUpdate) > 0
}

#[test]
fn each_engine_has_its_own_idea_of_a_major_version() {
    let upgrade = |(engine, old, new): (&str, &str, &str)| {
        is_refused("aws_db_instance", json!({"engine": engine, "engine_version": old}), json!({"engine_version": new}))
    };
    let major = [
        ("postgres", "15.7", "16"),
        ("postgres", "9.5.2", "9.6.1"),
        ("mysql", "8.0.36", "8.4"),
        ("mariadb", "10.5", "10.6"),
    ];
    let minor = [
        ("postgres", "15.7", "15.10"),
        ("postgres", "15.7", "15"),
        ("mysql", "8.0.35", "8.0.36"),
        ("postgres", "15.7", "?"),
    ];
    assert_eq!((major.map(upgrade), minor.map(upgrade)), ([true; 4], [false; 4]));
    let allowed = json!({"engine_version": "16.3", "allow_major_version_upgrade": true});
    assert!(!is_refused("aws_db_instance", json!({"engine_version": "15.7"}), allowed));
}

#[test]
fn a_disk_only_grows_and_a_cluster_takes_one_step() {
    let resized = |size| is_refused("aws_ebs_volume", json!({"size": 100}), json!({"size": size}));
    let upgraded = |version| is_refused("aws_eks_cluster", json!({"version": "1.29"}), json!({"version": version}));
    assert_eq!(([20, 200].map(resized), ["1.31", "1.30"].map(upgraded)), ([true, false], [true, false]));
    let replaced = Plan::new().replace("google_compute_disk.main", json!({"size": 100}), json!({"size!": 20}));
    replaced.case().stays_quiet(RuleId::RefusedUpdate);
}

#[test]
fn the_flag_for_a_major_version_is_set_at_the_call() {
    (Plan::new().update(
        "module.db.aws_db_instance.this",
        json!({"engine_version": "15.7"}),
        json!({"engine_version": "16.3"}),
    ))
    .source(r#"module "db" { source = "./db" }"#)
    .file(
        "db/main.tf",
        r#"variable "allow_major" { default = false }
            resource "aws_db_instance" "this" {
              engine_version              = "16.3"
              allow_major_version_upgrade = var.allow_major
            }"#,
    )
    .fires(
        RuleId::RefusedUpdate,
        expect![[r#"
        The major upgrade of module.db.aws_db_instance.this will be refused (warning, likely)
        engine_version goes from "15.7" to "16.3" on module.db.aws_db_instance.this.
        AWS refuses a new major version unless the request allows one, so the apply stops there.
        allow_major_version_upgrade is not on.
        If you mean it, take a snapshot and set allow_major_version_upgrade.
        There is no way back.
        module "db" {
          # ...
          allow_major = true
        }
    "#]],
    );
}

fn subnet(edit: Value) -> Case {
    let old = json!({"id": "s-1", "vpc_id": "vpc-1", "cidr_block": "10.0.1.0/24", "availability_zone": "a"});
    (Plan::new().create_first("aws_subnet.app", old, edit).keep("aws_autoscaling_group.app", json!({}))).source(
        r#"resource "aws_subnet" "app" {}
        resource "aws_autoscaling_group" "app" {
          vpc_zone_identifier = [aws_subnet.app.id]
          lifecycle { create_before_destroy = true }
        }"#,
    )
}

#[test]
fn a_subnet_that_is_made_to_create_first_overlaps_itself() {
    subnet(json!({"availability_zone!": "b"})).fires(
        RuleId::NameClash,
        expect![[r#"
        The new aws_subnet.app clashes with the old (warning, likely)
        aws_subnet.app is created before the old one is destroyed, with an overlapping cidr_block.
        The subnets of a network cannot overlap, so the create will most likely fail.
        The plan creates first, and the new cidr_block overlaps an old one.
        create_before_destroy spreads to it from aws_autoscaling_group.app, which depends on it.
        Give each new one a range that is free now.
        Or take create_before_destroy off what depends on it, at the price of a gap.
    "#]],
    );
    assert_eq!(count(subnet(json!({"cidr_block!": "10.0.0.0/23"})), RuleId::NameClash), 1);
    subnet(json!({"cidr_block!": "10.0.2.0/23"})).stays_quiet(RuleId::NameClash);
    subnet(json!({"vpc_id!": "vpc-2"})).stays_quiet(RuleId::NameClash);
}

#[test]
fn a_prefix_is_short_enough_and_keeps_the_reference() {
    let group = |name: &str| {
        let plan = Plan::new().create_first(
            "aws_lb_target_group.app",
            json!({"name": "shop-staging", "port": 1}),
            json!({"port!": 2}),
        );
        let source =
            format!("variable \"env\" {{}}\nresource \"aws_lb_target_group\" \"app\" {{\n  name = {name}\n}}\n");
        plan.source(&source).findings().remove(0).fix.hcl.unwrap().to_string()
    };
    assert!(group(r#""shop-staging""#).contains("+ name_prefix = \"shop-s\"\n"));
    assert!(group(r#""shop-${var.env}""#).contains(r#"+ name_prefix = substr("shop-${var.env}", 0, 6)"#));
}

#[test]
fn a_log_group_is_less_grave_than_a_database() {
    let severity = |address| Plan::new().delete(address, json!({"id": "1"})).case().findings()[0].severity.name();
    assert_eq!(["aws_cloudwatch_log_group.a", "aws_db_instance.a"].map(severity), ["warning", "danger"]);
}

#[test]
fn an_instance_whose_block_creates_first_is_destroyed_after_its_user_lets_go() {
    let plan = (Plan::new().delete("aws_subnet.app[1]", json!({"id": "subnet-0b1c2d3e4f"}))).update(
        "aws_lb.web",
        json!({"subnets": ["subnet-0b1c2d3e4f"]}),
        json!({"subnets": "?"}),
    );
    assert_eq!(count(plan.clone().case(), RuleId::StillInUse), 1);
    let sibling = json!({"id": "subnet-0a1a2a3a4a", "availability_zone": "a"});
    let plan = plan.create_first("aws_subnet.app[0]", sibling, json!({"availability_zone!": "b", "id": "?"}));
    plan.case().stays_quiet(RuleId::StillInUse);
}
