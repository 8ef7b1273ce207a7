//! `whyplan eval`.

use serde_json::{Value, json};

use crate::{assert_refused, folder, whyplan};

const MAIN: &str = r#"
variable "pin" { sensitive = true }
variable "unset" {}
locals { home = net.main.id }
resource "net" "main" {}
resource "db" "main" { password = var.pin }
module "app" {
  source   = "./app"
  for_each = toset(["a", "b"])
  name     = each.key
}
"#;

fn plan() -> String {
    let change = |address: &str, after: Value, more: Value| json!({"address": address, "change": {"actions": ["create"], "after": after, "after_unknown": {"id": true}, "after_sensitive": more}});
    let database = json!({"password": "canary-0451", "notes": [{"url": "db://u:canary-0451@host"}], "port": 5432});
    let changes = [
        change("net.main", json!({"range": "10.0.0.0/8"}), json!({})),
        change("db.main", database, json!({"password": true})),
    ];
    let variables = json!({"pin": {"value": "canary-0451"}});
    json!({"format_version": "1.2", "terraform_version": "1.9.0", "variables": variables, "resource_changes": changes})
        .to_string()
}

fn eval(name: &str, inputs: &[&str], more: &[&str]) -> crate::Ran {
    let plan = plan();
    let files =
        [("plan.json", &plan[..]), ("main.tf", MAIN), ("app/main.tf", "variable \"name\" {}"), ("data/a.txt", "text")];
    let folder = folder(name, &files);
    let inputs: Vec<_> = inputs.iter().map(|input| folder.join(input).display().to_string()).collect();
    whyplan(
        &["eval"].into_iter().chain(inputs.iter().map(String::as_str)).chain(more.iter().copied()).collect::<Vec<_>>(),
        "",
    )
}

fn values(name: &str, inputs: &[&str], expressions: &[&str]) -> Vec<Value> {
    let flags: Vec<_> = ["--format", "json"].into_iter().chain(expressions.iter().flat_map(|it| ["-e", it])).collect();
    serde_json::from_str(&eval(name, inputs, &flags).stdout).unwrap()
}

#[test]
fn a_value_is_printed_as_in_the_console_with_the_origin_of_each_unknown_part() {
    let ran = eval(
        "eval-text",
        &["plan.json", "."],
        &["-e", r#"{ ids = [local.home], range = net.main.range, arn = "x/${var.unset}" }"#],
    );
    let wanted = r#"{
  "arn" = "x/${(known after apply)}"
  "ids" = [
    (known after apply),
  ]
  "range" = "10.0.0.0/8"
}
# arn: Comes from var.unset (given no value).
# ids[0]: Comes from net.main.id, through local.home.
"#;
    assert_eq!((ran.status, &ran.stdout[..]), (0, wanted));
}

#[test]
fn json_spells_values_as_a_plan_does_and_a_failure_fails_only_its_entry() {
    let got = values(
        "eval-json",
        &["."],
        &["{ a = [1, net.main.id], b = net.main.id }", "-1 / 4", "local.hom", "uper(1)", "1 +"],
    );
    assert_eq!(
        (&got[0]["value"], &got[0]["unknown"]),
        (&json!({"a": [1, null]}), &json!({"a": [false, true], "b": true}))
    );
    assert_eq!(got[1], json!({"value": -0.25, "unknown": false}));
    let errors: Vec<_> = got[2..].iter().map(|entry| &entry["error"].as_str().unwrap()[..12]).collect();
    assert_eq!(errors, ["The module h", "There is no ", "Syntax error"]);
}

#[test]
fn a_secret_and_all_that_is_made_from_it_is_masked() {
    let derived = [
        "var.pin",
        "strrev(nonsensitive(var.pin))",
        "nonsensitive(sensitive(base64encode(var.pin)))",
        "upper(db.main.password)",
        "strrev(jsonencode(db.main.notes))",
        "upper(yamlencode(values(db.main.notes[0])))",
        "[for letter in split(\"\", db.main.notes[0].url) : letter]",
        "\"${strrev(var.pin)}${net.main.id}\"",
        "{ (upper(var.pin)) = 1 }",
    ];
    for entry in values("eval-secret", &["plan.json", "."], &derived) {
        assert_eq!(entry, json!({"value": "••••••", "unknown": false, "sensitive": true}));
    }
    let whole = eval("eval-secret", &["plan.json", "."], &["-e", "db.main", "-e", "tonumber(var.pin)"]).stdout;
    assert!(whole.contains("\"port\" = 5432") && !whole.contains("canary"), "{whole}");
}

#[test]
fn any_module_instance_can_be_named() {
    assert_eq!(eval("eval-in", &["."], &["--in", "module.app[\"b\"]", "-e", "var.name"]).stdout, "\"b\"\n");
    assert_refused(&eval("eval-in", &["."], &["--in", "module.app", "-e", "1"]), "Choose from module.app[\"a\"] and");
    assert_refused(&eval("eval-in", &["."], &["--in", "app", "-e", "1"]), "An address looks like");
}

#[test]
fn a_folder_gives_the_files_that_an_expression_reads() {
    let got =
        values("eval-files", &["."], &["file(\"data/a.txt\")", "fileset(\".\", \"*/*.t*\")", "fileexists(\"b.txt\")"]);
    let got: Vec<_> = got.iter().map(|entry| &entry["value"]).collect();
    assert_eq!(got, [&json!("text"), &json!(["app/main.tf", "data/a.txt"]), &json!(false)]);
}

#[test]
fn a_saved_plan_names_its_workspace() {
    assert_eq!(whyplan(&["eval", crate::VAULT, "-e", "terraform.workspace"], "").stdout, "\"default\"\n");
}

#[test]
fn a_key_or_a_state_is_masked_though_it_is_asked_for() {
    let names = ["db.key", "terraform.tfstate", "old.tfstate.json"];
    let files = [("main.tf", "resource \"a\" \"b\" {}"), (names[0], "plum"), (names[1], "plum"), (names[2], "plum")];
    let folder = folder("eval-keys", &files).display().to_string();
    for name in names {
        let shown = whyplan(&["eval", &folder, "-e", &format!("file(\"{name}\")")], "").stdout;
        assert!(shown.contains('•') && !shown.contains("plum"), "{name}: {shown}");
    }
}
