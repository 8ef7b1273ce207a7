use expect_test::expect;
use serde_json::json;
use whyplan_findings::RuleId;

use crate::case::{Case, Plan};

/// The plan that takes a counted block from one list of names to another.
pub fn recount(address: impl Fn(usize) -> String, old: &[&str], new: &[&str]) -> Plan {
    (0..old.len().max(new.len())).fold(Plan::new(), |plan, index| {
        let named = |name: &&str| json!({"name": name});
        match (old.get(index), new.get(index)) {
            (Some(old), Some(new)) if old == new => plan.keep(&address(index), named(old)),
            (Some(old), Some(new)) => plan.replace(&address(index), named(old), json!({"name!": new})),
            (Some(old), None) => plan.delete(&address(index), named(old)),
            (None, new) => plan.create(&address(index), json!({"name": new})),
        }
    })
}

fn topics(old: &[&str], new: &[&str]) -> Plan {
    recount(|index| format!("aws_sns_topic.event[{index}]"), old, new)
}

#[test]
fn a_name_taken_from_the_middle_slides_the_rest() {
    topics(&["t-made", "t-paid", "t-sent", "t-lost"], &["t-made", "t-sent", "t-lost"])
        .source(
            r#"variable "events" { default = ["made", "sent", "lost"] }
            resource "aws_sns_topic" "event" {
              count = length(var.events)
              name  = "t-${var.events[count.index]}"
            }"#,
        )
        .fires(
            RuleId::IndexShift,
            expect![[r#"
                The instances of aws_sns_topic.event shift to other indexes (warning, certain)
                The list behind the count of aws_sns_topic.event changed, so its entries move to other indexes.
                Terraform knows instances by position, and destroys 3 objects to match.
                The new name of aws_sns_topic.event[1], "t-sent", is the old one of aws_sns_topic.event[2].
                Change count to for_each, and move each instance that stays to its key.
                resource "aws_sns_topic" "event" {
                  # ...
                  # In place of count. Write each.key for var.events[count.index].
                  for_each = toset(var.events)
                }

                moved {
                  from = aws_sns_topic.event[0]
                  to   = aws_sns_topic.event["made"]
                }

                moved {
                  from = aws_sns_topic.event[2]
                  to   = aws_sns_topic.event["sent"]
                }

                moved {
                  from = aws_sns_topic.event[3]
                  to   = aws_sns_topic.event["lost"]
                }
            "#]],
        );
}

#[test]
fn a_name_put_first_slides_a_counted_module() {
    let plan = || recount(|index| format!("module.site[{index}].aws_sns_topic.this"), &["b", "c"], &["a", "b", "c"]);
    plan().case().fires(
        RuleId::IndexShift,
        expect![[r#"
            The instances of module.site shift to other indexes (warning, certain)
            The list behind the count of module.site changed, so its entries move to other indexes.
            Terraform knows instances by position, and destroys 2 objects to match.
            The new name of module.site[1].aws_sns_topic.this, "b", is the old one of module.site[0].aws_sns_topic.this.
            Change count to for_each, and move each instance that stays to its key.
            module "site" {
              # ...
              # In place of count. Write each.key for name, and do without count.index.
              for_each = toset(["a", "b", "c"])
            }

            moved {
              from = module.site[0]
              to   = module.site["b"]
            }

            moved {
              from = module.site[1]
              to   = module.site["c"]
            }
        "#]],
    );
    plan().case().stays_quiet(RuleId::MissingMoved);
}

#[test]
fn new_names_a_shorter_list_and_stepping_numbers_are_no_slide() {
    topics(&["a", "b", "c"], &["x", "y"]).case().stays_quiet(RuleId::IndexShift);
    topics(&["a", "b", "c"], &["a"]).case().stays_quiet(RuleId::IndexShift);
    topics(&["1", "2", "3"], &["2", "3", "4"]).case().stays_quiet(RuleId::IndexShift);
}

fn subnets(old: &str, new: &str, new_network: &str) -> Case {
    (Plan::new().delete(old, json!({"id": "s-1", "name": "app", "virtual_network_name": "hub", "size": 24})))
        .create(new, json!({"id": "?", "name": "app", "virtual_network_name": new_network, "size": 24}))
        .case()
}

#[test]
fn a_block_moves_into_a_module() {
    subnets("azurerm_subnet.app", "module.net.azurerm_subnet.this", "hub").fires(
        RuleId::MissingMoved,
        expect![[r#"
        azurerm_subnet.app moved without a moved block (warning, likely)
        azurerm_subnet.app is destroyed and module.net.azurerm_subnet.this is created just like it.
        Terraform knows an object by its address alone, so it builds a new one.
        They agree in 3 known values, the name among them, and differ in none.
        Tell Terraform that it moved, in the root module.
        moved {
          from = azurerm_subnet.app
          to   = module.net.azurerm_subnet.this
        }
    "#]],
    );
}

#[test]
fn the_same_name_in_another_place_is_another_object() {
    subnets("azurerm_subnet.app", "azurerm_subnet.other", "spoke").stays_quiet(RuleId::MissingMoved);
}

#[test]
fn nameless_objects_under_other_keys_are_not_taken_for_each_other() {
    let values = || json!({"length": 16, "upper": true, "lower": true});
    (Plan::new().delete(r#"random_password.user["ada"]"#, values()))
        .create(r#"random_password.user["bob"]"#, values())
        .case()
        .stays_quiet(RuleId::MissingMoved);
}

#[test]
fn a_child_of_a_parent_that_is_really_new_is_new() {
    let rule = |group| json!({"group_id": group, "port": 443, "protocol": "tcp"});
    (Plan::new().delete("example_rule.old", rule("g-1")).create("example_rule.new", rule("?")))
        .create("example_group.new", json!({"id": "?"}))
        .source(
            r#"resource "example_group" "new" {}
            resource "example_rule" "new" { group_id = example_group.new.id }"#,
        )
        .stays_quiet(RuleId::MissingMoved);
}

#[test]
fn one_telling_argument_is_enough_where_no_service_adds_more() {
    let renamed = |type_name: &str, old: &str, new: &str| {
        let plan = Plan::new().delete(&format!("{type_name}.old"), json!({"id": "1", "input": old}));
        let findings = plan.create(&format!("{type_name}.new"), json!({"id": "?", "input": new})).case().findings();
        findings.iter().find(|finding| finding.rule == RuleId::MissingMoved).map(|finding| finding.certainty.name())
    };
    assert_eq!(renamed("terraform_data", "shop-assets", "shop-assets"), Some("possible"));
    assert_eq!(renamed("terraform_data", "shop-assets", "shop-backups"), None);
    assert_eq!(renamed("terraform_data", "v1", "v1"), None);
    assert_eq!(renamed("example_thing", "shop-assets", "shop-assets"), None);
}
