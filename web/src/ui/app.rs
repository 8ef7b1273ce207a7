//! The root: owns the state, and shows the empty page or a plan.

use whyplan_protocol::wire::Intent;
use yew::prelude::*;

use super::dialog::dialog;
use super::intake::Intake;
use super::notices::{alert, progress};
use super::trial::TrialPane;
use super::welcome::Welcome;
use super::workspace::Workspace;
use crate::browser::{announce_ready, history};
use crate::engine::Engine;
use crate::loading::{Arrival, Loader};
use crate::state::{Event, Spot, State};
use crate::viewer::Viewer;

#[derive(PartialEq, Properties)]
pub struct AppProps {
    pub engine: Engine,
    pub arrival: Arrival,
}

#[component]
pub fn App(AppProps { engine, arrival }: &AppProps) -> Html {
    let state = use_reducer_eq(|| State::opening_with(arrival.notes.clone(), arrival.alert.clone()));
    let loader = use_memo((), |()| Loader::new(engine.clone(), state.dispatcher()));
    let spot = state.spot();
    let plan = spot.map_or(0, |spot| spot.plan);
    loader.note_looking_at(plan, spot.and_then(|spot| spot.subject));
    let is_trying = state.trial.as_ref().is_some_and(|trial| trial.is_predicted);
    let viewer = Viewer {
        engine: engine.clone(),
        loader: (*loader).clone(),
        dispatcher: state.dispatcher(),
        plan,
        revision: state.revision,
        is_trying,
    };

    let latest = use_mut_ref(|| state.clone());
    latest.replace(state.clone());
    let (files, first) = (arrival.files.clone(), viewer.clone());
    use_effect_with((), move |()| {
        first.loader.take(files, Intent::Open);
        announce_ready();
        let listener = history::on_return(move |visit| {
            let is_leaving = latest.borrow().leaves_example(visit);
            if is_leaving { first.loader.close() } else { first.send(Event::Return(visit)) }
        });
        move || drop(listener)
    });
    use_effect_with((state.visit, state.is_first_visit()), |&(visit, is_first)| history::record(visit, is_first));

    let screen = match spot {
        // The key drops every answer about another load or plan.
        Some(spot) => html! { <Workspace key={format!("{}-{plan}", state.load)} {spot} state={state.clone()} /> },
        None => html! { <Welcome key="welcome" notes={state.notes.clone()} /> },
    };
    html! {
        <ContextProvider<Viewer> context={viewer.clone()}>
            <Intake is_open={spot.is_some()} />
            <div class="screen">
                { screen }
                if let Some(trial) = &state.trial { <TrialPane trial={trial.clone()} edition={state.edition} /> }
            </div>
            <div class="toasts">
                { state.alert.as_ref().map(|shown| alert(&viewer, shown)) }
                if let Some(stage) = state.progress { { progress(&viewer, stage) } }
            </div>
            if let Some(shown) = &state.dialog { { dialog(shown, spot.and_then(Spot::resource)) } }
        </ContextProvider<Viewer>>
    }
}
