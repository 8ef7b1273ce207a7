//! The report for a terminal: the answer, a tree for each cause, then the findings.

use whyplan_model::{Prose, counted};
use whyplan_protocol::{Capped, Comparison, Diff, Finding, Overview, PlanError, Sign, Tally, Tone};

use super::diff_lines::diff_lines;
use super::outline::{DEEPEST, Node, Section};
use super::terminal::{Style, Terminal};
use crate::diff::Reveal;
use crate::names::number;
use crate::{Analysis, Explained};

const MOST_DIFF_LINES: usize = 16;
const MOST_ERROR_LINES: usize = 12;
const MOST_ROWS: usize = 20;

pub fn text(analysis: &Analysis) -> String {
    print(analysis, Terminal::new(false))
}

/// [`text`] with ANSI colours.
pub fn coloured(analysis: &Analysis) -> String {
    print(analysis, Terminal::new(true))
}

fn print(analysis: &Analysis, mut out: Terminal) -> String {
    analysis.plans().for_each(|it| plan(&mut out, it));
    list(&mut out, "Warnings", &Capped::new(&analysis.bundle().warnings, MOST_ROWS, Clone::clone), |out, warning| {
        out.put(Style::Yellow, "! ").flow("    ", Style::Plain, warning);
    });
    out.line("");
    out.text
}

fn plan(out: &mut Terminal, it: Explained) {
    let overview = it.overview();
    heading(out, it, &overview);
    overview.errors.iter().for_each(|each| error(out, each));
    let outline = it.outline();
    outline.items.iter().for_each(|each| section(out, it, each));
    if outline.more > 0 {
        out.gap().put(Style::Dim, "… and more causes. --format json lists them all.");
    }
    list(out, "Outputs", &overview.outputs, |out, output| {
        out.put(Style::of_action(output.action), output.action.symbol()).put(Style::Bold, &format!(" {}", output.name));
        out.put(Style::Plain, if output.change.is_empty() { "" } else { " = " }).put(Style::Plain, &output.change);
        if !output.why.is_empty() {
            out.line("    ").flow("    ", Style::Plain, &output.why);
        }
    });
    list(out, "Changed outside Terraform", &overview.drift, |out, drift| row(out, &drift.address, &drift.what));
    list(out, "Moved and imported", &overview.relocations, |out, each| row(out, &each.resource.address, &each.what));
    if let Some((earlier, compared)) = it.comparison() {
        comparison(out, earlier, &compared);
    }
    overview.findings.iter().for_each(|each| finding(out, each));
    let all_clear = overview.harmless.as_ref().map(|remark| it.all_clear(remark));
    for remark in all_clear.iter().chain(&overview.would_help) {
        out.gap().flow("", Style::Plain, remark);
    }
}

fn heading(out: &mut Terminal, it: Explained, overview: &Overview) {
    let which = if overview.plans.len() > 1 {
        format!("Plan {} of {}: ", it.index + 1, overview.plans.len())
    } else {
        String::new()
    };
    out.gap().put(Style::Dim, &format!("{which}{}", it.byline()));
    out.line("").flow("", Style::Bold, &overview.headline);
    tally(out.line(""), &overview.plans[it.index].tally);
    for banner in &overview.banners {
        out.gap().put(Style::of_tone(banner.tone), "! ").flow("  ", Style::Plain, &banner.text);
    }
}

fn tally(out: &mut Terminal, tally: &Tally) {
    for (position, &(action, count)) in tally.iter().enumerate() {
        out.put(Style::Plain, if position == 0 { "" } else { ", " });
        out.put(Style::of_action(action), &format!("{} {}", number(count), action.name()));
    }
}

fn error(out: &mut Terminal, error: &PlanError) {
    out.gap().put(Style::Red, "Error: ").flow("  ", Style::Bold, &error.summary.as_str().into());
    for resource in &error.resources.items {
        out.line("  on ").put(Style::Code, &resource.address);
    }
    for line in error.detail.lines().filter(|line| !line.trim().is_empty()).take(MOST_ERROR_LINES) {
        out.line("  │ ").flow("  │ ", Style::Plain, &line.into());
    }
}

fn section(out: &mut Terminal, it: Explained, section: &Section) {
    out.gap().put(Style::Bold, &format!("{}: ", section.label));
    if let [only] = &section.causes.items[..] {
        out.flow("  ", Style::Bold, &only.title).put(Style::Plain, " (");
        tally(out, &section.tally);
        out.put(Style::Plain, ")");
        if only.root.is_some() && section.nodes.first().is_none_or(|node| node.why != only.detail) {
            out.line("  ").flow("  ", Style::Plain, &only.detail);
        }
    } else {
        tally(out, &section.tally);
        for cause in &section.causes.items {
            out.line(&format!("  {}. ", cause.id + 1)).flow("     ", Style::Plain, &cause.title);
        }
        more(out, section.causes.more, "more cause");
    }
    out.gap();
    // For each level, whether its line goes on down to a later sibling.
    let mut continues = Vec::new();
    for node in &section.nodes {
        continues.truncate(node.level);
        continues.push(!node.is_last);
        branch(out, it, node, &continues);
    }
    more(out, section.omitted, "more change");
    if section.elsewhere > 0 {
        out.line(&format!("  … and {} shown under another cause", counted(section.elsewhere, "change")));
    }
}

