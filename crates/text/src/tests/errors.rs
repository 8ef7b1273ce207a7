use expect_test::expect;

use super::{check, check_values};

#[test]
fn an_inconsistent_plan_gives_its_path_and_both_values() {
    check_values(
        r#"
vault_secret.pass: Modifying... [id=secrets/pass/v1]
vault_secret.pass: Modifications complete after 2s [id=secrets/pass/v2]
â•·
â”‚ Error: Provider produced inconsistent final plan
â”‚
â”‚ When expanding the plan for module.site.web_app.main to include new
â”‚ values learned so far during apply, provider "example/web" produced an invalid new value for
â”‚ .settings[0].env["DB:Pass"]: was cty.StringVal("secrets/pass/v1"), but now
â”‚ cty.StringVal("secrets/pass/v2").
â•µ
"#,
        expect![[r#"
            paste (partial)
              update vault_secret.pass, implied
                - {id: 'secrets/pass/v1'}
                + {id: 'secrets/pass/v2'}
              no-op module.site.web_app.main, implied
                - null
                + null
              error at [module.site.web_app.main]: settings[0].env["DB:Pass"] was 'secrets/pass/v1', is 'secrets/pass/v2'
        "#]],
    );
}

#[test]
fn a_cycle_is_pinned_to_the_resources_among_its_members() {
    check(
        r#"
Error: Cycle: module.a.net_group.x (destroy), module.a.var.peer (expand), provider["example/net"],
module.b.output.id, net_group.y["a b"], local.ids, module.a.net_group.x, module.b (close)
"#,
        expect![[r#"
            paste (partial) (errored)
              no-op module.a.net_group.x, implied
              no-op net_group.y["a b"], implied
              error at [module.a.net_group.x, net_group.y["a b"]]: Cycle
        "#]],
    );
}

#[test]
fn prevent_destroy_names_its_resource() {
    check(
        r#"
Error: Instance cannot be destroyed

  on main.tf line 9:
   9: resource "sql_db" "main" {

Resource module.data.sql_db.main has lifecycle.prevent_destroy set, but the
plan calls for this resource to be destroyed.

Why does it want that?
"#,
        expect![[r#"
            paste (partial) (errored)
              no-op module.data.sql_db.main, implied
              error at [module.data.sql_db.main]: PreventDestroy
        "#]],
    );
}

#[test]
fn a_line_of_source_points_at_the_instance_that_did_not_finish() {
    check(
        r#"
  # module.app.net_host.web["a"] will be created
  # module.app.net_host.web["b"] will be created
Plan: 2 to add, 0 to change, 0 to destroy.

module.app.net_host.web["a"]: Creating...
module.app.net_host.web["b"]: Creating...
module.app.net_host.web["a"]: Creation complete after 1s [id=h-1]

Error: creating host: 409 Conflict

  on app/main.tf line 3, in resource "net_host" "web":
   3: resource "net_host" "web" {

I then tried once more.
Error: Process completed with exit code 1.
"#,
        expect![[r#"
            paste (partial)
              create module.app.net_host.web["a"]
              create module.app.net_host.web["b"]
              error at [module.app.net_host.web["b"]]: creating host: 409 Conflict
        "#]],
    );
}

#[test]
fn an_inner_bullet_takes_the_module_of_the_outer() {
    check(
        r#"
Error: Error applying plan:

2 error(s) occurred:

* module.vault.vault_cert.web (destroy): 1 error(s) occurred:

* vault_cert.web: Error deleting: 403 -- Original Error: denied
• net_host.app.1: timeout
"#,
        expect![[r#"
            paste (partial)
              delete module.vault.vault_cert.web, implied
              no-op net_host.app[1], implied
              error at [module.vault.vault_cert.web]: Error deleting: 403 -- Original Error: denied
              error at [net_host.app[1]]: timeout
        "#]],
    );
}

#[test]
fn an_error_goes_to_the_plan_that_changes_its_resource() {
    check(
        r#"
  # net_host.web will be created
Plan: 1 to add, 0 to change, 0 to destroy.
  # net_vpc.main will be created
Plan: 1 to add, 0 to change, 0 to destroy.

The first one fails:
│ Error: no room
│
│   with net_host.web,
│   on main.tf line 1, in resource "net_host" "web":
│
│ The zone is full.
"#,
        expect![[r#"
            paste, plan 1 (partial)
              create net_host.web
              error at [net_host.web]: no room | The zone is full.
            paste, plan 2 (partial)
              create net_vpc.main
        "#]],
    );
}

#[test]
fn a_debug_log_tells_what_was_applied_and_what_failed() {
    check(
        r#"
2026-01-05T10:00:00.000Z [INFO]  Terraform version: 1.10.5
2026-01-05T10:00:01.000Z [DEBUG] net_disk.a: applying the planned Delete change
2026-01-05T10:00:02.000Z [DEBUG] net_disk.a: applying the planned Create change
2026-01-05T10:00:03.000Z [DEBUG] net_host.b["x"]: applying the planned Update change
2026-01-05T10:00:04.000Z [ERROR] vertex "net_host.b[\"x\"]" error: no room
2026-01-05T10:00:04.000Z [ERROR] vertex "net_host.b (expand)" error: no room
"#,
        expect![[r#"
            paste (partial)
              replace (DestroyFirst) net_disk.a, implied
              update net_host.b["x"], implied
              error at [net_host.b["x"]]: no room
        "#]],
    );
}

#[test]
fn a_printed_error_takes_its_address_from_the_log() {
    check(
        r#"
2026/01/05 10:00:04 [ERROR] vertex "net_host.b (destroy)" error: deleting host: locked
╷
│ Error: deleting host: locked
╵
"#,
        expect![[r#"
            paste (partial)
              delete net_host.b, implied
              error at [net_host.b]: deleting host: locked
        "#]],
    );
}

#[test]
fn a_copy_may_start_anywhere_in_the_first_line() {
    let first = "2026-01-05T10:00:00.123Z │ Error: creating host: quota exceeded\n";
    let rest = "2026-01-05T10:00:00.124Z │ \tstatus code: 400\n2026-01-05T10:00:00.125Z │ \n\
        2026-01-05T10:00:00.126Z │   with module.a.net_host.web,\n\
        2026-01-05T10:00:00.127Z │   on a/main.tf line 3, in resource \"net_host\" \"web\":\n";
    for (start, _) in first.char_indices().take_while(|(start, _)| *start <= first.find("host").unwrap()) {
        let (plans, _) = super::read(&[&first[start..], rest].concat());
        let error = plans.first().and_then(|plan| plan.errors.first()).unwrap_or_else(|| panic!("{start}"));
        assert!(error.summary.ends_with("host: quota exceeded status code: 400"), "{start}: {}", error.summary);
        assert_eq!(error.addresses[0].as_str(), "module.a.net_host.web");
    }
}

#[test]
fn a_warning_is_no_clipped_error() {
    check(
        "Warning: Argument is old\n\n  with net_host.web,\n  on main.tf line 3, in resource \"net_host\" \"web\":\n",
        expect![[""]],
    );
}

#[test]
fn a_clipped_marker_does_not_make_a_replacement_new() {
    check(
        r#"
+ resource "net_host" "a" {
      ~ zone = "a" -> "b" # forces replacement
    }
- resource "net_host" "b" {
      ~ id = "h-1" -> (known after apply)
    }
+ resource "net_host" "c" {
      + id = (known after apply)
    }
"#,
        expect![[r#"
            paste (partial)
              replace (DestroyFirst) net_host.a, CannotUpdate, forced by zone
              replace (CreateFirst) net_host.b
              create net_host.c
        "#]],
    );
}

#[test]
fn an_error_is_read_without_its_heading_its_bullet_or_a_place() {
    let pastes = [
        "When expanding the plan for\nnet_host.a to include new values, provider \"x\" produced an invalid new value.",
        "net_host.b: Error finding zone: HTTP status 400",
        "╷\n│ Error: Provider produced invalid plan\n│\n│ Provider \"x\" planned an invalid\n│ value for net_host.c[2].tags: planned value.\n╵",
        "╷\n│ Error: Plugin did not respond\n╵",
    ];
    let subjects = |paste| {
        let plan = super::read(paste).0.remove(0);
        assert_eq!(plan.errors.len(), 1, "{paste}");
        plan.instances.iter().map(|it| it.address.to_string()).collect::<String>()
    };
    assert_eq!(pastes.map(subjects), ["net_host.a", "net_host.b", "net_host.c[2]", ""]);
}
