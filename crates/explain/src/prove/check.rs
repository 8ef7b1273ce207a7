//! The plan checks the evaluator: Terraform has already computed every argument that whyplan evaluates.

use whyplan_lang::{Agreement, agreement};
use whyplan_model::{Action, Bundle, Fidelity, InstanceId, Path, Plan, Value};

use crate::{Side, Worlds};
use whyplan_plan::site;

/// Of the arguments that are set, and whose planned value is known.
#[derive(Clone, Debug, Default)]
pub struct Reproduction {
    pub checked: usize,
    /// Those that evaluate to another value, or to none.
    pub missed: Vec<(InstanceId, Path)>,
}

/// Evaluates every argument of the plan, which explaining it does not need.
pub fn reproduction(bundle: &Bundle, plan: &Plan) -> Reproduction {
    let (worlds, mut result) = (Worlds::new(bundle, plan), Reproduction::default());
    let mut evaluator = worlds.evaluator(Side::New);
    let has_values = |action| !matches!(action, Action::Delete | Action::Forget) && plan.capabilities().lists_variables;
    for (id, instance) in plan.all().filter(|(_, instance)| has_values(instance.action)) {
        let Some((resource, env)) =
            site(&mut evaluator, &instance.address).filter(|it| it.0.fidelity == Fidelity::Source)
        else {
            continue;
        };
        for (name, evaluated) in evaluator.arguments(&resource.body, &env).members().unwrap_or_default() {
            let (planned, path) = (instance.after.get().attribute(&name), Path::attribute(&name));
            // No block at all leaves the attribute to the provider, as null does.
            let is_unset =
                evaluated.is_null() || !resource.body.arguments.contains_key(&name) && evaluated.width() == 0;
            let is_hidden = matches!(planned, Value::Secret(whyplan_model::Secret::Withheld(_)));
            if !(is_unset || is_hidden || planned.has_unknown() || resource.lifecycle.ignore_changes.covers(&path)) {
                result.checked += 1;
                result.missed.extend((agreement(&evaluated, planned) > Agreement::Normalised).then_some((id, path)));
            }
        }
    }
    result
}
