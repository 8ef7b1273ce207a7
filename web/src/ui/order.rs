//! "Apply order": the waves in which Terraform would work.

use whyplan_protocol::{Action, Operation, OrderNote, OrderStep, Question, Response, Wave};
use yew::prelude::*;

use super::parts::{capped, code, paragraph, pill, resource_link, toggle, tone, unanswered};
use crate::state::{Event, Spot, Subject};
use crate::viewer::{Answer, Viewer, use_answer, use_viewer};

#[derive(PartialEq, Properties)]
pub struct OrderProps {
    pub spot: Spot,
}

#[component]
pub fn OrderView(props: &OrderProps) -> Html {
    let viewer = use_viewer();
    let answer = use_answer(Some(Question::ApplyOrder));
    let Some(Response::ApplyOrder(order)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    html! {
        <div class="sheet">
            { paragraph("lead", &order.summary) }
            { capped("waves", &order.waves, &|it| wave(&viewer, it, props.spot)) }
            if order.notes.total() > 0 {
                <section class="section">
                    <h2>{ "Watch for" }</h2>
                    { capped("notes", &order.notes, &|it| note(&viewer, it)) }
                </section>
            }
        </div>
    }
}

fn wave(viewer: &Viewer, wave: &Wave, spot: Spot) -> Html {
    html! { <><h2>{ "Wave " }{ wave.number }</h2>{ capped("steps", &wave.steps, &|it| step(viewer, it, spot)) }</> }
}

fn step(viewer: &Viewer, step: &OrderStep, spot: Spot) -> Html {
    let colour = match step.operation {
        Operation::Destroy => Action::Delete,
        Operation::Forget => Action::Forget,
        Operation::Read => Action::Read,
        Operation::Create => Action::Create,
        Operation::Update => Action::Update,
        Operation::Invoke => Action::Invoke,
    };
    let content = html! {
        <>
            { pill(colour, step.operation.name()) }
            { code(&step.label) }
            if let Some(wave) = step.back_in_wave { <span class="gap">{ format!("gone until wave {wave}") }</span> }
        </>
    };
    let id = step.resource.id;
    let is_outside = spot.cause().is_some_and(|cause| !step.causes.contains(&cause));
    let class = if is_outside { "tile step dim" } else { "tile step" };
    toggle(class, content, spot.resource() == Some(id), viewer.on(Event::Select(Subject::Resource(id))))
}

fn note(viewer: &Viewer, note: &OrderNote) -> Html {
    html! {
        <div class="callout" data-tone={tone(note.tone)}>
            <div>{ paragraph("", &note.text) }{ for note.resources.iter().map(|it| resource_link(viewer, it)) }</div>
        </div>
    }
}
