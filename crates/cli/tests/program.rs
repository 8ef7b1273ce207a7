//! The program, run as a user would run it.

#[path = "program/checkout.rs"]
mod checkout;
#[path = "program/evaluating.rs"]
mod evaluating;
#[path = "program/predicting.rs"]
mod predicting;
#[path = "program/released.rs"]
mod released;
#[path = "program/repositories.rs"]
mod repositories;
#[path = "program/reviewing.rs"]
mod reviewing;
#[path = "program/revisions.rs"]
mod revisions;
#[path = "program/units.rs"]
mod units;

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

#[path = "program/closed_gate/mod.rs"]
mod closed_gate;

const PROGRAM: &str = env!("CARGO_BIN_EXE_whyplan");
const VAULT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/examples/deferred-key-vault.tfplan");

const PLAN: &str = r#"{"format_version": "1.2", "planned_values": {}, "resource_changes": [
  {"address": "disk.main", "mode": "managed", "type": "disk", "name": "main",
   "change": {"actions": ["update"], "before": {"size": 1}, "after": {"size": 2}}}]}"#;

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

fn run(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It may refuse before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn whyplan(arguments: &[&str], input: &str) -> Ran {
    run(Command::new(PROGRAM).args(arguments), input.as_bytes())
}

/// Outside the project's own repository, from whose top the files would be named.
fn temporary(name: &str) -> PathBuf {
    let project = BuildHasherDefault::<DefaultHasher>::default().hash_one(PROGRAM);
    std::env::temp_dir().join(format!("whyplan-tests-{project:x}")).join(name)
}

fn folder(name: &str, files: &[(&str, &str)]) -> PathBuf {
    let folder = temporary(name);
    let _ = fs::remove_dir_all(&folder);
    for (path, text) in files {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    }
    folder
}

#[track_caller]
fn assert_refused(ran: &Ran, cause: &str) {
    assert_eq!((ran.status, &*ran.stdout, ran.stderr.lines().count()), (2, "", 1), "{}", ran.stderr);
    assert!(ran.stderr.contains(cause), "{}", ran.stderr);
}

#[test]
fn a_patch_leaves_no_second_blank_line_where_it_replaces_the_last_argument() {
    let patch = whyplan(&["explain", VAULT, "--format", "patch"], "").stdout;
    assert!(patch.contains("\n \n-  depends_on = [module.vault]\n+  key_vault_id = module.vault.id\n }"), "{patch}");
}

#[test]
fn explains_a_saved_plan_in_every_format() {
    let openings = [
        ("text", "3 resources are replaced"),
        ("markdown", "### "),
        ("json", "{"),
        ("svg", "<svg"),
        ("mermaid", "flowchart"),
        ("github", "::error "),
        ("sarif", "{"),
    ];
    for (format, opening) in openings {
        let ran = whyplan(&["explain", VAULT, "--format", format], "");
        assert_eq!((ran.status, &*ran.stderr), (0, ""));
        assert!(ran.stdout.starts_with(opening) && ran.stdout.contains("azurerm_key_vault_secret"), "{}", ran.stdout);
    }
}

#[test]
fn joins_standard_input_with_a_folder_and_skips_what_is_no_source() {
    let source = "\nresource \"disk\" \"main\" {\n  size = 2\n}\n";
    let folder = folder("sources", &[("main.tf", source), ("notes.txt", "hello"), (".git/old.tf", "broken {")]);
    let ran = whyplan(&["explain", "-", folder.to_str().unwrap()], PLAN);
    assert!(ran.stdout.contains("(main.tf:3)") && !ran.stdout.contains("Warnings"), "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn fail_on_takes_actions_and_rules() {
    assert_eq!(whyplan(&["explain", "-", "--fail-on", "destroy,data-loss"], PLAN).status, 0);
    let ran = whyplan(&["explain", "-", "--fail-on", "delete,update"], PLAN);
    assert_eq!((ran.status, &*ran.stderr), (1, "whyplan: --fail-on update matched disk.main\n"));
    assert!(ran.stdout.contains("disk.main"));
    assert_eq!(whyplan(&["explain", VAULT, "--fail-on", "phantom-replacement"], "").status, 1);
}

const RESIZE: &str = "  # disk.main will be updated in-place
  ~ resource \"disk\" \"main\" {
      ~ size = 1 -> 2
    }
";

#[test]
fn fail_on_believes_the_plan_line_of_a_cut_paste() {
    let cut = format!("{RESIZE}Plan: 1 to add, 1 to change, 4 to destroy.\n");
    let ran = whyplan(&["explain", "-", "--fail-on", "destroy"], &cut);
    assert!(ran.status == 1 && ran.stderr.contains("matched the counts that stdin states"), "{}", ran.stderr);
    let status = |name| whyplan(&["explain", "-", "--fail-on", name], &cut).status;
    assert_eq!(["delete", "create", "replace", "data-loss"].map(status), [1, 2, 2, 2]);
}

#[test]
fn fail_on_passes_only_a_whole_plan() {
    let sources = folder("planless", &[("main.tf", "resource \"disk\" \"main\" {}\n")]);
    let state = r#"{"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "a", "resources": []}"#;
    let errored = PLAN.replacen('{', r#"{"errored": true, "#, 1);
    for (path, input, cause) in [
        (sources.to_str().unwrap(), "", "holds no plan"),
        ("-", state, "holds no plan"),
        ("-", &errored, "stopped at an error"),
        ("-", RESIZE, "does not hold a whole plan"),
    ] {
        let ran = whyplan(&["explain", path, "--fail-on", "destroy"], input);
        assert!(ran.status == 2 && ran.stderr.contains(cause) && !ran.stdout.is_empty(), "{cause}: {}", ran.stderr);
        assert_eq!(whyplan(&["explain", path], input).status, 0);
    }
    let whole = format!("{RESIZE}Plan: 0 to add, 1 to change, 0 to destroy.\n");
    for input in [&whole, "No changes. Your infrastructure matches the configuration.\n"] {
        assert_eq!(whyplan(&["explain", "-", "--fail-on", "destroy"], input).status, 0, "{input}");
    }
}

#[test]
fn an_all_clear_names_its_plan_among_several() {
    let paste = format!(
        "  # aws_db_instance.main will be destroyed
  - resource \"aws_db_instance\" \"main\" {{
      - id = \"db-1\" -> null
    }}
Plan: 0 to add, 0 to change, 1 to destroy.

{RESIZE}Plan: 0 to add, 1 to change, 0 to destroy.\n"
    );
    for format in ["text", "markdown"] {
        let report = whyplan(&["explain", "-", "--format", format], &paste).stdout.replace('\n', " ");
        let verdict = "1 resource is destroyed and 1 updated, in 2 of 2 plans. 1 danger.";
        assert!(report.trim_start_matches("### ").starts_with(verdict), "{report}");
        assert!(report.contains("Plan 2 of 2: Nothing is destroyed or replaced."), "{report}");
        assert!(!report.to_lowercase().contains("compared"), "{report}");
    }
}

