//! What expressions give.

use serde_json::{Value, json};
use whyplan_lang::{Data, Fault, Piece, Val};

use crate::Sources;

const CONTEXT: &str = r#"
    variable "tags" {
      type    = map(string)
      default = { tier = 1, public = false, owner = "core" }
    }
    resource "terraform_data" "one" {}
"#;

fn plain(value: &Val) -> Value {
    match value.data() {
        Data::Null(_) => Value::Null,
        Data::Unknown(_) => json!("(unknown)"),
        Data::Bool(truth) => json!(truth),
        Data::Number(number) => serde_json::from_str(&number.to_string()).unwrap(),
        Data::String(text) => json!(text.as_str()),
        Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items) => items.iter().map(plain).collect(),
        Data::Map(_, members) | Data::Object(members) => {
            members.iter().map(|(key, it)| (key.as_str(), plain(it))).collect()
        }
    }
}

fn answer(sources: &Sources, expression: &str) -> Value {
    match sources.evaluate(expression) {
        Ok(value) => plain(&value),
        Err(Fault::Error { .. }) => json!("(error)"),
        Err(Fault::Exhausted) => json!("(exhausted)"),
    }
}

#[track_caller]
fn check(sources: &Sources, table: &str) {
    let cases = table.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let wrong = cases.map(|line| line.rsplit_once(" ==> ").unwrap()).filter_map(|(expression, wanted)| {
        let got = answer(sources, expression);
        (got != serde_json::from_str::<Value>(wanted).unwrap())
            .then(|| format!("{expression} gives {got}, not {wanted}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn expressions_give_what_terraform_plans() {
    check(&Sources::new(CONTEXT), include_str!("terraform-1.15.5.txt"));
}

#[test]
fn without_a_plan_a_resource_has_what_its_block_sets() {
    let table = r#"
        terraform_data.one.input ==> "a"
        terraform_data.one.output ==> "(unknown)"
        terraform_data.one.id != null ==> true
    "#;
    check(&Sources::new("resource \"terraform_data\" \"one\" { input = \"a\" }"), table);
}

#[test]
fn opentofu_and_old_releases_have_more_functions() {
    let table = r#"
        cidrcontains("10.0.0.0/8", "10.2.0.0/16") ==> true
        cidrcontains("10.0.0.0/8", "11.0.0.1") ==> false
        cidrcontains("10.0.0.0/8", "::1") ==> "(error)"
        urldecode("a+b%2F%C3%A9") ==> "a b/é"
        urldecode("100%") ==> "(error)"
        base64gunzip("H4sIAAAAAAACA8vIBACsKpPYAgAAAA==") ==> "hi"
        list("a", 1) ==> ["a", "1"]
        map("a", 1, "b", 2) ==> {"a": 1, "b": 2}
    "#;
    check(&Sources::new(""), table);
}

#[test]
fn what_cannot_be_reproduced_is_unknown_and_no_error() {
    let table = r#"
        try(provider::aws::arn_parse("a"), 1) ==> "(unknown)"
        base64gzip("a") ==> "(unknown)"
        can(regex("\\p{Greek}", "a")) ==> "(unknown)"
        textencodebase64("a", "Shift_JIS") ==> "(unknown)"
        abspath("a") ==> "(unknown)"
        pathexpand("~/a") ==> "(unknown)"
        plantimestamp() ==> "(unknown)"
    "#;
    check(&Sources::new(""), table);
}

#[test]
fn only_the_files_that_were_given_are_known() {
    let sources =
        Sources::new("").with_file("t/a.tftpl", "%{ for n in ns }${n};%{ endfor }").with_file("t/sub/b.json", "[1]");
    let sources = sources.having_searched(&["t/absent.tftpl", "t/**/*.{json,tftpl}", "t/?.t*", "t/*.zip"]);
    let table = r#"
        templatefile("${path.module}/t/a.tftpl", { ns = [1, 2] }) ==> "1;2;"
        templatefile("t/a.tftpl", {}) ==> "(error)"
        jsondecode(file("./t/../t/sub/b.json")) ==> [1]
        filesha1("t/sub/b.json") == sha1("[1]") ==> true
        try(file("t/absent.txt"), "") ==> "(unknown)"
        templatefile("t/absent.tftpl", {}) ==> "(unknown)"
        fileexists("t/a.tftpl") ==> true
        fileexists("t/absent.tftpl") ==> false
        fileexists("../other/a.txt") ==> "(unknown)"
        fileset("t", "**/*.{json,tftpl}") ==> ["a.tftpl", "sub/b.json"]
        fileset(path.module, "t/?.t*") ==> ["t/a.tftpl"]
        fileset("t", "*.zip") ==> []
        fileset("..", "*.zip") ==> "(unknown)"
    "#;
    check(&sources, table);
    check(&Sources::new(""), "fileexists(\"a\") ==> \"(unknown)\"\nfileset(\".\", \"*\") ==> \"(unknown)\"");
}

#[test]
fn a_string_with_unknown_parts_keeps_its_text() {
    let sources = Sources::new(CONTEXT).with_file("a.tftpl", "id=${id}!");
    let preview = |expression: &str| -> String {
        let value = sources.evaluate(&expression.replace("ID", "terraform_data.one.id")).unwrap();
        let Data::Unknown(unknown) = value.data() else { panic!("{expression} is known") };
        unknown.pieces.iter().map(|piece| if let Piece::Text(text) = piece { text.as_str() } else { "?" }).collect()
    };
    assert_eq!(preview(r#"format("%s/%s-%d", "a", ID, 1)"#), "a/?-1");
    assert_eq!(preview(r#"join(",", ["a", ID, "c"])"#), "a,?,c");
    assert_eq!(preview(r#"jsonencode({ a = ["<${ID}"], b = 1 })"#), r#"{"a":["\u003c?"],"b":1}"#);
    assert_eq!(preview(r#"templatefile("a.tftpl", { id = ID })"#), "id=?!");
}

#[test]
fn what_is_made_from_a_sensitive_value_is_sensitive_and_no_error_quotes_it() {
    let sources = Sources::new(r#"locals { s = sensitive("canary") }"#);
    let is_sensitive = |expression: &str| sources.evaluate(expression).unwrap().has_sensitive();
    let derived = [
        "upper(local.s)",
        "length(local.s)",
        "jsonencode([{ a = local.s }])",
        "keys(zipmap([local.s], [1]))",
        "keys({ (local.s) = 1 })",
        "sort([local.s, \"a\"])[0]",
        "lookup({ canary = 1 }, local.s)",
        "[for c in split(\"\", local.s) : 1]",
        "toset([local.s])",
    ];
    derived.iter().for_each(|expression| assert!(is_sensitive(expression), "{expression}"));
    for expression in ["merge({ a = local.s }, { b = 1 }).b", "concat([local.s], [1])[1]", "nonsensitive(local.s)"] {
        assert!(!is_sensitive(expression), "{expression}");
    }
    for function in ["tonumber", "jsondecode", "base64decode", "cidrnetmask", "tobool", "keys"] {
        let fault = sources.evaluate(&format!("{function}(local.s)")).err().unwrap();
        assert!(!fault.message().contains("canary") && fault.into_unknown().is_sensitive(), "{function}");
    }
}
