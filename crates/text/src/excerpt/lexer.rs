//! Just enough of HCL's syntax to tell where a block ends, and where something was left out.

use std::ops::Range;

/// What is open at the end of the lines read so far.
#[derive(Default)]
pub struct Lexer {
    /// The brackets that would close them.
    pub closers: Vec<u8>,
    pub heredoc: Option<String>,
    pub in_comment: bool,
}

/// Dots that stand for something left out.
pub struct Dots {
    pub range: Range<usize>,
    /// A value is expected here.
    pub is_value: bool,
}

impl Lexer {
    pub fn is_in_text(&self) -> bool {
        self.heredoc.is_some() || self.in_comment
    }

    /// Takes in a line. Returns the dots in it, and where the outermost block ends if it does.
    pub fn read(&mut self, line: &str) -> (Vec<Dots>, Option<usize>) {
        let mut dots = Vec::new();
        if let Some(tag) = &self.heredoc {
            self.heredoc = self.heredoc.clone().filter(|_| line.trim() != tag);
            return (dots, None);
        }
        let (bytes, mut position, mut previous) = (line.as_bytes(), 0, b'\n');
        while let Some(rest) = bytes.get(position..).filter(|rest| !rest.is_empty()) {
            let mut length = 1;
            match rest {
                [b'*', b'/', ..] if self.in_comment => (self.in_comment, length) = (false, 2),
                _ if self.in_comment => {}
                [b'/', b'*', ..] => (self.in_comment, length) = (true, 2),
                [b'#', ..] | [b'/', b'/', ..] => break,
                [b'"', inside @ ..] => length += string_length(inside),
                [b'<', b'<', ..] if heredoc_tag(&line[position..]).is_some() => {
                    self.heredoc = heredoc_tag(&line[position..]).map(str::to_owned);
                    break;
                }
                [b'{', ..] => self.closers.push(b'}'),
                [b'[', ..] => self.closers.push(b']'),
                [b'(', ..] => self.closers.push(b')'),
                [closer @ (b'}' | b']' | b')'), ..] => {
                    let closes = self.closers.pop_if(|open| open == closer).is_some();
                    if closes && self.closers.is_empty() {
                        return (dots, Some(position + 1));
                    }
                }
                // After a value, three dots spread it.
                [b'.', b'.', ..] | [0xe2, 0x80, 0xa6, ..] if b"\n{[(,=:".contains(&previous) => {
                    length = rest.len() - line[position..].trim_start_matches(['.', '…']).len();
                    let is_value =
                        previous != b'\n' && (b"=:".contains(&previous) || self.closers.last() != Some(&b'}'));
                    dots.push(Dots { range: position..position + length, is_value });
                }
                _ => {}
            }
            previous = if rest[0].is_ascii_whitespace() { previous } else { rest[0] };
            position += length;
        }
        (dots, None)
    }
}

fn heredoc_tag(text: &str) -> Option<&str> {
    let tag = text.strip_prefix("<<")?.trim_start_matches('-').trim_end();
    (!tag.is_empty() && tag.chars().all(|each| each.is_alphanumeric() || each == '_' || each == '-')).then_some(tag)
}

/// The bytes of a string after its opening quote, up to the closing one or the end of the line.
fn string_length(inside: &[u8]) -> usize {
    // Strings and interpolations alternate: the braces open in each interpolation around the current place.
    let (mut braces, mut in_string, mut position) = (Vec::<usize>::new(), true, 0);
    while let Some(rest) = inside.get(position..).filter(|rest| !rest.is_empty()) {
        position += 1;
        match (in_string, rest, braces.last_mut()) {
            (true, [b'\\', ..] | [b'$', b'$', ..], _) => position += 1,
            (true, [b'"', ..], None) => return position,
            (true, [b'$' | b'%', b'{', ..], _) => {
                braces.push(0);
                in_string = false;
            }
            (_, [b'"', ..], _) => in_string = !in_string,
            (false, [b'{', ..], Some(open)) => *open += 1,
            (false, [b'}', ..], Some(open)) => {
                *open = open.saturating_sub(1);
                in_string = braces.pop_if(|open| *open == 0).is_some();
            }
            _ => {}
        }
    }
    inside.len()
}
