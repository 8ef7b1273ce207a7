//! `--fail-on`.

use whyplan_findings::{RULES, RuleId};
use whyplan_model::{Action, Counts, Form, Instance, Prose, code, counted};
use whyplan_report::Analysis;

/// `destroy` is a delete or a replacement, as in Terraform's `Plan:` line.
const ACTIONS: [&str; 8] = ["create", "update", "replace", "delete", "destroy", "read", "forget", "invoke"];

pub fn names() -> impl Iterator<Item = &'static str> {
    ACTIONS.into_iter().chain(RULES.iter().map(|rule| rule.name))
}

/// A line for each name that matches in any plan.
pub fn matches(analysis: &Analysis, names: &[String]) -> Vec<String> {
    let plans = &analysis.bundle().plans;
    let line = |name: &String| {
        let by_action = plans.iter().flat_map(|plan| &plan.instances).filter(|instance| has_action(instance, name));
        let rule = RuleId::from_name(name);
        let findings = analysis.findings().iter().filter(|finding| Some(finding.rule) == rule);
        let by_rule = findings.flat_map(|finding| finding.subjects.iter().map(|&id| &plans[finding.plan][id]));
        let list = Prose::list(by_action.chain(by_rule).map(|instance| code(&instance.address)), 3);
        let by_count = || {
            let plan = plans.iter().find(|plan| plan.status.stated_counts.is_some_and(|it| counts_action(it, name)))?;
            Some(format!("the Plan: line of {}", plan.name))
        };
        let matched = (!list.is_empty()).then(|| list.to_string()).or_else(by_count)?;
        Some(format!("--fail-on {name} matched {matched}"))
    };
    names.iter().filter_map(line).collect()
}

/// Why finding no match proves nothing, if that is so.
pub fn blind_spot(analysis: &Analysis) -> Option<String> {
    let bundle = analysis.bundle();
    let mut unread = bundle.ledger.unread();
    let why = match (unread.next(), unread.count()) {
        (Some(only), 0) => only.sentence().to_string(),
        (Some(first), more) => format!("{} There are {} in all.", first.sentence(), counted(more + 1, "such gap")),
        _ if bundle.plans.iter().all(|plan| matches!(plan.form, Form::State | Form::Sources)) => {
            "it holds no plan.".into()
        }
        _ => return None,
    };
    Some(format!("--fail-on cannot pass this input: {why}"))
}

/// Whether a `Plan:` line proves the action. It counts a replacement as both an addition and a destroy.
fn counts_action(stated: Counts, name: &str) -> bool {
    match name {
        "create" => stated.add > stated.destroy,
        "update" => stated.change > 0,
        "delete" => stated.destroy > stated.add,
        "destroy" => stated.destroy > 0,
        _ => false,
    }
}

fn has_action(instance: &Instance, name: &str) -> bool {
    match instance.action {
        // It could be any of them, and a gate should fail closed.
        Action::Unrecognised => ACTIONS.contains(&name),
        action => action.name() == name || (name == "destroy" && action.destroys()),
    }
}
