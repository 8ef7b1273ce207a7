//! Tells a file's form and reads it into the model.

mod intake;

pub use intake::{File, Intake, Refusal};
