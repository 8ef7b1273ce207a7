//! `whyplan predict`, against the real plans of tests/corpus.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::checkout::{Checkout, changes, items};

fn cases() -> impl Iterator<Item = PathBuf> {
    let corpus = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/corpus")).unwrap();
    corpus.flatten().map(|entry| entry.path()).filter(|path| path.is_dir())
}

/// With the plan in the sources of one side.
fn laid_out(test: &str, case: &std::path::Path, side: &str) -> Checkout {
    let checkout = Checkout::copy_of(&format!("{test}-{}", case.file_name().unwrap().display()), &case.join(side));
    checkout.copy(&case.join("tfplan"), "tfplan");
    checkout
}

fn flag(test: &str) -> Checkout {
    laid_out(test, &cases().find(|case| case.ends_with("flag")).unwrap(), "src")
}

#[test]
fn unedited_sources_give_the_plan_itself_and_the_old_ones_no_change() {
    for case in cases() {
        let (now, before) = (laid_out("unedited", &case, "src"), laid_out("undone", &case, "src-before"));
        let (real, predicted) = (now.report(&["explain", "tfplan"]), now.report(&["predict", "tfplan", "."]));
        assert!(!changes(&real["plans"][0]).is_empty());
        assert_eq!(changes(&predicted["plans"][0]), changes(&real["plans"][0]), "{case:?}");
        assert_eq!((&real["plans"][0]["predicted"], &predicted["plans"][0]["predicted"]), (&Value::Null, &true.into()));
        assert_eq!(changes(&before.report(&["predict", "tfplan", "."])["plans"][0]), [""; 0], "{case:?}");
    }
}

#[test]
fn a_state_and_its_base_give_terraforms_plan() {
    for case in cases() {
        let checkout = laid_out("state", &case, "src");
        let mut saved = zip::ZipArchive::new(std::fs::File::open(case.join("tfplan")).unwrap()).unwrap();
        checkout.write("terraform.tfstate", std::io::read_to_string(saved.by_name("tfstate-prev").unwrap()).unwrap());
        let base = case.join("src-before");
        let predicted = checkout.report(&["predict", "terraform.tfstate", ".", "--base", base.to_str().unwrap()]);
        assert_eq!(
            changes(&predicted["plans"][0]),
            changes(&checkout.report(&["explain", "tfplan"])["plans"][0]),
            "{case:?}"
        );
    }
}

#[test]
fn it_gives_the_errors_that_terraform_would_and_the_gate_stays_shut() {
    let faults = [
        ("output \"a\" { value = local.absent }", "undeclared"),
        (
            "resource \"terraform_data\" \"a\" {\n lifecycle {\n precondition {\n condition = var.absent\n error_message = \"No.\"\n }\n }\n}",
            "undeclared",
        ),
        ("resource \"terraform_data\" \"a\" { inptu = 1 }", "no argument inptu"),
        ("output \"a\" { value = terraform_data.server.outptu }", "no attribute outptu"),
        ("resource \"terraform_data\" \"a\" { input = team-c }", "needs quotes"),
        ("locals {\n a = local.b\n b = local.a\n}", "Cycle"),
        ("resource \"terraform_data\" \"a\" { input = [1][2] }", "index"),
        (
            "resource \"terraform_data\" \"a\" {}\nresource \"terraform_data\" \"b\" { count = length(terraform_data.a.id) }",
            "count",
        ),
        (
            "variable \"v\" {\n default = 1\n validation {\n condition = var.v > 1\n error_message = \"Too small.\"\n }\n}",
            "Too small.",
        ),
    ];
    let checkout = flag("errors");
    for (source, words) in faults {
        checkout.write("added.tf", source);
        let errors = checkout.report(&["predict", "tfplan", "."])["plans"][0]["errors"].clone();
        assert!(items(&errors).len() == 1 && errors.to_string().contains(words), "{source}: {errors}");
        assert_eq!(checkout.whyplan_in("", &["predict", "tfplan", ".", "--fail-on", "forget"]).status, 2);
    }
}

#[test]
fn every_format_says_that_it_is_a_prediction() {
    let checkout = flag("formats");
    for format in ["text", "markdown", "json", "svg", "mermaid", "github", "sarif"] {
        let shown = checkout.whyplan_in("", &["predict", "tfplan", "--format", format]).stdout;
        assert!(shown.to_lowercase().contains("predict"), "{format}: {shown}");
    }
}

#[test]
fn a_slash_that_is_added_to_a_key_is_a_change() {
    let object = json!({"mode": "managed", "type": "aws_s3_object", "name": "a",
        "instances": [{"attributes": {"id": "logs", "bucket": "b", "key": "logs"}}]});
    let state = json!({"version": 4, "terraform_version": "1.9.0", "resources": [object]}).to_string();
    let source = "resource \"aws_s3_object\" \"a\" {\n  bucket = \"b\"\n  key = \"logs\"\n}\n";
    let checkout = Checkout::new("slash", &[("terraform.tfstate", &state), ("main.tf", source)]);
    checkout.edit("main.tf", "logs", "logs/");
    let predicted = checkout.report(&["predict", "terraform.tfstate", ".", "--base", "HEAD"]);
    assert_eq!(items(&predicted["plans"][0]["changes"])[0]["action"], "replace", "{predicted}");
}

#[test]
fn another_type_replaces_what_keeps_its_arguments_types() {
    let typed = json!({"value": [1], "type": ["tuple", ["number"]]});
    let object = json!({"mode": "managed", "type": "terraform_data", "name": "a",
        "instances": [{"attributes": {"id": "x", "input": null, "output": null, "triggers_replace": typed}}]});
    let state = json!({"version": 4, "terraform_version": "1.9.0", "resources": [object]}).to_string();
    for (written, is_replaced) in [("[\"1\"]", true), ("tolist([1])", true), ("[2 - 1]", false)] {
        let source = "resource \"terraform_data\" \"a\" {\n  triggers_replace = [1]\n}\n";
        let checkout = Checkout::new("types", &[("terraform.tfstate", &state), ("main.tf", source)]);
        checkout.edit("main.tf", "[1]", written);
        let predicted = checkout.report(&["predict", "terraform.tfstate", ".", "--base", "HEAD"]);
        let actions: Vec<_> = items(&predicted["plans"][0]["changes"]).iter().map(|it| &it["action"]).collect();
        assert_eq!(actions, Vec::from_iter(is_replaced.then_some("replace")), "{written}");
    }
}

#[test]
fn it_says_which_values_no_file_gives_and_refuses_what_terraform_would() {
    let (checkout, predict) = (flag("values"), ["predict", "tfplan", "."]);
    let warnings = || checkout.report(&predict)["warnings"].to_string();
    assert!(!warnings().contains("No file sets"));
    checkout.write("terraform.tfvars", "enable_cache = true\n");
    assert!(warnings().contains("No file sets var.enable_audit"), "{}", warnings());
    let ran = checkout.whyplan_in("", &["predict", "tfplan", ".", "--replace", "terraform_data.cache"]);
    assert!(ran.status == 2 && ran.stderr.contains("lacks the key"), "{}", ran.stderr);
    for value in ["yes", "var.enable_cache", "tobool(\"true\")"] {
        checkout.write("terraform.tfvars", format!("enable_audit = {value}\n"));
        let ran = checkout.whyplan_in("", &predict);
        assert!(ran.status == 2 && ran.stderr.contains("must be written out"), "{value}: {}", ran.stderr);
    }
}
