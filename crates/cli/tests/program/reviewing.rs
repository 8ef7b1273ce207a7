//! What a pull request gets: annotations, SARIF, and findings that are accepted.

use serde_json::json;

use super::*;

const DATABASE: &str = "resource \"aws_db_instance\" \"main\" {\n  db_name = \"store\"\n}\n";

fn replacing(addresses: &[&str]) -> String {
    let change = json!({"actions": ["delete", "create"], "before": {"db_name": "shop"}, "after": {"db_name": "store"},
        "replace_paths": [["db_name"]]});
    let entry = |address| json!({"address": address, "mode": "managed", "type": "aws_db_instance", "change": change});
    json!({"format_version": "1.2", "resource_changes": addresses.iter().map(entry).collect::<Vec<_>>()}).to_string()
}

/// Runs in the folder `a, b` of a repository, on a plan that replaces a database.
fn explain(name: &str, source: &str, arguments: &[&str]) -> Ran {
    explain_plan(name, &replacing(&["aws_db_instance.main"]), source, arguments)
}

/// The patch for a plan in which the database was called `old`.
fn patch_for_rename(name: &str, source: &str, mut values: Value) -> String {
    values["identifier"] = "shop-orders".into();
    let entry = |name: &str, change| json!({"address": format!("aws_db_instance.{name}"), "mode": "managed", "type": "aws_db_instance", "name": name, "change": change});
    let mut gone = entry("old", json!({"actions": ["delete"], "before": values}));
    gone["action_reason"] = "delete_because_no_resource_config".into();
    let changes = [gone, entry("main", json!({"actions": ["create"], "after": values}))];
    let plan = json!({"format_version": "1.2", "terraform_version": "1.9.0", "resource_changes": changes});
    explain_plan(name, &plan.to_string(), source, &["--format", "patch"]).stdout
}

fn explain_plan(name: &str, plan: &str, source: &str, arguments: &[&str]) -> Ran {
    let top = folder(name, &[(".git/HEAD", ""), ("a, b/main.tf", source), ("a, b/plan.json", plan)]);
    run(Command::new(PROGRAM).current_dir(top.join("a, b")).args(["explain", "plan.json", "."]).args(arguments), b"")
}

fn accepted(ran: &Ran) -> Option<String> {
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["findings"][0]["accepted"].as_str().map(str::to_owned)
}

#[test]
fn annotations_name_the_edited_line_from_the_top_of_the_repository() {
    let ran = explain("annotations", DATABASE, &["--format", "github"]);
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert_eq!(lines.len(), 2, "{}", ran.stdout);
    assert!(lines[0].starts_with("::error file=a%2C b/main.tf,line=2,endLine=2,title=aws_db_instance.main loses"));
    assert!(
        lines[1].starts_with("::warning file=a%2C b/main.tf,line=2,") && lines[1].ends_with("replaces 1 resource.")
    );
}

#[test]
fn an_address_cannot_end_its_annotation() {
    let ran = whyplan(&["explain", "-", "-f", "github"], &replacing(&["aws_db_instance.main[\"%0A\\n::x::,y=z\"]"]));
    for line in ran.stdout.lines() {
        let (properties, _) = line.strip_prefix("::").unwrap().split_once("::").unwrap();
        assert!(
            properties.split_once(' ').unwrap().1.starts_with("title=") && !properties.contains([',', ':']),
            "{line}"
        );
        assert!(!line.contains("%0A"), "{line}");
    }
    assert_eq!(ran.stdout.lines().count(), 2);
}

