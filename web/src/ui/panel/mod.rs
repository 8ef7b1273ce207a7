//! The right panel, about whatever is selected.

pub mod cause;
mod chain;
mod diff;
mod finding;
mod focus;
mod inspector;
mod preview;
mod probe;

pub use focus::return_focus;
use whyplan_protocol::Overview;
use yew::prelude::*;

pub use self::diff::Reveal;
use self::inspector::InspectorView;
use super::icon::{self, icon_button};
use crate::state::{Event, Probe, Subject};
use crate::viewer::Viewer;

pub fn panel(viewer: &Viewer, overview: &Overview, subject: Subject, probe: Option<Probe>) -> Html {
    let body = match subject {
        Subject::Resource(id) => Some(html! { <InspectorView {id} {probe} /> }),
        Subject::Cause(id) => {
            overview.causes.items.iter().find(|it| it.id == id).map(|it| cause::page(viewer, it, probe))
        }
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
        let stage = gloo::utils::document().query_selector(".stage").ok().flatten();
        let show = move || stage.iter().for_each(|stage| stage.scroll_into_view());
        show();
        // Closing it gives the focus back, which would scroll away from the view.
        move || _ = gloo::timers::callback::Timeout::new(0, show).forget()
    });
    html! {
        <section ref={node} class="panel" aria-label="Inspector" tabindex="-1">
            { icon_button(icon::CLOSE, "Close the inspector", props.close.clone()) }
            { props.body.clone() }
        </section>
    }
}
