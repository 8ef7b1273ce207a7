use expect_test::{Expect, expect};
use serde_json::{Value as Json, json};
use whyplan_findings::{RuleId, compare};

use crate::case::{Case, Plan};
use crate::recurring::stripped_group;
use crate::versions::{NEW, OLD, rotation};

fn check(case: Case, expected: Expect) {
    let (bundle, explanations) = case.explain();
    let [comparison] = &compare(&bundle, &explanations)[..] else { panic!("two plans make one comparison") };
    let (earlier, later) = (&bundle.plans[comparison.earlier], &bundle.plans[comparison.later]);
    let mut lines = vec![comparison.summary.to_string(), format!("applied: {}", comparison.applied)];
    lines.extend(comparison.new.iter().map(|&id| format!("new {}", later[id].address)));
    lines.extend(comparison.gone.iter().map(|&id| format!("gone {}", earlier[id].address)));
    lines.extend(
        comparison.recurring.iter().map(|it| format!("again {} same={}", later[it.later].address, it.same_diff)),
    );
    lines.extend(comparison.consequences.iter().map(|it| it.why.to_string()));
    expected.assert_eq(&(lines.join("\n").replace(". ", ".\n") + "\n"));
}

fn resized(plan: Plan, name: &str, size: u32) -> Plan {
    plan.update(&format!("example_disk.{name}"), json!({"size": 1}), json!({"size": size}))
}

#[test]
fn changes_are_new_gone_or_recurring() {
    let first = resized(resized(resized(Plan::new(), "a", 2), "b", 2), "c", 2);
    let second = resized(resized(resized(Plan::new(), "b", 2), "c", 3), "d", 2);
    check(
        first.case().then(second),
        expect![[r#"
            Since the plan before, 1 change is new, 1 change is gone, 1 change repeats and 1 change comes back with other values.
            applied: false
            new example_disk.d
            gone example_disk.a
            again example_disk.b same=true
            again example_disk.c same=false
        "#]],
    );
}

fn after_rotation(id: &str, used: &str) -> Case {
    let next = (Plan::new().keep("azurerm_key_vault_secret.token", json!({"id": id, "value": "canary-new"}))).update(
        "example_app.shop",
        json!({"token": OLD}),
        json!({"token": used}),
    );
    rotation(json!({"value": "canary-new"}), OLD).case().then(next)
}

#[test]
fn the_next_plan_picks_up_a_new_version() {
    check(
        after_rotation(NEW, NEW),
        expect![[r#"
            Since the plan before, 1 change is new and 1 change is gone.
            Applying that plan most likely led to 1 change of this one.
            applied: true
            new example_app.shop
            gone azurerm_key_vault_secret.token
            Updating azurerm_key_vault_secret.token changed its id, which that plan showed as unchanged.
            example_app.shop picks up the new value only now.
        "#]],
    );
    after_rotation(NEW, NEW).fires(
        RuleId::StaleComputed,
        expect![[r#"
        The plan hides a new id of azurerm_key_vault_secret.token (warning, certain)
        Updating azurerm_key_vault_secret.token changes id, but the plan shows it as unchanged.
        What uses it gets the new value only with the next apply.
        A new value is a new version of the secret, and the version is part of its id.
        The next plan swaps the old value for another.
        Refer to versionless_id, if what uses it can follow the latest version.
        Otherwise plan and apply a second time.
        The provider should have planned the value as unknown.
        # In place of azurerm_key_vault_secret.token.id:
        azurerm_key_vault_secret.token.versionless_id
    "#]],
    );
}

#[test]
fn a_switch_to_another_secret_is_no_consequence() {
    check(
        after_rotation(NEW, "https://kv.test/secrets/other/1111222233334444aaaa"),
        expect![[r#"
            Since the plan before, 1 change is new and 1 change is gone.
            applied: true
            new example_app.shop
            gone azurerm_key_vault_secret.token
        "#]],
    );
}

#[test]
fn a_stripped_rule_is_created_again_and_is_no_outside_change() {
    let rule = || json!({"security_group_id": "sg-1", "type": "ingress"});
    let address = "aws_security_group_rule.metrics";
    let case =
        || stripped_group(rule()).case().then(Plan::new().drifted(address, rule(), Json::Null).create(address, rule()));
    check(
        case(),
        expect![[r#"
            Since the plan before, 1 change is new and 1 change is gone.
            Applying that plan most likely led to 1 change of this one.
            applied: true
            new aws_security_group_rule.metrics
            gone aws_security_group.api
            Updating aws_security_group.api removed aws_security_group_rule.metrics, so it is created again.
        "#]],
    );
    case().stays_quiet(RuleId::DriftRevert);
}

#[test]
fn plans_of_other_units_do_not_follow_each_other() {
    let (mut bundle, explanations) = resized(Plan::new(), "a", 2).case().then(resized(Plan::new(), "a", 2)).explain();
    assert_eq!(compare(&bundle, &explanations).len(), 1);
    bundle.plans[1].unit = Some("staging".into());
    assert_eq!(compare(&bundle, &explanations).len(), 0);
}

#[test]
fn plans_that_share_no_address_are_not_compared() {
    let (bundle, explanations) = resized(Plan::new(), "a", 2).case().then(resized(Plan::new(), "b", 2)).explain();
    assert_eq!(compare(&bundle, &explanations).len(), 0);
}
