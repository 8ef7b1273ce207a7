//! The plan that Terraform would make if some files of a loaded plan were edited.

use std::rc::Rc;

use whyplan_disclosure::AllowList;
use whyplan_findings::Splice;
use whyplan_import::{Rejection, amend};
use whyplan_model::{Address, Bundle, DocumentId, Fidelity, Plan, PlanMode};
use whyplan_secrets::{SecretsBuilder, sweep};
use whyplan_sort::Sort;

/// Files with their new texts.
pub type Texts = Vec<(DocumentId, String)>;

/// The planner needs every value of the state, and the sources of the root module.
pub fn is_plannable(plan: &Plan) -> bool {
    let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
    plan.capabilities().lists_variables
        && plan.status.mode == PlanMode::Normal
        && plan.conclusions.is_none()
        && root.is_some_and(|it| it.fidelity == Fidelity::Source)
}

/// A bundle with that one plan. `replace` is as with `-replace`.
pub fn predicted(bundle: &Bundle, plan: &Plan, texts: &Texts, replace: &[Address]) -> Result<Bundle, Rejection> {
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

/// None if two of them overlap, or one lies outside its file.
pub fn spliced(bundle: &Bundle, splices: &[Splice]) -> Option<Texts> {
    let mut all: Vec<_> = splices.iter().collect();
    all.order_by_key(|splice| splice.span);
    let of_file = |splices: &[&Splice]| {
        let id = splices[0].span.document;
        let (old, mut new, mut done) = (&bundle.documents.get(id)?.text, String::new(), 0);
        for splice in splices {
            new.extend([old.get(done..splice.span.start)?, &splice.text]);
            done = splice.span.end;
        }
        Some((id, new + old.get(done..)?))
    };
    all.chunk_by(|a, b| a.span.document == b.span.document).map(of_file).collect()
}
