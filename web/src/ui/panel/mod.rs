//! The right panel, about whatever is selected.

mod chain;
mod diff;
mod finding;
mod focus;
mod inspector;
mod probe;

use whyplan_protocol::{Cause, Overview, Switch};
use yew::prelude::*;

use self::inspector::InspectorView;
use self::probe::probe_toggle;
use super::icon::{self, icon_button};
use super::parts::{button, code, paragraph, place_link, prose, resource_link, section, tally};
use crate::state::{Event, Probe, Subject};
use crate::viewer::Viewer;

pub fn panel(viewer: &Viewer, overview: &Overview, subject: Subject, probe: Option<Probe>) -> Html {
    let body = match subject {
        Subject::Resource(id) => Some(html! { <InspectorView {id} {probe} /> }),
        Subject::Cause(id) => overview.causes.items.iter().find(|it| it.id == id).map(|it| cause(viewer, it, probe)),
        Subject::Finding(id) => overview.findings.iter().find(|it| it.id == id).map(|it| finding::page(viewer, it)),
        Subject::Error(id) => overview.errors.iter().find(|it| it.id == id).map(|it| finding::error_page(viewer, it)),
    };
    html! { <Frame {subject} close={viewer.on(Event::Deselect)} body={body.unwrap_or_default()} /> }
}

#[derive(PartialEq, Properties)]
struct FrameProps {
    subject: Subject,
    close: Callback<MouseEvent>,
    body: Html,
}

#[component]
fn Frame(props: &FrameProps) -> Html {
    let node = focus::use_panel_focus(props.subject);
    // On a phone the panel covers half of the screen, and the other half should show the view. Elsewhere nothing scrolls.
    use_effect_with((), |()| {
        if let Ok(Some(stage)) = gloo::utils::document().query_selector(".stage") {
            stage.scroll_into_view();
        }
    });
    html! {
        <section ref={node} class="panel" aria-label="Inspector" tabindex="-1">
            { icon_button(icon::CLOSE, "Close the inspector", props.close.clone()) }
            { props.body.clone() }
        </section>
    }
}

fn cause(viewer: &Viewer, cause: &Cause, probe: Option<Probe>) -> Html {
    let start = cause.root.as_ref().map_or_else(|| code(&cause.subject), |root| resource_link(viewer, root));
    let edit =
        cause.place.as_ref().map(|it| html! { <p class="muted">{ "Written at " }{ place_link(viewer, it) }</p> });
    let effects = html! {
        <>
            { tally(&cause.tally) }
            <div class="actions">
                { button("button small", "List them in the table", viewer.on(Event::List(cause.id))) }
            </div>
        </>
    };
    let without = probe_toggle(viewer, "Without this cause", Probe::Without(Switch::Cause(cause.id)), probe);
    html! {
        <>
            <span class="pill">{ "Cause " }{ cause.id + 1 }</span>
            <h2>{ prose(&cause.title) }</h2>
            { paragraph("", &cause.detail) }
            { section("Starts at", html! { <>{ start }{ edit }</> }) }
            { section("Leads to", effects) }
            { section("Try it", without) }
        </>
    }
}
