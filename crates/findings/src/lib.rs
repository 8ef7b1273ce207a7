//! Names the traps in an explained plan, orders its steps, and compares plans.

mod blame;
mod compare;
mod conclusions;
mod context;
mod destruction;
mod fights;
mod finding;
mod fitting;
mod hcl;
mod later;
mod manual;
mod mentions;
mod merge;
mod needs;
mod order;
mod other_ways;
mod rules;
mod snippet;
mod splice;
mod trail;
mod values;

use whyplan_explain::Explanation;
use whyplan_model::Bundle;
pub use whyplan_providers::Certainty;
use whyplan_providers::facts;

pub use compare::{Comparison, Consequence, Recurring, compare};
pub use conclusions::Conclusions;
pub use finding::{Finding, Fix, Severity, Stop};
pub use manual::{manual, table_of_facts};
pub use merge::worst_first;
pub use order::{ApplyOrder, CreateFirst, Gap, Operation, OperationKind, Unordered, apply_order};
pub use other_ways::{Attempt, other_ways, taken_back};
pub use rules::{RULES, Rule, RuleId};
pub use snippet::Snippet;
pub use splice::{EditedFiles, Splice, spliced, unspliced};

use context::Context;

/// The findings of every plan, the worst first. `explanations` has one entry for each plan.
pub fn find(bundle: &Bundle, explanations: &[Explanation]) -> Vec<Finding> {
    let comparisons = compare(bundle, explanations);
    let contexts = Context::all(bundle, explanations, &comparisons);
    let found = RULES.iter().flat_map(|rule| contexts.iter().flat_map(rule.check));
    let mut findings = merge::merge_and_rank(found.collect(), &contexts);
    later::keep_news(bundle, &mut findings);
    findings.iter_mut().for_each(|finding| fitting::fit(&contexts[finding.plan], finding));
    findings
}
