//! One plan that comes in several forms, or twice.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Form, Mode, Outcome, Plan, Status, code, prose};

use super::object;
use crate::{Intake, sweep};

/// How many plans back a copy is looked for, which keeps the search linear.
const MOST_COMPARED: usize = 200;

/// A plan, and the forms that have been joined into it.
struct Joined {
    plan: Plan,
    changes: Changes,
    /// With the name that each had.
    forms: Vec<(Form, String)>,
}

type Changes = BTreeSet<(String, &'static str)>;

pub fn join(plans: Vec<Plan>, other_runs: &FxHashSet<String>, intake: &mut Intake) -> Vec<Plan> {
    let mut joined: Vec<Joined> = Vec::new();
    for plan in plans {
        let (changes, form) = (changes(&plan), (plan.form, plan.name.clone()));
        let first = joined.len().saturating_sub(MOST_COMPARED);
        let may_join = !other_runs.contains(&plan.name);
        match joined[first..].iter_mut().find(|earlier| may_join && earlier.is_same(&plan, &changes)) {
            Some(earlier) => {
                // With equal timestamps there is no doubt.
                if plan.name != earlier.plan.name && (plan.timestamp.is_none() || earlier.plan.timestamp.is_none()) {
                    let note = prose![
                        "has the same changes as ",
                        code(&earlier.plan.name),
                        ", and is taken for the same plan."
                    ];
                    intake.ledger.amend(&plan.name, Outcome::Joined, note);
                }
                earlier.forms.push(form);
                earlier.changes.extend(changes);
                earlier.plan = merge(std::mem::take(&mut earlier.plan), plan, intake);
            }
            None => joined.push(Joined { plan, changes, forms: vec![form] }),
        }
    }
    joined.into_iter().map(|each| each.plan).collect()
}

fn changes(plan: &Plan) -> Changes {
    let listed = plan
        .changes()
        .map(|(_, change)| change)
        .filter(|change| !change.implied && change.address.mode() == Mode::Managed);
    listed.map(|change| (change.address.to_string(), change.action.name())).collect()
}

impl Joined {
    /// Two plans of one form with the same changes are a diff that came back, unless something shows a mere copy.
    fn is_same(&self, plan: &Plan, changes: &Changes) -> bool {
        let is_part = |part: &Changes, of: &Changes| !part.is_empty() && part.is_subset(of);
        let is_blank = |plan: &Plan| plan.status.partial || plan.status.errored;
        let counts_more = |one: &Plan, other: &Plan| {
            let counts = other.status.stated_counts.unwrap_or_else(|| other.counts());
            one.status.stated_counts.is_some_and(|stated| stated.destroy != counts.destroy && !is_blank(other))
        };
        // Showing nothing is no likeness, and joining must not lose what a `Plan:` line counts.
        if changes.is_empty() && is_blank(plan) != is_blank(&self.plan)
            || super::units::have_other_states(plan, &self.plan)
            || counts_more(plan, &self.plan)
            || counts_more(&self.plan, plan)
        {
            return false;
        }
        let agrees = self.changes == *changes
            || (plan.status.partial && is_part(changes, &self.changes))
            || (self.plan.status.partial && is_part(&self.changes, changes));
        let mut same_form = self.forms.iter().filter(|(form, _)| *form == plan.form);
        agrees
            && match (&self.plan.timestamp, &plan.timestamp) {
                (Some(mine), Some(theirs)) => {
                    mine == theirs && (same_form.all(|(_, name)| folder(name) == folder(&plan.name)))
                }
                _ => same_form.all(|(_, name)| is_step_of(name, &plan.name) || is_step_of(&plan.name, name)),
            }
    }
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A CI log archive holds each job's log whole, as `1_build.txt`, and again step by step, in `build/`.
fn is_step_of(step: &str, job: &str) -> bool {
    let steps = folder(step);
    let (steps_name, job_name) = (steps.rsplit('/').next().unwrap_or(steps), job.rsplit('/').next().unwrap_or(job));
    !steps_name.is_empty() && folder(steps) == folder(job) && job_name.contains(steps_name)
}

/// Plan JSON has the provider's marks and types, which a saved plan lacks.
fn rank(plan: &Plan) -> u8 {
    match plan.form {
        Form::Json => 4,
        Form::Saved => 3,
        Form::Text => 1 + u8::from(!plan.status.partial),
        _ => 0,
    }
}

fn merge(earlier: Plan, later: Plan, intake: &mut Intake) -> Plan {
    let (mut best, other) = if rank(&later) > rank(&earlier) { (later, earlier) } else { (earlier, later) };
    let others: FxHashMap<_, _> = other.instances.iter().map(|instance| (object(instance), instance)).collect();
    for instance in &mut best.instances {
        let Some(twin) = others.get(&object(instance)) else { continue };
        instance.span = instance.span.or(twin.span);
        instance.reason = instance.reason.or(twin.reason);
        if instance.remarks.is_empty() {
            instance.remarks.clone_from(&twin.remarks);
        }
        instance.create_before_destroy |= twin.create_before_destroy;
        instance.dependencies = instance.dependencies.take().or_else(|| twin.dependencies.clone());
        // Text leaves out the unchanged elements of a list, so its marks would land on the wrong ones.
        if matches!(other.form, Form::Json | Form::Saved) {
            [&twin.before, &twin.after]
                .iter()
                .for_each(|side| sweep::adopt_marks(instance, side.get(), &mut intake.secrets));
        }
    }
    if other.form == Form::Saved {
        best.form = Form::Saved;
        (best.backend, best.workspace) = (other.backend.clone(), other.workspace.clone());
        best.status = Status { mode: other.status.mode, targeted: other.status.targeted, ..best.status };
    }
    if best.config.is_none() || (other.form == Form::Saved && other.config.is_some()) {
        best.config = other.config.clone();
    }
    if best.errors.is_empty() && !other.errors.is_empty() {
        let known: BTreeSet<&str> = best.instances.iter().map(|instance| instance.address.as_str()).collect();
        best.errors = other.errors.clone();
        best.errors.iter_mut().for_each(|error| error.addresses.retain(|address| known.contains(address.as_str())));
    }
    best.status.errored |= other.status.errored;
    best.status.stated_counts =
        best.status.stated_counts.or(other.status.stated_counts.filter(|_| best.status.partial));
    best.status.targeted |= other.status.targeted;
    best.background.upgraded_provider |= other.background.upgraded_provider;
    best.background.imported |= other.background.imported;
    best.said_to_recur = best.said_to_recur.or(other.said_to_recur);
    best
}
