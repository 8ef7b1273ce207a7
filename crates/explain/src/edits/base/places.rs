//! Where in the new sources an edit is.

use whyplan_model::{Documents, Span};
use whyplan_sort::Sort;

pub struct Places<'d> {
    documents: &'d Documents,
    /// Points of the old sources that are still there, with their new places, in order.
    points: Vec<(Span, Span)>,
}

impl<'d> Places<'d> {
    pub fn new(documents: &'d Documents, anchors: Vec<(Span, Span)>) -> Places<'d> {
        let ends = |span: Span| [Span { end: span.start, ..span }, Span { start: span.end, ..span }];
        let mut points: Vec<_> =
            anchors.into_iter().flat_map(|(old, new)| ends(old).into_iter().zip(ends(new))).collect();
        points.order();
        Places { documents, points }
    }

    /// The start of the line that follows where some removed text stood.
    pub fn gap_of(&self, removed: Span) -> Option<Span> {
        let at = self.points.partition_point(|(old, _)| (old.document, old.start) <= (removed.document, removed.start));
        let near = |at: usize| self.points.get(at).filter(|(old, _)| old.document == removed.document);
        let line = |span: Span| Some(self.documents.get(span.document)?.line_of(span.start));
        let (before, after) = (at.checked_sub(1).and_then(near), near(at));
        let (document, wanted) = match (before, after) {
            (Some(&(old, new)), after) => {
                let limit = after
                    .filter(|(_, next)| next.document == new.document && next.start >= new.start)
                    .and_then(|it| line(it.1));
                (new.document, (line(new)? + line(removed)? - line(old)?).min(limit.unwrap_or(usize::MAX)))
            }
            (None, after) => (after?.1.document, line(after?.1)?),
        };
        let text = self.documents.get(document)?;
        let start = text.line_range(wanted).map_or(text.text.len(), |range| range.start);
        Some(Span { document, start, end: start })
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
