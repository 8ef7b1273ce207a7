//! "What if" and "without": a switch, and under it the answer.

use web_sys::Element;
use whyplan_protocol::{Fate, Question, ResourceId, Response, Supposition, Touched, WhatIf, Without};
use yew::prelude::*;

use crate::state::{Event, Probe};
use crate::ui::parts::{capped, paragraph, place_link, prose, resource_link, resource_list, tally, toggle, unanswered};
use crate::ui::trial::try_button;
use crate::viewer::{Answer, Viewer, use_answer, use_viewer};

pub fn probe_toggle(viewer: &Viewer, label: &'static str, probe: Probe, active: Option<Probe>) -> Html {
    let is_on = active == Some(probe);
    html! {
        <div class="probe">
            { toggle("switch", label.into(), is_on, viewer.on(Event::Toggle(probe))) }
            if is_on { <Outcome {probe} /> }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct OutcomeProps {
    probe: Probe,
}

#[component]
fn Outcome(props: &OutcomeProps) -> Html {
    let viewer = use_viewer();
    let answer = use_answer(Some(match props.probe {
        Probe::WhatIf(id) => Question::WhatIf(id),
        Probe::Without(switch) => Question::Without(vec![switch]),
    }));
    let node = use_node_ref();
    use_effect_with((node.clone(), answer.is_some()), |(node, _)| node.cast().iter().for_each(scroll_to));
    let body = match answer.as_ref().map(Answer::response) {
        Some(Response::WhatIf(it)) if let Probe::WhatIf(id) = props.probe => what_if(&viewer, it, id),
        Some(Response::Without(it)) => without(&viewer, it),
        _ => unanswered(answer.as_ref()),
    };
    html! { <div ref={node} class="outcome" aria-live="polite">{ body }</div> }
}

/// Shows as much of the answer as fits, and keeps its switch in sight.
fn scroll_to(outcome: &Element) {
    let Ok(Some(panel)) = outcome.closest(".panel") else { return };
    let (inner, outer) = (outcome.get_bounding_client_rect(), panel.get_bounding_client_rect());
    let hidden = (inner.bottom() - outer.bottom() + 12.0).min(inner.top() - outer.top() - 72.0);
    panel.set_scroll_top(panel.scroll_top() + hidden.max(0.0) as i32);
}

fn what_if(viewer: &Viewer, what_if: &WhatIf, id: ResourceId) -> Html {
    let touched = |touched: &Touched| {
        html! {
            <>
                { resource_link(viewer, &touched.resource) }
                <p class="muted">
                    { prose(&touched.how) }
                    { " " }
                    { touched.place.as_ref().map(|it| place_link(viewer, it)) }
                </p>
            </>
        }
    };
    html! {
        <>
            { paragraph("verdict", &what_if.summary) }
            if what_if.can_try && !viewer.is_trying {
                <div class="actions">{ try_button(viewer, "Show that plan", Supposition::Replace(id)) }</div>
            }
            { for what_if.caveats.iter().map(|caveat| paragraph("inferred", caveat)) }
            { capped("entries", &what_if.touched, &touched) }
        </>
    }
}

fn without(viewer: &Viewer, without: &Without) -> Html {
    let fates = [("Go", &without.gone), ("Turn into updates", &without.updated), ("Stay", &without.stays)];
    let fate = |(label, fate): (&str, &Fate)| {
        html! {
            <details class="fate" open={fate.resources.total() <= 6}>
                <summary><strong>{ label }</strong>{ tally(&fate.tally) }</summary>
                { resource_list(viewer, &fate.resources) }
            </details>
        }
    };
    html! {
        <>
            { paragraph("verdict", &without.summary) }
            { for fates.into_iter().filter(|(_, it)| it.resources.total() > 0).map(fate) }
        </>
    }
}
