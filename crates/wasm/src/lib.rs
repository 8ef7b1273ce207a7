//! The worker and the JavaScript API.

mod api;
mod worker;
