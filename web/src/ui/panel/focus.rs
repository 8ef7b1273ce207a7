//! The keyboard goes into the panel with each selection, and back to where it came from when the panel closes.

use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use crate::state::Subject;
use crate::ui::shortcuts::has_focus;

/// Returns the reference to put on the panel.
#[hook]
pub fn use_panel_focus(subject: Subject) -> NodeRef {
    let (node, opener) = (use_node_ref(), use_mut_ref(|| None::<Element>));
    let (panel, noted) = (node.clone(), opener.clone());
    use_effect_with(subject, move |_| {
        let Some(panel) = panel.cast::<HtmlElement>() else { return };
        panel.set_scroll_top(0);
        if !has_focus(".panel") {
            // To return to the search box would open its list again.
            noted.replace(document().active_element().filter(|_| has_focus(".workspace")));
        }
        // A link is about to go, but the buttons that step through instances stay.
        if !has_focus(".siblings") {
            let _ = panel.focus();
        }
    });
    use_effect_with((), move |()| {
        move || {
            if has_focus(".panel") || !has_focus("#whyplan") {
                return_focus(opener.take());
            }
        }
    });
    node
}

/// To what opened a part that closes or, if that is gone, to the view.
pub fn return_focus(opener: Option<Element>) {
    let find = |selector| document().query_selector(selector).ok().flatten();
    let view = || find(".view [tabindex='0']").or_else(|| find(".tab[aria-pressed=true]"));
    let target = opener.filter(|opener| opener.is_connected()).or_else(view);
    let _ = target.map(|target| target.unchecked_into::<HtmlElement>().focus());
}
