//! Follows a change from one root module, a *unit*, to those that read it.
//!
//! A unit's plan shows nothing of an upstream change until that is applied. So each reader is predicted with what its
//! upstream will hold, hop by hop, and that plan is added to the bundle. A change that comes from upstream, predicted or
//! real, gets the upstream edit as its cause.

mod blame;
mod later;
mod links;
mod lookups;
mod made_up;

use rustc_hash::FxHashSet;
use whyplan_explain::Explanation;
use whyplan_model::{Bundle, Plan, code, prose};

use crate::later::Upstream;
use crate::links::Link;

/// `explanations` has one entry for each plan, before and after.
pub fn follow(bundle: &mut Bundle, explanations: &mut Vec<Explanation>) {
    let count = bundle.plans.len();
    if bundle.plans.iter().any(|plan| plan.unit.is_none() || plan.conclusions.is_some()) {
        return;
    }
    let mut reads = links::all(&bundle.plans);
    for (plan, links) in bundle.plans.iter_mut().zip(&reads) {
        plan.reads =
            links.iter().map(|link| link.from).collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    }
    let order = in_order(&reads);
    if order.len() < count {
        let name = |at: usize| code(bundle.plans[at].unit.as_deref().unwrap_or_default());
        let rest = whyplan_model::Prose::list((0..count).filter(|at| !order.contains(at)).map(name), 5);
        bundle
            .warnings
            .push(prose![rest, " read each other in a circle, so what they will plan later is not checked."]);
        bundle.ledger.add("The later plans", whyplan_model::Outcome::Unused, "are not checked.");
    }
    let is_read: FxHashSet<usize> = reads.iter().flatten().map(|link| link.from).collect();
    let mut upstreams: Vec<Option<Upstream>> = (0..count).map(|_| None).collect();
    for unit in order {
        let links = std::mem::take(&mut reads[unit]);
        let (applied, pending): (Vec<_>, Vec<_>) = links.into_iter().partition(|link| link.is_applied);
        let of_applied = later::taken_back(bundle, unit, &applied);
        blame::upstream(bundle, explanations, unit, &of_applied);
        let mut told_by = unit;
        let mut after_apply = None;
        if let Some(later) = later::predict(bundle, unit, &pending, &upstreams) {
            bundle.plans[unit].upstream.clone_from(&later.after);
            if let Some(plan) = later.plan {
                after_apply = is_read
                    .contains(&unit)
                    .then(|| Upstream::of(bundle, &plan, &whyplan_explain::explain(bundle, &plan), later.is_in_doubt));
                told_by = bundle.plans.len();
                let plan = made_up::hidden(plan, &later.made_up);
                let mut explanation = whyplan_explain::explain(bundle, &plan);
                explanation.idle_edits.clear();
                explanations.push(explanation);
                bundle.plans.push(plan);
                blame::upstream(bundle, explanations, told_by, &later.effects);
            }
        }
        let of_plan = || Upstream::of(bundle, &bundle.plans[unit], &explanations[unit], false);
        upstreams[unit] = is_read.contains(&unit).then(|| after_apply.unwrap_or_else(of_plan).told_by(told_by));
    }
    blame::drop_edits_that_matter_elsewhere(explanations);
}

/// Each unit after those that it reads. It lacks those in or behind a circle.
fn in_order(reads: &[Vec<Link>]) -> Vec<usize> {
    let mut readers = vec![Vec::new(); reads.len()];
    reads.iter().enumerate().for_each(|(unit, links)| links.iter().for_each(|link| readers[link.from].push(unit)));
    let mut waiting: Vec<_> = reads.iter().map(Vec::len).collect();
    let (mut order, mut next): (Vec<_>, _) = ((0..reads.len()).filter(|&unit| waiting[unit] == 0).collect(), 0);
    while let Some(&unit) = order.get(next) {
        for &reader in &readers[unit] {
            waiting[reader] -= 1;
            order.extend((waiting[reader] == 0).then_some(reader));
        }
        next += 1;
    }
    order
}

fn unit_name(plan: &Plan) -> &str {
    plan.unit.as_deref().filter(|name| !name.is_empty()).unwrap_or(&plan.name)
}
