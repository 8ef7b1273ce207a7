//! What the page says about itself and its input: refusals, progress, banners and warnings.

use whyplan_model::counted;
use whyplan_protocol::{Overview, Remedy, Stage};
use yew::prelude::*;

use super::icon::{self, icon, icon_button};
use super::parts::{button, list_of, prose, tone};
use crate::state::{Alert, Event};
use crate::viewer::Viewer;

const MOST_WARNINGS: usize = 100;

pub fn alert(viewer: &Viewer, alert: &Alert) -> Html {
    let (tone, role) = if alert.is_refusal { ("danger", "alert") } else { ("note", "status") };
    html! {
        <div class="toast" data-tone={tone} {role}>
            { alert.is_refusal.then(|| icon(icon::WARNING)) }
            <p>
                { prose(&alert.text) }
                // The user's own link, never one from a plan.
                if let Some(link) = &alert.link {
                    <a href={link.url.clone()} target="_blank" rel="noreferrer noopener">{ &link.url }</a>
                }
                if !alert.remedies.is_empty() {
                    <span class="remedies">{ for alert.remedies.iter().map(|it| remedy(viewer, it)) }</span>
                }
            </p>
            { icon_button(icon::CLOSE, "Dismiss", viewer.on(Event::DismissAlert)) }
        </div>
    }
}

pub fn remedy(viewer: &Viewer, remedy: &Remedy) -> Html {
    let (loader, chosen) = (viewer.loader.clone(), remedy.clone());
    button("button small", remedy.label(), Callback::from(move |_| loader.apply(chosen.clone())))
}

pub fn progress(viewer: &Viewer, stage: Stage) -> Html {
    let (loader, label) = (viewer.loader.clone(), stage.label());
    html! {
        <div class="toast loading" role="status">
            <p>{ label }{ "…" }<progress max="100" value={stage.percent().to_string()} aria-label={label} /></p>
            { button("button", "Cancel", Callback::from(move |_| loader.cancel())) }
        </div>
    }
}

pub fn link_notes(viewer: &Viewer, notes: &[String]) -> Html {
    html! {
        if !notes.is_empty() {
            <div class="banner" data-tone="note">
                <p>{ notes.join(" ") }</p>
                { icon_button(icon::CLOSE, "Dismiss", viewer.on(Event::DismissNotes)) }
            </div>
        }
    }
}

pub fn banners(overview: &Overview) -> Html {
    let banners = overview.banners.iter().map(|banner| {
        html! {
            <div class="banner" data-tone={tone(banner.tone)}>
                { icon(icon::WARNING) }
                <p>{ prose(&banner.text) }</p>
            </div>
        }
    });
    let warnings = match overview.warnings.as_slice() {
        [] => None,
        [only] => Some(html! { <p>{ prose(only) }</p> }),
        all => Some(html! {
            <details>
                <summary>{ counted(all.len(), "warning") }{ " about the files" }</summary>
                { list_of("list", all.iter().take(MOST_WARNINGS).map(prose).collect(), all.len().saturating_sub(MOST_WARNINGS)) }
            </details>
        }),
    };
    html! {
        <>
            { for banners }
            if let Some(warnings) = warnings {
                <div class="banner" data-tone="warning">{ icon(icon::WARNING) }{ warnings }</div>
            }
        </>
    }
}
