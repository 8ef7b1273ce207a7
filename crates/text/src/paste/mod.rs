//! Undoes what terminals, CI systems, mail and browsers do to Terraform's output.

mod clean;
mod frames;
mod json_log;
mod prefix;
mod run_on;
mod thinning;
mod units;

use std::ops::Range;

pub use clean::clean;
use prefix::Prefixes;
pub use thinning::thinned;

/// A line without its quoting and log prefix.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// With its indentation.
    pub text: &'a str,
    /// Where `text` starts in the paste.
    pub start: usize,
    /// Was behind `>`.
    pub quoted: bool,
    /// Was behind a log prefix.
    pub logged: bool,
}

impl<'a> Line<'a> {
    pub fn trimmed(&self) -> &'a str {
        self.text.trim()
    }

    pub fn is_blank(&self) -> bool {
        self.trimmed().is_empty()
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Opens or closes a Markdown code block.
    pub fn is_fence(&self) -> bool {
        let text = self.trimmed();
        text.starts_with("```") || text.starts_with("~~~")
    }
}

/// The bytes that some lines cover, from the first word to the last.
pub fn extent(lines: &[Line]) -> Range<usize> {
    let mut filled = lines.iter().filter(|line| !line.is_blank());
    let Some(first) = filled.next() else { return 0..0 };
    first.start + first.indent()..filled.next_back().unwrap_or(first).end()
}

/// The position of the first line from `from` on that is not blank.
pub fn next_filled(lines: &[Line], from: usize) -> Option<usize> {
    lines.iter().enumerate().skip(from).find(|(_, line)| !line.is_blank()).map(|(position, _)| position)
}

/// The lines that one run of Terraform wrote, where several wrote to one log at once; else all the lines.
pub struct Channel<'a> {
    pub unit: Option<String>,
    pub lines: Vec<Line<'a>>,
}

/// Splits a cleaned paste into lines. The first channel has no unit, and holds the prose.
pub fn channels(paste: &str) -> Vec<Channel<'_>> {
    let mut lines = run_on::split(unquoted_lines(paste));
    let prefixes = Prefixes::learn(&lines);
    let mut sorter = units::Sorter::default();
    for line in &mut lines {
        let (prefix, rest) = prefixes.split(line.text);
        *line = Line { text: rest, start: line.start + prefix.len(), logged: !prefix.is_empty(), ..*line };
        sorter.note(prefix, line);
    }
    sorter.into_channels(lines)
}

fn unquoted_lines(paste: &str) -> Vec<Line<'_>> {
    let mut start = 0;
    let lines = paste.split_terminator('\n').map(|whole| {
        let text = without_quoting(whole);
        let quoting = whole.len() - text.len();
        let line = Line { text, start: start + quoting, quoted: quoting > 0, logged: false };
        start += whole.len() + 1;
        line
    });
    lines.collect()
}

/// A `>` that is indented further than Markdown allows is content.
fn without_quoting(mut text: &str) -> &str {
    while let Some(rest) = ["", " ", "  ", "   "].iter().find_map(|gap| text.strip_prefix(gap)?.strip_prefix('>')) {
        text = rest;
    }
    text
}
