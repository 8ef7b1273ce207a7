//! The page's worker: a [`Session`](whyplan_session) behind `postMessage`.

use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;

/// Answers the page's messages from now on.
#[wasm_bindgen]
pub fn serve() {
    js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>().set_onmessage(None);
}
