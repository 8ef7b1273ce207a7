//! Builds small plans, and shows what is found in them.

use expect_test::Expect;
use serde_json::{Map, Value as Json, json};
use whyplan_explain::{Explanation, explain};
use whyplan_findings::{Finding, RuleId, find};
use whyplan_import::{File, load};
use whyplan_model::{Address, Bundle, Mode};

/// A plan JSON. In an edit, `"?"` is unknown and a key that ends in `!` forces replacement. A string that starts with
/// `canary` is sensitive.
#[derive(Clone, Default)]
pub struct Plan {
    changes: Vec<Json>,
    drift: Vec<Json>,
}

impl Plan {
    pub fn new() -> Plan {
        Plan::default()
    }

    pub fn keep(self, address: &str, values: Json) -> Plan {
        self.with(address, &["no-op"], values, json!({}))
    }

    pub fn create(self, address: &str, values: Json) -> Plan {
        self.with(address, &["create"], Json::Null, values)
    }

    pub fn read(self, address: &str, values: Json) -> Plan {
        self.with(address, &["read"], Json::Null, values)
    }

    pub fn delete(self, address: &str, values: Json) -> Plan {
        self.with(address, &["delete"], values, Json::Null)
    }

    pub fn update(self, address: &str, values: Json, edit: Json) -> Plan {
        self.with(address, &["update"], values, edit)
    }

    pub fn replace(self, address: &str, values: Json, edit: Json) -> Plan {
        self.with(address, &["delete", "create"], values, edit)
    }

    pub fn create_first(self, address: &str, values: Json, edit: Json) -> Plan {
        self.with(address, &["create", "delete"], values, edit)
    }

    /// A null edit is a deletion.
    pub fn drifted(mut self, address: &str, values: Json, edit: Json) -> Plan {
        self.drift.push(entry(address, &[if edit.is_null() { "delete" } else { "update" }], values, edit));
        self
    }

    fn with(mut self, address: &str, actions: &[&str], values: Json, edit: Json) -> Plan {
        self.changes.push(entry(address, actions, values, edit));
        self
    }

    pub fn case(self) -> Case {
        Case::default().then(self)
    }

    pub fn source(self, hcl: &str) -> Case {
        self.case().file("main.tf", hcl)
    }
}

fn entry(address: &str, actions: &[&str], before: Json, edit: Json) -> Json {
    let (mut after, mut unknown, mut forcing) =
        (before.as_object().cloned().unwrap_or_default(), Map::new(), Vec::new());
    for (key, value) in edit.as_object().into_iter().flatten() {
        let name = key.trim_end_matches('!');
        forcing.extend((name != key).then(|| json!([name])));
        after.remove(name);
        if value == "?" {
            unknown.insert(name.into(), true.into())
        } else {
            after.insert(name.into(), value.clone())
        };
    }
    let after = if edit.is_null() { Json::Null } else { after.into() };
    let marks = |values: &Json| -> Map<_, _> {
        let members = values.as_object().into_iter().flatten();
        let secret = members.filter(|(_, value)| value.as_str().is_some_and(|text| text.starts_with("canary")));
        secret.map(|(key, _)| (key.clone(), true.into())).collect()
    };
    let parsed = Address::parse(address).unwrap();
    json!({
        "address": address, "type": parsed.type_name(), "name": parsed.name(),
        "mode": if parsed.mode() == Mode::Data { "data" } else { "managed" },
        "change": {
            "actions": actions, "before_sensitive": marks(&before), "after_sensitive": marks(&after),
            "before": before, "after": after, "after_unknown": unknown, "replace_paths": forcing,
        },
    })
}

/// The files of one drop.
#[derive(Default)]
pub struct Case(Vec<File>);

impl Case {
    pub fn paste(text: &str) -> Case {
        Case::default().file("paste.txt", text)
    }

    pub fn file(mut self, name: &str, text: &str) -> Case {
        self.0.push(File::new(name, text.to_owned()));
        self
    }

    pub fn then(self, plan: Plan) -> Case {
        let text = json!({
            "format_version": "1.2", "terraform_version": "1.9.0",
            "resource_changes": plan.changes, "resource_drift": plan.drift,
        });
        let name = format!("plan-{}.json", self.0.len());
        self.file(&name, &text.to_string())
    }

    pub fn explain(self) -> (Bundle, Vec<Explanation>) {
        let bundle = load(self.0).unwrap();
        let explanations = bundle.plans.iter().map(|plan| explain(&bundle, plan)).collect();
        (bundle, explanations)
    }

    pub fn findings(self) -> Vec<Finding> {
        let (bundle, explanations) = self.explain();
        let findings = find(&bundle, &explanations);
        crate::settling::check(&bundle, &findings);
        findings
    }

    /// The last of a rule's findings.
    #[track_caller]
    pub fn fires(self, rule: RuleId, expected: Expect) {
        let finding = self.findings().into_iter().rfind(|finding| finding.rule == rule);
        expected.assert_eq(&shown(&finding.expect("the rule should fire")));
    }

    #[track_caller]
    pub fn stays_quiet(self, rule: RuleId) {
        let found: Vec<_> = self.findings().iter().filter(|finding| finding.rule == rule).map(shown).collect();
        assert_eq!(found, [""; 0]);
    }
}

pub fn shown(finding: &Finding) -> String {
    let Finding { title, message, certainty, evidence, severity, fix, .. } = finding;
    let hcl = fix.hcl.as_ref().map(|hcl| format!("{hcl}\n")).unwrap_or_default();
    let text = format!("{title} ({}, {})\n{message}\n{evidence}\n{}\n", severity.name(), certainty.name(), fix.advice);
    text.replace(". ", ".\n") + &hcl
}
