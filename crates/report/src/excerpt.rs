//! The lines of a source file or a paste around a place.

use std::ops::{Range, RangeInclusive};

use whyplan_model::{Document, DocumentId, MASK, Span, joined};
use whyplan_protocol::{Excerpt, ExcerptLine, Piece, Place, Revealed};

use crate::Analysis;
use crate::names::shortened;

const CONTEXT: usize = 6;
const MOST_LINES: usize = 300;
const LONGEST_PIECE: usize = 400;

/// The bytes that are not shown.
type Masked = Vec<Range<usize>>;

impl Analysis {
    pub fn excerpt(&self, place: &Place) -> Option<Excerpt> {
        let (document, numbers, hidden) = self.around(place)?;
        let line = |number| {
            let pieces = pieces(document, document.line_range(number)?, place.start..place.end, &hidden);
            Some(ExcerptLine { number, pieces })
        };
        let name = self.bundle().secrets.mask(&document.name).into_owned();
        Some(Excerpt {
            name,
            lines: numbers.map_while(line).collect(),
            can_reveal: !hidden.is_empty() && !self.is_snapshot,
            can_edit: false,
        })
    }

    /// The lines of an excerpt in which something is masked, as they are written.
    pub fn reveal_source(&self, place: &Place) -> Option<Revealed> {
        let (document, numbers, hidden) = self.around(place).filter(|_| !self.is_snapshot)?;
        let line = |number| {
            let line = document.line_range(number).filter(|line| touches(&hidden, line))?;
            Some(format!("{number}  {}", document.text[line].trim()))
        };
        let text = Some(numbers.filter_map(line).collect::<Vec<_>>().join("\n"));
        Some(Revealed { before: text.clone(), after: text })
    }

    /// The numbers of the lines around a place, and the bytes in them that the page masks.
    fn around(&self, place: &Place) -> Option<(&Document, RangeInclusive<usize>, Masked)> {
        let id = DocumentId(place.document);
        let document = self.bundle().documents.get(id)?;
        let first = document.line_of(place.start).saturating_sub(CONTEXT).max(1);
        let last = (document.line_of(place.end.saturating_sub(1)) + CONTEXT).min(first + MOST_LINES);
        let lines = whole_lines(id, document, first..=last);
        Some((document, first..=last, self.hidden_in(lines, self.bundle().withheld(lines))))
    }

    /// The lines that a span touches, masked as for an export, with the span marked.
    pub(crate) fn lines_at(&self, span: Span) -> impl Iterator<Item = ExcerptLine> {
        self.bundle().documents.get(span.document).into_iter().flat_map(move |document| {
            let numbers = document.line_of(span.start)..=document.line_of(span.end.saturating_sub(1).max(span.start));
            let hidden = self.hidden_from_exports(whole_lines(span.document, document, numbers.clone()));
            numbers.map_while(move |number| {
                let pieces = pieces(document, document.line_range(number)?, span.start..span.end, &hidden);
                Some(ExcerptLine { number, pieces })
            })
        })
    }

    /// The bytes that touch a span and that no export shows, in order and apart.
    pub(crate) fn hidden_from_exports(&self, span: Span) -> Vec<Range<usize>> {
        self.hidden_in(span, self.bundle().withheld_from_exports(span))
    }

    /// The secrets that touch a span, together with `withheld`, in order and apart.
    pub fn hidden_in(&self, span: Span, mut withheld: Vec<Range<usize>>) -> Vec<Range<usize>> {
        let secrets = self.secret_bytes(span.document);
        let later = &secrets[secrets.partition_point(|secret| secret.end <= span.start)..];
        withheld.extend(later.iter().take_while(|secret| secret.start < span.end).cloned());
        joined(withheld)
    }

    /// In order and apart. Found in the whole document, since a secret may span lines.
    pub(crate) fn secret_bytes(&self, id: DocumentId) -> &[Range<usize>] {
        let Some((document, hidden)) = self.bundle().documents.get(id).zip(self.hidden.get(id.0 as usize)) else {
            return &[];
        };
        hidden.get_or_init(|| {
            let text = &document.text;
            let by_place = document.secret_ranges.iter();
            let mut ranges = self.bundle().secrets.ranges(text);
            ranges.extend(by_place.map(|at| text.floor_char_boundary(at.start)..text.ceil_char_boundary(at.end)));
            joined(ranges)
        })
    }
}

fn pieces(document: &Document, line: Range<usize>, marked: Range<usize>, hidden: &[Range<usize>]) -> Vec<Piece> {
    let text = &document.text;
    let cut = |at: usize| text.floor_char_boundary(at.clamp(line.start, line.end));
    let (start, end) = (cut(marked.start), cut(marked.end.max(marked.start)));
    let parts = [(line.start..start, false), (start..end, true), (end..line.end, false)];
    let piece = |(part, marked): (Range<usize>, bool)| {
        let masked = masked(text, part, hidden);
        Piece { text: shortened(masked.trim_end_matches('\r'), LONGEST_PIECE).into_owned(), marked }
    };
    parts.into_iter().filter(|(part, _)| !part.is_empty()).map(piece).collect()
}

/// A part of a text. Every line feed stays, so that later lines keep their numbers.
pub(crate) fn masked(text: &str, part: Range<usize>, hidden: &[Range<usize>]) -> String {
    let (mut masked, mut done) = (String::new(), part.start);
    let later = &hidden[hidden.partition_point(|secret| secret.end <= part.start)..];
    for secret in later.iter().take_while(|secret| secret.start < part.end) {
        let (start, end) = (secret.start.max(done), secret.end.min(part.end));
        masked.extend([&text[done..start], MASK]);
        masked.extend(text[start..end].matches('\n'));
        done = end;
    }
    masked + &text[done..part.end]
}

/// `ranges` are in order and apart.
pub(crate) fn touches(ranges: &[Range<usize>], bytes: &Range<usize>) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= bytes.start)).is_some_and(|range| range.start < bytes.end)
}

pub(crate) fn whole_lines(id: DocumentId, document: &Document, numbers: RangeInclusive<usize>) -> Span {
    let start = document.line_range(*numbers.start()).map_or(0, |line| line.start);
    Span { document: id, start, end: document.line_range(*numbers.end()).map_or(document.text.len(), |line| line.end) }
}
