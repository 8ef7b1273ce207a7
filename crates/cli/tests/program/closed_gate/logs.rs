//! Errors and queues, as CI logs have them.

use serde_json::json;

use super::*;

#[test]
fn an_error_counts_whatever_its_words() {
    for error in [
        "╷\n│ Error: An error occurred during host configuration.\n│ \n╵\n",
        "╷\n│ Error: 2 errors occurred:\n│ \t* no quota\n│ \t* no zone\n│ \n╵\n",
        "Error: 1 error occurred:\n\t* no quota\n\n\n  with disk.main,\n  on main.tf line 1, in resource \"disk\" \"main\":\n",
        "╷\n│ Error: the script exited with code 3\n│ \n╵\n",
    ] {
        assert_blind(text(false) + "\n" + error, "1 error beside its plan");
    }
}

#[test]
fn an_error_counts_in_whatever_code_page_its_frame_was_read() {
    let frames = [
        ["ÔòÀ", "Ôöé ", "ÔòÁ"],
        ["Γò╖", "Γöé ", "Γò╡"],
        ["â•·", "â”‚ ", "â•µ"],
        ["тХ╖", "тФВ ", "тХ╡"],
        ["鈺?", "鈹?", "鈺?"],
        ["???", "??? ", "???"],
    ];
    for [top, bar, bottom] in frames {
        let log = text(false) + &format!("\n{top}\n{bar}Error: No quota\n{bar}\n{bar}Ask for more.\n{bottom}\n");
        assert_blind(&log, "1 error beside its plan");
        let report: Value = serde_json::from_str(&whyplan(&["explain", "-", "-f", "json"], &log).stdout).unwrap();
        assert_eq!(report["plans"][0]["errors"][0]["summary"], "No quota", "{bar}");
    }
}

#[test]
fn every_unit_of_a_queue_needs_a_plan() {
    let list = "10:00:00.000 INFO   - Unit app\n- Unit db\n\n";
    let tree = "10:00:00.000 INFO   The following units will be run, starting with dependencies and then their \
        dependents:\n.\n╰── app\n    ╰── db\n";
    let (app, db) = (unit("app", &text(false)), unit("db", &text(false)));
    for queue in [list, tree] {
        assert_blind(format!("{queue}{app}"), "lists 2 units to plan, and shows 1 plan");
        assert_blind(format!("{queue}{app}{app}"), "lists 2 units to plan");
        assert_eq!(gate("destroy", format!("{queue}{app}{db}")).status, 0);
    }
}

#[test]
fn a_json_log_is_read_unit_by_unit() {
    let entry =
        |level, unit, message: &str| format!("{}\n", json!({"level": level, "working-dir": unit, "msg": message}));
    let (kept, destroying) = (text(false), text(true));
    let (start, rest) = destroying.split_at(destroying.find("be destroyed").unwrap());
    let app = entry("info", "app", "Downloading the configuration") + &entry("stdout", "app", &kept);
    let mixed = entry("stdout", "db", start) + &app + &entry("stdout", "db", rest);
    let report: Value = serde_json::from_str(&whyplan(&["explain", "-", "-f", "json"], &mixed).stdout).unwrap();
    let plans = report["plans"].as_array().unwrap().iter();
    let told: Vec<_> = plans.map(|plan| json!([plan["name"], plan["summary"]["destroy"]])).collect();
    assert!(told.len() == 2 && told.contains(&json!(["stdin, db", 1])), "{told:?}");
    assert_eq!(gate("destroy", &app).status, 0);
    assert_blind(app.clone() + &entry("error", "db", "Run failed: error occurred:\n\n* exit status 1\n"), "failed");
    assert_blind(entry("info", "", "- Unit app\n- Unit db\n") + &app, "lists 2 units");
}

#[test]
fn an_import_by_identity_leaves_a_plan_whole() {
    let plan = "OpenTofu will perform the following actions:\n\n  # disk.main will be imported\n  # imported using resource \
        identity: {\n  #   \"name\": \"a\"\n  # }\n    resource \"disk\" \"main\" {\n        size = 1\n    }\n\n\
        Plan: 1 to import, 0 to add, 0 to change, 0 to destroy.\n";
    let ran = gate("destroy", plan);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
}

#[test]
fn drift_is_gated_where_the_input_shows_all_of_it() {
    let with_drift = |before: Value, after: Value| {
        let mut plan: Value = serde_json::from_str(&plan_json(false)).unwrap();
        plan["resource_drift"] = json!([{"address": "disk.other", "mode": "managed", "type": "disk", "name": "other",
            "change": {"actions": ["update"], "before": {"tags": before}, "after": {"tags": after}}}]);
        gate("drift", plan.to_string()).status
    };
    assert_eq!([with_drift(json!({"a": "1"}), json!({"a": "2"})), with_drift(Value::Null, json!({}))], [1, 0]);
    let refreshed = "No changes. Your infrastructure still matches the configuration.\n";
    assert_eq!([gate("drift", refreshed).status, gate("drift", text(false)).status], [0, 2]);
}
