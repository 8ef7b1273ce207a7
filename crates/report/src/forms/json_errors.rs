//! Errors and their paths, as the JSON report has them.

use serde::Serialize;
use whyplan_findings::Stop;
use whyplan_model::{Address, Span};

use crate::Explained;

#[derive(Serialize)]
pub struct ErrorReport<'a> {
    summary: String,
    detail: String,
    addresses: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Line>,
    /// Positions in the report's findings.
    findings: Vec<usize>,
}

#[derive(Serialize)]
pub struct StopReport {
    name: String,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Line>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    fix: bool,
}

#[derive(Serialize)]
struct Line {
    file: String,
    line: usize,
}

pub fn errors(it: Explained<'_>) -> Vec<ErrorReport<'_>> {
    let mut explained_by = vec![Vec::new(); it.plan.errors.len()];
    for (id, finding) in it.findings() {
        finding.errors.iter().for_each(|&error| explained_by[error].push(id));
    }
    let masked = |text| it.secrets().mask(text).into_owned();
    let reports = it.plan.errors.iter().zip(explained_by).map(|(error, findings)| {
        let block = error.site.iter().map(|site| site.block.as_str()).filter(|block| !block.is_empty());
        let addresses = error.addresses.iter().map(Address::as_str);
        ErrorReport {
            summary: masked(&error.summary),
            detail: masked(&error.detail),
            addresses: addresses.chain(block.filter(|_| error.addresses.is_empty())).collect(),
            at: error.site.as_ref().map(|site| Line { file: masked(&site.file), line: site.line }),
            findings,
        }
    });
    reports.collect()
}

pub fn path(it: Explained, stops: &[Stop]) -> Vec<StopReport> {
    let line = |span: Span| {
        let document = it.bundle().documents.get(span.document)?;
        Some(Line { file: it.secrets().mask(&document.name).into_owned(), line: document.line_of(span.start) })
    };
    let report = |stop: &Stop| StopReport {
        name: stop.name.clone(),
        text: stop.text.to_string(),
        at: stop.span.and_then(line),
        fix: stop.is_fix,
    };
    stops.iter().map(report).collect()
}
