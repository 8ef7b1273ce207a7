//! `--fail-on`.

use std::collections::HashSet;

use whyplan_findings::{Finding, RULES, Severity};
use whyplan_model::{Action, Counts, Form, Instance, Plan, Prose, code, counted};
use whyplan_report::{Analysis, Explained};

/// `destroy` is a delete or a replacement, as in Terraform's `Plan:` line.
const ACTIONS: [&str; 8] = ["create", "update", "replace", "delete", "destroy", "read", "forget", "invoke"];

const SEVERITIES: [Severity; 3] = [Severity::Danger, Severity::Warning, Severity::Note];

/// Changes that are not from this change.
const UNEXPLAINED: &str = "unexplained";

pub fn names() -> impl Iterator<Item = &'static str> {
    let severities = SEVERITIES.into_iter().map(Severity::name);
    severities.chain([UNEXPLAINED]).chain(ACTIONS).chain(RULES.iter().map(|rule| rule.name))
}

/// A line for each name that matches in any plan.
pub fn matches(analysis: &Analysis, names: &[String]) -> Vec<String> {
    let plans = &analysis.bundle().plans;
    let line = |name: &String| {
        let by_action = plans.iter().flat_map(|plan| &plan.instances).filter(|instance| has_action(instance, name));
        let open = analysis.findings().iter().enumerate().filter(|&(id, _)| analysis.accepted(id).is_none());
        let by_finding = open.filter(|(_, finding)| has_name(finding, name)).flat_map(|(_, finding)| {
            let subjects = finding.subjects.iter().map(|&id| code(&plans[finding.plan][id].address));
            let about: Vec<_> = subjects.chain(finding.blocks.iter().map(code)).collect();
            if about.is_empty() { vec![finding.title.clone()] } else { about }
        });
        let unexplained = analysis.plans().filter(|_| name == UNEXPLAINED).flat_map(Explained::not_from_this_change);
        let by_instance = by_action.chain(unexplained).map(|instance| code(&instance.address));
        let mut seen = HashSet::new();
        let list = Prose::list(by_instance.chain(by_finding).filter(|it| seen.insert(it.clone())), 3);
        let by_count = || {
            let plan = plans.iter().find(|plan| plan.status.stated_counts.is_some_and(|it| counts_action(it, name)))?;
            Some(format!("the counts that {} states", plan.name))
        };
        let matched = (!list.is_empty()).then(|| list.to_string()).or_else(by_count)?;
        Some(format!("--fail-on {name} matched {matched}"))
    };
    names.iter().filter_map(line).collect()
}

/// Why finding no match proves nothing, if that is so.
pub fn blind_spot(analysis: &Analysis, names: &[String]) -> Option<String> {
    let bundle = analysis.bundle();
    let mut unread = bundle.ledger.unread();
    let why = match (unread.next(), unread.count()) {
        (Some(only), 0) => only.sentence().to_string(),
        (Some(first), more) => format!("{} There are {} in all.", first.sentence(), counted(more + 1, "such gap")),
        _ if bundle.plans.iter().all(|plan| matches!(plan.form, Form::State | Form::Sources)) => {
            "it holds no plan.".into()
        }
        _ if names.iter().any(|name| name == UNEXPLAINED) && bundle.plans.iter().any(lacks_base) => {
            format!("{UNEXPLAINED} needs --base, with sources from before that fit the plan.")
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

fn lacks_base(plan: &Plan) -> bool {
    plan.base.is_none() && plan.changes().next().is_some()
}

/// A severity takes in those that are worse.
fn has_name(finding: &Finding, name: &str) -> bool {
    finding.rule.name() == name || SEVERITIES.iter().any(|&it| it.name() == name && finding.severity <= it)
}
