//! The modal dialog. The browser's own element keeps the focus inside and closes on Escape.

use gloo::events::EventListener;
use web_sys::HtmlDialogElement;
use whyplan_protocol::ResourceId;
use yew::prelude::*;

use super::console::Console;
use super::files::{FileList, PasteBox};
use super::icon::{self, icon_button};
use super::link::LinkBox;
use super::share::{Redacted, Share};
use super::source::Source;
use crate::state::{Dialog, Event};
use crate::viewer::use_viewer;

pub fn dialog(dialog: &Dialog, selected: Option<ResourceId>) -> Html {
    let (title, class, body) = match dialog {
        Dialog::Source(place) => {
            (place.label.as_str(), "wide", html! { <Source place={place.clone()} from={selected} /> })
        }
        Dialog::Link(text) => ("Open a link", "", html! { <LinkBox text={text.clone()} keeps_page=true /> }),
        Dialog::Paste => ("Paste text", "", html! { <PasteBox /> }),
        Dialog::Files => ("Files", "", html! { <FileList /> }),
        Dialog::Console => ("Evaluate an expression", "wide", html! { <Console /> }),
        Dialog::Share(format, picture) => {
            ("Share", "wide", html! { <Share format={*format} picture={picture.clone()} /> })
        }
        Dialog::Redacted => ("Share a redacted plan", "wide", html! { <Redacted /> }),
        Dialog::Privacy => ("The network is locked", "", privacy()),
    };
    html! { <Modal title={title.to_owned()} {class} {body} /> }
}

fn privacy() -> Html {
    html! {
        <ul class="bullets">
            <li>
                { "Before it took any file, this page told your browser to block its requests, and its worker's. It cannot undo that." }
            </li>
            <li>
                { "Nothing of a plan goes into the address bar, the history or storage. Close the tab, and it is gone." }
            </li>
            <li>{ "What Terraform hides stays masked until you reveal it, and under Share even then. A secret that nothing marks or names may show." }</li>
            <li>
                { "To check, open the developer console and run " }
                <code>{ "fetch(location.href)" }</code>
                { ". The browser refuses. Or go offline: everything still works." }
            </li>
        </ul>
    }
}

#[derive(PartialEq, Properties)]
struct ModalProps {
    title: String,
    class: &'static str,
    body: Html,
}

#[component]
fn Modal(props: &ModalProps) -> Html {
    let viewer = use_viewer();
    let node = use_node_ref();
    use_effect_with(node.clone(), move |node| {
        let listener = node.cast::<HtmlDialogElement>().map(|dialog| {
            let _ = dialog.show_modal();
            EventListener::new(&dialog, "close", move |_| viewer.send(Event::ShowDialog(None)))
        });
        move || drop(listener)
    });
    // Closing the element, rather than removing it, returns the focus to where it was.
    let element = node.clone();
    let close = Callback::from(move |_| element.cast::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close));
    let (backdrop, close_from_outside) = (node.clone(), close.clone());
    // Not on a click, which a selection that ends outside also is.
    let onmousedown = move |event: MouseEvent| {
        if event.target_dyn_into() == backdrop.get() {
            event.prevent_default();
            close_from_outside.emit(event);
        }
    };
    html! {
        <dialog ref={node} class={props.class} aria-labelledby="dialog-title" {onmousedown}>
            <div class="dialog-head">
                <h2 id="dialog-title">{ &props.title }</h2>
                { icon_button(icon::CLOSE, "Close", close) }
            </div>
            <div class="dialog-body">{ props.body.clone() }</div>
        </dialog>
    }
}
