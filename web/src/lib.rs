//! The viewer. It draws what its worker answers, and holds no parsing or analysis of its own.

mod bookmark;
mod browser;
mod engine;
mod examples;
mod link;
mod loading;
mod state;
mod ui;
mod viewer;

use gloo::events::EventListener;
use gloo::utils::{document, window};
use js_sys::WebAssembly;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, Blob, Element};
use yew::{Callback, Renderer};

use crate::engine::Engine;
use crate::examples::EXAMPLES;
use crate::link::Link;
use crate::loading::Arrival;
use crate::ui::{App, AppProps, Fetching, FetchingProps};

/// Called by boot.js once all assets are loaded. The order matters: fetch, lock, start the worker, take input.
#[wasm_bindgen]
pub async fn start(script: String, module: WebAssembly::Module, payload: Option<Blob>) -> Result<(), JsValue> {
    let root = document().get_element_by_id("whyplan").ok_or("the page has no root element")?;
    EventListener::new(&window(), "hashchange", |_| drop(window().location().reload())).forget();
    let arrival = match (Link::from_address(), payload) {
        (Some(Ok(link)), _) => fetch_in_sight(link, &root).await?,
        (Some(Err(fault)), _) => Arrival::failed(fault, None),
        (None, Some(payload)) => Arrival::of(browser::files::named("plan", &payload)?),
        (None, None) => Arrival::default(),
    };
    let sample = if arrival.files.is_empty() { EXAMPLES[0].files() } else { Vec::new() };
    let engine = Engine::start(browser::lock::lock_network()?, &script, module, &sample).await?;
    Renderer::<App>::with_root_and_props(root, AppProps { engine, arrival }).render();
    Ok(())
}

/// Fetches a link while the page shows which host it is asking.
async fn fetch_in_sight(link: Link, root: &Element) -> Result<Arrival, JsValue> {
    let controller = AbortController::new()?;
    let signal = controller.signal();
    let props = FetchingProps { link: link.clone(), cancel: Callback::from(move |_| controller.abort()) };
    let screen = Renderer::<Fetching>::with_root_and_props(root.clone(), props).render();
    let fetched = link.fetch(&signal).await;
    screen.destroy();
    // Yew takes the old screen down on its next turn, and the new one must come after that.
    gloo::timers::future::TimeoutFuture::new(0).await;
    Ok(match fetched {
        _ if signal.aborted() => Arrival::default(),
        Ok(mut fetched) => {
            fetched
                .notes
                .insert(0, format!("Fetched from {} with no credentials, before the network was locked.", link.host()));
            Arrival { files: fetched.files, notes: fetched.notes, alert: None }
        }
        Err(fault) => Arrival::failed(&fault, Some(link)),
    })
}
