//! Edits of source files, as text in the place of a span.

use serde::{Deserialize, Serialize};
use whyplan_model::{Bundle, DocumentId, Span};
use whyplan_sort::Sort;

/// Its lines end in a bare line feed, whatever the file's do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Splice {
    pub span: Span,
    #[serde(serialize_with = "whyplan_model::store::fields::hcl")]
    pub text: String,
}

/// Files with their new texts.
pub type EditedFiles = Vec<(DocumentId, String)>;

/// None if two of them overlap, or one lies outside its file.
pub fn spliced(bundle: &Bundle, splices: &[Splice]) -> Option<EditedFiles> {
    let mut all: Vec<_> = splices.iter().collect();
    all.order_by_key(|splice| splice.span);
    let of_file = |splices: &[&Splice]| {
        let id = splices[0].span.document;
        let (old, mut new, mut done) = (&bundle.documents.get(id)?.text, String::new(), 0);
        for splice in splices {
            new.extend([old.get(done..splice.span.start)?, &splice.text]);
            done = splice.span.end;
        }
        Some((id, new + old.get(done..)?))
    };
    all.chunk_by(|a, b| a.span.document == b.span.document).map(of_file).collect()
}

/// Where a span of a file with these splices was before them. None if it holds any of their text.
pub fn unspliced(span: Span, splices: &[Splice]) -> Option<Span> {
    let mut own: Vec<_> = splices.iter().filter(|splice| splice.span.document == span.document).collect();
    own.order_by_key(|splice| splice.span);
    own.into_iter().try_fold(span, |span, Splice { span: old, text }| {
        if span.end <= old.start && span.start < old.start {
            return Some(span);
        }
        let back = |at: usize| Some(old.end + at.checked_sub(old.start + text.len())?);
        Some(Span { start: back(span.start)?, end: back(span.end)?, ..span })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_is_found_again_before_the_splices() {
        let span = |start, end| Span { document: DocumentId(0), start, end };
        let splices =
            [Splice { span: span(10, 20), text: "".into() }, Splice { span: span(2, 4), text: "12345".into() }];
        let found = [span(0, 2), span(3, 9), span(7, 9), span(14, 15)].map(|it| unspliced(it, &splices));
        assert_eq!(found, [Some(span(0, 2)), None, Some(span(4, 6)), Some(span(21, 22))]);
    }
}
