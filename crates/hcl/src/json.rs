//! HCL's JSON syntax: `.tf.json` and `.tfvars.json`.
//!
//! Only a provider's schema tells its nested blocks from arguments, so here they are all read as arguments.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::value::RawValue;
use whyplan_model::{Argument, DocumentId, Expr, ExprKind, Str, Value};

use super::expr::Reader;
use super::template::Quoting;
use super::tree::{Block, Body, holds_keywords, iterator};
use super::{BLOCK_KINDS, Literals, SyntaxError};

/// As deep as the native syntax may be.
const DEEPEST: usize = 64;

type Members<'a> = BTreeMap<String, &'a RawValue>;

pub fn parse_configuration(document: DocumentId, text: &str, literals: &mut Literals) -> Result<Body, SyntaxError> {
    body(file(text)?, "", &[], 0, &mut Reader::new(document, text, literals))
}

pub fn parse_values(document: DocumentId, text: &str, literals: &mut Literals) -> Result<Body, SyntaxError> {
    let reader = &mut Reader::new(document, text, literals);
    let read = |(name, json): (String, _)| Ok((name.into(), argument(json, Strings::Literal, 0, reader)?));
    Ok(Body { attributes: file(text)?.into_iter().map(read).collect::<Result<_, _>>()?, blocks: Vec::new() })
}

pub fn is_configuration(text: &str) -> bool {
    // The first key spares a large plan from being parsed twice.
    let is_known = |key: &str| key == "//" || BLOCK_KINDS.contains(&key);
    let holds_blocks = |(key, json): (&String, &&RawValue)| key == "//" || json.get().starts_with(['{', '[']);
    text.split('"').nth(1).is_some_and(is_known)
        && file(text).is_ok_and(|members| members.iter().all(|member| is_known(member.0) && holds_blocks(member)))
}

fn file(text: &str) -> Result<Members<'_>, SyntaxError> {
    // serde_json's own message may quote a value.
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| SyntaxError { line: error.line().max(1), message: "not a valid JSON object".into() })
}

fn members(json: &RawValue) -> Members<'_> {
    serde_json::from_str(json.get()).unwrap_or_default()
}

/// The elements of an array, or else the value alone.
fn items(json: &RawValue) -> Vec<&RawValue> {
    serde_json::from_str(json.get()).unwrap_or_else(|_| vec![json])
}

fn place(json: &RawValue, reader: &Reader) -> Range<usize> {
    let start = json.get().as_ptr().addr().saturating_sub(reader.text.as_ptr().addr());
    start..start + json.get().len()
}

fn check_depth(json: &RawValue, depth: usize, reader: &Reader) -> Result<(), SyntaxError> {
    if depth > DEEPEST {
        return Err(SyntaxError::at(reader.text, place(json, reader).start, format!("nested over {DEEPEST} deep")));
    }
    Ok(())
}

/// How many labels a block of this name has inside a block of kind `parent`; none if it is an attribute.
fn label_count(parent: &str, name: &str) -> Option<usize> {
    match (parent, name) {
        ("", "resource" | "data" | "ephemeral" | "action") | ("check", "data") => Some(2),
        ("", "module" | "variable" | "output" | "provider" | "check") => Some(1),
        ("", _) | ("dynamic", "content") | ("lifecycle", "precondition" | "postcondition" | "action_trigger") => {
            Some(0)
        }
        ("resource", "provisioner") | ("resource" | "data" | "ephemeral" | "content", "dynamic") => Some(1),
        ("resource" | "data" | "ephemeral", "lifecycle") | ("resource" | "provisioner", "connection") => Some(0),
        _ => None,
    }
}

