//! "Compare": this plan against the one before it.

use whyplan_protocol::{ComparedGroup, ComparedRow, Question, Rearrangement, Remedy, Response, number};
use yew::prelude::*;

use super::notices::remedy;
use super::parts::{button, capped, paragraph, resource_label, unanswered};
use crate::state::Event;
use crate::viewer::{Answer, Viewer, use_answer, use_viewer};

#[derive(PartialEq, Properties)]
pub struct ComparisonProps {
    pub earlier: usize,
}

#[component]
pub fn ComparisonView(props: &ComparisonProps) -> Html {
    let viewer = use_viewer();
    let answer = use_answer(Some(Question::Comparison(props.earlier)));
    let Some(Response::Comparison(comparison)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    html! {
        <div class="sheet">
            { paragraph("lead", &comparison.summary) }
            <div class="remedies">{ remedy(&viewer, &Remedy::Rearrange(Rearrangement::Swap(props.earlier, viewer.plan))) }</div>
            { for comparison.groups.iter().map(|it| group(&viewer, it)) }
        </div>
    }
}

fn group(viewer: &Viewer, group: &ComparedGroup) -> Html {
    let row = |row: &ComparedRow| {
        let select = viewer.on(Event::SelectIn(group.plan, row.resource.id));
        html! { <>{ button("resource", resource_label(&row.resource), select) }{ paragraph("muted", &row.note) }</> }
    };
    html! {
        <section class="section">
            <h2>{ &group.title }<span class="count">{ number(group.rows.total()) }</span></h2>
            { capped("entries boxed", &group.rows, &row) }
        </section>
    }
}
