//! `jsonencode` and `jsondecode`.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{DEEPEST_NESTING, Host, Outcome, promising, text};
use crate::{Data, Fault, Number, Piece, Type, Val};

pub(super) fn encode(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(promising(usize::from(!arguments[0].is_unknown()), encoded(&arguments[0]), arguments))
}

/// With a hole for each unknown part.
pub(super) fn encoded(value: &Val) -> Val {
    let mut writer = Writer::default();
    writer.value(value);
    Val::joined(writer.parts.into_iter().chain([Val::string(writer.text)]))
}

/// Without its quotes. Go also escapes what means something in HTML.
pub(super) fn escaped(text: &str) -> String {
    let quoted = serde_json::to_string(text).unwrap_or_default();
    let mut out = String::with_capacity(quoted.len());
    for character in quoted[1..quoted.len() - 1].chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => out += &format!("\\u{:04x}", u32::from(character)),
            _ => out.push(character),
        }
    }
    out
}

#[derive(Default)]
struct Writer {
    parts: Vec<Val>,
    /// What follows the parts.
    text: String,
}

impl Writer {
    fn value(&mut self, value: &Val) {
        match value.data() {
            Data::Null(_) => self.text += "null",
            Data::Bool(_) | Data::Number(_) => self.text += &value.to_text().unwrap_or_default(),
            Data::String(text) => self.text += &format!("\"{}\"", escaped(text)),
            Data::Unknown(_) if let Some(inner) = value.known_parts().filter(Val::has_unknown) => self.value(&inner),
            Data::Unknown(unknown) if unknown.ty == Type::String => {
                self.text.push('"');
                for piece in &unknown.pieces {
                    match piece {
                        Piece::Text(text) => self.text += &escaped(text),
                        Piece::Hole(hole) => self.hole(hole),
                    }
                }
                if unknown.pieces.is_empty() {
                    self.hole(value);
                }
                self.text.push('"');
            }
            Data::Unknown(_) => self.hole(value),
            Data::List(..) | Data::Set(..) | Data::Tuple(_) => {
                self.text.push('[');
                for (at, item) in value.items().into_iter().flatten().enumerate() {
                    self.text += if at > 0 { "," } else { "" };
                    self.value(&item);
                }
                self.text.push(']');
            }
            Data::Map(..) | Data::Object(_) => {
                self.text.push('{');
                for (at, (name, member)) in value.members().into_iter().flatten().enumerate() {
                    self.text += &format!("{}\"{}\":", if at > 0 { "," } else { "" }, escaped(&name));
                    self.value(&member);
                }
                self.text.push('}');
            }
        }
    }

    fn hole(&mut self, unknown: &Val) {
        self.parts.extend([Val::string(std::mem::take(&mut self.text)), unknown.clone().wholly_unknown()]);
    }
}

pub(super) fn decode(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    decoded(serde_json::from_str(text(&arguments[0])).map_err(refused)?, 0, host)
}

/// Goes through raw values, since the library would round a long number.
fn decoded(raw: &RawValue, depth: usize, host: &mut dyn Host) -> Outcome {
    let json = raw.get();
    host.spend(1 + json.len() / 256)?;
    Ok(match json.as_bytes().first() {
        _ if depth > DEEPEST_NESTING => return Err(Fault::Exhausted),
        Some(b'{') => {
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(json).map_err(refused)?;
            let member = |(name, raw): (String, _)| Ok((name.into(), decoded(raw, depth + 1, host)?));
            Val::object(members.into_iter().map(member).collect::<Result<_, Fault>>()?)
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json).map_err(refused)?;
            Val::tuple(items.into_iter().map(|raw| decoded(raw, depth + 1, host)).collect::<Result<_, _>>()?)
        }
        Some(b'"') => Val::string(serde_json::from_str::<String>(json).map_err(refused)?),
        Some(b'n') => Val::null(Type::Any),
        Some(first @ (b't' | b'f')) => Val::bool(*first == b't'),
        _ => Val::number(Number::parse(json).ok_or(Fault::Exhausted)?),
    })
}

fn refused(_: serde_json::Error) -> Fault {
    Fault::new("The string is not valid JSON.")
}
