//! What is read from the checkout around a plan: data files, files of variables, and the history.

use serde_json::{Value, json};

use crate::assert_refused;
use crate::checkout::{Checkout, causes};

/// Plan JSON that takes `disk.main.size` from 1 to 2.
fn plan(references: &[&str], variables: Value) -> String {
    let change = json!({"actions": ["update"], "before": {"size": 1}, "after": {"size": 2}});
    let expression =
        if references.is_empty() { json!({"constant_value": 2}) } else { json!({"references": references}) };
    let block = json!({"address": "disk.main", "mode": "managed", "type": "disk", "name": "main"});
    let [mut changed, mut configured] = [block.clone(), block];
    (changed["change"], configured["expressions"]) = (change, json!({"size": expression}));
    let declared: serde_json::Map<_, _> =
        variables.as_object().unwrap().keys().map(|it| (it.clone(), json!({}))).collect();
    let root = json!({"resources": [configured], "variables": declared});
    let all = json!({"format_version": "1.2", "terraform_version": "1.15.5", "planned_values": {}, "variables": variables,
        "resource_changes": [changed], "configuration": {"root_module": root}});
    all.to_string()
}

fn told(checkout: &Checkout, more: &[&str]) -> Vec<String> {
    causes(&checkout.report(&[&["explain", "app/plan.json"], more].concat())["plans"][0])
}

const DISK: &str = "resource \"disk\" \"main\" {\n  size = local.size\n}\n";

#[test]
fn an_edit_of_a_data_file_is_named_by_its_key_and_its_line() {
    let forms = [
        (
            "yamldecode",
            ".disks.main",
            "yaml",
            "# é\ndisks:\n  other: 7\n  main: 1\n",
            "disks.main in ../data/sizes.yaml: 1 → 2 at data/sizes.yaml:4",
        ),
        (
            "jsondecode",
            "[0].size",
            "json",
            "[\n  {\n    \"size\": 1\n  }\n]\n",
            "[0].size in ../data/sizes.json: 1 → 2 at data/sizes.json:3",
        ),
        (
            "csvdecode",
            "[1].size",
            "csv",
            "name,size\r\na,7\r\nb,1\r\n",
            "[1].size in ../data/sizes.csv: 1 → 2 at data/sizes.csv:3",
        ),
        ("tonumber", "", "tftpl", "1", "../data/sizes.tftpl changed at data/sizes.tftpl:1"),
    ];
    for (function, access, ending, text, expected) in forms {
        let locals = format!(
            "locals {{\n  path = \"../data/sizes.{ending}\"\n  size = {function}(file(local.path)){access}\n}}\n"
        );
        let (path, main) = (format!("data/sizes.{ending}"), format!("{DISK}{locals}"));
        let checkout = Checkout::new(function, &[("app/main.tf", &main), (&path, text)]);
        checkout.edit(&path, "1", "2");
        checkout.write("app/plan.json", plan(&["local.size"], json!({})));
        assert_eq!(told(&checkout, &["--base", "HEAD"]), [format!("{expected}, proven")]);
    }
}

#[test]
fn a_file_that_fileset_finds_is_an_edit() {
    let main = format!("{DISK}locals {{\n  size = length(fileset(path.module, \"parts/*.txt\"))\n}}\n");
    let checkout = Checkout::new("fileset", &[("app/main.tf", &main), ("app/parts/a.txt", "")]);
    checkout.write("app/parts/b.txt", "");
    checkout.write("app/plan.json", plan(&["local.size"], json!({})));
    assert!(told(&checkout, &["--base", "HEAD"])[0].starts_with("parts/b.txt is new"));
}

