//! Writes a plan JSON that is safe to attach to a bug report.
//!
//! It is written from the model, field by field, so nothing of the input can slip through unread.

mod configuration;
mod digests;
mod disguise;
mod names;
mod plan;
mod stand_ins;

use whyplan_model::{Bundle, Plan, Prose, code, counted, prose};

use crate::disguise::Disguise;
use crate::names::Remaining;

#[derive(Clone, Debug)]
pub struct Redacted {
    /// A plan JSON.
    pub json: String,
    /// What of the original is still in it, a sentence for each kind, with every name. Show it before saving.
    pub remains: Vec<Prose>,
}

/// Redacts `bundle.plans[plan]`; an empty plan if there is none.
pub fn redact(bundle: &Bundle, plan: usize) -> Redacted {
    let nothing = Plan::default();
    let plan = bundle.plans.get(plan).unwrap_or(&nothing);
    let mut disguise = Disguise::new(plan, &bundle.secrets);
    let json = plan::write(plan, &mut disguise);
    Redacted { json, remains: remains(plan, &disguise.remaining) }
}

fn remains(plan: &Plan, remaining: &Remaining) -> Vec<Prose> {
    let mut sentences = vec![prose![
        "The actions, reasons and dependencies of ",
        counted(plan.instances.len(), "instance"),
        ", and the version of Terraform."
    ]];
    let kinds = [
        ("resource type", &remaining.types),
        ("block name", &remaining.blocks),
        ("attribute name", &remaining.attributes),
    ];
    for (kind, names) in kinds.into_iter().filter(|(_, names)| !names.is_empty()) {
        sentences.push(prose![counted(names.len(), kind), ": ", Prose::list(names.iter().map(code), usize::MAX), "."]);
    }
    sentences.push(prose![
        "Of values and keys: their length, punctuation and capitals, which are equal, booleans and lone digits. ",
        "Of secrets: only where they are, and which equal or hold another."
    ]);
    sentences
}
