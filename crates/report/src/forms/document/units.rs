//! Several plans, such as the units of a monorepo, in one table.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_findings::RuleId;
use whyplan_model::{Action, Form, Prose, code, counted, prose};
use whyplan_protocol::{Banner, Capped, Tone};
use whyplan_sort::Sort;

use super::{Block, Chapter, Label, Line, details, more};
use crate::names::{tally, tally_text};
use crate::{Analysis, Explained};

const MOST_ROWS: usize = 100;
const MOST_IDLE_ROWS: usize = 3;
const MOST_DIAGNOSES: usize = 3;
const MOST_EDITS: usize = 10;
const MOST_WARNINGS: usize = 5;

/// The table, and the plans about which there is more to say. Units come worst first, and the plans of one in order.
pub fn summary(analysis: &Analysis) -> (Option<Chapter>, Vec<Explained<'_>>) {
    let mut plans: Vec<_> = analysis.plans().collect();
    if analysis.comparisons().is_empty() {
        plans.order_by_cached_key(|it| {
            let tone = it.verdict().into_iter().chain(it.banners()).map(|banner| banner.tone).min();
            (tone.is_none(), tone, it.plan.counts().destroy == 0, it.plan.changes().next().is_none())
        });
    }
    let errors = plans.iter().map(|it| it.plan.errors.len()).sum();
    let verdict = analysis.verdict(0..analysis.findings().len(), errors).map(|verdict| prose![" ", verdict.text]);

    let idle: Vec<_> =
        plans.iter().filter(|&&it| is_quiet(it) && it.plan.capabilities().is_plan).map(|it| it.index).collect();
    let idle = if idle.len() > MOST_IDLE_ROWS && idle.len() < plans.len() { idle } else { Vec::new() };
    let rows = Capped::new(plans.iter().filter(|it| !idle.contains(&it.index)), MOST_ROWS, |&it| row(it));
    let headings = ["Plan", "Changes", "Findings", "Read first"].map(Prose::from);
    let mut opening = vec![
        Block::Heading(Line::strong(prose![analysis.headline(), verdict.unwrap_or_default()]), Line::default()),
        Block::Table([headings].into_iter().chain(rows.items).collect()),
    ];
    let diagnosis = diagnosis(analysis);
    opening.splice(1..1, (!diagnosis.is_empty()).then_some(Block::List("", diagnosis)));
    opening.extend(more(rows.more, "plan").map(Block::Paragraph));
    let idle = Prose::list(idle.iter().filter_map(|&at| analysis.plan(at)).map(|it| code(short_name(it))), MOST_EDITS);
    opening.extend(
        (!idle.is_empty())
            .then(|| Block::Paragraph(Line::plain(prose!["These plans have no changes now: ", idle, "."]))),
    );
    let edits = shared_edits(analysis);
    opening.extend((!edits.is_empty()).then_some(Block::List("", edits)));
    let warnings = &analysis.bundle().warnings;
    let (told, untold) = warnings.split_at(warnings.len().min(MOST_WARNINGS));
    let told = told.iter().map(|text| Line::labelled(Label::Alert(Tone::Warning, "Input:"), text.clone()));
    let told: Vec<_> = told.chain(more(untold.len(), "input warning")).collect();
    opening.extend((!told.is_empty()).then_some(Block::List("", told)));
    plans.retain(|&it| !is_quiet(it));
    let (mut told, mut repeats) = (FxHashMap::default(), FxHashMap::<usize, Vec<Prose>>::default());
    plans.retain(|&it| {
        let first = *told.entry(story(it)).or_insert(it.index);
        let is_repeat = first != it.index && it.plan.unit.is_some() && analysis.comparisons().is_empty();
        repeats.entry(first).or_default().extend(is_repeat.then(|| code(it.name())));
        !is_repeat
    });
    let repeated = plans.iter().filter_map(|it| Some((it, repeats.remove(&it.index).filter(|all| !all.is_empty())?)));
    let same = |(it, others): (&Explained, Vec<Prose>)| {
        let start = prose!["The details of ", code(it.name()), " stand for ", Prose::list(others, 3)];
        Block::Paragraph(Line::plain(prose![start, " too: the edits, the actions and the findings are the same."]))
    };
    opening.extend(repeated.map(same));
    (Some(Chapter { opening, sections: details::about_the_input(untold).into_iter().collect() }), plans)
}

