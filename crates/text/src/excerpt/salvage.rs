//! Cuts one block of HCL out of a paste, and mends it until it parses. Every byte keeps its offset.

use std::ops::Range;

use whyplan_model::{DocumentId, Module};

use super::empty_module;
use super::lexer::Lexer;
use super::references::Item;
use crate::diff::{Header, is_elision};
use crate::landmark::Landmark;
use crate::paste::{Line, next_filled};
use whyplan_secrets::{Intake, sources as hcl};

/// The kinds of top-level block, and how many labels each has.
const KINDS: [(&str, usize); 9] = [
    ("resource", 2),
    ("data", 2),
    ("ephemeral", 2),
    ("module", 1),
    ("variable", 1),
    ("output", 1),
    ("provider", 1),
    ("locals", 0),
    ("terraform", 0),
];

/// Lines of one block that are given up before the whole block is.
const MOST_REPAIRS: usize = 24;

#[derive(Clone, Debug)]
pub struct Snippet {
    /// Where `text` starts in the paste.
    pub start: usize,
    /// Spaces stand for prefixes and for all that is left out, and missing brackets follow the end.
    text: String,
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    range: Range<usize>,
    /// Brackets open at its start; a heredoc counts as one.
    depth: usize,
}

impl Snippet {
    /// Reads the block that starts at the first line, and says how many lines it takes.
    pub fn read(lines: &[Line]) -> Option<(Snippet, usize)> {
        let first = lines.first()?;
        let start = first.end() - opening(first.text)?.len();
        let mut snippet = Snippet { start, text: String::new(), rows: Vec::new() };
        let mut lexer = Lexer::default();
        for (position, line) in lines.iter().enumerate() {
            // The parts of a plan that was one paragraph have no room for a line feed between them.
            let abuts = line.start <= start + snippet.text.len();
            if position > 0 && (abuts || ends_block(&lines[position..], &lexer)) {
                break;
            }
            let from = start.saturating_sub(line.start);
            if snippet.push(&line.text[from..], line.start + from - start, &mut lexer) {
                break;
            }
        }
        let tag = lexer.heredoc.as_deref().or(lexer.in_comment.then_some("*/"));
        snippet.text.extend(["\n", tag.unwrap_or_default(), "\n"]);
        snippet.text.extend(lexer.closers.iter().rev().flat_map(|closer| [char::from(*closer), '\n']));
        let used = snippet.rows.len();
        Some((snippet, used))
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Adds a line at `offset`, and returns whether it closes the block.
    fn push(&mut self, line: &str, offset: usize, lexer: &mut Lexer) -> bool {
        if !self.rows.is_empty() {
            self.text.push('\n');
        }
        self.text.extend(std::iter::repeat_n(' ', offset.saturating_sub(self.text.len())));
        self.rows.push(Row {
            range: offset..offset + line.len(),
            depth: lexer.closers.len() + usize::from(lexer.is_in_text()),
        });
        let kept = if lexer.is_in_text() { line } else { kept_part(line, lexer) };
        self.text.extend(std::iter::repeat_n(' ', line.len() - kept.len()));
        let (kept_start, (dots, end)) = (self.text.len(), lexer.read(kept));
        self.text.push_str(&kept[..end.unwrap_or(kept.len())]);
        for dots in dots {
            self.blank(kept_start + dots.range.start..kept_start + dots.range.end, dots.is_value);
        }
        if let Some(row) = self.rows.last_mut() {
            row.range.end = self.text.len();
        }
        end.is_some()
    }

    /// A name of underscores reads as an expression that could mention anything.
    fn blank(&mut self, range: Range<usize>, leaves_value: bool) {
        let mut spaces: String =
            self.text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        if leaves_value {
            let length = spaces.find('\n').unwrap_or(spaces.len());
            spaces.replace_range(..length, &"_".repeat(length));
        }
        self.text.replace_range(range, &spaces);
    }

    pub fn parse(mut self, document: DocumentId, intake: &mut Intake) -> Option<Module> {
        let mut module = empty_module();
        for _ in 0..=MOST_REPAIRS {
            match hcl::read_file(document, self.start, &self.text, &mut module, intake) {
                Ok(()) => return Some(self.within_paste(&module)),
                Err(error) => self.give_up(error.line.clamp(1, self.rows.len()) - 1)?,
            }
        }
        None
    }

    /// The brackets that were added are not in the paste.
    fn within_paste(&self, parsed: &Module) -> Module {
        let mut module = empty_module();
        for mut item in Item::all_of(parsed) {
            item.end_at(self.start + self.rows.last().map_or(0, |row| row.range.end));
            item.add_to(&mut module);
        }
        module
    }

    /// Leaves out the value that holds a row, or else the row and what it opens.
    fn give_up(&mut self, faulty: usize) -> Option<()> {
        let is_filled = |row: &usize| !self.text[self.rows[*row].range.clone()].trim().is_empty();
        let faulty = (1..=faulty).rev().find(is_filled)?;
        let mut depth = usize::MAX;
        let mut enclosing = (1..=faulty).rev().filter(|&row| {
            let encloses = self.rows[row].depth < depth;
            depth = depth.min(self.rows[row].depth);
            encloses
        });
        let argument = enclosing.find_map(|row| Some((row, self.value_start(row)?)));
        let first = argument.map_or(faulty, |(row, _)| row);
        let inside = self.rows[first + 1..].iter().take_while(|row| row.depth > self.rows[first].depth);
        let end = inside.last().unwrap_or(&self.rows[first]).range.end;
        match argument {
            Some((_, value))
                if !self.text[value..end].trim().bytes().all(|byte| byte == b'_')
                    && value < self.rows[first].range.end =>
            {
                self.blank(value..end, true)
            }
            _ => self.blank(self.rows[first].range.start..end, false),
        }
        Some(())
    }

    fn value_start(&self, row: usize) -> Option<usize> {
        let range = &self.rows[row].range;
        let (name, _) = self.text[range.clone()].split_once('=')?;
        (!name.trim().is_empty() && !name.trim().contains([' ', '(', '{', '['])).then_some(range.start + name.len() + 1)
    }
}

/// The line from its keyword on, if it opens a top-level block.
fn opening(line: &str) -> Option<&str> {
    let text = line.trim_start_matches(['`', '+', ' ', '\t']);
    let mut words = text.split_once('{')?.0.split_whitespace();
    let keyword = words.next()?;
    let (_, labels) = KINDS.iter().find(|(kind, _)| *kind == keyword)?;
    let is_label =
        |word: &str| word.trim_matches('"').chars().all(|each| each.is_alphanumeric() || "_-".contains(each));
    (words.clone().count() == *labels && words.all(is_label)).then_some(text)
}

/// The end of a line that is kept: none of an elision or of a line that a diff removes, and no `+` of a diff.
fn kept_part<'a>(line: &'a str, lexer: &Lexer) -> &'a str {
    let text = line.trim_start();
    let is_removed =
        text.strip_prefix('-').is_some_and(|rest| rest.trim_start().starts_with(|next: char| !next.is_ascii_digit()));
    let is_comment = text.starts_with(['#', '/']);
    if is_removed
        || !is_comment
            && !text.starts_with(['}', ']', ')'])
            && is_elision(text.trim_end())
            && !text.contains(['{', '}'])
        || is_prose(text, lexer)
    {
        return "";
    }
    text.strip_prefix('+').unwrap_or(line)
}

