use expect_test::expect;
use whyplan_findings::RuleId;

use super::{output_of, real, says, sources_of, tells};
use crate::case::Case;

#[test]
fn a_loop_through_two_modules_has_each_line() {
    tells(
        real("cycle"),
        expect![[r#"
        dependency-cycle on terraform_data.key, module.app.module.queue.terraform_data.queue
        A cycle through terraform_data.key and terraform_data.queue (warning, certain)
        terraform_data.key waits for module.app.module.queue.terraform_data.queue, which waits for terraform_data.key again, through local.users, module.app.output.queue_id, module.app.module.queue.output.id and 2 more.
        None can go first, so Terraform stops before it changes anything.
        Terraform reports the cycle, and the input shows each step of this loop.
        Cut the reference to local.users in terraform_data.key (main.tf:2).
        Build the value from a name that is known beforehand, or set it afterwards with a resource of its own, which can wait for both.
        resource "terraform_data" "key" {
          # ...
        - input = { users = local.users }
        }
        > module.app.var.key_id is given terraform_data.key.id [main.tf:11]
        > module.app.module.queue.var.key_id is given module.app.var.key_id [app/main.tf:5]
        > module.app.module.queue.terraform_data.queue reads module.app.module.queue.var.key_id in input [app/queue/main.tf:4]
        > module.app.module.queue.output.id reads module.app.module.queue.terraform_data.queue.id [app/queue/main.tf:8]
        > module.app.output.queue_id reads module.app.module.queue.output.id [app/main.tf:9]
        > local.users reads module.app.output.queue_id [main.tf:6]
        * terraform_data.key reads local.users in input [main.tf:2]
    "#]],
    );
}

#[test]
fn a_depends_on_is_cut_first() {
    tells(
        real("cycle-depends"),
        expect![[r#"
            dependency-cycle on terraform_data.alarm, module.app.module.queue.terraform_data.queue
            A cycle through terraform_data.alarm and module.app (warning, certain)
            terraform_data.alarm waits for itself, through module.app and module.app.output.queue_id.
            None can go first, so Terraform stops before it changes anything.
            Terraform reports the cycle, and the input shows each step of this loop.
            Longer loops go through 5 more steps.
            Remove terraform_data.alarm from the depends_on of module.app (main.tf:12).
            On a module call it holds back all that is inside.
            module "app" {
              # ...
            - depends_on = [terraform_data.alarm]
            }
            > module.app.output.queue_id waits for the call module.app []
            > terraform_data.alarm reads module.app.output.queue_id in input [main.tf:6]
            * module.app has terraform_data.alarm in its depends_on [main.tf:12]
        "#]],
    );
}

#[test]
fn a_provider_is_configured_from_what_it_manages() {
    tells(
        real("cycle-provider"),
        expect![[r#"
        dependency-cycle on tls_private_key.proxy, terraform_data.proxy
        A cycle through tls_private_key.proxy and terraform_data.proxy (warning, certain)
        tls_private_key.proxy waits for provider.tls, which waits for terraform_data.proxy, which waits for tls_private_key.proxy again.
        None can go first, so Terraform stops before it changes anything.
        Terraform reports the cycle, and the input shows each step of this loop.
        A provider cannot be configured from what it manages.
        Give tls_private_key.proxy a second configuration of the provider, with settings that do not depend on it.
        + provider "tls" {
        +   alias = "bootstrap"
        + }

        resource "tls_private_key" "proxy" {
          # ...
        + provider = tls.bootstrap
        }
        > terraform_data.proxy reads tls_private_key.proxy.id in input [main.tf:12]
        > provider.tls reads terraform_data.proxy.id in proxy [main.tf:3]
        * tls_private_key.proxy is managed by provider.tls [main.tf:7]
    "#]],
    );
}

#[test]
fn destroy_steps_follow_the_state() {
    tells(
        real("cycle-destroy"),
        expect![[r#"
            dependency-cycle on terraform_data.a, terraform_data.b
            A cycle through terraform_data.a and terraform_data.b (warning, certain)
            The destroy of terraform_data.a waits for the destroy of terraform_data.b, which waits for the destroy of terraform_data.a again.
            None can go first, so Terraform stops before it changes anything.
            Terraform reports the cycle, and the input shows each step of this loop.
            A destroy follows the dependencies in the state, which may be older than the configuration.
            Take two applies: first keep these blocks and only remove the references between them, which brings the state up to date.
            Then remove or replace them.
            > terraform_data.b (destroy) waits for the destroy of terraform_data.a: that one depends on it, and so goes first []
            > terraform_data.a (destroy) waits for the destroy of terraform_data.b: that one depends on it, and so goes first []
        "#]],
    );
}

#[test]
fn a_provider_has_to_destroy_while_its_settings_change() {
    let paste = r#"
provider "kube" {
  host = cloud_cluster.main.endpoint
}

Error: Cycle: kube_job.old (destroy), cloud_cluster.main, provider["example.org/acme/kube"]
"#;
    tells(
        Case::paste(paste),
        expect![[r#"
        dependency-cycle on kube_job.old, cloud_cluster.main
        A cycle through kube_job.old and cloud_cluster.main (warning, certain)
        The destroy of kube_job.old waits for provider.kube, which waits for cloud_cluster.main, which waits for the destroy of kube_job.old again.
        None can go first, so Terraform stops before it changes anything.
        Terraform reports the cycle, and the input shows each step of this loop.
        The settings of provider.kube come from something that changes in the same run in which it has to destroy.
        Destroy those objects in a run of their own first.
        To end this for good, give them a configuration of their own.
        terraform destroy -target=kube_job.old
        > cloud_cluster.main waits for the destroy of kube_job.old: that one depends on it, and goes before it changes []
        > provider.kube reads cloud_cluster.main.endpoint in host [paste.txt:3]
        > kube_job.old (destroy) waits for provider.kube: that provider has to destroy it []
    "#]],
    );
}

#[test]
fn the_error_alone_claims_no_order() {
    says(output_of("cycle"), "dependency-cycle (certain)", "wait for each other");
    assert!(output_of("cycle").findings()[0].path.is_empty());
}

#[test]
fn sources_alone_show_the_loop() {
    says(sources_of("cycle"), "dependency-cycle (certain)", "terraform_data.key waits for module.app.module.queue");
}

#[test]
fn a_name_that_is_only_repeated_is_written_out() {
    let source = r#"
        resource "example_queue" "jobs" {
          name = "${var.stage}-jobs"
          role = example_role.worker.id
        }
        resource "example_role" "worker" {
          allow = "queue/${example_queue.jobs.name}"
        }
        variable "stage" {}"#;
    tells(
        Case::default().file("main.tf", source),
        expect![[r#"
        dependency-cycle on example_queue.jobs, example_role.worker
        A cycle through example_queue.jobs and example_role.worker (warning, certain)
        example_role.worker waits for example_queue.jobs, which waits for example_role.worker again.
        None can go first, so Terraform stops before it changes anything.
        The sources hold each of these references.
        Cut the reference to example_queue.jobs.name in example_role.worker (main.tf:7).
        That block only repeats what it is given, so write the same here, or share a local.
        resource "example_role" "worker" {
          # ...
        - allow = "queue/${example_queue.jobs.name}"
        + allow = "queue/${"${var.stage}-jobs"}"
        }
        > example_queue.jobs reads example_role.worker.id in role [main.tf:4]
        * example_role.worker reads example_queue.jobs.name in allow [main.tf:7]
    "#]],
    );
}

#[test]
fn modules_may_use_each_others_outputs() {
    let root = r#"
        module "a" {
          source = "./m"
          peer   = module.b.id
        }
        module "b" {
          source = "./m"
          peer   = module.a.id
        }"#;
    let module = r#"
        variable "peer" {}
        resource "terraform_data" "own" {}
        resource "terraform_data" "link" { input = var.peer }
        output "id" { value = terraform_data.own.id }"#;
    Case::default().file("main.tf", root).file("m/main.tf", module).stays_quiet(RuleId::DependencyCycle);
}
