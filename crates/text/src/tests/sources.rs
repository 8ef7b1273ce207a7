use std::fmt::Write;

use expect_test::{Expect, expect};
use whyplan_model::{Argument, Expr, ExprKind, Fidelity};

use super::{outline, read};

/// Compares the outline, then each block and call with the text that the span of each argument covers.
fn check_sources(paste: &str, expected: Expect) {
    let (plans, intake) = read(paste);
    let spell = |(name, argument): (&str, &Argument)| {
        let span = argument.span.unwrap();
        let written = &intake.documents.get(span.document).unwrap().text[span.start..span.end];
        let targets: String = argument.expr.references().iter().map(|each| format!(" {:?}", each.target)).collect();
        match argument.expr {
            Expr { kind: ExprKind::Elided, .. } => format!("    {name} elided\n"),
            _ => format!("    {name} = {}{targets}\n", written.lines().next().unwrap_or_default()),
        }
    };
    let mut out = outline(paste, false);
    for (path, module) in plans.iter().filter_map(|plan| plan.config.as_ref()).flat_map(|config| &config.modules) {
        assert_eq!(module.fidelity, Fidelity::Excerpt);
        for (name, block) in &module.resources {
            let arguments = block.body.arguments.iter().map(|(name, argument)| (name.as_str(), argument));
            write!(out, "in {path:?}: {name}\n{}", arguments.map(spell).collect::<String>()).unwrap();
        }
        for (name, call) in &module.calls {
            let inputs = call.inputs.iter().map(|(name, input)| (name.as_str(), input));
            let arguments = inputs.chain(call.depends_on.iter().map(|each| ("depends_on", each)));
            write!(out, "in {path:?}: module.{name}\n{}", arguments.map(spell).collect::<String>()).unwrap();
        }
        module.locals.keys().for_each(|name| writeln!(out, "in {path:?}: local.{name}").unwrap());
    }
    expected.assert_eq(&out);
}

