//! Sorts what was found into plans.

mod accounting;
mod copies;
mod draft;
mod finish;
mod implied;
mod repeats;
mod splitter;

pub use draft::Draft;
pub use finish::finish;
pub use splitter::Splitter;
