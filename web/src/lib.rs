//! The viewer.

mod browser;

use js_sys::{Array, WebAssembly};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Url, Worker};
use yew::prelude::*;

const WORKER_START: &str = "\nonmessage = ({ data }) => { wasm_bindgen.initSync({ module: data }); wasm_bindgen.serve(); };";

#[component]
fn App() -> Html {
    html! { <main><h1>{ "whyplan" }</h1></main> }
}

/// Called by boot.js once everything is loaded.
#[wasm_bindgen]
pub fn start(worker_script: String, worker_module: WebAssembly::Module, _payload: Option<Blob>) -> Result<(), JsValue> {
    browser::lock::lock_network()?;
    let script = Blob::new_with_str_sequence(&Array::of2(&worker_script.into(), &WORKER_START.into()))?;
    Worker::new(&Url::create_object_url_with_blob(&script)?)?.post_message(&worker_module)?;
    let root = gloo::utils::document().get_element_by_id("whyplan").ok_or("the page has no root element")?;
    yew::Renderer::<App>::with_root(root).render();
    gloo::utils::window().performance().ok_or("no performance timeline")?.mark("whyplan:ready")
}
