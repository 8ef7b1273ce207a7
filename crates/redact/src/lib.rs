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

use whyplan_findings::Conclusions;
use whyplan_model::store::Carried;
use whyplan_model::{Bundle, Plan, Prose, code, counted, prose};
use whyplan_secrets::quoting::PrivateTexts;

use crate::disguise::Disguise;
use crate::names::Remaining;

#[derive(Clone, Debug)]
pub struct Redacted {
    /// A plan JSON.
    pub json: String,
    /// What of the original is still in it, a sentence for each kind, with every name. Show it before saving.
    pub remains: Vec<Prose>,
}

/// Redacts one of the bundle's plans. `conclusions` are what was found in it.
pub fn redact(bundle: &Bundle, plan: &Plan, mut conclusions: Conclusions) -> Redacted {
    let mut disguise = Disguise::new(plan, &bundle.secrets);
    let mut members = plan::write(plan, &mut disguise);
    // No file comes with it.
    conclusions.findings.iter_mut().for_each(|finding| finding.patch.clear());
    let run = Carried::of(plan, bundle.ledger.unread().next().is_some());
    let (own, disguise) = carried::write(&run, &conclusions, PrivateTexts::all(bundle), disguise);
    members.push(own);
    Redacted { json: format!("{{\n{}\n}}\n", members.join(",\n")), remains: remains(plan, &disguise.remaining) }
}

fn remains(plan: &Plan, remaining: &Remaining) -> Vec<Prose> {
    let mut sentences = vec![prose![
        "The actions, reasons and dependencies of ",
        counted(plan.instances.len(), "instance"),
        ", and the version of Terraform.",
        if plan.errors.is_empty() { "" } else { " Terraform's own words in the errors." },
        if plan.config.is_none() { "" } else { " The references between the blocks of the configuration." },
        " The causes and the findings, with the names of the variables and locals that they go through.",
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
