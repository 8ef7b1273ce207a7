//! whyplan never shows what Terraform's own text hides.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use base64::prelude::*;
use flate2::read::GzDecoder;
use serde_json::json;
use whyplan_model::store::Values;
use whyplan_protocol::Format;
use whyplan_session::{File, Session};

use crate::{export, file, open};

fn fixture(name: &str) -> File {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/hidden");
    file(name, std::fs::read(folder.join(name)).unwrap())
}

/// Every export, with the HTML file's plan unpacked. That holds all that the page could show.
pub fn exports(session: &Session) -> String {
    let payload = BASE64_STANDARD.decode(session.html_payload()).unwrap();
    let mut unpacked = Vec::new();
    GzDecoder::new(payload.splitn(2, |&byte| byte == b'\n').nth(1).unwrap()).read_to_end(&mut unpacked).unwrap();
    let formats = [Format::Text, Format::Markdown, Format::Json, Format::Svg, Format::Mermaid, Format::RedactedPlan];
    formats.map(|format| export(session, format)).join("\n") + &String::from_utf8_lossy(&unpacked)
}

fn canaries(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase();
    let word = |(at, _)| text[at..].chars().take_while(char::is_ascii_alphanumeric).collect();
    text.match_indices("canary").map(word).collect()
}

#[test]
fn exports_show_the_values_that_terraform_shows_and_no_others() {
    let sources = || ["src/main.tf", "src/child/main.tf", "src/terraform.tfvars"].map(fixture);
    let runs = ["terraform-1.5", "terraform-1.15", "opentofu-1.11"].into_iter();
    let forms = runs.flat_map(|run| [(run, "tfplan"), (run, "txt")]).chain([("terraform-1.15", "json")]);
    for (run, ending) in forms {
        let printed = canaries(str::from_utf8(&fixture(&format!("{run}.txt")).bytes).unwrap());
        let plan = fixture(&format!("{run}.{ending}"));
        for files in [vec![plan.clone()], [plan.clone()].into_iter().chain(sources()).collect()] {
            let (count, shown) = (files.len(), canaries(&exports(&open(files))));
            // A length in the HTML file's plan may follow a word as a letter.
            let is_printed = |word: &&String| printed.iter().any(|it| word.starts_with(it) || it.starts_with(*word));
            let leaked: Vec<_> = shown.iter().filter(|word| !is_printed(word)).collect();
            assert!(
                leaked.is_empty() && printed.is_subset(&shown),
                "{run}.{ending}, {count} files: {leaked:?} of {shown:?}"
            );
        }
    }
}

#[test]
fn an_html_file_holds_no_unused_file_and_no_comment() {
    let plan = "  # acme_vm.a will be updated in-place\n  ~ resource \"acme_vm\" \"a\" {\n      ~ size = \"small\" -> \"large\"\n    }\n";
    let session = open([
        file("plan.txt", plan),
        file(
            "src/main.tf",
            "variable size {}\nresource acme_vm a {\n  size = var.size # canary1\n  /* canary2 */\n}\n",
        ),
        file("src/terraform.tfvars", "# size = \"canary3\"\nsize = \"large\"\nunused = \"canary4\"\n"),
        file("src/staging.tfvars", "size = \"canary5\"\n"),
        file("src/dev.tfvars", "size = \"canary6\"\n"),
        file("src/unread.tftpl", "canary7"),
    ]);
    let all = exports(&session);
    assert!(canaries(&all).is_empty() && all.contains("size = \"large\""), "{all}");
}

fn old_state() -> File {
    let instance = json!({"attributes": {"id": "a-1", "activation": "canaryKey1", "host": "canaryHost"}});
    let resource = json!({"mode": "managed", "type": "acme_agent", "name": "a", "instances": [instance]});
    file("state", json!({"version": 4, "terraform_version": "1.5.7", "resources": [resource]}).to_string())
}

#[test]
fn values_that_nothing_vouches_for_leave_only_on_request() {
    let shown = |files: Vec<File>, values| {
        let mut session = open(files);
        session.withhold(values);
        (canaries(&exports(&session)).len(), export(&session, Format::Json).contains("does not say which attributes"))
    };
    let attributes = json!({"id": {}, "host": {}, "activation": {"sensitive": true}});
    let provider = json!({"resource_schemas": {"acme_agent": {"block": {"attributes": attributes}}}});
    let schema =
        file("schema", format!(r#"{{"format_version":"1.0","provider_schemas":{}}}"#, json!({"acme": provider})));
    assert_eq!(shown(vec![old_state()], Values::Vouched), (0, true));
    assert_eq!(shown(vec![old_state()], Values::All), (2, true));
    assert_eq!(shown(vec![old_state(), schema], Values::Vouched), (1, false));
}

#[test]
fn without_values_the_story_stays_and_no_value_does() {
    let mut session = open([fixture("terraform-1.15.tfplan")]);
    let causes = |session: &Session| session.analysis().plan(0).unwrap().overview().causes.total();
    let before = causes(&session);
    session.withhold(Values::None);
    let all = exports(&session);
    assert_eq!((canaries(&all), all.contains("out/direct"), causes(&session)), (BTreeSet::new(), false, before));
}
