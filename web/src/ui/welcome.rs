//! The empty page: what whyplan does, and the ways to start.

use js_sys::Uint8Array;
use whyplan_protocol::Action;
use whyplan_protocol::wire::Intent;
use yew::prelude::*;

use super::copy::copy_button;
use super::files::PasteBox;
use super::header::{brand, lock_badge, theme_button};
use super::icon::{self, icon};
use super::intake::Picker;
use super::link::LinkBox;
use super::notices::link_notes;
use super::parts::{button, symbol};
use crate::browser::files::named;
use crate::state::Event;
use crate::viewer::{Viewer, use_viewer};

const COMMAND: &str = "terraform plan -out=tfplan && terraform show -json tfplan > plan.json";

struct Example {
    files: &'static [(&'static str, &'static [u8])],
    title: &'static str,
    story: &'static str,
    chain: [Action; 3],
}

static EXAMPLES: [Example; 4] = [
    Example {
        files: &[
            ("bookshop.tfplan", include_bytes!("../../examples/bookshop/bookshop.tfplan")),
            ("terraform.tfvars", include_bytes!("../../examples/bookshop/terraform.tfvars")),
            ("change.diff", include_bytes!("../../examples/bookshop/change.diff")),
        ],
        title: "The bookshop",
        story: "A pull request of three lines changes 46 resources in five modules, and loses a disk.",
        chain: [Action::Replace, Action::Update, Action::Replace],
    },
    Example {
        files: &[("deferred-key-vault.tfplan", include_bytes!("../../examples/deferred-key-vault.tfplan"))],
        title: "The deferred key vault",
        story: "One tag changes on a vault, and all its secrets are replaced.",
        chain: [Action::Update, Action::Read, Action::Replace],
    },
    Example {
        files: &[("subnet-cascade.tfplan", include_bytes!("../../examples/subnet-cascade.tfplan"))],
        title: "The subnet cascade",
        story: "A new address range replaces a subnet, and then what stands in it.",
        chain: [Action::Replace, Action::Replace, Action::Update],
    },
    Example {
        files: &[("automation-certificate.tfplan", include_bytes!("../../examples/automation-certificate.tfplan"))],
        title: "The automation certificate",
        story: "A certificate is replaced, though nobody touched it.",
        chain: [Action::Update, Action::Read, Action::Replace],
    },
];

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
                <h1>{ "Terraform says what will change." }<br /><em>{ "whyplan says why." }</em></h1>
                <p class="lead">
                    { "Drop a plan to follow each change back to the edit that caused it, without the plan ever leaving your browser." }
                </p>
                <div class="landing">
                    { icon(icon::DROP) }
                    <strong>{ "Drop or paste anywhere on this page" }</strong>
                    <p class="muted">
                        { "A saved plan, plan JSON, a state, .tf files, plan text, a CI log or a whole bug report" }
                    </p>
                    <div class="actions">
                        { button("button primary", "Choose files", Picker::Open.show()) }
                        { button("button", "Choose a folder", Picker::Folder.show()) }
                    </div>
                </div>
                <h2>{ "Try a real plan" }</h2>
                <div class="examples">{ for EXAMPLES.iter().map(|it| example(&viewer, it)) }</div>
                <h2>{ "Make your own" }</h2>
                <div class="command"><code>{ COMMAND }</code>{ copy_button("Copy", "Copy the command", COMMAND) }</div>
                <p class="muted">
                    { "Either file works. " }
                    <code>{ "tfplan" }</code>
                    { " is the better one: it holds your sources, so each cause leads to its line." }
                </p>
                <h2>{ "Paste text" }</h2>
                <PasteBox />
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
        let files = example.files.iter().flat_map(|&(name, bytes)| named(name, &Uint8Array::from(bytes)));
        viewer.loader.take(files.collect(), Intent::Open);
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
