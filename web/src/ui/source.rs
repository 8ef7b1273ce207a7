//! Lines of a source file or a paste, with an expression marked.

use web_sys::Element;
use whyplan_protocol::{ExcerptLine, Place, Question, Response};
use yew::prelude::*;

use super::parts::{pieces, unanswered};
use crate::viewer::{Answer, use_answer};

#[derive(PartialEq, Properties)]
pub struct SourceProps {
    pub place: Place,
}

#[component]
pub fn Source(props: &SourceProps) -> Html {
    let answer = use_answer(Some(Question::Excerpt(props.place.clone())));
    let node = use_node_ref();
    use_effect_with((node.clone(), answer.clone()), |(node, _)| {
        scroll_to_mark(node);
    });
    let Some(Response::Excerpt(excerpt)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    html! {
        <div ref={node} class="source" role="group" aria-label={excerpt.name.clone()} tabindex="0">
            { for excerpt.lines.iter().map(line) }
        </div>
    }
}

fn line(line: &ExcerptLine) -> Html {
    let is_marked = line.pieces.iter().any(|piece| piece.marked);
    html! {
        <div class={classes!("line", is_marked.then_some("marked"))}>
            <span class="number">{ line.number }</span>
            <span>{ pieces(&line.pieces) }</span>
        </div>
    }
}

fn scroll_to_mark(node: &NodeRef) -> Option<()> {
    let source: Element = node.cast()?;
    let mark = source.query_selector("mark").ok()??;
    let below = mark.get_bounding_client_rect().top() - source.get_bounding_client_rect().top();
    source.scroll_by_with_x_and_y(0.0, below - f64::from(source.client_height()) / 3.0);
    Some(())
}
