//! Several root modules, against real runs of Terragrunt: see tests/fixtures/units.

use std::fs;
use std::path::Path;

use crate::checkout::{Checkout, causes, changes, items};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/units");
const UNITS: [&str; 3] = ["network", "database", "app"];

/// The repository with one of the edits and its plans, and the place of that edit.
fn edited(test: &str, name: &str, units: &[&str]) -> (Checkout, String) {
    let (fixture, edits) = (Path::new(FIXTURE), fs::read_to_string(format!("{FIXTURE}/edits")).unwrap());
    let edit = edits.lines().map(|line| line.split('|').collect::<Vec<_>>()).find(|it| it[0] == name).unwrap();
    let checkout = Checkout::copy_of(&format!("{test}-{name}"), &fixture.join("repository"));
    let line = checkout.edit(edit[1], edit[2], edit[3]);
    for unit in units {
        let plan = fixture.join(format!("plans/{name}/{unit}.tfplan"));
        checkout.copy(&plan, &format!("live/prod/.terragrunt-stack/{unit}/.terragrunt-cache/a/b/tfplan"));
    }
    (checkout, format!("{}:{line}", edit[1]))
}

#[test]
fn each_edit_is_found_on_its_line_and_each_later_plan_is_terraforms() {
    let mut wrong = Vec::new();
    for name in ["zone", "range", "owner", "tier", "disk", "engine"] {
        let (checkout, place) = edited("every-edit", name, &UNITS);
        let report = checkout.report(&["explain", "--base", "HEAD"]);
        let real = fs::read_to_string(format!("{FIXTURE}/plans/{name}/later.txt")).unwrap();
        assert_eq!(items(&report["plans"]).len(), UNITS.len());
        for plan in items(&report["plans"]) {
            let unit = plan["unit"].as_str().unwrap().rsplit('/').next().unwrap();
            let real: Vec<_> = real.lines().filter_map(|line| line.strip_prefix(unit)).map(str::trim).collect();
            let later = changes(&plan["later"]);
            wrong.extend((later != real).then(|| format!("{name}, {unit}: {later:?}")));
            let all = [causes(plan), causes(&plan["later"])].concat();
            wrong.extend(
                all.into_iter()
                    .filter(|it| !it.ends_with(&format!("at {place}, proven")))
                    .map(|it| format!("{name}, {unit}: {it}")),
            );
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn the_gate_and_the_opening_cover_what_happens_later() {
    let (checkout, _) = edited("gate", "zone", &UNITS);
    let ran = checkout.whyplan_in("live/prod", &["explain", "--base", "HEAD", "--fail-on", "replace"]);
    let words = ran.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("network is applied, live/prod/.terragrunt-stack/database will replace"), "{words}");
    assert_eq!(ran.status, 1);
    assert!(ran.stderr.contains("terraform_data.disk later in live/prod/.terragrunt-stack/database"), "{}", ran.stderr);
}

#[test]
fn a_diff_gives_the_same_causes_as_a_revision() {
    for name in ["zone", "engine", "owner"] {
        let (checkout, _) = edited("diff", name, &UNITS);
        checkout.write("change.diff", checkout.git(&["diff"]));
        let [revision, diff] = ["HEAD", "change.diff"].map(|base| {
            items(&checkout.report(&["explain", "--base", base])["plans"]).iter().flat_map(causes).collect::<Vec<_>>()
        });
        assert!(!revision.is_empty());
        assert_eq!(diff, revision);
    }
}

#[test]
fn an_edit_that_reaches_several_units_has_one_annotation() {
    let (checkout, _) = edited("annotation", "owner", &UNITS);
    let annotations = checkout.whyplan_in("", &["explain", "--base", "HEAD", "--format", "github"]).stdout;
    assert_eq!(annotations.matches("file=root.hcl,line=3").count(), 1, "{annotations}");
}

#[test]
fn a_unit_is_predicted_from_an_edit_of_terragrunts_files() {
    let (checkout, _) = edited("predict", "disk", &UNITS);
    checkout.edit("catalog/units/database/terragrunt.hcl", "postgres", "mysql");
    let plan = "live/prod/.terragrunt-stack/database/.terragrunt-cache/a/b/tfplan";
    let predicted = changes(&checkout.report(&["predict", plan, "."])["plans"][0]);
    assert_eq!(predicted, ["terraform_data.disk update", "terraform_data.server update"]);
}

#[test]
fn a_plan_of_a_unit_can_be_redacted_and_read_again() {
    let (checkout, _) = edited("redact", "zone", &UNITS[..1]);
    let plan = "live/prod/.terragrunt-stack/network/.terragrunt-cache/a/b/tfplan";
    checkout.write("redacted.json", checkout.whyplan_in("", &["redact", plan]).stdout);
    assert_eq!(changes(&checkout.report(&["explain", "redacted.json"])["plans"][0]).len(), 1);
}

#[test]
fn plans_that_were_collected_in_one_folder_and_name_no_unit_are_said_to_be_unchecked() {
    let (checkout, _) = edited("collected", "zone", &[]);
    for unit in UNITS {
        checkout.copy(&Path::new(FIXTURE).join(format!("plans/zone/{unit}.tfplan")), &format!("plans/{unit}.tfplan"));
    }
    let ran = checkout.whyplan_in("plans", &["explain"]);
    assert!(
        ran.stdout
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .contains("network.tfplan changes outputs, but its unit cannot be told")
    );
}
