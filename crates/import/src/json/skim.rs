//! Finds where a JSON value ends. Each function takes bytes that start with the value, and gives its length.

use super::cursor::{Malformed, Parsed};

/// Also tells whether the string has escapes.
pub fn string(bytes: &[u8]) -> Parsed<(usize, bool)> {
    let (mut at, mut has_escapes) = (1, false);
    loop {
        match bytes.get(at).ok_or(Malformed::Syntax)? {
            b'"' => return Ok((at + 1, has_escapes)),
            b'\\' => (at, has_escapes) = (at + 2, true),
            _ => at += 1,
        }
    }
}

/// A number, `true`, `false` or `null`.
pub fn scalar(bytes: &[u8]) -> Parsed<usize> {
    match bytes {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Ok(4),
        [b'f', b'a', b'l', b's', b'e', ..] => Ok(5),
        [b'-', b'0'..=b'9', ..] | [b'0'..=b'9', ..] => {
            Ok(bytes.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')).count())
        }
        _ => Err(Malformed::Syntax),
    }
}

/// An object or array, nested at most `deepest` deep.
pub fn container(bytes: &[u8], deepest: usize) -> Parsed<usize> {
    let (mut at, mut depth) = (0, 0);
    loop {
        match bytes.get(at).ok_or(Malformed::Syntax)? {
            b'"' => at += string(&bytes[at..])?.0 - 1,
            b'{' | b'[' if depth == deepest => return Err(Malformed::TooDeep),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return Ok(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}
