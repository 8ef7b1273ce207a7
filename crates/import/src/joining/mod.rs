//! Makes one plan of the files that tell of the same one: its several forms, the log of its apply, and its state.

mod applies;
mod forms;
mod state;
mod units;

use rustc_hash::FxHashSet;
use whyplan_model::{Form, Instance, Outcome, Plan, Str};
use whyplan_sort::Sort;

use crate::Intake;

/// The plans, oldest first; or the states, if there is no plan. `other_runs` names plans that are no form of another.
pub fn join(read: Vec<Plan>, other_runs: &FxHashSet<String>, is_order_chosen: bool, intake: &mut Intake) -> Vec<Plan> {
    let (states, mut plans): (Vec<_>, Vec<_>) = read.into_iter().partition(|plan| plan.form == Form::State);
    let is_sample = |plan: &mut Plan| plan.form == Form::Sources && plan.errors.is_empty();
    if !plans.iter_mut().all(is_sample) {
        for sample in plans.extract_if(.., is_sample) {
            intake.ledger.amend(&sample.name, Outcome::Unused, "has HCL among other words, but no plan.");
        }
    }
    let states = state::without_copies(states, intake);
    let mut plans = applies::join(forms::join(plans, other_runs, intake), intake);
    if plans.is_empty() {
        return states;
    }
    let are_units = units::mark(&mut plans);
    // A picker or a shell's `*` gives files in the order of their names, which nobody chose.
    if !are_units && (!is_order_chosen || plans.is_sorted_by(|a, b| a.name < b.name)) {
        let is_reordered = order_by_time(&mut plans);
        let note = "The plans are put in the order in which they were made.";
        intake.warnings.extend((is_reordered && is_order_chosen).then(|| note.into()));
    }
    states.iter().for_each(|each| state::lend(each, &mut plans, intake));
    plans
}

/// Returns whether that changed their order.
fn order_by_time(plans: &mut [Plan]) -> bool {
    let is_dated = plans.iter().all(|plan| plan.timestamp.is_some());
    let is_one_history = || plans.array_windows().all(|[a, b]| state::share_most(a, b));
    let is_due = is_dated && !plans.is_sorted_by_key(|plan| &plan.timestamp) && is_one_history();
    if is_due {
        plans.order_by(|a, b| a.timestamp.cmp(&b.timestamp));
    }
    is_due
}

/// An address, and whether the object is deposed. Not every form gives the key of a deposed object.
type Object = (Str, bool);

fn object(instance: &Instance) -> Object {
    (instance.address.as_str().into(), instance.deposed.is_some())
}