#[test]
fn the_sources_get_nothing_from_outside_the_checkout_or_from_git() {
    let outside = crate::folder("outside", &[("key.json", "canary")]).join("key.json");
    let checkout = Checkout::new("fenced", &[("main.tf", DISK), ("own.json", "own")]);
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, checkout.0.join("link.json")).unwrap();
    let read = |path: &str| {
        checkout.whyplan_in("", &["eval", ".", "-e", &format!("length(file({path:?}))"), "-f", "json"]).stdout
    };
    assert!(read("own.json").contains("\"value\":3"));
    for path in ["../outside/key.json", outside.to_str().unwrap(), "link.json", ".git/HEAD"] {
        assert!(read(path).contains("\"unknown\":true"), "{path}");
    }
}

fn with_environments(name: &str, staging: &str) -> Checkout {
    let main = "variable \"size\" {}\nvariable \"zone\" {}\nresource \"disk\" \"main\" {\n  size = var.size\n}\n";
    let files =
        [("app/main.tf", main), ("envs/live.tfvars", "zone = \"a\"\nsize = 1\n"), ("envs/staging.tfvars", staging)];
    let checkout = Checkout::new(name, &files);
    checkout.edit("envs/live.tfvars", "1", "2");
    checkout.write("app/plan.json", plan(&["var.size"], json!({"size": {"value": 2}, "zone": {"value": "a"}})));
    checkout
}

#[test]
fn the_file_of_variables_is_the_one_that_gives_all_the_plans_values() {
    let checkout = with_environments("var-file", "size = 2\nzone = \"b\"\n");
    assert_eq!(told(&checkout, &["--base", "HEAD"]), ["var.size: 1 → 2 at envs/live.tfvars:2, proven"]);
    let twins = with_environments("var-file-twins", "size = 2\nzone = \"a\"\n");
    let warnings =
        |more: &[&str]| twins.report(&[&["explain", "app/plan.json"], more].concat())["warnings"].to_string();
    assert!(warnings(&[]).contains("though envs/staging.tfvars would fit as well"));
    assert_eq!(warnings(&["--var-file", "envs/live.tfvars"]), "[]");
}

#[test]
fn a_branch_that_is_behind_is_not_blamed_for_what_its_base_changed() {
    let checkout = Checkout::new("behind", &[("app/main.tf", &DISK.replace("local.size", "2"))]);
    checkout.git(&["branch", "app"]);
    checkout.edit("app/main.tf", "2", "1");
    checkout.commit();
    checkout.git(&["switch", "-q", "app"]);
    checkout.write("app/plan.json", plan(&[], json!({})));
    assert_eq!(told(&checkout, &["--base", "main"]), ["disk.main.size: 1 → 2 at app/main.tf:2, behind"]);
    assert!(told(&checkout, &["--base", "main...HEAD"])[0].ends_with("unapplied"));
    assert_refused(
        &checkout.whyplan_in("", &["explain", "app/plan.json", "--base", "app"]),
        "both a folder and a git revision",
    );
}

#[test]
fn with_no_input_it_finds_the_saved_plans_and_tells_one_chain() {
    let case = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/corpus/two-literals"));
    let checkout = Checkout::new("one-command", &[("README", "")]);
    assert_refused(&checkout.whyplan_in("", &["explain"]), "no saved plan");
    checkout.copy(&case.join("src-before"), "infra");
    checkout.commit();
    checkout.copy(&case.join("src"), "infra");
    checkout.copy(&case.join("tfplan"), "infra/out");
    let plan = &checkout.report(&["explain", "--base", "main"])["plans"][0];
    assert!(
        causes(plan).len() == 2 && causes(plan).iter().all(|it| it.contains(" at infra/") && it.ends_with("proven"))
    );
    let [first, second] = [0, 1].map(|at| plan["changes"][at]["address"].as_str().unwrap());
    let chain = checkout.whyplan_in("infra", &["explain", "--base", "main", "--why", first]).stdout;
    assert!(chain.contains(first) && chain.contains("Cause: ") && !chain.contains(second), "{chain}");
    assert_refused(&checkout.whyplan_in("", &["explain", "--why", "a.b"]), "No plan has a resource a.b");
}
