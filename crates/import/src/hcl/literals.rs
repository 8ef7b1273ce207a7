//! Where the literals of the sources are written. Any of them may turn out to hold a secret.

use std::collections::BTreeSet;

use whyplan_model::{Documents, Secrets, Span, Str};

/// Each literal string and number, with its place.
#[derive(Default)]
pub struct Literals(BTreeSet<(Span, Str)>);

impl Literals {
    pub(super) fn add(&mut self, span: Span, text: &str) {
        self.0.insert((span, text.into()));
    }

    pub(super) fn within(&self, span: Span) -> impl Iterator<Item = &(Span, Str)> {
        let from = |start| (Span { start, end: 0, ..span }, Str::default());
        self.0.range(from(span.start)..from(span.end.max(span.start)))
    }

    /// Hides the secrets that a search of a document's text would miss: those too short to look for, and those that
    /// are escaped or indented there. Call it once all secrets are known.
    pub fn conceal(&self, secrets: &Secrets, documents: &mut Documents) {
        for (span, text) in &self.0 {
            let found = secrets.ranges(text);
            let Some(document) = documents.get_mut(span.document).filter(|_| !found.is_empty()) else { continue };
            if document.text.get(span.start..span.end) == Some(text) {
                document.secret_ranges.extend(found.iter().map(|part| span.start + part.start..span.start + part.end));
            } else {
                document.secret_ranges.push(span.start..span.end);
            }
        }
    }
}
