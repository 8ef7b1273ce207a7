//! `--base` with a git revision.

use std::fs;
use std::process::Command;

use crate::{PLAN, PROGRAM, assert_refused, folder, run};

#[test]
fn a_revision_gives_the_sources_from_before() {
    let main = |size| {
        format!("resource \"disk\" \"main\" {{\n  size = {size}\n}}\nmodule \"net\" {{\n  source = \"../net\"\n}}\n")
    };
    let files = [("live/main.tf", &main(1)[..]), ("net/main.tf", "locals {}"), ("other/main.tf", &main(2))];
    let top = folder("revision", &files);
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    for arguments in [&["init", "-q"][..], &["add", "-f", "."], &["commit", "-qm", "first"]] {
        assert_eq!(run(Command::new("git").current_dir(&top).args(identity).args(arguments), b"").status, 0);
    }
    fs::write(top.join("live/main.tf"), main(2)).unwrap();
    fs::write(top.join("live/plan.json"), PLAN).unwrap();
    let explain = |base: &str| {
        let arguments = ["explain", "plan.json", ".", "--format", "json", &format!("--base={base}")];
        run(Command::new(PROGRAM).current_dir(top.join("live")).args(arguments), b"")
    };
    let ran = explain("HEAD");
    let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr));
    assert_eq!(report["warnings"], serde_json::json!([]));
    let cause = &report["plans"][0]["causes"][0];
    assert_eq!(
        (&cause["evidence"], &cause["at"]),
        (&"proven".into(), &serde_json::json!([{"file": "live/main.tf", "line": 2}]))
    );
    assert_refused(&explain("no-such-branch"), "git knows no such revision");
    assert_refused(&explain("--all"), "no git revision");
}

#[test]
fn an_empty_diff_means_that_nothing_was_edited() {
    let case = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/corpus/two-literals/tfplan");
    let diff = crate::folder("empty-diff", &[("none.diff", "")]).join("none.diff");
    let shown = crate::whyplan(&["explain", case, "--base", diff.to_str().unwrap()], "").stdout;
    assert!(shown.contains("The diff changes none of the sources") && !shown.contains("  +   input"), "{shown}");
}

#[test]
fn an_edit_of_the_values_beside_a_saved_plan_is_placed_there() {
    let case = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/corpus/flag");
    let here = folder("values-beside", &[("terraform.tfvars", "")]);
    fs::copy(format!("{case}/src/terraform.tfvars"), here.join("terraform.tfvars")).unwrap();
    fs::copy(format!("{case}/tfplan"), here.join("tfplan")).unwrap();
    let explain = |plan: &str| crate::whyplan(&["explain", plan, "--base", &format!("{case}/src-before")], "").stdout;
    let words = |text: String| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let beside = words(explain(here.join("tfplan").to_str().unwrap()));
    fs::remove_file(here.join("terraform.tfvars")).unwrap();
    let alone = words(explain(here.join("tfplan").to_str().unwrap()));
    assert!(beside.contains("At terraform.tfvars:") && !beside.contains("add that file"), "{beside}");
    assert!(alone.contains("add that file to see its line"), "{alone}");
}
