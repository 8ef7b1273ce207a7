//! What is known of resource types: generated tables, and curated facts with their reasons.

mod certainty;
pub mod facts;
mod inherited;
mod names;
pub mod policy;
mod printed;
pub mod results;
mod schema;
mod table;

pub use certainty::Certainty;
pub use inherited::{Inherited, inherited};
pub use names::{IDENTITIES, is_identity, is_label, is_unique_id, naming_arguments, without_version};
pub use schema::{Attribute, Schema, Schemas, Type};
