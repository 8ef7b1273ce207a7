//! Errors as every medium tells them: the reason first, with Terraform's place and values, and each told once.

use rustc_hash::FxHashMap;
use whyplan_model::{Diagnostic, InstanceId};
use whyplan_protocol::PlanError;

use crate::{Explained, names};

const MOST_RESOURCES: usize = 20;
const LONGEST_ERROR: usize = 4000;
const LONGEST_LEAD: usize = 200;
const MOST_QUOTED: usize = 8;

/// What the clouds' libraries put between their account of the request and the service's own code and reason.
const BEFORE_REASON: [&str; 5] = ["api error ", "googleapi: ", "with error: ", " Code=", "ERROR CODE: "];

impl Explained<'_> {
    /// Those that say the same share the first one's entry.
    pub(crate) fn distinct_errors(self) -> Vec<PlanError> {
        let (mut groups, mut positions) = (Vec::<(_, _, Vec<InstanceId>)>::new(), FxHashMap::default());
        for (id, (error, subjects)) in self.errors().enumerate() {
            let site = error.site.as_ref().filter(|_| subjects.is_empty());
            let at = *positions.entry((with_reason_first(&error.summary), &error.detail, site)).or_insert(groups.len());
            groups.extend((at == groups.len()).then(|| (id, error, Vec::new())));
            groups[at].2.extend(subjects);
        }
        groups.into_iter().map(|(id, error, subjects)| self.error(id, error, &subjects)).collect()
    }

    pub(crate) fn error(self, id: usize, error: &Diagnostic, subjects: &[InstanceId]) -> PlanError {
        let shown = |text| names::shortened(&self.secrets().mask(text), LONGEST_ERROR).into_owned();
        let (whole, detail) = (shown(&error.summary), shown(&error.detail));
        let mut summary = with_reason_first(&whole);
        if summary.len() > LONGEST_LEAD {
            summary = format!("{}…", &summary[..summary.floor_char_boundary(LONGEST_LEAD)]);
        }
        let site = error.site.as_ref().map(|site| format!("{}:{}", self.secrets().mask(&site.file), site.line));
        let at = site.clone().unwrap_or_default();
        let parts =
            [Some(whole).filter(|whole| whole.replace("googleapi: ", "") != summary), site].into_iter().flatten();
        let parts: Vec<_> = parts.chain(self.quoted(error)).chain([detail]).filter(|it| !it.is_empty()).collect();
        PlanError {
            id,
            summary,
            at,
            detail: parts.join("\n"),
            resources: self.resources(subjects.iter().copied(), MOST_RESOURCES),
            place: self.place(error.span),
        }
    }

    /// The source lines that Terraform printed and its notes on their values, masked as the paste is.
    fn quoted(self, error: &Diagnostic) -> impl Iterator<Item = String> {
        let lines =
            error.span.filter(|_| error.site.is_some()).into_iter().flat_map(|span| self.analysis.lines_at(span));
        let (mut is_after_source, mut is_framed, hides_values) = (false, false, self.secrets().hides_all_values());
        let quoted = lines.filter_map(move |line| {
            let whole: String = line.pieces.iter().map(|piece| piece.text.as_str()).collect();
            let text = whole.split_once('│').map_or(&*whole, |(_, inside)| inside).trim();
            let source =
                text.split_once(':').filter(|(number, _)| number.parse::<usize>().is_ok()).map(|(_, it)| it.trim());
            // A note has a bar of its own, inside that of the frame.
            is_framed |= source.is_some() && whole.trim_start().starts_with('│');
            let note = if is_framed { text } else { whole.trim_start() }.strip_prefix('│');
            is_after_source |= source.is_some();
            // The head of a block says no more than the address.
            let text =
                source.filter(|it| !it.ends_with("\" {")).or(note.filter(|_| is_after_source && source.is_none()))?;
            // A line alone does not tell what its literals are for, and a note may be about a secret.
            Some(format!(
                "  {}",
                if source.is_some() || hides_values { without_strings(text) } else { text.trim().into() }
            ))
        });
        quoted.take(MOST_QUOTED)
    }
}

fn without_strings(line: &str) -> String {
    let parts = line.trim().replace("\\\"", "");
    parts.split('"').enumerate().map(|(at, part)| if at % 2 == 0 { part } else { "…" }).collect::<Vec<_>>().join("\"")
}

/// `creating EC2 Instance: VcpuLimitExceeded: You have…`, without the account of the request between the two.
fn with_reason_first(summary: &str) -> String {
    // The older AWS library ends with the request's id, which would tell like errors apart.
    let summary =
        summary.split_once(" status code: ").filter(|it| it.1.contains("request id")).map_or(summary, |it| it.0);
    let after_marker = BEFORE_REASON.iter().filter_map(|marker| Some(summary.find(marker)? + marker.len())).min();
    let after_request = || summary.find("RequestID: ").and_then(|at| Some(at + summary[at..].find(", ")? + 2));
    match (after_marker.or_else(after_request), summary.find(": ")) {
        (Some(reason), Some(step)) if step < reason && reason < summary.len() => {
            format!("{}: {}", whole_step(&summary[..step]), without_azure_labels(&summary[reason..]))
        }
        _ => summary.into(),
    }
}

/// `"Busy" Message="Try later."` reads as `Busy: Try later.`
fn without_azure_labels(reason: &str) -> String {
    let parts = reason.strip_prefix('"').and_then(|rest| rest.split_once("\" Message=\""));
    parts.map_or(reason.into(), |(code, message)| format!("{code}: {}", message.strip_suffix('"').unwrap_or(message)))
}

/// Azure names the object in brackets, with colons of its own.
fn whole_step(step: &str) -> &str {
    step.split_once(" (").filter(|(_, rest)| !rest.contains(')')).map_or(step, |(before, _)| before)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_quoted_line_keeps_its_shape_and_no_literal() {
        assert_eq!(super::without_strings(r#" value = ["hunter\"2", var.a["b"]]"#), r#"value = ["…", var.a["…"]]"#);
    }

    #[test]
    fn the_reason_follows_the_step() {
        let cases = [
            (
                "creating Queue: operation error SQS: CreateQueue, https response error StatusCode: 400, RequestID: 1-2, api error Nope: no",
                "creating Queue: Nope: no",
            ),
            (
                "creating Role (a): operation error IAM: CreateRole, RequestID: 1-2, MalformedPolicyDocument: bad",
                "creating Role (a): MalformedPolicyDocument: bad",
            ),
            ("creating Disk: Failure: StatusCode=409 -- Original Error: Code=\"Busy\"", "creating Disk: \"Busy\""),
            ("creating Disk: StatusCode=409 -- Error: Code=\"Busy\" Message=\"Wait.\"", "creating Disk: Busy: Wait."),
            ("creating Disk: Full: no room status code: 400, request id: 1-2", "creating Disk: Full: no room"),
            ("Invalid index", "Invalid index"),
        ];
        cases.into_iter().for_each(|(summary, lead)| assert_eq!(super::with_reason_first(summary), lead));
    }
}
