//! The left panel: the answer first, then the causes, findings and the rest.

use whyplan_model::counted;
use whyplan_protocol::{
    Capped, Cause, Drift, Finding, IdleEdit, Output, Overview, PlanError, PlanTab, Prose, Relocation, Tally, Tone,
    number, words,
};
use yew::prelude::*;

use super::icon::{self, icon};
use super::intake::Picker;
use super::panel::cause::edit;
use super::parts::{
    button, capped, code, list_of, paragraph, prose, resource_link, resource_list, symbol, tally, toggle, tone,
};
use crate::state::{Event, Spot, Subject};
use crate::viewer::Viewer;

/// How many more tiles each request shows.
const STEP: usize = 50;

pub fn summary(viewer: &Viewer, overview: &Overview, spot: Spot) -> Html {
    let tile = |subject, content| {
        let is_chosen = spot.subject == Some(subject);
        toggle("tile", content, is_chosen, viewer.on(if is_chosen { Event::Deselect } else { Event::Select(subject) }))
    };
    let errors = overview.errors.iter().map(|it| tile(Subject::Error(it.id), error(it)));
    let causes = |are_outside: bool| {
        let chosen = overview.causes.items.iter().filter(|it| it.outside.is_some() == are_outside);
        chosen.map(|it| tile(Subject::Cause(it.id), cause(it))).collect::<Vec<_>>()
    };
    let findings = |are_dangers: bool| {
        let chosen = overview.findings.iter().filter(|it| (it.tone == Tone::Danger) == are_dangers);
        chosen.map(|it| tile(Subject::Finding(it.id), finding(it))).collect::<Vec<_>>()
    };
    let most_causes: usize = if overview.findings.iter().any(|it| it.tone != Tone::Danger) { 3 } else { 6 };
    html! {
        <section class="summary" aria-label="Summary">
            { plans(viewer, overview) }
            <h1>
                if overview.is_clear { <span class="clear" data-tone="good">{ icon(icon::CHECK) }</span> }
                { prose(&overview.headline) }
            </h1>
            if let Some(verdict) = &overview.verdict {
                <p class="verdict" data-tone={tone(verdict.tone)}>{ prose(&verdict.text) }</p>
            }
            if overview.lacks_plan {
                <div class="actions">{ button("button primary", "Add a plan", Picker::Add.show()) }</div>
            }
            <Tiles title={words::ERRORS} tiles={errors.collect::<Vec<_>>()} more=0 />
            <Tiles title="Dangers" tiles={findings(true)} more=0 at_first=3 />
            <Tiles title={words::CAUSES} tiles={causes(false)} more={overview.causes.more} at_first={most_causes} />
            { for overview.minor.iter().map(|line| paragraph("minor muted", line)) }
            <Tiles title={words::NOT_FROM_THIS_CHANGE} tiles={causes(true)} more=0 at_first=3 />
            <Tiles title={words::FINDINGS} tiles={findings(false)} more=0 />
            { overview.would_help.as_ref().map(would_help) }
            { folded(words::IDLE_EDITS, &overview.idle_edits, &|it| idle_edit(viewer, it)) }
            { folded(words::OUTPUTS, &overview.outputs, &|it| output(viewer, it)) }
            { folded(words::DRIFT, &overview.drift, &|it| drift(viewer, it)) }
            { folded(words::RELOCATIONS, &overview.relocations, &|it| relocation(viewer, it)) }
        </section>
    }
}

/// What the input cannot settle, with the way to add what would.
pub fn would_help(text: &Prose) -> Html {
    html! {
        <div class="callout" data-tone="note">
            <div>{ paragraph("", text) }{ button("button small", "Add files", Picker::Add.show()) }</div>
        </div>
    }
}

fn plans(viewer: &Viewer, overview: &Overview) -> Html {
    let draw = |(position, plan): (usize, &PlanTab)| {
        let content = html! { <><span class="name">{ &plan.name }</span>{ tally(&plan.tally) }{ troubles(plan) }</> };
        toggle("tile plan", content, position == overview.plan, viewer.on(Event::ShowPlan(position)))
    };
    let is_last = |(_, plan): &(usize, &PlanTab)| overview.has_units && plan.tally.is_empty() && plan.errors == 0;
    let (last, first): (Vec<_>, Vec<_>) = overview.plans.iter().enumerate().partition(is_last);
    html! {
        if overview.plans.len() > 1 {
            <nav class="plans" aria-label="Plans">{ for first.into_iter().chain(last).map(draw) }</nav>
        }
    }
}

