//! What the page asks of the browser, apart from drawing.

pub mod lock;
