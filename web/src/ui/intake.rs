//! The ways in that work anywhere on the page: drop, paste and the file pickers.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, Element, HtmlElement, HtmlInputElement};
use whyplan_protocol::wire::Intent;
use yew::prelude::*;

use super::shortcuts::is_typing;
use crate::browser::files;
use crate::link::Link;
use crate::state::{self, Dialog};
use crate::viewer::{Viewer, use_viewer};

#[derive(Clone, Copy)]
pub enum Picker {
    Open,
    Add,
    Folder,
    BaseFile,
    BaseFolder,
}

impl Picker {
    fn id(self) -> &'static str {
        match self {
            Picker::Open => "pick-open",
            Picker::Add => "pick-add",
            Picker::Folder => "pick-folder",
            Picker::BaseFile => "pick-base-file",
            Picker::BaseFolder => "pick-base-folder",
        }
    }

    /// A click handler that shows the browser's picker.
    pub fn show(self) -> Callback<MouseEvent> {
        Callback::from(move |_| click(self.id()))
    }

    /// The same for a button of plain HTML, which names its picker.
    pub fn show_named(event: MouseEvent) {
        if let Some(id) = event.target_unchecked_into::<Element>().get_attribute("data-picker") {
            click(&id);
        }
    }

    fn input(self, viewer: &Viewer) -> Html {
        let intent = match self {
            Picker::Open => Intent::OpenOrRefine,
            Picker::Add => Intent::Add,
            Picker::Folder => Intent::AddSources,
            Picker::BaseFile | Picker::BaseFolder => Intent::AddBase,
        };
        let loader = viewer.loader.clone();
        let onchange = move |event: Event| {
            let input: HtmlInputElement = event.target_unchecked_into();
            loader.take(files::listed(input.files()), intent);
            // Or the same file could not be picked twice.
            input.set_value("");
        };
        let folder = matches!(self, Picker::Folder | Picker::BaseFolder);
        html! { <input type="file" id={self.id()} hidden=true multiple=true webkitdirectory={folder} {onchange} /> }
    }
}

fn click(id: &str) {
    if let Some(input) = document().get_element_by_id(id) {
        input.unchecked_ref::<HtmlElement>().click();
    }
}

#[derive(PartialEq, Properties)]
pub struct IntakeProps {
    pub is_open: bool,
}

#[component]
pub fn Intake(props: &IntakeProps) -> Html {
    let viewer = use_viewer();
    let hovered = use_state_eq(|| None);
    let (listening, hover) = (viewer.clone(), hovered.setter());
    use_effect_with((), move |()| {
        let listeners = listen(&listening, &hover);
        move || drop(listeners)
    });
    let zone = |intent, title, text| {
        let class = classes!(
            "drop-zone",
            (intent == Intent::Add).then_some("adds"),
            (*hovered == Some(intent)).then_some("hot")
        );
        html! { <div {class}><strong>{ title }</strong><span>{ text }</span></div> }
    };
    html! {
        <>
            { for [Picker::Open, Picker::Add, Picker::Folder, Picker::BaseFile, Picker::BaseFolder].map(|picker| picker.input(&viewer)) }
            if hovered.is_some() {
                <div class="drop-cover">
                    if props.is_open {
                        { zone(Intent::OpenOrRefine, "Drop to open", "A plan takes this one's place. Its sources, state or apply log refine it.") }
                        { zone(Intent::Add, "Drop to add", "Keep both plans, and compare them.") }
                    } else {
                        { zone(Intent::OpenOrRefine, "Drop to explain", "Nothing leaves your browser.") }
                    }
                </div>
            }
        </>
    }
}

fn listen(viewer: &Viewer, hover: &UseStateSetter<Option<Intent>>) -> [EventListener; 5] {
    let on = |name, handle: fn(&Viewer, &Event) -> Option<Intent>| {
        let (viewer, hover, options) = (viewer.clone(), hover.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(&document(), name, options, move |event| hover.set(handle(&viewer, event)))
    };
    // Each handler says which zone is under the pointer afterwards.
    [
        on("dragenter", drag_over),
        on("dragover", drag_over),
        on("dragleave", drag_leave),
        on("drop", drop_on),
        on("paste", paste),
    ]
}

fn zone_under(event: &Event) -> Intent {
    let zone = event.target_dyn_into::<Element>().and_then(|target| target.closest(".drop-zone.adds").ok()?);
    if zone.is_some() { Intent::Add } else { Intent::OpenOrRefine }
}

fn carried_files(event: &Event) -> Option<DataTransfer> {
    event.unchecked_ref::<DragEvent>().data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))
}

fn drag_over(_: &Viewer, event: &Event) -> Option<Intent> {
    carried_files(event)?;
    event.prevent_default();
    Some(zone_under(event))
}

fn drag_leave(_: &Viewer, event: &Event) -> Option<Intent> {
    carried_files(event)?;
    // Leaving for no other element is leaving the window.
    event.unchecked_ref::<DragEvent>().related_target().map(|_| zone_under(event))
}

fn drop_on(viewer: &Viewer, event: &Event) -> Option<Intent> {
    let dropped = files::dropped(&carried_files(event)?);
    event.prevent_default();
    viewer.loader.take_when_listed(dropped, zone_under(event));
    None
}

fn paste(viewer: &Viewer, event: &Event) -> Option<Intent> {
    let clipboard = event.unchecked_ref::<ClipboardEvent>().clipboard_data().filter(|_| !is_typing(event))?;
    event.prevent_default();
    let (text, mut pasted) = (clipboard.get_data("text/plain").unwrap_or_default(), files::listed(clipboard.files()));
    let line = text.trim();
    if !line.contains(char::is_whitespace) && line.starts_with("http") && Link::parse(line).is_ok() {
        viewer.send(state::Event::ShowDialog(Some(Dialog::Link(line.to_owned()))));
        return None;
    }
    // Office programs and browsers put a picture of the text beside it.
    pasted.retain(|file| line.is_empty() || !file.type_().starts_with("image/"));
    if pasted.is_empty() && !line.is_empty() {
        pasted.extend(files::named("paste", &text.as_str().into()));
    }
    viewer.loader.take(pasted, Intent::OpenOrRefine);
    None
}
