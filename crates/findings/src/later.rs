//! Which findings count in a plan that a unit is predicted to make later.

use whyplan_model::Bundle;

use crate::{Finding, RuleId};

/// Only those about harm, and only if the unit's own plan does not have them already. The other rules look for a cause in
/// the unit's own sources, and here it lies upstream.
pub fn keep_news(bundle: &Bundle, findings: &mut Vec<Finding>) {
    let about = |finding: &Finding, plan: usize| {
        let subjects = finding.subjects.iter().map(|&id| bundle.plans[finding.plan][id].address.to_string());
        (plan, finding.rule, subjects.collect::<Vec<_>>())
    };
    let known: rustc_hash::FxHashSet<_> = findings.iter().map(|finding| about(finding, finding.plan)).collect();
    findings.retain(|finding| {
        bundle.plans[finding.plan].later.is_none_or(|later| {
            matches!(finding.rule, RuleId::DataLoss | RuleId::Outage | RuleId::DestructiveChange)
                && !known.contains(&about(finding, later.of))
        })
    });
}