#[test]
fn each_sarif_result_has_a_known_rule_and_a_place() {
    let ran = explain("sarif", DATABASE, &["--format", "sarif", "--accept", "data-loss"]);
    let log: Value = serde_json::from_str(&ran.stdout).unwrap();
    let (rules, results) = (&log["runs"][0]["tool"]["driver"]["rules"], log["runs"][0]["results"].as_array().unwrap());
    let region = json!({"startLine": 2, "endLine": 2, "startColumn": 13, "endColumn": 20});
    let place = json!({"artifactLocation": {"uri": "a%2C%20b/main.tf"}, "region": region});
    for result in results {
        assert!(rules.as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"]));
        assert_eq!(result["locations"][0]["physicalLocation"], place);
    }
    let told: Vec<_> =
        results.iter().map(|it| json!([it["ruleId"], it["level"], it["suppressions"][0]["kind"]])).collect();
    assert_eq!(told, [json!(["cause", "warning", null]), json!(["data-loss", "note", "external"])]);
}

#[test]
fn a_comment_accepts_a_finding_at_its_block_or_by_its_address() {
    let comment = "# whyplan: accept data-loss: only test data\n";
    let elsewhere = format!("{DATABASE}\n// whyplan: accept data-loss aws_db_instance.main: only test data\n");
    let sources = [
        (format!("{comment}# More.\n{DATABASE}"), 1),
        (DATABASE.replacen('\n', &format!("\n  {comment}"), 1), 2),
        (elsewhere, 5),
    ];
    for (source, line) in sources {
        let told = accepted(&explain("accepted", &source, &["-f", "json"]));
        assert_eq!(told, Some(format!("Accepted at a, b/main.tf:{line}: only test data")));
    }
}

#[test]
fn a_comment_with_no_reason_or_about_something_else_accepts_nothing() {
    for (comment, warning) in [
        ("# whyplan: accept data-loss\n", "needs a colon and a reason"),
        ("# whyplan: accept dataloss: fine\n", "names no rule"),
        ("# whyplan: accept data-loss: fine\n\n", "stands at no block"),
        ("# whyplan: accept data-loss aws_db_instance.mai: fine\n", ""),
        ("# whyplan: accept index-shift: fine\n", ""),
    ] {
        let ran = explain("not-accepted", &format!("{comment}{DATABASE}"), &["-f", "json"]);
        assert!(accepted(&ran).is_none() && ran.stdout.contains(warning), "{comment}: {}", ran.stdout);
    }
}

#[test]
fn a_flag_must_cover_all_that_a_finding_is_about() {
    let plan = replacing(&["module.db.aws_db_instance.main[0]", "module.db.aws_db_instance.main[1]"]);
    let is_accepted = |flag| accepted(&whyplan(&["explain", "-", "-f", "json", "--accept", flag], &plan)).is_some();
    assert_eq!(
        ["data-loss", "data-loss=module.db", "data-loss=module.db.aws_db_instance.main"].map(is_accepted),
        [true; 3]
    );
    assert_eq!(["data-loss=module.d", "data-loss=module.db.aws_db_instance.main[0]"].map(is_accepted), [false; 2]);
    for flag in ["dataloss", "data-loss="] {
        assert_eq!(whyplan(&["explain", "-", "--accept", flag], &plan).status, 2);
    }
}

#[test]
fn completions_know_the_flags_and_the_rules() {
    for shell in ["bash", "zsh", "fish"] {
        let script = whyplan(&["completions", shell], "").stdout;
        assert!(script.contains("fail-on") && script.contains("data-loss"), "{shell}");
    }
}

#[test]
fn git_applies_the_patch_whatever_the_line_ends() {
    for line_end in ["\n", "\r\n"] {
        let patch =
            patch_for_rename("patch", &DATABASE.trim_end().replace('\n', line_end), json!({"db_name": "store"}));
        let top = temporary("patch");
        fs::remove_dir_all(top.join(".git")).unwrap();
        assert!(Command::new("git").args(["init", "-q"]).current_dir(&top).status().unwrap().success());
        let applied = run(
            Command::new("git").args(["-c", "core.autocrlf=false", "apply"]).current_dir(top.join("a, b")),
            patch.as_bytes(),
        );
        assert_eq!(applied.status, 0, "{}{patch}", applied.stderr);
        let moved = format!("{DATABASE}\nmoved {{\n  from = aws_db_instance.old\n  to   = aws_db_instance.main\n}}\n");
        assert_eq!(fs::read_to_string(top.join("a, b/main.tf")).unwrap(), moved.replace('\n', line_end));
    }
}

#[test]
fn no_patch_shows_a_secret_as_context() {
    let password = "  password = \"canary-in-context\"";
    let sources = [
        format!("resource \"aws_db_instance\" \"main\" {{{password} }}\n"),
        DATABASE.replace("  db_name = \"store\"", password),
    ];
    for (source, has_patch) in sources.into_iter().zip([false, true]) {
        let patch = patch_for_rename("secret-patch", &source, json!({"password": "canary-in-context"}));
        assert_eq!((patch.contains("moved {"), patch.contains("canary")), (has_patch, false), "{patch}");
        assert!(!explain("secret-patch", &source, &[]).stdout.contains("canary"));
    }
}

#[test]
fn the_gate_takes_a_severity_and_lets_what_is_accepted_pass() {
    let status = |arguments: &[&str]| explain("severity", DATABASE, arguments).status;
    assert_eq!(["danger", "warning", "note"].map(|severity| status(&["--fail-on", severity])), [1; 3]);
    assert_eq!(status(&["--fail-on", "note,data-loss", "--accept", "data-loss"]), 0);
    assert_eq!(status(&["--fail-on", "replace", "--accept", "data-loss"]), 1);
    let protected =
        replacing(&["aws_db_instance.main"]).replace(r#""db_name":"#, r#""deletion_protection":true,"db_name":"#);
    let status = |severity| whyplan(&["explain", "-", "--fail-on", severity], &protected).status;
    assert_eq!(["danger", "warning"].map(status), [0, 1]);
}

#[test]
fn unexplained_needs_the_sources_from_before_and_matches_what_they_do_not_explain() {
    let ran = explain("unexplained", DATABASE, &["--fail-on", "unexplained"]);
    assert!(ran.status == 2 && ran.stderr.contains("--base"), "{}", ran.stderr);
    let against = |before: &str| {
        let base = folder("unexplained-base", &[("main.tf", before)]);
        explain("unexplained", DATABASE, &["--fail-on", "unexplained", "--base", base.to_str().unwrap()])
    };
    let (edited, unapplied) = (against(&DATABASE.replace("store", "shop")), against(DATABASE));
    assert!(
        edited.status == 0 && edited.stdout.contains("-   db_name = \"shop\"\n"),
        "{}{}",
        edited.stdout,
        edited.stderr
    );
    assert!(unapplied.status == 1 && unapplied.stdout.contains("\nNot from this change\n1. "), "{}", unapplied.stdout);
}

/// The plan that replaces a database, with these sources after and before.
fn against(name: &str, now: &str, before: &str, gate: &str) -> Ran {
    let base = folder(&format!("{name}-base"), &[("main.tf", before)]);
    explain(name, now, &["--fail-on", gate, "--base", base.to_str().unwrap()])
}

#[test]
fn unexplained_does_not_pass_with_a_base_that_does_not_fit() {
    let ran = against("misfit", DATABASE, &DATABASE.replace("store", "other"), "unexplained");
    assert_eq!(ran.status, 2, "{}", ran.stdout);
}

#[test]
fn a_change_that_accepts_its_own_loss_is_told_and_can_be_gated() {
    let (comment, before) = ("# whyplan: accept data-loss: only test data\n", DATABASE.replace("store", "shop"));
    let now = format!("{comment}{DATABASE}");
    let own = against("own", &now, &before, "danger");
    assert!(own.status == 0 && own.stdout.contains("This change adds a whyplan: accept comment"), "{}", own.stdout);
    assert_eq!(against("own", &now, &before, "self-accepted").status, 1);
    let earlier = against("own", &now, &format!("{comment}{before}"), "self-accepted");
    assert!(earlier.status == 0 && !earlier.stdout.contains("This change adds"), "{}", earlier.stdout);
    assert_eq!(explain("own", &now, &["--fail-on", "self-accepted"]).status, 2);
}

#[test]
fn a_change_that_removes_prevent_destroy_is_told() {
    let before = DATABASE.replace("store", "shop");
    let guarded = before.replace("\n}", "\n  lifecycle {\n    prevent_destroy = true\n  }\n}");
    let ran = against("unguarded", DATABASE, &guarded, "safeguard-removed");
    let told = "Danger: This change removes prevent_destroy from aws_db_instance.main, and replaces it";
    assert!(ran.status == 1 && ran.stdout.contains(told), "{}", ran.stdout);
    assert_eq!(against("unguarded", DATABASE, &before, "safeguard-removed").status, 0);
}

#[test]
fn the_patch_does_not_rename_what_another_fix_spares() {
    let patch = whyplan(&["explain", VAULT, "--format", "patch"], "").stdout;
    assert!(patch.contains("\n-  depends_on") && !patch.contains("-2\""), "{patch}");
}

#[test]
fn a_block_that_is_still_there_is_not_said_to_be_removed() {
    let paste = "```hcl\nresource \"x_vm\" \"a\" {\n  size = 1\n}\n```\n\n```\nx_vm.a: Destroying... [id=1]\n\nError: access denied\n```\n";
    let shown = crate::whyplan(&["explain", "-"], paste).stdout;
    assert!(shown.contains("x_vm.a is destroyed") && !shown.contains("was removed"), "{shown}");
}

#[test]
fn without_a_base_the_patch_puts_back_the_value_that_was_replayed() {
    let plan = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/examples/subnet-cascade.tfplan");
    let patch = whyplan(&["explain", plan, "--format", "patch"], "").stdout;
    let line = |mark| patch.lines().find(|line| line.starts_with(mark)).unwrap_or_default();
    assert!(line("-  ").contains("10.40.4.0/22") && line("+  ").contains("\"10.40.1.0/24\""), "{patch}");
}

#[test]
fn a_paste_that_ends_after_its_drift_tells_the_drift() {
    let paste = "Note: Objects have changed outside of Terraform\n\n  # a_b.c has changed\n  \
        ~ resource \"a_b\" \"c\" {\n      ~ size = 1 -> 2\n    }\n";
    let shown = run(Command::new(PROGRAM).args(["explain", "-"]), paste.as_bytes()).stdout;
    assert!(shown.starts_with("1 resource changed outside Terraform. The plan is not complete."), "{shown}");
}
