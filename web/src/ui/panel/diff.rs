//! An instance's attributes, before and after.

use whyplan_protocol::{Diff, DiffEntry, Outcome, Question, ResourceId, Response, Shape, Sign, TextLine};
use yew::prelude::*;

use super::preview::PreviewView;
use crate::ui::parts::{button, pieces, truth, unanswered};
use crate::viewer::{Answer, use_answer};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Plan,
    Drift,
}

pub fn diff(id: ResourceId, side: Side, all: &[DiffEntry]) -> Html {
    // The key makes another instance start brief, folded and masked. Keys count only within a list.
    let keyed = [html! { <DiffView key={id.0} {id} {side} brief={all.to_vec()} /> }];
    html! { <div>{ for keyed }</div> }
}

#[derive(PartialEq, Properties)]
struct DiffProps {
    id: ResourceId,
    side: Side,
    brief: Vec<DiffEntry>,
}

/// What each entry needs of the diff that it is in.
#[derive(Clone, PartialEq)]
struct Owner {
    id: ResourceId,
    show_all: Callback<MouseEvent>,
}

#[component]
fn DiffView(&DiffProps { id, side, ref brief }: &DiffProps) -> Html {
    let (is_whole, node) = (use_state(|| false), use_node_ref());
    let answer = use_answer(is_whole.then_some(Question::WholeDiff(id)));
    let all = match answer.as_ref().map(Answer::response) {
        Some(Response::WholeDiff(whole)) if side == Side::Plan => &whole.diff,
        Some(Response::WholeDiff(whole)) => &whole.drift,
        _ => brief,
    };
    let block = node.clone();
    let show_all = Callback::from(move |_| {
        is_whole.set(true);
        // The button is about to go, and would take the focus with it.
        let _ = block.cast::<web_sys::HtmlElement>().map(|block| block.focus());
    });
    html! { <div ref={node} class="block diff" tabindex="-1">{ entries(&Owner { id, show_all }, all) }</div> }
}

fn entries(owner: &Owner, all: &[DiffEntry]) -> Html {
    all.iter().map(|it| entry(owner, it)).collect()
}

fn sign(sign: Sign) -> Html {
    html! { <span class="sign" data-sign={sign.symbol().to_string()}>{ sign.symbol() }</span> }
}

fn entry(owner: &Owner, entry: &DiffEntry) -> Html {
    let show_all = entry.is_cut.then(|| html! { <>{ " " }{ button("place", "show all", owner.show_all.clone()) }</> });
    let span = |class: &'static str, text: &str| html! { <span {class}>{ text }</span> };
    let arrow = |before: &str| html! { <>{ span("before", before) }{ span("arrow", " → ") }</> };
    let (value, below) = match &entry.diff {
        Diff::Value(text) => (span("value", text), None),
        Diff::Changed { before, after } => (html! { <>{ arrow(before) }{ span("after", after) }</> }, None),
        Diff::Unknown { before, preview: Some(preview) } => {
            let below = match &preview.changes {
                Some(Diff::Nested(_, inner)) => Some(entries(owner, inner)),
                Some(Diff::Text(lines)) => Some(lines.iter().map(text_line).collect()),
                _ => None,
            };
            let old = before.as_deref().filter(|_| below.is_none() && preview.outcome != Some(Outcome::Same));
            (html! { <>{ old.map(arrow) }<PreviewView preview={(**preview).clone()} /></> }, below)
        }
        Diff::Unknown { before, preview: None } => {
            (html! { <>{ before.as_deref().map(arrow) }{ span("unknown", "known after apply") }</> }, None)
        }
        Diff::Secret(change) => (span("value", change.label()), None),
        Diff::Nested(shape, inner) => {
            (span("muted", if *shape == Shape::Json { "JSON" } else { "" }), Some(entries(owner, inner)))
        }
        Diff::Text(lines) => (Html::default(), Some(lines.iter().map(text_line).collect())),
        Diff::Unchanged { label, entries } => {
            return html! { <Unchanged owner={owner.clone()} label={label.clone()} entries={entries.clone()} /> };
        }
        Diff::Omitted(text) => return html! { <div class="entry muted">{ text }{ show_all }</div> },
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
                if let Some(secret) = entry.reveal { { " " }<Reveal question={Question::Reveal(owner.id, secret)} /> }
                { show_all.clone().filter(|_| below.is_none()) }
            </div>
            if let Some(below) = below { <div class="nested">{ below }{ show_all }</div> }
        </div>
    }
}

pub fn text_line(line: &TextLine) -> Html {
    html! {
        <div class="entry text" data-sign={line.sign.symbol().to_string()}>
            { sign(line.sign) }
            { pieces(&line.pieces) }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct UnchangedProps {
    owner: Owner,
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
            if open { { entries(&props.owner, &props.entries) } }
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct RevealProps {
    pub question: Question,
}

/// The secret is asked for on the click, and is on the page only while it is shown.
#[component]
pub fn Reveal(props: &RevealProps) -> Html {
    let wanted = use_state(|| None);
    let question = props.question.clone();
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
