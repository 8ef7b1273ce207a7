//! What every component can reach: the worker, to ask it questions, and the reducer.

use std::cell::Cell;
use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use whyplan_protocol::{Question, Request, Response};
use yew::prelude::*;

use crate::engine::Engine;
use crate::loading::Loader;
use crate::state::{Event, State};

#[derive(Clone, PartialEq)]
pub struct Viewer {
    pub engine: Engine,
    pub loader: Loader,
    pub dispatcher: UseReducerDispatcher<State>,
    /// The plan on the screen.
    pub plan: usize,
    /// Counts the predictions of a change that is tried. Each has every question asked again.
    pub revision: u32,
    /// What is on the screen is such a prediction.
    pub is_trying: bool,
}

impl Viewer {
    pub fn send(&self, event: Event) {
        self.dispatcher.dispatch(event);
    }

    /// A click handler.
    pub fn on(&self, event: Event) -> Callback<MouseEvent> {
        let dispatcher = self.dispatcher.clone();
        Callback::from(move |_| dispatcher.dispatch(event.clone()))
    }

    pub async fn ask(&self, question: Question) -> Option<Response> {
        self.engine.ask(Request { plan: self.plan, question }).await
    }
}

#[hook]
pub fn use_viewer() -> Viewer {
    use_context().expect("App provides a Viewer to all its components")
}

/// A response with the question that it answers, compared by pointer.
#[derive(Clone)]
pub struct Answer(Rc<(Question, Response)>);

impl Answer {
    pub fn question(&self) -> &Question {
        &self.0.0
    }

    pub fn response(&self) -> &Response {
        &self.0.1
    }
}

impl PartialEq for Answer {
    fn eq(&self, other: &Answer) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// Asks whenever the question changes. The last answer stays until the next one comes, so that nothing flickers.
#[hook]
pub fn use_answer(question: Option<Question>) -> Option<Answer> {
    let viewer = use_viewer();
    let answer = use_state_eq(|| None);
    let (setter, is_asking) = (answer.setter(), question.is_some());
    use_effect_with((question, viewer.revision), move |(question, _)| {
        let is_wanted = Rc::new(Cell::new(true));
        let still_wanted = is_wanted.clone();
        match question.clone() {
            Some(question) => spawn_local(async move {
                let stopped = || Response::Failed("The worker stopped before it could answer.".into());
                let response = viewer.ask(question.clone()).await.unwrap_or_else(stopped);
                if still_wanted.get() {
                    setter.set(Some(Answer(Rc::new((question, response)))));
                }
            }),
            None => setter.set(None),
        }
        move || is_wanted.set(false)
    });
    (*answer).clone().filter(|_| is_asking)
}
