//! What an error's words say: its kind, and the instances that it names.

use rustc_hash::FxHashSet;
use whyplan_model::{Address, DiagnosticKind, Path, Value};

use super::mismatch::{Mismatch, attribute_path};
use super::{Location, refusals};
use crate::address::{is_typical, take_address};
use crate::diff::take_string;

type Meaning = (DiagnosticKind, Option<Address>);

pub fn interpret(summary: &str, detail: &str, location: &Location) -> (DiagnosticKind, Vec<Address>) {
    let words = [summary, detail].join(" ");
    if let Some((_, members)) = words.split_once("Cycle:").filter(|(before, _)| !before.ends_with(char::is_alphabetic))
    {
        return (DiagnosticKind::Cycle, cycle_members(members));
    }
    let (kind, address) = (prevent_destroy(&words))
        .or_else(|| inconsistent_plan(&words))
        .or_else(|| inconsistent_result(&words))
        .or_else(|| left_unknown(&words))
        .or_else(|| provider_removed(&words))
        .or_else(|| Some((unknown_expansion(&words, location).or_else(|| file_changed(&words))?, None)))
        .unwrap_or_else(|| (refusals::classify(&words), None));
    let leading = || {
        take_address(summary)
            .filter(|(address, rest)| is_typical(address) && rest.starts_with(": "))
            .map(|(address, _)| address)
    };
    let misplanned = || Some(Address::parse_prefix(after(&words, "planned an invalid value for ")?)?.0);
    (kind, address.or_else(leading).or_else(misplanned).into_iter().collect())
}

fn after<'w>(words: &'w str, start: &str) -> Option<&'w str> {
    words.split_once(start).map(|(_, rest)| rest)
}

fn address_after(words: &str, start: &str) -> Option<Address> {
    take_address(after(words, start)?).map(|(address, _)| address)
}

/// The resources among `a.b (destroy), module.c.var.d (expand), provider["e"]`, each once.
fn cycle_members(list: &str) -> Vec<Address> {
    let starts = list.match_indices(' ').map(|(position, _)| &list[position + 1..]);
    let mut seen = FxHashSet::default();
    let members = [list].into_iter().chain(starts).filter_map(|rest| Some(take_address(rest)?.0));
    members.filter(|address| is_typical(address) && seen.insert(address.clone())).collect()
}

fn prevent_destroy(words: &str) -> Option<Meaning> {
    let address = || address_after(words, "Resource ").or_else(|| address_after(words, "Resource instance "));
    words.contains("lifecycle.prevent_destroy").then(|| (DiagnosticKind::PreventDestroy, address()))
}

fn inconsistent_plan(words: &str) -> Option<Meaning> {
    let address = address_after(words, "When expanding the plan for ")?;
    let kind = match after(words, "invalid new value for ").and_then(Mismatch::parse) {
        Some(Mismatch { path, planned, actual }) => DiagnosticKind::InconsistentPlan { path, planned, actual },
        None => DiagnosticKind::Other,
    };
    Some((kind, Some(address)))
}

fn inconsistent_result(words: &str) -> Option<Meaning> {
    let address = address_after(words, "When applying changes to ")?;
    let difference = after(words, "unexpected new value")
        .map(|rest| rest.trim_start_matches(" for ").trim_start_matches([':', ' ']));
    let kind = match difference.and_then(Mismatch::parse) {
        Some(Mismatch { path, planned, actual }) => DiagnosticKind::InconsistentResult { path, planned, actual },
        None if words.contains("was present, but now absent") => {
            DiagnosticKind::InconsistentResult { path: Path::default(), planned: Value::Null, actual: Value::Null }
        }
        None => DiagnosticKind::Other,
    };
    Some((kind, Some(address)))
}

/// Reads `the provider still indicated an unknown value for a.b.c.`
fn left_unknown(words: &str) -> Option<Meaning> {
    let (address, rest) = Address::parse_prefix(after(words, "still indicated an unknown value for ")?)?;
    let path = attribute_path(rest.split(' ').next()?.trim_end_matches('.'));
    let kind = DiagnosticKind::InconsistentResult { path, planned: Value::Unknown, actual: Value::Unknown };
    Some((kind, Some(address)))
}

fn provider_removed(words: &str) -> Option<Meaning> {
    let (provider, _) = (after(words, "original provider configuration at ")
        .and_then(|it| it.split_once(" is required")))
    .or_else(|| after(words, "configuration for ")?.split_once(" is not present; a provider configuration"))?;
    let kind = DiagnosticKind::ProviderRemoved { provider: provider.replace([' ', '\\'], "") };
    Some((kind, address_after(words, "To work with ")))
}

fn unknown_expansion(words: &str, location: &Location) -> Option<DiagnosticKind> {
    let is_count =
        ["\"count\" value depends on", "value of 'count' cannot be computed"].iter().any(|it| words.contains(it));
    let is_for_each =
        ["\"for_each\" value depends on", "\"for_each\" set includes values", "\"for_each\" map includes keys"]
            .iter()
            .any(|it| words.contains(it));
    let called_unknown =
        |name: &str| location.notes.iter().any(|it| it.starts_with(name) && it.contains("only after apply"));
    // A copy may end before the paragraph that gives the reason.
    let is_titled =
        |title| words.trim_end().ends_with(title) && location.names().iter().any(|name| called_unknown(name));
    let is_count = is_count || is_titled("Invalid count argument");
    if !(is_count || is_for_each || is_titled("Invalid for_each argument")) {
        return None;
    }
    let mut reads = location.names();
    if reads.iter().any(|name| called_unknown(name)) {
        reads.retain(|name| called_unknown(name));
    }
    let is_set_of_list = matches!(&reads[..], [name] if {
        let is_sized = |note: &String| note.starts_with(name.as_str()) && note.contains(" with ") && !note.contains("set of");
        location.code.ends_with(&format!("= toset({name})")) && location.notes.iter().any(is_sized)
    });
    Some(DiagnosticKind::UnknownExpansion { is_count, reads, is_set_of_list })
}

/// Reads `Call to function "filemd5" failed: function returned an inconsistent result.`
fn file_changed(words: &str) -> Option<DiagnosticKind> {
    let (function, rest) = take_string(after(words, "Call to function ")?)?;
    (function.contains("file") && rest.contains("returned an inconsistent result"))
        .then_some(DiagnosticKind::FileChanged { function })
}
