//! What Terraform accepts but hcl-edit does not, mended in a copy of the text with every byte kept in its place.

use std::borrow::Cow;

use hcl_edit::structure::Body;

use super::SyntaxError;

/// Each repair costs another parse: this many bytes may be parsed again.
const REPARSE_BUDGET: usize = 8 << 20;

/// hcl-edit compares each key of an object with all the others.
const MOST_MEMBERS: usize = 10_000;

pub fn parse_body(text: &str) -> Result<Body, SyntaxError> {
    if let Some(offset) = oversized_object(text) {
        return Err(SyntaxError::at(text, offset, format!("an object or block has over {MOST_MEMBERS} members")));
    }
    // Terraform skips a byte order mark, which is three bytes long.
    let mut mended = text.strip_prefix('\u{feff}').map_or(Cow::Borrowed(text), |rest| format!("   {rest}").into());
    let mut repairs = 0;
    loop {
        let error = match hcl_edit::parser::parse_body(&mended) {
            Ok(body) => return Ok(body),
            Err(error) => error,
        };
        let offset = error.location().offset();
        let patch = if error.message().contains("redefined object key") {
            rename_key(&mended, offset, repairs)
        } else {
            open_as_map(&mended, offset)
        };
        repairs += 1;
        let Some((at, letter)) = patch.filter(|_| repairs * text.len().max(4096) <= REPARSE_BUDGET) else {
            return Err(SyntaxError { line: error.location().line(), message: error.message().to_owned() });
        };
        mended.to_mut().replace_range(at..=at, letter.encode_utf8(&mut [0; 4]));
    }
}

/// A repeated key is allowed, and the last one wins. Keys are read from the original text afterwards.
fn rename_key(text: &str, offset: usize, repairs: usize) -> Option<(usize, char)> {
    let at = offset + usize::from(text.get(offset..)?.starts_with('"'));
    let letter = char::from(b'A' + (repairs % 26) as u8);
    let rest = text.get(at..)?;
    let is_plain = !rest.lines().next()?.split('=').next()?.contains(['$', '%', '(']);
    (is_plain && rest.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')).then_some((at, letter))
}

/// 0.11 let a map be written as a block, with quoted keys and commas: `tags {` becomes `tags={`.
fn open_as_map(text: &str, offset: usize) -> Option<(usize, char)> {
    let brace = text.get(..offset)?.rmatch_indices('{').map(|(at, _)| at).find(|&at| text[..at].ends_with(' '))?;
    let line = text[..brace].rsplit('\n').next()?;
    let name = line.trim();
    let is_nested_map = line.starts_with([' ', '\t'])
        && !name.is_empty()
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && !["lifecycle", "content", "locals"].contains(&name);
    is_nested_map.then_some((brace - 1, '='))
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
