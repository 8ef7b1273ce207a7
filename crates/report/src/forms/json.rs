//! The JSON report. Its fields are promises: docs/report.md lists them.

use std::io;

use serde::Serialize;
use serde_json::ser::Formatter;
use whyplan_explain::{Edge, Foresight};
use whyplan_findings::Finding;
use whyplan_model::{Action, Address, Instance, InstanceId, Path};

use super::inert::is_active;
use super::json_causes::{self, CauseReport, IdleEditReport};
use super::json_errors::{self, ErrorReport, StopReport};
use super::json_unknowns::{self, UnknownReport};
use crate::{Analysis, Explained, names};

/// Serializes as the report.
#[derive(Serialize)]
pub struct Report<'a> {
    format_version: u32,
    plans: Vec<PlanReport<'a>>,
    findings: Vec<FindingReport<'a>>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct PlanReport<'a> {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    predicted: bool,
    headline: String,
    summary: Summary,
    causes: Vec<CauseReport<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    idle_edits: Vec<IdleEditReport>,
    changes: Vec<ChangeReport<'a>>,
    edges: Vec<EdgeReport<'a>>,
    errors: Vec<ErrorReport<'a>>,
    outputs: Vec<OutputReport<'a>>,
    drift: Vec<DriftReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    later: Option<LaterReport<'a>>,
}

#[derive(Serialize)]
struct LaterReport<'a> {
    after: Vec<String>,
    changes: Vec<ChangeReport<'a>>,
    errors: Vec<ErrorReport<'a>>,
    causes: Vec<CauseReport<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    inferred: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
}

#[derive(Serialize)]
struct OutputReport<'a> {
    name: &'a str,
    action: &'static str,
    roots: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<String>,
}

#[derive(Serialize)]
struct DriftReport<'a> {
    address: &'a str,
    action: &'static str,
    attributes: Vec<String>,
}

#[derive(Serialize)]
struct Summary {
    add: usize,
    change: usize,
    destroy: usize,
    resources: usize,
}

#[derive(Serialize)]
struct ChangeReport<'a> {
    address: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deposed: bool,
    action: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    could_be: Vec<&'static str>,
    forces_replacement: Vec<String>,
    roots: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknowns: Vec<UnknownReport>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    changes_nothing: bool,
}

#[derive(Serialize)]
struct EdgeReport<'a> {
    from: &'a str,
    from_attribute: String,
    to: &'a str,
    to_attribute: String,
    kind: &'static str,
    evidence: &'static str,
}

#[derive(Serialize)]
struct FindingReport<'a> {
    rule: &'static str,
    plan: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    later: bool,
    severity: &'static str,
    certainty: &'static str,
    addresses: Vec<&'a str>,
    message: String,
    fix: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    after_fix: Option<whyplan_model::Counts>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    path: Vec<StopReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<String>,
}

pub fn report(analysis: &Analysis) -> Report<'_> {
    let findings = analysis.findings().iter().enumerate();
    let about_plans = analysis.plans().flat_map(Explained::banners).map(|banner| banner.text.to_string());
    Report {
        format_version: 1,
        plans: analysis.given_plans().map(plan_report).collect(),
        findings: findings
            .filter_map(|(id, finding)| Some(finding_report(analysis.plan(finding.plan)?, id, finding)))
            .collect(),
        warnings: analysis.bundle().warnings.iter().map(ToString::to_string).chain(about_plans).collect(),
    }
}

pub fn json(analysis: &Analysis) -> String {
    let mut bytes = Vec::new();
    // Neither can fail: memory takes any write, and every key is a string.
    let _ = report(analysis).serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Inert));
    bytes.push(b'\n');
    String::from_utf8(bytes).unwrap_or_default()
}

