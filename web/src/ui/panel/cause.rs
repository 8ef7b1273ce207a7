//! One cause: the edit and how sure it is, what it leads to, and what would be left without it.

use whyplan_protocol::{Cause, Place, Supposition, Switch, Tally, TextLine, words};
use yew::prelude::*;

use super::chain::hop;
use super::diff::text_line;
use super::probe::probe_toggle;
use crate::state::{Event, Probe};
use crate::ui::parts::{button, code, paragraph, place_link, prose, resource_link, section, tally};
use crate::ui::trial::{ValueForm, try_button};
use crate::viewer::Viewer;

pub fn page(viewer: &Viewer, cause: &Cause, probe: Option<Probe>) -> Html {
    let start = cause.root.as_ref().map_or_else(|| code(&cause.subject), |root| resource_link(viewer, root));
    let places = if cause.places.is_empty() { cause.place.as_slice() } else { &cause.places };
    let evidence = html! {
        <>
            { paragraph("", &cause.grounds) }
            if !cause.rivals.is_empty() {
                <p class="rivals muted">{ "These would fit as well:" }</p>
                <ul class="route">{ for cause.rivals.iter().map(|it| hop(viewer, it)) }</ul>
            }
        </>
    };
    let effects = html! {
        <>
            if cause.shared.is_empty() {
                { tally(&cause.tally) }
            } else {
                { counts("Alone", &cause.alone) }
                { counts("Shared", &cause.shared) }
            }
            <div class="actions">{ button("button small", "List them in the table", viewer.on(Event::List(cause.id))) }</div>
        </>
    };
    let without = probe_toggle(viewer, "Without this cause", Probe::Without(Switch::Cause(cause.id)), probe);
    let edit_further = html! {
        if let Some(written) = cause.written.clone().filter(|_| !viewer.is_trying) {
            <div class="actions">{ try_button(viewer, "Put the old value back, and edit", Supposition::TakeBack(cause.id)) }</div>
            <ValueForm key={cause.id} cause={cause.id} {written} />
        }
    };
    html! {
        <>
            <span class="tally">
                <span class="pill">{ "Cause " }{ cause.id + 1 }</span>
                { certainty(cause) }
                if cause.outside.is_some() { <span class="pill">{ words::NOT_FROM_THIS_CHANGE }</span> }
            </span>
            <h2>{ prose(&cause.title) }</h2>
            { paragraph("", &cause.detail) }
            if !places.is_empty() || !cause.edit.is_empty() { { section("The edit", edit(viewer, places, &cause.edit)) } }
            { section(words::EVIDENCE, evidence) }
            { section("Starts at", start) }
            { section("Leads to", effects) }
            { section("Try it", html! { <>{ without }{ edit_further }</> }) }
        </>
    }
}

fn certainty(cause: &Cause) -> Html {
    let tone = if cause.evidence == "inferred" { "warning" } else { "note" };
    html! { <span class="pill" data-tone={tone}>{ &cause.evidence }</span> }
}

/// Its lines before and after, and the way to each place where it is written.
pub fn edit(viewer: &Viewer, places: &[Place], lines: &[TextLine]) -> Html {
    html! {
        <>
            if !lines.is_empty() { <div class="block edited">{ for lines.iter().map(text_line) }</div> }
            if !places.is_empty() {
                <p class="written muted">{ "Written at" }{ for places.iter().map(|it| html! { <>{ " " }{ place_link(viewer, it) }</> }) }</p>
            }
        </>
    }
}

fn counts(label: &'static str, counts: &Tally) -> Html {
    html! {
        <p class="counts">
            <span class="muted">{ label }</span>
            if counts.is_empty() { <span class="muted">{ "nothing" }</span> } else { { tally(counts) } }
        </p>
    }
}
