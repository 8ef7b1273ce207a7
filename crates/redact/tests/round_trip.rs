//! A redacted plan, read back.

use serde_json::json;
use whyplan_findings::Conclusions;
use whyplan_import::{File, load};
use whyplan_model::{Bundle, Key, Reason, Step, Value};
use whyplan_redact::Redacted;

const PRIVATE: [&str; 8] = ["canary", "acme", "0a1b2c3d", "Customer", "54321", "berlin", "gitlab", "10.20"];

fn original() -> Bundle {
    let network = json!({
        "address": "net.main[\"acme\"]", "action_reason": "replace_because_cannot_update",
        "change": {
            "actions": ["delete", "create"], "replace_paths": [["tags", "Customer"]],
            "before": {"id": "net-0a1b2c3d", "tags": {"Customer": "acme"}, "rule": [{"port": 54321}], "pin": "canary-1"},
            "after": {"tags": {"Customer": "berlin"}, "rule": [{"port": 54321}], "pin": "canary-1"},
            "after_unknown": {"id": true}, "before_sensitive": {"pin": true},
        },
    });
    let subnet = json!({"address": "subnet.a", "change": {
        "actions": ["update"], "importing": {"id": "10.20.0.0"},
        "before": {"path": "/nets/net-0a1b2c3d", "copy": "x canary-1"}, "after": {"copy": "x canary-1"}, "after_unknown": {"path": true},
    }});
    let reference = json!({"references": ["net.main[\"acme\"].id", "net.main[\"acme\"]", "net.main"]});
    let plan = json!({
        "resource_changes": [network, subnet],
        "variables": {"city": {"value": "berlin"}},
        "relevant_attributes": [{"resource": "net.main[\"acme\"]", "attribute": ["id"]}],
        "checks": [{"address": {"to_display": "net.main[\"acme\"]"}, "status": "fail", "problems": [{"message": "berlin"}]}],
        "prior_state": {"values": {"root_module": {"resources": [{"address": "subnet.a", "depends_on": ["net.main"]}]}}},
        "configuration": {"root_module": {
            "resources": [
                {"address": "net.main", "for_each_expression": {"constant_value": {"acme": "berlin"}}},
                {"address": "subnet.a", "expressions": {"path": reference}},
            ],
            "module_calls": {"m": {"source": "gitlab.test/acme/m"}},
        }},
    });
    load(vec![File::new("plan", plan.to_string())]).unwrap()
}

fn redact(bundle: &Bundle) -> Redacted {
    let plan = &bundle.plans[0];
    let explanations = [whyplan_explain::explain(bundle, plan)];
    let (findings, [explanation]) = (whyplan_findings::find(bundle, &explanations), explanations);
    whyplan_redact::redact(bundle, plan, Conclusions::new(plan, explanation, findings))
}

fn read_back(redacted: &Redacted) -> Bundle {
    load(vec![File::new("redacted", redacted.json.clone())]).unwrap()
}

#[test]
fn no_value_key_or_secret_remains() {
    let redacted = redact(&original());
    let all = redacted.remains.iter().fold(redacted.json, |all, sentence| all + &sentence.to_string());
    PRIVATE.iter().for_each(|private| assert!(!all.contains(private), "{private} in {all}"));
}

#[test]
fn what_an_explanation_relies_on_remains() {
    let plan = read_back(&redact(&original())).plans.remove(0);
    let [network, subnet] = &plan.instances[..] else { panic!("{plan:?}") };
    let Some(Key::Name(key)) = network.address.key() else { panic!("{network:?}") };
    let (before, after) = (network.before.get(), network.after.get());
    assert_eq!(before.at(&network.replace_paths[0]).as_str(), Some(key.as_str()));
    assert!(
        subnet.before.get().attribute("path").as_str().unwrap().ends_with(before.attribute("id").as_str().unwrap())
    );
    assert!(after.attribute("id").is_unknown() && matches!(after.attribute("pin"), Value::Secret(_)));
    assert!(
        before.attribute("pin").same_as(after.attribute("pin")) && before.attribute("rule") == after.attribute("rule")
    );
    assert_eq!(
        (network.reason, &subnet.dependencies.as_ref().unwrap()[0]),
        (Some(Reason::CannotUpdate), &"net.main".into())
    );
    assert_eq!(plan.relevant_attributes.as_ref().unwrap()[0].0, network.address);
    let references = plan.config.as_ref().unwrap().resource(&subnet.address).unwrap().body.references();
    assert_eq!(
        references.iter().map(|each| &each.path.0[..]).collect::<Vec<_>>(),
        [[Step::Key(key.clone()), Step::Key("id".into())]]
    );
}

#[test]
fn the_preview_lists_the_names_that_remain() {
    let remains: Vec<_> = redact(&original()).remains.iter().map(ToString::to_string).collect();
    let names = [
        "2 resource types: net and subnet.",
        "4 block names: a, city, m and main.",
        "7 attribute names: copy, id, path, pin, port, rule and tags.",
    ];
    assert_eq!(remains[1..4], names);
}

#[test]
fn a_digest_and_a_secret_still_show_what_they_are_made_from() {
    let digest = |text: &str| whyplan_model::digests::common(text)[0].clone();
    let before = json!({"digest": digest("net-1"), "id": "net-1", "token": "canary-1", "url": "x/canary-1"});
    let change = json!({"actions": ["delete"], "before": before, "before_sensitive": {"url": true}});
    let plan = json!({"resource_changes": [{"address": "a.b", "change": change}]});
    let bundle = read_back(&redact(&load(vec![File::new("plan", plan.to_string())]).unwrap()));
    let text = |name| bundle.plans[0].instances[0].before.get().attribute(name).exposed().as_str().unwrap();
    assert!(text("id") != "net-1" && text("digest") == digest(text("id")));
    assert!(!text("url").contains("canary") && text("url") != text("token") && text("url").contains(text("token")));
}

const CUT_AND_FAILED: &str = r#"Terraform will perform the following actions:

  # aws_iam_role.ci will be created
  + resource "aws_iam_role" "ci" {
      + name = "berlin-ci"
    }

Plan: 2 to add, 0 to change, 0 to destroy.

Error: creating IAM Role (berlin-ci): EntityAlreadyExists: Role with name berlin-ci already exists.

  with aws_iam_role.ci,
  on acme.tf line 1, in resource "aws_iam_role" "ci":
   1: resource "aws_iam_role" "ci" {
"#;

const SOURCES: &str = r#"locals { name = format("%s-ci", "berlin") } # canary-2
resource "aws_iam_role" "ci" {
  name = local.name
  lifecycle { prevent_destroy = true }
}
"#;

fn assert_carries_all(plan: &whyplan_model::Plan) {
    assert!(plan.status.partial && !plan.capabilities().lists_unchanged);
    assert_eq!(plan.errors[0].addresses, [plan.instances[0].address.clone()]);
    assert!(plan.errors[0].summary.ends_with("already exists."), "{}", plan.errors[0].summary);
    assert!(plan.conclusions.as_ref().unwrap().contains("AlreadyExists"));
}

#[test]
fn errors_partiality_and_the_findings_are_carried_without_their_values() {
    let redacted = redact(&load(vec![File::new("log", CUT_AND_FAILED), File::new("acme.tf", SOURCES)]).unwrap());
    PRIVATE.iter().for_each(|private| assert!(!redacted.json.contains(private), "{private} in {}", redacted.json));
    assert_carries_all(&read_back(&redacted).plans[0]);
}
