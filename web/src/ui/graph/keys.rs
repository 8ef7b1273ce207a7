//! The keyboard on the canvas. One card at a time is a tab stop, and the arrow keys move it.

use std::cell::Cell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use whyplan_protocol::Scene;
use yew::prelude::*;

use super::canvas::scene_of;
use super::geometry::{neighbour, overlaps};
use super::viewport::{Motion, Viewport};
use crate::ui::shortcuts::is_within;
use crate::viewer::Answer;

const PAN_STEP: f32 = 120.0;

#[derive(Clone)]
pub struct Cursor {
    position: UseStateHandle<usize>,
    /// The card may not be drawn yet, so it takes the focus after the next render.
    wants_focus: Rc<Cell<bool>>,
    viewport: Viewport,
}

#[hook]
pub fn use_cursor(viewport: &Viewport) -> Cursor {
    let cursor = Cursor {
        position: use_state(|| 0),
        wants_focus: use_memo((), |()| Cell::new(false)),
        viewport: viewport.clone(),
    };
    let rendered = cursor.clone();
    use_effect(move || {
        if rendered.wants_focus.get() && rendered.focus().is_some() {
            rendered.wants_focus.set(false);
        }
    });
    cursor
}

impl Cursor {
    pub fn position(&self) -> usize {
        *self.position
    }

    /// Leaves the focus where it is.
    pub fn rest(&self, position: usize) {
        self.position.set(position);
    }

    pub fn put(&self, position: usize) {
        self.wants_focus.set(true);
        self.position.set(position);
    }

    fn focus(&self) -> Option<()> {
        let selector = format!("[data-position='{}'] > .face", *self.position);
        let card = self.viewport.canvas.cast::<Element>()?.query_selector(&selector).ok()??;
        card.unchecked_ref::<HtmlElement>().focus().ok()
    }

    pub fn on_key(&self, scene: &Answer) -> Callback<KeyboardEvent> {
        let (cursor, scene) = (self.clone(), scene.clone());
        Callback::from(move |event: KeyboardEvent| {
            let is_browsers = event.ctrl_key() || event.meta_key() || event.alt_key();
            if !is_browsers && scene_of(&scene).and_then(|scene| cursor.press(scene, &event)).is_some() {
                event.prevent_default();
            }
        })
    }

    /// `None` for a key that means nothing here.
    fn press(&self, scene: &Scene, event: &KeyboardEvent) -> Option<()> {
        let arrow = |direction: (f32, f32)| {
            if event.shift_key() {
                self.viewport.pan_by(-direction.0 * PAN_STEP, -direction.1 * PAN_STEP, Motion::Glide);
            } else {
                self.go(scene, self.next(scene, direction, is_within(event, ".card")));
            }
        };
        match event.key().as_str() {
            "ArrowLeft" => arrow((-1.0, 0.0)),
            "ArrowRight" => arrow((1.0, 0.0)),
            "ArrowUp" => arrow((0.0, -1.0)),
            "ArrowDown" => arrow((0.0, 1.0)),
            "Home" => self.go(scene, Some(0)),
            "End" => self.go(scene, scene.cards.len().checked_sub(1)),
            "+" | "=" => self.viewport.zoom_by(1.25),
            "-" => self.viewport.zoom_by(0.8),
            "0" => self.viewport.fit(),
            _ => return None,
        }
        Some(())
    }

    /// From the canvas itself, any arrow leads to the first card in sight.
    fn next(&self, scene: &Scene, direction: (f32, f32), is_on_card: bool) -> Option<usize> {
        let mut rects = scene.cards.iter().map(|card| card.rect);
        let visible = self.viewport.camera().visible(self.viewport.screen());
        match scene.cards.get(*self.position) {
            Some(card) if is_on_card => neighbour(card.rect, direction, rects),
            _ => rects.position(|rect| overlaps(visible, rect)).or(Some(0)),
        }
    }

    fn go(&self, scene: &Scene, position: Option<usize>) {
        if let Some((position, card)) = position.and_then(|position| Some((position, scene.cards.get(position)?))) {
            self.viewport.show(card.rect);
            self.put(position);
        }
    }
}
