//! Why a read is put off.

use expect_test::expect;
use whyplan_explain::{Switch, without};

use crate::sketch::{explained, id, told, with_sources};

const MODULE_WAITS: &str = r#"
    resource "x_group" "g" { tags = { team = "b" } }
    resource "x_log" "l" { group = x_group.g.name }
    resource "x_queue" "unrelated" { size = 2 }
    module "app" {
      source     = "./app"
      depends_on = [x_log.l]
    }
    # app/main.tf
    data "x_account" "me" {}
    resource "x_role" "r" { name = "r-${data.x_account.me.id}" }"#;

const MODULE_CHANGES: &str = r#"
    ~   x_group.g | name = "g" | tags.team = "a" -> "b"
    =   x_log.l | group = "g"
    ~   x_queue.unrelated | size = 1 -> 2
    <=  module.app.data.x_account.me read_because_dependency_pending | id = ?
    -/+ module.app.x_role.r | name = "r-1" -> ?!"#;

#[test]
fn depends_on_a_module_call_waits_for_all_that_is_upstream() {
    expect![[r#"
        x_group.g: itself
        x_queue.unrelated: itself
        module.app.data.x_account.me: x_group.g
          x_group.g > module.app > depends_on (deferral, Proven)
        module.app.x_role.r: x_group.g
          module.app.data.x_account.me id > name (replacement, Proven)
    "#]]
    .assert_eq(&told(&with_sources(MODULE_WAITS, MODULE_CHANGES)));
}

#[test]
fn a_direct_reference_waits_but_one_through_a_local_does_not() {
    let hcl = r#"
        resource "x_vault" "direct" { tags = "b" }
        resource "x_vault" "indirect" { tags = "c" }
        locals { group = x_vault.indirect.name }
        data "x_secret" "s" {
          vault = x_vault.direct.name
          group = local.group
        }"#;
    let sketch = r#"
        ~  x_vault.direct | name = "one" | tags = "a" -> "b"
        ~  x_vault.indirect | name = "two" | tags = "a" -> "c"
        <= data.x_secret.s read_because_dependency_pending | vault = "one" | group = "two" | value = ?"#;
    expect![[r#"
        x_vault.direct: itself
        x_vault.indirect: itself
        data.x_secret.s: x_vault.direct
          x_vault.direct > vault (deferral, Proven)
    "#]]
    .assert_eq(&told(&with_sources(hcl, sketch)));
}

#[test]
fn a_sibling_instance_of_the_module_does_not_count() {
    let hcl = r#"
        module "m" {
          source = "./m"
          count  = 2
        }
        # m/main.tf
        resource "x_file" "f" { text = "b" }
        data "x_file" "f" { depends_on = [x_file.f] }"#;
    let sketch = r#"
        ~  module.m[0].x_file.f | text = "a" -> "b"
        ~  module.m[1].x_file.f | text = "c" -> "b"
        <= module.m[0].data.x_file.f | hash = ?
        <= module.m[1].data.x_file.f | hash = ?"#;
    assert!(told(&with_sources(hcl, sketch)).contains("module.m[1].data.x_file.f: module.m[1].x_file.f\n"));
}

#[test]
fn without_the_link_its_effects_go_but_its_cause_stays() {
    let bundle = with_sources(MODULE_WAITS, MODULE_CHANGES);
    let (plan, explanation) = (&bundle.plans[0], explained(&bundle));
    let [group, read, role] =
        ["x_group.g", "module.app.data.x_account.me", "module.app.x_role.r"].map(|it| id(&bundle, it));
    let link = Switch::Edge(explanation.story(read).incoming[0]);
    assert_eq!(without(&bundle, plan, &explanation, &[link]).gone, [read, role]);
    assert_eq!(without(&bundle, plan, &explanation, &[Switch::Cause(0)]).gone, [group, read, role]);
}
