//! Lines of a source file or a paste, with an expression marked, and the value of the one that is pointed at.

use web_sys::Element;
use whyplan_protocol::{ExcerptLine, Piece, Place, Pointed, Question, ResourceId, Response, Supposition, Term, number};
use yew::prelude::*;

use super::console::evaluation;
use super::panel::Reveal;
use super::parts::{code, unanswered};
use super::trial::try_button;
use crate::viewer::{Answer, use_answer, use_viewer};

#[derive(PartialEq, Properties)]
pub struct SourceProps {
    pub place: Place,
    /// The instance that is selected.
    pub from: Option<ResourceId>,
}

#[component]
pub fn Source(props: &SourceProps) -> Html {
    let viewer = use_viewer();
    let answer = use_answer(Some(Question::Excerpt(props.place.clone())));
    let terms = use_answer(Some(Question::Terms(props.place.clone())));
    let terms = if let Some(Response::Terms(terms)) = terms.as_ref().map(Answer::response) { &terms[..] } else { &[] };
    let pointed = use_state_eq(|| None::<Place>);
    let value = use_answer((*pointed).clone().map(|place| Question::Pointed(place, props.from)));
    let node = use_node_ref();
    use_effect_with((node.clone(), answer.is_some()), |(node, _)| {
        // Its arrow keys need the focus, and the dialog opens before there is anything to give it to.
        let _ = node.cast::<web_sys::HtmlElement>().map(|source| source.focus());
    });
    use_effect_with((node.clone(), answer.clone(), terms.is_empty()), |(node, ..)| {
        scroll_to_mark(node);
    });
    let Some(Response::Excerpt(excerpt)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    let mut stops: Vec<Place> = Vec::new();
    for term in terms {
        stops.extend((!stops.contains(&term.expression)).then(|| term.expression.clone()));
    }
    let (current, marked) = (pointed.clone(), props.place.start);
    let onkeydown = move |event: KeyboardEvent| {
        let next = match (event.key().as_str(), stops.iter().position(|stop| Some(stop) == current.as_ref())) {
            ("ArrowRight" | "ArrowLeft", None) => stops.iter().find(|stop| stop.start >= marked).or(stops.last()),
            ("ArrowRight", Some(at)) => stops.get(at + 1),
            ("ArrowLeft", Some(at)) => stops.get(at.saturating_sub(1)),
            _ => None,
        };
        next.into_iter().for_each(|next| current.set(Some(next.clone())));
    };
    let value = match value.as_ref().map(Answer::response) {
        Some(Response::Pointed(found)) => values(found),
        _ => html! { <p class="muted">{ "Point at an expression, or press ← or →, to see its value." }</p> },
    };
    html! {
        <>
            <div ref={node} class="source" role="group" aria-label={excerpt.name.clone()} tabindex="0" {onkeydown}>
                { for excerpt.lines.iter().map(|each| line(each, terms, &pointed)) }
            </div>
            if excerpt.can_reveal { <div class="revealing"><Reveal question={Question::RevealSource(props.place.clone())} /></div> }
            if excerpt.can_edit { <div class="actions">{ try_button(&viewer, "Try a change here", Supposition::Open(props.place.clone())) }</div> }
            if !terms.is_empty() { <div class="pointed" role="status">{ value }</div> }
        </>
    }
}

fn line(line: &ExcerptLine, terms: &[Term], pointed: &UseStateHandle<Option<Place>>) -> Html {
    let is_marked = line.pieces.iter().any(|piece| piece.marked);
    let (terms, mut offset): (Vec<_>, _) = (terms.iter().filter(|term| term.line == line.number).collect(), 0);
    let piece = |Piece { text, marked }: &Piece| {
        let content = with_terms(text, offset, &terms, pointed);
        offset += text.len();
        if *marked {
            html! { <mark>{ content }</mark> }
        } else {
            content
        }
    };
    let pieces: Html = line.pieces.iter().map(piece).collect();
    html! {
        <div class={classes!("line", is_marked.then_some("marked"))}>
            <span class="number">{ line.number }</span>
            <span>{ pieces }</span>
        </div>
    }
}

/// `text` stands at `offset` in its line.
fn with_terms(text: &str, offset: usize, terms: &[&Term], pointed: &UseStateHandle<Option<Place>>) -> Html {
    let (mut parts, mut done) = (Vec::new(), 0);
    for term in terms {
        let [start, end] =
            [term.start, term.end].map(|at| text.floor_char_boundary(at.saturating_sub(offset)).max(done));
        if start < end {
            let (inner, setter) = (term.expression.clone(), pointed.setter());
            let is_lit = pointed.as_ref().is_some_and(|outer| outer.start <= inner.start && inner.end <= outer.end);
            let onmouseenter = move |_| setter.set(Some(inner.clone()));
            let class = classes!("term", is_lit.then_some("lit"));
            parts.push(html! { <>{ &text[done..start] }<span {class} {onmouseenter}>{ &text[start..end] }</span></> });
            done = end;
        }
    }
    html! { <>{ for parts }{ &text[done..] }</> }
}

fn values(Pointed { source, values }: &Pointed) -> Html {
    let value = |(instance, value): &(String, _)| {
        html! { <>if !instance.is_empty() { <p class="muted">{ "in " }{ code(instance) }</p> }{ evaluation(value) }</> }
    };
    html! {
        <>
            <p>{ code(source) }</p>
            if values.items.is_empty() { <p class="muted">{ "It has no value, since its block has no instance." }</p> }
            { for values.items.iter().map(value) }
            if values.more > 0 { <p class="muted">{ format!("and {} more instances", number(values.more)) }</p> }
        </>
    }
}

fn scroll_to_mark(node: &NodeRef) -> Option<()> {
    let source: Element = node.cast()?;
    let mark = source.query_selector("mark").ok()??;
    let below = mark.get_bounding_client_rect().top() - source.get_bounding_client_rect().top();
    source.scroll_by_with_x_and_y(0.0, below - f64::from(source.client_height()) / 3.0);
    Some(())
}