fn troubles(plan: &PlanTab) -> Html {
    let counts = [(plan.errors, "error", "danger"), (plan.findings, "finding", plan.worst.map_or("note", tone))];
    let draw = |(count, noun, tone): (usize, &str, &'static str)| {
        html! { <span class="flag" data-tone={tone}>{ counted(count, noun) }</span> }
    };
    html! { <span class="tally troubles">{ for counts.into_iter().filter(|(count, ..)| *count > 0).map(draw) }</span> }
}

#[derive(PartialEq, Properties)]
struct TilesProps {
    title: &'static str,
    tiles: Vec<Html>,
    /// How many the worker left out.
    more: usize,
    #[prop_or(6)]
    at_first: usize,
}

/// Starts short, so that one long list does not bury the next.
#[component]
fn Tiles(TilesProps { title, tiles, more, at_first }: &TilesProps) -> Html {
    let limit = use_state(|| *at_first);
    let (shown, hidden) = tiles.split_at(tiles.len().min(*limit));
    let show_more = Callback::from(move |_| limit.set(*limit + STEP));
    html! {
        if !tiles.is_empty() {
            <section class="section">
                <h2>{ *title }<span class="count">{ number(tiles.len() + more) }</span></h2>
                { list_of("tiles", shown.to_vec(), if hidden.is_empty() { *more } else { 0 }) }
                if !hidden.is_empty() {
                    { button("button small", format!("Show {} more", number(hidden.len().min(STEP))), show_more) }
                }
            </section>
        }
    }
}

fn cause(cause: &Cause) -> Html {
    let total = |tally: &Tally| tally.iter().map(|&(_, count)| count).sum::<usize>();
    let shared = total(&cause.shared);
    html! {
        <>
            <strong><span class="rank">{ "#" }{ cause.id + 1 }</span>{ prose(&cause.title) }</strong>
            <span class="subject">
                if let Some(reason) = &cause.outside {
                    { prose(reason) }
                } else {
                    { code(cause.places.first().map_or(&cause.subject, |place| &place.label)) }
                    { " · " }
                    { &cause.evidence }
                }
            </span>
            { tally(&cause.tally) }
            if shared > 0 { <span class="subject">{ format!("{} alone, {} shared", number(total(&cause.alone)), number(shared)) }</span> }
        </>
    }
}

fn finding(finding: &Finding) -> Html {
    html! {
        <>
            <strong data-tone={tone(finding.tone)}>{ prose(&finding.title) }</strong>
            <span class="subject">{ &finding.rule }{ " · " }{ &finding.confidence }</span>
        </>
    }
}

fn error(error: &PlanError) -> Html {
    html! {
        <>
            <strong class="clamped" data-tone="danger">{ &error.summary }</strong>
            if let Some(first) = error.resources.items.first() { <span class="subject">{ code(&first.address) }</span> }
        </>
    }
}

fn folded<T>(title: &'static str, list: &Capped<T>, draw: &dyn Fn(&T) -> Html) -> Html {
    html! {
        if list.total() > 0 {
            <details class="section" open={list.total() <= 3}>
                <summary><h2>{ title }<span class="count">{ number(list.total()) }</span></h2></summary>
                { capped("entries", list, draw) }
            </details>
        }
    }
}

fn output(viewer: &Viewer, output: &Output) -> Html {
    html! {
        <>
            <div class="resource">{ symbol(output.action, output.action.symbol()) }{ code(&output.name) }</div>
            <p class="subject"><code>{ &output.change }</code></p>
            if output.sources.items.is_empty() {
                { paragraph("muted", &output.why) }
            } else {
                <p class="muted">{ if output.inferred { "It probably reads:" } else { "It reads:" } }</p>
                { resource_list(viewer, &output.sources) }
            }
        </>
    }
}

fn idle_edit(viewer: &Viewer, idle: &IdleEdit) -> Html {
    html! { <>{ paragraph("", &idle.title) }{ edit(viewer, idle.place.as_slice(), &idle.edit) }</> }
}

fn drift(viewer: &Viewer, drift: &Drift) -> Html {
    let name = drift.resource.as_ref().map_or_else(|| code(&drift.address), |it| resource_link(viewer, it));
    html! { <>{ name }{ paragraph("muted", &drift.what) }</> }
}

fn relocation(viewer: &Viewer, relocation: &Relocation) -> Html {
    html! { <>{ resource_link(viewer, &relocation.resource) }{ paragraph("muted", &relocation.what) }</> }
}
