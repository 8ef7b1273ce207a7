//! Why an instance changes, step by step from the root.

use whyplan_protocol::{Hop, Inspector, Step, Switch};
use yew::prelude::*;

use super::probe::probe_toggle;
use crate::state::{Event, Probe, Subject};
use crate::ui::parts::{code, paragraph, place_link, prose};
use crate::ui::summary::would_help;
use crate::viewer::Viewer;

pub fn chain(viewer: &Viewer, inspector: &Inspector, probe: Option<Probe>) -> Html {
    html! {
        <>
            <ol class="chain">{ for inspector.chain.iter().map(|it| step(viewer, it, probe)) }</ol>
            { for inspector.doubts.iter().map(would_help) }
        </>
    }
}

fn step(viewer: &Viewer, step: &Step, probe: Option<Probe>) -> Html {
    let (select, label) =
        (viewer.on(Event::Select(Subject::Resource(step.resource))), format!("Go to step {}", step.number));
    html! {
        <li data-kind={step.link.map(|link| link.kind.name())}>
            <button type="button" class="step-number" aria-label={label.clone()} title={label} onclick={select}>
                { step.number }
            </button>
            <p class="sentence">{ prose(&step.text) }{ " " }{ step.place.as_ref().map(|it| place_link(viewer, it)) }</p>
            if !step.route.is_empty() {
                <ul class="route" aria-label="Passes through">{ for step.route.iter().map(|it| hop(viewer, it)) }</ul>
            }
            if let Some(grounds) = &step.inferred {
                { paragraph("inferred", grounds) }
            }
            { step.link.map(|link| probe_toggle(viewer, "Without this link", Probe::Without(Switch::Link(link.id)), probe)) }
        </li>
    }
}

pub fn hop(viewer: &Viewer, hop: &Hop) -> Html {
    html! { <li>{ code(&hop.name) }{ " " }{ hop.place.as_ref().map(|it| place_link(viewer, it)) }</li> }
}
