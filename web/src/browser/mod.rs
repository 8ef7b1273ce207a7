//! What the page asks of the browser, apart from drawing.

pub mod files;
pub mod history;
pub mod lock;
pub mod output;

use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::Event;

/// Sets a mark on the performance timeline, for scripts that drive the page.
pub fn mark(name: &str) {
    if let Some(performance) = window().performance() {
        let _ = performance.mark(name);
    }
}

/// From now on the page takes files, and early.js hands over those that it has kept.
pub fn announce_ready() {
    if let Ok(event) = Event::new("whyplan:ready") {
        let _ = document().dispatch_event(&event);
    }
    mark("whyplan:ready");
}

/// A task queued from an animation frame runs once that frame is painted.
pub fn mark_after_paint(name: &'static str) {
    let in_frame = Closure::once_into_js(move || drop(Timeout::new(0, move || mark(name)).forget()));
    let _ = window().request_animation_frame(in_frame.unchecked_ref());
}
