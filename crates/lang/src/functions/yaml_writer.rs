//! `yamlencode`. A plan holds the very text that Terraform wrote, and no library lays YAML out as it does.

use super::{Host, Outcome};
use crate::{Data, Val};

/// Past this column, a quoted string goes on in the next line at its next space.
const WIDTH: usize = 80;
const LONGEST_SIMPLE_KEY: usize = 128;

pub(super) fn encode(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let value = &arguments[0];
    host.spend(value.weight().saturating_mul(1 + value.content_height() as usize / 8))?;
    let mut writer = Writer::default();
    writer.node(value, 0, Place::Root);
    writer.start_line(0);
    let is_plain = matches!(value.data(), Data::Null(_) | Data::Bool(_) | Data::Number(_));
    Ok(Val::string(if is_plain { writer.out + "...\n" } else { writer.out }))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Root,
    /// After `-`, `?`, or the `:` of a long key. A collection starts in the same line.
    Item,
    Member,
}

#[derive(Default)]
struct Writer {
    out: String,
    column: usize,
}

impl Writer {
    fn write(&mut self, text: &str) {
        self.out += text;
        self.column += text.chars().count();
    }

    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.out.push('\n');
        }
        self.out += &" ".repeat(indent);
        self.column = indent;
    }

    /// `indent` is that of the collection around it.
    fn node(&mut self, value: &Val, indent: usize, place: Place) {
        let is_block = value.data().parts().next().is_some();
        if place == Place::Item || place == Place::Member && !is_block {
            self.write(" ");
        }
        let inner = if place == Place::Root { 0 } else { indent + 2 };
        match (value.peek_items(), value.peek_members(), value.as_str()) {
            (Some([]), ..) => self.write("[]"),
            (_, Some([]), _) => self.write("{}"),
            (Some(items), ..) => {
                let inner = if place == Place::Member { indent } else { inner };
                for (at, item) in items.iter().enumerate() {
                    if at > 0 || place == Place::Member {
                        self.start_line(inner);
                    }
                    self.write("-");
                    self.node(item, inner, Place::Item);
                }
            }
            (_, Some(members), _) => {
                for (at, (name, member)) in members.iter().enumerate() {
                    if at > 0 || place == Place::Member {
                        self.start_line(inner);
                    }
                    self.member(name, member, inner);
                }
            }
            (.., Some(text)) => self.string(text, indent + 2),
            _ => self.write(value.to_text().as_deref().unwrap_or("null")),
        }
    }

    fn member(&mut self, name: &str, member: &Val, indent: usize) {
        let is_simple = name.len() <= LONGEST_SIMPLE_KEY && !name.contains(is_break);
        if is_simple {
            self.quoted(name, None);
        } else {
            self.write("? ");
            self.string(name, indent + 2);
            self.start_line(indent);
        }
        self.write(":");
        self.node(member, indent, if is_simple { Place::Member } else { Place::Item });
    }

    fn string(&mut self, text: &str, indent: usize) {
        let is_fit = text.chars().all(is_printable) && !text.ends_with(' ') && !text.contains(" \n");
        if !text.contains('\n') || !is_fit {
            return self.quoted(text, Some(indent));
        }
        let keeps = text == "\n" || text.ends_with("\n\n");
        self.write(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.write(if keeps {
            "+"
        } else if text.ends_with('\n') {
            ""
        } else {
            "-"
        });
        for line in text.split('\n') {
            self.out.push('\n');
            self.column = 0;
            if !line.is_empty() {
                self.start_line(indent);
                self.write(line);
            }
        }
    }

    /// Without an `indent` it stays in one line.
    fn quoted(&mut self, text: &str, indent: Option<usize>) {
        self.write("\"");
        for (at, character) in text.char_indices() {
            let is_inside = at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
            match (character, indent) {
                (' ', Some(indent)) if is_inside && self.column > WIDTH => {
                    self.start_line(indent);
                    self.write(if text[at + 1..].starts_with(' ') { "\\" } else { "" });
                }
                _ if is_printable(character) && !is_break(character) && !"\"\\".contains(character) => {
                    self.write(character.encode_utf8(&mut [0; 4]));
                }
                _ => self.write(&escape(character)),
            }
        }
        self.write("\"");
    }
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

fn escape(character: char) -> String {
    let mut names = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\NLP".chars());
    match (names.find(|(escaped, _)| *escaped == character), u32::from(character)) {
        (Some((_, name)), _) => format!("\\{name}"),
        (_, code @ ..=0xff) => format!("\\x{code:02X}"),
        (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}