#[test]
fn fail_on_refuses_a_name_that_could_never_match() {
    let ran = whyplan(&["explain", "-", "--fail-on", "dataloss"], PLAN);
    assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains("data-loss"), "{}", ran.stderr);
}

#[test]
fn bad_input_gets_one_line_and_status_2() {
    assert_refused(&whyplan(&["explain", "-"], ""), "empty");
    assert_refused(&whyplan(&["explain", "-"], &PLAN[..120]), "ends");
    assert_refused(&whyplan(&["explain", "no-such\u{1b}file"], ""), r"Cannot read no-such\u001bfile");
    let bare = folder("bare", &[("notes.txt", "hello")]);
    assert_refused(&whyplan(&["explain", bare.to_str().unwrap()], ""), "holds no .tf files");
    assert_refused(&whyplan(&["explain", "-", "-o", bare.to_str().unwrap()], PLAN), "Cannot write");
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let is_coloured = |arguments| whyplan(arguments, PLAN).stdout.contains('\u{1b}');
    assert!(!is_coloured(&["explain", "-"][..]) && is_coloured(&["explain", "-", "--color", "always"]));
}

#[test]
fn ends_quietly_on_a_closed_pipe() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(PROGRAM).args(["explain", VAULT]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}

#[test]
fn a_redacted_plan_can_be_explained_again() {
    let summary = |ran: Ran| serde_json::from_str::<Value>(&ran.stdout).unwrap()["plans"][0]["summary"].take();
    let redacted = whyplan(&["redact", VAULT], "").stdout;
    let again = whyplan(&["explain", "-", "--format", "json"], &redacted);
    assert_eq!(summary(again), summary(whyplan(&["explain", VAULT, "--format", "json"], "")));
}

#[test]
fn html_fills_the_viewer_or_says_how_to_get_one() {
    let ran = whyplan(&["html", "-"], PLAN);
    match option_env!("WHYPLAN_VIEWER") {
        None | Some("") => assert_refused(&ran, "./dev install"),
        Some(_) => assert!(ran.stdout.contains(r#"id="whyplan-payload">d2h5cGxhbiBzbmFwc2hvd"#)),
    }
}

#[test]
fn help_has_examples() {
    for arguments in [&["--help"][..], &["explain", "--help"], &["redact", "-h"], &["html", "-h"]] {
        let ran = whyplan(arguments, "");
        assert!(ran.status == 0 && ran.stdout.contains("Example"), "{}", ran.stdout);
    }
}

/// Other systems do not enforce `ulimit -v`.
#[cfg(target_os = "linux")]
mod under_a_memory_cap {
    use super::*;

    fn explain(megabytes: usize, path: &str, input: &[u8]) -> Ran {
        let script = format!(r#"ulimit -v {} && exec "$0" explain "$1""#, megabytes * 1024);
        run(Command::new("sh").args(["-c", &script, PROGRAM, path]), input)
    }

    #[test]
    fn an_ordinary_plan_is_explained() {
        assert_eq!(explain(200, VAULT, b"").status, 0);
    }

    #[test]
    fn a_file_over_the_limit_is_refused_unread() {
        let path = folder("huge", &[("plan.json", "")]).join("plan.json");
        fs::File::create(&path).unwrap().set_len(2_000_000_000).unwrap();
        assert_refused(&explain(200, path.to_str().unwrap(), b""), "over the limit of 600 MB");
        fs::remove_file(path).unwrap();
    }

    #[test]
    fn an_endless_input_is_refused() {
        assert_refused(&explain(200, "/dev/zero", b""), "out of memory");
    }

    #[test]
    fn a_gzip_that_unpacks_without_end_is_refused() {
        let mut member = GzEncoder::new(Vec::new(), Compression::default());
        member.write_all(&vec![b' '; 10_000_000]).unwrap();
        assert_refused(&explain(64, "-", &member.finish().unwrap().repeat(100)), "unpack");
    }

    #[test]
    fn deep_nesting_is_refused() {
        let deep = PLAN.replace(r#""size": 2"#, &format!(r#""size": {}{}"#, "[".repeat(500_000), "]".repeat(500_000)));
        assert_refused(&explain(200, "-", deep.as_bytes()), "deep");
    }
}
