//! Naming the edit without the sources from before: old values that are worked out, and checked.

use expect_test::{Expect, expect};
use whyplan_model::Bundle;

use crate::sketch::{explained, with_sources};

pub fn causes(bundle: &Bundle) -> String {
    let explanation = explained(bundle);
    let lines = explanation.causes.iter().map(|cause| {
        let at = cause.at.first().and_then(|&span| bundle.documents.locate(span)).unwrap_or_default();
        let outside = cause.outside.map(|reason| format!(", {reason:?}")).unwrap_or_default();
        let (names, evidence) = (cause.names.join(" or "), cause.evidence.name());
        format!("{} | {names} at {at}, {evidence}{outside}, {} changes\n", cause.title, cause.changes.len())
    });
    let idle = explanation.idle_edits.iter().map(|edit| format!("idle: {}\n", edit.title));
    lines.chain(idle).chain(explanation.warnings.iter().map(|warning| format!("{warning}\n"))).collect()
}

fn check(hcl: &str, sketch: &str, expected: Expect) {
    expected.assert_eq(&causes(&with_sources(hcl, sketch)));
}

#[test]
fn an_old_value_is_read_out_of_what_is_computed_from_it() {
    check(
        r#"variable "net" { default = "10.21.0.0/16" }
        resource "x_subnet" "s" {
          count = 2
          cidr  = cidrsubnet(var.net, 8, count.index)
        }"#,
        r#"-/+ x_subnet.s[0] | cidr = "10.20.0.0/24" -> "10.21.0.0/24"!
        -/+ x_subnet.s[1] | cidr = "10.20.1.0/24" -> "10.21.1.0/24"!"#,
        expect![[r#"
            var.net: 10.20.0.0/16 → 10.21.0.0/16 | var.net at main.tf:1, replayed, 2 changes
        "#]],
    );
}

#[test]
fn an_unchanged_value_clears_a_variable() {
    check(
        r#"variable "env" { default = "prod" }
        resource "x_queue" "a" { name = var.env }
        resource "x_queue" "b" { name = var.env }"#,
        r#"~ x_queue.a | name = "test" -> "prod"
        = x_queue.b | name = "prod""#,
        expect![[r#"
            name changed on x_queue.a | x_queue.a.name at main.tf:2, inferred, 1 changes
        "#]],
    );
}

#[test]
fn a_key_and_the_entry_that_it_picks_are_rivals() {
    check(
        r#"variable "env" { default = "prod" }
        locals { sizes = { test = "small", prod = "large" } }
        resource "x_vm" "v" { size = local.sizes[var.env] }"#,
        r#"~ x_vm.v | size = "small" -> "large""#,
        expect![[r#"
            var.env: test → prod | var.env or local.sizes at main.tf:1, inferred, 1 changes
        "#]],
    );
}

#[test]
fn two_edits_in_one_string_are_two_causes() {
    check(
        r#"variable "team" { default = "web" }
        variable "env" { default = "prod" }
        resource "x_queue" "a" { name = var.team }
        resource "x_queue" "b" { name = var.env }
        resource "x_queue" "c" { name = sha1("${var.team}/${var.env}") }"#,
        r#"~ x_queue.a | name = "api" -> "web"
        ~ x_queue.b | name = "test" -> "prod"
        ~ x_queue.c | name = "c3bdcf3a5910235735112f2164179c2ec9273b9e" -> "ef2981e097a5d398391c69a50a14b1e0ecff5647""#,
        expect![[r#"
            var.team: api → web | var.team at main.tf:1, replayed, 2 changes
            var.env: test → prod | var.env at main.tf:2, replayed, 2 changes
        "#]],
    );
}

#[test]
fn an_item_that_a_list_loses_is_put_back_where_it_stood() {
    check(
        r#"locals { zones = ["north", "south"] }
        resource "x_net" "n" {
          count = length(local.zones)
          name  = "net-${local.zones[count.index]}"
        }"#,
        r#"= x_net.n[0] | name = "net-north"
        -/+ x_net.n[1] | name = "net-west" -> "net-south"!
        - x_net.n[2] delete_because_count_index | name = "net-south""#,
        expect![[r#"
            local.zones loses west | local.zones at main.tf:1, replayed, 2 changes
        "#]],
    );
}

#[test]
fn an_edit_beside_an_unknown_value_is_found() {
    check(
        r#"variable "port" { default = 9090 }
        resource "x_db" "d" { size = "large" }
        resource "x_app" "a" { url = "${x_db.d.host}:${var.port}" }"#,
        r#"-/+ x_db.d | size = "small" -> "large"! | host = "db-0123.example" -> ?
        ~ x_app.a | url = "db-0123.example:8080" -> ?"#,
        expect![[r#"
            x_db.d.size: small → large | x_db.d.size at main.tf:2, replayed, 2 changes
            var.port: 8080 → 9090 | var.port at main.tf:1, replayed, 1 changes
        "#]],
    );
}

#[test]
fn an_old_secret_is_not_told() {
    let text = causes(&with_sources(
        r#"variable "phrase" {
          sensitive = true
          default   = "new-harbour"
        }
        resource "x_app" "a" { motto = "say ${var.phrase}" }"#,
        r#"~ x_app.a | motto = "say old-lantern" -> "say new-harbour""#,
    ));
    assert!(text.starts_with("var.phrase changed |") && !text.contains("lantern"), "{text}");
}

#[test]
fn a_local_module_is_the_users_own_however_many_variables_it_leaves_unset() {
    let unused: String = (0..12).map(|at| format!("variable \"option{at}\" {{ default = null }}\n")).collect();
    check(
        &format!(
            r#"module "db" {{ source = "./db" }}
            # db/main.tf
            {unused}resource "x_db" "this" {{ engine = "v2" }}"#
        ),
        r#"~ module.db.x_db.this | engine = "v1" -> "v2""#,
        expect![[r#"
            module.db.x_db.this.engine: v1 → v2 | module.db.x_db.this.engine at db/main.tf:13, replayed, 1 changes
        "#]],
    );
}

#[test]
fn a_cause_counts_only_the_replacements_that_it_forces() {
    let bundle = with_sources(
        r#"resource "x_vm" "v" {
          image = "new"
          note  = "later"
        }"#,
        r#"-/+ x_vm.v | image = "old" -> "new"! | note = "sooner" -> "later""#,
    );
    let (plan, explanation) = (&bundle.plans[0], explained(&bundle));
    let actions: Vec<_> = explanation.causes.iter().map(|cause| cause.effects[0].action.name()).collect();
    assert_eq!(actions, ["replace", "update"]);
    let without =
        |cause| whyplan_explain::without(&bundle, plan, &explanation, &[whyplan_explain::Switch::Cause(cause)]);
    assert_eq!([without(0).updated.len(), without(0).stays.len(), without(1).stays.len()], [1, 0, 1]);
}

#[test]
fn an_argument_that_does_not_give_the_planned_value_proves_nothing() {
    let bundle = with_sources(
        r#"resource "x_net" "n" { name = "b" }
        resource "x_app" "a" { net = x_net.n.name }"#,
        r#"~ x_net.n | name = "a" -> "b"
        ~ x_app.a | net = "a" -> "something else""#,
    );
    let edges = explained(&bundle).edges;
    assert!(edges.len() == 1 && !edges[0].evidence.is_proven());
    let checked = whyplan_explain::reproduction(&bundle, &bundle.plans[0]);
    assert_eq!((checked.checked, checked.missed.len()), (2, 1));
}

#[test]
fn an_old_value_that_is_the_other_branch_blames_the_condition() {
    check(
        r#"variable "env" { default = "staging" }
        locals { is_live = contains(["prod", "staging"], var.env) }
        resource "x_log" "l" { days = local.is_live ? 365 : 14 }
        resource "x_key" "k" { days = local.is_live ? 30 : 7 }
        resource "x_ip" "i" { name = var.env }"#,
        r#"~ x_log.l | days = 14 -> 365
        ~ x_key.k | days = 7 -> 30
        = x_ip.i | name = "staging""#,
        expect![[r#"
            local.is_live changed | local.is_live at main.tf:2, inferred, 2 changes
        "#]],
    );
}

#[test]
fn old_values_that_are_another_row_of_a_table_blame_its_key() {
    check(
        r#"variable "apps" { default = { web = { size = "large" } } }
        locals { sizes = { small = { cpu = 1, disk = 10 }, large = { cpu = 8, disk = 50 } } }
        resource "x_vm" "v" {
          cpu  = local.sizes[var.apps.web.size].cpu
          disk = local.sizes[var.apps.web.size].disk
        }"#,
        "~ x_vm.v | cpu = 1 -> 8 | disk = 10 -> 50",
        expect![[r#"
            var.apps.web.size: small → large | var.apps at main.tf:1, replayed, 1 changes
        "#]],
    );
}

#[test]
fn each_of_thousands_of_edited_entries_is_replayed() {
    let entries: String = (0..4000).map(|at| format!("k{at} = {{ size = \"new{at}\" }}\n")).collect();
    let hcl = format!(
        "locals {{ all = {{\n{entries}}} }}\nresource \"x_vm\" \"v\" {{\nfor_each = local.all\nsize = each.value.size\n}}"
    );
    let sketch: Vec<_> = (0..4000).map(|at| format!(r#"~ x_vm.v["k{at}"] | size = "old{at}" -> "new{at}""#)).collect();
    let told = causes(&with_sources(&hcl, &sketch.join("\n")));
    assert_eq!(told.matches("replayed, 1 changes").count(), 4000, "{}", &told[told.len() - 200..]);
}
