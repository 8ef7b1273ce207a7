//! An open plan: the summary on the left, a view in the middle, and the selection on the right.

use whyplan_protocol::{Overview, Question, Response, View};
use yew::prelude::*;

use super::comparison::ComparisonView;
use super::graph::Graph;
use super::header::header;
use super::notices::{banners, link_notes};
use super::order::OrderView;
use super::panel::panel;
use super::parts::{toggle, unanswered};
use super::shortcuts::use_shortcut;
use super::summary::summary;
use super::table::Table;
use crate::state::{Event, Spot, State, Tab};
use crate::viewer::{Answer, Viewer, use_answer, use_viewer};

#[derive(PartialEq, Properties)]
pub struct WorkspaceProps {
    pub state: UseReducerHandle<State>,
    pub spot: Spot,
}

#[component]
pub fn Workspace(props: &WorkspaceProps) -> Html {
    let (viewer, spot) = (use_viewer(), props.spot);
    let answer = use_answer(Some(Question::Overview));
    let on_escape = viewer.clone();
    use_shortcut("Escape", Callback::from(move |()| on_escape.send(Event::Deselect)));
    let Some(Response::Overview(overview)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    let first_view = if overview.has_units && !spot.is_inside { View::Units } else { overview.first_view };
    let tab = spot.tab.unwrap_or(Tab::Graph(first_view));
    let view = match tab {
        Tab::Graph(view) => html! { <Graph key={label(tab)} spec={props.state.spec(view)} {spot} /> },
        Tab::ApplyOrder => html! { <OrderView {spot} /> },
        Tab::Table => html! { <Table filters={props.state.table.clone()} selected={spot.resource()} /> },
        Tab::Comparison(earlier) => html! { <ComparisonView {earlier} /> },
    };
    html! {
        <>
            { header(&viewer, overview, props.state.picture(tab), props.state.is_example) }
            <main class="workspace">
                <div class="banners">{ link_notes(&viewer, &props.state.notes) }{ banners(overview) }</div>
                { summary(&viewer, overview, spot) }
                <section class="stage" aria-label={label(tab)}>
                    { tabs(&viewer, overview, tab) }
                    <div class="view">{ view }</div>
                </section>
                if let Some(subject) = spot.subject { { panel(&viewer, overview, subject, spot.probe) } }
            </main>
        </>
    }
}

fn label(tab: Tab) -> &'static str {
    match tab {
        Tab::Graph(View::Causes) => "Causes",
        Tab::Graph(View::AllResources) => "All resources",
        Tab::Graph(View::Units) => "Units",
        Tab::ApplyOrder => "Apply order",
        Tab::Table => "Table",
        Tab::Comparison(_) => "Compare",
    }
}

fn tabs(viewer: &Viewer, overview: &Overview, current: Tab) -> Html {
    let all = [Tab::Graph(View::Causes), Tab::Graph(View::AllResources), Tab::ApplyOrder, Tab::Table];
    let needs_plan = |tab: &Tab| matches!(tab, Tab::Graph(View::Causes) | Tab::ApplyOrder);
    let all = overview.has_units.then_some(Tab::Graph(View::Units)).into_iter().chain(all);
    let own = all.filter(|tab| !(overview.lacks_plan && needs_plan(tab))).map(|tab| (overview.plan, tab));
    let draw = |(plan, tab)| toggle("tab", label(tab).into(), tab == current, viewer.on(Event::ShowTabIn(plan, tab)));
    html! { <nav class="tabs" aria-label="Views">{ for own.chain(comparison(overview)).map(draw) }</nav> }
}

/// A comparison belongs to the later plan of its pair, so from the earlier one it leads there.
fn comparison(overview: &Overview) -> Option<(usize, Tab)> {
    let mut pairs = overview.plans.iter().enumerate().filter_map(|(later, plan)| Some((later, plan.follows?)));
    let (later, earlier) = pairs.find(|&(later, earlier)| overview.plan == later || overview.plan == earlier)?;
    Some((later, Tab::Comparison(earlier)))
}
