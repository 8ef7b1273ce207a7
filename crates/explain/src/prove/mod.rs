//! Edges that evaluation or references show, or that follow from Terraform's own rules. The rest is left to inference.

mod arguments;
mod check;
mod deferral;
mod references;
mod repeat;
mod settings;
mod trigger;

pub(crate) use arguments::link_arguments;
pub use check::{Reproduction, reproduction};
pub(crate) use deferral::{MOST_PENDING, Wait, is_in_sibling_module, link_deferrals, waits};
pub(crate) use references::link_references;
pub(crate) use repeat::link_repeat;
pub(crate) use settings::Settings;
pub(crate) use trigger::{TRIGGER_ARGUMENT, link_actions, link_trigger};
