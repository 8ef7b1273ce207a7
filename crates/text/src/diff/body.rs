//! Reads a block's attributes. Brackets give the structure: indentation is only a hint, after lines were left out.

use whyplan_model::{Path, Remark, Value};

use super::entry::{Entry, Fault, Sign, Slot, Tail, is_elision};
use super::heredoc::{self, LEAST_COLUMN};
use super::token::{Bracket, Token};
use super::tree::{Frame, Sides};
use super::{Header, Opener};
use crate::landmark::Landmark;
use crate::paste::{Line, next_filled};

/// Levels of brackets that are read. What lies deeper is left out.
const DEEPEST: usize = 64;

/// Levels of `jsonencode`, each of which doubles the backslashes inside it.
const DEEPEST_ENCODING: usize = 4;

/// Lines of something else, such as a warning on another stream, that may interrupt a block.
const LONGEST_INTERRUPTION: usize = 8;

/// Lines over which a mail program or a terminal may have wrapped one.
const LONGEST_WRAP: usize = 12;

#[derive(Debug)]
pub struct Body {
    pub before: Value,
    pub after: Value,
    pub forcing: Vec<Path>,
    pub lines: usize,
    pub is_cut: bool,
    pub is_surely_plan: bool,
    /// Has values such as `var.name`, as HCL does.
    pub has_expressions: bool,
    /// The signs that its lines have, which tell what a block is whose own marker is cut.
    pub adds: bool,
    pub alters: bool,
    pub removes: bool,
    pub remarks: Vec<Remark>,
}

/// Reads the lines after a block's opening brace.
pub fn read(lines: &[Line]) -> Body {
    Reader::new(lines, true).read()
}

/// Reads attributes that no brace encloses.
pub fn read_outputs(lines: &[Line]) -> Body {
    Reader::new(lines, false).read()
}

/// Whether the next line that is not blank is an attribute with a marker.
pub fn starts_with_change(lines: &[Line]) -> bool {
    next_filled(lines, 0).is_some_and(|next| is_marked_attribute(&lines[next]))
}

/// Whether the first line is an attribute with a marker, such as only a plan has.
pub fn starts_with_sure_change(lines: &[Line]) -> bool {
    lines.first().is_some_and(|line| {
        is_marked_attribute(line) && Entry::parse(line.text).is_ok_and(|entry| entry.is_surely_plan())
    })
}

fn is_marked_attribute(line: &Line) -> bool {
    Entry::parse(line.text).is_ok_and(|entry| entry.slot.key.is_some() && entry.slot.sign != Sign::None)
}

struct Open {
    frame: Frame,
    slot: Slot,
    /// The old value, where this one follows an arrow.
    old: Option<Value>,
}

struct Reader<'a> {
    lines: &'a [Line<'a>],
    /// The next line to read.
    position: usize,
    has_brace: bool,
    root: Frame,
    open: Vec<Open>,
    /// Brackets that are open beyond [`DEEPEST`].
    too_deep: usize,
    is_closed: bool,
    is_cut: bool,
    is_surely_plan: bool,
    has_expressions: bool,
    signs: Vec<Sign>,
    /// A comment said that the next value gains or loses its sensitivity, and whether it surely stays the same.
    next_is_marked: Option<bool>,
    remarks: Vec<Remark>,
}

