//! Finds any of many texts in another.
//!
//! Plans hold megabytes of keys and certificates, each in several encodings. An automaton over them takes seconds and
//! hundreds of megabytes to build, where a sorted list takes next to nothing.

use whyplan_sort::Sort;

use std::ops::Range;

/// Bytes by which a needle is first recognised, so none may be shorter.
pub const SHORTEST_NEEDLE: usize = 4;

/// Longer needles are searched for in pieces, which bounds the work at each place in a text.
const LONGEST_NEEDLE: usize = 256;

const FILTER_BITS: u32 = 16;

#[derive(Clone, Default)]
pub struct Search {
    needles: Vec<Box<str>>,
    /// For each needle, the longest other that it starts with.
    prefixes: Vec<Option<usize>>,
    /// Whether some needle may start with the bytes that hash to this place.
    starts: Vec<bool>,
}

impl Search {
    pub fn new(texts: impl Iterator<Item = String>) -> Search {
        let mut needles = Vec::new();
        texts.filter(|text| text.len() >= SHORTEST_NEEDLE).for_each(|text| push_pieces(&text, &mut needles));
        needles.order();
        needles.dedup();
        let mut search = Search { needles, prefixes: Vec::new(), starts: vec![false; 1 << FILTER_BITS] };
        for position in 0..search.needles.len() {
            let needle = search.needles[position].as_bytes();
            search.prefixes.push(search.longest_prefix(needle, position.checked_sub(1)));
            needle.first_chunk().into_iter().for_each(|&start| search.starts[slot(start)] = true);
        }
        search
    }

    pub fn needles(&self) -> impl Iterator<Item = &str> {
        self.needles.iter().map(AsRef::as_ref)
    }

    /// Where needles are, in order, with those that touch joined.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        if self.needles.is_empty() {
            return found;
        }
        for (at, &start) in text.as_bytes().array_windows().enumerate() {
            if !self.starts[slot(start)] {
                continue;
            }
            let rest = &text.as_bytes()[at..];
            let nearest = self.needles.partition_point(|needle| needle.as_bytes() <= rest).checked_sub(1);
            let Some(needle) = self.longest_prefix(rest, nearest) else { continue };
            let end = at + self.needles[needle].len();
            match found.last_mut() {
                Some(last) if at <= last.end => last.end = last.end.max(end),
                _ => found.push(at..end),
            }
        }
        found
    }

    /// Any needle that `text` starts with also starts `nearest`, the last needle that sorts before the text.
    fn longest_prefix(&self, text: &[u8], nearest: Option<usize>) -> Option<usize> {
        std::iter::successors(nearest, |&needle| self.prefixes[needle])
            .find(|&needle| text.starts_with(self.needles[needle].as_bytes()))
    }
}

fn slot(start: [u8; SHORTEST_NEEDLE]) -> usize {
    (u32::from_le_bytes(start).wrapping_mul(0x9e37_79b1) >> (u32::BITS - FILTER_BITS)) as usize
}

/// The last piece overlaps the one before it, so that none is short enough to turn up by chance.
fn push_pieces(text: &str, needles: &mut Vec<Box<str>>) {
    let mut rest = text;
    while rest.len() > LONGEST_NEEDLE {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(LONGEST_NEEDLE));
        needles.push(piece.into());
        rest = after;
    }
    needles.push(text[text.floor_char_boundary(text.len().saturating_sub(LONGEST_NEEDLE))..].into());
}
