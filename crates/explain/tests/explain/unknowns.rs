//! What "known after apply" will be.

use whyplan_explain::{foresee, is_hole};
use whyplan_model::{Bundle, Map, Value};

use crate::sketch::{as_json, explained, id, with_sources};

/// `attribute outcome preview`, with `<…>` around the sources of a hole, and `~` before them if it is computed.
fn foreseen(bundle: &Bundle, address: &str) -> Vec<String> {
    let (plan, id) = (&bundle.plans[0], id(bundle, address));
    let foresight = foresee(bundle, plan, &explained(bundle), &[id]);
    let spell = |each: char| match foresight.hole(each).filter(|_| is_hole(each)) {
        Some(hole) => {
            let sources: Vec<_> =
                hole.sources.iter().map(|(id, path)| format!("{}.{path}", plan[*id].address)).collect();
            format!("<{}{}>", if hole.is_exact { "" } else { "~" }, sources.join(" "))
        }
        None => each.to_string(),
    };
    let lines = foresight.of(id).iter().map(|it| {
        let preview: String = it.preview.as_str().unwrap_or("(hidden)").chars().map(spell).collect();
        format!("{} {} {preview}", it.path, it.outcome.map_or("new", |outcome| outcome.name()))
    });
    lines.collect()
}

fn outcome(bundle: &Bundle, address: &str) -> String {
    foreseen(bundle, address)[0].split(' ').nth(1).unwrap().into()
}

fn with_last_read(mut bundle: Bundle, address: &str, answer: &[(&str, &str)]) -> Bundle {
    let answer: Map = answer.iter().map(|&(name, text)| (name.into(), text.into())).collect();
    let at = id(&bundle, address).index();
    bundle.plans[0].instances[at].last_read = Some(Value::Map(answer).into());
    bundle
}

