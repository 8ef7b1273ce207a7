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
              no-op module.vault.vault_cert.web, implied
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
