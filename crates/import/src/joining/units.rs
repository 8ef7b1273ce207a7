//! Tells the plans of a monorepo's units from plans that follow each other in time.

use rustc_hash::FxHashMap;
use whyplan_model::{Form, Plan};

use super::state::share_objects;

/// Each folder is a unit, unless its first plan is about the same objects as the plan before it.
/// Returns whether there are several.
pub fn mark(plans: &mut [Plan]) -> bool {
    if !plans.iter().all(|plan| matches!(plan.form, Form::Json | Form::Saved) && plan.unit.is_none()) {
        return false;
    }
    let (mut by_folder, mut units) = (FxHashMap::<&str, String>::default(), Vec::<String>::new());
    for (position, plan) in plans.iter().enumerate() {
        let folder = plan.name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let continued = || units.last().filter(|_| share_objects(&plans[position - 1], plan)).cloned();
        let unit = by_folder.entry(folder).or_insert_with(|| continued().unwrap_or_else(|| folder.to_owned())).clone();
        units.push(unit);
    }
    let are_several = units.iter().any(|unit| *unit != units[0]);
    if are_several {
        plans.iter_mut().zip(units).for_each(|(plan, unit)| plan.unit = Some(unit));
    }
    are_several
}
