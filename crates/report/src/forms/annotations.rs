//! Each finding and cause on the line that brings it about: as GitHub's workflow commands, and as SARIF.

use serde_json::{Value, json};
use whyplan_findings::RULES;
use whyplan_model::{DocumentKind, InstanceId, Prose, Span, prose};
use whyplan_protocol::{Action, Tone};

use super::inert;
use crate::{Analysis, Explained};

/// The path in the repository of a file, given its name in the report.
pub type Locate<'a> = &'a dyn Fn(&str) -> String;

const CAUSE: (&str, &str) = ("cause", "An edit or event, and the changes that follow from it.");
const PLAN: (&str, &str) = ("plan", "The plan failed, is not whole, or was not read in full.");
const MOST_ADDRESSES: usize = 20;
const SARIF_SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// The limit of code scanning.
const LONGEST_DESCRIPTION: usize = 1024;

struct Annotation {
    rule: &'static str,
    tone: Tone,
    title: Prose,
    /// The title, without the name of its plan.
    subject: Prose,
    message: Prose,
    /// The plan's own file, if there is no line.
    file: String,
    region: Option<Region>,
    addresses: Vec<String>,
    accepted: Option<Prose>,
}

/// Lines and columns count from 1. The last column is the one after the region.
#[derive(Clone, Copy)]
struct Region {
    lines: (usize, usize),
    columns: (usize, usize),
}

