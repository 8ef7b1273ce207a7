//! Scores the cases of `tests/corpus`, in each form that a plan can come in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use expect_test::expect;
use serde_json::Value as Json;
use whyplan_protocol::Format;
use whyplan_session::{File, Origin};

use crate::{export, open};

fn cases() -> Vec<PathBuf> {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/corpus")).unwrap();
    folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// A file, or those of a folder by their paths inside it.
fn files(path: &Path, name: &str, origin: Origin) -> Vec<File> {
    let Ok(entries) = std::fs::read_dir(path) else {
        return vec![File { origin, ..File::new(name, std::fs::read(path).unwrap()) }];
    };
    let inside = |entry: std::fs::DirEntry| {
        let inner = format!("{name}/{}", entry.file_name().to_str().unwrap());
        files(&entry.path(), inner.trim_start_matches('/'), origin)
    };
    entries.map(Result::unwrap).flat_map(inside).collect()
}

fn texts(list: &Json) -> BTreeSet<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// What is wrong with the explanation of a case.
fn faults(case: &Path, form: &str) -> Vec<&'static str> {
    let plan = if form == "base" { "tfplan" } else { form };
    let mut inputs = files(&case.join(plan), plan, Origin::Named);
    if form == "base" {
        inputs.extend(files(&case.join("src"), "", Origin::AmongSources));
        inputs.extend(files(&case.join("src-before"), "", Origin::Base));
    }
    let report: Json = serde_json::from_str(&export(&open(inputs), Format::Json)).unwrap();
    let truth: Json = serde_json::from_slice(&std::fs::read(case.join("truth.json")).unwrap()).unwrap();
    let [causes, changes] = ["causes", "changes"].map(|list| report["plans"][0][list].as_array().unwrap());
    let all = truth["edits"].as_array().unwrap();
    let edits: Vec<_> = all.iter().filter(|edit| form == "base" || edit["needs_base"].is_null()).collect();
    let is_of = |edit: &Json, cause: &Json| texts(&cause["addresses"]) == texts(&edit["changes"]);
    let each_has = |test: &dyn Fn(&Json, &Json) -> bool| {
        edits.iter().all(|it| causes.iter().any(|cause| is_of(it, cause) && test(it, cause)))
    };
    let line =
        |cause: &Json| format!("{}:{}", cause["at"][0]["file"].as_str().unwrap_or_default(), cause["at"][0]["line"]);
    let is_true =
        |cause: &Json| cause["evidence"] == "inferred" || all.iter().any(|edit| edit["name"] == cause["names"][0]);
    let roots = truth.get("roots_with_base").filter(|_| form == "base").unwrap_or(&truth["roots"]);
    let has_roots = |change: &Json| texts(&change["roots"]) == texts(&roots[change["address"].as_str().unwrap()]);
    let checks = [
        ("roots", changes.iter().all(has_roots)),
        ("grouping", causes.len() == edits.len() && each_has(&|_, _| true)),
        ("name", plan != "tfplan" || each_has(&|edit, cause| edit["name"] == cause["names"][0])),
        ("line", form != "base" || each_has(&|edit, cause| edit["at"] == line(cause).as_str())),
        ("a wrong name is not marked as inferred", causes.iter().all(is_true)),
    ];
    checks.into_iter().filter(|(_, holds)| !holds).map(|(what, _)| what).collect()
}

fn misses(form: &str) -> String {
    let judged = cases().into_iter().map(|case| (faults(&case, form), case)).filter(|(faults, _)| !faults.is_empty());
    judged.map(|(faults, case)| format!("{}: {}\n", case.file_name().unwrap().display(), faults.join(", "))).collect()
}

#[test]
fn with_sources_every_edit_is_named() {
    assert!(cases().len() > 8);
    assert_eq!([misses("base"), misses("tfplan")], ["", ""]);
}

/// What is listed here is wrong. These forms allow no replay, so their causes are inferred.
#[test]
fn without_sources_only_these_cases_are_missed() {
    expect![[r#"
        flag: grouping
    "#]]
    .assert_eq(&misses("plan.json"));
    expect![[r#"
        flag: grouping
        two-literals: grouping
    "#]]
    .assert_eq(&misses("plan.txt"));
}

#[test]
fn the_evaluator_gives_every_planned_argument() {
    for case in cases() {
        let session = open(files(&case.join("tfplan"), "tfplan", Origin::Named));
        let bundle = session.analysis().bundle();
        let result = whyplan_explain::reproduction(bundle, &bundle.plans[0]);
        assert!(result.checked > 0 && result.missed.is_empty(), "{}: {:?}", case.display(), result.missed);
    }
}
