//! The "open a link" box, and the screen shown while a link is fetched.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::parts::button;
use crate::link::Link;
use crate::state::Event;
use crate::viewer::use_viewer;

#[derive(PartialEq, Properties)]
pub struct LinkBoxProps {
    #[prop_or_default]
    pub text: String,
    /// Whether the link opens in a new tab.
    #[prop_or_default]
    pub keeps_page: bool,
}

#[component]
pub fn LinkBox(props: &LinkBoxProps) -> Html {
    let viewer = use_viewer();
    let text = use_state_eq(|| {
        // A link that led to no plan stays, to be corrected.
        Link::text_in_address().filter(|_| !props.keeps_page).unwrap_or_else(|| props.text.clone())
    });
    let link = Link::parse(&text);
    let hint = match &link {
        Ok(link) if props.keeps_page => {
            format!("A new tab asks {} for it, with no credentials, and then locks.", link.host())
        }
        Ok(link) => format!("The page reloads, asks {} for it with no credentials, and then locks.", link.host()),
        Err(_) if text.is_empty() => "A raw file, a gist, or a GitHub issue or pull request.".to_owned(),
        Err(fault) => (*fault).to_owned(),
    };
    let (setter, keeps_page, disabled) = (text.setter(), props.keeps_page, link.is_err());
    let oninput = move |event: InputEvent| setter.set(event.target_unchecked_into::<HtmlInputElement>().value());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        link.iter().for_each(|link| link.open(keeps_page));
        viewer.send(Event::ShowDialog(None));
    };
    html! {
        <form class="link-box" {onsubmit}>
            <input
                type="text"
                inputmode="url"
                aria-label="Link"
                placeholder="https://github.com/owner/repo/issues/123"
                autocomplete="off"
                spellcheck="false"
                autofocus={keeps_page}
                value={(*text).clone()}
                {oninput}
            />
            <button class="button" {disabled}>{ "Open link" }</button>
            <p class="muted" aria-live="polite">{ hint }</p>
        </form>
    }
}

#[derive(PartialEq, Properties)]
pub struct FetchingProps {
    pub link: Link,
    pub cancel: Callback<MouseEvent>,
}

#[component]
pub fn Fetching(FetchingProps { link, cancel }: &FetchingProps) -> Html {
    html! {
        <main class="fetching">
            <h1>{ "Fetching from " }{ link.host() }</h1>
            <code>{ &link.url }</code>
            <progress aria-label="Fetching" />
            <p class="muted">
                { "The request is a GET with no credentials. The network locks before any of the answer is explained." }
            </p>
            { button("button", "Cancel", cancel.clone()) }
        </main>
    }
}
