//! Names the traps in an explained plan, orders its steps, and compares plans.

mod compare;
mod facts;
mod fights;
mod finding;
mod hcl;
mod manual;
mod needs;
mod order;
mod rules;
mod scene;
mod values;

use whyplan_explain::Explanation;
use whyplan_model::Bundle;
use whyplan_sort::Sort;

pub use compare::{Comparison, Consequence, Recurring, compare};
pub use finding::{Certainty, Finding, Fix, Severity};
pub use manual::manual;
pub use order::{ApplyOrder, CreateFirst, Gap, Operation, OperationKind, Unordered, apply_order};
pub use rules::{RULES, Rule};

use scene::{Reported, Scene};

/// The findings of every plan, the worst first. `explanations` has one entry for each plan.
pub fn find(bundle: &Bundle, explanations: &[Explanation]) -> Vec<Finding> {
    let comparisons = compare(bundle, explanations);
    let scenes = Scene::all(bundle, explanations, &comparisons);
    let (mut findings, mut reported) = (Vec::new(), Reported::default());
    for check in RULES.iter().flat_map(|rule| rule.checks) {
        let found: Vec<_> = scenes.iter().flat_map(|scene| check(scene, &reported)).collect();
        found.iter().for_each(|finding| reported.add(finding));
        findings.extend(found);
    }
    rules::raise_phantoms(&mut findings);
    findings.order_by_key(|finding| finding.severity);
    findings
}
