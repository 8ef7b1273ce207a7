//! Causes, and the edits that change nothing, in the JSON report.

use serde::Serialize;
use whyplan_explain::{Cause, IdleEdit, Outside};
use whyplan_model::{InstanceId, Span};

use crate::Explained;

#[derive(Serialize)]
pub struct CauseReport<'a> {
    title: String,
    roots: Vec<&'a str>,
    changes: usize,
    names: Vec<String>,
    at: Vec<Line>,
    evidence: &'static str,
    addresses: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_from_this_change: Option<&'static str>,
}

#[derive(Serialize)]
pub struct IdleEditReport {
    title: String,
    names: Vec<String>,
    at: Vec<Line>,
}

#[derive(Serialize, PartialEq)]
struct Line {
    file: String,
    line: usize,
}

pub fn cause<'a>(it: Explained<'a>, cause: &Cause) -> CauseReport<'a> {
    let addresses = |ids: &[InstanceId]| ids.iter().map(|&id| it.plan[id].address.as_str()).collect();
    CauseReport {
        title: cause.title.to_string(),
        roots: addresses(&cause.roots),
        changes: cause.changes.len(),
        names: masked(it, &cause.names),
        at: lines(it, &cause.at),
        evidence: cause.evidence.name(),
        addresses: addresses(&cause.changes),
        not_from_this_change: cause.outside.map(|reason| match reason {
            Outside::Drift => "drift",
            Outside::Lookup => "lookup",
            Outside::ProviderUpgrade => "provider-upgrade",
            Outside::Unapplied => "unapplied",
            Outside::Behind => "behind",
            Outside::Run => "run",
        }),
    }
}

pub fn idle_edit(it: Explained, edit: &IdleEdit) -> IdleEditReport {
    IdleEditReport {
        title: edit.title.to_string(),
        names: masked(it, std::slice::from_ref(&edit.name)),
        at: lines(it, &edit.at),
    }
}

fn masked(it: Explained, names: &[String]) -> Vec<String> {
    names.iter().map(|name| it.secrets().mask(name).into_owned()).collect()
}

fn lines(it: Explained, spans: &[Span]) -> Vec<Line> {
    let line = |span: &Span| {
        let document = it.bundle().documents.get(span.document)?;
        Some(Line { file: it.secrets().mask(&document.name).into_owned(), line: document.line_of(span.start) })
    };
    let mut lines: Vec<_> = spans.iter().filter_map(line).collect();
    lines.dedup();
    lines
}
