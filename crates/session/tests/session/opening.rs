//! The start of the text and of the Markdown, which a reviewer must be able to read at a glance.

use serde_json::{Value, json};
use whyplan_protocol::Format;

use crate::{ask, export, open, plans};

fn replaced(address: &str, attribute: &str) -> Value {
    let (before, after) = (json!({attribute: format!("old {address}")}), json!({attribute: address.len()}));
    plans::instance(
        address,
        json!({"actions": ["delete", "create"], "before": before, "after": after, "replace_paths": [[attribute]]}),
    )
}

fn retagged(address: &str, before: Value, after: Value) -> Value {
    plans::instance(address, json!({"actions": ["update"], "before": {"tags": before}, "after": {"tags": after}}))
}

fn opening(report: &str) -> Vec<&str> {
    report.lines().take_while(|line| !line.starts_with("<details>") && !line.starts_with('─')).collect()
}

/// Without markup and line breaks.
fn words(report: &str) -> String {
    let plain = report.replace(['*', '`', '\\', '#'], "").replace("\n- ", "\n");
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn frightening() -> whyplan_session::File {
    let stores = (0..30)
        .map(|at| replaced(&format!("module.store_with_a_long_name_{at}.aws_db_instance.this"), &format!("a{at}")));
    let others = (0..30).map(|at| replaced(&format!("disk.d{at}"), &format!("b{at}")));
    plans::plan(others.chain(stores), json!({}))
}

#[test]
fn however_much_is_wrong_the_dangers_and_the_edits_fit_in_twenty_lines() {
    let session = open([frightening()]);
    for format in [Format::Text, Format::Markdown] {
        let report = export(&session, format);
        let lines = opening(&report);
        let told = lines.join("\n");
        assert!(told.trim_end().lines().count() <= 20 && words(lines[0]).ends_with("30 dangers and 1 note."), "{told}");
        assert!(
            lines[3].contains("Danger:") && told.contains("more dangers") && told.contains("more causes"),
            "{told}"
        );
    }
}

#[test]
fn the_text_the_markdown_and_the_page_say_the_same() {
    let mut session = open([frightening()]);
    let [text, markdown] = [Format::Text, Format::Markdown].map(|format| export(&session, format));
    assert_eq!(words(&opening(&text).join("\n")), words(&opening(&markdown).join("\n")));
    let page = ask!(session, Overview);
    let (cause, finding) = (&page.causes.items[0], &page.findings[0]);
    for sentence in
        [&page.verdict.as_ref().unwrap().text, &page.headline, &cause.effect, &finding.message, &finding.fix.advice]
    {
        let sentence = words(&sentence.to_string());
        assert!(words(&text).contains(&sentence) && words(&markdown).contains(&sentence), "{sentence}");
    }
}

#[test]
fn updates_of_tags_alone_are_one_line() {
    let tagged = (0..40).map(|at| retagged(&format!("disk.d{at}"), json!({"team": "a"}), json!({"team": "b"})));
    let firewall = retagged("google_compute_instance.web", json!(["closed"]), json!(["open"]));
    let text = export(&open([plans::plan(tagged.chain([firewall]), json!({}))]), Format::Text);
    assert!(opening(&text).contains(&"40 updates change only tags."), "{text}");
    assert!(text.contains("~ google_compute_instance.web") && !text.contains("~ disk.d"), "{text}");
}

#[test]
fn the_units_of_a_run_open_with_a_table_that_puts_the_worst_first() {
    let unit = |name: &str, lines: &str| -> String {
        lines.lines().map(|line| format!("10:00:00.000 STDOUT [{name}] terraform: {line}\n")).collect()
    };
    let destroy = "  # aws_db_instance.main will be destroyed\n  - resource \"aws_db_instance\" \"main\" {\n      \
        - id = \"db-1\" -> null\n    }\nPlan: 0 to add, 0 to change, 1 to destroy.";
    let log = unit("app", "No changes. Your infrastructure matches the configuration.") + &unit("db", destroy);
    let markdown = export(&open([crate::file("run.log", log)]), Format::Markdown);
    let rows: Vec<_> = markdown.lines().filter(|line| line.starts_with("| ")).collect();
    assert!(markdown.starts_with("### 1 resource is destroyed, in 1 of 2 plans. 1 danger."), "{markdown}");
    assert!(
        rows[1].contains("db") && rows[1].contains("| 1 delete | 1 danger |") && rows[2].contains("app"),
        "{markdown}"
    );
    assert_eq!(markdown.matches("\n### ").count(), 1, "{markdown}");
}

#[test]
fn plans_in_two_folders_are_units_unless_they_are_about_the_same_objects() {
    let is_compared = |ids: [&str; 2]| {
        let files = [("staging", ids[0]), ("prod", ids[1])].map(|(folder, id)| {
            let change =
                json!({"actions": ["update"], "before": {"id": id, "size": 1}, "after": {"id": id, "size": folder}});
            let mut plan = plans::plan([plans::instance("disk.main", change)], json!({}));
            plan.name = format!("{folder}/plan.json");
            plan
        });
        let text = export(&open(files), Format::Text);
        assert!(text.contains(", in 2 of 2 plans."), "{text}");
        text.contains("Compared with plan 1")
    };
    assert_eq!([["d-1", "d-2"], ["d-1", "d-1"]].map(is_compared), [false, true]);
}
