//! Notes in the ledger each plan that may lack changes.

use whyplan_model::{Action, Counts, Form, Ledger, Outcome, Plan, PlanMode, Prose, code, prose};

pub fn note(plans: &[Plan], ledger: &mut Ledger) {
    for (plan, gap) in plans.iter().filter_map(|plan| Some((plan, gap(plan)?))) {
        ledger.add(&plan.name, Outcome::Unread, gap);
    }
}

fn gap(plan: &Plan) -> Option<Prose> {
    let (status, changes) = (&plan.status, || code("resource_changes"));
    if status.errored {
        return Some("stopped at an error, so changes may be missing.".into());
    } else if let Some((_, instance)) = plan.changes().find(|(_, it)| it.action == Action::Unrecognised) {
        return Some(prose!["has an action that whyplan does not know, on ", code(&instance.address), "."]);
    }
    let lack = match (plan.form, status.stated_counts) {
        (Form::Json, _) if status.mode == PlanMode::RefreshOnly => {
            prose!["it has no ", changes(), ", so it is refresh-only or trimmed. The saved plan tells which."]
        }
        _ if !status.partial => return None,
        (Form::Json | Form::Saved, _) => prose!["its ", changes(), " are missing, or lack resources of its state."],
        (_, None) if !plan.errors.is_empty() && plan.changes().next().is_none() => {
            return Some("has a run that failed, and shows no plan.".into());
        }
        (_, None) => prose!["its ", code("Plan:"), " line is missing."],
        (_, Some(stated @ Counts { add, change, destroy })) if stated != plan.counts() => {
            format!("it counts {add} to add, {change} to change and {destroy} to destroy, but does not show those.")
                .into()
        }
        (_, Some(_)) => "lines are missing from it.".into(),
    };
    Some(prose!["does not hold a whole plan: ", lack])
}
