use expect_test::expect;

use super::{check, read};

const RESIZE: &str = r#"
  # net_host.web will be updated in-place
  ~ resource "net_host" "web" {
      ~ size = 1 -> 2
      ~ zone = "a" -> "b"
    }

Plan: 0 to add, 1 to change, 0 to destroy.
"#;

#[test]
fn a_quotation_or_an_excerpt_is_not_another_plan() {
    let quotation = RESIZE.replace('\n', "\n> ");
    let excerpt = "~ resource \"net_host\" \"web\" {\n...\n~ zone = \"a\" -> \"b\"\n";
    check(
        &format!("This part is odd:\n{excerpt}\nIn full:\n{RESIZE}\nAda wrote:{quotation}\nSame here."),
        expect![[r#"
            paste
              update net_host.web
        "#]],
    );
}

#[test]
fn the_same_plan_from_another_run_is_another_plan() {
    check(
        &format!("{RESIZE}\nI applied it and planned again:\n{RESIZE}"),
        expect![[r#"
        paste, plan 1
          update net_host.web
        paste, plan 2
          update net_host.web
    "#]],
    );
}

#[test]
fn a_summary_above_the_plan_is_not_another_plan() {
    check(
        &format!(
            "## Plan Result (edge)\nPlan: 0 to add, 1 to change, 0 to destroy.\n* Update\n  * net_host.web\n{RESIZE}"
        ),
        expect![[r#"
            paste, edge
              update net_host.web
        "#]],
    );
}

#[test]
fn a_plan_line_that_disagrees_makes_the_paste_partial() {
    check(
        &RESIZE.replace("0 to add", "3 to add"),
        expect![[r#"
        paste (partial)
          update net_host.web
        warning: paste is partial. Its Plan: line says 3 to add, 1 to change and 0 to destroy, but the text holds 0 to add, 1 to change and 0 to destroy.
    "#]],
    );
}

#[test]
fn fragments_take_their_module_from_other_mentions_and_split_where_an_address_repeats() {
    check(
        r#"
First run:
  # module.site.web_app.main will be created
  + resource “web_app” “main” {
      + id = (known after apply)
data "vault_secret" "pass" {
      ~ value = (sensitive value)

Second run:
resource "web_app" "main" {
      ~ plan = "a" -> "b" # forces replacement
"#,
        expect![[r#"
            paste, plan 1 (partial)
              create module.site.web_app.main
              read data.vault_secret.pass
            paste, plan 2 (partial)
              replace (OrderUnknown) module.site.web_app.main, CannotUpdate, forced by plan
        "#]],
    );
}

#[test]
fn a_read_in_the_midst_of_an_apply_is_implied_where_the_top_of_the_plan_is_missing() {
    let log =
        "net_host.web: Modifying...\ndata.net_zone.main: Reading...\nnet_host.web: Modifications complete after 1s";
    check(
        &format!("net_vpc.main: Refreshing state... [id=vpc-1]\n{RESIZE}{log}"),
        expect![[r#"
        paste
          update net_host.web
          read data.net_zone.main, implied
          no-op net_vpc.main, implied
    "#]],
    );
}

#[test]
fn prose_alone_holds_no_plan() {
    let prose = "Our plan: upgrade main.tf on example.com.\nError: it did not work.\n+1";
    assert!(read(prose).0.is_empty());
}

fn said_to_recur(words: &str) -> bool {
    read(&format!("{words}\n{RESIZE}")).0[0].said_to_recur.is_some()
}

#[test]
fn hears_that_a_diff_comes_back() {
    for words in [
        "The host is replaced on every apply.",
        "Each time I run terraform plan it shows this.",
        "It keeps wanting to update the size",
        "Perpetual diff on net_host",
        "The zone is always marked as changed.",
        "Third run in a row with the same plan.",
        "Applying succeeds, but the diff comes back.",
        "It never converges.",
        "The resource isn't idempotent",
        "With no code changes, every plan updates it.",
        "It should not be recreated on each run.",
        "Nothing was edited, yet subsequent plans show drift.",
        "There is still a diff even after applying.",
    ] {
        assert!(said_to_recur(words), "{words}");
    }
}

#[test]
fn does_not_hear_it_in_a_denial_a_wish_or_a_log() {
    for words in [
        "It does not happen on every apply.",
        "It no longer shows a diff on each plan.",
        "This isn't a perpetual diff.",
        "I want it to be replaced on every apply.",
        "Every time I change the tags, the host is replaced.",
        "We run the pipeline every night.",
        "Notes can always be found in the changelog.",
        "Please keep the old size.",
        "12:00:00 plan | it drifts on every apply\n12:00:01 plan | Terraform v1.5.0",
    ] {
        assert!(!said_to_recur(words), "{words}");
    }
}

const REPLACED: &str = "  # a_b.c must be replaced\n-/+ resource \"a_b\" \"c\" {\n      ~ zone = \"x\" -> \"y\" # forces replacement\n    }\n\nPlan: 1 to add, 0 to change, 1 to destroy.\n";

#[test]
fn stress_quotes_and_a_wish_leave_the_same_plan() {
    let whole = format!("Terraform will perform the following actions:\n\n{REPLACED}");
    let listed: String = whole.lines().map(|line| format!("    {line:?},\n")).collect();
    let wish = whole.replace("must be replaced", "will be updated in-place").replace("-/+", "  ~");
    let pastes = [
        whole.replace("~ zone", "~ **zone").replace("replacement", "replacement**"),
        format!("\"stdout_lines\": [\n{listed}]\n"),
        format!("### Expected behavior\n\n{wish}\n### Actual behavior\n\n{whole}"),
    ];
    pastes.iter().for_each(|paste| assert_eq!(super::outline(paste, true), super::outline(&whole, true), "{paste}"));
}

#[test]
fn the_summary_of_an_apply_above_its_steps_is_no_further_run() {
    let done = "Apply complete! Resources: 1 added, 0 changed, 1 destroyed.";
    let paste =
        format!("{REPLACED}\n## Apply result\n{done}\n\na_b.c: Destroying... [id=1]\na_b.c: Creating...\n\n{done}\n");
    assert_eq!(super::read(&paste).0.len(), 1);
}

#[test]
fn attribute_lines_with_no_header_are_read_only_where_there_is_no_plan() {
    let lines = "It does this:\n```\n      ~ size = 1 -> 2 # forces replacement\n```\n";
    let names = |paste: &str| {
        super::read(paste)
            .0
            .iter()
            .flat_map(|plan| &plan.instances)
            .map(|it| it.address.to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(lines), ["unnamed_resource.in_the_paste"]);
    assert_eq!(names(&format!("{lines}{REPLACED}")), ["a_b.c"]);
}

#[test]
fn an_error_is_one_and_is_pinned_however_it_was_printed() {
    let place = "  on main.tf line 1, in resource \"a_b\" \"c\":";
    let pastes = [
        format!("╷\n│ Error: no login\n│ \n│ Error: no role\n│ \n│ {place}\n╵\n"),
        format!("│ Error: no login\n│ \n│ * 1 error occurred:\n│ \t* no role\n│ \n│ {place}\n"),
        format!("Error: login: failed.\n\nURL: GET /a\n\n* 1 error occurred:\n\t* no role\n\n{place}\n"),
        format!("│ Error: no login\n \n   with a_b.c,\n{place}\n"),
        format!("Error: no login\n2026-01-02T03:04:05.000Z [WARN]  plugin: closing\n\n{place}\n"),
        "a_b.d: Creating...\na_b.d: Creation complete after 1s [id=1]\na_b.c: Creating...\n\nError: no room (full)\n"
            .into(),
    ];
    for paste in pastes {
        let plan = &super::read(&paste).0[0];
        let addresses: Vec<Vec<_>> =
            plan.errors.iter().map(|it| it.addresses.iter().map(|it| it.as_str()).collect()).collect();
        assert_eq!(addresses, [["a_b.c"]], "{paste}");
        assert_eq!(plan.status.finished_before_error, paste.matches("complete").count());
    }
}

#[test]
fn an_error_is_read_without_a_resource_or_without_its_first_word() {
    let summaries = |paste: &str| -> Vec<_> {
        super::read(paste).0.iter().flat_map(|plan| &plan.errors).map(|it| it.summary.to_string()).collect()
    };
    let list = "2 error(s) occurred:\n\n* a_b.c: no room\n* the script failed\n\nMy steps:\n\n* apply\n";
    assert_eq!(summaries(list), ["no room", "the script failed"]);
    assert_eq!(
        summaries("It says\n- a_b.c: googleapi: Error 400: no\n\n- a_b.d: is fine\n"),
        ["googleapi: Error 400: no"]
    );
    let quoted = "Error creating disk: StatusCode=409";
    assert_eq!(summaries(&format!("{REPLACED}\n{quoted}\n\nError handling is poor here.\n")), [quoted]);
}

#[test]
fn no_changes_under_expected_behavior_is_no_run() {
    let paste = format!(
        "### Expected Behavior\n```\nNo changes. Infrastructure is up-to-date.\n```\n### Actual Behavior\n{REPLACED}"
    );
    assert_eq!(super::read(&paste).0.len(), 1);
}

#[test]
fn the_steps_of_a_second_run_are_not_those_of_the_run_that_failed() {
    let plans = super::read("* a_b.c: no room\n\nThen I ran it again:\n\na_b.c: Creating...\n").0;
    assert_eq!(plans.iter().map(|plan| plan.errors.len()).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_plan_that_is_only_under_expected_behavior_is_called_doubtful() {
    let warnings = |heading: &str| super::read(&format!("### {heading} behavior\n{REPLACED}")).1.warnings;
    assert!(matches!(&warnings("Expected")[..], [only] if only.to_string().contains("may never have printed")));
    assert!(warnings("Actual").is_empty());
}

#[test]
fn a_copy_that_is_cut_in_a_line_is_no_further_plan() {
    let cut = REPLACED.split(" -> ").next().unwrap();
    assert_eq!(super::read(&format!("{REPLACED}\n### Debug output\n\n{cut}")).0.len(), 1);
}

#[test]
fn an_error_of_a_provider_with_no_block_has_no_place() {
    let paste = "Error: login: Code: 403\n\n  on <empty> line 0:\n  (source code not available)\n";
    let errors = super::read(paste).0.remove(0).errors;
    assert!(matches!(&errors[..], [only] if only.site.is_none()));
}
