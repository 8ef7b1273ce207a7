//! Finds why each resource in a plan changes.

mod explanation;

pub use explanation::*;

/// The dependencies between blocks.
#[derive(Default)]
pub struct BlockGraph;
