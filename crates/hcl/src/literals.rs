//! Where the literals of the sources are written. Any of them may turn out to hold a secret.

use std::collections::BTreeSet;

use whyplan_model::{Span, Str};

/// Each literal string and number, with its place.
#[derive(Default)]
pub struct Literals(BTreeSet<(Span, Str)>);

impl Literals {
    pub(super) fn add(&mut self, span: Span, text: &str) {
        self.0.insert((span, text.into()));
    }

    pub fn within(&self, span: Span) -> impl Iterator<Item = &(Span, Str)> {
        let from = |start| (Span { start, end: 0, ..span }, Str::default());
        self.0.range(from(span.start)..from(span.end.max(span.start)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Span, Str)> {
        self.0.iter()
    }
}
