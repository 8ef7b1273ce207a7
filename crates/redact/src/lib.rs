//! Writes a plan JSON that is safe to attach to a bug report.
//!
//! It is written from the model, field by field, so nothing of the input can slip through unread.

mod carried;
mod configuration;
mod digests;
mod disguise;
mod names;
mod plan;
mod stand_ins;
mod vocabulary;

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
    let mut members = plan::write(plan, &mut disguise);
    let (own, disguise) = carried::write(plan, bundle.ledger.unread().next().is_some(), disguise);
    members.push(own);
    Redacted { json: format!("{{\n{}\n}}\n", members.join(",\n")), remains: remains(plan, &disguise.remaining) }
}

fn remains(plan: &Plan, remaining: &Remaining) -> Vec<Prose> {
    let mut sentences = vec![prose![
        "The actions, reasons and dependencies of ",
        counted(plan.instances.len(), "instance"),
        ", and the version of Terraform.",
        if plan.errors.is_empty() { "" } else { " Terraform's own words in the errors." },
        if plan.config.is_none() { "" } else { " The form of each expression in the configuration." },
    ]];
    let kinds = [
        ("resource type", &remaining.types),
        ("block name", &remaining.blocks),
        ("attribute name", &remaining.attributes),
        ("provider setting", &remaining.settings),
    ];
    for (kind, names) in kinds.into_iter().filter(|(_, names)| !names.is_empty()) {
        sentences.push(prose![counted(names.len(), kind), ": ", Prose::list(names.iter().map(code), usize::MAX), "."]);
    }
    sentences.push(prose![
        "Of values and keys: their length, punctuation and capitals, which are equal, the order of short numbers, booleans and lone digits, any that spells a name above, and in keys the words of those names. ",
        "Of secrets: only where they are, and which equal or hold another."
    ]);
    sentences
}
