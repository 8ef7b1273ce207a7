//! The search box, on `/`.

use gloo::utils::document;
use web_sys::HtmlInputElement;
use whyplan_protocol::{Question, Resource, Response, SearchResults, number};
use yew::prelude::*;

use super::icon::{self, icon};
use super::parts::{resource_label, truth};
use super::shortcuts::use_shortcut;
use crate::state::Event;
use crate::viewer::{Answer, use_answer, use_viewer};

#[component]
pub fn Search() -> Html {
    let viewer = use_viewer();
    let input = use_node_ref();
    let (text, active, is_open) = (use_state_eq(String::new), use_state_eq(|| 0), use_state_eq(|| false));
    let question = (!text.trim().is_empty()).then(|| Question::Search((*text).clone()));
    let answer = use_answer(question.clone());
    let results = match answer.as_ref().map(Answer::response) {
        Some(Response::Search(results)) if *is_open => Some(results),
        _ => None,
    };
    use_shortcut("/", with_input(&input, |input| drop(input.focus().map(|()| input.select()))));
    use_effect_with(*active, |&active| reveal_option(active));

    let close = is_open.setter();
    let choose = Callback::from(move |resource: Resource| {
        close.set(false);
        viewer.send(Event::Find(resource));
    });
    // Enter may be pressed before the answer to the last letter has come.
    let is_entered = use_state_eq(|| false);
    let is_current = answer.as_ref().map(Answer::question) == question.as_ref();
    let chosen = results.and_then(|results| results.items.get(*active)).cloned();
    let (on_enter, entered) = (choose.clone(), is_entered.setter());
    use_effect_with(*is_entered && is_current, move |&is_due| {
        if is_due {
            entered.set(false);
            chosen.into_iter().for_each(|resource| on_enter.emit(resource));
        }
    });

    let (typed, first, open) = (text.setter(), active.setter(), is_open.setter());
    let oninput = move |event: InputEvent| {
        typed.set(event.target_unchecked_into::<HtmlInputElement>().value());
        first.set(0);
        open.set(true);
    };
    let count = results.map_or(0, |results| results.items.len()).max(1);
    let (cursor, open, leave) = (active.clone(), is_open.clone(), with_input(&input, |input| drop(input.blur())));
    let onkeydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowDown" if !*open => open.set(true),
            "ArrowDown" => cursor.set((*cursor + 1) % count),
            "ArrowUp" => cursor.set((*cursor + count - 1) % count),
            "Enter" => is_entered.set(true),
            "Escape" => leave.emit(()),
            _ => return,
        }
        event.prevent_default();
    };
    let (on_focus, on_blur) = (is_open.setter(), is_open.setter());
    let listed = results.filter(|results| !results.items.is_empty());
    html! {
        <div class="search" role="search">
            { icon(icon::SEARCH) }
            <input
                ref={input}
                type="text"
                role="combobox"
                aria-label="Search resources"
                placeholder="Search resources"
                autocomplete="off"
                spellcheck="false"
                aria-autocomplete="list"
                aria-expanded={truth(listed.is_some())}
                aria-controls={listed.map(|_| "results")}
                aria-activedescendant={listed.map(|_| option_id(*active))}
                value={(*text).clone()}
                {oninput}
                {onkeydown}
                onfocus={move |_| on_focus.set(true)}
                onblur={move |_| on_blur.set(false)}
            />
            <kbd aria-hidden="true">{ "/" }</kbd>
            if let Some(results) = results { { popover(results, *active, &choose) } }
        </div>
    }
}

fn with_input(node: &NodeRef, act: fn(&HtmlInputElement)) -> Callback<()> {
    let node = node.clone();
    Callback::from(move |()| node.cast().iter().for_each(act))
}

fn option_id(position: usize) -> String {
    format!("result-{position}")
}

fn reveal_option(position: usize) {
    if let Some(option) = document().get_element_by_id(&option_id(position)) {
        option.scroll_into_view_with_bool(false);
    }
}

fn popover(results: &SearchResults, active: usize, choose: &Callback<Resource>) -> Html {
    let option = |(position, resource): (usize, &Resource)| {
        let chosen = resource.clone();
        html! {
            <li
                id={option_id(position)}
                class="resource"
                role="option"
                aria-selected={truth(position == active)}
                onclick={choose.reform(move |_| chosen.clone())}
            >
                { resource_label(resource) }
            </li>
        }
    };
    let footer = match results.total() {
        0 => "No address holds those words.".to_owned(),
        total if results.more > 0 => {
            format!("The first {} of {}. Type more to narrow them.", results.items.len(), number(total))
        }
        total => format!("{total} found"),
    };
    html! {
        // A press must not take the focus from the box, which would close this before the click.
        <div class="popover" onmousedown={|event: MouseEvent| event.prevent_default()}>
            if !results.items.is_empty() {
                <ul id="results" role="listbox" aria-label="Resources">
                    { for results.items.iter().enumerate().map(option) }
                </ul>
            }
            <p
                class="muted"
                role="status"
            >
                { footer }
            </p>
        </div>
    }
}
