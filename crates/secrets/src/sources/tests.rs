use expect_test::{Expect, expect};
use whyplan_model::{Access, DocumentKind, Expr, ExprKind, Ignored, Module, Path, Target, Value};

use super::{SyntaxError, read_file};
use crate::Intake;

fn read(text: &str) -> Result<(Module, Intake), SyntaxError> {
    let (mut module, mut intake) = (Module::default(), Intake::default());
    let document = intake.documents.add("main.tf".into(), DocumentKind::Source, text.into());
    read_file(document, 0, text, &mut module, &mut intake).map(|()| (module, intake))
}

fn all(exprs: &[Expr]) -> String {
    exprs.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn show(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Literal(Value::String(text)) => format!("{text:?}"),
        ExprKind::Literal(Value::Number(digits)) => digits.to_string(),
        ExprKind::Literal(value) => format!("{value:?}"),
        ExprKind::Named(Target::Resource(name)) => format!("<{name}>"),
        ExprKind::Named(Target::Variable(name)) => format!("<var {name}>"),
        ExprKind::Named(target) => format!("<{target:?}>"),
        ExprKind::Bound(name) => format!("${name}"),
        ExprKind::Access(base, accesses) => show(base) + &show_accesses(accesses),
        ExprKind::Tuple(items) => format!("[{}]", all(items)),
        ExprKind::Object(members) => {
            let members: Vec<_> =
                members.iter().map(|(key, value)| format!("{}: {}", show(key), show(value))).collect();
            format!("{{{}}}", members.join(", "))
        }
        ExprKind::Template(parts) => format!("Template({})", all(parts)),
        ExprKind::Call { name, arguments, spread } => {
            format!("{name}({}{})", all(arguments), if *spread { "..." } else { "" })
        }
        ExprKind::Conditional(parts) => format!("If({})", all(&**parts)),
        ExprKind::Operation(operator, operands) => format!("{operator:?}({})", all(operands)),
        ExprKind::For(each) => {
            let parts = [Some(&each.collection), each.key.as_ref(), Some(&each.value), each.condition.as_ref()];
            format!("For({})", all(&parts.into_iter().flatten().cloned().collect::<Vec<_>>()))
        }
        ExprKind::Mentions(_) | ExprKind::Elided => format!("{:?}", expr.kind),
    }
}

fn show_accesses(accesses: &[Access]) -> String {
    let shown = accesses.iter().map(|access| match access {
        Access::Attribute(name) => format!(".{name}"),
        Access::Index(key) => format!("[{}]", show(key)),
        Access::Splat(each) => format!(" each({})", show_accesses(each)),
    });
    shown.collect()
}

fn check(sources: &[&str], expected: Expect) {
    let read = |source| show(&read(&format!("locals {{\n x = {source}\n}}")).unwrap().0.locals["x"].expr) + "\n";
    expected.assert_eq(&sources.iter().map(read).collect::<String>());
}

/// The text with `#` for each byte that is secret by its place.
fn check_masked(text: &str, expected: Expect) {
    let (_, intake) = read(text).unwrap();
    let (_, document) = intake.documents.iter().next().unwrap();
    let is_secret = |at: usize| document.secret_ranges.iter().any(|range| range.contains(&at));
    expected
        .assert_eq(&text.char_indices().map(|(at, each)| if is_secret(at) { '#' } else { each }).collect::<String>());
}

