//! Keys that work anywhere on the page.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

pub fn is_typing(event: &Event) -> bool {
    is_within(event, "input:not([type=file]), textarea, select")
}

pub fn is_within(event: &Event, selector: &str) -> bool {
    event.target_dyn_into::<Element>().is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
}

pub fn has_focus(selector: &str) -> bool {
    document().active_element().is_some_and(|active| matches!(active.closest(selector), Ok(Some(_))))
}

/// Runs `action` on a key, unless a field or a dialog has the keyboard.
#[hook]
pub fn use_shortcut(key: &'static str, action: Callback<()>) {
    use_effect_with((), move |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let listener = EventListener::new_with_options(&document(), "keydown", options, move |event| {
            let pressed = event.dyn_ref::<KeyboardEvent>().filter(|it| !it.ctrl_key() && !it.meta_key());
            if pressed.is_some_and(|it| it.key() == key) && !is_typing(event) && !is_within(event, "dialog") {
                event.prevent_default();
                action.emit(());
            }
        });
        move || drop(listener)
    });
}
