//! Errors. The folders in `tests/failures` hold configurations, and what Terraform 1.15.5 printed for each.

mod applying;
mod connecting;
mod cycles;
mod expanding;
mod hinting;

use std::fmt::Write;
use std::fs;
use std::path::Path;

use expect_test::Expect;
use whyplan_findings::{RuleId, find};
use whyplan_sort::Sort;

use crate::case::{Case, shown};

/// The files of a folder in `tests/failures` whose names `is_given` accepts.
fn files(folder: &str, is_given: fn(&str) -> bool) -> Case {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/failures").join(folder);
    let (mut pending, mut names) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => names.push(path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/")),
        }
    }
    names.order();
    names.retain(|name| is_given(name));
    names.iter().fold(Case::default(), |case, name| case.file(name, &fs::read_to_string(root.join(name)).unwrap()))
}

fn real(folder: &str) -> Case {
    files(folder, |_| true)
}

fn sources_of(folder: &str) -> Case {
    files(folder, |name| name.ends_with(".tf"))
}

fn output_of(folder: &str) -> Case {
    files(folder, |name| name.ends_with(".txt"))
}

/// An error as Terraform prints it for a resource.
fn error_on(address: &str, summary: &str) -> String {
    format!("╷\n│ Error: {summary}\n│ \n│   with {address},\n│ \n╵\n")
}

/// All findings, each with what it is about and its path.
#[track_caller]
fn tells(case: Case, expected: Expect) {
    let (bundle, explanations) = case.explain();
    let mut text = String::new();
    for finding in find(&bundle, &explanations).into_iter().filter(is_about_a_failure) {
        let subjects = finding.subjects.iter().map(|&id| bundle.plans[finding.plan][id].address.to_string());
        let about: Vec<_> = subjects.chain(finding.blocks.clone()).collect();
        write!(text, "{} on {}\n{}", finding.rule.name(), about.join(", "), shown(&finding)).unwrap();
        for stop in &finding.path {
            let place = stop.span.and_then(|span| bundle.documents.locate(span)).unwrap_or_default();
            writeln!(text, "{} {} {} [{place}]", if stop.is_fix { "*" } else { ">" }, stop.name, stop.text).unwrap();
        }
    }
    expected.assert_eq(&text);
}

/// The rule, the certainty and the message of each finding.
fn verdicts(case: Case) -> Vec<String> {
    let findings = case.findings().into_iter().filter(is_about_a_failure);
    findings.map(|it| format!("{} ({}): {}", it.rule.name(), it.certainty.name(), it.message)).collect()
}

#[track_caller]
fn says(case: Case, start: &str, part: &str) {
    let all = verdicts(case);
    assert!(matches!(&all[..], [only] if only.starts_with(start) && only.contains(part)), "{all:#?}");
}

/// Whatever is destroyed gets a finding of its own, beside these.
fn is_about_a_failure(finding: &whyplan_findings::Finding) -> bool {
    finding.rule != RuleId::DestructiveChange
}
