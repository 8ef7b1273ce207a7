//! What Terragrunt, Atlantis and tfcmt say of the runs that they start.

use rustc_hash::FxHashSet;
use whyplan_model::{Prose, counted, prose};

/// Each on a line that Terragrunt logs as an error.
const TERRAGRUNT_FAILURES: [&str; 3] = ["finished with an error", "invocation failed in", "Run failed:"];

/// Each starts a line of a comment.
const COMMENT_FAILURES: [&str; 3] = ["**Plan Error**", "**Plan Failed**", ":x: Plan Failed"];

/// Why a paste that shows so many finished `runs` lacks the plan of another, if it says so.
pub fn missing_run(paste: &str, runs: usize) -> Option<Prose> {
    let queued = queued_units(paste);
    if (1..queued).contains(&runs) {
        return Some(prose!["lists ", counted(queued, "unit"), " to plan, and shows ", counted(runs, "plan"), "."]);
    }
    let is_comment = |line: &str| COMMENT_FAILURES.iter().any(|it| line.trim_start_matches(['#', ' ']).starts_with(it));
    let is_logged = |line: &str| {
        (line.contains("ERRO") || line.contains("level=error"))
            && TERRAGRUNT_FAILURES.iter().any(|it| line.contains(it))
    };
    // With `-detailed-exitcode`, a plan that has changes ends with status 2, which Terragrunt took for a failure.
    let only_has_changes = paste.contains("exit status 2") && !paste.contains("exit status 1");
    let has_failed = paste.lines().any(|line| is_comment(line) || !only_has_changes && is_logged(line));
    (has_failed || summary_counts_failures(paste)).then(|| "says that a unit or a project failed.".into())
}

/// How many units the queue lists.
fn queued_units(paste: &str) -> usize {
    // Terragrunt 1.0 has no line that announces its list.
    let starts_list = |line: &str| {
        line.contains("will be processed")
            || line.contains("- Unit ") && ["INFO", "=info"].iter().any(|it| line.contains(it))
    };
    let listed = paste.lines().skip_while(|line| !starts_list(line)).filter(|line| !line.contains(" = "));
    let listed = listed.filter_map(|line| Some(line.split_once("- Unit ").or_else(|| line.split_once("- Module "))?.1));
    // From 1.1 it draws a tree, with a unit under each of its dependencies.
    let trees = paste.split("units will be run").skip(1);
    let drawn = trees.flat_map(|tree| {
        let rows = tree.lines().skip(1).skip_while(|line| line.trim_end().ends_with('.'));
        rows.map_while(|row| Some(row.rsplit_once("── ")?.1))
    });
    let units = listed.map(str::trim).filter(|unit| !unit.contains(' ')).chain(drawn.map(str::trim));
    units.map(|unit| unit.trim_start_matches("./")).collect::<FxHashSet<_>>().len()
}

/// `Failed 1` or `Early Exits 2`, under `Run Summary`.
fn summary_counts_failures(paste: &str) -> bool {
    let mut rows = paste.split("Run Summary").skip(1).flat_map(|summary| summary.lines().take(8));
    rows.any(|row| {
        let words: Vec<&str> = row.split_whitespace().collect();
        matches!(words[..], [.., "Failed" | "Exits" | "Failed:" | "Exits:", count] if count.parse().is_ok_and(|it: u32| it > 0))
    })
}
