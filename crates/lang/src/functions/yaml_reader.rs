//! `yamldecode`. The library parses; the types of scalars are those that cty gives them.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};
use whyplan_model::{DocumentId, Expr, ExprKind, Span, Value};

use super::{DEEPEST_NESTING, Host, Outcome, dates, text};
use crate::{Fault, Number, Type, Val};

/// An alias repeats what it names, so a short text could make any number of values.
const MOST_VALUES: usize = 2_000_000;

#[derive(Clone)]
struct Node {
    expr: Expr,
    values: usize,
    height: usize,
}

/// A sequence or a mapping whose end has not been read. A mapping's keys and values alternate.
struct Open {
    anchor: usize,
    start: usize,
    parts: Vec<Node>,
}

pub(super) fn decode(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    fn value_of(expr: &Expr, host: &mut dyn Host) -> Outcome {
        host.spend(1)?;
        let mut member = |(key, value): &(Expr, Expr)| {
            Ok((whyplan_hcl::text(key).unwrap_or_default().into(), value_of(value, host)?))
        };
        match &expr.kind {
            ExprKind::Object(members) => members.iter().map(&mut member).collect::<Result<_, _>>().map(Val::object),
            ExprKind::Tuple(items) => {
                items.iter().map(|it| value_of(it, host)).collect::<Result<_, _>>().map(Val::tuple)
            }
            _ => Ok(expr.as_literal().map_or_else(|| Val::null(Type::Any), Val::of_plain)),
        }
    }
    value_of(&parse(text(&arguments[0]), None)?, host)
}

/// The value as it would be written in HCL, with its places if the text is that of a document.
pub(super) fn parse(text: &str, document: Option<DocumentId>) -> Result<Expr, Fault> {
    // The parser counts characters.
    let offsets: Vec<_> = text.char_indices().take_while(|_| document.is_some()).map(|(at, _)| at).collect();
    let offset = |character: usize| offsets.get(character).copied().unwrap_or(text.len());
    let span = |start, end| document.map(|document| Span { document, start, end });
    let (mut open, mut anchors, mut documents) = (Vec::<Open>::new(), FxHashMap::<usize, Node>::default(), Vec::new());
    let mut repeated = 0;
    for event in Parser::new_from_str(text) {
        let (event, place) = event.map_err(|_| refused())?;
        let (start, end) = (offset(place.start.index()), offset(place.end.index()));
        let (anchor, node) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let kind = ExprKind::Literal(scalar(&text, style, tag.as_deref())?.to_plain());
                (anchor, Node { expr: Expr { kind, span: span(start, end) }, values: 1, height: 0 })
            }
            Event::Alias(anchor) => {
                let node = anchors.get(&anchor).ok_or_else(refused)?;
                repeated += node.values;
                (0, node.clone())
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= DEEPEST_NESTING => {
                return Err(Fault::Exhausted);
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { anchor, start, parts: Vec::new() });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Open { anchor, start, parts } = open.pop().ok_or_else(refused)?;
                let (values, height) =
                    parts.iter().fold((1, 1), |all, it| (all.0 + it.values, all.1.max(it.height + 1)));
                let last = parts.iter().filter_map(|part| part.expr.span).map(|it| it.end).max();
                // No two expressions may have the same place, and an only item may fill its list.
                let is_filled = matches!(&parts[..], [only] if only.expr.span.is_some_and(|it| it.start == start));
                let span = span(start.saturating_sub(is_filled.into()), last.unwrap_or(end).max(start));
                let parts = parts.into_iter().map(|part| part.expr).collect();
                let kind = if event == Event::SequenceEnd { ExprKind::Tuple(parts) } else { mapping(parts)? };
                (anchor, Node { expr: Expr { kind, span }, values, height })
            }
            Event::StreamEnd => break,
            _ => continue,
        };
        repeated += if anchor == 0 { 0 } else { node.values };
        if node.height > DEEPEST_NESTING || repeated > MOST_VALUES {
            return Err(Fault::Exhausted);
        }
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        open.last_mut().map_or(&mut documents, |inner| &mut inner.parts).push(node);
    }
    let only = documents.pop().filter(|_| documents.is_empty());
    Ok(only.ok_or_else(|| Fault::new("The YAML must hold exactly one document."))?.expr)
}

fn mapping(parts: Vec<Expr>) -> Result<ExprKind, Fault> {
    let (mut members, mut parts) = (Vec::new(), parts.into_iter());
    while let Some((key, value)) = parts.next().zip(parts.next()) {
        let name = key.as_literal().and_then(|key| Val::of_plain(key).to_text());
        match (name.ok_or_else(|| Fault::new("A key in YAML must be a string."))?, value) {
            (name, Expr { kind: ExprKind::Object(merged), .. }) if name == "<<" => members.extend(merged),
            (name, _) if name == "<<" => return Err(refused()),
            (name, value) => members.push((Expr { kind: ExprKind::Literal(Value::String(name)), ..key }, value)),
        }
    }
    // Of two entries with one key, the later one holds.
    let mut seen = rustc_hash::FxHashSet::default();
    members.reverse();
    members.retain(|(key, _)| seen.insert(whyplan_hcl::text(key).map(whyplan_model::Str::from)));
    members.reverse();
    Ok(ExprKind::Object(members))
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
