//! Reads plans out of text as people paste it: terminal output, CI logs, comments and whole bug reports.

mod address;
mod diff;
mod errors;
mod landmark;
mod paste;
mod plans;
mod progress;
mod recurrence;
mod scan;
mod stream;

use whyplan_model::{DocumentKind, Plan, Span, code, prose};

use crate::{Intake, Refusal};
use plans::Splitter;
use scan::Event;

/// The plans in `text`, in its order. The text becomes a document that their spans point into.
pub fn read(name: &str, text: &str, intake: &mut Intake) -> Result<Vec<Plan>, Refusal> {
    let paste = paste::clean(text);
    let document = intake.documents.add(name.to_owned(), DocumentKind::Paste, paste.clone());
    let channels = paste::channels(&paste);
    let (mut drafts, mut said_to_recur) = (Vec::new(), None);
    for channel in &channels {
        let mut splitter = Splitter::new(document, channel.unit.clone());
        scan::scan(&channel.lines, &mut |found| {
            if matches!(found.event, Event::Words)
                && said_to_recur.is_none()
                && !found.lines.iter().any(|line| line.logged)
            {
                said_to_recur =
                    recurrence::find(found.lines).map(|range| Span { document, start: range.start, end: range.end });
            }
            splitter.take(found);
        });
        drafts.extend(splitter.finish());
    }
    let mut plans = plans::finish(name, plans::without_copies(drafts), &mut intake.warnings);
    plans.iter_mut().for_each(|plan| plan.said_to_recur = said_to_recur);
    if plans.is_empty() {
        return Err(nothing_found(name));
    }
    Ok(plans)
}

fn nothing_found(name: &str) -> Refusal {
    Refusal(prose![
        code(name),
        " is text, but holds no plan, no configuration and no error that names a resource. Paste the output of ",
        code("terraform plan"),
        ", or better, the file from ",
        code("terraform show -json tfplan > plan.json"),
        ".",
    ])
}
