//! Each change and finding is put with the edit that brings it about.

use serde_json::{Value, json};
use whyplan_protocol::Format;
use whyplan_session::{File, Origin};

use crate::{example, export, file, open};

#[test]
fn a_tag_edit_is_not_blamed_for_what_another_edit_replaces() {
    let text = export(&open([example("bookshop/bookshop")]), Format::Text);
    let of_tags = text.split("\nCause 2: var.cost_centre").nth(1).unwrap().split("Cause 3").next().unwrap();
    assert!(!of_tags.contains("-/+") && !of_tags.contains("is also edited"), "{of_tags}");
    assert!(text.contains("Undo the cause: var.network_range"), "{text}");
    let drift = text.lines().find(|line| line.starts_with("Warning: An outside change")).unwrap();
    assert!(drift.contains("modules/service/main.tf:"), "{drift}");
}

#[test]
fn a_module_whose_for_each_the_json_omits_is_read_by_its_instances() {
    let change = |address: &str, action: &[&str], before: Value, after: Value, unknown: Value| {
        let change = json!({"actions": action, "before": before, "after": after, "after_unknown": unknown, "replace_paths": [["size"]]});
        json!({"address": address, "change": change})
    };
    let host = |key| {
        let before = json!({"id": format!("host-0a1b2c3d4e{key}"), "size": 1});
        change(
            &format!(r#"module.pool["{key}"].host.main"#),
            &["delete", "create"],
            before,
            json!({"size": 2}),
            json!({"id": true}),
        )
    };
    let before = json!({"all": {"a": "host-0a1b2c3d4ea", "b": "host-0a1b2c3d4eb"}, "one": "host-0a1b2c3d4eb"});
    let unknown = json!({"all": {"a": true, "b": true}, "one": true});
    let references = |names: &[&str]| json!({"references": names});
    let plan = json!({
        "format_version": "1.2",
        "resource_changes": [host("a"), host("b"), change("board.main", &["update"], before, json!({"all": {}}), unknown)],
        "configuration": {"root_module": {
            "resources": [{"address": "board.main", "expressions": {
                "all": references(&["module.pool"]),
                "one": references(&[r#"module.pool["b"].id"#, r#"module.pool["b"]"#]),
            }}],
            "module_calls": {"pool": {"source": "./pool", "module": {
                "resources": [{"address": "host.main", "expressions": {"size": {"constant_value": 2}}}],
                "outputs": {"id": {"expression": references(&["host.main.id", "host.main"])}},
            }}},
        }},
    });
    let report: Value =
        serde_json::from_str(&export(&open([file("plan.json", plan.to_string())]), Format::Json)).unwrap();
    let edges = report["plans"][0]["edges"].as_array().unwrap().iter();
    let mut edges: Vec<_> =
        edges.map(|it| format!("{} {}", it["to_attribute"].as_str().unwrap(), it["from"].as_str().unwrap())).collect();
    whyplan_sort::Sort::order(&mut edges[..]);
    let host = |to, key| format!(r#"{to} module.pool["{key}"].host.main"#);
    assert_eq!(edges, [host("all.a", "a"), host("all.b", "b"), host("one", "b")]);
}

#[test]
fn with_plan_text_an_edited_default_is_the_edit_only_if_the_values_agree() {
    let causes = |old: &str, new: &str| {
        let source = |size| {
            format!(
                "variable \"size\" {{ default = \"{size}\" }}\nresource \"acme_disk\" \"main\" {{\n  size = var.size\n}}\n"
            )
        };
        let text = format!(
            "Terraform will perform the following actions:\n\n  # acme_disk.main will be updated in-place\n  \
            ~ resource \"acme_disk\" \"main\" {{\n      ~ size = \"{old}\" -> \"{new}\"\n    }}\n\nPlan: 0 to add, 1 to change, 0 to destroy.\n"
        );
        let before = File { origin: Origin::Base, ..file("main.tf", source("small")) };
        let session = open([file("plan.txt", text), file("main.tf", source("large")), before]);
        let report: Value = serde_json::from_str(&export(&session, Format::Json)).unwrap();
        report["plans"][0]["causes"][0].clone()
    };
    let cause = causes("small", "large");
    assert_eq!(
        [&cause["names"][0], &cause["evidence"], &cause["not_from_this_change"]],
        [&json!("var.size"), &json!("proven"), &Value::Null]
    );
    assert_eq!(causes("tiny", "huge")["evidence"], "inferred");
}

#[test]
fn a_rename_that_the_base_proves_gets_its_moved_block_however_little_it_holds() {
    let plan = json!({"format_version": "1.2", "resource_changes": [
        {"address": "acme_disk.old", "change": {"actions": ["delete"], "before": {"size": 1}, "after": null}},
        {"address": "acme_disk.new", "change": {"actions": ["create"], "before": null, "after": {"size": 1}}},
    ]});
    let source = |name| file("main.tf", format!("resource \"acme_disk\" \"{name}\" {{\n  size = 1\n}}\n"));
    let now = [file("plan.json", plan.to_string()), source("new")];
    let has_move = |files: Vec<File>| export(&open(files), Format::Json).contains("missing-moved");
    assert!(has_move([&now[..], &[File { origin: Origin::Base, ..source("old") }]].concat()));
    assert!(!has_move(now.into()));
}

#[test]
fn a_network_that_is_created_first_has_a_gap_if_its_gateway_is_not() {
    let vpc = json!({"actions": ["create", "delete"], "replace_paths": [["cidr_block"]], "after_unknown": {"id": true},
        "before": {"id": "vpc-0a1b2c3d4e5f", "cidr_block": "10.0.0.0/16"}, "after": {"cidr_block": "10.1.0.0/16"}});
    let gateway = json!({"actions": ["delete", "create"], "replace_paths": [["vpc_id"]], "after": {},
        "before": {"id": "nat-0a1b2c3d4e5f", "vpc_id": "vpc-0a1b2c3d4e5f"}, "after_unknown": {"id": true, "vpc_id": true}});
    let changes =
        json!([{"address": "aws_vpc.main", "change": vpc}, {"address": "aws_nat_gateway.main", "change": gateway}]);
    let plan = json!({"format_version": "1.2", "resource_changes": changes});
    let report = export(&open([file("plan.json", plan.to_string())]), Format::Json);
    assert!(report.contains("so expect a gap") && !report.contains("no gap"), "{report}");
}
