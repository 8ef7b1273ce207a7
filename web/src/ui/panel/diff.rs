//! An instance's attributes, before and after.

use whyplan_protocol::{Diff, DiffEntry, Question, ResourceId, Response, SecretId, Shape, Sign, TextLine};
use yew::prelude::*;

use crate::ui::parts::{button, pieces, truth, unanswered};
use crate::viewer::{Answer, use_answer};

pub fn diff(id: ResourceId, all: &[DiffEntry]) -> Html {
    // The key makes another instance start folded and masked. Keys count only within a list.
    let keyed = [html! { <div key={id.0} class="block diff">{ entries(id, all) }</div> }];
    html! { <div>{ for keyed }</div> }
}

fn entries(id: ResourceId, all: &[DiffEntry]) -> Html {
    all.iter().map(|it| entry(id, it)).collect()
}

fn sign(sign: Sign) -> Html {
    html! { <span class="sign" data-sign={sign.symbol().to_string()}>{ sign.symbol() }</span> }
}

fn entry(id: ResourceId, entry: &DiffEntry) -> Html {
    let span = |class: &'static str, text: &str| html! { <span {class}>{ text }</span> };
    let arrow = |before: &str| html! { <>{ span("before", before) }{ span("arrow", " → ") }</> };
    let (value, below) = match &entry.diff {
        Diff::Value(text) => (span("value", text), None),
        Diff::Changed { before, after } => (html! { <>{ arrow(before) }{ span("after", after) }</> }, None),
        Diff::Unknown { before } => {
            (html! { <>{ before.as_deref().map(arrow) }{ span("unknown", "known after apply") }</> }, None)
        }
        Diff::Secret(change) => (span("value", change.label()), None),
        Diff::Nested(shape, inner) => {
            (span("muted", if *shape == Shape::Json { "JSON" } else { "" }), Some(entries(id, inner)))
        }
        Diff::Text(lines) => (Html::default(), Some(lines.iter().map(text_line).collect())),
        Diff::Unchanged { label, entries } => {
            return html! { <Unchanged {id} label={label.clone()} entries={entries.clone()} /> };
        }
        Diff::Omitted(text) => return html! { <div class="entry muted">{ text }</div> },
    };
    let forces = entry.forces.label();
    html! {
        <div class={classes!("entry", forces.map(|_| "forcing"))}>
            { sign(entry.sign) }
            <div class="assignment">
                { span("name", &entry.name) }
                { span("muted", if below.is_some() { " " } else { " = " }) }
                { value }
                if let Some(label) = forces { { " " }{ span("forces", label) } }
                if let Some(secret) = entry.reveal { { " " }<Reveal {id} {secret} /> }
            </div>
            if let Some(below) = below { <div class="nested">{ below }</div> }
        </div>
    }
}

fn text_line(line: &TextLine) -> Html {
    html! {
        <div class="entry text" data-sign={line.sign.symbol().to_string()}>
            { sign(line.sign) }
            { pieces(&line.pieces) }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct UnchangedProps {
    id: ResourceId,
    label: String,
    entries: Vec<DiffEntry>,
}

#[component]
fn Unchanged(props: &UnchangedProps) -> Html {
    let is_open = use_state(|| false);
    let (setter, open) = (is_open.setter(), *is_open);
    html! {
        <>
            <button
                type="button"
                class="entry unchanged"
                aria-expanded={truth(open)}
                onclick={move |_| setter.set(!open)}
            >
                { &props.label }
            </button>
            if open { { entries(props.id, &props.entries) } }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct RevealProps {
    id: ResourceId,
    secret: SecretId,
}

/// The secret is asked for on the click, and is on the page only while it is shown.
#[component]
fn Reveal(&RevealProps { id, secret }: &RevealProps) -> Html {
    let wanted = use_state(|| None);
    let question = Question::Reveal(id, secret);
    // Compared with the question, so that a click on one secret can never show another.
    let is_shown = wanted.as_ref() == Some(&question);
    let answer = use_answer(is_shown.then(|| question.clone())).filter(|answer| *answer.question() == question);
    let flip = Callback::from(move |_| wanted.set((!is_shown).then(|| question.clone())));
    let line = |mark, text: &Option<String>| {
        text.as_ref().map(|text| html! { <div class="entry">{ sign(mark) }{ text }</div> })
    };
    let shown = match answer.as_ref().map(Answer::response) {
        Some(Response::Reveal(it)) if it.before == it.after => line(Sign::Same, &it.after).unwrap_or_default(),
        Some(Response::Reveal(it)) => {
            html! { <>{ line(Sign::Removed, &it.before) }{ line(Sign::Added, &it.after) }</> }
        }
        _ => unanswered(answer.as_ref()),
    };
    html! {
        <>
            { button("place", if is_shown { "hide" } else { "reveal" }, flip) }
            if is_shown { <div class="revealed">{ shown }</div> }
        </>
    }
}
