//! `load`, as the page and the program call it.

mod bad_files;
mod base;
mod joining;
mod ledger;
mod ordinary_files;
mod plans;
mod secrets;
mod states;

use std::fmt::Write as _;
use std::io::{Cursor, Write};

use serde_json::{Value as Json, json};
use whyplan_import::{File, load};
use whyplan_model::{Bundle, Plan, Secrets, Value};

fn file(name: &str, content: impl ToString) -> File {
    File::new(name, content.to_string())
}

fn read(json: &Json) -> Bundle {
    load(vec![file("input", json)]).unwrap()
}

fn refusal(files: Vec<File>) -> String {
    load(files).unwrap_err().to_string()
}

/// An entry of `resource_changes`; `change` holds all but the actions.
fn entry(address: &str, actions: &str, mut change: Json) -> Json {
    change["actions"] = actions.split(',').collect();
    json!({"address": address, "change": change})
}

fn plan_of(entries: &[Json]) -> Json {
    json!({"format_version": "1.2", "terraform_version": "1.9.0", "resource_changes": entries})
}

/// A network that is replaced, a subnet that follows it, and a bucket that stays.
fn small_plan() -> Json {
    let (old, new) = (json!({"id": "n-1", "cidr": "a", "note": "café"}), json!({"cidr": "b", "note": "café"}));
    let unknown = |name: &str| json!({name: true});
    plan_of(&[
        entry("net.main", "delete,create", json!({"before": old, "after": new, "after_unknown": unknown("id")})),
        entry(
            "subnet.a",
            "update",
            json!({"before": {"id": "s-1", "net": "n-1"}, "after": {"id": "s-1"}, "after_unknown": unknown("net")}),
        ),
        entry("bucket.logs", "no-op", json!({"before": {"id": "b-1"}, "after": {"id": "b-1"}})),
    ])
}

/// The text of [`small_plan`].
const SMALL_TEXT: &str = r#"Terraform will perform the following actions:

  # net.main must be replaced
-/+ resource "net" "main" {
      ~ cidr = "a" -> "b" # forces replacement
      ~ id   = "n-1" -> (known after apply)
        # (1 unchanged attribute hidden)
    }

  # subnet.a will be updated in-place
  ~ resource "subnet" "a" {
        id  = "s-1"
      ~ net = "n-1" -> (known after apply)
    }

Plan: 1 to add, 1 to change, 1 to destroy.
"#;

/// The state that [`small_plan`] starts from.
fn small_state() -> Json {
    let resource = |kind: &str, name: &str, instance| json!({"mode": "managed", "type": kind, "name": name, "instances": [instance]});
    json!({"version": 4, "terraform_version": "1.9.0", "resources": [
        resource("net", "main", json!({"attributes": {"id": "n-1", "cidr": "a", "note": "café"}, "create_before_destroy": true})),
        resource("subnet", "a", json!({"attributes": {"id": "s-1", "net": "n-1"}, "dependencies": ["net.main"]})),
        resource("bucket", "logs", json!({"attributes": {"id": "b-1"}})),
    ]})
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn zip(members: &[File]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for member in members {
        archive.start_file(&member.name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&member.bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A line for each instance of each plan, as people would see it; then the warnings.
fn shown(bundle: &Bundle) -> String {
    let mut text = String::new();
    for plan in &bundle.plans {
        writeln!(text, "{:?}", plan.form).unwrap();
        text += &instances(plan, &bundle.secrets);
    }
    bundle.warnings.iter().for_each(|warning| writeln!(text, "warning: {warning}").unwrap());
    text
}

fn instances(plan: &Plan, secrets: &Secrets) -> String {
    let line = |each: &whyplan_model::Instance| {
        let mut line = format!("  {} {} {}", each.action.name(), each.address, value(each.before.get(), secrets));
        if each.is_changing() {
            write!(line, " -> {}", value(each.after.get(), secrets)).unwrap();
        }
        if let Some(blocks) = each.dependencies.as_ref().filter(|blocks| !blocks.is_empty()) {
            write!(line, " needs {}", blocks.join(", ")).unwrap();
        }
        let flags = [
            (each.tainted, " tainted"),
            (each.deposed.is_some(), " deposed"),
            (each.create_before_destroy, " create-first"),
        ];
        line + &flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| *flag).collect::<String>() + "\n"
    };
    plan.instances.iter().map(line).collect()
}

fn value(shown: &Value, secrets: &Secrets) -> String {
    match shown {
        Value::List(items) => {
            format!("[{}]", items.iter().map(|item| value(item, secrets)).collect::<Vec<_>>().join(", "))
        }
        Value::Map(map) => {
            let members =
                map.iter().map(|(key, member)| format!("{}: {}", secrets.mask_key(key), value(member, secrets)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        Value::Unknown => "?".into(),
        _ => secrets.brief(shown),
    }
}
