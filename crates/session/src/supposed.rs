//! The plan that Terraform would make if some files of a loaded plan were edited.

use std::rc::Rc;

use whyplan_disclosure::AllowList;
use whyplan_findings::EditedFiles;
use whyplan_import::{Rejection, amend};
use whyplan_model::{Address, Bundle, Plan, PlanMode};
use whyplan_secrets::{SecretsBuilder, sweep};

/// Only an ordinary plan tells what an ordinary plan with an edit would be.
pub fn is_plannable(plan: &Plan) -> bool {
    whyplan_plan::is_plannable(plan) && plan.status.mode == PlanMode::Normal
}

/// A bundle with that one plan. `replace` is as with `-replace`.
pub fn predicted(bundle: &Bundle, plan: &Plan, texts: &EditedFiles, replace: &[Address]) -> Result<Bundle, Rejection> {
    let ((mut supposed, mut proposal), mut found) = (amend(bundle, plan, texts)?, SecretsBuilder::default());
    proposal.replace.extend_from_slice(replace);
    let mut plan = Plan {
        unit: None,
        reads: Vec::new(),
        upstream: Vec::new(),
        later: None,
        ..whyplan_plan::predict(&supposed, plan, &proposal)
    };
    for instance in plan.instances.iter_mut().filter(|instance| instance.is_changing()) {
        let (mut before, mut after) = (instance.before.get().clone(), instance.after.get().clone());
        sweep::sides(&instance.address, &mut before, &mut after, &mut found);
        (instance.before, instance.after) = (before.into(), after.into());
    }
    supposed.plans.push(plan);
    supposed.secrets = supposed.secrets.union(&found.build());
    // The real plan's list remembers what it was first asked about, and so is not shared.
    let rule = Rc::new(AllowList::new(&supposed));
    supposed.secrets.disclose_by(rule);
    Ok(supposed)
}
