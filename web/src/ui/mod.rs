//! The components. All text reaches the page as text nodes: none is ever parsed as markup.
//!
//! Yew pairs children up from the last one. So what comes and goes after something that holds state or the focus is
//! written with `if`, which keeps its slot, and not as an `Option`, which would shift its siblings and rebuild them.

mod app;
mod comparison;
mod console;
mod copy;
mod dialog;
mod files;
mod graph;
mod header;
mod icon;
mod intake;
mod link;
mod notices;
mod order;
mod panel;
mod parts;
mod search;
mod share;
mod shortcuts;
mod source;
mod summary;
mod table;
mod trial;
mod welcome;
mod workspace;

pub use app::{App, AppProps};
pub use link::{Fetching, FetchingProps};
