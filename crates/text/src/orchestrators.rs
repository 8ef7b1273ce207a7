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

/// `- Unit live/db`, under the line that announces the queue.
fn queued_units(paste: &str) -> usize {
    let Some((_, queue)) = paste.split_once("will be processed") else { return 0 };
    let units = queue.lines().skip(1).filter(|line| !line.contains('=')).filter_map(|line| {
        let (_, unit) = line.split_once("- Unit ").or_else(|| line.split_once("- Module "))?;
        Some(unit.trim()).filter(|unit| !unit.contains(' '))
    });
    units.collect::<FxHashSet<_>>().len()
}

/// `Failed 1` or `Early Exits 2`, under `Run Summary`.
fn summary_counts_failures(paste: &str) -> bool {
    let mut rows = paste.split("Run Summary").skip(1).flat_map(|summary| summary.lines().take(8));
    rows.any(|row| {
        let words: Vec<&str> = row.split_whitespace().collect();
        matches!(words[..], [.., "Failed" | "Exits" | "Failed:" | "Exits:", count] if count.parse().is_ok_and(|it: u32| it > 0))
    })
}
