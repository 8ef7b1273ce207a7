//! Finds the causes and the findings of each plan, unless the plan carries them.

use std::collections::HashSet;

use whyplan_explain::Explanation;
use whyplan_findings::{Conclusions, Finding};
use whyplan_model::{Bundle, code, prose};
use whyplan_protocol::Stage;

pub fn all(bundle: &mut Bundle, progress: &mut dyn FnMut(Stage)) -> (Vec<Explanation>, Vec<Finding>) {
    let carried: Vec<_> = (0..bundle.plans.len()).map(|position| stored(bundle, position)).collect();
    let others: Vec<_> = bundle.plans.iter().filter(|plan| plan.conclusions.is_none()).collect();
    let mut explained = whyplan_explain::explain_each(bundle, &others).into_iter();
    let (mut explanations, mut findings) = (Vec::new(), Vec::new());
    for conclusions in carried {
        match conclusions {
            Some(stored) => {
                findings.extend(stored.findings);
                explanations.push(stored.explanation);
            }
            None => explanations.extend(explained.next()),
        }
    }
    whyplan_units::follow(bundle, &mut explanations);
    // Plans that share their sources repeat each other's warnings, and a snapshot holds them already.
    let mut told: HashSet<_> = bundle.warnings.iter().cloned().collect();
    let warnings = explanations.iter().flat_map(|explanation| &explanation.warnings);
    bundle.warnings.extend(warnings.filter(|&warning| told.insert(warning.clone())).cloned());
    progress(Stage::Checking);
    if bundle.plans.iter().any(|plan| plan.conclusions.is_none()) {
        let found = whyplan_findings::find(bundle, &explanations);
        findings.extend(found.into_iter().filter(|finding| bundle.plans[finding.plan].conclusions.is_none()));
    }
    (explanations, whyplan_findings::worst_first(findings))
}

fn stored(bundle: &mut Bundle, position: usize) -> Option<Conclusions> {
    let plan = &mut bundle.plans[position];
    let stored = Conclusions::from_json(&plan.conclusions.clone()?, plan, position);
    if stored.is_none() {
        plan.conclusions = None;
        bundle.warnings.push(prose![
            "The causes that are stored in ",
            code(bundle.secrets.mask(&plan.name)),
            " do not fit its changes, so it was explained again. Its values are stand-ins, so the answer may be wrong."
        ]);
    }
    stored
}
