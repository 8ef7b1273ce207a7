//! A button that copies a text, and says whether it did.

use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;
use whyplan_protocol::{Question, Response};
use yew::prelude::*;

use super::icon::{self, icon};
use crate::browser::output;
use crate::viewer::{Viewer, use_viewer};

#[derive(Clone, PartialEq)]
pub enum Copied {
    Text(String),
    /// An export, which is made only on the click.
    Answer(Question),
}

#[derive(PartialEq, Properties)]
pub struct CopyProps {
    pub label: AttrValue,
    /// For screen readers, where the label alone does not say what is copied.
    pub name: AttrValue,
    pub what: Copied,
}

pub fn copy_button(label: &'static str, name: &'static str, text: &str) -> Html {
    html! { <CopyButton {label} {name} what={Copied::Text(text.to_owned())} /> }
}

#[component]
pub fn CopyButton(props: &CopyProps) -> Html {
    let viewer = use_viewer();
    let outcome = use_state_eq(|| None);
    let (what, setter) = (props.what.clone(), outcome.setter());
    let onclick = move |_| {
        let (viewer, what, setter) = (viewer.clone(), what.clone(), setter.clone());
        spawn_local(async move {
            setter.set(Some(copy(&viewer, what).await.is_some()));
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

async fn copy(viewer: &Viewer, what: Copied) -> Option<()> {
    let text = match what {
        Copied::Text(text) => text,
        Copied::Answer(question) => match viewer.ask(question).await? {
            Response::Export(export) => export.text,
            _ => return None,
        },
    };
    output::copy(&text).await.ok()
}