fn body(members: Members, kind: &str, labels: &[Str], depth: usize, reader: &mut Reader) -> Result<Body, SyntaxError> {
    let (mut body, mut nested) = (Body::default(), Vec::new());
    for (name, json) in members.into_iter().filter(|(name, _)| name != "//") {
        if let Some(count) = label_count(kind, &name) {
            nested.extend(labelled(json, count).into_iter().map(|(labels, json)| (Str::from(&name), labels, json)));
        } else {
            reader.keywords = holds_keywords(kind, &name);
            body.attributes.push((name.as_str().into(), argument(json, Strings::of(kind, &name), depth, reader)?));
        }
    }
    body.blocks = reader.binding(iterator(kind, labels, &body), |reader| {
        let block = |(kind, labels, json): (Str, Vec<Str>, &RawValue)| {
            check_depth(json, depth, reader)?;
            let body = self::body(self::members(json), &kind, &labels, depth + 1, reader)?;
            Ok(Block { kind, labels, body, span: reader.span(Some(place(json, reader))) })
        };
        nested.into_iter().map(block).collect::<Result<_, _>>()
    })?;
    Ok(body)
}

/// The bodies under `count` levels of labels. Any level may be an array of objects.
fn labelled(json: &RawValue, count: usize) -> Vec<(Vec<Str>, &RawValue)> {
    let mut found = vec![(Vec::new(), json)];
    for _ in 0..count {
        let deeper = found.iter().flat_map(|(labels, json)| {
            let members = items(json).into_iter().flat_map(members);
            members.map(|(label, inner)| ([labels.as_slice(), &[label.into()]].concat(), inner))
        });
        found = deeper.collect();
    }
    found.iter().flat_map(|(labels, json)| items(json).into_iter().map(|each| (labels.clone(), each))).collect()
}

/// What the strings of an attribute hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strings {
    Literal,
    Template,
    Expression,
}

impl Strings {
    fn of(block: &str, attribute: &str) -> Strings {
        match (block, attribute) {
            ("variable", "type")
            | ("lifecycle", "replace_triggered_by")
            | ("moved" | "removed" | "import", "from" | "to") => Strings::Expression,
            ("variable", _) | ("output", "description") => Strings::Literal,
            _ => Strings::Template,
        }
    }
}

fn argument(json: &RawValue, strings: Strings, depth: usize, reader: &mut Reader) -> Result<Argument, SyntaxError> {
    Ok(Argument { expr: expr(json, strings, depth, reader)?, span: Some(reader.span(Some(place(json, reader)))) })
}

fn expr(json: &RawValue, strings: Strings, depth: usize, reader: &mut Reader) -> Result<Expr, SyntaxError> {
    check_depth(json, depth, reader)?;
    let place = place(json, reader);
    let kind = match json.get() {
        "null" => ExprKind::Literal(Value::Null),
        truth @ ("true" | "false") => ExprKind::Literal(Value::Bool(truth == "true")),
        quoted if quoted.starts_with('"') => {
            let text: String = serde_json::from_str(quoted).unwrap_or_default();
            string(&text, place.start + 1..place.end - 1, strings, reader)?
        }
        list if list.starts_with('[') => {
            let items: Vec<&RawValue> = serde_json::from_str(list).unwrap_or_default();
            ExprKind::Tuple(
                items.into_iter().map(|item| expr(item, strings, depth + 1, reader)).collect::<Result<_, _>>()?,
            )
        }
        object if object.starts_with('{') => {
            let member = |(key, value): (String, _)| {
                let key = string(&key, place.start..place.start, strings, reader)?.into();
                Ok((key, expr(value, strings, depth + 1, reader)?))
            };
            ExprKind::Object(members(json).into_iter().map(member).collect::<Result<_, _>>()?)
        }
        digits => reader.literal(Value::Number(digits.into()), Some(place.clone())),
    };
    Ok(reader.spanned(kind, Some(place)))
}

fn string(text: &str, place: Range<usize>, strings: Strings, reader: &mut Reader) -> Result<ExprKind, SyntaxError> {
    if strings == Strings::Literal || (strings == Strings::Template && !text.contains('{')) {
        return Ok(reader.literal(text.into(), Some(place)));
    }
    let mut inner = reader.for_string(text, place.clone());
    let read = match strings {
        Strings::Expression => hcl_edit::parser::parse_expr(text).map(|parsed| inner.expr(&parsed)),
        _ => hcl_edit::parser::parse_template(text).map(|parsed| inner.template(&parsed, Quoting::Heredoc, None)),
    };
    read.map(|expr| expr.kind).map_err(|error| SyntaxError::at(reader.text, place.start, error.message()))
}
