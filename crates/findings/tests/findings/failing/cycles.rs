use expect_test::expect;

use super::{output_of, real, says, sources_of, tells};
use crate::case::Case;

#[test]
fn a_loop_through_two_modules_has_each_line() {
    tells(real("cycle"), expect![[""]]);
}

#[test]
fn a_depends_on_is_cut_first() {
    tells(real("cycle-depends"), expect![[""]]);
}

#[test]
fn a_provider_is_configured_from_what_it_manages() {
    tells(real("cycle-provider"), expect![[""]]);
}

#[test]
fn destroy_steps_follow_the_state() {
    tells(real("cycle-destroy"), expect![[""]]);
}

#[test]
fn a_provider_has_to_destroy_while_its_settings_change() {
    let paste = r#"
provider "kube" {
  host = cloud_cluster.main.endpoint
}

Error: Cycle: kube_job.old (destroy), cloud_cluster.main, provider["example.org/acme/kube"]
"#;
    tells(Case::paste(paste), expect![[""]]);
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
    tells(Case::default().file("main.tf", source), expect![[""]]);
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
    Case::default().file("main.tf", root).file("m/main.tf", module).stays_quiet("dependency-cycle");
}
