//! A button that copies a text, and says whether it did.

use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::icon::{self, icon};
use crate::browser::output;

#[derive(PartialEq, Properties)]
pub struct CopyProps {
    pub label: AttrValue,
    /// For screen readers, where the label alone does not say what is copied.
    pub name: AttrValue,
    pub text: AttrValue,
}

pub fn copy_button(label: &'static str, name: &'static str, text: &str) -> Html {
    html! { <CopyButton {label} {name} text={text.to_owned()} /> }
}

#[component]
pub fn CopyButton(props: &CopyProps) -> Html {
    let outcome = use_state_eq(|| None);
    let (text, setter) = (props.text.clone(), outcome.setter());
    let onclick = move |_| {
        let (text, setter) = (text.clone(), setter.clone());
        spawn_local(async move {
            setter.set(Some(output::copy(&text).await.is_ok()));
            TimeoutFuture::new(1800).await;
            setter.set(None);
        });
    };
    let (path, said) = match *outcome {
        None => (icon::COPY, ""),
        Some(true) => (icon::CHECK, "Copied"),
        Some(false) => (icon::WARNING, "Not copied"),
    };
    html! {
        <span class="copy">
            <button type="button" class="button small" aria-label={&props.name} {onclick}>
                { icon(path) }
                { &props.label }
            </button>
            <span class="said" role="status">{ said }</span>
        </span>
    }
}
