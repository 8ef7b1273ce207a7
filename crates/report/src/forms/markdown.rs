//! The report for a pull request or an issue: the answer first, details folded, cut to fit one comment.

use whyplan_model::{Prose, counted};
use whyplan_protocol::{Action, Capped, Cause, Diff, Finding, Forces, Overview, PlanError, Sign, Tone};

use super::diff_lines::{DiffLine, diff_lines};
use super::markup::{code, fenced, inline, words};
use super::outline::{DEEPEST, Node, Section};
use crate::diff::Reveal;
use crate::names::tally_text;
use crate::{Analysis, Explained};

/// GitHub takes 65,536 characters. This counts bytes, and leaves room for the note and for a bot's own lines.
const LIMIT: usize = 63_000;
const CUT_NOTE: &str = "_Cut to fit a GitHub comment. `whyplan explain` and `whyplan html` show more._\n";

const MOST_CAUSES: usize = 10;
const MOST_OPEN_FINDINGS: usize = 5;
const MOST_DIFF_LINES: usize = 30;
const MOST_CODE_LINES: usize = 120;

pub fn markdown(analysis: &Analysis) -> String {
    let mut out = Comment::default();
    let plans = analysis.bundle().plans.len();
    for it in analysis.plans() {
        // Each plan may take its share of the room that is left.
        out.limit = out.text.len() + (LIMIT - out.text.len()) / (plans - it.index);
        let overview = it.overview();
        answer(&mut out, it, &overview);
        details(&mut out, it, &overview);
    }
    if out.is_cut {
        out.text.push_str(CUT_NOTE);
    }
    format!("{}\n", out.text.trim_end())
}

/// Takes whole blocks while they fit, so that a cut never leaves one open.
#[derive(Default)]
struct Comment {
    text: String,
    limit: usize,
    is_cut: bool,
}

impl Comment {
    fn add(&mut self, block: &str) -> bool {
        let fits = self.text.len() + block.len() <= self.limit;
        self.text.push_str(if fits { block } else { "" });
        self.is_cut |= !fits;
        fits
    }

    /// `summary` is HTML, so it must be our own words.
    fn folded(&mut self, summary: &str, blocks: impl IntoIterator<Item = String>) {
        const END: &str = "\n</details>\n\n";
        let (start, limit) = (self.text.len(), self.limit);
        let mut blocks = blocks.into_iter().peekable();
        self.limit = limit.saturating_sub(END.len());
        if blocks.peek().is_some() && self.add(&format!("<details><summary>{summary}</summary>\n\n")) {
            match blocks.take_while(|block| self.add(block)).count() {
                0 => self.text.truncate(start),
                _ => self.text.push_str(END),
            }
        }
        self.limit = limit;
    }

    fn folded_list<T>(&mut self, summary: &str, rows: &Capped<T>, show: impl Fn(&T) -> String) {
        let items = rows.items.iter().map(|row| format!("- {}\n", show(row)));
        self.folded(&format!("{summary} ({})", rows.total()), items.chain(more(rows.more, "other")));
    }
}

fn answer(out: &mut Comment, it: Explained, overview: &Overview) {
    let tally = &overview.plans[it.index].tally;
    let counts = if tally.is_empty() { String::new() } else { format!("**{}** · ", tally_text(tally)) };
    out.add(&format!("### {}\n\n{counts}{}\n\n", inline(&overview.headline), words(&it.byline())));
    for banner in &overview.banners {
        out.add(&format!("> **{}:** {}\n\n", tone(banner.tone), inline(&banner.text)));
    }
    let causes = overview.causes.items.iter().take(MOST_CAUSES).map(cause);
    let causes: String =
        causes.chain(more(overview.causes.total().saturating_sub(MOST_CAUSES), "more cause")).collect();
    if !causes.is_empty() {
        out.add(&format!("{causes}\n"));
    }
    let errors = overview.errors.iter().take(MOST_OPEN_FINDINGS).map(error);
    for block in errors.chain(overview.findings.iter().take(MOST_OPEN_FINDINGS).map(finding)) {
        out.add(&block);
    }
    if let Some(harmless) = &overview.harmless {
        out.add(&format!("{}\n\n", inline(&it.all_clear(harmless))));
    }
    out.folded("More errors", overview.errors.iter().skip(MOST_OPEN_FINDINGS).map(error));
    out.folded("More findings", overview.findings.iter().skip(MOST_OPEN_FINDINGS).map(finding));
    if let Some((_, comparison)) = it.comparison() {
        out.add(&format!("#### Two plans compared\n\n{}\n\n", inline(&comparison.summary)));
        for group in &comparison.groups {
            out.folded_list(&group.title, &group.rows, |each| row(&each.resource.address, &each.note));
        }
    }
}

