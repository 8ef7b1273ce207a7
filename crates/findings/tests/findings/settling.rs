//! Applies fixes and analyses again, until no finding has a patch. Every plan of these tests goes through it.

use serde_json::json;
use whyplan_explain::explain;
use whyplan_findings::{Finding, RuleId, find, spliced};
use whyplan_import::amend;
use whyplan_model::Bundle;

use crate::case::Plan;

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

/// The rules whose other tests have no sources, and so no patch.
#[test]
fn a_move_a_removal_and_a_value_that_the_service_keeps_settle_too() {
    let queue = || json!({"name": "orders-incoming", "delay_seconds": 5});
    let group = json!({"id": "sg-0a1b2c3d", "name_prefix": "web", "description": "old"});
    let cases = [
        (
            RuleId::MissingMoved,
            Plan::new().delete("aws_sqs_queue.old", queue()).create("aws_sqs_queue.new", queue()),
            "resource \"aws_sqs_queue\" \"new\" {\n  name = \"orders-incoming\"\n  delay_seconds = 5\n}\n",
        ),
        (
            RuleId::DataLoss,
            Plan::new().delete("aws_db_instance.a", json!({"id": "db-1"})).keep("acme_disk.b", json!({"size": 1})),
            "resource \"acme_disk\" \"b\" {\n  size = 1\n}\n",
        ),
        (
            RuleId::PerpetualDiff,
            Plan::new().update("acme_disk.b", json!({"size": "1Gi"}), json!({"size": "1024Mi"})),
            "resource \"acme_disk\" \"b\" {\n  size = \"1024Mi\"\n}\n",
        ),
        (
            RuleId::StillInUse,
            Plan::new().replace("aws_security_group.web", group, json!({"description!": "new", "id": "?"})).update(
                "aws_instance.web",
                json!({"vpc_security_group_ids": ["sg-0a1b2c3d"]}),
                json!({"vpc_security_group_ids": "?"}),
            ),
            "resource \"aws_security_group\" \"web\" {\n  name_prefix = \"web\"\n  description = \"new\"\n}\n\
            resource \"aws_instance\" \"web\" {\n  vpc_security_group_ids = [aws_security_group.web.id]\n}\n",
        ),
    ];
    for (rule, plan, source) in cases {
        let findings = plan.source(source).findings();
        assert!(findings.iter().any(|it| it.rule == rule && !it.patch.is_empty()), "{rule:?} in {findings:#?}");
    }
}
