//! The Share menu, and the dialogs that show what is about to leave the page.

use whyplan_model::counted;
use whyplan_model::store::Values;
use whyplan_protocol::{Export, Format, Picture, Question, Response};
use yew::prelude::*;

use super::copy::CopyButton;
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

const PREVIEW_CHARS: usize = 100_000;

pub fn share_items(viewer: &Viewer, on_screen: Option<Picture>) -> Html {
    let row = |(format, title, hint): (Format, &'static str, &'static str)| {
        let hint = if format == Format::Svg && on_screen.is_none() { "The overview of causes" } else { hint };
        menu_item(title, hint, viewer.on(Event::ShowDialog(Some(Dialog::Share(format, on_screen.clone())))))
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

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub format: Format,
    pub picture: Option<Picture>,
}

#[component]
pub fn Share(props: &ShareProps) -> Html {
    let (viewer, values) = (use_viewer(), use_state_eq(Values::default));
    let question = Question::Export(props.format, props.picture.clone(), *values);
    let answer = use_answer(Some(question.clone()));
    let Some(Response::Export(export)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    let option = |label: &str, hint: &str, chosen: Values| {
        let (is_on, values) = (*values == chosen, values.clone());
        let onchange = move |_| values.set(if is_on { Values::Vouched } else { chosen });
        html! {
            <label class="option">
                <input type="checkbox" checked={is_on} {onchange} />
                <span><strong>{ label }</strong><small>{ hint }</small></span>
            </label>
        }
    };
    let title = FORMATS.iter().find(|(format, ..)| *format == props.format).map_or("", |(_, title, _)| title);
    // Until the text for a new choice is there, the old one must not be copied.
    let is_current = answer.as_ref().is_some_and(|answer| *answer.question() == question);
    html! {
        <>
            <p>
                { "Known secrets are masked. " }
                <strong>{ "Ids, host names and secrets with ordinary names are not, so read this before you share it." }</strong>
            </p>
            { preview(export, props.format == Format::Svg) }
            { option("Without values", "Keeps addresses, attribute names, booleans and lone digits", Values::None) }
            if export.has_unvouched {
                { option("With the values of unknown types", "Nothing says which of them are sensitive", Values::All) }
            }
            <div class="actions">
                if is_current {
                    <CopyButton label="Copy" name={format!("Copy {title}")} text={export.text.clone()} />
                    { button("button primary", format!("Save {title}"), save(&viewer, export)) }
                } else {
                    <span class="muted" role="status">{ "Preparing…" }</span>
                }
            </div>
        </>
    }
}

#[component]
pub fn Redacted() -> Html {
    let viewer = use_viewer();
    let answer = use_answer(Some(Question::Export(Format::RedactedPlan, None, Values::default())));
    let Some(Response::Export(export)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    html! {
        <>
            <p>
                { "Values and keys are stand-ins, and what was masked leaves not even its length. " }
                <strong>{ "Read what remains before you share the file." }</strong>
            </p>
            <div class="remaining" role="group" aria-label="What remains" tabindex="0">
                { for export.remaining.iter().map(|sentence| paragraph("", sentence)) }
            </div>
            <details>
                <summary>{ format!("The file ({})", counted(export.text.len(), "byte")) }</summary>
                { preview(export, false) }
            </details>
            <div class="actions">{ button("button primary", format!("Save {}", export.file_name), save(&viewer, export)) }</div>
        </>
    }
}

fn save(viewer: &Viewer, export: &Export) -> Callback<MouseEvent> {
    let (viewer, name, text) = (viewer.clone(), export.file_name.clone(), export.text.clone());
    Callback::from(move |_| {
        if output::save(&name, &text).is_err() {
            viewer.send(Event::Refused("The file could not be saved.".into()));
        }
    })
}

/// In an `img`, an SVG runs no script and loads nothing.
fn preview(export: &Export, is_picture: bool) -> Html {
    let start = &export.text[..export.text.floor_char_boundary(PREVIEW_CHARS)];
    html! {
        <>
            <div class="block preview" role="group" aria-label="What will be shared" tabindex="0">
                if is_picture {
                    <img alt="The graph" src={format!("data:image/svg+xml,{}", js_sys::encode_uri_component(&export.text))} />
                } else {
                    <pre>{ start }</pre>
                }
            </div>
            if start.len() < export.text.len() && !is_picture {
                <p class="muted">{ format!("This is the start of {}. Save it to read the rest.", counted(export.text.len(), "byte")) }</p>
            }
        </>
    }
}
