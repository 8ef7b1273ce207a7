//! Finds why each resource in a plan changes.
