//! Where in the new sources an edit is.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use whyplan_lang::Program;
use whyplan_model::diff::{Run, RunKind, runs};
use whyplan_model::{DocumentId, Documents, Span};

pub struct Places<'d> {
    documents: &'d Documents,
    /// Those of the new sources.
    new: BTreeSet<DocumentId>,
    /// For each file from before.
    compared: RefCell<FxHashMap<DocumentId, Option<Successor>>>,
}

/// What a file is now, and how the lines of the two pair up.
type Successor = (DocumentId, Vec<Run>);

impl<'d> Places<'d> {
    pub fn new(program: &Program<'d>) -> Places<'d> {
        let config = program.config;
        let others = config.files.values().chain(&config.whereabouts.documents).copied();
        let new = config.modules.values().flat_map(|module| module.documents()).chain(others).collect();
        Places { documents: program.documents, new, compared: RefCell::default() }
    }

    /// The start of the line that follows where some removed text stood, as a diff of the lines shows it.
    pub fn gap_of(&self, removed: Span) -> Option<Span> {
        let mut compared = self.compared.borrow_mut();
        let (document, runs) =
            compared.entry(removed.document).or_insert_with(|| self.compare(removed.document)).as_ref()?;
        let (old, new) = (self.documents.get(removed.document)?, self.documents.get(*document)?);
        let (first, last) = (old.line_of(removed.start) - 1, old.line_of(removed.end) - 1);
        let mut touched = runs.iter().filter(|run| run.before.end > first && run.before.start <= last);
        let run = touched.clone().find(|run| run.kind != RunKind::Same).or_else(|| touched.next())?;
        let line = (run.after.start + first.saturating_sub(run.before.start))
            .min(run.after.end.saturating_sub(1).max(run.after.start));
        let start = new.line_range(line + 1).map_or(new.text.len(), |range| range.start);
        Some(Span { document: *document, start, end: start })
    }

    /// The file is the one whose path ends most alike, and of those the one with the most lines in common.
    fn compare(&self, old: DocumentId) -> Option<Successor> {
        let old = self.documents.get(old)?;
        let (path, lines) = (old.name.trim_end_matches(" (before)"), old.text.lines().collect::<Vec<_>>());
        let shared = |id: &DocumentId| {
            self.documents
                .get(*id)
                .map_or(0, |it| it.name.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count())
        };
        let most = self.new.iter().map(shared).max().filter(|most| *most > 0)?;
        let pair =
            |&id: &DocumentId| Some((id, runs(&lines, &self.documents.get(id)?.text.lines().collect::<Vec<_>>())));
        let same = |(_, runs): &(_, Vec<Run>)| {
            runs.iter().filter(|it| it.kind == RunKind::Same).map(|it| it.after.len()).sum::<usize>()
        };
        self.new.iter().filter(|id| shared(id) == most).filter_map(pair).max_by_key(same)
    }

    /// Of a text of several lines, only those from the first to the last that differ from what it `was`.
    pub fn first_change(documents: &Documents, was: Span, now: Span) -> Span {
        let lines = |span: Span| {
            documents
                .get(span.document)
                .and_then(|it| it.text.get(span.start..span.end))
                .unwrap_or_default()
                .split_inclusive('\n')
        };
        let is_same = |(old, new): &(&str, &str)| old.trim_end() == new.trim_end();
        let head: usize = lines(was).zip(lines(now)).take_while(is_same).map(|(_, new)| new.len()).sum();
        let tail: usize = lines(was).rev().zip(lines(now).rev()).take_while(is_same).map(|(_, new)| new.len()).sum();
        let start = (now.start + head).min(now.end);
        Span { start, end: (now.end - tail).max(start), ..now }
    }

    pub fn first_line(documents: &Documents, span: Span) -> Span {
        let text = documents.get(span.document).and_then(|it| it.text.get(span.start..span.end)).unwrap_or_default();
        Span { end: span.start + text.lines().next().map_or(0, str::len), ..span }
    }
}
