//! Trying a change: a source file to type in, and beside it how the prediction differs from the real plan.

use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use whyplan_protocol::{Difference, Prose, Supposition, Trial, number};
use yew::prelude::*;

use super::copy::copy_button;
use super::panel::return_focus;
use super::parts::{button, capped, code, paragraph, prose, tone};
use crate::viewer::{Viewer, use_viewer};

const LINE_HEIGHT: i32 = 20;

pub fn try_button(viewer: &Viewer, label: &'static str, supposition: Supposition) -> Html {
    let viewer = viewer.clone();
    button("button small", label, Callback::from(move |_| viewer.loader.suppose(viewer.plan, supposition.clone())))
}

#[derive(PartialEq, Properties)]
pub struct ValueProps {
    pub cause: usize,
    pub written: String,
}

/// Starts a trial with another value in the place of a cause's edit.
#[component]
pub fn ValueForm(ValueProps { cause, written }: &ValueProps) -> Html {
    let (viewer, cause, typed) = (use_viewer(), *cause, use_state(|| written.clone()));
    let (setter, text) = (typed.setter(), (*typed).clone());
    let oninput = move |event: InputEvent| setter.set(event.target_unchecked_into::<HtmlInputElement>().value());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        viewer.loader.suppose(viewer.plan, Supposition::Rewrite(cause, text.clone()));
    };
    html! {
        <form class="value-form" {onsubmit}>
            <input aria-label="Another value" value={(*typed).clone()} spellcheck="false" autocapitalize="off" {oninput} />
            <button type="submit" class="button small">{ "Try this value" }</button>
        </form>
    }
}

#[derive(PartialEq, Properties)]
pub struct TrialProps {
    pub trial: Trial,
    /// Counts the texts that did not come from typing, and so take the place of the editor's.
    pub edition: u32,
}

#[component]
pub fn TrialPane(TrialProps { trial, edition }: &TrialProps) -> Html {
    let (viewer, node, lines) = (use_viewer(), use_node_ref(), use_state_eq(|| 1));
    let count = |text: &str| text.split('\n').count();
    let (editor, first, setter) = (node.clone(), trial.clone(), lines.setter());
    use_effect_with(*edition, move |_| {
        if let Some(editor) = editor.cast::<HtmlTextAreaElement>() {
            editor.set_value(&first.text);
            setter.set(count(&first.text));
            go_to(&editor, first.line);
        }
    });
    // The graph is drawn anew when the trial ends, and its tab stays.
    use_effect_with((), |()| {
        || return_focus(gloo::utils::document().query_selector(".tab[aria-pressed=true]").ok().flatten())
    });
    let (typist, setter) = (viewer.clone(), lines.setter());
    let oninput = move |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        setter.set(count(&text));
        typist.loader.suppose(typist.plan, Supposition::Typed(text));
    };
    let is_wrong = |line| trial.errors.iter().any(|(at, _)| *at == Some(line));
    let gutter =
        (1..=*lines).map(|line| html! { <span class={classes!(is_wrong(line).then_some("wrong"))}>{ line }</span> });
    let error = |(line, text): &(Option<usize>, Prose)| {
        let link = line.map(|line| {
            let node = node.clone();
            button(
                "place",
                format!("Line {line}"),
                Callback::from(move |_| node.cast().iter().for_each(|it| go_to(it, line))),
            )
        });
        html! { <p class="callout" data-tone="danger">{ link }{ " " }{ prose(text) }</p> }
    };
    html! {
        <section class="trial" aria-label="Try a change">
            <div class="trial-head">
                <h2>{ "Try a change in " }{ code(&trial.name) }</h2>
                if trial.is_predicted { <span class="pill" data-tone="warning">{ "Prediction" }</span> }
                <div class="actions">
                    if let Some(patch) = &trial.patch { { copy_button("Copy as a patch", "Copy your edit as a patch", patch) } }
                    if trial.can_undo { { try_button(&viewer, "Undo", Supposition::Undo) } }
                    { try_button(&viewer, "Back to the real plan", Supposition::End) }
                </div>
            </div>
            <div class="editor">
                <div class="gutter" aria-hidden="true">{ for gutter }</div>
                <textarea ref={node.clone()} aria-label={trial.name.clone()} wrap="off" spellcheck="false" autocapitalize="off" {oninput} />
            </div>
            <div class="trial-result" role="status" tabindex="0">
                { paragraph("verdict", &trial.summary) }
                { for trial.errors.iter().map(error) }
                { for trial.differences.iter().map(difference) }
            </div>
        </section>
    }
}

fn difference(Difference { title, tone: hue, addresses }: &Difference) -> Html {
    html! {
        <details class="fate" open={addresses.total() <= 3}>
            <summary><strong>{ title }</strong><span class="pill" data-tone={hue.map(tone)}>{ number(addresses.total()) }</span></summary>
            { capped("list", addresses, &|address| code(address)) }
        </details>
    }
}

/// Puts the caret at the end of a line, and that line near the top.
fn go_to(editor: &HtmlTextAreaElement, line: usize) {
    let before: usize = editor.value().split('\n').take(line).map(|it| it.encode_utf16().count() + 1).sum();
    let (caret, editor) = (before.saturating_sub(1) as u32, editor.clone());
    // The gutter gives the editor its height, and is drawn after this.
    gloo::timers::callback::Timeout::new(0, move || {
        let _ = editor.set_selection_range(caret, caret);
        let _ = editor.focus();
        editor.parent_element().iter().for_each(|frame| frame.set_scroll_top((line as i32 - 4) * LINE_HEIGHT));
    })
    .forget();
}
