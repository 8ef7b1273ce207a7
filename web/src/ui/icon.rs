//! Line icons on a grid of 16. They are decoration: whatever holds one has a name of its own.

use yew::prelude::*;

pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
pub const LOCK: &str = "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 015 0v2.5";
pub const SEARCH: &str = "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5l3.5 3.5";
pub const DOWN: &str = "M4 6.5l4 4 4-4";
pub const UP: &str = "M4 9.5l4-4 4 4";
pub const LEFT: &str = "M10 4L6 8l4 4";
pub const RIGHT: &str = "M6 4l4 4-4 4";
pub const PLUS: &str = "M8 3.5v9M3.5 8h9";
pub const MINUS: &str = "M3.5 8h9";
pub const FIT: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
pub const COPY: &str = "M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3";
pub const CHECK: &str = "M3 8.5l3.5 3.5L13 4.5";
pub const WARNING: &str = "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1";
pub const THEME: &str = "M13.5 9.5A6 6 0 016.5 2.5a5.8 5.8 0 107 7z";
pub const CONSOLE: &str = "M3 4.5L6.5 8 3 11.5M8.5 12h5";

pub fn icon(path: &'static str) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

pub fn icon_button(path: &'static str, label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button type="button" class="icon-button" aria-label={label} title={label} {onclick}>{ icon(path) }</button>
    }
}
