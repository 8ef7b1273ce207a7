//! Findings with their fixes, and errors.

use whyplan_protocol::{Finding, PlanError, Stop, Supposition};
use yew::prelude::*;

use crate::state::{Event, Subject};
use crate::ui::copy::copy_button;
use crate::ui::parts::{button, code, list_of, paragraph, place_link, prose, resource_list, section, tone};
use crate::ui::trial::try_button;
use crate::viewer::Viewer;

pub fn page(viewer: &Viewer, finding: &Finding) -> Html {
    html! {
        <>
            <span class="tally">
                <span class="pill" data-tone={tone(finding.tone)}>{ &finding.rule }</span>
                <span class="pill">{ &finding.confidence }</span>
            </span>
            <h2>{ prose(&finding.title) }</h2>
            { paragraph("", &finding.message) }
            { super::cause::edit(viewer, finding.place.as_slice(), &[]) }
            if !finding.path.is_empty() { { section("Path", path(viewer, &finding.path)) } }
            { section("Fix", fix(viewer, finding)) }
            if !finding.evidence.is_empty() {
                { section("Evidence", list_of("bullets", finding.evidence.iter().map(prose).collect(), 0)) }
            }
            if finding.resources.total() > 0 { { section("Resources", resource_list(viewer, &finding.resources)) } }
            <div class="actions">{ copy_button("Copy as a reply", "Copy as a reply in Markdown", &finding.reply) }</div>
        </>
    }
}

/// How an error comes about, from its cause on.
fn path(viewer: &Viewer, stops: &[Stop]) -> Html {
    let stop = |(position, stop): (usize, &Stop)| {
        html! {
            <li data-tone={if stop.is_fix { "warning" } else { "note" }}>
                <span class="step-number">{ position + 1 }</span>
                <p class="sentence">
                    { code(&stop.name) }{ " " }{ prose(&stop.text) }{ " " }
                    { stop.place.as_ref().map(|place| place_link(viewer, place)) }
                    if stop.is_fix { { " " }<span class="pill" data-tone="warning">{ "Fix here" }</span> }
                </p>
            </li>
        }
    };
    html! { <ol class="chain path">{ for stops.iter().enumerate().map(stop) }</ol> }
}

/// Under a resource that it is about.
pub fn brief(viewer: &Viewer, finding: &Finding) -> Html {
    let title = html! { <strong data-tone={tone(finding.tone)}>{ prose(&finding.title) }</strong> };
    html! {
        <div class="finding">
            { button("tile", title, viewer.on(Event::Select(Subject::Finding(finding.id)))) }
            { fix(viewer, finding) }
        </div>
    }
}

fn fix(viewer: &Viewer, Finding { id, fix, .. }: &Finding) -> Html {
    html! {
        <>
            { paragraph("", &fix.advice) }
            if let Some(code) = fix.patch.as_ref().or(fix.code.as_ref()) {
                <pre class="block fix" tabindex="0">{ for code.lines().filter(|line| !is_header(line)).map(patch_line) }</pre>
                <div class="actions">
                    if let Some(patch) = &fix.patch {
                        if fix.can_try { { try_button(viewer, "Try this fix", Supposition::Fix(*id)) } }
                        { copy_button("Copy as a patch", "Copy as a patch for git apply", patch) }
                    } else {
                        { copy_button("Copy the fix", "Copy the fix", code) }
                    }
                </div>
            }
        </>
    }
}

fn is_header(line: &str) -> bool {
    line.starts_with("--- a/") || line.starts_with("@@ ")
}

fn patch_line(line: &str) -> Html {
    let line = line.strip_prefix("+++ b/").unwrap_or(line);
    let sign = line.get(..1).filter(|sign| matches!(*sign, "+" | "-")).map(str::to_owned);
    html! { <span data-sign={sign}>{ line }{ "\n" }</span> }
}

pub fn error_page(viewer: &Viewer, error: &PlanError) -> Html {
    html! {
        <>
            <span class="pill" data-tone="danger">{ "Error" }</span>
            <h2>{ &error.summary }</h2>
            { error_detail(viewer, error) }
            if error.resources.total() > 0 { { section("Resources", resource_list(viewer, &error.resources)) } }
        </>
    }
}

pub fn error_brief(viewer: &Viewer, error: &PlanError) -> Html {
    html! {
        <div class="finding">
            <p class="verdict" data-tone="danger">{ &error.summary }</p>
            { error_detail(viewer, error) }
        </div>
    }
}

fn error_detail(viewer: &Viewer, error: &PlanError) -> Html {
    html! {
        <>
            if !error.detail.is_empty() { <pre class="block">{ &error.detail }</pre> }
            { error.place.as_ref().map(|place| place_link(viewer, place)) }
        </>
    }
}
