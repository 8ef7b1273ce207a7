//! The rules, one to a file or folder.

mod data_loss;
mod drift_revert;
mod index_shift;
mod missing_moved;
mod missing_order;
mod name_clash;
mod name_reuse;
mod new_default;
mod perpetual_diff;
mod phantom_replacement;
mod stale_computed;
mod still_in_use;

pub(crate) use phantom_replacement::raise_phantoms;
pub(crate) use stale_computed::stale_attributes;

use crate::Finding;
use crate::scene::{Reported, Scene};

/// A rule and its manual. The texts are Markdown.
#[derive(Debug)]
pub struct Rule {
    /// As `--fail-on` and the report spell it.
    pub name: &'static str,
    /// One line.
    pub summary: &'static str,
    /// Goes on from "Fires when".
    pub fires_when: &'static str,
    /// Goes on from "Stays quiet when".
    pub stays_quiet_when: &'static str,
    pub remedy: &'static str,
    /// Each runs on every plan before the next starts.
    pub(crate) checks: &'static [Check],
}

type Check = fn(&Scene, &Reported) -> Vec<Finding>;

/// Every rule, in the order in which they run: a rule may give way to one above it.
pub static RULES: &[Rule] = &[
    phantom_replacement::RULE,
    name_reuse::RULE,
    stale_computed::RULE,
    missing_order::RULE,
    perpetual_diff::RULE,
    drift_revert::RULE,
    index_shift::RULE,
    missing_moved::RULE,
    data_loss::RULE,
    still_in_use::RULE,
    name_clash::RULE,
    new_default::RULE,
];
