//! The canvas: decides what to draw, and moves the camera when the scene or the selection changes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use whyplan_protocol::{Focus, FoldKey, Rect, ResourceId, Response, Scene, SceneSpec, View};
use yew::prelude::*;

use super::camera::Camera;
use super::cards::Cards;
use super::edges::{badges, edges, legend};
use super::geometry::{extent, overlaps};
use super::gestures::Gestures;
use super::keys::{Cursor, use_cursor};
use super::lighting::Lighting;
use super::outline::{Minimap, outline};
use super::viewport::{Motion, Viewport};
use crate::state::Event;
use crate::ui::icon::{self, icon_button};
use crate::ui::shortcuts::has_focus;
use crate::viewer::{Answer, use_viewer};

/// With more than these in sight, their text is too small to read, and they are drawn as plain boxes.
const MOST_CARDS: usize = 220;
const MOST_REMEMBERED: usize = 4;

#[derive(PartialEq, Properties)]
pub struct CanvasProps {
    pub scene: Answer,
    pub highlight: Option<Answer>,
    /// The instance that a search unfolded the scene for.
    pub sought: Option<ResourceId>,
}

pub fn scene_of(answer: &Answer) -> Option<&Scene> {
    if let Response::Scene(scene) = answer.response() { Some(scene) } else { None }
}

/// What was last folded or unfolded, and where it was.
type Pin = Rc<Cell<Option<(FoldKey, Rect)>>>;

/// The scene on the screen, and how the user left the last few: a path or the inspector only interrupts one.
#[derive(Default)]
struct Memory {
    current: Option<SceneSpec>,
    left: Vec<(SceneSpec, Camera, usize)>,
}

#[component]
pub fn Canvas(props: &CanvasProps) -> Html {
    let viewer = use_viewer();
    let drawn = use_state_eq(|| None);
    let viewport = (*use_memo((), |()| Viewport::new(drawn.setter()))).clone();
    let cursor = use_cursor(&viewport);
    let pin: Pin = use_memo((), |()| Cell::new(None));
    use_effect_with(viewport.clone(), |viewport| {
        let gestures = Gestures::listen(viewport);
        move || drop(gestures)
    });
    let memory = use_mut_ref(Memory::default);
    let (moved, pinned, pointer) = (viewport.clone(), pin.clone(), cursor.clone());
    use_effect_with(props.scene.clone(), move |answer| {
        scene_of(answer).into_iter().for_each(|scene| enter(&moved, &pointer, scene, pinned.take(), &memory));
    });
    let scene = scene_of(&props.scene);
    let lighting = scene.map(|scene| Lighting::of(scene, props.highlight.as_ref())).unwrap_or_default();
    use_follow(
        &viewport,
        lighting.focus().cloned(),
        scene.map(|scene| lighting.wanted(scene)).unwrap_or_default(),
        props.sought,
    );
    let pointer = cursor.clone();
    let fold = use_callback(props.scene.clone(), move |(key, rect), answer| {
        let mut spec = scene_of(answer).map(|scene| scene.spec.clone()).unwrap_or_default();
        spec.toggle(key);
        pin.set(Some((key, rect)));
        viewer.send(Event::Fold(spec));
    });
    let visit = use_callback((), move |position, ()| pointer.rest(position));

    let Some(scene) = scene else { return Html::default() };
    let world = drawn.map(|area| {
        let in_sight: Vec<usize> =
            (0..).zip(&scene.cards).filter(|(_, it)| overlaps(area, it.rect)).map(|(at, _)| at).collect();
        let cards = Cards { answer: &props.scene, scene, lighting, cursor: &cursor, fold: &fold, visit: &visit };
        if in_sight.len() > MOST_CARDS {
            html! { <>{ edges(scene, lighting, area) }{ outline(scene, lighting, &in_sight) }</> }
        } else {
            html! { <>{ cards.surroundings(area) }{ edges(scene, lighting, area) }{ badges(scene, lighting, area) }{ cards.draw(&in_sight) }</> }
        }
    });
    html! {
        <>
        <div
            ref={&viewport.canvas}
            class="canvas"
            role="group"
            tabindex="0"
            onkeydown={cursor.on_key(&props.scene)}
            aria-label="Graph. Arrow keys move between cards, and pan with Shift. Plus and minus zoom, and zero fits."
        >
            <div ref={&viewport.pan} class="pan"><div ref={&viewport.zoom} class="zoom">{ world }</div></div>
            <Minimap scene={props.scene.clone()} viewport={viewport.clone()} />
        </div>
        <div class="footer">{ legend(scene) }{ zoom_buttons(&viewport) }</div>
        </>
    }
}