#[test]
fn a_new_id_differs_as_far_as_the_new_part_of_it_is_used() {
    let bundle = with_sources(
        r#"resource "aws_vpc" "v" { cidr_block = "10.1.0.0/16" }
        resource "x_app" "a" {
          account = split(":", aws_vpc.v.arn)[4]
          digest  = sha1(aws_vpc.v.id)
          path    = "vpc/${aws_vpc.v.id}/*"
        }
        resource "x_app" "new" { config = jsonencode({ vpc = aws_vpc.v.id }) }"#,
        r#"-/+ aws_vpc.v | cidr_block = "10.0.0.0/16" -> "10.1.0.0/16"! | id = "vpc-0a1b2c3d" -> ? | arn = "arn:aws:ec2:r:111:vpc/vpc-0a1b2c3d" -> ?
        ~ x_app.a | account = "111" -> ? | digest = "old" -> ? | path = "vpc/vpc-0a1b2c3d/*" -> ?
        + x_app.new | config = ?"#,
    );
    assert_eq!(
        foreseen(&bundle, "x_app.a"),
        ["account unsure <~aws_vpc.v.arn>", "digest differs <~aws_vpc.v.id>", "path differs vpc/<aws_vpc.v.id>/*"]
    );
    assert_eq!(foreseen(&bundle, "x_app.new"), [r#"config new {"vpc":"<aws_vpc.v.id>"}"#]);
}

#[test]
fn an_id_that_is_built_from_a_name_may_come_back() {
    let replaced = |name: &str| {
        let hcl = format!(
            r#"resource "x_bucket" "b" {{ name = "{name}" }}
            resource "x_app" "a" {{ store = x_bucket.b.id }}"#
        );
        let sketch = format!(
            r#"-/+ x_bucket.b replace_by_request | name = "logs" -> "{name}" | id = "buckets/logs" -> ?
            ~ x_app.a | store = "buckets/logs" -> ?"#
        );
        outcome(&with_sources(&hcl, &sketch), "x_app.a")
    };
    assert_eq!([replaced("logs"), replaced("audit")], ["unsure", "differs"]);
}

fn looking_up(name: &str, suffix: &str, vault_change: &str) -> Bundle {
    let hcl = format!(
        r#"resource "x_vault" "v" {{ name = "main" }}
        data "x_vault" "d" {{
          name       = "{name}"
          depends_on = [x_vault.v]
        }}
        resource "x_app" "a" {{ url = "${{data.x_vault.d.uri}}/{suffix}" }}"#
    );
    let sketch = format!(
        r#"~ x_vault.v | name = "main" | {vault_change}
        <= data.x_vault.d | name = "{name}" | uri = ?
        ~ x_app.a | url = "https://main/keys" -> ?"#
    );
    with_last_read(with_sources(&hcl, &sketch), "data.x_vault.d", &[("name", "main"), ("uri", "https://main")])
}

const TAGGED: &str = r#"tags.team = "a" -> "b""#;

#[test]
fn a_lookup_that_is_only_put_off_gives_its_last_answer() {
    let bundle = looking_up("main", "keys", TAGGED);
    assert_eq!(foreseen(&bundle, "x_app.a"), ["url same <data.x_vault.d.uri>/keys"]);
    let explanation = explained(&bundle);
    assert!(explanation.story(id(&bundle, "x_app.a")).changes_nothing);
    assert!(!explanation.story(id(&bundle, "x_vault.v")).changes_nothing);
    assert_eq!(explanation.stories.iter().filter(|story| story.changes_nothing).count(), 2);
}

#[test]
fn a_lookup_is_not_vouched_for_if_its_question_or_its_object_changes() {
    assert_eq!(outcome(&looking_up("other", "keys", TAGGED), "x_app.a"), "unsure");
    assert_eq!(outcome(&looking_up("main", "keys", r#"domain = "a" -> "b""#), "x_app.a"), "unsure");
}

#[test]
fn an_edit_beside_an_unknown_is_seen() {
    let bundle = looking_up("main", "secrets", TAGGED);
    let (app, explanation) = (id(&bundle, "x_app.a"), explained(&bundle));
    assert_eq!(outcome(&bundle, "x_app.a"), "differs");
    assert!(!explanation.story(app).changes_nothing);
    let foresight = foresee(&bundle, &bundle.plans[0], &explanation, &[app]);
    let texts = foresight.of(app)[0].comparison.as_ref().unwrap().each_ref().map(Value::as_str);
    assert_eq!(texts, [Some("https://main/keys"), Some("https://main/secrets")]);
    assert_eq!(outcome(&looking_up("other", "secrets", TAGGED), "x_app.a"), "differs");
}

#[test]
fn what_an_update_only_echoes_stays() {
    let bundle = with_sources(
        r#"resource "terraform_data" "t" { input = { name = "a", size = "large" } }
        resource "terraform_data" "u" {
          input = { name = upper(terraform_data.t.output.name), size = terraform_data.t.output.size }
        }"#,
        r#"~ terraform_data.t | input.name = "a" | input.size = "small" -> "large" | output = {"name": "a", "size": "small"} -> ?
        ~ terraform_data.u | input.name = "A" -> ? | input.size = "small" -> ?"#,
    );
    assert_eq!(
        foreseen(&bundle, "terraform_data.u"),
        ["input.name same <~terraform_data.t.output.name>", "input.size differs <terraform_data.t.output.size>"]
    );
}

fn policy(action: &str) -> (String, String) {
    let hcl = format!(
        r#"resource "aws_s3_bucket" "b" {{ tags = {{ team = "b" }} }}
        data "aws_iam_policy_document" "base" {{
          statement {{
            actions   = ["s3:GetObject", "{action}"]
            resources = ["${{aws_s3_bucket.b.arn}}/*"]
          }}
        }}
        data "aws_iam_policy_document" "all" {{ source_policy_documents = [data.aws_iam_policy_document.base.json] }}
        resource "aws_s3_bucket_policy" "p" {{ policy = data.aws_iam_policy_document.all.json }}"#
    );
    let old = r#"{"Statement":[{"Action":["s3:GetObject","s3:List"],"Effect":"Allow","Resource":"arn:b/*"}],"Version":"2012-10-17"}"#;
    let sketch = format!(
        r#"~ aws_s3_bucket.b | arn = "arn:b" | {TAGGED}
        <= data.aws_iam_policy_document.base | json = ? | statement = [{{"actions": ["s3:GetObject", "{action}"], "resources": ["arn:b/*"]}}]
        <= data.aws_iam_policy_document.all | json = ? | source_policy_documents[0] = ?
        ~ aws_s3_bucket_policy.p | policy = {old:?} -> ?"#
    );
    (hcl, sketch)
}

#[test]
fn a_policy_document_is_worked_out_through_its_merges() {
    for (action, with_expressions, without) in [("s3:List", "same", "same"), ("s3:Delete", "differs", "unsure")] {
        let (hcl, sketch) = policy(action);
        for (bundle, expected) in [(with_sources(&hcl, &sketch), with_expressions), (as_json(&hcl, &sketch), without)] {
            assert_eq!(outcome(&bundle, "aws_s3_bucket_policy.p"), expected);
            assert!(foreseen(&bundle, "aws_s3_bucket_policy.p")[0].contains(action));
        }
    }
}

#[test]
fn items_that_may_have_changed_places_settle_nothing() {
    let bundle = with_sources(
        r#"resource "terraform_data" "t" { input = { group = "a", size = 2 } }
        resource "x_vm" "v" { groups = ["b", terraform_data.t.output.group] }"#,
        r#"~ terraform_data.t | input.group = "a" | input.size = 1 -> 2 | output = {"group": "a", "size": 1} -> ?
        ~ x_vm.v | groups[0] = "a" -> "b" | groups[1] = "b" -> ?"#,
    );
    assert_eq!(outcome(&bundle, "x_vm.v"), "unsure");
}

#[test]
fn a_preview_that_holds_a_secret_is_a_secret() {
    let bundle = with_sources(
        r#"variable "pin" {
          default   = "correct-horse-battery"
          sensitive = true
        }
        resource "x_db" "d" {}
        resource "x_app" "a" { url = "db://${upper(var.pin)}@${x_db.d.host}" }"#,
        "+ x_db.d | host = ?\n+ x_app.a | url = ?",
    );
    assert_eq!(foreseen(&bundle, "x_app.a"), ["url new (hidden)"]);
}

#[test]
fn a_dynamic_block_without_items_is_left_to_the_provider() {
    let bundle = with_sources(
        r#"resource "x_vm" "v" {
          image = "new"
          dynamic "disk" {
            for_each = []
            content {}
          }
        }"#,
        r#"-/+ x_vm.v | image = "old" -> "new"! | disk = [{"size": 8}] -> ?"#,
    );
    assert!(foreseen(&bundle, "x_vm.v").is_empty());
}
