//! Pan and zoom as arithmetic. A point of the scene is on the screen at `point * zoom + (x, y)`.

use whyplan_protocol::{Rect, Room};

use super::geometry::union;

/// The page opens a large scene no farther out: the smallest text on a card is then over 9 px.
pub const READABLE: f32 = 0.85;
/// A selection keeps a zoom that the user chose, down to this.
pub const LEGIBLE: f32 = 0.7;
pub const FARTHEST: f32 = 0.005;
const NEAREST: f32 = 2.5;

const MARGIN_X: f32 = 20.0;
const MARGIN_Y: f32 = 14.0;
/// How much of the scene stays on the screen, however far it is dragged.
const TETHER: f32 = 68.0;

/// As in graph.css. A canvas so narrow is a phone's, whose lower part may be off the screen.
const NARROW: f32 = 520.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub x: f32,
    pub y: f32,
    pub zoom: f32,
}

/// The size of the canvas, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Screen {
    pub width: f32,
    pub height: f32,
}

impl Screen {
    pub fn of(element: &web_sys::Element) -> Screen {
        Screen { width: element.client_width() as f32, height: element.client_height() as f32 }
    }

    pub fn for_scene(self) -> Room {
        let (width, height) = self.room();
        Room { width: width as u16, height: height as u16 }
    }

    fn room(self) -> (f32, f32) {
        ((self.width - 2.0 * MARGIN_X).max(1.0), (self.height - 2.0 * MARGIN_Y).max(1.0))
    }

    /// The area of the first rectangle, and of each later one that can be read along with those before it.
    pub fn gather(self, rects: &[Rect]) -> Option<Rect> {
        let (width, height) = self.room();
        let fits = |area: &Rect| area.width * READABLE <= width && area.height * READABLE <= height;
        rects.iter().copied().reduce(|area, rect| Some(union(area, rect)).filter(fits).unwrap_or(area))
    }
}

impl Default for Camera {
    fn default() -> Camera {
        Camera { x: 0.0, y: 0.0, zoom: 1.0 }
    }
}

impl Camera {
    /// Shows all of `area` if that takes no less than `least` zoom. Otherwise it starts at the top left.
    pub fn fitting(area: Rect, screen: Screen, least: f32) -> Camera {
        let (width, height) = screen.room();
        let (across, down) = (width / area.width.max(1.0), height / area.height.max(1.0));
        // What must be scrolled down anyway may as well fill the width.
        let zoom = if down >= least { across.min(down) } else { across }.clamp(least, 1.0);
        let start = |room: f32, from: f32, length: f32| ((room - length * zoom) / 2.0).max(0.0) - from * zoom;
        Camera {
            x: MARGIN_X + start(width, area.x, area.width),
            y: MARGIN_Y + start(if screen.width < NARROW { 0.0 } else { height }, area.y, area.height),
            zoom,
        }
    }

    /// The least pan that brings `area` into view, or its top left if it is too large.
    pub fn showing(self, area: Rect, screen: Screen) -> Camera {
        let (width, height) = screen.room();
        let shift = |at: f32, length: f32, room: f32| (room - at - length).min(0.0).max(-at);
        self.panned(
            shift(area.x * self.zoom + self.x - MARGIN_X, area.width * self.zoom, width),
            shift(area.y * self.zoom + self.y - MARGIN_Y, area.height * self.zoom, height),
        )
    }

    pub fn centred_on(self, x: f32, y: f32, screen: Screen) -> Camera {
        Camera { x: screen.width / 2.0 - x * self.zoom, y: screen.height / 2.0 - y * self.zoom, ..self }
    }

    pub fn panned(self, right: f32, down: f32) -> Camera {
        Camera { x: self.x + right, y: self.y + down, ..self }
    }

    /// Keeps what is at `(x, y)` on the screen where it is.
    pub fn zoomed(self, factor: f32, x: f32, y: f32) -> Camera {
        let zoom = (self.zoom * factor).clamp(FARTHEST, NEAREST);
        let ratio = zoom / self.zoom;
        Camera { x: x - (x - self.x) * ratio, y: y - (y - self.y) * ratio, zoom }
    }

