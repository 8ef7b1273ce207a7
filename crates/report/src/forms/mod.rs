//! The report as a file. In each form a plan's text stays text.

mod annotations;
pub(crate) mod diff_lines;
mod document;
mod inert;
mod json;
mod json_causes;
mod json_errors;
mod json_unknowns;
mod markdown;
mod markup;
mod mermaid;
mod palette;
mod svg;
mod terminal;
mod text;

pub use annotations::{Locate, github, sarif};
pub use inert::inert;
pub(crate) use inert::is_active;
pub use json::{Report, json, report};
pub use markdown::{markdown, reply};
pub use mermaid::mermaid;
pub use svg::svg;
pub use text::{coloured, text};
