//! The list of what became of each file, and the field for text where there is no keyboard to paste with.

use web_sys::HtmlTextAreaElement;
use whyplan_protocol::wire::Intent;
use whyplan_protocol::{FileGroup, FileRow, Question, Response, number};
use yew::prelude::*;

use super::notices::remedy;
use super::parts::{capped, paragraph, tone, unanswered};
use crate::browser::files::named;
use crate::state::Event;
use crate::viewer::{Answer, use_answer, use_viewer};

#[component]
pub fn FileList() -> Html {
    let viewer = use_viewer();
    let answer = use_answer(Some(Question::Files));
    let Some(Response::Files(groups)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    let row = |row: &FileRow| html! { <>{ paragraph("", &row.text) }{ row.remedy.as_ref().map(|it| remedy(&viewer, it)) }</> };
    let group = |group: &FileGroup| {
        html! {
            <section class="section file-group" data-tone={group.tone.map(tone)}>
                <h3>{ &group.title }<span class="count">{ number(group.files.total()) }</span></h3>
                { capped("entries boxed", &group.files, &row) }
            </section>
        }
    };
    groups.iter().map(group).collect()
}

#[component]
pub fn PasteBox() -> Html {
    let (viewer, field) = (use_viewer(), use_node_ref());
    let source = field.clone();
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let text = source.cast::<HtmlTextAreaElement>().map(|field| field.value()).unwrap_or_default();
        viewer.send(Event::ShowDialog(None));
        viewer.loader.take(Vec::from_iter(named("paste", &text.into())), Intent::OpenOrRefine);
    };
    // A browser may send what it spell-checks to a server, and keeps what it autocompletes.
    html! {
        <form class="paste-box" {onsubmit}>
            <textarea
                ref={field}
                aria-label="Text to explain"
                placeholder="Or paste plan text, a CI log or a bug report here"
                rows="3"
                required=true
                autocomplete="off"
                spellcheck="false"
            />
            <button class="button">{ "Explain" }</button>
        </form>
    }
}
