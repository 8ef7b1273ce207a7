//! Makes one plan of the files that tell of the same one: its several forms, and its state.

mod forms;
mod state;

use whyplan_model::{Form, Instance, Plan, Str, prose};
use whyplan_sort::Sort;

use crate::Intake;

/// The plans, oldest first; or the states, if there is no plan.
pub fn join(read: Vec<Plan>, intake: &mut Intake) -> Vec<Plan> {
    let (states, plans): (Vec<_>, Vec<_>) = read.into_iter().partition(|plan| plan.form == Form::State);
    let (states, mut plans) = (state::without_copies(states, intake), forms::join(plans, intake));
    if plans.is_empty() {
        return states;
    }
    order_by_time(&mut plans, intake);
    states.iter().for_each(|each| state::lend(each, &mut plans, intake));
    plans
}

/// A picker or a folder gives files in the order of their names, which nobody chose. Any other order is the user's.
fn order_by_time(plans: &mut [Plan], intake: &mut Intake) {
    let is_by_name = plans.is_sorted_by(|a, b| a.name < b.name);
    let is_dated = plans.iter().all(|plan| plan.timestamp.is_some());
    let is_one_history = || plans.array_windows().all(|[a, b]| state::share_most(a, b));
    if is_by_name && is_dated && !plans.is_sorted_by_key(|plan| &plan.timestamp) && is_one_history() {
        plans.order_by(|a, b| a.timestamp.cmp(&b.timestamp));
        intake.warnings.push(prose!["The plans are put in the order in which they were made."]);
    }
}

/// An address, and whether the object is deposed. Not every form gives the key of a deposed object.
type Object = (Str, bool);

fn object(instance: &Instance) -> Object {
    (instance.address.as_str().into(), instance.deposed.is_some())
}