pub fn github(analysis: &Analysis, locate: Locate) -> String {
    let data = |text: &str| inert(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |each: Annotation| {
        let level = ["error", "warning", "notice"][each.tone as usize];
        let place = each.region.map(|Region { lines: (first, last), .. }| {
            format!("file={},line={first},endLine={last},", property(&each.file))
        });
        let title = property(&each.title.to_string());
        format!("::{level} {}title={title}::{}\n", place.unwrap_or_default(), data(&each.message.to_string()))
    };
    annotations(analysis, locate).into_iter().map(command).collect()
}

/// SARIF 2.1.0.
pub fn sarif(analysis: &Analysis, locate: Locate) -> String {
    let own =
        RULES.iter().map(|rule| (rule.name, rule.summary, format!("It fires when {}", rule.fires_when), rule.remedy));
    let rules = own.chain([CAUSE, PLAN].map(|(name, summary)| (name, summary, summary.to_owned(), summary)));
    let rules = rules.map(|(id, summary, full, help)| {
        let full: String = full.chars().take(LONGEST_DESCRIPTION).collect();
        json!({
            "id": id,
            "shortDescription": {"text": summary},
            "fullDescription": {"text": full},
            "help": {"text": help, "markdown": help},
        })
    });
    let driver = json!({"name": "whyplan", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()});
    let results: Vec<_> = annotations(analysis, locate).into_iter().map(result).collect();
    let run = json!({"tool": {"driver": driver}, "columnKind": "utf16CodeUnits", "results": results});
    format!("{}\n", json!({"$schema": SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn result(each: Annotation) -> Value {
    // Brackets would make a link, and braces a placeholder.
    let plain = |prose: &Prose| {
        let text = inert(&prose.to_string()).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
        text.replace('{', "{{").replace('}', "}}")
    };
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte);
    let encoded = |byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let Region { lines, columns } = each.region.unwrap_or(Region { lines: (1, 1), columns: (1, 1) });
    // Without the line, so that an alert stays the same one when its block moves.
    let subject = if each.addresses.is_empty() { each.title.to_string() } else { each.addresses.join(" ") };
    let [fingerprint, ..] = whyplan_model::digests::common(&format!("{} {} {subject}", each.rule, each.file));
    let resources: Vec<_> =
        each.addresses.iter().map(|it| json!({"fullyQualifiedName": inert(it), "kind": "resource"})).collect();
    let suppressions: Vec<_> =
        each.accepted.iter().map(|how| json!({"kind": "external", "justification": inert(&how.to_string())})).collect();
    let level = ["error", "warning", "note"][each.tone as usize];
    json!({
        "ruleId": each.rule,
        "level": level,
        "message": {"text": plain(&prose![each.title, ". ", each.message])},
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": each.file.bytes().map(encoded).collect::<String>()},
                "region": {"startLine": lines.0, "startColumn": columns.0, "endLine": lines.1, "endColumn": columns.1},
            },
            "logicalLocations": resources,
        }],
        "partialFingerprints": {"primaryLocationLineHash": format!("{fingerprint}:1")},
        "suppressions": suppressions,
    })
}

/// The worst first, since GitHub shows only so many.
fn annotations(analysis: &Analysis, locate: Locate) -> Vec<Annotation> {
    let mut all: Vec<_> = analysis.plans().flat_map(|it| it.annotations(locate)).collect();
    whyplan_sort::Sort::order_by_key(&mut all[..], |each| each.tone);
    // An edit of a shared module gets one annotation, however many units it reaches.
    let place = |each: &Annotation| {
        Some((each.rule, each.file.clone(), each.region?.lines, each.subject.clone(), each.accepted.is_some()))
    };
    let mut counts = rustc_hash::FxHashMap::<_, usize>::default();
    all.iter().filter_map(place).for_each(|place| *counts.entry(place).or_default() += 1);
    all.retain_mut(|each| match place(each).map(|place| counts.remove(&place)) {
        Some(Some(count @ 2..)) => {
            each.message.push(format!(" The same holds in {}.", whyplan_model::counted(count - 1, "more plan")));
            true
        }
        count => count != Some(None),
    });
    all
}

impl Explained<'_> {
    fn annotations(self, locate: Locate) -> Vec<Annotation> {
        let overview = self.overview_without_plans();
        let which = if self.bundle().plans.len() > 1 { format!("{}: ", self.name()) } else { String::new() };
        let annotation = |rule, tone, title: Prose, message, span: Option<Span>, about: &[InstanceId]| {
            let place = span.and_then(|span| self.source_lines(span));
            let mut addresses: Vec<_> =
                about.iter().take(MOST_ADDRESSES).map(|&id| self.plan[id].address.to_string()).collect();
            addresses.dedup();
            Annotation {
                rule,
                tone,
                title: prose![which.as_str(), title.clone()],
                subject: title,
                message,
                file: locate(&place.as_ref().map_or_else(|| self.given().name(), |(name, _)| name.clone())),
                region: place.map(|(_, region)| region),
                addresses,
                accepted: None,
            }
        };
        let mut all = Vec::new();
        for banner in overview.banners {
            all.push(annotation(PLAN.0, banner.tone, "About the plan".into(), banner.text, None, &[]));
        }
        for warning in overview.warnings.into_iter().filter(|_| self.index == 0) {
            all.push(annotation(PLAN.0, Tone::Warning, "About the input".into(), warning, None, &[]));
        }
        for (error, (_, about)) in overview.errors.into_iter().zip(self.errors()) {
            let detail = error.detail.split_whitespace().collect::<Vec<_>>().join(" ");
            let message = if detail.is_empty() { error.summary.clone() } else { detail };
            all.push(annotation(PLAN.0, Tone::Danger, error.summary.into(), message.into(), None, about));
        }
        for told in overview.findings {
            let finding = &self.analysis.findings()[told.id];
            let accepted = self.analysis.accepted(told.id).cloned();
            let last = accepted.clone().unwrap_or(told.fix.advice);
            let (message, span) = (prose![told.message, " ", last], self.finding_span(finding));
            let found = annotation(finding.rule.name(), told.tone, told.title, message, span, &finding.subjects);
            all.push(Annotation { accepted, ..found });
        }
        for (told, cause) in overview.causes.items.into_iter().zip(&self.explanation.causes) {
            let span =
                self.edit_span(cause).filter(|&span| cause.outside.is_none() && self.source_lines(span).is_some());
            let subject = match (&told.outside, span, cause.evidence) {
                (Some(reason), ..) => {
                    prose![whyplan_protocol::words::NOT_FROM_THIS_CHANGE, " (", reason.clone(), "). It "]
                }
                (_, None, _) => "This ".into(),
                (.., whyplan_explain::Proof::Inferred) => "This line probably ".into(),
                _ => "This line ".into(),
            };
            let sharing = told.sharing.map(|sharing| prose![" ", sharing]).unwrap_or_default();
            let destroys = told.tally.iter().any(|(action, _)| matches!(action, Action::Delete | Action::Replace));
            let tone = if destroys { Tone::Warning } else { Tone::Note };
            all.push(annotation(
                CAUSE.0,
                tone,
                told.title,
                prose![subject, told.effect, ".", sharing],
                span,
                &cause.roots,
            ));
        }
        all
    }

    /// The masked name of a source file, and where a span is in it.
    fn source_lines(self, span: Span) -> Option<(String, Region)> {
        let document = self.bundle().documents.get(span.document).filter(|it| it.kind == DocumentKind::Source)?;
        let lines = (document.line_of(span.start), document.line_of(span.end.saturating_sub(1).max(span.start)));
        let column = |line: usize, at: usize| {
            let before = document.line_range(line).and_then(|it| document.text.get(it.start..at.min(it.end)));
            before.map_or(1, |text| text.encode_utf16().count() + 1)
        };
        let columns = (column(lines.0, span.start), column(lines.1, span.end));
        Some((self.secrets().mask(&document.name).into_owned(), Region { lines, columns }))
    }
}
