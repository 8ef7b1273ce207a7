//! `yamldecode`. The library parses; the types of scalars are those that cty gives them.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};
use whyplan_model::Str;

use super::{DEEPEST_NESTING, Host, Outcome, dates, text};
use crate::{Fault, Number, Type, Val};

/// A sequence or a mapping whose end has not been read. A mapping's keys and values alternate.
struct Open {
    anchor: usize,
    parts: Vec<Val>,
}

pub(super) fn decode(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (mut open, mut anchors, mut documents) = (Vec::<Open>::new(), FxHashMap::<usize, Val>::default(), Vec::new());
    for event in Parser::new_from_str(text(&arguments[0])) {
        host.spend(1)?;
        let (anchor, value) = match event.map_err(|_| refused())?.0 {
            Event::Scalar(text, style, anchor, tag) => (anchor, scalar(&text, style, tag.as_deref())?),
            Event::Alias(anchor) => {
                let value = anchors.get(&anchor).ok_or_else(refused)?;
                host.spend(value.weight())?;
                (0, value.clone())
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= DEEPEST_NESTING => {
                return Err(Fault::Exhausted);
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { anchor, parts: Vec::new() });
                continue;
            }
            Event::SequenceEnd => open.pop().map(|it| (it.anchor, Val::tuple(it.parts))).ok_or_else(refused)?,
            Event::MappingEnd => {
                let ended = open.pop().ok_or_else(refused)?;
                (ended.anchor, mapping(&ended.parts)?)
            }
            Event::StreamEnd => break,
            _ => continue,
        };
        if value.height() as usize > DEEPEST_NESTING {
            return Err(Fault::Exhausted);
        }
        if anchor != 0 {
            anchors.insert(anchor, value.clone());
        }
        open.last_mut().map_or(&mut documents, |inner| &mut inner.parts).push(value);
    }
    match &documents[..] {
        [only] => Ok(only.clone()),
        _ => Err(Fault::new("The YAML must hold exactly one document.")),
    }
}

fn mapping(parts: &[Val]) -> Outcome {
    let mut members: Vec<(Str, Val)> = Vec::new();
    for [key, value] in parts.as_chunks::<2>().0 {
        match key.to_text().ok_or_else(|| Fault::new("A key in YAML must be a string."))? {
            name if name == "<<" => members.extend_from_slice(value.peek_members().ok_or_else(refused)?),
            name => members.push((name, value.clone())),
        }
    }
    Ok(Val::object(members))
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Outcome {
    match tag.map(|tag| if tag.is_yaml_core_schema() { tag.suffix.as_str() } else { "" }) {
        Some("str" | "binary") => Ok(Val::string(text)),
        None | Some("bool" | "int" | "float" | "null" | "timestamp") => {
            Ok(if style == ScalarStyle::Plain { plain(text) } else { Val::string(text) })
        }
        Some(_) => Err(Fault::new("The YAML has a tag that is not supported.")),
    }
}

fn plain(text: &str) -> Val {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Val::null(Type::Any),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Val::bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Val::bool(false),
        _ if let Some(timestamp) = dates::from_yaml(text) => timestamp,
        _ => number(text).map_or_else(|| Val::string(text), Val::number),
    }
}

fn number(text: &str) -> Option<Number> {
    match [("0x", 16), ("0o", 8)].into_iter().find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix))) {
        Some((digits, radix)) => i64::from_str_radix(digits, radix).ok().map(Number::from),
        None => Number::parse(text),
    }
}

fn refused() -> Fault {
    Fault::new("The string is not valid YAML.")
}
