use serde_json::{Value, json};
use whyplan_protocol::Format;

use crate::plans::{self, SECRET};
use crate::{export, open};

const REPORTS: [Format; 5] = [Format::Text, Format::Markdown, Format::Json, Format::Svg, Format::Mermaid];
const HOSTILE: &str = "<img src=x>|`@team`\u{1b}[2J\u{9b}\u{202e}\"]\n# h";

fn hostile(format: Format) -> String {
    let address = format!("db.main[{}]", whyplan_model::quoted(HOSTILE));
    let change =
        json!({"actions": ["update"], "before": {"tags": {HOSTILE: "a"}}, "after": {"tags": {HOSTILE: HOSTILE}}});
    let mut plan = plans::plan([plans::instance(&address, change)], json!({}));
    plan.name = HOSTILE.into();
    export(&open([plan]), format)
}

/// What Markdown would read as markup: all but fenced blocks, code spans and escaped characters.
fn outside_code(markdown: &str) -> String {
    let (mut outside, mut rest) = (String::new(), markdown);
    while let Some(start) = rest.find(['`', '\\']) {
        outside.push_str(&rest[..start]);
        let ticks = |text: &str| text.len() - text.trim_start_matches('`').len();
        let opening = ticks(&rest[start..]);
        rest = &rest[start + if opening == 0 { 2 } else { opening }..];
        let mut closing = 0;
        while closing != opening {
            rest = &rest[rest.find('`').expect("an open code span")..];
            closing = ticks(rest);
            rest = &rest[closing..];
        }
    }
    outside + rest
}

#[test]
fn every_report_names_the_change_and_no_secret() {
    let session = open(plans::with_secret());
    for format in REPORTS {
        let text = export(&session, format);
        assert!(text.contains("db.main") && !text.contains(SECRET), "{text}");
    }
}

#[test]
fn no_report_carries_a_terminal_escape_or_a_bidi_control() {
    for format in REPORTS {
        let text = hostile(format);
        assert!(
            text.contains("img") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !text.contains("\n# h"),
            "{text}"
        );
    }
}

#[test]
fn markup_in_a_plan_stays_text() {
    let markdown = outside_code(&hostile(Format::Markdown));
    assert!(
        markdown.contains("<details>") && !markdown.contains("<img") && !markdown.contains(['@', '|']),
        "{markdown}"
    );
    assert!(!hostile(Format::Svg).contains("<img"));
    let mermaid = hostile(Format::Mermaid);
    assert!(!mermaid.contains("<img") && !mermaid.contains(['`', '@']), "{mermaid}");
    assert!(mermaid.lines().all(|line| [0, 2].contains(&line.matches('"').count())), "{mermaid}");
}

#[test]
fn markdown_is_cut_to_fit_a_comment_with_nothing_left_open() {
    let changes = (0..280).map(|at| plans::resized(&format!("disk.{}{at}", "long_name_".repeat(30)), "x"));
    let markdown = export(&open([plans::plan(changes, json!({}))]), Format::Markdown);
    assert!((50_000..65_536).contains(&markdown.len()) && markdown.contains("_Cut to fit"), "{}", markdown.len());
    let markup = outside_code(&markdown);
    assert_eq!(markup.matches("<details>").count(), markup.matches("</details>").count());
}

#[test]
fn the_text_of_a_deep_chain_stays_narrow_and_short() {
    let text = export(&open([plans::chain(2000)]), Format::Text);
    assert!(
        text.lines().all(|line| line.chars().count() <= 120) && text.contains("… and 1,700 more changes"),
        "{text}"
    );
}

#[test]
fn the_json_report_keeps_its_promises() {
    let report: Value = serde_json::from_str(&export(&open([plans::fan(1)]), Format::Json)).unwrap();
    let plan = &report["plans"][0];
    assert_eq!(
        (&report["format_version"], &plan["summary"]),
        (&json!(1), &json!({"add": 2, "change": 0, "destroy": 2, "resources": 3}))
    );
    let unknown = json!({"attribute": "parent", "outcome": "unsure", "preview": "⟨from net.main.id⟩"});
    let host = json!({"address": "host.web[0]", "action": "replace", "forces_replacement": ["parent"], "roots": ["net.main"], "unknowns": [unknown]});
    assert!(plan["changes"].as_array().unwrap().contains(&host), "{plan}");
    let edge = json!({"from": "net.main", "from_attribute": "id", "to": "host.web[0]", "to_attribute": "parent", "kind": "replacement", "evidence": "proven"});
    assert_eq!(plan["edges"], json!([edge]));
}

/// These files stand for those that users keep, so they are never made again.
#[test]
fn redacted_plans_of_earlier_releases_still_open_whole() {
    for (name, has_sources) in [("without-our-member", false), ("with-our-member", true)] {
        let path = format!("{}/../../tests/fixtures/redacted/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let session = crate::open([crate::file(name, std::fs::read(path).unwrap())]);
        let root = &session.analysis().bundle().plans[0].config.as_ref().unwrap().modules[""];
        assert_eq!(root.fidelity == whyplan_model::Fidelity::Source, has_sources);
        assert!(crate::export(&session, Format::Json).contains("phantom-replacement"), "{name}");
    }
}
