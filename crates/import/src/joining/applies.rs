//! The log of an apply, in another file than the plan that it applied.

use rustc_hash::FxHashMap;
use whyplan_model::{Action, Address, Form, Instance, Outcome, Plan, code, prose};

use crate::Intake;

/// How many plans a log is held against, which keeps the search linear.
const MOST_COMPARED: usize = 200;

/// Gives each log's errors to the plan whose changes it carries out. A log that fits none stays a plan of its own.
pub fn join(mut plans: Vec<Plan>, intake: &mut Intake) -> Vec<Plan> {
    let mut is_joined = vec![false; plans.len()];
    for position in (0..plans.len()).filter(|&position| is_log(&plans[position])).collect::<Vec<_>>() {
        // A picker gives `apply.txt` before `plan.json`.
        let mut nearest = (0..position).rev().chain(position + 1..plans.len()).take(MOST_COMPARED);
        let Some(applied) = nearest.find(|&other| applies(&plans[position], &plans[other])) else { continue };
        let log = std::mem::take(&mut plans[position]);
        let plan = &mut plans[applied];
        intake.ledger.amend(&log.name, Outcome::Read, prose!["is the log of applying ", code(&plan.name), "."]);
        let mut remarks: FxHashMap<_, _> = log.instances.into_iter().map(|it| (it.address, it.remarks)).collect();
        plan.instances.iter_mut().for_each(|it| it.remarks.extend(remarks.remove(&it.address).unwrap_or_default()));
        plan.errors.extend(log.errors);
        is_joined[position] = true;
    }
    plans.into_iter().zip(is_joined).filter(|(_, is_joined)| !is_joined).map(|(plan, _)| plan).collect()
}

fn is_log(plan: &Plan) -> bool {
    matches!(plan.form, Form::Text | Form::Stream)
        && !plan.status.errored
        && plan.config.is_none()
        && plan.instances.iter().all(|instance| instance.implied)
        && (plan.changes().next().is_some() || plan.errors.iter().any(|error| !error.addresses.is_empty()))
}

fn applies(log: &Plan, plan: &Plan) -> bool {
    let document = |plan: &Plan| plan.instances.iter().find_map(|instance| Some(instance.span?.document));
    if is_log(plan)
        || document(log) == document(plan)
        || log.unit.is_some() && plan.unit.is_some() && log.unit != plan.unit
    {
        return false;
    }
    let mut planned: FxHashMap<&Address, Vec<Action>> = FxHashMap::default();
    plan.instances.iter().for_each(|it| planned.entry(&it.address).or_default().push(it.action));
    let is_planned = |step: &Instance| {
        let mut actions = planned.get(&step.address).into_iter().flatten();
        step.action == Action::Read || actions.any(|&action| is_part_of(step.action, action))
    };
    let mut blamed = log.errors.iter().flat_map(|error| &error.addresses);
    log.changes().all(|(_, step)| is_planned(step))
        && blamed.all(|address| planned.contains_key(address))
        && log.status.stated_counts.is_none_or(|done| done.destroy <= plan.counts().destroy)
}

/// An apply may stop between the two halves of a replacement.
fn is_part_of(done: Action, planned: Action) -> bool {
    match done {
        Action::Create => planned.creates(),
        Action::Delete => planned.destroys(),
        _ => done.name() == planned.name(),
    }
}
