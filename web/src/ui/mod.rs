//! The components. All text reaches the page as text nodes: none is ever parsed as markup.

mod app;
mod comparison;
mod copy;
mod dialog;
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
mod welcome;
mod workspace;

pub use app::{App, AppProps};
pub use link::{Fetching, FetchingProps};