/// Brings a new selection into view. The same one, lit again after a fold, leaves the camera where the user has it.
#[hook]
fn use_follow(viewport: &Viewport, focus: Option<Focus>, wanted: Vec<Rect>, sought: Option<ResourceId>) {
    let followed = use_mut_ref(|| None);
    let viewport = viewport.clone();
    use_effect_with((focus, wanted), move |(focus, wanted)| {
        let is_sought = sought.is_some_and(|id| *focus == Some(Focus::Resource(id)));
        if !wanted.is_empty()
            && (followed.replace(focus.clone()) != *focus || is_sought)
            && let Some(area) = viewport.screen().gather(wanted)
        {
            viewport.show(area);
        }
    });
}

/// What was folded or unfolded stays where it was on the screen, and a scene that comes back is as it was left.
fn enter(viewport: &Viewport, cursor: &Cursor, scene: &Scene, pin: Option<(FoldKey, Rect)>, memory: &RefCell<Memory>) {
    let (camera, is_causes, mut memory) = (viewport.camera(), scene.spec.view == View::Causes, memory.borrow_mut());
    viewport.scene.set(extent(scene));
    viewport.is_tailored.set(scene.width <= scene.spec.room.width.into());
    let last = memory.current.replace(scene.spec.clone());
    if let Some((before, (position, now))) = pin.and_then(|(key, before)| Some((before, successor(scene, key)?))) {
        let (mut right, mut down) = ((before.x - now.x) * camera.zoom, (before.y - now.y) * camera.zoom);
        // A scene that was narrowed to stay within the width is shown in all its width.
        if right != 0.0 && viewport.is_tailored.get() && camera.zoom == 1.0 {
            viewport.open(None);
            (right, down) = (0.0, camera.y + down - viewport.camera().y);
        }
        viewport.pan_by(right, down, Motion::Jump);
        return cursor.put(position);
    }
    if let Some(last) = last.filter(|last| last.path_to.is_none()) {
        memory.left.retain(|(spec, ..)| *spec != last);
        memory.left.insert(0, (last, camera, cursor.position()));
        memory.left.truncate(MOST_REMEMBERED);
    }
    match memory.left.iter().find(|(spec, ..)| *spec == scene.spec) {
        Some(&(_, camera, position)) => {
            viewport.move_to(camera, Motion::Jump);
            if has_focus(".canvas") { cursor.put(position) } else { cursor.rest(position) }
        }
        None => {
            let first = if scene.is_path && is_causes { scene.cards.last() } else { scene.cards.first() };
            viewport.open(first.map(|card| card.rect));
            cursor.rest(0);
        }
    }
}

/// The first card of what a key folded or unfolded, and the place of all of it.
fn successor(scene: &Scene, key: FoldKey) -> Option<(usize, Rect)> {
    let frame = scene.frames.iter().find(|frame| frame.fold == Some(key)).map(|frame| frame.rect);
    let position = scene.cards.iter().position(|card| {
        [card.fold, card.unfold].contains(&Some(key)) || frame.is_some_and(|frame| overlaps(frame, card.rect))
    })?;
    Some((position, frame.unwrap_or(scene.cards.get(position)?.rect)))
}

fn zoom_buttons(viewport: &Viewport) -> Html {
    let button = |path, label, act: fn(&Viewport)| {
        let viewport = viewport.clone();
        icon_button(path, label, Callback::from(move |_| act(&viewport)))
    };
    html! {
        <div class="zoom-buttons">
            { button(icon::MINUS, "Zoom out", |viewport| viewport.zoom_by(0.8)) }
            { button(icon::PLUS, "Zoom in", |viewport| viewport.zoom_by(1.25)) }
            { button(icon::FIT, "Fit the whole graph", Viewport::fit) }
        </div>
    }
}
