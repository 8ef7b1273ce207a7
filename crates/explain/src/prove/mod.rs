//! Edges that evaluation shows, or that follow from Terraform's own rules. Nothing here is ranked or guessed.

mod arguments;
mod check;
mod deferral;
mod repeat;
mod settings;
mod trigger;

pub(crate) use arguments::link_arguments;
pub use check::{Reproduction, reproduction};
pub(crate) use deferral::{MOST_PENDING, Wait, link_deferrals};
pub(crate) use repeat::link_repeat;
pub(crate) use settings::Settings;
pub(crate) use trigger::{TRIGGER_ARGUMENT, fires_triggers, link_actions, link_trigger};
