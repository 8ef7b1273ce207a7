//! What a reviewer reads first: the verdict, the dangers, and a line for each edit.

use whyplan_model::{Part, Prose, code, counted, prose};
use whyplan_protocol::{Cause, Finding, Overview, Place, PlanError, Tone, number, words};

use super::{Block, Label, Line, more};
use crate::Explained;
use crate::forms::text::height;

/// As a terminal wraps them. Only what a reader must know before trusting the plan can make it longer.
const MOST_LINES: usize = 20;

/// Lines of one kind, of which the last are left to the details where room is short.
struct Rows {
    lines: Vec<Line>,
    total: usize,
    noun: &'static str,
    /// How many of its lines are kept for each line of a kind whose weight is 1.
    weight: usize,
}

impl Rows {
    fn new(lines: impl Iterator<Item = Line>, total: usize, noun: &'static str, weight: usize) -> Rows {
        Rows { lines: lines.take(MOST_LINES).collect(), total, noun, weight }
    }

    fn of<T>(items: &[T], line: impl Fn(&T) -> Line, noun: &'static str, weight: usize) -> Rows {
        Rows::new(items.iter().map(line), items.len(), noun, weight)
    }

    fn shown(&self) -> Vec<Line> {
        self.lines.iter().cloned().chain(more(self.total - self.lines.len(), self.noun)).collect()
    }
}

/// Also gives the warnings about the input for which it had no room.
pub fn opening<'w>(it: Explained, overview: &Overview, warnings: &'w [Prose]) -> (Vec<Block>, &'w [Prose]) {
    let findings = |tone| overview.findings.iter().filter(move |each| each.tone == tone && !each.is_accepted);
    let count = |tone| it.findings().filter(|&(id, _)| it.analysis.tone_of(id) == tone).count();
    let causes = |is_outside, weight| {
        let listed = overview.causes.items.iter().filter(move |each| each.outside.is_some() == is_outside);
        let total = it.explanation.causes.iter().filter(|each| each.outside.is_some() == is_outside).count();
        Rows::new(listed.map(cause), total, "cause", weight)
    };
    let accepted: Vec<_> = overview.findings.iter().filter(|each| each.is_accepted).collect();
    let grave = || findings(Tone::Danger).chain(findings(Tone::Warning));
    let first = grave().find(|each| !it.analysis.findings()[each.id].defers).or(grave().next());
    // Errors that differ only in their details would give the same line.
    let mut errors: Vec<_> = overview.errors.iter().collect();
    errors.dedup_by_key(|each| (&each.summary, &each.resources, each.resources.items.is_empty().then_some(&each.at)));
    let error_count = it.distinct_errors().len() - (overview.errors.len() - errors.len());
    let mut rows = [
        Rows::of(
            warnings,
            |text| Line::labelled(Label::Alert(Tone::Warning, "Input:"), text.clone()),
            "input warning",
            1,
        ),
        Rows::new(errors.into_iter().map(error), error_count, "error", 2),
        Rows::new(findings(Tone::Danger).map(finding), count(Tone::Danger), "danger", 4),
        Rows::new(findings(Tone::Warning).map(finding), count(Tone::Warning), "warning", 2),
        Rows::of(first.as_slice(), |it| next_step(it), "fix", 1),
        Rows::of(&accepted, |each| finding(each), "accepted finding", 1),
        causes(false, 3),
        causes(true, 1),
    ];
    loop {
        let blocks = blocks(it, overview, &rows);
        let longest = rows.iter_mut().filter(|each| each.lines.len() > 1);
        let longest = longest.max_by_key(|each| each.lines.len() * 12 / each.weight);
        match longest {
            Some(longest) if height(&blocks) > MOST_LINES => _ = longest.lines.pop(),
            _ => return (blocks, &warnings[rows[0].lines.len()..]),
        }
    }
}

