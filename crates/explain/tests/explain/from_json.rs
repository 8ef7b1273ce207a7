//! Causes from the flat reference lists of plan JSON.

use expect_test::expect;
use whyplan_model::{Address, Path};

use crate::sketch::{as_json, explained, told};

#[test]
fn one_map_can_hold_an_edit_and_an_upstream_id() {
    let hcl = r#"
        resource "x_net" "n" { cidr = "b" }
        resource "x_app" "both" { settings = { net = x_net.n.id, size = "large" } }
        resource "x_app" "decoy" { settings = { tier = x_net.n.tier, size = "large" } }"#;
    let sketch = r#"
        -/+ x_net.n | cidr = "a" -> "b"! | id = "net-00000001" -> ? | tier = "web"
        ~   x_app.both | settings.net = "net-00000001" -> ? | settings.size = "small" -> "large"
        ~   x_app.decoy | settings.tier = "web" | settings.size = "small" -> "large""#;
    expect![[r#"
        x_net.n: itself
        x_app.both: x_net.n, itself
          x_net.n id > settings.net (unknown, Proven)
        x_app.decoy: itself
    "#]]
    .assert_eq(&told(&as_json(hcl, sketch)));
}

#[test]
fn a_lost_index_is_recovered_by_value_or_else_by_key() {
    let hcl = r#"
        resource "x_net" "n" { count = 2 }
        resource "x_app" "crossed" {
          count = 2
          net   = x_net.n[1 - count.index].id
        }
        resource "x_app" "scrambled" {
          count = 2
          net   = uuidv5("dns", x_net.n[count.index].id)
        }"#;
    let sketch = r#"
        -/+ x_net.n[0] replace_because_tainted | id = "net-00000000" -> ?
        -/+ x_net.n[1] replace_by_request | id = "net-00000001" -> ?
        ~   x_app.crossed[0] | net = "net-00000001" -> ?
        ~   x_app.crossed[1] | net = "net-00000000" -> ?
        ~   x_app.scrambled[0] | net = "5f1c09a2" -> ?
        ~   x_app.scrambled[1] | net = "77d0b3e4" -> ?"#;
    expect![[r#"
        x_net.n[0]: itself
        x_net.n[1]: itself
        x_app.crossed[0]: x_net.n[1]
          x_net.n[1] id > net (unknown, MatchingValue)
        x_app.crossed[1]: x_net.n[0]
          x_net.n[0] id > net (unknown, MatchingValue)
        x_app.scrambled[0]: x_net.n[0]
          x_net.n[0] id > net (unknown, Reference)
        x_app.scrambled[1]: x_net.n[1]
          x_net.n[1] id > net (unknown, Reference)
    "#]]
    .assert_eq(&told(&as_json(hcl, sketch)));
}

#[test]
fn a_hidden_local_is_bridged_by_parts_digests_and_names() {
    let hcl = r#"
        resource "x_net" "edge" { cidr = "b" }
        resource "x_key" "signing" { size = 2 }
        locals {
          one         = "acme/${x_net.edge.id}"
          two         = md5(x_net.edge.id)
          three       = base64encode(x_key.signing.id)
          signing_key = uuidv5("dns", x_key.signing.id)
        }
        resource "x_app" "part" { value = local.one }
        resource "x_app" "digest" { value = local.two }
        resource "x_app" "encoded" { value = local.three }
        resource "x_app" "named" {
          value      = local.signing_key
          depends_on = [x_net.edge]
        }"#;
    let sketch = r#"
        -/+ x_net.edge | cidr = "a" -> "b"! | id = "net-00000001" -> ?
        -/+ x_key.signing | size = 1 -> 2! | id = "key-00000001" -> ?
        ~   x_app.part | value = "acme/NET-00000001" -> ?
        ~   x_app.digest | value = "2a6e619344b5733cbf9f00d35ccc428f" -> ?
        ~   x_app.encoded | value = "a2V5LTAwMDAwMDAx" -> ?
        ~   x_app.named | value = "5f1c09a2" -> ?"#;
    expect![[r#"
        x_net.edge: itself
        x_key.signing: itself
        x_app.part: x_net.edge
          x_net.edge id > local.one > value (unknown, MatchingValue)
        x_app.digest: x_net.edge
          x_net.edge id > local.two > value (unknown, MatchingValue)
        x_app.encoded: x_key.signing
          x_key.signing id > local.three > value (unknown, MatchingValue)
        x_app.named: x_key.signing
          x_key.signing id > local.signing_key > value (unknown, Hint)
    "#]]
    .assert_eq(&told(&as_json(hcl, sketch)));
}

#[test]
fn a_branch_that_is_not_taken_is_no_cause() {
    let hcl = r#"
        variable "blue" {}
        resource "x_net" "blue" { cidr = "b" }
        resource "x_net" "green" { cidr = "b" }
        resource "x_app" "a" { net = var.blue ? x_net.blue.id : x_net.green.id }"#;
    let sketch = r#"
        -/+ x_net.blue | cidr = "a" -> "b"! | id = "net-00000001" -> ?
        -/+ x_net.green | cidr = "c" -> "b"! | id = "net-00000002" -> ?
        ~   x_app.a | net = "net-00000001" -> ?"#;
    assert!(told(&as_json(hcl, sketch)).contains("x_app.a: x_net.blue\n"));
}

#[test]
fn dynamic_blocks_and_triggers_are_inferred_from_the_state() {
    let hcl = r#"
        resource "x_net" "n" { cidr = "b" }
        resource "x_key" "k" { size = 2 }
        resource "x_wall" "w" {
          dynamic "rule" {
            for_each = [1]
            content { source = x_net.n.id }
          }
        }
        resource "x_job" "clear" {
          depends_on = [x_net.n]
          lifecycle { replace_triggered_by = [x_key.k] }
        }
        resource "x_job" "unclear" {
          depends_on = [x_net.n, x_key.k]
          lifecycle { replace_triggered_by = [x_key.k] }
        }"#;
    let sketch = r#"
        -/+ x_net.n | cidr = "a" -> "b"! | id = "net-00000001" -> ?
        ~   x_key.k | size = 1 -> 2
        ~   x_wall.w | rule[0].source = "net-00000001" -> ?
        -/+ x_job.clear replace_by_triggers | id = "j1" -> ?
        -/+ x_job.unclear replace_by_triggers | id = "j2" -> ?"#;
    expect![[r#"
        x_net.n: itself
        x_key.k: itself
        x_wall.w: x_net.n
          x_net.n id > rule[0].source (unknown, MatchingValue)
        x_job.clear: x_key.k
          x_key.k > replace_triggered_by (trigger, Hint)
        x_job.unclear: x_net.n
          x_net.n > replace_triggered_by (trigger, Hint)
          ? No plan records which trigger fired. The candidates are x_net.n and x_key.k. Add the saved plan or the .tf files to settle it.
    "#]].assert_eq(&told(&as_json(hcl, sketch)));
}

#[test]
fn what_the_provider_resets_in_a_replacement_is_no_edit() {
    let hcl = r#"
        resource "x_net" "n" { cidr = "b" }
        resource "x_vm" "v" { net = x_net.n.id }"#;
    let sketch = r#"
        -/+ x_net.n | cidr = "a" -> "b"! | id = "net-00000001" -> ?
        -/+ x_vm.v | net = "net-00000001" -> ?! | tags = {} -> null | credit = [{"mode": "a"}] -> [] | zone = "a" -> ?"#;
    assert!(told(&as_json(hcl, sketch)).contains("x_vm.v: x_net.n\n"));
}

#[test]
fn two_readers_of_one_edit_are_not_taken_to_read_each_other() {
    let hcl = r#"
        locals { tags = { team = "platform-team-b" } }
        resource "x_ip" "i" {
          count = 1
          tags  = local.tags
        }
        resource "x_gateway" "g" {
          ips  = x_ip.i[*].id
          tags = local.tags
        }"#;
    let sketch = r#"
        ~ x_ip.i[0] | id = "ip-1" | tags.team = "platform-team-a" -> "platform-team-b"
        ~ x_gateway.g | ips = ["ip-1"] | tags.team = "platform-team-a" -> "platform-team-b""#;
    let mut bundle = as_json(hcl, sketch);
    bundle.plans[0].relevant_attributes = Some(vec![(Address::parse("x_ip.i").unwrap(), Path::default())]);
    assert_eq!(told(&bundle), "x_ip.i[0]: itself\nx_gateway.g: itself\n");
}

#[test]
fn a_computed_attribute_that_forces_too_is_no_dynamic_block() {
    let hcl = r#"
        resource "x_net" "other" { cidr = "b" }
        resource "x_stamp" "s" {
          key        = "b"
          depends_on = [x_net.other]
        }"#;
    let sketch = r#"
        -/+ x_net.other | cidr = "a" -> "b"! | id = "net-00000001" -> ?
        -/+ x_stamp.s | key = "a" -> "b"! | time = "noon" -> ?!"#;
    assert_eq!(told(&as_json(hcl, sketch)), "x_net.other: itself\nx_stamp.s: itself\n");
}

#[test]
fn an_argument_left_null_takes_no_edge_and_a_stored_zero_is_no_cause() {
    let hcl = r#"
        variable "v6" {}
        resource "x_net" "n" { cidr = "b" }
        resource "x_rule" "r" {
          net  = x_net.n.id
          v6   = var.v6 ? x_net.n.v6 : null
          port = -1
        }"#;
    let sketch = r#"
        -/+ x_net.n | cidr = "a" -> "b"! | id = "net-00000001" -> ? | v6 = "" -> ?
        -/+ x_rule.r | net = "net-00000001" -> ?! | v6 = "" -> ? | port = 0 -> -1"#;
    assert_eq!(explained(&as_json(hcl, sketch)).causes.len(), 1);
    expect![[r#"
        x_net.n: itself
        x_rule.r: x_net.n
          x_net.n id > net (replacement, Proven)
          ? Some of its arguments differ only as a provider may store them, so they are not counted as edits.
    "#]]
    .assert_eq(&told(&as_json(hcl, sketch)));
}

#[test]
fn a_new_instance_with_another_key_does_not_take_an_edit_for_itself() {
    let hcl = r#"
        resource "x_net" "n" { for_each = toset(["a", "b"]) }
        resource "x_app" "a" {
          for_each = toset(["a"])
          settings = { net = x_net.n[each.key].id, timeout = "120s" }
        }"#;
    let sketch = r#"
        = x_net.n["a"] | id = "net-00000001" | name = "net"
        + x_net.n["b"] | id = ? | name = "net"
        ~ x_app.a["a"] | settings.net = "net-00000001" | settings.timeout = "30s" -> "120s""#;
    assert!(told(&as_json(hcl, sketch)).ends_with("x_app.a[\"a\"]: itself\n"));
}

#[test]
fn a_short_value_in_a_dynamic_block_counts_where_only_the_state_shows_the_dependency() {
    let hcl = r#"
        resource "x_db" "d" { port = 8443 }
        resource "x_wall" "w" {
          dynamic "rule" {
            for_each = [x_db.d.port]
            content { to = rule.value }
          }
        }"#;
    let sketch = r#"
        ~ x_db.d | port = 8080 -> 8443
        ~ x_wall.w | rule[0].to = 8080 -> 8443"#;
    assert!(told(&as_json(hcl, sketch)).contains("x_wall.w: x_db.d\n"));
}
