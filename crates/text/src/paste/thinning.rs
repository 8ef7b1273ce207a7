//! Passes over the parts of a huge log that nothing of Terraform's is near, which would take seconds to read by line.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem, memrchr};
use whyplan_sort::Sort;

/// Bytes up to which a text is read whole.
const LONGEST_UNTHINNED: usize = 4_000_000;

/// Bytes kept after the start of a plan, a block or its outputs, unless a `Plan:` line comes first.
const LONGEST_BLOCK: usize = 2_000_000;

/// Bytes kept after the first line of an error or a list.
const LONGEST_MESSAGE: usize = 8_000;

/// What a line holds, and how many bytes after it belong with it.
const CLUES: [(&str, usize); 29] = [
    ("following actions", LONGEST_BLOCK),
    ("resource \"", LONGEST_BLOCK),
    ("data \"", LONGEST_BLOCK),
    ("to Outputs:", LONGEST_BLOCK),
    ("following action(s)", LONGEST_BLOCK),
    ("Error", LONGEST_MESSAGE),
    ("will be processed", LONGEST_MESSAGE),
    ("units will be run", LONGEST_MESSAGE),
    ("- Unit ", 0),
    ("Run failed", 0),
    ("Run Summary", LONGEST_MESSAGE),
    ("erraform ", 0),
    ("OpenTofu", 0),
    ("Plan", 0),
    ("changes", 0),
    (" be ", 0),
    ("ing...", 0),
    (": Refreshing", 0),
    (" complete", 0),
    ("\"@message\"", 0),
    ("ERRO", 0),
    ("exit status", 0),
    ("workspace: ", 0),
    // A secret that is named in one line may stand bare in the plan.
    ("assword", 0),
    ("ASSWORD", 0),
    ("ecret", 0),
    ("ECRET", 0),
    ("OKEN", 0),
    ("_KEY", 0),
];

/// Lines that are passed over are left empty, so that the others keep their numbers.
pub fn thinned(text: &str) -> Cow<'_, str> {
    if text.len() <= LONGEST_UNTHINNED {
        return text.into();
    }
    let mut kept: Vec<Range<usize>> =
        CLUES.iter().flat_map(|&(clue, reach)| around(text.as_bytes(), clue, reach)).collect();
    kept.order_by_key(|range| range.start);
    let (mut thin, mut done) = (String::new(), 0);
    for range in kept.into_iter().filter(|range| !range.is_empty()) {
        if range.end > done {
            let start = range.start.max(done);
            thin.extend(std::iter::repeat_n('\n', memchr_iter(b'\n', &text.as_bytes()[done..start]).count()));
            thin.push_str(&text[start..range.end]);
            done = range.end;
        }
    }
    thin.into()
}

/// Whole lines, from each that holds the clue.
fn around(bytes: &[u8], clue: &str, reach: usize) -> Vec<Range<usize>> {
    let (finder, mut ranges, mut done) = (memmem::Finder::new(clue), Vec::new(), 0);
    let end_of_line = |at: usize| memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length + 1);
    while let Some(at) = finder.find(&bytes[done..]).map(|offset| done + offset) {
        let start = memrchr(b'\n', &bytes[done..at]).map_or(done, |offset| done + offset + 1);
        let stretch = &bytes[at..bytes.len().min(at + reach)];
        // The last clue in the stretch has its own reach, so the search goes on from there.
        let length = if reach == LONGEST_BLOCK { memmem::find(stretch, b" to destroy") } else { None };
        let last = length.or_else(|| memmem::rfind(stretch, clue.as_bytes())).unwrap_or(0);
        let end = end_of_line(length.map_or((at + last + reach).min(bytes.len()), |length| at + length));
        ranges.push(start..end);
        done = end_of_line(at + last);
    }
    ranges
}
