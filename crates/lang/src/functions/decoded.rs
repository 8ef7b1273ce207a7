//! A data file as an expression with places, so that each of its values is traced to its own line.

use whyplan_model::{DocumentId, Expr, ExprKind, Span, Value};

use super::yaml_reader;
use crate::constant;

pub(crate) fn is_decoder(function: &str) -> bool {
    matches!(function, "yamldecode" | "jsondecode" | "csvdecode")
}

/// An expression with the value that `function` makes of the text. None if that fails, or if no places can be told.
pub fn decoded_file(function: &str, document: DocumentId, text: &str) -> Option<Expr> {
    let call =
        |name: &str, argument: Expr| ExprKind::Call { name: name.into(), arguments: vec![argument], spread: false };
    let value = || constant(&call(function, ExprKind::Literal(text.into()).into()).into());
    match function {
        "csvdecode" => Some(call("tolist", rows(&value()?, document, text)?).into()),
        // JSON is YAML too, but for a few rare spellings.
        "jsondecode" => yaml_reader::parse(text, Some(document)).ok().filter(|it| constant(it) == value()),
        _ => yaml_reader::parse(text, Some(document)).ok(),
    }
}

/// Only where each record has a line of its own, and no field holds a comma.
fn rows(value: &Value, document: DocumentId, text: &str) -> Option<Expr> {
    let Value::List(rows) = value else { return None };
    let span = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Some(Span { document, start, end: start + part.len() })
    };
    let lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
    let (header, lines) = lines.split_first().filter(|(_, lines)| lines.len() == rows.len() && !rows.is_empty())?;
    let row = |(row, line): (&Value, &&str)| {
        let member = |(name, field): (&str, &str)| {
            let name = name.trim_matches('"');
            let value = Some(row.attribute(name)).filter(|it| it.as_str() == Some(field.trim_matches('"')))?;
            let value = Expr { kind: ExprKind::Literal(value.clone()), span: span(field) };
            Some((ExprKind::Literal(name.into()).into(), value))
        };
        let members = header.split(',').zip(line.split(',')).map(member).collect::<Option<_>>()?;
        // With its line end, the row of a table with one column has another place than its field.
        Some(Expr {
            kind: ExprKind::Object(members),
            span: span(line).map(|it| Span { end: (it.end + 1).min(text.len()), ..it }),
        })
    };
    Some(Expr { kind: ExprKind::Tuple(rows.iter().zip(lines).map(row).collect::<Option<_>>()?), span: span(text) })
}
