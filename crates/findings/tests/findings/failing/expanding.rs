use expect_test::expect;
use whyplan_findings::RuleId;

use super::{output_of, real, says, sources_of, tells};
use crate::case::Case;

const RULE: RuleId = RuleId::UnknownExpansion;

#[test]
fn a_set_of_new_ids_is_traced_through_two_modules() {
    tells(
        real("keys"),
        expect![[r#"
        unknown-expansion on module.app.module.storage.terraform_data.mount
        The for_each of module.app.module.storage.terraform_data.mount is unknown until apply (warning, certain)
        The for_each of module.app.module.storage.terraform_data.mount depends on terraform_data.subnet_a.id and terraform_data.subnet_b.id, through local.subnet_ids, module.app.var.subnet_ids and module.app.module.storage.var.subnets.
        Those are known only after apply.
        Terraform must know the keys during the plan, since they name the instances.
        Terraform reports it, and the plan has that attribute as unknown.
        Give it a map whose keys are written in the configuration, and keep what is unknown in the values.
        Positions will do for keys; names are safer, if the list can be made a map where it is written.
        Instances that exist elsewhere then need moved blocks.
        Or run terraform apply -target=terraform_data.subnet_a -target=terraform_data.subnet_b first, in each new environment.
        # In module.app.module.storage:
        resource "terraform_data" "mount" {
          # ...
        - for_each = toset(var.subnets)
        + for_each = { for index, value in var.subnets : index => value }
        }
        > terraform_data.subnet_a.id is unknown until it is created [main.tf:1]
        > local.subnet_ids reads terraform_data.subnet_a.id [main.tf:10]
        > module.app.var.subnet_ids is given local.subnet_ids [main.tf:15]
        > module.app.module.storage.var.subnets is given module.app.var.subnet_ids [app/main.tf:7]
        * module.app.module.storage.terraform_data.mount reads module.app.module.storage.var.subnets in for_each [app/storage/main.tf:6]
    "#]],
    );
}

#[test]
fn a_test_of_a_new_id_gets_a_boolean_input() {
    tells(
        real("count"),
        expect![[r#"
        unknown-expansion on module.app.module.queue.terraform_data.grant
        The count of module.app.module.queue.terraform_data.grant is unknown until apply (warning, certain)
        The count of module.app.module.queue.terraform_data.grant depends on module.keys.terraform_data.key.id, through module.keys.output.id, module.app.var.key_id, module.app.module.queue.var.key_id and module.app.module.queue.local.is_encrypted.
        That is known only after apply.
        Terraform must know during the plan how many instances there are.
        Terraform reports it, and the plan has that attribute as unknown.
        Say outright whether it is wanted, with a boolean input, rather than testing a value that is unknown.
        Or run terraform apply -target=module.keys.terraform_data.key first, in each new environment.
        # In module.app.module.queue:
        resource "terraform_data" "grant" {
          # ...
        - count = local.is_encrypted ? 1 : 0
        + count = var.create_grant ? 1 : 0
        }

        # In module.app.module.queue:
        + variable "create_grant" {
        +   type = bool
        + }

        # In module.app:
        module "queue" {
          # ...
        + create_grant = var.create_grant
        }

        # In module.app:
        + variable "create_grant" {
        +   type = bool
        + }

        module "app" {
          # ...
        + create_grant = true
        }
        > module.keys.terraform_data.key.id is unknown until it is created [keys/main.tf:1]
        > module.keys.output.id reads module.keys.terraform_data.key.id [keys/main.tf:6]
        > module.app.var.key_id is given module.keys.output.id [main.tf:7]
        > module.app.module.queue.var.key_id is given module.app.var.key_id [app/main.tf:8]
        > module.app.module.queue.local.is_encrypted reads module.app.module.queue.var.key_id [app/queue/main.tf:6]
        * module.app.module.queue.terraform_data.grant reads module.app.module.queue.local.is_encrypted in count [app/queue/main.tf:10]
    "#]],
    );
}

#[test]
fn a_module_call_is_named_by_its_whole_path() {
    tells(
        real("call"),
        expect![[r#"
        unknown-expansion on module.app.module.zone
        The for_each of module.app.module.zone is unknown until apply (warning, certain)
        The for_each of module.app.module.zone depends on terraform_data.zones.output, through module.app.var.zones.
        That is known only after apply.
        Terraform must know the keys during the plan, since they name the instances.
        Terraform reports it, and the plan has that attribute as unknown.
        Give it a map whose keys are written in the configuration, and keep what is unknown in the values.
        Or apply what it depends on first, in each new environment.
        terraform apply -target=terraform_data.zones
        > terraform_data.zones.output is unknown until it is created [main.tf:1]
        > module.app.var.zones is given terraform_data.zones.output [main.tf:7]
        * module.app.module.zone reads module.app.var.zones in for_each [app/main.tf:5]
    "#]],
    );
}

#[test]
fn the_error_alone_gives_what_its_line_reads() {
    tells(
        output_of("keys"),
        expect![[r#"
        unknown-expansion on terraform_data.mount
        The for_each of terraform_data.mount is unknown until apply (warning, certain)
        The for_each of terraform_data.mount reads var.subnets, and through that something which is known only after apply.
        Terraform must know the keys during the plan, since they name the instances.
        Terraform reports it.
        The sources would show which resource attribute it is.
        Give it a map whose keys are written in the configuration, and keep what is unknown in the values.
        Or apply what it depends on first, with -target.
        - for_each = toset(var.subnets)
        + for_each = { for index, value in var.subnets : index => value }
    "#]],
    );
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
    tells(
        Case::default().file("main.tf", source),
        expect![[r#"
        unknown-expansion on terraform_data.grant
        The for_each of terraform_data.grant is unknown until apply (note, likely)
        The for_each of terraform_data.grant depends on terraform_data.loader.id, through local.readers.
        That is known only after apply.
        Terraform must know the keys during the plan, since they name the instances.
        The first plan of a new environment will stop there.
        The block does not set that attribute, so it is taken to come from the service.
        Where the resource exists, plans work.
        Give it a map whose keys are written in the configuration, and keep what is unknown in the values.
        Write each.value where the block has each.key.
        Instances that exist elsewhere then need moved blocks.
        Or run terraform apply -target=terraform_data.loader first, in each new environment.
        resource "terraform_data" "grant" {
          # ...
        - for_each = toset(local.readers)
        + for_each = {
        +   "staff" = "staff"
        +   "loader" = "user/${terraform_data.loader.id}"
        + }
        + <each.value wherever each.key stands>
        }
        > terraform_data.loader.id is unknown whenever it is new or replaced [main.tf:2]
        > local.readers reads terraform_data.loader.id [main.tf:3]
        * terraform_data.grant reads local.readers in for_each [main.tf:5]
    "#]],
    );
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
