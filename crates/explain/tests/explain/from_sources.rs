//! Value flow through HCL.

use expect_test::expect;

use crate::sketch::{explained, told, with_sources};

/// Which of the two replaced networks, whose ids turn unknown, an expression reads.
fn reads(expression: &str) -> String {
    let hcl = format!(
        r#"
        resource "x_net" "a" {{ cidr = "new" }}
        resource "x_net" "b" {{ cidr = "new" }}
        variable "flag" {{ default = true }}
        locals {{
          ids   = {{ a = x_net.a.id, b = x_net.b.id }}
          nets  = [x_net.a, x_net.b]
          chain = local.ids
        }}
        resource "x_app" "reader" {{ net = {expression} }}"#
    );
    let sketch = r#"
        -/+ x_net.a | cidr = "old" -> "new"! | id = "net-0000000a" -> ? | tier = "web"
        -/+ x_net.b | cidr = "old" -> "new"! | id = "net-0000000b" -> ? | tier = "db"
        ~ x_app.reader | net = "hashed" -> ?"#;
    let bundle = with_sources(&hcl, sketch);
    let edges = explained(&bundle).edges;
    let name = |edge: &whyplan_explain::Edge| {
        format!("{}{}", bundle.plans[0][edge.from].address.name(), if edge.evidence.is_proven() { "" } else { "?" })
    };
    edges.iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_expression_reads_only_the_parts_that_reach_its_result() {
    for (expression, expected) in [
        ("local.chain.b", "b"),
        (r#"local.ids["a"]"#, "a"),
        ("local.nets[1].id", "b"),
        ("(local.nets[*].id)[0]", "a"),
        ("element(local.nets[*].id, 3)", "b"),
        (r#"join(",", local.nets.*.id)"#, "a b"),
        (r#"[for net in local.nets : net.id if net.tier == "db"][0]"#, "b"),
        (r#"{ for net in local.nets : net.tier => net.id }["web"]"#, "a"),
        (r#"{ for net in local.nets : "all" => net.id... }["all"][1]"#, "b"),
        ("var.flag ? x_net.a.id : x_net.b.id", "a"),
        ("!var.flag || 1 + 1 > 2 ? x_net.a.id : x_net.b.id", "b"),
        ("fileexists(\"f\") ? x_net.a.id : x_net.b.id", "a? b?"),
        ("try(local.ids.c, local.ids.b, local.ids.a)", "b"),
        ("can(local.ids.c) ? x_net.a.id : x_net.b.id", "b"),
        (r#"lookup(local.ids, "c", x_net.a.id)"#, "a"),
        (r#"lookup(local.ids, lower("B"), x_net.a.id)"#, "b"),
        ("merge(local.ids, { a = x_net.b.id }).a", "b"),
        ("merge([local.ids, { c = 1 }]...).a", "a"),
        (r#"coalesce("", x_net.b.id)"#, "b"),
        ("coalescelist([], [x_net.a.id], [x_net.b.id])[0]", "a"),
        ("concat([x_net.a.id], [x_net.b.id])[1]", "b"),
        ("flatten([[x_net.a.id], [[x_net.b.id]]])[1]", "b"),
        ("values(local.ids)[0]", "a"),
        ("zipmap(keys(local.ids), reverse(local.nets)).a.id", "b"),
        ("one(slice(local.nets, 1, 2)).id", "b"),
        ("setproduct([1], local.nets)[0][1].id", "a"),
        (r#"local.ids[format("%s", substr("xb", 1, 1))]"#, "b"),
        (r#""%{ if var.flag }${x_net.a.id}%{ else }${x_net.b.id}%{ endif }""#, "a"),
        ("provider::acme::mystery(x_net.a.id, x_net.b.id)", "a b"),
        ("x_net.a.tier", ""),
    ] {
        assert_eq!(reads(expression), expected, "{expression}");
    }
}

#[test]
fn instances_pair_up_through_nested_modules() {
    let hcl = r#"
        resource "x_net" "all" {
          for_each = { a = "1", b = "2" }
          cidr     = each.value
        }
        module "site" {
          source   = "./site"
          for_each = x_net.all
          net      = each.value
        }
        resource "x_dns" "b" { target = module.site["b"].hosts[1] }
        # site/main.tf
        variable "net" {}
        resource "x_host" "web" {
          count  = 2
          net_id = var.net.id
        }
        output "hosts" { value = x_host.web[*].ip }"#;
    let sketch = r#"
        =   x_net.all["a"] | cidr = "1" | id = "n1"
        -/+ x_net.all["b"] | cidr = "0" -> "2"! | id = "n2" -> ?
        =   module.site["a"].x_host.web[0] | net_id = "n1" | ip = "a0"
        =   module.site["a"].x_host.web[1] | net_id = "n1" | ip = "a1"
        -/+ module.site["b"].x_host.web[0] | net_id = "n2" -> ?! | ip = "b0" -> ?
        -/+ module.site["b"].x_host.web[1] | net_id = "n2" -> ?! | ip = "b1" -> ?
        ~   x_dns.b | target = "b1" -> ?"#;
    expect![[r#"
        x_net.all["b"]: itself
        module.site["b"].x_host.web[0]: x_net.all["b"]
          x_net.all["b"] id > module.site.var.net > net_id (replacement, Proven)
        module.site["b"].x_host.web[1]: x_net.all["b"]
          x_net.all["b"] id > module.site.var.net > net_id (replacement, Proven)
        x_dns.b: x_net.all["b"]
          module.site["b"].x_host.web[1] ip > module.site.hosts > target (unknown, Proven)
    "#]]
    .assert_eq(&told(&with_sources(hcl, sketch)));
}

#[test]
fn a_new_id_comes_only_from_what_forced_the_replacement() {
    let hcl = r#"
        resource "x_key" "k" { size = 2 }
        resource "x_db" "d" {
          key  = x_key.k.id
          tags = { team = "b" }
        }
        resource "x_app" "by_id" { db = x_db.d.id }
        resource "x_app" "by_tag" { tags = x_db.d.tags }"#;
    let sketch = r#"
        -/+ x_key.k | size = 1 -> 2! | id = "k1" -> ?
        -/+ x_db.d | key = "k1" -> ?! | tags.team = "a" -> "b" | id = "d1" -> ?
        ~   x_app.by_id | db = "d1" -> ?
        ~   x_app.by_tag | tags.team = "a" -> "b""#;
    expect![[r#"
        x_key.k: itself
        x_db.d: x_key.k, itself
          x_key.k id > key (replacement, Proven)
        x_app.by_id: x_key.k
          x_db.d id > db (unknown, Proven)
        x_app.by_tag: x_db.d
          x_db.d tags.team > tags.team (value, Proven)
    "#]]
    .assert_eq(&told(&with_sources(hcl, sketch)));
}

#[test]
fn what_any_update_recomputes_comes_from_all_causes() {
    let hcl = r#"
        resource "x_key" "k" { size = 2 }
        resource "x_fn" "replaced" {
          key  = x_key.k.id
          code = "v2"
        }
        resource "x_fn" "updated" { code = "v3" }
        resource "x_alias" "a" { version = x_fn.replaced.version }"#;
    let sketch = r#"
        -/+ x_key.k | size = 1 -> 2! | id = "k1" -> ?
        -/+ x_fn.replaced | key = "k1" -> ?! | code = "v1" -> "v2" | version = "7" -> ?
        ~   x_fn.updated | code = "v1" -> "v3" | version = "4" -> ?
        ~   x_alias.a | version = "7" -> ?"#;
    assert!(told(&with_sources(hcl, sketch)).contains("x_alias.a: x_key.k, x_fn.replaced\n"));
}

#[test]
fn dynamic_blocks_triggers_and_ignored_arguments() {
    let hcl = r#"
        resource "x_net" "n" { cidr = "b" }
        resource "x_wall" "dynamic" {
          dynamic "rule" {
            for_each = { web = { net = x_net.n.id, port = 443 } }
            iterator = each_rule
            content {
              source = each_rule.value.net
              port   = each_rule.value.port
            }
          }
        }
        resource "x_job" "triggered" {
          lifecycle { replace_triggered_by = [x_net.n.id, x_wall.dynamic.id] }
        }
        resource "x_vm" "ignoring" {
          image = "2"
          net   = x_net.n.id
          lifecycle { ignore_changes = [net] }
        }
        resource "x_job" "clock" { at = timestamp() }"#;
    let sketch = r#"
        -/+ x_net.n | cidr = "a" -> "b"! | id = "n1" -> ?
        ~   x_wall.dynamic | id = "w1" | rule[0].source = "n1" -> ? | rule[0].port = 443
        -/+ x_job.triggered replace_by_triggers | id = "j1" -> ?
        -/+ x_vm.ignoring | image = "1" -> "2"! | net = "n1" -> ?
        -/+ x_job.clock | at = "noon" -> ?!"#;
    expect![[r#"
        x_net.n: itself
        x_wall.dynamic: x_net.n
          x_net.n id > rule[0].source (unknown, Proven)
        x_job.triggered: x_net.n
          x_net.n id > replace_triggered_by (trigger, Proven)
        x_vm.ignoring: itself
          x_net.n id > net (unknown, Proven)
        x_job.clock: itself
    "#]]
    .assert_eq(&told(&with_sources(hcl, sketch)));
}

#[test]
fn a_collection_changes_with_its_members() {
    let hcl = r#"
        resource "x_net" "n" { for_each = toset(["a", "c"]) }
        resource "x_route" "r" { for_each = x_net.n }
        resource "x_peer" "all" { nets = sha1(join(",", [for net in x_net.n : net.id])) }"#;
    let sketch = r#"
        = x_net.n["a"] | id = "n1"
        - x_net.n["b"] delete_because_each_key | id = "n2"
        + x_net.n["c"] | id = ?
        = x_route.r["a"] | id = "r1"
        - x_route.r["b"] delete_because_each_key | id = "r2"
        + x_route.r["c"] | id = ?
        ~ x_peer.all | nets = "digest" -> ?"#;
    expect![[r#"
        x_net.n["b"]: itself
        x_net.n["c"]: itself
        x_route.r["b"]: x_net.n["b"]
          x_net.n["b"] > for_each (value, Proven)
        x_route.r["c"]: x_net.n["c"]
          x_net.n["c"] > for_each (value, Proven)
        x_peer.all: x_net.n["b"], x_net.n["c"]
          x_net.n["b"] id > nets (value, Proven)
          x_net.n["c"] id > nets (unknown, Proven)
    "#]]
    .assert_eq(&told(&with_sources(hcl, sketch)));
}

#[test]
fn locals_that_loop_or_explode_cost_only_their_own_route() {
    let doubling: String = (1..60).map(|at| format!("l{at} = concat(local.l{0}, local.l{0})\n", at - 1)).collect();
    let deep: String = (1..3000).map(|at| format!("d{at} = local.d{}\n", at - 1)).collect();
    let hcl = format!(
        r#"
        resource "x_net" "n" {{ cidr = "b" }}
        locals {{
          a = local.b
          b = local.a
          l0 = [1]
          d0 = x_net.n.id
          {doubling}{deep}
        }}
        resource "x_app" "deep" {{ net = local.d2999 }}
        resource "x_app" "looping" {{ net = [local.a, local.l59] }}"#
    );
    let sketch = r#"
        -/+ x_net.n | cidr = "a" -> "b"! | id = "net-00000001" -> ?
        ~   x_app.deep | net = "net-00000001" -> ?
        ~   x_app.looping | net = 1 -> 2"#;
    let text = told(&with_sources(&hcl, sketch));
    assert!(text.contains("x_app.deep: x_net.n\n") && text.contains("x_app.looping: itself\n"), "{text}");
}
