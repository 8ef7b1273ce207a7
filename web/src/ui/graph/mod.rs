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

use web_sys::Element;
use whyplan_protocol::{Lens, Question, Response, Scene, SceneSpec, View};
use yew::prelude::*;

use self::camera::Screen;
use self::canvas::Canvas;
use self::gestures::Resizes;
use super::parts::{paragraph, toggle, unanswered};
use crate::browser::mark_after_paint;
use crate::state::{Event, Spot};
use crate::viewer::{Answer, Viewer, use_answer, use_viewer};

#[derive(PartialEq, Properties)]
pub struct GraphProps {
    pub spec: SceneSpec,
    pub spot: Spot,
}

#[component]
pub fn Graph(props: &GraphProps) -> Html {
    let viewer = use_viewer();
    let (room, is_measured) = use_room(props.spot.subject.is_some());
    // A scene for the room that there was would be laid out in vain, and flash on the screen.
    let wanted = use_mut_ref(|| None);
    if is_measured {
        wanted.replace(Some(Question::Scene(props.spec.clone())));
    }
    let answer = use_answer(wanted.borrow().clone());
    let scene =
        if let Some(Response::Scene(scene)) = answer.as_ref().map(Answer::response) { Some(scene) } else { None };
    // Lighting a scene that is about to give way to a path would move its camera, which is kept for the way back.
    let staying = scene.filter(|scene| scene.spec.path_to == props.spec.path_to);
    let highlight = use_answer(
        staying.zip(props.spot.focus()).map(|(scene, focus)| Question::Highlight(scene.spec.clone(), focus)),
    );
    use_effect_with(scene.is_some(), |&is_drawn| {
        if is_drawn {
            mark_after_paint("whyplan:drawn");
        }
    });
    let drawing = match (scene, &answer) {
        (Some(scene), _) if let Some(empty) = &scene.empty => paragraph("unanswered", empty),
        (Some(_), Some(scene)) => html! { <Canvas scene={scene.clone()} {highlight} sought={props.spec.show} /> },
        _ => unanswered(answer.as_ref()),
    };
    html! {
        <div class="graph">
            <div class="switches">{ scene.map(|scene| switches(&viewer, scene, props)) }</div>
            <div ref={room} class="room" />
            { drawing }
        </div>
    }
}

/// Tells the state how much room there is. The inspector takes some, and that must be known before the next scene.
#[hook]
fn use_room(has_inspector: bool) -> (NodeRef, bool) {
    let (viewer, node, measured_with) = (use_viewer(), use_node_ref(), use_state_eq(|| None));
    let (room, measured) = (node.clone(), measured_with.setter());
    use_effect_with(has_inspector, move |_| {
        let resizes = room.cast::<Element>().and_then(|element| {
            let watched = element.clone();
            let measure = move || viewer.send(Event::Resized(Screen::of(&watched).for_scene()));
            measure();
            measured.set(Some(has_inspector));
            Resizes::watch(&element, measure)
        });
        move || drop(resizes)
    });
    (node, *measured_with == Some(has_inspector))
}

fn switches(viewer: &Viewer, scene: &Scene, GraphProps { spec, spot }: &GraphProps) -> Html {
    if spot.resource().is_some() && spot.probe.is_none() {
        let is_on = spec.path_to.is_some();
        let label = if spec.view == View::Causes { "Only its path" } else { "Only its neighbours" };
        return toggle("switch", label.into(), is_on, viewer.on(Event::ShowPath(!is_on)));
    }
    let switch = |&lens: &Lens| {
        let (label, is_on) =
            (if lens == Lens::Replacements { "Replacements" } else { "Unknowns" }, spec.only == Some(lens));
        toggle("switch", label.into(), is_on, viewer.on(Event::ShowOnly((!is_on).then_some(lens))))
    };
    html! {
        if !scene.lenses.is_empty() {
            <div role="group" aria-label="Show only"><span class="muted">{ "Only" }</span>{ for scene.lenses.iter().map(switch) }</div>
        }
    }
}
