//! What is too much to read. Each limit lies well above what real plans need.

/// Levels of objects and arrays. A module in a module takes three.
pub const DEEPEST_JSON: usize = 200;