fn branch(out: &mut Terminal, it: Explained, node: &Node, continues: &[bool]) {
    let is_too_deep = node.level >= DEEPEST;
    let trunk = |&goes_on: &bool| if goes_on { "│  " } else { "   " };
    let above: String = continues.iter().take(node.level.min(DEEPEST)).skip(1).map(trunk).collect();
    let (twig, beside) = match (node.level, node.is_last && !(is_too_deep && node.has_children)) {
        (0, _) => ("", ""),
        (_, true) => ("└─ ", "   "),
        (_, false) => ("├─ ", "│  "),
    };
    out.line(&format!("  {above}{twig}")).put(Style::of_action(node.action), node.symbol);
    out.put(Style::Bold, &format!(" {}", node.label));
    let notes: Vec<_> = node.place.as_deref().into_iter().chain(node.is_inferred.then_some("inferred")).collect();
    if !notes.is_empty() {
        out.put(Style::Dim, &format!("  ({})", notes.join(", ")));
    }
    let margin = format!("  {above}{beside}{}", if node.has_children && !is_too_deep { "│   " } else { "    " });
    if !node.why.is_empty() {
        out.line(&margin).flow(&margin, Style::Plain, &node.why);
    }
    for doubt in &node.doubts {
        out.line(&margin).flow(&margin, Style::Yellow, doubt);
    }
    edits_inside(out, it, node, &margin);
}

/// A sentence can quote a short value, but not what changed inside a document.
fn edits_inside(out: &mut Terminal, it: Explained, node: &Node, margin: &str) {
    let edits = &it.explanation.story(node.example).edits;
    if edits.is_empty() {
        return;
    }
    let mut entries = it.diff(node.example, Reveal::Never).0;
    entries.retain(|entry| {
        matches!(entry.diff, Diff::Text(_) | Diff::Nested(..))
            && edits.iter().any(|edit| edit.path.top() == Some(&entry.name))
    });
    let lines = diff_lines(&entries, MOST_DIFF_LINES);
    for line in lines.iter().filter(|_| lines.len() > 1) {
        out.line(margin).put(Style::of_sign(line.sign), &format!("{} ", line.sign.symbol()));
        let style = if line.sign == Sign::Same { Style::Dim } else { Style::Plain };
        out.put(Style::Dim, &"  ".repeat(line.depth)).put(style, &line.text.replace('\t', "  "));
    }
}

fn finding(out: &mut Terminal, finding: &Finding) {
    let word = match finding.tone {
        Tone::Danger => "Danger: ",
        Tone::Warning => "Warning: ",
        Tone::Note => "Note: ",
    };
    out.gap().put(Style::of_tone(finding.tone), word).flow("  ", Style::Bold, &finding.title);
    out.put(Style::Dim, &format!("  ({}, {})", finding.rule, finding.confidence));
    out.line("  ").flow("  ", Style::Plain, &finding.message);
    for evidence in &finding.evidence {
        out.line("  Evidence: ").flow("  ", Style::Dim, evidence);
    }
    out.line("  ").put(Style::Bold, "Fix: ").flow("  ", Style::Plain, &finding.fix.advice);
    for line in finding.fix.code.iter().flat_map(|code| code.lines()) {
        out.line("      ").put(if line.starts_with('-') { Style::Red } else { Style::Green }, line);
    }
}

fn comparison(out: &mut Terminal, earlier: usize, comparison: &Comparison) {
    out.gap().put(Style::Bold, &format!("Compared with plan {}", earlier + 1));
    out.line("  ").flow("  ", Style::Plain, &comparison.summary);
    for group in &comparison.groups {
        list(out, &group.title, &group.rows, |out, each| row(out, &each.resource.address, &each.note));
    }
}

fn list<T>(out: &mut Terminal, title: &str, rows: &Capped<T>, show: impl Fn(&mut Terminal, &T)) {
    if !rows.items.is_empty() {
        out.gap().put(Style::Bold, title);
        rows.items.iter().take(MOST_ROWS).for_each(|each| show(out.line("  "), each));
        more(out, rows.total().saturating_sub(MOST_ROWS), "other");
    }
}

fn row(out: &mut Terminal, address: &str, what: &Prose) {
    out.put(Style::Bold, address).put(Style::Plain, if what.is_empty() { "" } else { ": " });
    out.flow("    ", Style::Plain, what);
}

fn more(out: &mut Terminal, count: usize, noun: &str) {
    if count > 0 {
        out.line(&format!("  … and {}", counted(count, noun)));
    }
}
