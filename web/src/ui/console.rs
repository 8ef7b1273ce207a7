//! The box that evaluates an expression, and a value as it and the source view show one.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use whyplan_protocol::{Evaluation, Question, Response, UnknownPart, number};
use yew::prelude::*;

use super::panel::Reveal;
use super::parts::{capped, code, prose, unanswered};
use crate::viewer::{Answer, use_answer};

#[component]
pub fn Console() -> Html {
    let (module, expression) = (use_state_eq(String::new), use_state_eq(String::new));
    let modules = use_answer(Some(Question::Modules));
    let question = Question::Evaluation { module: (*module).clone(), expression: (*expression).clone() };
    let answer = use_answer((!expression.trim().is_empty()).then_some(question));
    let modules =
        if let Some(Response::Modules(modules)) = modules.as_ref().map(Answer::response) { &modules[..] } else { &[] };
    let option = |address: &String| {
        let label = if address.is_empty() { "Root module" } else { address.as_str() };
        html! { <option value={address.clone()} selected={*address == *module}>{ label }</option> }
    };
    let (typed, chosen) = (expression.setter(), module.setter());
    let oninput = move |event: InputEvent| typed.set(event.target_unchecked_into::<HtmlInputElement>().value());
    let onchange = move |event: Event| chosen.set(event.target_unchecked_into::<HtmlSelectElement>().value());
    let result = match answer.as_ref().map(Answer::response) {
        Some(Response::Evaluation(found)) => {
            let question = Question::RevealValue { module: (*module).clone(), expression: (*expression).clone() };
            html! { <>{ evaluation(found) }if found.can_reveal { <div class="revealing"><Reveal {question} /></div> }</> }
        }
        Some(_) => unanswered(answer.as_ref()),
        None => html! {
            <p class="muted">{ "Any expression of the Terraform language. Resources have their planned values, and secrets are masked until you reveal them." }</p>
        },
    };
    html! {
        <div class="console">
            <div class="console-line">
                <input
                    type="text"
                    aria-label="Expression"
                    placeholder="merge(local.tags, var.tags)"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    autofocus=true
                    {oninput}
                />
                if modules.len() > 1 {
                    <select aria-label="Module" {onchange}>{ for modules.iter().map(option) }</select>
                }
            </div>
            <div role="status">{ result }</div>
        </div>
    }
}

pub fn evaluation(Evaluation { lines, is_error, unknowns, .. }: &Evaluation) -> Html {
    let text = lines.items.join("\n");
    if *is_error {
        return html! { <p class="evaluation muted">{ text }</p> };
    }
    let unknown = |UnknownPart { path, origin }: &UnknownPart| {
        html! { <>if !path.is_empty() { { code(path) }{ " " } }{ prose(origin) }</> }
    };
    html! {
        <div class="evaluation">
            <pre tabindex="0">{ text }</pre>
            if lines.more > 0 { <p class="muted">{ format!("and {} more lines", number(lines.more)) }</p> }
            if !unknowns.items.is_empty() { { capped("origins", unknowns, &unknown) } }
        </div>
    }
}