impl<'a> Reader<'a> {
    fn new(lines: &'a [Line<'a>], has_brace: bool) -> Reader<'a> {
        Reader {
            lines,
            position: 0,
            has_brace,
            root: Frame::new(Bracket::Brace),
            open: Vec::new(),
            too_deep: 0,
            is_closed: false,
            is_cut: false,
            is_surely_plan: false,
            has_expressions: false,
            signs: Vec::new(),
            next_is_marked: None,
            remarks: Vec::new(),
        }
    }

    fn read(mut self) -> Body {
        while !self.is_closed && self.read_line() {}
        while !self.open.is_empty() {
            self.close_innermost(None);
        }
        let Sides { before, after, forcing } = self.root.finish();
        let Reader { position: lines, is_surely_plan, has_expressions, remarks, .. } = self;
        let [adds, alters, removes] = [Sign::Add, Sign::Change, Sign::Remove].map(|sign| self.signs.contains(&sign));
        let is_cut = self.is_cut || !self.is_closed;
        Body { before, after, forcing, lines, is_cut, is_surely_plan, has_expressions, adds, alters, removes, remarks }
    }

    /// Returns whether the block goes on.
    fn read_line(&mut self) -> bool {
        let Some(next) = next_filled(self.lines, self.position) else { return false };
        let (line, is_outermost) = (&self.lines[next], self.open.is_empty());
        let text = line.trimmed();
        let is_note = is_comment(text) && line.indent() > 0;
        if !self.has_brace && is_outermost && !is_marked_attribute(line) && !is_note {
            return false;
        }
        match entry_at(self.lines, next) {
            Ok((entry, end)) if !is_elided_entry(&entry, text) => {
                self.position = end;
                self.add(entry);
                return true;
            }
            _ if starts_something_else(text) => return false,
            Ok(_) | Err(Fault::Unfinished) => self.is_cut = true,
            Err(Fault::Other) if is_elision(text) && !text.ends_with("hidden)") => self.is_cut = true,
            Err(Fault::Other) if is_comment(text) => self.note(text),
            Err(Fault::Other) => {
                let resumption = resumption(self.lines, next);
                self.position = resumption.unwrap_or(self.position);
                return resumption.is_some();
            }
        }
        self.position = next + 1;
        true
    }

    fn note(&mut self, comment: &str) {
        self.is_surely_plan |= comment.ends_with(" hidden)");
        if comment.ends_with("The value is unchanged.") {
            self.next_is_marked = Some(true);
        } else if comment.ends_with("after applying this change") {
            // Releases that say whether the value stays end this sentence with a stop.
            self.next_is_marked = Some(false);
        }
        if let Some(open) = self.open.last_mut() {
            open.frame.is_sensitive |= comment.contains("At least one attribute in this block is");
        }
    }

    fn add(&mut self, entry: Entry) {
        self.is_surely_plan |= entry.is_surely_plan();
        let Entry { mut slot, first, second } = entry;
        if self.too_deep > 0 {
            let opens = matches!(second.as_ref().unwrap_or(&first), Token::Open(_));
            self.too_deep = self.too_deep + usize::from(opens) - usize::from(matches!(first, Token::Close(_)));
            return;
        }
        if !self.signs.contains(&slot.sign) {
            self.signs.push(slot.sign);
        }
        if let Some(is_surely_same) = self.next_is_marked.take().filter(|&is_sure| is_sure || !slot.forces) {
            slot.sign = Sign::None;
            let attribute = self.open.first().map_or(&slot, |outermost| &outermost.slot).key.clone();
            self.remarks.extend(attribute.map(|attribute| Remark::Marked { attribute, is_surely_same }));
        }
        if let Token::Close(bracket) = first {
            let Slot { forces, only_whitespace, column, .. } = slot;
            return self.close(bracket, column, Tail { second, forces, only_whitespace });
        }
        self.close_ended_before(&slot);
        if slot.key.is_none() && self.innermost().bracket == Bracket::Brace {
            // The list's first line is missing. Its element still needs a frame, to match its closing bracket.
            self.is_cut = true;
        }
        self.value(slot, None, first, second);
    }

    /// Takes a value that starts with `token`.
    fn value(&mut self, slot: Slot, old: Option<Value>, token: Token, second: Option<Token>) {
        match token {
            Token::Scalar(Value::Unknown) if old.is_none() => {
                self.settle(slot, None, Sides { after: Value::Unknown, ..Sides::default() }, second);
            }
            Token::Scalar(value) => self.settle(slot, old, Sides::same(value), second),
            Token::Bare(words) => {
                self.has_expressions |= words.starts_with(char::is_alphabetic) && words.contains(['.', '(']);
                self.settle(slot, old, Sides::same(Value::String(words)), second);
            }
            Token::Open(bracket) if self.is_too_deep(bracket) => (self.too_deep, self.is_cut) = (1, true),
            Token::Open(bracket) => self.open.push(Open { frame: Frame::new(bracket), slot, old }),
            Token::Heredoc(tag) => self.heredoc(slot, old, &tag),
            Token::Close(_) => {}
        }
    }

    fn is_too_deep(&self, bracket: Bracket) -> bool {
        let encodings = || self.open.iter().filter(|open| open.frame.bracket == Bracket::Json).count();
        self.open.len() >= DEEPEST || bracket == Bracket::Json && encodings() >= DEEPEST_ENCODING
    }

    fn heredoc(&mut self, mut slot: Slot, old: Option<Value>, tag: &str) {
        let has_markers = slot.sign == Sign::Change && old.is_none();
        let string = heredoc::read(&self.lines[self.position..], tag, &slot, has_markers);
        self.position += string.lines;
        self.is_cut |= string.tail.is_none();
        slot.forces |= string.tail.as_ref().is_some_and(|tail| tail.forces);
        let sides = Sides { before: string.before, after: string.after, forcing: Vec::new() };
        // A second string right after this one would recurse once for each in a row.
        let second = string.tail.and_then(|tail| tail.second).filter(|_| old.is_none());
        self.settle(slot, old, sides, second);
    }

    /// Puts a finished value in its place, unless an arrow leads on to the new value.
    fn settle(&mut self, mut slot: Slot, old: Option<Value>, mut sides: Sides, second: Option<Token>) {
        match second {
            Some(Token::Scalar(Value::Null)) if slot.sign != Sign::Change => slot.sign = Sign::Remove,
            Some(new) => {
                slot.forces |= !sides.forcing.is_empty();
                slot.sign = Sign::Change;
                return self.value(slot, Some(old.unwrap_or(sides.before)), new, None);
            }
            None => sides.before = old.unwrap_or(sides.before),
        }
        if let (true, Value::String(text)) = (slot.only_whitespace && sides.before == sides.after, &mut sides.after) {
            // The plan says that the two differ in white space, and not how.
            text.push('\n');
        }
        let parent = self.innermost();
        if slot.key.is_some() || parent.bracket != Bracket::Brace {
            parent.add(slot, sides);
        }
    }

    fn close(&mut self, bracket: Bracket, column: usize, tail: Tail) {
        self.close_deeper_than(column);
        let innermost_column = self.open.last().map(|open| open.slot.column);
        if self.is_cut
            && innermost_column.map_or(column > LEAST_COLUMN + 1, |own| own >= LEAST_COLUMN && column > own + 1)
        {
            return;
        }
        let matching = self.open.iter().rposition(|open| open.frame.bracket == bracket);
        match matching {
            Some(depth) => {
                while self.open.len() > depth + 1 {
                    self.close_innermost(None);
                }
                self.close_innermost(Some(tail));
            }
            None => self.is_closed = bracket == Bracket::Brace,
        }
    }

    /// Closes what cannot hold `slot`, and so must have lost its closing bracket.
    fn close_ended_before(&mut self, slot: &Slot) {
        self.close_deeper_than(slot.column.saturating_sub(2));
        while slot.key.is_some() && self.innermost().bracket != Bracket::Brace {
            self.close_innermost(None);
        }
    }

    fn close_deeper_than(&mut self, column: usize) {
        while self.is_cut && column > 2 && self.open.last().is_some_and(|open| open.slot.column > column + 1) {
            self.close_innermost(None);
        }
    }

    fn close_innermost(&mut self, tail: Option<Tail>) {
        let Some(Open { frame, mut slot, old }) = self.open.pop() else { return };
        self.is_cut |= tail.is_none();
        slot.forces |= tail.as_ref().is_some_and(|tail| tail.forces);
        self.settle(slot, old, frame.finish(), tail.and_then(|tail| tail.second));
    }

    fn innermost(&mut self) -> &mut Frame {
        self.open.last_mut().map_or(&mut self.root, |open| &mut open.frame)
    }
}

