//! The lines of a source file or a paste around a place.

use std::ops::Range;

use whyplan_model::{Document, DocumentId, MASK, Span};
use whyplan_protocol::{Excerpt, ExcerptLine, Piece, Place};
use whyplan_sort::Sort;

use crate::Analysis;
use crate::names::shortened;

const CONTEXT: usize = 6;
const MOST_LINES: usize = 300;
const LONGEST_PIECE: usize = 400;

impl Analysis {
    pub fn excerpt(&self, place: &Place) -> Option<Excerpt> {
        let id = DocumentId(place.document);
        let (document, hidden) = (self.bundle().documents.get(id)?, self.secret_bytes(id));
        let first = document.line_of(place.start).saturating_sub(CONTEXT).max(1);
        let last = (document.line_of(place.end.saturating_sub(1)) + CONTEXT).min(first + MOST_LINES);
        let line = |number| {
            let pieces = pieces(document, document.line_range(number)?, place.start..place.end, hidden);
            Some(ExcerptLine { number, pieces })
        };
        let name = self.bundle().secrets.mask(&document.name).into_owned();
        Some(Excerpt { name, lines: (first..=last).map_while(line).collect() })
    }

    /// The masked lines that a span touches, with the span marked.
    pub(crate) fn lines_at(&self, span: Span) -> impl Iterator<Item = ExcerptLine> {
        self.bundle().documents.get(span.document).into_iter().flat_map(move |document| {
            let numbers = document.line_of(span.start)..=document.line_of(span.end.saturating_sub(1).max(span.start));
            numbers.map_while(move |number| {
                let hidden = self.secret_bytes(span.document);
                Some(ExcerptLine {
                    number,
                    pieces: pieces(document, document.line_range(number)?, span.start..span.end, hidden),
                })
            })
        })
    }

    /// In order and apart. Found in the whole document, since a secret may span lines.
    pub fn secret_bytes(&self, id: DocumentId) -> &[Range<usize>] {
        let Some((document, hidden)) = self.bundle().documents.get(id).zip(self.hidden.get(id.0 as usize)) else {
            return &[];
        };
        hidden.get_or_init(|| {
            let text = &document.text;
            let by_place = document.secret_ranges.iter();
            let mut ranges = self.bundle().secrets.ranges(text);
            ranges.extend(by_place.map(|at| text.floor_char_boundary(at.start)..text.ceil_char_boundary(at.end)));
            ranges.retain(|range| !range.is_empty());
            ranges.order_by_key(|range| range.start);
            ranges.dedup_by(|next, kept| {
                let touches = next.start <= kept.end;
                kept.end = if touches { kept.end.max(next.end) } else { kept.end };
                touches
            });
            ranges
        })
    }
}

fn pieces(document: &Document, line: Range<usize>, marked: Range<usize>, hidden: &[Range<usize>]) -> Vec<Piece> {
    let text = &document.text;
    let cut = |at: usize| text.floor_char_boundary(at.clamp(line.start, line.end));
    let (start, end) = (cut(marked.start), cut(marked.end.max(marked.start)));
    let parts = [(line.start..start, false), (start..end, true), (end..line.end, false)];
    let piece = |(part, marked): (Range<usize>, bool)| {
        let (mut masked, mut done) = (String::new(), part.start);
        let later = &hidden[hidden.partition_point(|secret| secret.end <= part.start)..];
        for secret in later.iter().take_while(|secret| secret.start < part.end) {
            masked.extend([&text[done..secret.start.max(done)], MASK]);
            done = secret.end.min(part.end);
        }
        masked.push_str(text[done..part.end].trim_end_matches('\r'));
        Piece { text: shortened(&masked, LONGEST_PIECE).into_owned(), marked }
    };
    parts.into_iter().filter(|(part, _)| !part.is_empty()).map(piece).collect()
}
