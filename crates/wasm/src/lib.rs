//! The worker and the JavaScript API.

mod worker;
