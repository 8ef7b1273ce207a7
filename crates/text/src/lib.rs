//! Reads plans out of text as people paste it: terminal output, CI logs, comments and whole bug reports.

mod address;
mod background;
mod conceal;
mod debug_log;
mod diff;
mod errors;
mod excerpt;
mod landmark;
mod orchestrators;
mod paste;
mod plans;
mod progress;
mod recurrence;
mod scan;
mod stream;
#[cfg(test)]
mod tests;

use whyplan_model::{Background, DocumentId, DocumentKind, Form, Outcome, Plan, Span};
use whyplan_secrets::Intake;

use excerpt::Samples;
use paste::Channel;
use plans::{Draft, Splitter};
use scan::{Event, Found};

/// Words from which a line between two blocks of HCL is a sentence that parts them, and not a file's name.
const SHORTEST_SENTENCE: usize = 5;

/// The plans in `text`, in its order. The text becomes a document that their spans point into.
pub fn read(name: &str, text: &str, intake: &mut Intake) -> Vec<Plan> {
    let paste = paste::clean(&paste::thinned(text));
    let document = intake.documents.add(name.to_owned(), DocumentKind::Paste, paste.clone());
    let mut contents = Contents::default();
    for channel in paste::channels(&paste) {
        contents.read(&channel, document, intake);
    }
    let Contents { drafts, samples, said_to_recur, background } = contents;
    if let Some(note) = orchestrators::missing_run(&paste, finished_runs(&drafts)) {
        intake.ledger.add(name, Outcome::Unread, note);
    }
    let mut plans = plans::finish(name, drafts, !samples.is_empty(), intake);
    if plans.is_empty() && !samples.is_empty() {
        plans.push(Plan { name: name.to_owned(), form: Form::Sources, ..Plan::default() });
    }
    samples.bind(&mut plans);
    plans.iter_mut().for_each(|plan| (plan.said_to_recur, plan.background) = (said_to_recur, background));
    plans
}

/// Whether a text that nobody chose, and that holds no plan, is at least from Terraform: any program prints errors.
pub fn shows_terraform(text: &str) -> bool {
    let signs = ["│ Error: ", "state lock", ": Refreshing state", "the following actions", " the selected providers"];
    signs.iter().chain(&["\"@module\":\"t", " to destroy", "Planning failed."]).any(|sign| text.contains(sign))
}

/// A unit that was tried again counts once.
fn finished_runs(drafts: &[Draft]) -> usize {
    let mut units = rustc_hash::FxHashSet::default();
    drafts.iter().filter(|it| it.is_ended && it.unit.as_ref().is_none_or(|unit| units.insert(unit))).count()
}

#[derive(Default)]
struct Contents {
    drafts: Vec<Draft>,
    samples: Samples,
    said_to_recur: Option<Span>,
    background: Background,
}

impl Contents {
    fn read(&mut self, channel: &Channel, document: DocumentId, intake: &mut Intake) {
        if let Some(document) = intake.documents.get_mut(document) {
            document.secret_ranges.extend(conceal::secret_ranges(&channel.lines));
        }
        let mut splitter = Splitter::new(document, channel.unit.clone());
        scan::scan(channel, &mut |mut found| {
            if !splitter.has_changes() {
                found.event = self.samples.identify(found.event);
            }
            match &found.event {
                Event::Source(snippet) => self.samples.add(snippet.clone(), document, intake),
                Event::Words => self.read_words(&found, document),
                _ => self.samples.interrupt(),
            }
            splitter.take(found);
        });
        self.drafts.extend(splitter.finish());
    }

    fn read_words(&mut self, found: &Found, document: DocumentId) {
        for line in found.lines.iter().filter(|line| !line.logged) {
            let is_comment = line.trimmed().starts_with("# ") || line.trimmed().starts_with("//");
            if !is_comment && line.text.split_whitespace().nth(SHORTEST_SENTENCE - 1).is_some() {
                self.samples.interrupt();
            }
            background::note(line.text, &mut self.background);
            let sentence = || recurrence::find(line).map(|range| Span { document, start: range.start, end: range.end });
            self.said_to_recur = self.said_to_recur.or_else(sentence);
        }
    }
}
