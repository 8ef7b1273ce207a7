//! The worker and the JavaScript API.
