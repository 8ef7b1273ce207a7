//! `--fail-on`.

use whyplan_findings::RULES;
use whyplan_model::{Action, Instance, Prose, code};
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
        let findings = analysis.findings().iter().filter(|finding| finding.rule == name);
        let by_rule = findings.flat_map(|finding| finding.subjects.iter().map(|&id| &plans[finding.plan][id]));
        let list = Prose::list(by_action.chain(by_rule).map(|instance| code(&instance.address)), 3);
        (!list.is_empty()).then(|| format!("--fail-on {name} matched {list}"))
    };
    names.iter().filter_map(line).collect()
}

fn has_action(instance: &Instance, name: &str) -> bool {
    match instance.action {
        // It could be any of them, and a gate should fail closed.
        Action::Unrecognised => ACTIONS.contains(&name),
        action => action.name() == name || (name == "destroy" && action.destroys()),
    }
}
