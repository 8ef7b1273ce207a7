//! What Terraform accepts but hcl-edit does not, mended in a copy of the text with every byte kept in its place.

use std::borrow::Cow;
use std::ops::Range;

use hcl_edit::structure::Body;

use super::SyntaxError;

/// Each repair costs another parse: this many bytes may be parsed again.
const REPARSE_BUDGET: usize = 8 << 20;

/// Bounds the cost of an object that [`super::wide`] cannot show as a tuple.
const MOST_MEMBERS: usize = 10_000;

const OPERATORS: [&str; 14] = ["?", ":", "&&", "||", "==", "!=", "!", "<", ">", "+", "-", "*", "/", "%"];

pub fn parse_body(text: &str) -> Result<Body, SyntaxError> {
    if let Some(offset) = oversized_object(text) {
        return Err(SyntaxError::at(text, offset, format!("an object or block has over {MOST_MEMBERS} members")));
    }
    let mut mended = without_windows_habits(text);
    if let Some(body) = super::wide::as_tuples(&mended).and_then(|shown| hcl_edit::parser::parse_body(&shown).ok()) {
        return Ok(body);
    }
    let mut repairs = 0;
    loop {
        let error = match hcl_edit::parser::parse_body(&mended) {
            Ok(body) => return Ok(body),
            Err(error) => error,
        };
        let (offset, message) = (error.location().offset(), error.message());
        let patch = if message.contains("redefined object key") {
            rename_key(&mended, offset, repairs)
        } else {
            join_lines(&mended, offset, message).or_else(|| open_as_map(&mended, offset))
        };
        repairs += 1;
        let Some((place, filler)) = patch.filter(|_| repairs * text.len().max(4096) <= REPARSE_BUDGET) else {
            return Err(SyntaxError::at(text, offset.min(text.len().saturating_sub(1)), message));
        };
        mended.to_mut().replace_range(place.clone(), &filler.to_string().repeat(place.len()));
    }
}

/// hcl-edit stops at a byte order mark, at a carriage return after `for`, and at one that ends the file.
fn without_windows_habits(text: &str) -> Cow<'_, str> {
    let text = text.trim_end_matches('\r');
    let text = text.strip_prefix('\u{feff}').map_or(Cow::Borrowed(text), |rest| format!("   {rest}").into());
    if text.contains("for\r\n") { text.replace("for\r\n", "for \n").into() } else { text }
}

/// Bytes to overwrite, and the ASCII character to fill them with.
type Patch = (Range<usize>, char);

/// Anywhere in a `for` or a directive, a line may break beside an operator.
fn join_lines(text: &str, offset: usize, message: &str) -> Option<Patch> {
    let is_between_items =
        ["block body", "structure", "object item", "unexpected token"].iter().any(|it| message.contains(it));
    let (before, after) = text.split_at_checked(offset).filter(|_| !is_between_items)?;
    let line_start = |end: &str| end.rfind('\n').map_or(0, |at| at + 1);
    let starts_line = before[line_start(before)..].trim().is_empty() && !code(after.lines().next()?).trim().is_empty();
    let line_end = if starts_line { before.rfind('\n')? } else { offset + after.find('\n')? };
    let start = line_start(&text[..line_end]);
    let code_end = start + code(&text[start..line_end]).trim_end().len();
    let last = text[..code_end].trim_end();
    let next = text[line_end..].lines().map(|line| code(line).trim()).find(|line| !line.is_empty())?;
    let is_broken_here = (starts_line || code_end <= offset)
        && !next.starts_with("..")
        && (next.starts_with(['.', '[']) || OPERATORS.iter().any(|it| last.ends_with(it) || next.starts_with(it)));
    is_broken_here.then_some((code_end..line_end + 1, ' '))
}

/// A line without its comment.
fn code(line: &str) -> &str {
    let (mut in_string, mut bytes) = (false, line.bytes().enumerate().peekable());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'#' if !in_string => return &line[..at],
            b'/' if !in_string && bytes.peek().is_some_and(|(_, next)| *next == b'/') => return &line[..at],
            _ => {}
        }
    }
    line
}

/// A repeated key is allowed, and the last one wins. Keys are read from the original text afterwards.
fn rename_key(text: &str, offset: usize, repairs: usize) -> Option<Patch> {
    let at = offset + usize::from(text.get(offset..)?.starts_with('"'));
    let letter = char::from(b'A' + (repairs % 26) as u8);
    let rest = text.get(at..)?;
    let is_plain = !rest.lines().next()?.split('=').next()?.contains(['$', '%', '(']);
    (is_plain && rest.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_'))
        .then_some((at..at + 1, letter))
}

/// 0.11 let a map be written as a block, with quoted keys and commas: `tags {` becomes `tags={`.
fn open_as_map(text: &str, offset: usize) -> Option<Patch> {
    let brace = text.get(..offset)?.rmatch_indices('{').map(|(at, _)| at).find(|&at| text[..at].ends_with(' '))?;
    let line = text[..brace].rsplit('\n').next()?;
    let name = line.trim();
    let is_nested_map = line.starts_with([' ', '\t'])
        && !name.is_empty()
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && !["lifecycle", "content", "locals"].contains(&name);
    is_nested_map.then_some((brace - 1..brace, '='))
}

/// Counts the separators between each pair of braces, outside one-line strings.
fn oversized_object(text: &str) -> Option<usize> {
    let (mut counts, mut in_string, mut bytes) = (Vec::new(), false, text.bytes().enumerate());
    while let Some((offset, byte)) = bytes.next() {
        match (byte, in_string) {
            (b'\\', true) => drop(bytes.next()),
            (b'"', _) | (b'\n', true) => in_string = !in_string,
            (b'{', false) => counts.push(0),
            (b'}', false) => drop(counts.pop()),
            (b'=' | b':', false) => match counts.last_mut() {
                Some(&mut MOST_MEMBERS) => return Some(offset),
                Some(count) => *count += 1,
                None => {}
            },
            _ => {}
        }
    }
    None
}
