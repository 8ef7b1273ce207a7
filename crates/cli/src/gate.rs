//! `--fail-on`.

use std::collections::HashSet;

use whyplan_findings::{Finding, RULES, Severity};
use whyplan_model::{Action, Counts, Form, PlanMode, Prose, code, counted, prose};
use whyplan_report::{Analysis, Explained};

/// `destroy` is a delete or a replacement, as in Terraform's `Plan:` line.
const ACTIONS: [&str; 8] = ["create", "update", "replace", "delete", "destroy", "read", "forget", "invoke"];

const SEVERITIES: [Severity; 3] = [Severity::Danger, Severity::Warning, Severity::Note];

/// Changes that are not from this change.
const UNEXPLAINED: &str = "unexplained";

/// What was changed outside Terraform.
const DRIFT: &str = "drift";

/// Findings that a comment added by this change accepts.
const SELF_ACCEPTED: &str = "self-accepted";

pub fn names() -> impl Iterator<Item = &'static str> {
    let severities = SEVERITIES.into_iter().map(Severity::name);
    severities.chain([UNEXPLAINED, DRIFT, SELF_ACCEPTED]).chain(ACTIONS).chain(RULES.iter().map(|rule| rule.name))
}

/// A line for each name that matches in any plan.
pub fn matches(analysis: &Analysis, names: &[String]) -> Vec<String> {
    let plans = &analysis.bundle().plans;
    let in_unit = |plan: usize, what: Prose| match (&plans[plan].unit, analysis.plan(plan)) {
        (Some(_), Some(it)) => {
            prose![what, if plans[plan].later.is_some() { " later in " } else { " in " }, code(it.unit_name())]
        }
        _ => what,
    };
    let line = |name: &String| {
        let is_named = |&(id, finding): &(usize, &Finding)| match analysis.accepted(id) {
            Some(_) => name == SELF_ACCEPTED && analysis.is_self_accepted(id),
            None => has_name(finding, name),
        };
        let by_finding = analysis.findings().iter().enumerate().filter(is_named).flat_map(|(_, finding)| {
            let subjects = finding.subjects.iter().map(|&id| code(&plans[finding.plan][id].address));
            let about: Vec<_> = subjects.chain(finding.blocks.iter().map(code)).collect();
            if about.is_empty() { vec![finding.title.clone()] } else { about }
                .into_iter()
                .map(|it| in_unit(finding.plan, it))
        });
        let by_address = analysis.plans().zip(plans).enumerate().flat_map(|(position, (it, plan))| {
            let by_action = plan.instances.iter().filter(|instance| is_meant(instance.action, name));
            let unexplained = it.not_from_this_change().filter(|_| name == UNEXPLAINED && plan.later.is_none());
            let all = by_action.chain(unexplained).map(|it| &it.address).chain(it.drifted().filter(|_| name == DRIFT));
            all.map(move |address| in_unit(position, code(address)))
        });
        let list = listed(by_address.chain(by_finding));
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
        _ if bundle.plans.iter().any(|plan| plan.predicted && !plan.errors.is_empty()) => {
            "Terraform would stop with an error.".into()
        }
        _ if bundle.plans.iter().any(|plan| !plan.unchecked.is_empty()) => {
            "a part of the plan could not be predicted.".into()
        }
        _ => names.iter().find_map(|name| unchecked(analysis, name))?,
    };
    Some(format!("--fail-on cannot pass this input: {why}"))
}

/// Why an input that was read in full still cannot show that a name does not match.
fn unchecked(analysis: &Analysis, name: &str) -> Option<String> {
    let plans = &analysis.bundle().plans;
    let changing = || analysis.given_plans().zip(plans).filter(|(_, plan)| plan.changes().next().is_some());
    // A replacement may bring any finding.
    let could_match = |action: &Action| is_meant(*action, name) || action.destroys() && !ACTIONS.contains(&name);
    let doubtful = plans.iter().flat_map(|plan| &plan.instances).filter(|it| it.could_be.iter().any(could_match));
    match name {
        _ if let Some(list) = Some(listed(doubtful.map(|it| code(&it.address)))).filter(|it| !it.is_empty()) => {
            Some(format!("the provider might choose another action for {list}. Make the real plan."))
        }
        UNEXPLAINED if changing().any(|(it, _)| !it.uses_base()) => {
            Some(format!("{name} needs --base, with sources from before that fit the plan."))
        }
        UNEXPLAINED => {
            let unproven = listed(analysis.given_plans().flat_map(Explained::unproven).map(|it| code(&it.address)));
            (!unproven.is_empty()).then(|| format!("whyplan cannot tell whether an edit is what changes {unproven}."))
        }
        SELF_ACCEPTED if changing().any(|(_, plan)| plan.base.is_none()) => {
            Some(format!("{name} needs --base, to tell which comments are new."))
        }
        DRIFT if plans.iter().any(|plan| plan.form == Form::Text && plan.status.mode != PlanMode::RefreshOnly) => {
            Some("plan text shows all drift only with -refresh-only. Use that, or pass the saved plan.".into())
        }
        _ => None,
    }
}

/// The first few, each once.
fn listed(names: impl Iterator<Item = Prose>) -> Prose {
    let mut seen = HashSet::new();
    Prose::list(names.filter(|name| seen.insert(name.clone())), 3)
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

fn is_meant(action: Action, name: &str) -> bool {
    match action {
        // It could be any of them, and a gate should fail closed.
        Action::Unrecognised => ACTIONS.contains(&name),
        action => action.name() == name || (name == "destroy" && action.destroys()),
    }
}

/// A severity takes in those that are worse.
fn has_name(finding: &Finding, name: &str) -> bool {
    finding.rule.name() == name || SEVERITIES.iter().any(|&it| it.name() == name && finding.severity <= it)
}
