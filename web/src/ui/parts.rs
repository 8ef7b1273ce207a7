//! Small pieces that many components draw alike.

use whyplan_protocol::{Action, Capped, Part, Piece, Place, Prose, Resource, Response, Tally, Tone, number};
use yew::prelude::*;

use crate::state::{Dialog, Event, Subject};
use crate::viewer::{Answer, Viewer};

pub fn prose(prose: &Prose) -> Html {
    let part = |part: &Part| match part {
        Part::Words(words) => html! { { words } },
        Part::Code(text) => code(text),
    };
    prose.0.iter().map(part).collect()
}

/// An address or the like, which may wrap after a dot. A number such as `10.0.0.0/16` stays whole.
pub fn code(text: &str) -> Html {
    let is_number = |step: &str| step.trim_start_matches('"').starts_with(|it: char| it.is_ascii_digit());
    let step = |step: &str| html! { <>{ step }{ (!is_number(step)).then(|| html! { <wbr /> }) }</> };
    html! { <code>{ for text.split_inclusive('.').map(step) }</code> }
}

pub fn paragraph(class: &'static str, text: &Prose) -> Html {
    html! { <p {class}>{ prose(text) }</p> }
}

pub fn button(class: &'static str, content: impl Into<Html>, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{ content.into() }</button> }
}

pub fn toggle(class: &'static str, content: Html, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} aria-pressed={truth(is_on)} {onclick}>{ content }</button> }
}

/// For an ARIA attribute.
pub fn truth(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

pub fn section(title: &str, body: Html) -> Html {
    html! { <section class="section"><h3>{ title }</h3>{ body }</section> }
}

pub fn pill(action: Action, text: &str) -> Html {
    html! { <span class="pill" data-action={action.name()}>{ text }</span> }
}

pub fn tally(tally: &Tally) -> Html {
    let count = |&(action, count): &(Action, usize)| pill(action, &format!("{} {}", number(count), action.name()));
    html! { <span class="tally">{ for tally.iter().map(count) }</span> }
}

pub fn symbol(action: Action, text: &str) -> Html {
    html! { <span class="symbol" data-action={action.name()} role="img" aria-label={action.name()}>{ text }</span> }
}

pub fn tone(tone: Tone) -> &'static str {
    match tone {
        Tone::Danger => "danger",
        Tone::Warning => "warning",
        Tone::Note => "note",
    }
}

pub fn resource_label(resource: &Resource) -> Html {
    html! { <>{ symbol(resource.action, &resource.symbol) }{ code(&resource.address) }</> }
}

pub fn resource_link(viewer: &Viewer, resource: &Resource) -> Html {
    button("resource", resource_label(resource), viewer.on(Event::Select(Subject::Resource(resource.id))))
}

pub fn resource_list(viewer: &Viewer, resources: &Capped<Resource>) -> Html {
    capped("list", resources, &|resource| resource_link(viewer, resource))
}

pub fn capped<T>(class: &'static str, list: &Capped<T>, draw: &dyn Fn(&T) -> Html) -> Html {
    list_of(class, list.items.iter().map(draw).collect(), list.more)
}

pub fn list_of(class: &'static str, items: Vec<Html>, more: usize) -> Html {
    html! {
        <ul {class}>
            { for items.into_iter().map(|item| html! { <li>{ item }</li> }) }
            if more > 0 { <li class="muted">{ format!("and {} more", number(more)) }</li> }
        </ul>
    }
}

/// `main.tf:41`, which opens the source there.
pub fn place_link(viewer: &Viewer, place: &Place) -> Html {
    button("place", html! { { &place.label } }, viewer.on(Event::ShowDialog(Some(Dialog::Source(place.clone())))))
}

pub fn pieces(pieces: &[Piece]) -> Html {
    let piece = |Piece { text, marked }: &Piece| {
        if *marked {
            html! { <mark>{ text }</mark> }
        } else {
            html! { { text } }
        }
    };
    pieces.iter().map(piece).collect()
}

/// What stands in for an answer that has not come, or that is a refusal.
pub fn unanswered(answer: Option<&Answer>) -> Html {
    match answer.map(Answer::response) {
        Some(Response::Failed(reason)) => paragraph("unanswered", reason),
        _ => html! { <p class="unanswered waiting">{ "Working…" }</p> },
    }
}
