//! Turns an explained plan into what the page shows, and into text, Markdown, SVG, Mermaid and JSON.
//!
//! Every text that leaves this crate is masked, but for [`Explained::reveal`].

mod analysis;
mod banners;
mod comparison;
mod diff;
mod excerpt;
mod forms;
mod inspector;
mod names;
mod order;
mod overview;
mod plans;
mod scene;
mod stories;
mod suppose;
mod table;

pub use analysis::{Analysis, Explained};
pub use forms::{Report, coloured, inert, json, markdown, mermaid, report, svg, text};
pub use scene::Drawing;
