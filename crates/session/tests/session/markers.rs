//! No export holds a value from the sources or the variables that Terraform does not print.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use whyplan_model::store::Values;
use whyplan_protocol::Format;
use whyplan_session::{File, Origin};

use crate::hidden::exports;
use crate::{export, file, open};

const SOURCES: [&str; 5] = ["main.tf", "child/main.tf", "terraform.tfvars", "greeting.tftpl", "hashed.tftpl"];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/markers")
}

fn markers(text: &str) -> BTreeSet<String> {
    text.match_indices("canary").map(|(at, _)| text[at..].chars().take("canary00new".len()).collect()).collect()
}

/// The sources, in which each marker has the ending that `ending` gives for its number.
fn sources(top: &str, mut ending: impl FnMut(&str) -> &'static str) -> Vec<File> {
    let edited = |name| {
        let mut text = std::fs::read_to_string(folder().join("src").join(name)).unwrap();
        for marker in markers(&text) {
            let number = marker.trim_end_matches("new");
            text = text.replace(&marker, &format!("{number}{}", ending(number)));
        }
        file(&format!("{top}/{name}"), text)
    };
    SOURCES.map(edited).into()
}

#[test]
fn whichever_markers_are_edited_exports_hold_only_those_that_terraform_prints() {
    let mut random = fastrand::Rng::with_seed(20);
    for round in 0..16 {
        let run = ["terraform-1.15", "opentofu-1.11"][round % 2];
        let printed = markers(&std::fs::read_to_string(folder().join(format!("{run}.txt"))).unwrap());
        let name = format!("{run}.{}", if round % 8 < 6 { "tfplan" } else { "txt" });
        let mut files = vec![file(&name, std::fs::read(folder().join(&name)).unwrap())];
        if round % 8 >= 2 {
            files.extend(sources("src", |_| "new"));
        }
        // What the plan does not show may have been anything, or the same.
        let was = |number: &str| match printed.contains(&format!("{number}old")) || round < 4 {
            true => "old",
            false => ["old", "new", "was"][random.usize(..3)],
        };
        files.extend(sources("before", was).into_iter().map(|file| File { origin: Origin::Base, ..file }));
        let mut session = open(files);
        let leaked = &markers(&exports(&session)) - &printed;
        assert!(leaked.is_empty(), "round {round}: {leaked:?}");
        if round < 4 {
            let report = export(&session, Format::Text);
            assert!(report.contains("canary14old → canary14new"), "round {round}: {report}");
        }
        session.withhold(Values::None);
        let keys = BTreeSet::from(["canary24new", "canary24old"].map(String::from));
        assert_eq!(markers(&exports(&session)), keys, "round {round}");
    }
}
