//! `--fail-on`.

use whyplan_findings::{RULES, RuleId};
use whyplan_model::{Action, Counts, Form, Instance, Plan, Prose, code};
use whyplan_report::Analysis;

/// `destroy` is a delete or a replacement, as in Terraform's `Plan:` line.
const ACTIONS: [&str; 7] = ["create", "update", "replace", "delete", "destroy", "read", "forget"];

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
    let plans = &analysis.bundle().plans;
    let gap = |plan: &Plan| match (plan.status.errored, plan.status.partial) {
        (true, _) => Some(format!("planning stopped at an error in {}, so changes may be missing", plan.name)),
        (_, true) => Some(format!("{} does not hold a whole plan", plan.name)),
        _ => None,
    };
    let is_planless = plans.iter().all(|plan| matches!(plan.form, Form::State | Form::Sources));
    let why = if is_planless { "the input holds no plan".to_owned() } else { plans.iter().find_map(gap)? };
    Some(format!("--fail-on cannot pass this input: {why}."))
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
