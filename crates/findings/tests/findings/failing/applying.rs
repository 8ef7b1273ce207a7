use expect_test::expect;
use serde_json::json;
use whyplan_findings::RuleId;

use super::{error_on, real, says, tells, verdicts};
use crate::case::{Case, Plan, shown};

fn taken(address: &str) -> String {
    error_on(address, "creating topic: 409 TopicAlreadyExists")
}

#[test]
fn what_exists_outside_the_state_is_to_be_imported() {
    let plan = Plan::new()
        .create("bus_topic.intake", json!({"name": "intake"}))
        .delete("bus_topic.old", json!({"name": "old"}));
    tells(
        plan.case().file("apply.txt", &taken("bus_topic.intake")),
        expect![[r#"
        already-exists on bus_topic.intake
        The name of bus_topic.intake is taken (warning, certain)
        bus_topic.intake could not be created, because an object of that name exists outside this state.
        Terraform never adopts what it finds, so each apply will fail alike.
        The service refused the name.
        Nothing else in the plan has it.
        If it is yours, adopt it with this block in the root module (before Terraform 1.5, run terraform import).
        If not, choose another name.
        import {
          to = bus_topic.intake
          id = "intake" # the type's page says which form of id it takes
        }
    "#]],
    );
}

#[test]
fn a_create_races_its_own_destroy() {
    let plan = Plan::new()
        .create("bus_topic_v2.intake", json!({"name": "intake"}))
        .delete("bus_topic.intake", json!({"name": "intake"}));
    tells(
        plan.case().file("apply.txt", &taken("bus_topic_v2.intake")),
        expect![[r#"
        already-exists on bus_topic_v2.intake
        The name of bus_topic_v2.intake is taken (warning, likely)
        bus_topic_v2.intake could not be created, because bus_topic.intake still had the name.
        The same run destroys that, but nothing orders the two.
        The service refused the name.
        The two have one type and name.
        If they are one object, tell Terraform that it moved.
        If the destroy has gone through by now, apply again.
        moved {
          from = bus_topic.intake
          to   = bus_topic_v2.intake
        }
        > bus_topic.intake holds the name []
        > bus_topic_v2.intake asks for the same name []
    "#]],
    );
}

#[test]
fn a_create_first_replacement_of_any_type_clashes() {
    let plan =
        Plan::new().create_first("bus_topic.intake", json!({"name": "intake", "zone": "a"}), json!({"zone!": "b"}));
    says(plan.case().file("apply.txt", &taken("bus_topic.intake")), "name-clash (certain)", "refused a second one");
}

#[test]
fn a_duplicate_in_the_configuration_is_no_taken_name() {
    Case::paste(&error_on("bus_topic.a", "Duplicate resource \"bus_topic\" configuration"))
        .stays_quiet(RuleId::AlreadyExists);
}

#[test]
fn a_destroy_of_any_type_is_refused_while_in_use() {
    let log = "net_cert.a: Destroying... [id=cert-0001]\nnet_cert.b: Destroying... [id=cert-0002]\n\
        Error: deleting cert-0002: 400 ResourceInUse: still attached to proxy-7\n";
    tells(
        Case::paste(log),
        expect![[r#"
        still-in-use on net_cert.b
        net_cert.b could not be destroyed while in use (warning, certain)
        net_cert.b could not be destroyed, because it is still used by something else.
        Terraform destroys an object before it updates what uses it.
        The input holds the error of the failed destroy.
        If it is replaced, set create_before_destroy, with a name that changes.
        If it is to go for good, first apply the edit that stops using it, and then remove it.
        resource "net_cert" "b" {
          # ...
          lifecycle {
            create_before_destroy = true
          }
        }
    "#]],
    );
    let create = "net_link.a: Creating...\n".to_owned() + &error_on("net_link.a", "creating link: the port is in use");
    Case::paste(&create).stays_quiet(RuleId::StillInUse);
}

#[test]
fn an_error_with_no_address_is_put_to_the_type_that_it_names() {
    let paste = "resource \"net_rule_group\" \"a\" {}\nresource \"net_host\" \"b\" {}\n\n\
        Error: deleting Rule Group (rg-1): DependencyViolation\n";
    says(Case::paste(paste), "still-in-use (likely)", "net_rule_group.a could not be destroyed");
}

fn came_back(step: &str, difference: &str) -> String {
    format!(
        "mon_policy.a: {step}...\nError: Provider produced inconsistent result after apply\n\nWhen applying changes to \
        mon_policy.a, provider \"p\" produced an unexpected new value: {difference}.\n"
    )
}

#[test]
fn a_result_comes_back_in_another_case() {
    tells(
        Case::paste(&came_back("Creating", r#".tier: was cty.StringVal("Gold"), but now cty.StringVal("GOLD")"#)),
        expect![[r#"
            inconsistent-result on mon_policy.a
            mon_policy.a came back other than planned (warning, certain)
            On mon_policy.a, tier was planned as "Gold" and came back as "GOLD": they differ only in case.
            The object exists, but is tainted, so the next plan will replace it.
            The error gives this.
            If you set tier, write it as the service returns it.
            To keep the object, untaint it.
            It is a fault of the provider: try a newer one, or report it there.
            resource "mon_policy" "a" {
              # ...
              tier = "GOLD"
            }

            terraform untaint mon_policy.a
        "#]],
    );
}

#[test]
fn a_result_says_how_it_differs_and_what_is_left() {
    let swapped = came_back("Modifying", r#".by[0]: was cty.StringVal("b"), but now cty.StringVal("a")"#);
    let listed = format!("resource \"mon_policy\" \"a\" {{\n  by = [\"b\", \"a\"]\n}}\n\n{swapped}");
    says(Case::paste(&listed), "inconsistent-result (certain)", "differ only in order. The update was made");
    assert!(!verdicts(Case::paste(&swapped))[0].contains("order"));
    let absent = came_back("Creating", "Root object was present, but now absent");
    says(Case::paste(&absent), "inconsistent-result (certain)", "not in the state, but may well exist");
    let vanished = came_back("Creating", ".by: element 1 has vanished");
    says(Case::paste(&vanished), "inconsistent-result (certain)", "without an element that was planned");
}

#[test]
fn a_returned_secret_is_not_shown() {
    let paste =
        came_back("Creating", r#".password: was cty.StringVal("canary-7f3a"), but now cty.StringVal("canary-9e1b")"#);
    let findings = Case::paste(&paste).findings();
    assert_eq!(findings.len(), 1);
    assert!(!shown(&findings[0]).contains("canary"));
}

#[test]
fn a_file_is_rewritten_during_the_apply() {
    tells(
        real("file"),
        expect![[r#"
        file-changed-during-apply on terraform_data.upload
        A file of terraform_data.upload changed during the apply (warning, certain)
        terraform_data.upload read a file during the plan with filemd5().
        Most likely local_file.build rewrote it during the apply, which then read it again and stopped.
        Terraform says that the function gave two results.
        Build the file before the plan, outside Terraform.
        Or use, in place of the file's hash, what local_file.build (main.tf:1) makes it from: a function does not wait for depends_on.
        For now, plan and apply again.
        > local_file.build runs during the apply, and may write the file [main.tf:1]
        * terraform_data.upload read the file with filemd5() during the plan [main.tf:5]
    "#]],
    );
}

#[test]
fn a_hash_that_changes_is_blamed_on_a_file_only_if_one_is_read() {
    let case = |etag: &str| {
        Case::paste(&format!(
            "resource \"store_object\" \"a\" {{\n  etag = {etag}\n}}\n\nError: Provider produced inconsistent final plan\n\n\
            When expanding the plan for store_object.a to include new values learned so far during apply, provider \"p\" \
            produced an invalid new value for .etag: was cty.StringVal(\"{}\"), but now cty.StringVal(\"{}\").\n",
            "0a".repeat(16),
            "1b".repeat(16)
        ))
    };
    says(case("filemd5(\"site.tgz\")"), "file-changed-during-apply (likely)", "with filemd5() for etag");
    says(case("md5(var.text)"), "inconsistent-result (certain)", "stopped before it applied this step");
}