#[test]
fn blocks_are_mended_until_they_parse() {
    check_sources(
        r#"
> Mine looks like this:
> ```resource “net_host” “web” {
>   ...
>   zone      = …
>   size      = <your size here>
>   labels    = { ... }
>   groups    = [net_group.a.id, ...]
>   image     = some image or other
>   other settings here
>   subnet_id = "${net_subnet.main.id}"
>   subnet_id = "twice"
>   script    = <<EOF
>     } é
>   EOF
>   tags {
>     Name = "web"
>
> and it fails, see below.

resource net_subnet main {
- range = "10.0.0.0/24"
+ range = "10.1.0.0/24"
}`
"#,
        expect![[r#"
            paste
              no-op net_host.web, implied
              no-op net_subnet.main, implied
            in "": net_host.web
                groups = [net_group.a.id, ...] Resource("net_group.a")
                image elided
                labels = { ... }
                script = <<EOF
                size elided
                subnet_id = "${net_subnet.main.id}" Resource("net_subnet.main")
                zone elided
            in "": net_subnet.main
                range = "10.1.0.0/24"
        "#]],
    );
}

#[test]
fn blocks_go_into_the_modules_where_the_plan_shows_them() {
    check_sources(
        r#"
module "site" {
  source     = "./site"
  zone       = net_zone.main.name
  depends_on = [net_zone.main]
}

resource "net_zone" "main" {}

And inside the module there is this:

locals {
  image = data.net_image.base.id
}
data "net_image" "base" {}
resource "net_host" "web" {
  image = local.image
}

  # module.site["eu"].module.pool.net_host.web will be created
"#,
        expect![[r#"
            paste (partial)
              create module.site["eu"].module.pool.net_host.web
              no-op module.site["eu"].module.pool.data.net_image.base, implied
              no-op net_zone.main, implied
            in "": net_zone.main
            in "": module.site
                zone = net_zone.main.name Resource("net_zone.main")
                depends_on = [net_zone.main] Resource("net_zone.main")
            in "module.site": module.pool
            in "module.site.module.pool": data.net_image.base
            in "module.site.module.pool": net_host.web
                image = local.image Local("image")
            in "module.site.module.pool": local.image
        "#]],
    );
}

#[test]
fn names_follow_the_plan_and_the_best_sample_wins() {
    check_sources(
        r#"
resource "vault_store" "kv" {}
resource "vault_secret" "example" {
  store = vault_store.keyvault.id
}
resource "web_app" "frontend" {
  pass = vault_secret.example.version
}

  # vault_secret.db will be updated in-place
  # web_app.front_end_app will be updated in-place
  # web_app.admin will be updated in-place

I could not reproduce it with this:

resource "vault_secret" "test" {
  store = "mine"
}

Does the same happen with a simpler one?

resource "null_resource" "unrelated" {}
"#,
        expect![[r#"
            paste (partial)
              update vault_secret.db
              update web_app.front_end_app
              update web_app.admin
              no-op vault_store.kv, implied
            in "": vault_secret.db
                store = vault_store.keyvault.id Resource("vault_store.kv")
            in "": vault_store.kv
            in "": web_app.front_end_app
                pass = vault_secret.example.version Resource("vault_secret.db")
        "#]],
    );
}

#[test]
fn a_block_with_another_name_argument_is_not_the_plans() {
    check_sources(
        r#"
resource "net_subnet" "public" {
  name = "public"
}

  # net_subnet.data will be created
  + resource "net_subnet" "data" {
      + name = "data"
    }
"#,
        expect![[r#"
            paste (partial)
              create net_subnet.data
        "#]],
    );
}

#[test]
fn an_unknown_reference_to_a_data_source_implies_a_late_read() {
    check_sources(
        r#"
data "vault_store" "main" {}
data "net_zone" "main" {}
resource "vault_secret" "db" {
  store = data.vault_store.main.id
  zone  = data.net_zone.main.id
}

  # module.app.vault_secret.db must be replaced
-/+ resource "vault_secret" "db" {
      ~ store = "s-1" -> (known after apply) # forces replacement
        zone  = "z-1"
    }
"#,
        expect![[r#"
            paste (partial)
              replace (DestroyFirst) module.app.vault_secret.db, CannotUpdate, forced by store
              no-op module.app.data.net_zone.main, implied
              read module.app.data.vault_store.main, implied
            in "": module.app
            in "module.app": data.net_zone.main
            in "module.app": data.vault_store.main
            in "module.app": vault_secret.db
                store = data.vault_store.main.id Resource("data.vault_store.main")
                zone = data.net_zone.main.id Resource("data.net_zone.main")
        "#]],
    );
}

#[test]
fn an_error_with_hcl_and_no_plan_has_a_graph() {
    check_sources(
        r#"
resource "vault_cert" "web" {
  store = "${vault_store.main.id}"
}
resource "vault_store" "main" {}

* vault_cert.web: access denied
"#,
        expect![[r#"
            paste (partial)
              no-op vault_cert.web, implied
              no-op vault_store.main, implied
              error at [vault_cert.web]: access denied
            in "": vault_cert.web
                store = "${vault_store.main.id}" Resource("vault_store.main")
            in "": vault_store.main
        "#]],
    );
}

#[test]
fn lines_of_a_diff_alone_belong_to_the_one_block_that_sets_them() {
    check_sources(
        r#"
resource "net_subnet" "main" {
  range = "10.0.0.0/24"
}
resource "net_host" "web" {
  zone = var.zone
}

The plan says:
      ~ id   = "h-1" -> (known after apply)
      ~ zone = "a" -> "b" # forces replacement
"#,
        expect![[r#"
            paste (partial)
              replace (OrderUnknown) net_host.web, CannotUpdate, forced by zone
              no-op net_subnet.main, implied
            in "": net_host.web
                zone = var.zone Variable("zone")
            in "": net_subnet.main
                range = "10.0.0.0/24"
        "#]],
    );
}
