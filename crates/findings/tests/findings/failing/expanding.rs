use expect_test::expect;

use super::{output_of, real, says, sources_of, tells};
use crate::case::Case;

const RULE: &str = "unknown-expansion";

#[test]
fn a_set_of_new_ids_is_traced_through_two_modules() {
    tells(real("keys"), expect![[""]]);
}

#[test]
fn a_test_of_a_new_id_gets_a_boolean_input() {
    tells(real("count"), expect![[""]]);
}

#[test]
fn a_module_call_is_named_by_its_whole_path() {
    tells(real("call"), expect![[""]]);
}

#[test]
fn the_error_alone_gives_what_its_line_reads() {
    tells(output_of("keys"), expect![[""]]);
    says(output_of("call"), "unknown-expansion (certain)", "The for_each of module.zone reads var.zones");
}

#[test]
fn an_error_without_its_plan_is_put_in_its_module() {
    let error = "Error: Invalid count argument\n\n  on app/queue/main.tf line 10, in resource \"terraform_data\" \"grant\":\n  \
        10:   count = local.is_encrypted ? 1 : 0\n\nThe \"count\" value depends on resource attributes that cannot be determined\n";
    let cause = "module.app.module.queue.terraform_data.grant depends on module.keys.terraform_data.key.id";
    says(sources_of("count").file("error.txt", error), "unknown-expansion (likely)", cause);
}

#[test]
fn sources_alone_foretell_it() {
    for (folder, attribute) in [("keys", "subnet_a.id"), ("count", "key.id"), ("call", "zones.output")] {
        says(sources_of(folder), "unknown-expansion (likely)", attribute);
    }
}

#[test]
fn a_list_that_is_written_out_gets_named_keys() {
    let source = r#"
        resource "terraform_data" "loader" {}
        locals { readers = ["staff", "user/${terraform_data.loader.id}"] }
        resource "terraform_data" "grant" {
          for_each = toset(local.readers)
          input    = each.key
        }"#;
    tells(Case::default().file("main.tf", source), expect![[""]]);
}

#[test]
fn what_terraform_can_expand_is_no_finding() {
    for repeat in [
        "for_each = { a = terraform_data.net[0].id }",
        "count = length(terraform_data.net[*].id)",
        "for_each = toset(terraform_data.net[*].input)",
        "for_each = local.both.known",
        "for_each = merge(var.unset, { a = terraform_data.net[0].id })",
        "for_each = toset(data.example_zones.all.names)",
        "count = false ? length(terraform_data.net[0].id) : 0",
    ] {
        let source = format!(
            r#"
            variable "unset" {{}}
            data "example_zones" "all" {{}}
            locals {{ both = {{ known = {{ a = 1 }}, unknown = terraform_data.net[0].id }} }}
            resource "terraform_data" "net" {{
              count = 2
              input = "net-${{count.index}}"
            }}
            resource "terraform_data" "user" {{ {repeat} }}"#
        );
        Case::default().file("main.tf", &source).stays_quiet(RULE);
    }
}

#[test]
fn a_fix_quotes_no_secret() {
    let source = r#"
        resource "terraform_data" "a" {}
        resource "terraform_data" "b" { for_each = toset(["postgres://app:canary-7f3a9@db/x", terraform_data.a.id]) }"#;
    let findings = Case::default().file("main.tf", source).findings();
    assert_eq!(findings.len(), 1);
    assert!(!crate::case::shown(&findings[0]).contains("canary"));
}
