//! How roots are grouped into causes, and ranked.

use expect_test::expect;
use whyplan_model::{Bundle, Drift, Value};

use crate::sketch::{as_json, as_text, explained, with_sources};

fn listed(bundle: &Bundle) -> String {
    let explanation = explained(bundle);
    let causes = explanation
        .causes
        .iter()
        .map(|cause| format!("{} [{}]\n  {}\n", cause.title, cause.changes.len(), cause.detail));
    causes.collect()
}

const REGION: &str = r#"
    variable "region" { default = "north-2" }
    variable "name" { default = "shop" }
    locals { label = "${var.name}-${var.region}" }
    resource "x_queue" "q" {
      region = var.region
      name   = "${var.name}-jobs"
    }
    resource "x_disk" "d" { label = local.label }
    resource "x_topic" "t" { name = "${var.name}-news" }"#;

const REGION_CHANGES: &str = r#"
    ~   x_queue.q | region = "north-1" -> "north-2" | name = "shop-work" -> "shop-jobs"
    -/+ x_disk.d | label = "shop-north-1" -> "shop-north-2"!
    ~   x_topic.t | name = "shop-mail" -> "shop-news""#;

#[test]
fn roots_that_read_one_changed_variable_are_one_cause() {
    expect![[r#"
        var.region: north-1 → north-2 [2]
          x_disk.d is replaced, because label changes from "shop-north-1" to "shop-north-2", which cannot be done in place. The value comes from var.region. The same cause directly changes 1 other resource.
        x_queue.q.name: "-work" → "-jobs" [1]
          x_queue.q is updated, because name changes from "shop-work" to "shop-jobs".
        x_topic.t.name: "-mail" → "-news" [1]
          x_topic.t is updated, because name changes from "shop-mail" to "shop-news".
    "#]].assert_eq(&listed(&with_sources(REGION, REGION_CHANGES)));
}

#[test]
fn readers_of_a_hidden_local_are_one_cause_only_if_they_change_alike() {
    let hcl = r#"
        locals { env = "prod" }
        resource "x_queue" "a" { name = "${local.env}-a" }
        resource "x_topic" "b" { name = "b-${local.env}" }
        resource "x_topic" "c" { name = "${local.env}-new" }"#;
    let sketch = r#"
        ~ x_queue.a | name = "test-a" -> "prod-a"
        ~ x_topic.b | name = "b-test" -> "b-prod"
        ~ x_topic.c | name = "prod-old" -> "prod-new""#;
    expect![[r#"
        local.env: test-a → prod-a [2]
          x_queue.a is updated, because name changes from "test-a" to "prod-a". The value probably comes from local.env. The same cause directly changes 1 other resource.
        name changed on x_topic.c [1]
          x_topic.c is updated, because name changes from "prod-old" to "prod-new".
    "#]]
    .assert_eq(&listed(&as_json(hcl, sketch)));
}

#[test]
fn a_sliding_list_is_one_cause() {
    let sketch = r#"
        -/+ x_repo.r[1] | name = "b" -> "c"!
        -/+ x_repo.r[2] | name = "c" -> "d"!
        -   x_repo.r[3] delete_because_count_index | name = "d""#;
    expect![[r#"
        A list or a flag behind 3 repos changed [3]
          x_repo.r[1] is replaced, because name changes from "b" to "c", which cannot be done in place. The same cause directly changes 2 other resources.
    "#]].assert_eq(&listed(&as_text(sketch)));
}

#[test]
fn without_a_configuration_one_renaming_is_still_one_cause() {
    let sketch = r#"
        ~ x_ip.a | tags.Name = "shop-north" -> "store-north"
        ~ x_group.b | name = "shop" -> "store" | note = "For shop" -> "For store"
        ~ x_queue.c | size = 1 -> 2
        ~ x_disk.d | count = 1 -> 2"#;
    expect![[r#"
        shop → store, in several attributes [2]
          x_ip.a is updated, because tags.Name changes from "shop-north" to "store-north". The same cause directly changes 1 other resource.
        size changed on x_queue.c [1]
          x_queue.c is updated, because size changes from 1 to 2.
        count changed on x_disk.d [1]
          x_disk.d is updated, because count changes from 1 to 2.
    "#]]
    .assert_eq(&listed(&as_text(sketch)));
}

#[test]
fn terraforms_own_reasons_are_told() {
    let mut bundle = as_text(
        r#"
        -/+ x_vm.sick replace_because_tainted | id = "1" -> ?
        -/+ x_vm.asked replace_by_request | id = "2" -> ?
        -   x_policy.a delete_because_no_resource_config | id = "3"
        -   x_policy.b delete_because_no_resource_config | id = "4"
        +   module.new.x_vm.a | id = ?
        +   module.new.x_disk.a | id = ?
        +   x_file.lost | id = ?
        ~   x_wall.opened | port = 8443 -> 443"#,
    );
    let plan = &mut bundle.plans[0];
    let (lost, opened) = (&plan.instances[6], &plan.instances[7]);
    plan.drift = vec![
        Drift {
            address: lost.address.clone(),
            deleted: true,
            before: lost.after.clone(),
            after: Value::Null.into(),
            span: None,
        },
        Drift {
            address: opened.address.clone(),
            deleted: false,
            before: opened.after.clone(),
            after: opened.before.clone(),
            span: None,
        },
    ];
    expect![[r#"
        x_vm.sick is tainted [1]
          x_vm.sick is replaced, because it is tainted: its creation failed, or someone ran taint.
        -replace names x_vm.asked [1]
          x_vm.asked is replaced, because -replace asked for it.
        x_policy.a was removed [1]
          x_policy.a is destroyed, because its block is gone from the configuration.
        x_policy.b was removed [1]
          x_policy.b is destroyed, because its block is gone from the configuration.
        port changed outside Terraform on x_wall.opened [1]
          x_wall.opened is updated, because port changes from 8443 to 443. That undoes a change made outside Terraform.
        2 resources in module.new are new [2]
          module.new.x_vm.a is created, because it is in the configuration but not yet in the state. The same cause directly changes 1 other resource.
        x_file.lost was deleted outside Terraform [1]
          x_file.lost was deleted outside Terraform, so it is created again.
    "#]].assert_eq(&listed(&bundle));
}

#[test]
fn a_flag_that_the_caller_sets_is_preferred_to_a_modules_defaults() {
    let hcl = r#"
        module "net" {
          source = "./net"
          single = true
        }
        # net/main.tf
        variable "create" { default = true }
        variable "single" { default = false }
        locals { gateways = var.single ? 1 : 2 }
        resource "x_gateway" "g" { count = var.create ? local.gateways : 0 }
        resource "x_route" "r" { name = var.single ? "shared" : "zone-a" }"#;
    let sketch = r#"
        = module.net.x_gateway.g[0] | id = "g0"
        - module.net.x_gateway.g[1] delete_because_count_index | id = "g1"
        ~ module.net.x_route.r | name = "zone-a" -> "shared""#;
    expect![[r#"
        module.net.var.single: false → true [2]
          module.net.x_route.r is updated, because name changes from "zone-a" to "shared". The value comes from module.net.var.single. The same cause directly changes 1 other resource.
    "#]].assert_eq(&listed(&with_sources(hcl, sketch)));
}

#[test]
fn a_lookup_or_a_file_is_named_rather_than_a_variable_that_does_not_show() {
    let hcl = r#"
        variable "n" { default = 2 }
        data "x_image" "latest" {}
        resource "x_vm" "a" { image = "${var.n == 9 ? "x" : "y"}-${data.x_image.latest.id}" }
        resource "x_vm" "b" { image = data.x_image.latest.id }
        resource "x_job" "j" { script = filemd5("run.sh") }
        resource "x_disk" "d" { size = var.n * 20 }
        resource "x_pool" "p" { size = var.n + 5 }"#;
    let sketch = r#"
        =   data.x_image.latest | id = "img-0002"
        -/+ x_vm.a | image = "y-img-0001" -> "y-img-0002"!
        -/+ x_vm.b | image = "img-0001" -> "img-0002"!
        ~   x_job.j | script = "0cc175b9" -> "92eb5ffe"
        ~   x_disk.d | size = 20 -> 40
        ~   x_pool.p | size = 3 -> 7"#;
    expect![[r#"
        data.x_image.latest probably gives a new result [2]
          x_vm.a is replaced, because image changes from "y-img-0001" to "y-img-0002", which cannot be done in place. The value probably comes from data.x_image.latest, which can give a new result without any edit. The same cause directly changes 1 other resource.
        var.n: 1 → 2 [2]
          x_disk.d is updated, because size changes from 20 to 40. The value probably comes from var.n. The same cause directly changes 1 other resource.
        run.sh probably gives a new result [1]
          x_job.j is updated, because script changes from "0cc175b9" to "92eb5ffe". The value probably comes from run.sh, which can give a new result without any edit.
    "#]].assert_eq(&listed(&with_sources(hcl, sketch)));
}

#[test]
fn adding_for_each_is_one_cause() {
    let sketch = r#"
        - x_vm.v delete_because_wrong_repetition | id = "1"
        + x_vm.v["a"] | id = ?"#;
    expect![[r#"
        x_vm.v now has another kind of key [2]
          x_vm.v is destroyed, because its block gained, lost or swapped count or for_each. The same cause directly changes 1 other resource.
    "#]]
    .assert_eq(&listed(&as_text(sketch)));
}
