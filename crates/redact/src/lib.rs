//! Writes a plan JSON that is safe to attach to a bug report.
