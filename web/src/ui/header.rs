//! The bar at the top: what is open, search, and the menus.

use gloo::utils::{document_element, window};
use web_sys::{HtmlElement, Node};
use whyplan_model::counted;
use whyplan_protocol::{Overview, Picture, Rearrangement, Remedy};
use yew::prelude::*;

use super::icon::{self, icon, icon_button};
use super::intake::Picker;
use super::parts::{button, tally, truth};
use super::search::Search;
use super::share::share_items;
use super::shortcuts::is_within;
use crate::state::{Dialog, Event};
use crate::viewer::Viewer;

/// `on_screen` is the graph that a picture would show.
pub fn header(viewer: &Viewer, overview: &Overview, on_screen: Option<Picture>, is_example: bool) -> Html {
    let plan = overview.plans.get(overview.plan);
    let facts =
        [plan.map(|plan| plan.name.clone()), overview.tool.clone(), Some(counted(overview.resources, "resource"))];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    html! {
        <header class="header">
            if is_example { { home(viewer) } } else { { brand() } }
            <span class="facts" title={facts.clone()}>{ facts }</span>
            { plan.map(|plan| tally(&plan.tally)) }
            <div class="tools">
                <Search />
                { lock_badge(viewer) }
                { icon_button(icon::CONSOLE, "Evaluate an expression", viewer.on(Event::ShowDialog(Some(Dialog::Console)))) }
                <Menu label="Files" items={file_items(viewer)} />
                <Menu label="Share" items={share_items(viewer, on_screen)} />
                { theme_button() }
            </div>
        </header>
    }
}

pub fn brand() -> Html {
    html! { <span class="brand">{ "why" }<span>{ "plan" }</span></span> }
}

/// Only an example is closed so lightly: the user's own plan may be a paste that is nowhere else.
fn home(viewer: &Viewer) -> Html {
    let (loader, label) = (viewer.loader.clone(), "whyplan: back to the start");
    html! { <button type="button" aria-label={label} title={label} onclick={move |_| loader.close()}>{ brand() }</button> }
}

pub fn lock_badge(viewer: &Viewer) -> Html {
    let content = html! { <>{ icon(icon::LOCK) }<span>{ "Network locked" }</span></> };
    button("pill locked", content, viewer.on(Event::ShowDialog(Some(Dialog::Privacy))))
}

/// The page follows the system's theme until this is pressed. The choice is not stored.
pub fn theme_button() -> Html {
    let switch = |_| {
        let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let chosen = document_element().get_attribute("data-theme");
        let is_dark = chosen.map_or(system.is_some_and(|dark| dark.matches()), |theme| theme == "dark");
        let _ = document_element().set_attribute("data-theme", if is_dark { "light" } else { "dark" });
    };
    icon_button(icon::THEME, "Switch between light and dark", switch.into())
}

pub fn menu_item(title: &'static str, hint: &'static str, onclick: Callback<MouseEvent>) -> Html {
    button("menu-item closes", html! { <span><strong>{ title }</strong><small>{ hint }</small></span> }, onclick)
}

fn file_items(viewer: &Viewer) -> Html {
    let (loader, link) = (viewer.loader.clone(), Event::ShowDialog(Some(Dialog::Link(String::new()))));
    let (undoer, show) = (loader.clone(), |dialog| viewer.on(Event::ShowDialog(Some(dialog))));
    let undo = Callback::from(move |_| undoer.apply(Remedy::Rearrange(Rearrangement::Undo)));
    html! {
        <>
            { menu_item("Show the files", "What was read, and what was not", show(Dialog::Files)) }
            { menu_item("Add files", "Sources, a state, or a later plan to compare", Picker::Add.show()) }
            { menu_item("Add a folder", "The .tf sources of this plan", Picker::Folder.show()) }
            { menu_item("Add the sources from before", "Their folder, to name each edit", Picker::BaseFolder.show()) }
            { menu_item("Add a diff", "Or an earlier saved plan, or an archive", Picker::BaseFile.show()) }
            <hr />
            { menu_item("Open another plan", "Or drop or paste it anywhere", Picker::Open.show()) }
            { menu_item("Paste text", "A plan, a log or a bug report", show(Dialog::Paste)) }
            { menu_item("Open a link", "In a new tab", viewer.on(link)) }
            if loader.can_undo() { { menu_item("Go back", "To what this plan took the place of", undo) } }
            { menu_item("Close", "Forget this plan", Callback::from(move |_| loader.close())) }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct MenuProps {
    label: &'static str,
    items: Html,
}

/// Closes on Escape, when the focus leaves it, and after an item of the class `closes`.
#[component]
fn Menu(props: &MenuProps) -> Html {
    let is_open = use_state_eq(|| false);
    let (root, opener) = (use_node_ref(), use_node_ref());
    let (setter, target) = (is_open.setter(), opener.clone());
    let show = Callback::from(move |open| {
        setter.set(open);
        // Safari does not focus a button that is clicked.
        let _ = target.cast::<HtmlElement>().map(|opener| opener.focus());
    });
    let (setter, within) = (is_open.setter(), root.clone());
    let onfocusout = move |event: FocusEvent| {
        let next = event.related_target().map(wasm_bindgen::JsCast::unchecked_into::<Node>);
        if !within.get().is_some_and(|root| root.contains(next.as_ref())) {
            setter.set(false);
        }
    };
    let (on_escape, after_item) = (show.clone(), show.clone());
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            event.stop_propagation();
            on_escape.emit(false);
        }
    };
    let onclick = move |event: MouseEvent| {
        if is_within(&event, ".closes") {
            after_item.emit(false);
        }
    };
    let flipped = !*is_open;
    html! {
        <div ref={root} class={classes!("menu", is_open.then_some("open"))} {onfocusout} {onkeydown}>
            <button
                ref={opener}
                type="button"
                class="button"
                aria-expanded={truth(*is_open)}
                onclick={show.reform(move |_| flipped)}
            >
                { props.label }
                { icon(icon::DOWN) }
            </button>
            if *is_open { <div class="popover" tabindex="-1" {onclick}>{ props.items.clone() }</div> }
        </div>
    }
}
