//! Tells the plans of a monorepo's units from plans that follow each other in time.

use rustc_hash::FxHashMap;
use whyplan_model::{Form, Plan};

use super::state::share_objects;

/// Each folder is a unit, unless its first plan is about the same objects as the plan before it. So is each workspace
/// and each state of one folder. Returns whether there are several.
pub fn mark(plans: &mut [Plan]) -> bool {
    if !plans.iter().all(|plan| matches!(plan.form, Form::Json | Form::Saved) && plan.unit.is_none()) {
        return false;
    }
    let folder = |plan: &Plan| {
        let unit = plan.config.as_ref().and_then(|config| config.whereabouts.unit.clone());
        unit.unwrap_or_else(|| plan.name.rsplit_once('/').map_or("", |(folder, _)| folder).into())
    };
    // The first plan of each unit in a folder.
    let (mut firsts, mut units) = (FxHashMap::<String, Vec<usize>>::default(), Vec::<usize>::new());
    for (position, plan) in plans.iter().enumerate() {
        let here = firsts.entry(folder(plan)).or_default();
        let same = here.iter().find(|&&first| !have_other_states(&plans[first], plan)).map(|&first| units[first]);
        let continues = |earlier: &Plan| !have_other_states(earlier, plan) && share_objects(earlier, plan);
        here.extend(same.is_none().then_some(position));
        units.push(same.or(units.last().copied().filter(|_| continues(&plans[position - 1]))).unwrap_or(position));
    }
    if units.iter().all(|unit| *unit == 0) {
        return false;
    }
    let name = |first: usize| {
        let (plan, folder) = (&plans[first], folder(&plans[first]));
        let workspaces = firsts[&folder].iter().filter(|&&other| plans[other].workspace == plan.workspace).count();
        match (firsts[&folder].len(), workspaces, &plan.workspace) {
            (1, ..) => folder,
            (_, 1, Some(workspace)) => format!("{folder} ({workspace})").trim_start().into(),
            _ => plan.name.clone(),
        }
    };
    let names: Vec<_> = units.into_iter().map(name).collect();
    plans.iter_mut().zip(names).for_each(|(plan, unit)| plan.unit = Some(unit));
    true
}

/// Whether two saved plans say that they are not of one state.
pub fn have_other_states(one: &Plan, other: &Plan) -> bool {
    let differ = |one: Option<_>, other: Option<_>| one.zip(other).is_some_and(|(one, other)| one != other);
    differ(
        one.backend.as_ref().map(|it| it.place(one.workspace.as_deref())),
        other.backend.as_ref().map(|it| it.place(other.workspace.as_deref())),
    )
}
