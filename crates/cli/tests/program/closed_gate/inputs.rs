//! One harmless run and one that destroys a database, in each form.

use std::io::{Cursor, Write};

use serde_json::json;

pub fn text(destroys: bool) -> String {
    let block = "  # aws_db_instance.main will be destroyed
  # (because aws_db_instance.main is not in configuration)
  - resource \"aws_db_instance\" \"main\" {
      - id = \"db-1\" -> null
    }

";
    format!(
        "disk.main: Refreshing state... [id=d-1]
aws_db_instance.main: Refreshing state... [id=db-1]

Terraform used the selected providers to generate the following execution
plan. Resource actions are indicated with the following symbols:
  ~ update in-place

Terraform will perform the following actions:

{}
{}Plan: 0 to add, 1 to change, {} to destroy.

Changes to Outputs:
  ~ size = 1 -> 2
",
        crate::RESIZE,
        if destroys { block } else { "" },
        u8::from(destroys)
    )
}

pub fn plan_json(destroys: bool) -> String {
    let stored =
        |kind: &str| json!({"address": format!("{kind}.main"), "mode": "managed", "type": kind, "name": "main"});
    let entry = |kind: &str, action: &str, after| {
        let mut entry = stored(kind);
        entry["change"] = json!({"actions": [action], "before": {"size": 1}, "after": after});
        entry
    };
    let both = [stored("disk"), stored("aws_db_instance")];
    let database = match destroys {
        true => entry("aws_db_instance", "delete", json!(null)),
        false => entry("aws_db_instance", "no-op", json!({"size": 1})),
    };
    let plan = json!({
        "format_version": "1.2", "terraform_version": "1.9.0", "applyable": true, "complete": true, "errored": false,
        "planned_values": {"root_module": {"resources": both[..2 - usize::from(destroys)]}},
        "resource_changes": [entry("disk", "update", json!({"size": 2})), database],
        "prior_state": {"values": {"root_module": {"resources": both}}},
    });
    format!("{plan:#}\n")
}

pub fn stream(destroys: bool) -> String {
    let change = |address, action| json!({"@message": "", "type": "planned_change", "change": {"resource": {"addr": address}, "action": action}});
    let counts = json!({"add": 0, "change": 1, "remove": u8::from(destroys), "operation": "plan"});
    let messages = [
        Some(json!({"@message": "", "@module": "terraform.ui", "type": "version", "terraform": "1.9.0"})),
        Some(change("disk.main", "update")),
        destroys.then(|| change("aws_db_instance.main", "delete")),
        Some(json!({"@message": "", "type": "change_summary", "changes": counts})),
        Some(json!({"@message": "", "type": "outputs", "outputs": {"size": {"action": "update"}}})),
    ];
    messages.iter().flatten().map(|message| format!("{message}\n")).collect()
}

pub fn unit(name: &str, output: &str) -> String {
    output.lines().map(|line| format!("10:00:01.000 STDOUT [{name}] terraform: {line}\n")).collect()
}

pub fn terragrunt(destroys: bool) -> String {
    let queue = "10:00:00.000 INFO   Unit queue will be processed for plan in this order:\n- Unit app\n- Unit db\n\n";
    [queue, &unit("app", &text(false)), &unit("db", &text(destroys))].concat()
}

pub fn atlantis(destroys: bool) -> String {
    let project = |number, folder| format!("{number}. dir: `{folder}` workspace: `default`\n");
    let section = |number, folder, text| format!("\n### {}```diff\n{text}```\n", project(number, folder));
    let sections = section(1, "app", text(false)) + &section(2, "db", text(destroys));
    format!("Ran Plan for 2 projects:\n\n{}{}{sections}", project(1, "app"), project(1, "db"))
}

pub fn zip(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn tar(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    archive.into_inner().unwrap()
}
