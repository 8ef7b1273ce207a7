//! What an unknown value will be. Each hole leads to the resource that fills it.

use whyplan_protocol::{Outcome, Preview, PreviewPiece};
use yew::prelude::*;

use crate::state::{Event, Subject};
use crate::ui::parts::button;
use crate::viewer::use_viewer;

#[derive(PartialEq, Properties)]
pub struct PreviewProps {
    pub preview: Preview,
}

#[component]
pub fn PreviewView(PreviewProps { preview }: &PreviewProps) -> Html {
    let viewer = use_viewer();
    let piece = |piece: &PreviewPiece| match piece.source {
        Some(id) => button("hole", piece.text.clone(), viewer.on(Event::Select(Subject::Resource(id)))),
        None => html! { <span class={classes!(piece.is_hole.then_some("hole"))}>{ piece.text.clone() }</span> },
    };
    let label = match preview.outcome {
        Some(outcome) => format!("known after apply, {}", outcome.label()),
        None => "known after apply".into(),
    };
    let is_same = preview.outcome == Some(Outcome::Same);
    html! {
        <>
            // What changes inside is drawn below, and says more than the whole.
            if preview.changes.is_none() {
                <span class="foreseen">{ for preview.pieces.iter().map(piece) }</span>
            } else {
                <span class="foreseen">{ for holes(preview).into_iter().map(piece) }</span>
            }
            { " " }
            <span class={classes!("foreseen-outcome", is_same.then_some("same"))}>{ label }</span>
        </>
    }
}

/// Each once.
fn holes(preview: &Preview) -> Vec<&PreviewPiece> {
    let mut holes = Vec::new();
    for piece in preview.pieces.iter().filter(|piece| piece.is_hole) {
        if !holes.contains(&piece) {
            holes.push(piece);
        }
    }
    holes
}