/// For the plans of one thread: its worst findings, each once, and what to do about the first.
fn diagnosis(analysis: &Analysis) -> Vec<Line> {
    if !analysis.plans().all(|it| it.plan.form == Form::Text && it.plan.unit.is_none()) {
        return Vec::new();
    }
    let mut told = FxHashSet::default();
    let all = analysis
        .findings()
        .iter()
        .enumerate()
        .filter(|(_, it)| it.rule != RuleId::DestructiveChange && told.insert(it.rule));
    let worst: Vec<_> =
        all.take(MOST_DIAGNOSES).filter_map(|(id, it)| Some(analysis.plan(it.plan)?.finding(id, it))).collect();
    let fix = worst.first().map(super::opening::next_step);
    let mut lines: Vec<_> = worst.iter().map(super::opening::finding).collect();
    lines.splice(lines.len().min(1)..lines.len().min(1), fix);
    lines
}

/// An edit that reaches several units is told once, with all that it does.
fn shared_edits(analysis: &Analysis) -> Vec<Line> {
    let (mut order, mut reach) = (Vec::new(), FxHashMap::<_, (FxHashSet<usize>, Vec<Action>)>::default());
    for it in analysis.given_plans().filter(|it| it.plan.unit.is_some()) {
        for cause in it.explanation.causes.iter().filter(|cause| cause.outside.is_none()) {
            let Some(place) = it.place(cause.at.first().copied()) else { continue };
            let title = cause.upstream_edit.as_ref().unwrap_or(&cause.title);
            let (units, actions) = reach.entry(place.label.clone()).or_insert_with(|| {
                order.push((title.clone(), place.label));
                Default::default()
            });
            units.insert(it.index);
            actions.extend(cause.effects.iter().map(|effect| effect.action));
        }
    }
    let line = |(title, place): &(Prose, String)| {
        let (units, actions) = &reach[place];
        let text = prose![
            "· ",
            code(place),
            " · ",
            tally_text(&tally(actions.iter().copied())),
            " in ",
            counted(units.len(), "unit")
        ];
        Line { label: Some(Label::Plain("Edit:".into())), strong: title.clone(), text, ..Line::default() }
    };
    order.iter().take(MOST_EDITS).map(line).chain(more(order.len().saturating_sub(MOST_EDITS), "edit")).collect()
}

/// Equal for two plans of which a reader need see only one.
fn story(it: Explained) -> impl Eq + std::hash::Hash {
    let causes = it
        .explanation
        .causes
        .iter()
        .map(|cause| (cause.title.clone(), it.place(cause.at.first().copied()).map(|it| it.label)));
    let changes = it.plan.changes().map(|(_, change)| (change.address.to_string(), change.action));
    let findings = it.findings().map(|(id, finding)| (finding.title.clone(), it.analysis.accepted(id).is_some()));
    let is_plain = it.plan.errors.is_empty() && it.banners().is_empty() && it.drifted().next().is_none();
    (
        causes.collect::<Vec<_>>(),
        changes.collect::<Vec<_>>(),
        findings.collect::<Vec<_>>(),
        (!is_plain).then_some(it.index),
    )
}

/// A unit with one plan needs no name of a file.
fn short_name(it: Explained) -> String {
    let is_alone = it.plan.later.is_none() && it.analysis.comparisons().is_empty();
    if is_alone { it.unit_name() } else { it.name() }
}

fn row(it: Explained) -> [Prose; 4] {
    let tally = tally_text(&it.tally(it.plan.changes().map(|(id, _)| id)));
    // That a paste is partial holds for most plans of a thread, and tells none from another.
    let is_telling =
        |banner: &Banner| banner.tone != Tone::Note && (it.plan.unit.is_some() || banner.text != it.partial());
    let banner = it.banners().into_iter().find(is_telling).map(|banner| banner.text);
    let error = it.errors().next().map(|(error, _)| it.error(0, error, &[]).summary.into());
    let finding = it.findings().min_by_key(|&(id, _)| it.analysis.tone_of(id)).map(|(_, each)| each.title.clone());
    let cause = || {
        it.explanation
            .causes
            .first()
            .map_or_else(|| it.headline(), |it| it.upstream_edit.as_ref().unwrap_or(&it.title).clone())
    };
    [
        prose![format!("{}. ", it.index + 1), code(short_name(it))],
        if tally.is_empty() { "none".into() } else { tally.into() },
        it.verdict().map_or("none".into(), |verdict| verdict.text.to_string().trim_end_matches('.').into()),
        banner.or(finding).or(error).unwrap_or_else(cause),
    ]
}

/// Its row says all that there is to say.
fn is_quiet(it: Explained) -> bool {
    let plan = it.plan;
    !plan.instances.iter().any(crate::names::is_listed)
        && plan.outputs.iter().all(|output| output.action == Action::NoOp)
        && it.drifted().next().is_none()
        && it.verdict().is_none()
        && it.banners().is_empty()
        && it.comparison().is_none()
}
