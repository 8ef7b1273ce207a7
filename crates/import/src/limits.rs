//! What is too much to read. Each limit lies well above what real plans need.

pub use whyplan_json::DEEPEST_JSON;

/// Bytes of one file, and of all that one drop unpacks. A plan of 50,000 instances takes about 350 MB.
pub const MOST_BYTES: usize = 600_000_000;

pub const MOST_MEMBERS: usize = 50_000;

/// Archives inside each other. A gzipped saved plan in a CI artefact takes three.
pub const DEEPEST_ARCHIVE: usize = 4;