#[test]
fn operators_bind_as_in_terraform() {
    check(
        &["1 + 2 * 3 - 4", "!var.a || var.b && 1 < 2 == true", "var.a ? 1 : var.b ? 2.50 : -1e3"],
        expect![[r#"
        Subtract(Add(1, Multiply(2, 3)), 4)
        Or(Not(<var a>), And(<var b>, Equal(Less(1, 2), Bool(true))))
        If(<var a>, 1, If(<var b>, 2.5, -1000))
    "#]],
    );
}

#[test]
fn traversals_split_after_their_target() {
    check(
        &[
            "a.b.*.id[0]",
            "a.b[*].disk[0].id",
            "data.a.b.0.id",
            r#"var["k"].x"#,
            "a.b[count.index].id",
            "path.module",
            "_",
        ],
        expect![[r#"
            <a.b> each(.id)[0]
            <a.b> each(.disk[0].id)
            <data.a.b>[0].id
            <var k>.x
            <a.b>[<CountIndex>].id
            <Environment("path.module")>
            Elided
        "#]],
    );
}

#[test]
fn only_parenthesised_keys_are_evaluated() {
    check(
        &[r#"{ a = 1, (var.k) = 2, "${var.k}-c" : 3, null = 4 }"#, "provider::aws::arn(var.a...)"],
        expect![[r#"
        {"a": 1, <var k>: 2, Template(<var k>, "-c"): 3, "null": 4}
        provider::aws::arn(<var a>...)
    "#]],
    );
}

#[test]
fn a_for_binds_its_names_but_not_in_its_collection() {
    check(
        &["{ for k, a in a.b : k => a.b if a.on }", "[[for a in var.x : a.id], a.id]"],
        expect![[r#"
        For(<a.b>, $k, $a.b, $a.on)
        [For(<var x>, $a.id), <a.id>]
    "#]],
    );
}

#[test]
fn templates_apply_escapes_markers_and_indentation() {
    check(
        &[
            r#""${var.a}""#,
            r#""a\n$${b}${var.a}""#,
            r#""%{ if var.a }\"y\"%{ else ~} n%{ endif }""#,
            "<<-EOT\n    a\\n\n\n      ${var.a}\n    EOT",
            "<<-EOT\n    a\n  b\n  EOT",
            "<<EOT\n%{ for ip in var.ips ~}\n  to ${ip}\n%{ endfor ~}\nEOT",
        ],
        expect![[r#"
            <var a>
            Template("a\n${b}", <var a>)
            If(<var a>, "\"y\"", "n")
            Template("a\\n\n\n  ", <var a>, "\n")
            "  a\nb\n"
            join("", For(<var ips>, Template("  to ", $ip, "\n")))
        "#]],
    );
}

#[test]
fn meta_arguments_are_set_apart_from_the_body() {
    let text = r#"resource "a" "b" {
      count      = 2
      provider   = a.west
      depends_on = [c.d, "module.m"]
      dynamic "rule" {
        for_each = rule.outer
        iterator = it
        content { port = it.value.port }
      }
      lifecycle {
        create_before_destroy = true
        ignore_changes        = [tags["a"], disk[0].size, "labels.%", "net.0.ip"]
        replace_triggered_by  = [e.f[count.index].id]
        precondition { condition = g.h.ok }
      }
      provisioner "local-exec" { command = "${self.id} ${i.j.id}" }
    }
    check "up" {
      data "http" "site" { url = "x" }
    }"#;
    let (module, _) = read(text).unwrap();
    assert_eq!(module.resources.keys().collect::<Vec<_>>(), ["a.b", "data.http.site"]);
    let resource = &module.resources["a.b"];
    assert!(resource.body.arguments.is_empty() && resource.lifecycle.create_before_destroy);
    let count = resource.repeat.as_ref().unwrap().argument().span.unwrap();
    assert_eq!(&text[count.start..count.end], "2");
    let Ignored::Paths(ignored) = &resource.lifecycle.ignore_changes else { panic!("no paths") };
    let [rule] = &resource.body.blocks[..] else { panic!("not one block") };
    let arguments = [&rule.dynamic.as_ref().unwrap().for_each, &rule.body.arguments["port"]].into_iter();
    let arguments = arguments.chain(&resource.depends_on).chain(&resource.lifecycle.replace_triggered_by);
    let others: Vec<_> = resource.other_references.iter().map(|reference| &reference.target).collect();
    expect![[r#"
        <rule.outer>, $it.value.port, <c.d>, <Module("m")>, <e.f>[<CountIndex>].id
        ["tags.a", "disk[0].size", "labels", "net[0].ip"]
        [Resource("g.h"), Resource("i.j")]
    "#]]
    .assert_eq(&format!(
        "{}\n{:?}\n{others:?}\n",
        all(&arguments.map(|argument| argument.expr.clone()).collect::<Vec<_>>()),
        ignored.iter().map(Path::to_string).collect::<Vec<_>>(),
    ));
}

#[test]
fn ignoring_everything_has_two_spellings() {
    for (list, is_all) in [("all", true), (r#"["*"]"#, true), ("[all]", false)] {
        let (module, _) = read(&format!("resource a b {{\nlifecycle {{ ignore_changes = {list} }}\n}}")).unwrap();
        assert_eq!(matches!(module.resources["a.b"].lifecycle.ignore_changes, Ignored::All), is_all, "{list}");
    }
}

#[test]
fn variables_keep_their_defaults_and_know_optional_attributes() {
    let text =
        "variable a {\n type = map(object({ n = optional(number, 1) }))\n}\nvariable b {\n default {\n k = 1\n }\n}";
    let (module, _) = read(text).unwrap();
    assert!(show(module.variables["a"].constraint.as_ref().unwrap()).contains("optional($"));
    assert_eq!(show(&module.variables["b"].default.as_ref().unwrap().expr), r#"{"k": 1}"#);
}

#[test]
fn secrets_are_found_by_their_place() {
    check_masked(
        r#"
provider "aws" {
  region     = "eu-west-1"
  access_key = "AKIA1"
}
variable "pin" {
  description = "shown"
  default     = 1234
  sensitive   = true
}
locals {
  a           = upper(sensitive("say \"hi\""))
  env         = { DB_PASSWORD = "x", DB_USER = "ada" }
  db_password = var.env == "prod" ? lookup(var.all, "db", "fallback") : file("pw.txt")
  api_token   = "t-${var.all["api"]}"
}
"#,
        expect![[r###########"

            provider "aws" {
              region     = "eu-west-1"
              access_key = "#####"
            }
            variable "pin" {
              description = "shown"
              default     = ####
              sensitive   = true
            }
            locals {
              a           = upper(sensitive("##########"))
              env         = { DB_PASSWORD = "#", DB_USER = "ada" }
              db_password = var.env == "prod" ? lookup(var.all, "db", "########") : file("pw.txt")
              api_token   = "##${var.all["api"]}"
            }
        "###########]],
    );
}

#[test]
fn names_are_judged_as_in_a_plans_values() {
    check_masked(
        r#"
resource "aws_ssm_parameter" "a" { value = "by type" }
resource "helm_release" "a" {
  set {
    name  = "db.password"
    value = "by pair"
  }
  secret     = "arn:aws:${var.partition}"
  credential = { name = "shown", content = "inside" }
  values     = [yamlencode({ env = [{ name = "API_TOKEN", value = "deep" }], size = 3 })]
}
terraform {
  backend "gcs" { encryption_key = "backend" }
}
"#,
        expect![[r########"

            resource "aws_ssm_parameter" "a" { value = "#######" }
            resource "helm_release" "a" {
              set {
                name  = "db.password"
                value = "#######"
              }
              secret     = "arn:aws:${var.partition}"
              credential = { name = "shown", content = "######" }
              values     = [yamlencode({ env = [{ name = "API_TOKEN", value = "####" }], size = 3 })]
            }
            terraform {
              backend "gcs" { encryption_key = "#######" }
            }
        "########]],
    );
}

#[test]
fn what_terraform_accepts_and_the_parser_does_not_is_mended() {
    check(
        &[r#"{ a = 1, "b" = 2, a = 3, "b" = 4 }"#],
        expect![[r#"
        {"a": 1, "b": 2, "a": 3, "b": 4}
    "#]],
    );
    let (module, _) =
        read("\u{feff}resource a b {\n  tags {\n    Name = \"${var.a}\"\n    \"k8s.io/x\" = 1,\n  }\n}").unwrap();
    assert_eq!(show(&module.resources["a.b"].body.arguments["tags"].expr), r#"{"Name": <var a>, "k8s.io/x": 1}"#);
}

#[test]
fn a_for_may_break_its_lines_beside_any_operator() {
    let object = "{\n for k, v in var.a\n .b : k =>\n v.on && # why\n\n // and why\n v.url != \"//#\"\r\n ? 1\n : 2\n}";
    check(
        &[object, "[for v in var.on ?\n var.a :\n [] : v]"],
        expect![[r#"
        For(<var a>.b, $k, If(And($v.on, NotEqual($v.url, "//#")), 1, 2))
        For(If(<var on>, <var a>, []), $v)
    "#]],
    );
    assert_eq!(read("locals {\n a = {for k in 1 +\n 2 : k => k}\n b = 1\n - 2\n}").err().unwrap().line, 5);
}

#[test]
fn windows_line_ends_change_nothing() {
    let text = "locals {\n x = [for\n k in var.a : !\n k]\n}\n# end";
    let [unix, windows] = [text.to_owned(), text.replace('\n', "\r\n") + "\r"].map(|text| read(&text).unwrap().0);
    assert_eq!(unix.locals["x"].expr, windows.locals["x"].expr);
}

#[test]
fn an_object_too_large_to_parse_quickly_is_refused() {
    let members: String = (0..200_000).map(|key| format!("k{key} = 1\n")).collect();
    assert!(read(&format!("locals {{\n x = {{\n{members}}}\n}}")).err().unwrap().message.contains("members"));
}

#[test]
fn text_beside_a_secret_is_no_secret_elsewhere() {
    let (_, intake) = read("locals {\n password = \"hunter22\"\n token = \"postgres://${var.a}\"\n}").unwrap();
    assert_eq!(intake.secrets.build().mask("postgres://hunter22"), "postgres://••••••");
}

#[test]
fn an_error_gives_its_line_and_quotes_nothing() {
    let error = read("locals {\n  password = \"hunter2\" oops\n}").err().unwrap();
    assert_eq!(error.line, 2);
    assert!(!error.to_string().contains("hunter2"));
}

#[test]
fn deep_input_fits_a_small_stack() {
    let nested =
        |open: &str, close: &str, depth| format!("locals {{\n x = {}1{}\n}}", open.repeat(depth), close.repeat(depth));
    let shapes =
        [("[", "]"), ("f(", ")"), ("{a=", "}"), ("\"${", "}\""), ("!", ""), ("1+", ""), ("a?1:", ""), ("a.b[", "]")];
    let run = move || {
        for (open, close) in shapes {
            assert!(read(&nested(open, close, 62)).is_ok(), "{open}");
            assert!(read(&nested(open, close, 100_000)).is_err(), "{open}");
        }
        assert_eq!(read(&nested("", "[*]", 100_000)).unwrap().0.locals["x"].expr.kind, ExprKind::Elided);
    };
    // Frames are several times larger without optimisation.
    let stack = if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 };
    std::thread::Builder::new().stack_size(stack).spawn(run).unwrap().join().unwrap();
}
