//! The Share menu, and the preview of a redacted plan.

use wasm_bindgen_futures::spawn_local;
use whyplan_model::counted;
use whyplan_protocol::{Export, Format, Picture, Question, Response};
use yew::prelude::*;

use super::copy::{Copied, CopyButton};
use super::header::menu_item;
use super::parts::{button, paragraph, unanswered};
use crate::browser::output;
use crate::state::{Dialog, Event};
use crate::viewer::{Answer, Viewer, use_answer, use_viewer};

const FORMATS: [(Format, &str, &str); 5] = [
    (Format::Markdown, "Markdown", "For a pull request or an issue"),
    (Format::Svg, "SVG", "The graph on the screen"),
    (Format::Mermaid, "Mermaid", "The graph, as text"),
    (Format::Text, "Text", "The tree of causes"),
    (Format::Json, "JSON", "The report, for scripts"),
];

const PREVIEW_CHARS: usize = 20_000;

pub fn share_items(viewer: &Viewer, on_screen: Option<Picture>) -> Html {
    let row = |(format, title, hint): (Format, &str, &str)| {
        let question = Question::Export(format, on_screen.clone());
        let hint = if format == Format::Svg && on_screen.is_none() { "The overview of causes" } else { hint };
        html! {
            <div class="menu-item">
                <span><strong>{ title }</strong><small>{ hint }</small></span>
                <CopyButton label="Copy" name={format!("Copy {title}")} what={Copied::Answer(question.clone())} />
                <button
                    type="button"
                    class="button small closes"
                    aria-label={format!("Save {title}")}
                    onclick={export(viewer, question)}
                >
                    { "Save" }
                </button>
            </div>
        }
    };
    let redacted = viewer.on(Event::ShowDialog(Some(Dialog::Redacted)));
    html! {
        <>
            { for FORMATS.map(row) }
            <hr />
            { menu_item("Share a redacted plan", "For a public bug report: hides values and keys as well as secrets", redacted) }
        </>
    }
}

fn export(viewer: &Viewer, question: Question) -> Callback<MouseEvent> {
    let viewer = viewer.clone();
    Callback::from(move |_| {
        let (viewer, question) = (viewer.clone(), question.clone());
        spawn_local(async move { save(&viewer, viewer.ask(question).await.as_ref()) });
    })
}

fn save(viewer: &Viewer, response: Option<&Response>) {
    match response {
        Some(Response::Export(export)) if output::save(&export.file_name, &export.text).is_ok() => {}
        Some(Response::Failed(reason)) => viewer.send(Event::Refused(reason.clone())),
        _ => viewer.send(Event::Refused("The file could not be saved.".into())),
    }
}

#[component]
pub fn Redacted() -> Html {
    let viewer = use_viewer();
    let answer = use_answer(Some(Question::Export(Format::RedactedPlan, None)));
    let Some(Response::Export(export)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    let saved = answer.clone();
    let onclick = Callback::from(move |_| save(&viewer, saved.as_ref().map(Answer::response)));
    html! {
        <>
            <p>
                { "Secrets are gone, and other values and keys are stand-ins. " }
                <strong>{ "Read what remains before you share the file." }</strong>
            </p>
            <div class="remaining" role="group" aria-label="What remains" tabindex="0">
                { for export.remaining.iter().map(|sentence| paragraph("", sentence)) }
            </div>
            { preview(export) }
            <div class="actions">{ button("button primary", format!("Save {}", export.file_name), onclick) }</div>
        </>
    }
}

fn preview(export: &Export) -> Html {
    let start: String = export.text.chars().take(PREVIEW_CHARS).collect();
    let title = if start.len() < export.text.len() { "The start of the file" } else { "The file" };
    html! {
        <details>
            <summary>{ format!("{title} ({})", counted(export.text.len(), "byte")) }</summary>
            <pre class="block preview" tabindex="0">{ start }</pre>
        </details>
    }
}
