//! The camera, applied straight to the DOM. Yew draws again only when the view leaves what is drawn.

use std::cell::Cell;
use std::rc::Rc;

use web_sys::HtmlElement;
use whyplan_protocol::Rect;
use yew::prelude::*;

use super::camera::{Camera, FARTHEST, LEGIBLE, READABLE, Screen};
use super::geometry::{centre, contains, grown, placed};

/// How much is drawn beyond each side of the screen, as a share of the screen.
const OVERDRAW: f32 = 0.35;

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Jump,
    Glide,
}

#[derive(Clone)]
pub struct Viewport(Rc<Parts>);

pub struct Parts {
    pub canvas: NodeRef,
    /// Panning is apart from zooming, so that the browser can pan without painting.
    pub pan: NodeRef,
    pub zoom: NodeRef,
    /// The minimap's frame around what is on the screen.
    pub lens: NodeRef,
    pub scene: Cell<Rect>,
    /// The scene was made for this screen, and is not to be shrunk.
    pub is_tailored: Cell<bool>,
    /// The zoom at which a group was last opened, or the least since then.
    pub opened_at: Cell<f32>,
    camera: Cell<Camera>,
    /// Where [`Viewport::open`] last put the camera.
    opening: Cell<Camera>,
    drawn: Cell<Rect>,
    redraw: UseStateSetter<Option<Rect>>,
}

impl Viewport {
    pub fn new(redraw: UseStateSetter<Option<Rect>>) -> Viewport {
        let (canvas, pan, zoom, lens, scene, is_tailored, opened_at, camera, opening, drawn) = Default::default();
        Viewport(Rc::new(Parts {
            canvas,
            pan,
            zoom,
            lens,
            scene,
            is_tailored,
            opened_at,
            camera,
            opening,
            drawn,
            redraw,
        }))
    }

    pub fn camera(&self) -> Camera {
        self.camera.get()
    }

    pub fn screen(&self) -> Screen {
        self.canvas.cast().as_ref().map(Screen::of).unwrap_or_default()
    }

    /// Where a pointer is on the canvas.
    pub fn locate(&self, event: &MouseEvent) -> (f32, f32) {
        let corner = self.canvas.cast::<HtmlElement>().map(|canvas| canvas.get_bounding_client_rect());
        let (left, top) = corner.map_or((0.0, 0.0), |corner| (corner.left() as f32, corner.top() as f32));
        (event.client_x() as f32 - left, event.client_y() as f32 - top)
    }

    pub fn move_to(&self, camera: Camera, motion: Motion) {
        let (screen, scene) = (self.screen(), self.scene.get());
        let camera = camera.tethered(scene, screen);
        self.camera.set(camera);
        let transition = if motion == Motion::Glide { "" } else { "transition:none;" };
        style(
            &self.pan,
            &format!("{transition}transform:translate({}px,{}px)", camera.x.floor() as i32, camera.y.floor() as i32),
        );
        let millionths = (camera.zoom * 1e6) as i32;
        style(&self.zoom, &format!("{transition}transform:scale({millionths}e-6)"));

        let visible = camera.visible(screen);
        style(&self.lens, &placed(visible).replace("left", "x").replace("top", "y"));
        if let Some(canvas) = self.canvas.cast::<HtmlElement>() {
            let is_lost = !contains(visible, scene) && camera != self.opening.get();
            let _ = canvas.toggle_attribute_with_force("data-needs-map", is_lost);
        }
        let drawn = self.drawn.get();
        if !contains(drawn, visible) || drawn.width > 2.2 * visible.width {
            self.drawn.set(grown(visible, visible.width * OVERDRAW, visible.height * OVERDRAW));
            self.redraw.set(Some(self.drawn.get()));
        }
    }

    pub fn pan_by(&self, right: f32, down: f32, motion: Motion) {
        self.move_to(self.camera().panned(right, down), motion);
    }

    pub fn zoom_by(&self, factor: f32) {
        let screen = self.screen();
        self.move_to(self.camera().zoomed(factor, screen.width / 2.0, screen.height / 2.0), Motion::Glide);
    }

    /// As much of the scene as can be read, from its start, with `first` in sight.
    pub fn open(&self, first: Option<Rect>) {
        let screen = self.screen();
        let least = if self.is_tailored.get() { 1.0 } else { READABLE };
        let camera = self.whole().unwrap_or_else(|| Camera::fitting(self.scene.get(), screen, least));
        self.opening
            .set(first.map_or(camera, |first| camera.showing(first, screen)).tethered(self.scene.get(), screen));
        self.move_to(self.opening.get(), Motion::Jump);
    }

    /// Seeing all of a scene is worth somewhat smaller text.
    fn whole(&self) -> Option<Camera> {
        let (scene, screen) = (self.scene.get(), self.screen());
        let least = if self.is_tailored.get() { 1.0 } else { LEGIBLE };
        Some(Camera::fitting(scene, screen, least)).filter(|camera| contains(camera.visible(screen), scene))
    }

    pub fn fit(&self) {
        self.move_to(Camera::fitting(self.scene.get(), self.screen(), FARTHEST), Motion::Glide);
    }

    /// Brings `area` into view at a readable size, and leaves the camera alone if it is so already.
    /// It jumps: a glide would paint the whole canvas again for each of its frames.
    pub fn show(&self, area: Rect) {
        let (camera, screen) = (self.camera(), self.screen());
        // Until the user moves it, a small scene stays whole when the inspector takes some of its room.
        let scene = self.scene.get();
        if camera == self.opening.get() && self.whole().is_some() {
            return self.open(None);
        }
        // What comes from off the screen goes to the middle, since a corner may be under the minimap.
        let (x, y) = centre(area);
        let is_in_sight = contains(camera.visible(screen), area);
        let panned = if is_in_sight { camera.showing(area, screen) } else { camera.centred_on(x, y, screen) };
        let is_enough = camera.zoom >= LEGIBLE && contains(panned.visible(screen), area);
        let moved = if is_enough { panned } else { Camera::fitting(area, screen, READABLE) };
        self.move_to(if is_enough && is_in_sight { moved } else { moved.filled(scene, screen) }, Motion::Jump);
    }
}

fn style(node: &NodeRef, style: &str) {
    if let Some(element) = node.cast::<web_sys::Element>() {
        let _ = element.set_attribute("style", style);
    }
}

impl std::ops::Deref for Viewport {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl PartialEq for Viewport {
    fn eq(&self, other: &Viewport) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
