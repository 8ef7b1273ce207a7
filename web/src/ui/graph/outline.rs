//! Cards as plain boxes, a few paths for any number of them: the view from far away, and the minimap.

use std::borrow::Cow;

use web_sys::Element;
use whyplan_protocol::Scene;
use yew::prelude::*;

use super::canvas::scene_of;
use super::geometry::{extent, rounded};
use super::lighting::Lighting;
use super::viewport::{Motion, Viewport};
use crate::viewer::Answer;

/// A smaller scene needs no map.
const FEWEST_MAPPED: usize = 8;

/// The name of an action or a kind, and a class.
type Look = (&'static str, &'static str);

/// Joins the paths that look alike.
pub fn gather<'a>(paths: impl Iterator<Item = (Look, Cow<'a, str>)>) -> Vec<(Look, String)> {
    let mut joined: Vec<(Look, String)> = Vec::new();
    for (look, path) in paths {
        match joined.iter_mut().find(|(each, _)| *each == look) {
            Some((_, all)) => all.push_str(&path),
            None => joined.push((look, path.into_owned())),
        }
    }
    joined
}

fn boxes(scene: &Scene, lighting: Lighting, positions: &[usize]) -> Html {
    let paths = positions.iter().filter_map(|&position| {
        let card = scene.cards.get(position)?;
        let [x, y, width, height] = rounded(card.rect);
        let look = (card.action.name(), if lighting.has_card(position) { "box" } else { "box dim" });
        Some((look, format!("M{x} {y}h{width}v{height}h-{width}z").into()))
    });
    gather(paths).into_iter().map(|((action, class), d)| html! { <path {class} data-action={action} {d} /> }).collect()
}

pub fn outline(scene: &Scene, lighting: Lighting, positions: &[usize]) -> Html {
    html! { <svg class="outline" aria-hidden="true">{ boxes(scene, lighting, positions) }</svg> }
}

#[derive(PartialEq, Properties)]
pub struct MinimapProps {
    pub scene: Answer,
    pub viewport: Viewport,
}

/// Shown only once the user has moved, while part of the scene is off the screen. The keyboard pans without it.
#[component]
pub fn Minimap(props: &MinimapProps) -> Html {
    let Some(scene) = scene_of(&props.scene).filter(|scene| scene.cards.len() >= FEWEST_MAPPED) else {
        return Html::default();
    };
    let (viewport, all) = (props.viewport.clone(), Vec::from_iter(0..scene.cards.len()));
    let steer = Callback::from(move |event: PointerEvent| {
        if let Some(map) = event.target_dyn_into::<Element>().filter(|_| event.buttons() == 1) {
            let _ = map.set_pointer_capture(event.pointer_id());
            let (bounds, scene) = (map.get_bounding_client_rect(), viewport.scene.get());
            let x = (f64::from(event.client_x()) - bounds.left()) / bounds.width();
            let y = (f64::from(event.client_y()) - bounds.top()) / bounds.height();
            let camera =
                viewport.camera().centred_on(x as f32 * scene.width, y as f32 * scene.height, viewport.screen());
            viewport.move_to(camera, Motion::Jump);
        }
    });
    let [_, _, width, height] = rounded(extent(scene));
    // A very tall or wide scene is stretched, or it would be a line.
    let fit = |length: i32, other: i32| (150 * i64::from(length) / i64::from(length.max(other).max(1))).max(56);
    html! {
        <div class="minimap" aria-hidden="true">
            <svg
                viewBox={format!("0 0 {width} {height}")}
                preserveAspectRatio="none"
                width={fit(width, height).to_string()}
                height={fit(height, width).to_string()}
                onpointerdown={&steer}
                onpointermove={&steer}
            >
                { boxes(scene, Lighting::default(), &all) }
                <rect ref={&props.viewport.lens} class="lens" />
            </svg>
        </div>
    }
}
