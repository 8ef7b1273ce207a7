//! Applies fixes and analyses again, until no finding has a patch. Every plan of these tests goes through it.

use whyplan_explain::explain;
use whyplan_findings::{Finding, find, spliced};
use whyplan_import::amend;
use whyplan_model::Bundle;

const MOST_ROUNDS: usize = 6;

#[track_caller]
pub fn check(bundle: &Bundle, findings: &[Finding]) {
    findings.iter().filter(|it| is_tried(bundle, it)).for_each(|finding| settle(bundle, finding, MOST_ROUNDS));
}

/// With `prevent_destroy` the plan is meant to fail.
fn is_tried(bundle: &Bundle, finding: &Finding) -> bool {
    let is_guard = finding.patch.iter().any(|it| it.text.contains("prevent_destroy = true"));
    !finding.patch.is_empty() && !is_guard && whyplan_plan::is_plannable(&bundle.plans[finding.plan])
}

#[track_caller]
fn settle(bundle: &Bundle, finding: &Finding, rounds_left: usize) {
    let (plan, rule) = (&bundle.plans[finding.plan], finding.rule.name());
    assert!(rounds_left > 0, "the fix of {rule} never settles");
    let texts = spliced(bundle, &finding.patch).unwrap_or_else(|| panic!("the edits of {rule} overlap"));
    let (mut fixed, proposal) = amend(bundle, plan, &texts).unwrap_or_else(|it| panic!("{rule}: {it:?} in {texts:?}"));
    let predicted = whyplan_plan::predict(&fixed, plan, &proposal);
    let errors: Vec<_> = predicted.errors.iter().map(|it| (&it.summary, &it.detail)).collect();
    assert!(errors.is_empty(), "the fix of {rule} gives {errors:?} in {texts:?}");
    fixed.plans.push(predicted);
    let left = find(&fixed, &[explain(&fixed, &fixed.plans[0])]);
    let is_repeated = |it: &&Finding| it.rule == finding.rule && it.fix.hcl == finding.fix.hcl && !it.patch.is_empty();
    assert!(!left.iter().any(|it| is_repeated(&it)), "{rule} asks for its fix again in {texts:?}");
    if let Some(next) = left.iter().find(|it| is_tried(&fixed, it)) {
        settle(&fixed, next, rounds_left - 1);
    }
}
