//! The sentences that frame a plan, from Terraform and from the tools that quote it.

use whyplan_model::{Counts, PlanMode, Tool};

#[derive(Clone, Debug, PartialEq)]
pub enum Landmark {
    Version(Tool),
    /// A comment's heading that names the project of the next plan.
    Unit(String),
    Heading {
        section: Section,
        is_opentofu: bool,
        errored: bool,
    },
    /// With the number of actions to invoke.
    Summary(Counts, usize),
    NoChanges,
    /// As `NoChanges`, from a refresh-only plan.
    NoDrift,
    Outputs,
    /// No resource changes, so that no `Plan:` line is due.
    OutputsOnly,
    Mode(PlanMode),
    Targeted,
    PlanningFailed,
    /// With what the apply did.
    Applied(Counts),
}

/// In the order in which they are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Drift,
    /// The legend before 0.15.
    OldLegend,
    Legend,
    Changes,
}

impl Landmark {
    /// Reads a trimmed line.
    pub fn parse(text: &str) -> Option<Landmark> {
        let text = text.trim_start_matches(['#', '*', '`', ' ']).trim_end_matches(['*', '`', ' ']);
        if let Some(rest) = text.strip_prefix("Terraform ") {
            return said_by_tool(rest, false);
        }
        if let Some(rest) = text.strip_prefix("OpenTofu ") {
            return said_by_tool(rest, true);
        }
        if let Some(rest) = text.strip_prefix("Plan:") {
            let actions = rest.split_once("Actions: ").and_then(|(_, actions)| actions.split(' ').next()?.parse().ok());
            return counts(rest).map(|counts| Landmark::Summary(counts, actions.unwrap_or(0)));
        }
        let starts = |start| text.starts_with(start);
        let heading = |section| Landmark::Heading { section, is_opentofu: text.ends_with("OpenTofu"), errored: false };
        Some(match text {
            "Changes to Outputs:" => Landmark::Outputs,
            "No changes." => Landmark::NoChanges,
            _ if starts("No changes. Your infrastructure still matches") => Landmark::NoDrift,
            _ if ["No changes. Your inf", "No changes. Infra", "No changes. No obj", "No current changes. This"]
                .into_iter()
                .any(starts) =>
            {
                Landmark::NoChanges
            }
            _ if starts("You can apply this plan to save these new output") => Landmark::OutputsOnly,
            _ if starts("Note: Objects have changed outside of") => heading(Section::Drift),
            _ if starts("An execution plan has been generated") => heading(Section::OldLegend),
            _ if starts("This is a refresh-only plan") => Landmark::Mode(PlanMode::RefreshOnly),
            _ if starts("Do you really want to destroy") => Landmark::Mode(PlanMode::Destroy),
            _ if starts("Planning failed.") => Landmark::PlanningFailed,
            _ if starts("Apply complete!") || starts("Destroy complete!") => Landmark::Applied(applied_counts(text)),
            _ if text.trim_start_matches(['│', ' ']) == "Warning: Resource targeting is in effect" => {
                Landmark::Targeted
            }
            _ => return unit(text).map(Landmark::Unit),
        })
    }
}

fn said_by_tool(text: &str, is_opentofu: bool) -> Option<Landmark> {
    let heading = |section, errored| Some(Landmark::Heading { section, is_opentofu, errored });
    match text {
        _ if text.starts_with("will perform the following actions") => heading(Section::Changes, false),
        _ if text.starts_with("planned the following actions") => heading(Section::Changes, true),
        _ if text.starts_with("used the selected providers") => heading(Section::Legend, false),
        _ => {
            let version = text.strip_prefix('v').unwrap_or(text);
            let numbers = version.split_once('-').map_or(version, |(numbers, _)| numbers);
            let is_version =
                !version.contains(' ') && numbers.split('.').map(str::parse::<u32>).map(|n| n.is_ok()).eq([true; 3]);
            is_version.then(|| Landmark::Version(Tool { is_opentofu, version: Some(version.into()) }))
        }
    }
}

/// Reads `1 to import, 2 to add, 0 to change, 1 to destroy.`
fn counts(text: &str) -> Option<Counts> {
    let (sentence, rest) = text.split_once('.').unwrap_or((text, ""));
    let rest = rest.trim_start();
    if !(rest.is_empty() || rest.starts_with("Actions:") || rest.starts_with('<')) {
        return None;
    }
    let (mut add, mut change, mut destroy) = (None, None, None);
    for part in sentence.split(',') {
        let (number, verb) = part.trim_matches(['*', ' ']).split_once(" to ")?;
        let number = Some(number.parse().ok()?);
        match verb {
            "add" => add = number,
            "change" => change = number,
            "destroy" => destroy = number,
            _ if verb.contains(' ') => return None,
            _ => {}
        }
    }
    Some(Counts { add: add?, change: change?, destroy: destroy? })
}

/// Reads `Apply complete! Resources: 2 added, 0 changed, 1 destroyed.`
fn applied_counts(text: &str) -> Counts {
    let count = |verb| text.split_once(verb).and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    let [add, change, destroy] = [" added", " changed", " destroyed"].map(|verb| count(verb).unwrap_or(0));
    Counts { add, change, destroy }
}

/// Reads ``Ran Plan for project: `a` dir: `b` workspace: `c` ``, ``2. dir: `b` …`` or `Plan Result (a)`.
fn unit(text: &str) -> Option<String> {
    if let Some(target) = text.strip_prefix("Plan Result (") {
        return target.strip_suffix(')').map(str::to_owned);
    }
    let numbered = || text.trim_start_matches(|each: char| each.is_ascii_digit()).strip_prefix(". ");
    let fields =
        ["Ran Plan for ", "Ran Apply for "].iter().find_map(|start| text.strip_prefix(start)).or_else(numbered)?;
    if !fields.starts_with("project: ") && !fields.starts_with("dir: ") {
        return None;
    }
    let field = |name| Some(fields.split_once(name)?.1.split_whitespace().next()?.trim_matches('`'));
    Some(match (field("project: "), field("dir: ")?, field("workspace: ")?) {
        (Some(project), _, _) => project.to_owned(),
        (None, folder, "default") => folder.to_owned(),
        (None, folder, workspace) => format!("{folder} ({workspace})"),
    })
}
