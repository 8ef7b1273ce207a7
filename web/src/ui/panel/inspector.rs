//! One instance: its chain and findings, its diff, and what surrounds it.

use whyplan_protocol::{Capped, Inspector, Question, Resource, ResourceId, Response, Siblings, number};
use yew::prelude::*;

use super::chain::chain;
use super::diff::{Side, diff};
use super::finding::{brief, error_brief};
use super::probe::probe_toggle;
use crate::state::{Event, Probe, Subject};
use crate::ui::copy::copy_button;
use crate::ui::icon::{self, icon_button};
use crate::ui::parts::{capped, code, pill, place_link, resource_list, section, unanswered};
use crate::viewer::{Answer, Viewer, use_answer, use_viewer};

#[derive(PartialEq, Properties)]
pub struct InspectorProps {
    pub id: ResourceId,
    pub probe: Option<Probe>,
}

#[component]
pub fn InspectorView(&InspectorProps { id, probe }: &InspectorProps) -> Html {
    let viewer = use_viewer();
    let answer = use_answer(Some(Question::Inspector(id)));
    let Some(Response::Inspector(it)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    let (viewer, id) = (&viewer, it.resource.id);
    let changes = if it.chain.is_empty() { "Attributes" } else { "Changes" };
    let story = html! {
        <>
            if !it.errors.is_empty() {
                { section("Errors", it.errors.iter().map(|it| error_brief(viewer, it)).collect()) }
            }
            if !it.chain.is_empty() || !it.doubts.is_empty() {
                { section("Why", chain(viewer, it, probe)) }
            }
            if !it.findings.is_empty() {
                { section("Findings", it.findings.iter().map(|it| brief(viewer, it)).collect()) }
            }
        </>
    };
    let values = html! {
        <>
            if !it.diff.is_empty() { { section(changes, diff(id, Side::Plan, &it.diff)) } }
            if !it.drift.is_empty() { { section("Changed outside Terraform", diff(id, Side::Drift, &it.drift)) } }
        </>
    };
    let surroundings = html! {
        <>
            { related(viewer, "Causes in turn", &it.effects, &Capped::default()) }
            <NeighboursView {id} />
            { section("What if", probe_toggle(viewer, "What would replacing this touch?", Probe::WhatIf(id), probe)) }
        </>
    };
    // Of what does not change, its place in the graph tells more than its long list of attributes.
    let rest = if it.chain.is_empty() { [surroundings, values] } else { [values, surroundings] };
    html! { <>{ heading(viewer, it) }{ story }{ for rest }</> }
}

fn heading(viewer: &Viewer, inspector: &Inspector) -> Html {
    let Inspector { resource, flags, .. } = inspector;
    let places = [("Declared at ", &inspector.declared_at), ("Pasted at ", &inspector.pasted_at)];
    let places = places.into_iter().filter_map(|(label, place)| {
        Some(html! { <p class="muted">{ label }{ place_link(viewer, place.as_ref()?) }</p> })
    });
    html! {
        <>
            <div class="panel-top">
                { pill(resource.action, &inspector.action_label) }
                { inspector.siblings.map(|it| siblings(viewer, it)) }
            </div>
            <h2>{ code(&resource.address) }</h2>
            if let Some(library) = &inspector.library {
                <p class="muted">
                    { "Inside " }{ code(&library.name) }
                    if let Some(place) = &library.place { { ", called at " }{ place_link(viewer, place) } }
                </p>
            }
            { for places }
            <div class="actions">
                { copy_button("Address", "Copy the address", &resource.address) }
                if let Some(flags) = flags {
                    { copy_button("-target", "Copy the -target flag", &flags.target) }
                    { flags.replace.as_ref().map(|flag| copy_button("-replace", "Copy the -replace flag", flag)) }
                }
            </div>
            if flags.is_none() { <p class="inferred">{ "A key of this address is secret, so there is no flag to copy." }</p> }
        </>
    }
}

fn siblings(viewer: &Viewer, siblings: Siblings) -> Html {
    let go = |id| viewer.on(Event::Select(Subject::Resource(id)));
    html! {
        <span class="siblings muted">
            { icon_button(icon::LEFT, "Previous instance", go(siblings.previous)) }
            { format!("{} of {}", number(siblings.position), number(siblings.count)) }
            { icon_button(icon::RIGHT, "Next instance", go(siblings.next)) }
        </span>
    }
}

#[derive(PartialEq, Properties)]
struct NeighboursProps {
    id: ResourceId,
}

#[component]
fn NeighboursView(&NeighboursProps { id }: &NeighboursProps) -> Html {
    let (viewer, question) = (use_viewer(), Question::Neighbours(id));
    let answer = use_answer(Some(question.clone())).filter(|answer| *answer.question() == question);
    let Some(Response::Neighbours(it)) = answer.as_ref().map(Answer::response) else { return Html::default() };
    let sides = [("Needs", &it.needs), ("Needed by", &it.needed_by)];
    sides.into_iter().map(|(title, side)| related(&viewer, title, &side.instances, &side.blocks)).collect()
}

fn related(viewer: &Viewer, title: &'static str, resources: &Capped<Resource>, blocks: &Capped<String>) -> Html {
    let total = resources.total() + blocks.total();
    html! {
        if total > 0 {
            <details class="section" open={total <= 8}>
                <summary><h3>{ title }<span class="count">{ number(total) }</span></h3></summary>
                { resource_list(viewer, resources) }
                if blocks.total() > 0 {
                    <div class="inferred">
                        <p>{ "Only the blocks are known, not which of their instances:" }</p>
                        { capped("list", blocks, &|block| code(block)) }
                    </div>
                }
            </details>
        }
    }
}
