//! hcl-edit compares each key of an object with all the others. So it is shown a wide object as a tuple of keys and
//! values, with every byte kept in its place, and [`crate::expr`] pairs them again.

use std::ops::Range;

/// Members up to which comparing them all costs next to nothing.
const MOST_COMPARED: usize = 200;

enum Open {
    Quote,
    /// Any bracket but an object's, or an interpolation.
    Bracket,
    Object(Object),
}

#[derive(Default)]
struct Object {
    start: usize,
    /// Where a comma goes: on the sign after each key, and on what ends each member's line.
    commas: Vec<usize>,
    /// Those that end a member's line.
    comments: Vec<Range<usize>>,
    members: usize,
    is_in_value: bool,
    /// A heredoc needs its last line end, which leaves no room for a comma.
    has_heredoc: bool,
    /// A comma follows a key with no value. As a tuple it would parse, and pair the wrong things.
    is_malformed: bool,
}

/// None if the text has no wide object.
pub fn as_tuples(text: &str) -> Option<String> {
    let (bytes, mut stack, mut shown) = (text.as_bytes(), Vec::new(), None::<Vec<u8>>);
    let (mut at, mut previous) = (0, b'\n');
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let line_length = || rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
        let mut length = 1;
        match (stack.last_mut(), rest) {
            (Some(Open::Quote), [b'\\', ..]) => length = 2,
            (Some(Open::Quote), [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..]) => length = 3,
            (Some(Open::Quote), [b'$' | b'%', b'{', ..]) => {
                stack.push(Open::Bracket);
                length = 2;
            }
            (Some(Open::Quote), [b'"', ..]) => drop(stack.pop()),
            (Some(Open::Quote), _) => {}
            (open, [b'#', ..] | [b'/', b'/', ..]) => {
                length = line_length();
                if let Some(Open::Object(object)) =
                    open.filter(|open| matches!(open, Open::Object(it) if it.is_in_value))
                {
                    object.comments.push(at..at + length);
                }
            }
            (_, [b'/', b'*', ..]) => length = text[at..].find("*/")? + 2,
            (open, [b'<', b'<', ..]) => {
                length = heredoc_length(&text[at..])?;
                if let Some(Open::Object(object)) = open {
                    object.has_heredoc = true;
                }
            }
            (_, [b'"', ..]) => stack.push(Open::Quote),
            (_, [b'{', ..]) if b"=:?,([".contains(&previous) => {
                stack.push(Open::Object(Object { start: at, ..Object::default() }))
            }
            (_, [b'{' | b'[' | b'(', ..]) => stack.push(Open::Bracket),
            (_, [b'}' | b']' | b')', ..]) => {
                if let Open::Object(object) = stack.pop()?
                    && object.members > MOST_COMPARED
                    && !object.has_heredoc
                    && !object.is_malformed
                {
                    object.rewrite(at, shown.get_or_insert_with(|| bytes.to_vec()));
                }
            }
            (Some(Open::Object(object)), _) => object.take(byte, at),
            _ => {}
        }
        previous = if byte.is_ascii_whitespace() { previous } else { byte };
        at += length;
    }
    String::from_utf8(shown?).ok()
}

/// Up to the end of its closing tag.
fn heredoc_length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let opener = lines.next()?;
    let (tag, mut length) = (opener.trim_start_matches(['<', '-']).trim(), opener.len());
    lines.find_map(|line| {
        length += line.len();
        (line.trim() == tag).then(|| length - (line.len() - line.trim_end().len()))
    })
}

impl Object {
    fn take(&mut self, byte: u8, at: usize) {
        match (byte, self.is_in_value) {
            (b'=' | b':', false) => (self.members, self.is_in_value) = (self.members + 1, true),
            (b',' | b'\r' | b'\n', true) => self.is_in_value = false,
            (b',', false) => return self.is_malformed = true,
            _ => return,
        }
        self.commas.push(at);
    }

    fn rewrite(self, end: usize, shown: &mut [u8]) {
        (shown[self.start], shown[end]) = (b'[', b']');
        self.comments.into_iter().for_each(|comment| shown[comment].fill(b' '));
        self.commas.into_iter().for_each(|at| shown[at] = b',');
    }
}

#[cfg(test)]
mod tests {
    use whyplan_model::{DocumentId, ExprKind};

    use crate::{Literals, Syntax, parse};

    /// The members of the file's one object, as they are written.
    fn members(text: &str) -> Vec<String> {
        let body = parse(DocumentId(0), 0, text, Syntax::Native, &mut Literals::default()).unwrap();
        let ExprKind::Object(members) = &body.get("all").unwrap().kind else { panic!("no object") };
        let written = |expr: &whyplan_model::Expr| expr.span.map_or("", |span| &text[span.start..span.end]);
        let member = |(key, value): &(_, _)| {
            format!("{:?} {} {}", whyplan_model::Expr::as_literal(key), written(key), written(value))
        };
        members.iter().map(member).collect()
    }

    #[test]
    fn a_wide_object_reads_as_its_members_do_in_a_narrow_one() {
        let lines = [
            "  plain = 1\n",
            "  \"quoted=\" : \"${join(\",\", x)}=${f(\":\")} $${\" # é, = {\n",
            "  # a = comment\n\n  null = a == b ? { c = 1 } : [\n    2, # two\n  ],\r\n",
            "  (var.name) = { script = <<-EOT\n    } \"\n  EOT\n  }\r\n",
            "  a-b = 1, c = /* = */ 2\n",
        ];
        let object = |times| format!("all = {{\n{}}}\n", lines.concat().repeat(times));
        assert!(super::as_tuples(&object(1)).is_none() && super::as_tuples(&object(50)).is_some());
        assert_eq!(members(&object(50)), vec![members(&object(1)); 50].concat());
    }
}