fn blocks(it: Explained, overview: &Overview, rows: &[Rows; 8]) -> Vec<Block> {
    let [alerts @ .., edits, outside] = rows;
    let banners = overview.banners.iter().map(|each| Line::labelled(Label::of_tone(each.tone), each.text.clone()));
    let idle = match &overview.idle_edits.items[..] {
        [] => None,
        [only] => Some(prose!["This edit changes nothing: ", only.title.clone(), at(&only.place)]),
        _ => Some(prose![
            counted(overview.idle_edits.total(), if it.explanation.causes.is_empty() { "edit" } else { "other edit" }),
            " change nothing."
        ]),
    };
    // With no danger or warning, no other line of the opening names them.
    let lost = it.plan.changes().filter(|(_, each)| each.action.destroys()).map(|(_, each)| code(&each.address));
    let lost = Some(Prose::list(lost, 2))
        .filter(|all| !all.is_empty() && overview.findings.iter().all(|each| each.tone == Tone::Note));
    let lost = lost.map(|all| prose!["The plan destroys or replaces ", all, "."]);
    let minor = lost.into_iter().chain(overview.minor.iter().cloned()).chain(idle).map(Line::plain);
    let lists = [
        ("", banners.chain(alerts.iter().flat_map(Rows::shown)).collect::<Vec<_>>()),
        ("", edits.shown().into_iter().chain(minor).collect()),
        (words::NOT_FROM_THIS_CHANGE, outside.shown()),
    ];
    let lists = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    [heading(it, overview)].into_iter().chain(lists.map(|(title, lines)| Block::List(title, lines))).collect()
}

fn heading(it: Explained, overview: &Overview) -> Block {
    let plans = it.bundle().plans.len();
    // Among several plans, an all-clear must not pass for a verdict on the others.
    let which = if plans > 1 { format!("Plan {} of {plans}: ", it.index + 1) } else { String::new() };
    let verdict = overview.verdict.as_ref().map(|verdict| prose![" ", verdict.text.clone()]).unwrap_or_default();
    Block::Heading(Line::strong(prose![which, overview.headline.clone(), verdict]), Line::plain(it.byline()))
}

pub fn at(place: &Option<Place>) -> Prose {
    place.as_ref().map_or_else(Prose::default, |place| prose![" · ", code(&place.label)])
}

pub fn error(error: &PlanError) -> Line {
    let on = Prose::list(error.resources.items.iter().map(|each| code(&each.address)), 1);
    let on = if on.is_empty() && !error.at.is_empty() { code(&error.at) } else { on };
    let text = prose![error.summary.as_str(), if on.is_empty() { "" } else { " · " }, on];
    Line::labelled(Label::Alert(Tone::Danger, "Error:"), text)
}

pub fn finding(finding: &Finding) -> Line {
    let label = if finding.is_accepted { Label::Alert(Tone::Note, "Accepted:") } else { Label::of_tone(finding.tone) };
    Line::labelled(label, prose![finding.title.clone(), at(&finding.place)])
}

/// The first sentence of the advice.
pub fn next_step(finding: &Finding) -> Line {
    let mut text = Prose::default();
    for part in &finding.fix.advice.0 {
        match part {
            Part::Words(words) if let Some((end, _)) = words.split_once(". ") => {
                text.push(prose![end, "."]);
                break;
            }
            _ => text.push(Prose(vec![part.clone()])),
        }
    }
    let patch = finding.fix.patch.as_ref().map(|_| prose![" There is a checked patch: ", code("--format patch"), "."]);
    Line::labelled(Label::Plain("First step:".into()), prose![text, patch.unwrap_or_default()])
}

fn cause(cause: &Cause) -> Line {
    let shared: usize = cause.shared.iter().map(|(_, count)| count).sum();
    let asides = [
        (shared > 0).then(|| format!("{} shared", number(shared))),
        cause.outside.as_ref().map(ToString::to_string),
        Some(cause.evidence.clone()).filter(|evidence| cause.outside.is_none() && evidence == "inferred"),
    ];
    let place =
        cause.place.as_ref().filter(|_| cause.outside.is_none()).map(|place| prose!["· ", code(&place.label), " "]);
    Line {
        label: Some(Label::Plain(format!("{}.", cause.id + 1))),
        strong: cause.title.clone(),
        text: prose![place.unwrap_or_default(), "· ", cause.effect.clone()],
        aside: asides.into_iter().flatten().collect::<Vec<_>>().join(", ").into(),
    }
}
