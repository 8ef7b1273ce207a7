//! Source files and pasted texts, kept so that an explanation can point into them.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub struct Documents(Vec<Document>);

/// Holds secrets in clear: mask `text` before showing any of it.
#[derive(Clone)]
pub struct Document {
    pub name: String,
    pub kind: DocumentKind,
    pub text: String,
    /// Bytes that are secret by their place, however short: the literal in `password = "x"`.
    pub secret_ranges: Vec<Range<usize>>,
    line_starts: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DocumentKind {
    Source,
    Paste,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DocumentId(pub u32);

/// A range of bytes in a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub document: DocumentId,
    pub start: usize,
    pub end: usize,
}

/// Ends the name of each document of the sources from before.
pub const BASE_SUFFIX: &str = " (before)";

/// Whether a path, or the name of a document, is that of a file of values for variables, in either syntax.
pub fn is_tfvars(path: &str) -> bool {
    let path = path.strip_suffix(BASE_SUFFIX).unwrap_or(path);
    path.strip_suffix(".json").unwrap_or(path).ends_with(".tfvars")
}

impl Documents {
    pub fn add(&mut self, name: String, kind: DocumentKind, text: String) -> DocumentId {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.0.push(Document { name, kind, text, secret_ranges: Vec::new(), line_starts });
        DocumentId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, id: DocumentId) -> Option<&Document> {
        self.0.get(id.0 as usize)
    }

    pub fn get_mut(&mut self, id: DocumentId) -> Option<&mut Document> {
        self.0.get_mut(id.0 as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = (DocumentId, &Document)> {
        (0..).map(DocumentId).zip(&self.0)
    }

    /// Where a span starts, as `main.tf:41`.
    pub fn locate(&self, span: Span) -> Option<String> {
        self.get(span.document).map(|document| format!("{}:{}", document.name, document.line_of(span.start)))
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}({} bytes)", self.kind, self.text.len())
    }
}

impl Document {
    /// The line, counted from 1, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, counted from 1, without its line feed.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        Some(start..self.line_starts.get(line).map_or(self.text.len(), |next| next - 1))
    }
}
