//! Turns an explained plan into what the page shows, and into text, Markdown, SVG, Mermaid and JSON.
//!
//! Every text that leaves this crate is masked, but for [`Explained::reveal`].

mod accept;
mod analysis;
mod banners;
mod brevity;
mod causes;
mod comparison;
mod console;
mod diff;
mod editing;
mod errors;
mod excerpt;
mod findings;
mod forms;
mod inspector;
mod later;
mod minor;
mod names;
mod neighbours;
mod order;
mod overview;
mod patch;
mod plans;
mod prediction;
mod previews;
mod scene;
mod stories;
mod suppose;
mod table;
mod verdict;
mod why;

pub use accept::Acceptance;
pub use analysis::{Analysis, Explained};
pub use forms::{Report, coloured, github, inert, json, markdown, mermaid, report, sarif, svg, text};
pub use patch::patch;
pub use scene::{Drawing, is_whole_story};
pub use why::why;
