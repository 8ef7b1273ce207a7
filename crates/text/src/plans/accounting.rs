//! Tells the ledger of each run that a paste shows, and that gave no plan.

use rustc_hash::FxHashSet;
use whyplan_model::{Counts, Outcome, Prose, code, counted, prose};
use whyplan_secrets::Intake;

use super::Draft;

/// Bytes of an error's summary that is repeated. A longer one could not be cut without cutting a secret in it.
const LONGEST_SUMMARY: usize = 120;

/// `shown` become plans, and `others` do not.
pub fn note_lost_runs(paste: &str, shown: &[Draft], others: &[Draft], intake: &mut Intake) {
    let planned: FxHashSet<&str> = shown.iter().filter_map(|draft| draft.unit.as_deref()).collect();
    let counts = stated_counts(shown);
    let mut told = FxHashSet::default();
    // A unit that has a plan was only tried again, or named twice.
    for draft in others.iter().filter(|it| !it.is_quoted && it.unit.as_deref().is_none_or(|it| !planned.contains(it))) {
        if let Some(note) = why_lost(draft, &counts).filter(|_| told.insert(&draft.unit)) {
            let name = draft.unit.as_ref().map_or_else(|| paste.to_owned(), |unit| format!("{paste}, {unit}"));
            intake.leave_out(&name, note);
        }
    }
}

pub fn stated_counts(drafts: &[Draft]) -> FxHashSet<Counts> {
    drafts.iter().filter_map(|draft| draft.status.stated_counts).collect()
}

fn why_lost(draft: &Draft, shown: &FxHashSet<Counts>) -> Option<Prose> {
    if let Some((failure, _)) = draft.failures.first() {
        let summary = Some(&failure.summary).filter(|summary| summary.len() <= LONGEST_SUMMARY);
        let error = summary.map_or_else(Prose::default, |summary| prose![": ", code(summary)]);
        return Some(prose!["has a run that failed before it showed a plan", error, "."]);
    }
    match draft.status.stated_counts {
        Some(counts) if shown.contains(&counts) => None,
        Some(_) => Some(prose!["has a ", code("Plan:"), " line whose changes it does not show."]),
        None if draft.status.errored => Some("has a run that failed before it showed a plan.".into()),
        None if draft.has_heading() || draft.is_stream || !draft.refreshes.is_empty() => {
            Some("has a run that ends before its plan.".into())
        }
        None => draft.unit.as_ref().map(|_| "is named, but shows no plan.".into()),
    }
}

/// Runs with no prefix that tells them apart share a draft, so an error outside any apply may be all that is left of one.
pub fn note_stray_error(name: &str, draft: &Draft, intake: &mut Intake) {
    if draft.is_ended && !draft.status.errored && !draft.is_applying() && !draft.failures.is_empty() {
        let errors = counted(draft.failures.len(), "error");
        let note = format!("shows {errors} beside its plan, so another run may have failed before it showed one.");
        intake.ledger.add(name, Outcome::Unread, note);
    }
}