    /// Slides sideways, so that no room is left empty on one side while the scene is cut off on the other.
    pub fn filled(self, scene: Rect, screen: Screen) -> Camera {
        let spare = screen.room().0 - scene.width * self.zoom;
        Camera { x: self.x.min(MARGIN_X + spare.max(0.0)).max(MARGIN_X + spare.min(0.0)), ..self }
    }

    /// Never lets the whole scene leave the screen.
    pub fn tethered(self, scene: Rect, screen: Screen) -> Camera {
        let hold = |at: f32, length: f32, room: f32| at.min(room - TETHER).max(TETHER - length * self.zoom);
        Camera { x: hold(self.x, scene.width, screen.width), y: hold(self.y, scene.height, screen.height), ..self }
    }

    /// The part of the scene that is on the screen.
    pub fn visible(self, screen: Screen) -> Rect {
        let Camera { x, y, zoom } = self;
        Rect { x: -x / zoom, y: -y / zoom, width: screen.width / zoom, height: screen.height / zoom }
    }
}

#[cfg(test)]
mod tests {
    use super::super::geometry::contains;
    use super::*;

    const SCREEN: Screen = Screen { width: 1000.0, height: 800.0 };

    fn area(x: f32, y: f32, width: f32, height: f32) -> Rect {
        Rect { x, y, width, height }
    }

    #[test]
    fn a_small_scene_is_centred_and_not_enlarged() {
        assert_eq!(
            Camera::fitting(area(0.0, 0.0, 200.0, 100.0), SCREEN, READABLE),
            Camera { x: 400.0, y: 350.0, zoom: 1.0 }
        );
    }

    #[test]
    fn a_large_scene_opens_readable_at_its_start_and_fits_on_request() {
        let scene = area(0.0, 0.0, 9000.0, 40_000.0);
        assert_eq!(Camera::fitting(scene, SCREEN, READABLE), Camera { x: MARGIN_X, y: MARGIN_Y, zoom: READABLE });
        assert!(contains(Camera::fitting(scene, SCREEN, FARTHEST).visible(SCREEN), scene));
    }

    #[test]
    fn a_phone_shows_a_small_scene_at_the_top() {
        let phone = Screen { width: 375.0, height: 550.0 };
        assert_eq!(Camera::fitting(area(0.0, 0.0, 200.0, 100.0), phone, READABLE).y, MARGIN_Y);
    }

    #[test]
    fn a_root_is_shown_with_what_fits_beside_it() {
        let cards = [(0.0, 5000.0), (3000.0, 0.0), (400.0, 5200.0)].map(|(x, y)| area(x, y, 250.0, 100.0));
        assert_eq!(SCREEN.gather(&cards), Some(area(0.0, 5000.0, 650.0, 300.0)));
    }

    #[test]
    fn showing_moves_only_if_it_must() {
        let (camera, far) = (Camera::default(), area(5000.0, -900.0, 250.0, 100.0));
        assert_eq!(camera.showing(area(300.0, 300.0, 250.0, 100.0), SCREEN), camera);
        assert!(contains(camera.showing(far, SCREEN).visible(SCREEN), far));
    }

    #[test]
    fn no_room_is_wasted_beyond_the_side_of_a_wide_scene() {
        let x = |x| Camera { x, ..Camera::default() }.filled(area(0.0, 0.0, 3000.0, 500.0), SCREEN).x;
        assert_eq!([x(400.0), x(-700.0), x(-2600.0)], [MARGIN_X, -700.0, SCREEN.width - MARGIN_X - 3000.0]);
    }

    #[test]
    fn zooming_holds_the_point_under_the_pointer() {
        let camera = Camera { x: 40.0, y: -80.0, zoom: 0.5 }.zoomed(2.0, 240.0, 120.0);
        assert_eq!((400.0 * camera.zoom + camera.x, 400.0 * camera.zoom + camera.y), (240.0, 120.0));
    }

    #[test]
    fn the_scene_cannot_be_lost() {
        let camera = Camera::default().panned(-1e6, 1e6).tethered(area(0.0, 0.0, 500.0, 500.0), SCREEN);
        assert_eq!((camera.x + 500.0, camera.y), (TETHER, SCREEN.height - TETHER));
    }
}
