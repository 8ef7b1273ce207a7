//! Tells what is a secret, and finds its copies. The result is a [`whyplan_model::Secrets`], which masks them.

mod builder;
mod by_schema;
mod clues;
mod copies;
mod embedded;
mod intake;
mod looks;
mod names;
mod naming;
mod published;
pub mod quoting;
pub mod sources;
pub mod sweep;
mod tokens;
pub mod withholding;

pub use builder::SecretsBuilder;
pub use clues::secret_names_in;
pub use intake::Intake;
pub use looks::made_up;
pub use names::name_means_secret;
