//! Naming the edit with the sources from before.

use expect_test::{Expect, expect};

use crate::replay::causes;
use crate::sketch::with_base;

fn check(before: &str, after: &str, sketch: &str, expected: Expect) {
    expected.assert_eq(&causes(&with_base(before, after, sketch)));
}

#[test]
fn formatting_is_no_edit_and_an_unused_entry_is_idle() {
    check(
        r#"locals { sizes = { small = 1, large = 8 } }
        resource "x_vm" "v" { size = local.sizes.small }"#,
        r#"# Sizes
        locals {
          sizes = {
            "large" = 16
            small   = (2)
          }
        }
        resource "x_vm" "v" { size = "${local.sizes.small}" }"#,
        "~ x_vm.v | size = 1 -> 2",
        expect![[r#"
            local.sizes.small: 1 → 2 | local.sizes at main.tf:5, proven, 1 changes
            idle: local.sizes.large: 8 → 16
        "#]],
    );
}

#[test]
fn an_edit_that_is_read_but_makes_no_difference_is_no_cause() {
    let hcl = |least, name| {
        format!(
            r#"locals {{ least = {least} }}
            locals {{ name = "{name}" }}
            resource "x_vm" "v" {{ label = "${{local.name}}-${{max(local.least, 5)}}" }}"#
        )
    };
    check(
        &hcl(1, "a"),
        &hcl(2, "b"),
        r#"~ x_vm.v | label = "a-5" -> "b-5""#,
        expect![[r#"
        local.name: a → b | local.name at main.tf:2, proven, 1 changes
        idle: local.least: 1 → 2
    "#]],
    );
}

#[test]
fn what_no_edit_explains_stands_apart() {
    let hcl =
        |size| format!("resource \"x_vm\" \"v\" {{ size = {size} }}\nresource \"x_ip\" \"i\" {{ note = \"merged\" }}");
    let sketch = r#"~ x_vm.v | size = 1 -> 2
        ~ x_ip.i | note = "applied" -> "merged""#;
    check(
        &hcl(1),
        &hcl(2),
        sketch,
        expect![[r#"
        x_vm.v.size: 1 → 2 | x_vm.v.size at main.tf:1, proven, 1 changes
        x_ip.i.note: applied → merged | x_ip.i.note at main.tf:2, replayed, Unapplied, 1 changes
    "#]],
    );
}

#[test]
fn a_rewritten_expression_and_a_removed_argument_are_placed() {
    check(
        r#"variable "a" { default = "x" }
        resource "x_vm" "v" {
          note = "old"
          name = var.a
        }"#,
        r#"variable "a" { default = "x" }
        resource "x_vm" "v" {
          name = upper(var.a)
        }"#,
        r#"~ x_vm.v | name = "x" -> "X" | note = "old" -> null"#,
        expect![[r#"
            x_vm.v.name changed | x_vm.v.name at main.tf:3, proven, 1 changes
            x_vm.v.note is no longer set | x_vm.v.note at main.tf:3, proven, 1 changes
        "#]],
    );
}

#[test]
fn a_module_of_another_version_is_one_cause_though_it_is_not_at_hand() {
    let hcl = |version| {
        format!("module \"db\" {{\n source = \"acme/db/x\"\n version = \"{version}\"\n}}\nresource \"x_ip\" \"i\" {{}}")
    };
    let sketch = r#"~ module.db.x_db.this | engine = "a" -> "b"
        + module.db.x_log.this | id = ?
        = x_ip.i | id = "1""#;
    check(
        &hcl("1.0.0"),
        &hcl("2.0.0"),
        sketch,
        expect![[r#"
        module.db: version 1.0.0 → 2.0.0 | module.db at main.tf:3, proven, 2 changes
    "#]],
    );
}

#[test]
fn sources_that_do_not_give_the_old_values_are_not_believed() {
    let hcl = |name| format!("resource \"x_vm\" \"v\" {{ name = \"{name}\" }}");
    check(
        &hcl("elsewhere"),
        &hcl("new"),
        r#"~ x_vm.v | name = "old" -> "new""#,
        expect![[r#"
        x_vm.v.name: old → new | x_vm.v.name at main.tf:1, replayed, 1 changes
        The sources from before do not fit : they do not give the values that the resources have now. It is explained without them.
    "#]],
    );
}

#[test]
fn of_many_edits_behind_one_for_each_an_instance_comes_from_its_own() {
    let hcl = |first, second| {
        format!(
            r#"locals {{ admins = [{first}] }}
            locals {{ guests = [{second}] }}
            resource "x_user" "u" {{ for_each = {{ for name in concat(local.admins, local.guests) : name => true }} }}"#
        )
    };
    check(
        &hcl(r#""ann""#, r#""bob""#),
        &hcl(r#""ann", "cy""#, r#""bob", "di", "ed""#),
        r#"+ x_user.u["cy"]
        + x_user.u["di"]
        + x_user.u["ed"]"#,
        expect![[r#"
            local.guests gains di and ed | local.guests at main.tf:2, proven, 2 changes
            local.admins gains cy | local.admins at main.tf:1, proven, 1 changes
        "#]],
    );
}

#[test]
fn a_map_that_is_planned_wholly_unknown_for_one_entry_comes_back_whole() {
    let hcl = |range| {
        format!(
            r#"resource "x_net" "n" {{ range = "{range}" }}
            resource "x_job" "j" {{ settings = {{ mode = "fast", net = x_net.n.id }} }}"#
        )
    };
    let sketch = r#"-/+ x_net.n | range = "a" -> "b"! | id = "net-0a1b2c3d" -> ?
        ~ x_job.j | settings = {"mode":"fast","net":"net-0a1b2c3d"} -> ?"#;
    let (bundle, old) = (with_base(&hcl("a"), &hcl("b"), sketch), crate::sketch::with_sources(&hcl("a"), ""));
    let proposal = whyplan_model::Proposal {
        config: old.plans[0].config.clone().unwrap(),
        variables: Default::default(),
        replace: Vec::new(),
    };
    assert_eq!(whyplan_plan::predict(&bundle, &bundle.plans[0], &proposal).changes().count(), 0);
}

#[test]
fn an_item_that_goes_is_not_blamed_on_an_edit_of_the_list_that_it_stood_in() {
    let hcl = |names, skipped| {
        format!(
            r#"locals {{ names = [{names}] }}
            locals {{ skipped = [{skipped}] }}
            resource "x_user" "u" {{ for_each = setsubtract(local.names, local.skipped) }}"#
        )
    };
    let sketch = r#"- x_user.u["a"] | id = "a" -> null
        + x_user.u["c"]"#;
    let told = causes(&with_base(&hcl(r#""a""#, ""), &hcl(r#""a", "c""#, r#""a""#), sketch));
    let expected = [
        "local.skipped gains a | local.skipped at main.tf:2, proven, 1 changes",
        "local.names gains c | local.names at main.tf:1, proven, 1 changes",
    ];
    assert_eq!(told.lines().collect::<Vec<_>>(), expected);
}
