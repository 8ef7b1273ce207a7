//! Names the traps in an explained plan, orders its steps, and compares plans.

mod compare;
mod finding;
mod order;
mod rules;

use whyplan_explain::Explanation;
use whyplan_model::Bundle;

pub use compare::{Comparison, Consequence, Recurring, compare};
pub use finding::{Certainty, Finding, Fix, Severity};
pub use order::{ApplyOrder, CreateFirst, Gap, Operation, OperationKind, Unordered, apply_order};
pub use rules::{RULES, Rule};

/// The findings of every plan, the worst first. `explanations` has one entry for each plan.
pub fn find(_bundle: &Bundle, _explanations: &[Explanation]) -> Vec<Finding> {
    Vec::new()
}
