//! A shared file tells the story that was found on the true values.

use base64::prelude::*;
use serde_json::{Value, json};
use whyplan_model::store::Values;
use whyplan_protocol::Format;
use whyplan_session::Session;

use crate::{export, file, open, plans};

/// The names, evidence and size of each cause, and the rule and size of each finding.
fn story(session: &Session) -> Vec<Value> {
    let report: Value = serde_json::from_str(&export(session, Format::Json)).unwrap();
    let size = |it: &Value| it["addresses"].as_array().unwrap().len();
    let causes = report["plans"].as_array().unwrap().last().unwrap()["causes"].as_array().unwrap().iter();
    let findings = report["findings"].as_array().unwrap().iter();
    let causes = causes.map(|it| json!([it["names"][0], it["evidence"], size(it)]));
    causes.chain(findings.map(|it| json!([it["rule"], it["severity"], size(it)]))).collect()
}

fn redacted(session: &Session) -> Session {
    open([file("redacted.json", export(session, Format::RedactedPlan))])
}

#[test]
fn every_form_of_an_example_tells_its_story() {
    for name in ["deferred-key-vault", "subnet-cascade"] {
        let mut session = open([crate::example(name)]);
        let told = story(&session);
        let page = |session: &Session| open([file("page", BASE64_STANDARD.decode(session.html_payload()).unwrap())]);
        assert_eq!([story(&redacted(&session)), story(&page(&session))], [told.clone(), told.clone()], "{name}");
        assert!(export(&redacted(&session), Format::Text).contains("were found before"));
        session.withhold(Values::None);
        assert_eq!([story(&session), story(&page(&session))], [told.clone(), told], "{name}");
        assert!(export(&page(&session), Format::Text).contains("Terraform 1.15.5"));
    }
}

#[test]
fn a_redacted_plan_keeps_a_finding_that_takes_two_plans() {
    let change = json!({"actions": ["update"], "before": {"id": "a-1", "size": "small"}, "after": {"id": "a-1", "size": "large"}});
    let plan = |name, time| {
        let plan = json!({"timestamp": time, "resource_changes": [plans::instance("acme_vm.a", change.clone())]});
        file(name, plan.to_string())
    };
    let session = open([plan("one", "2026-01-01T00:00:00Z"), plan("two", "2026-01-02T00:00:00Z")]);
    assert!(story(&redacted(&session)).iter().any(|it| it[0] == "perpetual-diff"));
}

#[test]
fn stored_conclusions_that_were_damaged_never_cause_a_panic() {
    let whole = export(&open([crate::example("deferred-key-vault")]), Format::RedactedPlan);
    let digits = whole.char_indices().skip(whole.find("\"conclusions\"").unwrap()).filter(|it| it.1.is_ascii_digit());
    let (digits, mut random, mut refused) = (digits.collect::<Vec<_>>(), fastrand::Rng::with_seed(7), 0);
    for _ in 0..150 {
        let (mut damaged, (at, _)) = (whole.clone(), digits[random.usize(..digits.len())]);
        damaged.replace_range(at..=at, &random.usize(1..12).to_string());
        let session = open([file("redacted.json", damaged)]);
        refused += usize::from(export(&session, Format::Text).contains("do not fit"));
        [Format::Json, Format::Svg].into_iter().for_each(|format| drop(export(&session, format)));
    }
    assert!(refused > 0);
}