fn details(out: &mut Comment, it: Explained, overview: &Overview) {
    let outline = it.outline();
    for section in &outline.items {
        out.folded(&format!("{}: {}", section.label, tally_text(&section.tally)), tree(section));
    }
    out.is_cut |= outline.more > 0;
    out.folded_list("Outputs", &overview.outputs, |output| {
        let change = if output.change.is_empty() { String::new() } else { format!(" = {}", output.change) };
        row(&format!("{} {}{change}", output.action.symbol(), output.name), &output.why)
    });
    out.folded_list("Changed outside Terraform", &overview.drift, |drift| row(&drift.address, &drift.what));
    out.folded_list("Moved and imported", &overview.relocations, |each| row(&each.resource.address, &each.what));
    let warnings = overview.warnings.iter().filter(|_| it.index == 0).chain(&overview.would_help);
    out.folded("About the input", warnings.map(|warning| format!("- {}\n", inline(warning))));
    let nodes = outline.items.iter().flat_map(|section| &section.nodes);
    let altered = nodes.filter(|node| matches!(node.action, Action::Update | Action::Replace));
    out.folded("Attribute changes", altered.filter_map(|node| diff(it, node)));
}

fn cause(cause: &Cause) -> String {
    let (title, tally) = (inline(&cause.title), tally_text(&cause.tally));
    format!("{}. **{title}** ({tally})<br>{}\n", cause.id + 1, inline(&cause.detail))
}

fn error(error: &PlanError) -> String {
    let on = Prose::list(error.resources.items.iter().map(|each| whyplan_model::code(&each.address)), 3);
    let on = if on.is_empty() { String::new() } else { format!(" On {}.", inline(&on)) };
    let lines = error.summary.lines().chain(error.detail.lines()).take(MOST_DIFF_LINES);
    format!("**Error.**{on}\n\n{}", fenced("text", lines))
}

fn finding(finding: &Finding) -> String {
    let mut block = format!("#### {}: {}\n\n{}", tone(finding.tone), inline(&finding.title), inline(&finding.message));
    block += &format!("\n\n<sub>{}, {}.", code(&finding.rule), finding.confidence);
    block.extend(finding.evidence.iter().map(|evidence| format!(" {}", inline(evidence))));
    block += &format!("</sub>\n\n**Fix:** {}\n\n", inline(&finding.fix.advice));
    if let Some(fix) = &finding.fix.code {
        let language = if fix.lines().any(|line| line.starts_with(['+', '-'])) { "diff" } else { "hcl" };
        let rest = (fix.lines().count() > MOST_CODE_LINES).then_some("# … `whyplan explain` prints the rest");
        block += &fenced(language, fix.lines().take(MOST_CODE_LINES).chain(rest));
    }
    block
}

fn tree(section: &Section) -> impl Iterator<Item = String> {
    let item = |node: &Node| {
        let mut item =
            format!("{}- **{}** {}", "  ".repeat(node.level.min(DEEPEST)), node.action.name(), code(&node.label));
        if !node.why.is_empty() {
            item += &format!("<br>{}", inline(&node.why));
        }
        item.extend(node.is_inferred.then_some(" _(inferred)_"));
        item.extend(node.place.iter().map(|place| format!(" <sub>{}</sub>", code(place))));
        item.extend(node.doubts.iter().map(|doubt| format!("<br>{}", inline(doubt))));
        item + "\n"
    };
    let elsewhere = more(section.elsewhere, "change").map(|line| line.replace('\n', " shown under another cause\n"));
    section.nodes.iter().map(item).chain(more(section.omitted, "more change")).chain(elsewhere)
}

fn diff(it: Explained, node: &Node) -> Option<String> {
    // What the provider will compute anew is noise here, and its old value may be a hash of a secret.
    let story = it.explanation.story(node.example);
    let fed: Vec<_> = it.explanation.incoming(node.example).filter_map(|edge| edge.to_path.top()).collect();
    let (computed, entries): (Vec<_>, Vec<_>) = it.diff(node.example, Reveal::Never).0.into_iter().partition(|entry| {
        let is_edited = story.edits.iter().any(|edit| edit.path.top() == Some(&entry.name));
        matches!(entry.diff, Diff::Unknown { .. })
            && entry.forces == Forces::No
            && !is_edited
            && !fed.contains(&&*entry.name)
    });
    let mut lines = diff_lines(&entries, MOST_DIFF_LINES);
    if !computed.is_empty() {
        let names = Prose::list(computed.into_iter().map(|entry| entry.name.into()), 4);
        lines.push(DiffLine { sign: Sign::Same, depth: 0, text: format!("# known after apply: {names}") });
    }
    // GitHub colours `!`, but not `~`.
    let symbol = |sign: Sign| if sign == Sign::Changed { '!' } else { sign.symbol() };
    let lines = lines.iter().map(|line| format!("{} {}{}", symbol(line.sign), "  ".repeat(line.depth), line.text));
    let lines: Vec<_> = lines.collect();
    let like = if node.count > 1 { format!(", and {} like it", node.count - 1) } else { String::new() };
    let address = code(&it.resource(node.example).address);
    (!lines.is_empty()).then(|| format!("{address}{like}\n\n{}", fenced("diff", lines.iter().map(String::as_str))))
}

fn row(subject: &str, what: &Prose) -> String {
    format!("{}{}{}", code(subject), if what.is_empty() { "" } else { ": " }, inline(what))
}

fn more(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("- … and {}\n", counted(count, noun)))
}

fn tone(tone: Tone) -> &'static str {
    match tone {
        Tone::Danger => "Danger",
        Tone::Warning => "Warning",
        Tone::Note => "Note",
    }
}
