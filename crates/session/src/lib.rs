//! Holds what was loaded and answers questions about it.