/// Whether a line is none that HCL could have here.
fn is_prose(text: &str, lexer: &Lexer) -> bool {
    let after_word = text.trim_start_matches(|each: char| each.is_alphanumeric() || "_-".contains(each));
    let (word, rest) = (&text[..text.len() - after_word.len()], after_word.trim());
    let in_braces = lexer.closers.last() == Some(&b'}');
    let goes_on_as_code = rest.starts_with(['=', '{', '"'])
        || rest.ends_with('{')
        || after_word.starts_with(['.', '(', '[']) && rest.len() > 1;
    let could_be_expression =
        !in_braces && !rest.starts_with(char::is_alphabetic) || rest.starts_with(':') && rest.len() > 1;
    !word.is_empty() && !["for", "if"].contains(&word) && !goes_on_as_code && !could_be_expression
}

/// Whether the block must have ended before the first line, though its brace is missing.
fn ends_block(lines: &[Line], lexer: &Lexer) -> bool {
    let Some(line) = lines.first().filter(|line| !line.is_blank()) else { return false };
    let text = line.trimmed();
    let opens_labelled = opening(text).is_some_and(|opening| {
        opening.contains('"') && !opening.starts_with("output") || lexer.closers.len() == 1 && line.indent() == 0
    });
    if line.is_fence() || Landmark::parse(text).is_some() {
        return true;
    }
    if lexer.is_in_text() {
        return opens_labelled && line.indent() == 0;
    }
    // A remark such as "other settings here" has more of the block after it.
    let goes_on = next_filled(lines, 1)
        .is_some_and(|next| lines[next].trimmed().starts_with('}') || lines[next].text.contains(" = "));
    let starts_plan =
        Header::parse(text).is_some() && !goes_on || text.starts_with(['~', '╷', '│']) || text.starts_with("Error: ");
    opens_labelled || starts_plan || is_prose(text, lexer) && !goes_on
}
