//! Places cards and routes edges.