fn plan_report(it: Explained<'_>) -> PlanReport<'_> {
    let counts = it.plan.counts();
    let resources = it.resource_count();
    PlanReport {
        name: it.name(),
        unit: it.plan.unit.as_ref().map(|_| it.unit_name()),
        predicted: it.plan.predicted,
        headline: it.headline().to_string(),
        summary: Summary { add: counts.add, change: counts.change, destroy: counts.destroy, resources },
        causes: cause_reports(it),
        idle_edits: it.explanation.idle_edits.iter().map(|edit| json_causes::idle_edit(it, edit)).collect(),
        changes: change_reports(it),
        edges: it.explanation.edges.iter().map(|edge| edge_report(it, edge)).collect(),
        errors: json_errors::errors(it),
        outputs: output_reports(it),
        drift: drift_reports(it),
        later: it
            .plan
            .unit
            .as_ref()
            .filter(|_| it.plan.capabilities().lists_unchanged)
            .map(|_| later_report(it.later().unwrap_or(it))),
    }
}

fn later_report(it: Explained<'_>) -> LaterReport<'_> {
    LaterReport {
        after: it.plan.upstream.iter().filter_map(|&at| it.analysis.plan(at)).map(Explained::unit_name).collect(),
        changes: change_reports(it),
        errors: json_errors::errors(it),
        causes: cause_reports(it),
        inferred: it.plan.later.is_some_and(|later| later.is_inferred),
        incomplete: !it.plan.unchecked.is_empty(),
    }
}

fn cause_reports(it: Explained<'_>) -> Vec<CauseReport<'_>> {
    it.explanation.causes.iter().map(|each| json_causes::cause(it, each)).collect()
}

fn change_reports(it: Explained<'_>) -> Vec<ChangeReport<'_>> {
    let listed = it.plan.all().filter(|(_, instance)| names::is_listed(instance) || !instance.could_be.is_empty());
    let foresight = json_unknowns::foresee(it);
    listed.map(|(id, instance)| change_report(it, &foresight, id, instance)).collect()
}

fn output_reports(it: Explained<'_>) -> Vec<OutputReport<'_>> {
    let changing =
        it.plan.outputs.iter().zip(&it.explanation.outputs).filter(|(output, _)| output.action != Action::NoOp);
    let reports = changing.map(|(output, story)| OutputReport {
        name: &output.name,
        action: output.action.name(),
        roots: addresses(it, &story.roots),
        change: Some(it.output_change(output)).filter(|change| !change.is_empty()),
    });
    reports.collect()
}

fn drift_reports(it: Explained<'_>) -> Vec<DriftReport<'_>> {
    let reports = it.real_drift().map(|(drift, paths)| DriftReport {
        address: drift.address.as_str(),
        action: if drift.deleted { Action::Delete } else { Action::Update }.name(),
        attributes: paths.iter().map(|path| it.secrets().path(path)).collect(),
    });
    reports.collect()
}

fn change_report<'a>(
    it: Explained<'a>,
    foresight: &Foresight,
    id: InstanceId,
    instance: &'a Instance,
) -> ChangeReport<'a> {
    let story = it.explanation.story(id);
    ChangeReport {
        address: instance.address.as_str(),
        deposed: instance.deposed.is_some(),
        action: instance.action.name(),
        could_be: instance.could_be.iter().map(|action| action.name()).collect(),
        forces_replacement: story.forces.iter().map(|path| it.secrets().path(path)).collect(),
        roots: addresses(it, &story.roots),
        unknowns: json_unknowns::unknowns(it, foresight, id),
        changes_nothing: story.changes_nothing,
    }
}

fn edge_report<'a>(it: Explained<'a>, edge: &Edge) -> EdgeReport<'a> {
    let attribute = |path: &Path| it.secrets().path(path);
    EdgeReport {
        from: it.plan[edge.from].address.as_str(),
        from_attribute: attribute(&edge.from_path),
        to: it.plan[edge.to].address.as_str(),
        to_attribute: attribute(&edge.to_path),
        kind: edge.kind.name(),
        evidence: edge.evidence.name(),
    }
}

fn finding_report<'a>(it: Explained<'a>, id: usize, finding: &'a Finding) -> FindingReport<'a> {
    let advice = finding.fix.advice.to_string();
    FindingReport {
        rule: finding.rule.name(),
        plan: it.given().index,
        later: it.plan.later.is_some(),
        severity: finding.severity.name(),
        certainty: finding.certainty.name(),
        addresses: addresses(it, &finding.subjects)
            .into_iter()
            .chain(finding.blocks.iter().map(String::as_str))
            .collect(),
        message: finding.message.to_string(),
        fix: finding.fix.hcl.iter().fold(advice, |advice, hcl| format!("{advice}\n\n{hcl}")),
        after_fix: finding.after_fix,
        path: json_errors::path(it, &finding.path),
        accepted: it.analysis.accepted(id).map(ToString::to_string),
    }
}

fn addresses<'a>(it: Explained<'a>, ids: &[InstanceId]) -> Vec<&'a str> {
    ids.iter().map(|&id| Address::as_str(&it.plan[id].address)).collect()
}

/// Compact JSON that also escapes what would act on a terminal, where JSON itself allows it raw.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.is_ascii() {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|each| match is_active(each) {
            true => each.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}")),
            false => write!(out, "{each}"),
        })
    }
}
