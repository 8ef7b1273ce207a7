//! What an error's words say: its kind, and the instances that it names.

use rustc_hash::FxHashSet;
use whyplan_model::{Address, DiagnosticKind, Path, Reference, Secret, Value};

use crate::address::{is_typical, take_address};
use crate::diff::take_string;

pub fn interpret(summary: &str, detail: &str) -> (DiagnosticKind, Vec<Address>) {
    let words = [summary, detail].join(" ");
    if let Some((_, members)) = summary.split_once("Cycle:") {
        return (DiagnosticKind::Cycle, cycle_members(if members.trim().is_empty() { detail } else { members }));
    }
    let after =
        |start: &str| words.split_once(start).and_then(|(_, rest)| take_address(rest)).map(|(address, _)| address);
    let leading = || {
        take_address(summary)
            .filter(|(address, rest)| is_typical(address) && rest.starts_with(": "))
            .map(|(address, _)| address)
    };
    let (kind, address) = if words.contains("lifecycle.prevent_destroy") {
        (DiagnosticKind::PreventDestroy, after("Resource ").or_else(|| after("Resource instance ")))
    } else if let Some(address) = after("When expanding the plan for ") {
        (inconsistency(&words).unwrap_or(DiagnosticKind::Other), Some(address))
    } else {
        (DiagnosticKind::Other, after("When applying changes to "))
    };
    (kind, address.or_else(leading).into_iter().collect())
}

/// The resources among `a.b (destroy), module.c.var.d (expand), provider["e"]`, each once.
fn cycle_members(list: &str) -> Vec<Address> {
    let starts = list.match_indices(' ').map(|(position, _)| &list[position + 1..]);
    let mut seen = FxHashSet::default();
    let members = [list].into_iter().chain(starts).filter_map(|rest| Some(take_address(rest)?.0));
    members.filter(|address| is_typical(address) && seen.insert(address.clone())).collect()
}

/// Reads `an invalid new value for .a["b"]: was cty.StringVal("1"), but now cty.StringVal("2")`.
fn inconsistency(words: &str) -> Option<DiagnosticKind> {
    let (path, rest) = words.split_once("invalid new value for ")?.1.split_once(": ")?;
    let path = Reference::parse(&format!("var.resource{path}"))
        .map_or_else(|| leading_attribute(path), |reference| reference.path);
    let (planned, actual) = match rest.strip_prefix("was ").and_then(|values| values.split_once(", but now ")) {
        Some((planned, actual)) => (go_value(planned), go_value(actual)),
        None if rest.starts_with("inconsistent values for sensitive") => {
            (Value::Secret(Secret::Withheld(0)), Value::Secret(Secret::Withheld(1)))
        }
        None => (Value::Null, Value::Null),
    };
    Some(DiagnosticKind::InconsistentPlan { path, planned, actual })
}

/// For a path that goes through a set, whose elements are spelt out in Go.
fn leading_attribute(path: &str) -> Path {
    Path::attribute(path.trim_start_matches('.').split(['.', '[']).next().unwrap_or_default())
}

/// Reads a value as Go prints it. One that is not a string, a number or a boolean stays text.
fn go_value(text: &str) -> Value {
    let (constructor, argument) = text.split_once('(').unwrap_or((text, ""));
    let number = || argument.split(')').next().unwrap_or_default().trim_matches('"');
    match constructor {
        "cty.StringVal" => take_string(argument).map_or(Value::Null, |(string, _)| Value::String(string)),
        "cty.NumberIntVal" | "cty.NumberFloatVal" | "cty.MustParseNumberVal" => Value::Number(number().into()),
        "cty.NullVal" => Value::Null,
        "cty.UnknownVal" => Value::Unknown,
        _ if text.starts_with("cty.True") => Value::Bool(true),
        _ if text.starts_with("cty.False") => Value::Bool(false),
        _ if text.starts_with("null") || text.starts_with("absent") => Value::Null,
        _ if text.starts_with("unknown") => Value::Unknown,
        _ => text.split(". ").next().unwrap_or(text).trim_end_matches('.').into(),
    }
}
