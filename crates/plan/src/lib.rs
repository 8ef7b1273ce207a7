//! Predicts the plan that Terraform would make of edited sources. It knows nothing of causes, rules or words.
//!
//! A provider's defaults and spellings cannot be known without running it, but they cancel out between two plans. So
//! the planner starts from a *baseline*, a real plan or a state, and works out only the difference.

mod arguments;
mod data;
mod doubt;
mod edited;
mod errors;
mod files;
mod managed;
mod merge;
mod moves;
mod planner;
mod prediction;
mod unknowns;
mod waits;
mod walk;
mod worlds;

pub use arguments::{attribute, site};
pub use data::{policy_document, value_of};
pub use doubt::Leaning;
pub use files::unread_files;
pub use planner::{Planner, Supposition, is_plannable, predict};
pub use prediction::Prediction;
pub use waits::{Wait, fires_trigger, waits};
pub use worlds::{Side, Worlds};
