//! The empty page: what whyplan does, and the ways to start.

use whyplan_protocol::wire::Intent;
use yew::prelude::*;

use super::copy::copy_button;
use super::files::PasteBox;
use super::header::{brand, lock_badge, theme_button};
use super::intake::Picker;
use super::link::LinkBox;
use super::notices::link_notes;
use super::parts::{button, symbol};
use crate::examples::{EXAMPLES, Example};
use crate::state::Event;
use crate::viewer::{Viewer, use_viewer};

/// index.html holds it too, and shows it before any wasm has arrived.
const INVITATION: &str = include_str!("../../invitation.html");

const COMMAND: &str = "terraform plan -out=tfplan && terraform show -json tfplan > plan.json";

#[derive(PartialEq, Properties)]
pub struct WelcomeProps {
    pub notes: Vec<String>,
}

#[component]
pub fn Welcome(props: &WelcomeProps) -> Html {
    let viewer = use_viewer();
    html! {
        <>
            <header class="header">
                { brand() }
                <div class="tools">{ lock_badge(&viewer) }{ theme_button() }</div>
            </header>
            <main class="welcome">
                { link_notes(&viewer, &props.notes) }
                <div onclick={Picker::show_named}>{ Html::from_html_unchecked(INVITATION.into()) }</div>
                <PasteBox />
                <h2>{ "Try a real plan" }</h2>
                <div class="examples">{ for EXAMPLES.iter().map(|it| example(&viewer, it)) }</div>
                <h2>{ "Make your own" }</h2>
                <div class="command"><code>{ COMMAND }</code>{ copy_button("Copy", "Copy the command", COMMAND) }</div>
                <p class="muted">
                    { "Either file works. " }
                    <code>{ "tfplan" }</code>
                    { " is the better one: it holds your sources, so each cause leads to its line." }
                </p>
                <h2>{ "Open a link" }</h2>
                <LinkBox />
            </main>
        </>
    }
}

fn example(viewer: &Viewer, example: &'static Example) -> Html {
    let viewer = viewer.clone();
    let open = move |_| {
        viewer.send(Event::ChoseExample);
        viewer.loader.take(example.files(), Intent::Open);
    };
    let content = html! {
        <>
            <span class="sketch" aria-hidden="true">
                { for example.chain.map(|action| symbol(action, action.symbol())) }
            </span>
            <strong>{ example.title }</strong>
            <span class="muted">{ example.story }</span>
        </>
    };
    button("tile example", content, open.into())
}
