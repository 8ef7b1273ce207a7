//! Learns what a log puts before each line, from the lines that only Terraform would write.

use rustc_hash::FxHashMap;

use super::Line;
use crate::diff::{Header, Opener, flat};
use crate::errors::starts_location;
use crate::landmark::Landmark;
use crate::progress::Progress;
use crate::stream;

/// Bytes of a line in which a prefix must end.
const LONGEST_PREFIX: usize = 240;

/// Words that change from line to line of one log.
const CHANGING_WORDS: [&str; 32] = [
    "trace", "debug", "info", "notice", "warn", "warning", "error", "stdout", "stderr", "out", "err", "am", "pm",
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "mon", "tue", "wed", "thu",
    "fri", "sat", "sun",
];

/// A piece of a prefix, without what changes from line to line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Piece<'a> {
    Space,
    /// A time, a counter or a hash.
    Number,
    /// A name with a digit in it, such as `worker2`.
    Numbered,
    Changing,
    Fixed(&'a str),
}

/// The shapes of the prefixes of one paste, as a tree whose root is node 0.
#[derive(Default)]
pub struct Prefixes<'a> {
    branches: FxHashMap<(usize, Piece<'a>), Node>,
}

#[derive(Clone, Copy)]
struct Node {
    id: usize,
    ends_prefix: bool,
}

impl<'a> Prefixes<'a> {
    pub fn learn(lines: &[Line<'a>]) -> Prefixes<'a> {
        let mut prefixes = Prefixes::default();
        for line in lines {
            let (known, rest) = prefixes.split(line.text);
            // A copy that starts in mid-line teaches the end of a prefix, which may look like the start of one.
            let is_partial = known.ends_with(char::is_alphanumeric) && rest.starts_with(['-', ':', '/', '.']);
            if let Some(more) =
                before_anchor(rest, known.is_empty() || is_partial).filter(|more| !more.trim().is_empty())
            {
                prefixes.add(line.text[..known.len() + more.len()].trim());
            }
        }
        prefixes
    }

    /// The longest known prefix of `text`, and what follows it.
    pub fn split(&self, text: &'a str) -> (&'a str, &'a str) {
        let mut end = text.len() - text.trim_start().len();
        let (mut node, mut longest) = (0, 0);
        for (piece, length) in pieces(text.trim_start()) {
            let Some(next) = self.branches.get(&(node, piece)) else { break };
            (node, end) = (next.id, end + length);
            if next.ends_prefix {
                longest = end;
            }
        }
        text.split_at(longest)
    }

    fn add(&mut self, prefix: &'a str) {
        let (mut node, mut pieces) = (0, pieces(prefix).peekable());
        while let Some((piece, _)) = pieces.next() {
            let fresh = Node { id: self.branches.len() + 1, ends_prefix: false };
            let next = self.branches.entry((node, piece)).or_insert(fresh);
            next.ends_prefix |= pieces.peek().is_none();
            node = next.id;
        }
    }
}

fn pieces(mut text: &str) -> impl Iterator<Item = (Piece<'_>, usize)> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let run = |holds: fn(char) -> bool| text.find(|each| !holds(each)).unwrap_or(text.len());
        let length = match first {
            _ if first.is_whitespace() => run(char::is_whitespace),
            _ if first.is_alphanumeric() => run(|each| each.is_alphanumeric() || each == '_'),
            _ => first.len_utf8(),
        };
        let (piece, rest) = text.split_at(length);
        text = rest;
        Some((classify(piece), length))
    })
}

fn classify(piece: &str) -> Piece<'_> {
    let is_hash = piece.len() >= 7 && piece.bytes().all(|byte| byte.is_ascii_hexdigit());
    match piece {
        _ if piece.starts_with(char::is_whitespace) => Piece::Space,
        _ if is_hash || piece.starts_with(|first: char| first.is_ascii_digit()) => Piece::Number,
        _ if piece.bytes().any(|byte| byte.is_ascii_digit()) => Piece::Numbered,
        _ if CHANGING_WORDS.iter().any(|word| word.eq_ignore_ascii_case(piece)) => Piece::Changing,
        _ => Piece::Fixed(piece),
    }
}

/// Whether some part of a prefix stays the same from line to line, and so could be a name.
pub fn holds_a_name(word: &str) -> bool {
    pieces(word).any(|(piece, _)| match piece {
        Piece::Fixed(text) => text.starts_with(char::is_alphabetic),
        _ => piece == Piece::Numbered,
    })
}

/// What stands before the first thing in `text` that Terraform would start a line with.
fn before_anchor(text: &str, take_weak_anchors: bool) -> Option<&str> {
    let mut previous = ' ';
    for (position, each) in text.char_indices().take_while(|(position, _)| *position < LONGEST_PREFIX) {
        let (before, rest) = text.split_at(position);
        if rest.starts_with(" = ") || rest.starts_with(" => ") {
            return None;
        }
        let starts_word = previous.is_whitespace() || "]|>:)`".contains(previous);
        previous = each;
        if !starts_word || each.is_whitespace() {
            continue;
        }
        let rest = rest.trim_end();
        if each == '#' && Header::parse(rest).is_some() {
            return could_be_prefix(before).then_some(before);
        }
        let is_weak = is_weak_anchor(rest);
        if is_weak || is_sure_anchor(rest) {
            return ((take_weak_anchors || !is_weak) && could_be_prefix(before) && !is_prose(before)).then_some(before);
        }
    }
    None
}

fn is_sure_anchor(text: &str) -> bool {
    Landmark::parse(text).is_some() || Progress::parse(text).is_some() || stream::starts_message(text) || text == "╷"
}

/// These could also start in the midst of a prefix or a message.
fn is_weak_anchor(text: &str) -> bool {
    text.starts_with("Error: ")
        || starts_location(text)
        || text.starts_with('│')
        || text.starts_with(['*', '•'])
        || Opener::parse(text).is_some_and(|opener| opener.action.is_some())
        || flat::Header::parse(text).is_some()
}

/// Taking a marker, a quote or a brace for a prefix would damage every line that starts with one.
fn could_be_prefix(text: &str) -> bool {
    let text = text.trim();
    let is_syntax = |each: char| "+-~!#\"{}[]()<=/.,* ".contains(each);
    !text.chars().all(is_syntax) && !["+ ", "- ", "~ ", "! ", "# ", "\""].iter().any(|start| text.starts_with(start))
}

fn is_prose(text: &str) -> bool {
    let has_structure = text.contains(|each: char| each.is_ascii_digit() || "[|<".contains(each));
    let text = text.trim_end();
    !has_structure && (text.ends_with(char::is_alphabetic) || text.split_whitespace().count() > 2)
}