/// The entry that starts at a line, joined up again if it was wrapped, and the position after it.
fn entry_at(lines: &[Line], start: usize) -> Result<(Entry, usize), Fault> {
    let mut entry = Entry::parse(lines[start].text);
    let (mut joined, mut end) = (String::new(), start + 1);
    for next in lines[end..].iter().take(LONGEST_WRAP) {
        let text = next.trimmed();
        let goes_on = match &entry {
            Ok(_) => {
                ["->", "# forces", "forces replacement", "replacement"].iter().any(|start| text.starts_with(start))
                    && !text.contains('=')
            }
            Err(Fault::Unfinished) => !text.is_empty() && !starts_own_line(next),
            Err(Fault::Other) => false,
        };
        if !goes_on {
            break;
        }
        if joined.is_empty() {
            joined.push_str(lines[start].text.trim_end());
        }
        let in_string = joined.matches('"').count() % 2 == 1;
        joined.extend([if in_string { "" } else { " " }, text]);
        (entry, end) = (Entry::parse(&joined), end + 1);
    }
    entry.map(|entry| (entry, end))
}

fn starts_own_line(line: &Line) -> bool {
    let is_entry = Entry::parse(line.text)
        .is_ok_and(|entry| entry.slot.sign != Sign::None || matches!(entry.first, Token::Close(_)));
    is_entry || line.text.contains(" = ") || line.is_fence() || starts_something_else(line.trimmed())
}

fn is_elided_entry(entry: &Entry, text: &str) -> bool {
    entry.slot.key.is_none() && matches!(entry.first, Token::Bare(_)) && is_elision(text)
}

fn is_comment(text: &str) -> bool {
    let text = text.trim_start_matches(['+', '-', '~', '!', '\\', ' ']);
    text.starts_with("# ") || text.ends_with(" hidden)")
}

fn starts_something_else(text: &str) -> bool {
    Header::parse(text).is_some() || Opener::parse(text).is_some() || Landmark::parse(text).is_some()
}

/// Where the block goes on after the foreign line at `start`, if it does.
fn resumption(lines: &[Line], start: usize) -> Option<usize> {
    let (mut position, mut fences) = (start, 0);
    let mut is_continued = false;
    for _ in 0..LONGEST_INTERRUPTION {
        let line = &lines[position];
        fences += usize::from(line.is_fence());
        is_continued |= line.trimmed().starts_with("Continued ");
        if starts_something_else(line.trimmed()) {
            return None;
        }
        if position > start
            && let Ok(entry) = Entry::parse(line.text)
        {
            let is_plan = entry.is_surely_plan() || entry.slot.sign != Sign::None && entry.slot.key.is_some();
            let same_log = line.logged || line.indent() >= 4;
            let is_near = position == start + 1 && same_log;
            return (is_continued || fences == 0 && (is_plan || is_near)).then_some(position);
        }
        position = next_filled(lines, position + 1)?;
    }
    None
}
