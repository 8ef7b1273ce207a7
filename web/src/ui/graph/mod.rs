//! "Causes" and "All resources": a scene that the worker laid out, of which only what is on the screen is drawn.

mod camera;
mod canvas;
mod cards;
mod edges;
mod geometry;
mod gestures;
mod keys;
mod lighting;
mod outline;
mod viewport;

use whyplan_protocol::{Question, Response, SceneSpec};
use yew::prelude::*;

use self::canvas::Canvas;
use super::parts::{paragraph, unanswered};
use crate::browser::mark_after_paint;
use crate::state::Spot;
use crate::viewer::{Answer, use_answer};

#[derive(PartialEq, Properties)]
pub struct GraphProps {
    pub spec: SceneSpec,
    pub spot: Spot,
}

#[component]
pub fn Graph(props: &GraphProps) -> Html {
    let answer = use_answer(Some(Question::Scene(props.spec.clone())));
    let scene =
        if let Some(Response::Scene(scene)) = answer.as_ref().map(Answer::response) { Some(scene) } else { None };
    let highlight =
        use_answer(scene.zip(props.spot.focus()).map(|(scene, focus)| Question::Highlight(scene.spec.clone(), focus)));
    use_effect_with(scene.is_some(), |&is_drawn| {
        if is_drawn {
            mark_after_paint("whyplan:drawn");
        }
    });
    match (scene, &answer) {
        (Some(scene), _) if let Some(empty) = &scene.empty => paragraph("unanswered", empty),
        (Some(_), Some(scene)) => html! { <Canvas scene={scene.clone()} {highlight} sought={props.spec.show} /> },
        _ => unanswered(answer.as_ref()),
    }
}
