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

use std::ops::Range;

use whyplan_model::{Address, Background, DocumentId, DocumentKind, Form, Outcome, Plan, Span, code, prose};
use whyplan_secrets::Intake;

use excerpt::Samples;
use paste::Channel;
use plans::{Draft, Splitter};
use scan::{Event, Found};

/// Words from which a line between two blocks of HCL is a sentence that parts them, and not a file's name.
const SHORTEST_SENTENCE: usize = 5;

/// Stands for a resource of which a paste has only attribute lines.
const UNNAMED: &str = "unnamed_resource.in_the_paste";

const MOST_WISHES: usize = 8;

/// The plans in `text`, in its order. The text becomes a document that their spans point into.
pub fn read(name: &str, text: &str, intake: &mut Intake) -> Vec<Plan> {
    let paste = paste::clean(&paste::thinned(text));
    let document = intake.documents.add(name.to_owned(), DocumentKind::Paste, paste.clone());
    let mut contents = Contents::default();
    for channel in paste::channels(&paste) {
        contents.read(&channel, document, intake);
    }
    let Contents { drafts, samples, said_to_recur, background, has_wished_plan } = contents;
    if has_wished_plan {
        let doubt = " has a plan under \"Expected behavior\", so Terraform may never have printed that plan.";
        intake.warnings.push(prose![code(name), doubt]);
    }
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

/// Keeps the extent of each section under a heading such as `### Expected behavior`.
fn note_wish(line: &paste::Line, wishes: &mut Vec<Range<usize>>) {
    let text = line.trimmed();
    if text.starts_with("##") || text.starts_with("**") && text.ends_with("**") {
        wishes.last_mut().into_iter().for_each(|last| last.end = last.end.min(line.start));
        let is_wish = wishes.len() < MOST_WISHES
            && text.trim_start_matches(['#', '*', ' ']).to_lowercase().starts_with("expected");
        wishes.extend(is_wish.then_some(line.start..usize::MAX));
    }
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
    has_wished_plan: bool,
}

impl Contents {
    fn read(&mut self, channel: &Channel, document: DocumentId, intake: &mut Intake) {
        if let Some(document) = intake.documents.get_mut(document) {
            document.secret_ranges.extend(conceal::secret_ranges(&channel.lines));
        }
        let mut splitter = Splitter::new(document, channel.unit.clone());
        let (mut orphan, mut wishes) = (None, Vec::<Range<usize>>::new());
        scan::scan(channel, &mut |mut found| {
            if !splitter.has_changes() {
                found.event = self.samples.identify(found.event);
            }
            if matches!(&found.event, Event::Fragment(fragment) if fragment.forces() && orphan.is_none()) {
                let Event::Fragment(fragment) = std::mem::replace(&mut found.event, Event::Words) else { return };
                orphan = Some((fragment, found.range.clone(), found.lines));
                return self.samples.interrupt();
            }
            found
                .lines
                .iter()
                .take(1)
                .filter(|_| matches!(found.event, Event::Words))
                .for_each(|line| note_wish(line, &mut wishes));
            match &found.event {
                Event::Source(snippet) => self.samples.add(snippet.clone(), document, intake),
                Event::Words => self.read_words(&found, document),
                _ => self.samples.interrupt(),
            }
            splitter.take(found);
        });
        // Attribute lines with no header are all that some reports show.
        if let (Some((fragment, range, lines)), Some(address)) =
            (orphan.filter(|_| !splitter.has_changes()), Address::parse(UNNAMED))
        {
            splitter.take(Found { event: Event::Block(Box::new(fragment.into_block(address))), range, lines });
        }
        let drafts = splitter.finish();
        let is_wished =
            |draft: &Draft| draft.start.is_some_and(|start| wishes.iter().any(|wish| wish.contains(&start)));
        // A plan under "Expected behavior" was never made, if another shows what its resources really do.
        let is_made_up = |draft: &Draft| {
            let is_shown = |address| drafts.iter().any(|other| !is_wished(other) && other.lists_block_of(address));
            let is_belied = || drafts.iter().any(|other| !is_wished(other) && !other.changes.is_empty());
            let first = draft.changes.first();
            is_wished(draft)
                && first.map_or_else(|| draft.has_no_changes && is_belied(), |it| is_shown(&it.instance.address))
        };
        let made_up: Vec<_> = drafts.iter().map(is_made_up).collect();
        for (draft, _) in drafts.into_iter().zip(made_up).filter(|(_, is_made_up)| !is_made_up) {
            self.has_wished_plan |= is_wished(&draft) && (draft.has_no_changes || !draft.changes.is_empty());
            self.drafts.push(draft);
        }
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
