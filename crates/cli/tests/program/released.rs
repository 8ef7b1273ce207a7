//! What was written against the release at 0f8f8af, or by it, still works.

use std::fs;

use serde_json::Value;

use crate::{PLAN, VAULT, folder, whyplan};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/released/0f8f8af");

/// Their wording was never promised.
const SENTENCES: [&str; 4] = ["headline", "title", "message", "fix"];

/// A report may gain the findings of a rule that its release did not have.
const LATER_RULE: &str = "destructive-change";

/// Objects may gain members, and nothing else may change.
fn assert_kept(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), new) => {
            for (key, old) in old {
                match SENTENCES.contains(&key.as_str()) {
                    true => assert!(new[key].as_str().is_some_and(|text| !text.is_empty()), "{path}.{key}"),
                    false => assert_kept(old, &new[key], &format!("{path}.{key}")),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter()
                .zip(new)
                .enumerate()
                .for_each(|(at, (old, new))| assert_kept(old, new, &format!("{path}[{at}]")));
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

fn assert_report_kept(input: &str, name: &str) {
    let old = serde_json::from_slice(&fs::read(format!("{RELEASED}/{name}.report.json")).unwrap()).unwrap();
    let mut new: Value = serde_json::from_str(&whyplan(&["explain", input, "--format", "json"], "").stdout).unwrap();
    new["findings"].as_array_mut().unwrap().retain(|finding| finding["rule"] != LATER_RULE);
    assert_kept(&old, &new, name);
}

#[test]
fn every_field_of_its_reports_keeps_its_value() {
    for name in ["deferred-key-vault", "subnet-cascade"] {
        assert_report_kept(&format!("{ROOT}/web/examples/{name}.tfplan"), name);
    }
}

#[test]
fn its_redacted_plan_opens_whole() {
    assert_report_kept(&format!("{RELEASED}/redacted.json"), "redacted");
}

#[test]
fn its_flags_keep_their_meaning() {
    let output = folder("released", &[("out", "")]).join("out").display().to_string();
    for (flag, to) in [("-f", "-o"), ("--format", "--output")] {
        for format in ["text", "markdown", "json", "svg", "mermaid"] {
            let printed = whyplan(&["explain", VAULT, flag, format, "--color", "auto"], "");
            let written = whyplan(&["explain", VAULT, flag, format, "--color", "never", to, &output], "");
            assert_eq!((printed.status, written.status, &*written.stdout), (0, 0, ""));
            assert_eq!(fs::read_to_string(&output).unwrap(), printed.stdout);
        }
        assert_eq!(whyplan(&["redact", VAULT, to, &output], "").status, 0);
        assert!(fs::read_to_string(&output).unwrap().contains("resource_changes"));
    }
    assert!(whyplan(&["explain", VAULT, "--color", "always"], "").stdout.contains('\x1b'));
    assert!(whyplan(&["-V"], "").stdout.starts_with("whyplan "));
}

#[test]
fn its_gates_open_and_close_as_they_did() {
    let quiet = "create,replace,delete,destroy,read,forget,phantom-replacement,name-reuse,stale-computed,missing-order,\
        perpetual-diff,drift-revert,index-shift,missing-moved,data-loss,still-in-use,name-clash,new-default";
    let status = |input, names| whyplan(&["explain", input, "--fail-on", names], PLAN).status;
    assert_eq!([status("-", quiet), status("-", "update"), status("-", "no-such-rule")], [0, 1, 2]);
    for name in ["phantom-replacement", "name-reuse", "replace", "destroy", "read"] {
        assert_eq!(status(VAULT, name), 1, "{name}");
    }
}
