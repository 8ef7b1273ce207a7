//! What may be quoted from the sources and the variables, which Terraform itself does not print.

use std::ops::Range;

use crate::{Bundle, Span};

/// Answers from the bundle that holds it. A first answer may take an evaluation of the whole configuration.
pub trait Disclosure {
    fn allows_value(&self, bundle: &Bundle, text: &str) -> bool;

    fn allows_key(&self, bundle: &Bundle, key: &str) -> bool;

    /// The bytes of the values and keys that touch a span and are not allowed.
    fn withheld(&self, bundle: &Bundle, span: Span) -> Vec<Range<usize>>;

    /// The bytes of the comments that touch a span.
    fn comments(&self, bundle: &Bundle, span: Span) -> Vec<Range<usize>>;
}

/// Each of these is asked beside [`crate::Secrets`], which masks the secrets in what they allow.
impl Bundle {
    /// For a string or a number from the sources or the variables.
    pub fn may_quote(&self, text: &str) -> bool {
        self.secrets.disclosure.as_ref().is_none_or(|rule| rule.allows_value(self, text))
    }

    pub fn may_quote_key(&self, key: &str) -> bool {
        self.secrets.disclosure.as_ref().is_none_or(|rule| rule.allows_key(self, key))
    }

    /// For an old value that was worked out from the state. A guess may have been taken from the sources.
    pub fn may_quote_worked_out(&self, text: &str) -> bool {
        if self.may_quote(text) {
            return true;
        }
        let mut is_written = self.documents.iter().any(|(_, document)| document.text.contains(text));
        let variables = self.plans.iter().flat_map(|plan| plan.variables.values());
        variables.for_each(|value| value.each_text(&mut |each| is_written |= each.contains(text)));
        !is_written
    }

    /// The values and keys in a span that may not be shown.
    pub fn withheld(&self, span: Span) -> Vec<Range<usize>> {
        self.secrets.disclosure.as_ref().map_or_else(Vec::new, |rule| rule.withheld(self, span))
    }

    /// [`Bundle::withheld`] and the comments, which the page shows and an export does not.
    pub fn withheld_from_exports(&self, span: Span) -> Vec<Range<usize>> {
        [self.comments(span), self.withheld(span)].concat()
    }

    pub fn comments(&self, span: Span) -> Vec<Range<usize>> {
        self.secrets.disclosure.as_ref().map_or_else(Vec::new, |rule| rule.comments(self, span))
    }

    /// The text at a span, if a report may quote all of it.
    pub fn quotable(&self, span: Span) -> Option<&str> {
        let document = self.documents.get(span.document)?;
        let text = document.text.get(span.start..span.end)?;
        let is_marked = document.secret_ranges.iter().any(|range| range.start < span.end && span.start < range.end);
        (!is_marked && self.secrets.ranges(text).is_empty() && self.withheld_from_exports(span).is_empty())
            .then_some(text)
    }
}
