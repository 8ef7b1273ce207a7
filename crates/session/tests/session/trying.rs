//! Fixes that are checked together, and predictions that are drawn over the real plan.

use serde_json::{Value, json};
use whyplan_protocol::wire::Intent;
use whyplan_protocol::{Format, Look, Question, Request, Response, Scene, SceneSpec, Supposition};
use whyplan_session::{Desk, File, Origin};

use crate::{example, export, file, open};

#[test]
fn a_rename_with_an_edit_that_replaces_gets_both_fixes_in_one_patch() {
    let values = |name| json!({"username": name, "engine": "postgres", "identifier": "orders", "port": 5433});
    let plan = json!({"format_version": "1.2", "terraform_version": "1.9.0", "resource_changes": [
        {"address": "aws_db_instance.old", "change": {"actions": ["delete"], "before": values("shop"), "after": null}},
        {"address": "aws_db_instance.new", "change": {"actions": ["create"], "before": null, "after": values("store")}},
    ]});
    let source = |block, name| {
        let arguments =
            format!("  identifier = \"orders\"\n  engine = \"postgres\"\n  port = 5433\n  username = \"{name}\"\n");
        file("main.tf", format!("resource \"aws_db_instance\" \"{block}\" {{\n{arguments}}}\n"))
    };
    let before = File { origin: Origin::Base, ..source("old", "shop") };
    let session = open([file("plan.json", plan.to_string()), source("new", "store"), before]);
    let report: Value = serde_json::from_str(&export(&session, Format::Json)).unwrap();
    let finding = report["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "missing-moved").unwrap();
    assert_eq!(finding["after_fix"], json!({"add": 0, "change": 0, "destroy": 0}), "{finding:#}");
    let patch = session
        .analysis()
        .patch_of(&session.analysis().findings().iter().find(|it| it.after_fix.is_some()).unwrap().patch)
        .unwrap();
    assert!(patch.contains("+  username = \"shop\"") && patch.contains("+moved {"), "{patch}");
}

#[test]
fn a_finding_says_why_no_patch_undoes_its_edit() {
    let change = json!({"actions": ["delete", "create"], "replace_paths": [["username"]],
        "before": {"username": "shop", "port": 1}, "after": {"username": "store", "port": 1}});
    let plan =
        json!({"format_version": "1.2", "resource_changes": [{"address": "aws_db_instance.a", "change": change}]});
    let block = |name, argument| file(name, format!("resource \"aws_db_instance\" \"a\" {{\n  {argument}\n}}\n"));
    let sides = [("store", Origin::Dropped), ("shop", Origin::Base)].map(|(name, origin)| {
        [block("main.tf", format!("username = \"{name}\"")), block("override.tf", "port = 1".into())]
            .map(|it| File { origin, ..it })
    });
    let session = open([sides.concat(), vec![file("plan.json", plan.to_string())]].concat());
    let report = export(&session, Format::Json);
    assert!(report.contains("no patch that undoes the edit, since whyplan cannot try an edit of"), "{report}");
}

#[test]
fn each_entry_that_a_filtered_map_gains_is_proven_however_many_there_are() {
    let create = |key| {
        let change = json!({"actions": ["create"], "before": null, "after": {"size": 1}});
        json!({"address": format!("acme_disk.all[\"k{key}\"]"), "change": change})
    };
    let plan = json!({"format_version": "1.2", "resource_changes": Vec::from_iter((0..80).map(create))});
    let source = |count| {
        let entries: String = (0..count).map(|key| format!("    k{key} = {{ size = 1 }}\n")).collect();
        let block = "for_each = { for key, it in local.disks : key => it if it.size > 0 }\n  size = each.value.size";
        file(
            "main.tf",
            format!("locals {{\n  disks = {{\n{entries}  }}\n}}\nresource \"acme_disk\" \"all\" {{\n  {block}\n}}\n"),
        )
    };
    let session = open([file("plan.json", plan.to_string()), source(80), File { origin: Origin::Base, ..source(0) }]);
    let report: Value = serde_json::from_str(&export(&session, Format::Json)).unwrap();
    let causes = report["plans"][0]["causes"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(causes.map(|it| [&it["names"][0], &it["evidence"]])), [["local.disks", "proven"]]);
}

fn scene(desk: &mut Desk) -> Scene {
    match desk.answer(Request { plan: 0, question: Question::Scene(SceneSpec::default()) }) {
        Response::Scene(scene) => scene,
        other => panic!("{other:?}"),
    }
}

#[test]
fn cards_keep_their_places_under_a_prediction_and_those_that_go_stay_in_sight() {
    let mut desk = Desk::default();
    let beside = |name| {
        file(name, std::fs::read(format!("{}/../../web/examples/bookshop/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap())
    };
    let files = vec![example("bookshop/bookshop"), beside("terraform.tfvars"), beside("change.diff")];
    desk.take(Intent::Open, files, &mut |_| {}).unwrap();
    let (real, places) = (scene(&mut desk), |it: &Scene| Vec::from_iter(it.cards.iter().map(|card| card.rect)));

    desk.suppose(0, Supposition::Rewrite(0, "10.70.0.0/16".into())).unwrap();
    let other = scene(&mut desk);
    assert_eq!(places(&other), places(&real));
    assert!(other.cards[0].address.contains("10.70.0.0/16") && other.cards.iter().all(|card| !card.is_gone));

    desk.suppose(0, Supposition::TakeBack(0)).unwrap();
    let without = scene(&mut desk);
    assert_eq!(places(&without), places(&real));
    let edits = without.cards.iter().filter(|card| card.look == Look::Edit);
    assert_eq!(Vec::from_iter(edits.map(|card| card.is_gone).take(2)), [true, false]);
    assert!(without.cards.iter().all(|card| !card.symbol.contains('-')), "nothing is replaced");
    assert!(without.edges.iter().all(|edge| !without.cards[edge.from].is_gone && !without.cards[edge.to].is_gone));
}

#[test]
fn a_patch_that_would_quote_a_secret_is_said_to_be_left_out() {
    let change = json!({"actions": ["delete", "create"], "replace_paths": [["username"]],
        "before": {"username": "shop", "password": "canary-beside"}, "after": {"username": "store", "password": "canary-beside"}});
    let plan =
        json!({"format_version": "1.2", "resource_changes": [{"address": "aws_db_instance.a", "change": change}]});
    let source = |name| {
        file(
            "main.tf",
            format!(
                "resource \"aws_db_instance\" \"a\" {{\n  username = \"{name}\"\n  password = \"canary-beside\"\n}}\n"
            ),
        )
    };
    let session =
        open([file("plan.json", plan.to_string()), source("store"), File { origin: Origin::Base, ..source("shop") }]);
    let report = export(&session, Format::Json);
    assert!(report.contains("The patch is not printed") && !report.contains("canary"), "{report}");
}
