//! Mouse, trackpad and touch on the canvas.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, Event, HtmlElement, PointerEvent, ResizeObserver, WheelEvent};

use super::viewport::{Motion, Viewport};
use crate::ui::shortcuts::is_within;

/// A press that travels less than this is a click.
const SLACK: f32 = 5.0;
const LINE_HEIGHT: f64 = 24.0;
const OPENING_ZOOM: f32 = 1.3;

/// Listens until it is dropped.
pub struct Gestures {
    _listeners: Vec<EventListener>,
    _resizes: Resizes,
}

/// Watches the size of an element until it is dropped.
pub struct Resizes {
    _on_resize: Closure<dyn Fn()>,
    observer: ResizeObserver,
}

#[derive(Default)]
struct Touches {
    /// By pointer id.
    down: Vec<(i32, (f32, f32))>,
    travelled: f32,
}

type Handler = fn(&Viewport, &mut Touches, &Event);

impl Gestures {
    pub fn listen(viewport: &Viewport) -> Option<Gestures> {
        let canvas: Element = viewport.canvas.cast()?;
        let touches = Rc::new(RefCell::new(Touches::default()));
        let listen = |(name, handle): (&'static str, Handler)| {
            let (viewport, touches) = (viewport.clone(), touches.clone());
            let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
            EventListener::new_with_options(&canvas, name, options, move |event| {
                handle(&viewport, &mut touches.borrow_mut(), event)
            })
        };
        let handlers: [(_, Handler); 6] = [
            ("wheel", wheel),
            ("pointerdown", press),
            ("pointermove", drag),
            ("pointerup", release),
            ("pointercancel", release),
            ("dblclick", zoom_in),
        ];
        let resized = viewport.clone();
        let resizes = Resizes::watch(&canvas, move || resized.move_to(resized.camera(), Motion::Jump))?;
        Some(Gestures { _listeners: handlers.map(listen).into(), _resizes: resizes })
    }
}

impl Resizes {
    pub fn watch(element: &Element, on_resize: impl Fn() + 'static) -> Option<Resizes> {
        let on_resize = Closure::<dyn Fn()>::new(on_resize);
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok()?;
        observer.observe(element);
        Some(Resizes { _on_resize: on_resize, observer })
    }
}

impl Drop for Resizes {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// A trackpad's pinch arrives as a wheel with Ctrl held.
fn wheel(viewport: &Viewport, _: &mut Touches, event: &Event) {
    let event: &WheelEvent = event.unchecked_ref();
    event.prevent_default();
    let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { LINE_HEIGHT };
    let (right, down) = ((event.delta_x() * unit) as f32, (event.delta_y() * unit) as f32);
    if event.ctrl_key() || event.meta_key() {
        let (x, y) = viewport.locate(event);
        viewport.move_to(viewport.camera().zoomed((-down.clamp(-25.0, 25.0) / 100.0).exp(), x, y), Motion::Jump);
        open_if_near(viewport, (x, y));
    } else if event.shift_key() && right == 0.0 {
        viewport.pan_by(-down, 0.0, Motion::Jump);
    } else {
        viewport.pan_by(-right, -down, Motion::Jump);
    }
}

fn press(viewport: &Viewport, touches: &mut Touches, event: &Event) {
    let event: &PointerEvent = event.unchecked_ref();
    if event.is_primary() {
        *touches = Touches::default();
    }
    if event.button() <= 1 && !is_within(event, ".minimap") {
        touches.down.push((event.pointer_id(), viewport.locate(event)));
    }
}

fn drag(viewport: &Viewport, touches: &mut Touches, event: &Event) {
    let event: &PointerEvent = event.unchecked_ref();
    // Locating the pointer forces a layout, which mere hovering should not.
    if touches.down.is_empty() {
        return;
    }
    let (id, now) = (event.pointer_id(), viewport.locate(event));
    let other = touches.down.iter().find(|(each, _)| *each != id).map(|&(_, at)| at);
    let Some((_, last)) = touches.down.iter_mut().find(|(each, _)| *each == id && event.buttons() != 0) else { return };
    let before = std::mem::replace(last, now);
    let (right, down) = (now.0 - before.0, now.1 - before.1);
    touches.travelled += right.abs() + down.abs();
    if touches.travelled < SLACK {
        return;
    }
    // From here on the release goes to the canvas, so it clicks no card.
    let _ = viewport.canvas.cast::<Element>().map(|canvas| canvas.set_pointer_capture(id));
    let camera = match other {
        Some((x, y)) => {
            let spread = |at: (f32, f32)| (at.0 - x).hypot(at.1 - y).max(1.0);
            let moved = viewport.camera().panned(right / 2.0, down / 2.0);
            moved.zoomed(spread(now) / spread(before), (now.0 + x) / 2.0, (now.1 + y) / 2.0)
        }
        None => viewport.camera().panned(right, down),
    };
    viewport.move_to(camera, Motion::Jump);
    if let Some((x, y)) = other {
        open_if_near(viewport, ((now.0 + x) / 2.0, (now.1 + y) / 2.0));
    }
}

/// Zooming in on a group opens it, as a click would. The next one takes as much zoom again.
fn open_if_near(viewport: &Viewport, (x, y): (f32, f32)) -> Option<()> {
    let zoom = viewport.camera().zoom;
    viewport.opened_at.set(viewport.opened_at.get().min(zoom).max(1.0));
    let corner = viewport.canvas.cast::<Element>().filter(|_| zoom >= OPENING_ZOOM * viewport.opened_at.get())?;
    let corner = corner.get_bounding_client_rect();
    let pointed = gloo::utils::document().element_from_point(corner.left() as f32 + x, corner.top() as f32 + y)?;
    pointed.closest(".card.group > .face").ok()??.unchecked_ref::<HtmlElement>().click();
    viewport.opened_at.set(zoom);
    Some(())
}

fn release(_: &Viewport, touches: &mut Touches, event: &Event) {
    touches.down.retain(|&(id, _)| id != event.unchecked_ref::<PointerEvent>().pointer_id());
}

fn zoom_in(viewport: &Viewport, _: &mut Touches, event: &Event) {
    if !is_within(event, "button, .card, .frame, .minimap") {
        let (x, y) = viewport.locate(event.unchecked_ref());
        viewport.move_to(viewport.camera().zoomed(2.0, x, y), Motion::Glide);
    }
}
