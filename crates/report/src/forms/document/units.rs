//! Several plans, such as the units of a monorepo, in one table.

use whyplan_model::{Action, Prose, code, prose};
use whyplan_protocol::{Capped, Tone};
use whyplan_sort::Sort;

use super::{Block, Chapter, Label, Line, details, more};
use crate::names::tally_text;
use crate::{Analysis, Explained};

const MOST_ROWS: usize = 100;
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

    let rows = Capped::new(&plans, MOST_ROWS, |&it| row(it));
    let headings = ["Plan", "Changes", "Findings", "Read first"].map(Prose::from);
    let mut opening = vec![
        Block::Heading(Line::strong(prose![analysis.headline(), verdict.unwrap_or_default()]), Line::default()),
        Block::Table([headings].into_iter().chain(rows.items).collect()),
    ];
    opening.extend(more(rows.more, "plan").map(Block::Paragraph));
    let warnings = &analysis.bundle().warnings;
    let (told, untold) = warnings.split_at(warnings.len().min(MOST_WARNINGS));
    let told = told.iter().map(|text| Line::labelled(Label::Alert(Tone::Warning, "Input:"), text.clone()));
    let told: Vec<_> = told.chain(more(untold.len(), "input warning")).collect();
    opening.extend((!told.is_empty()).then_some(Block::List("", told)));
    plans.retain(|&it| !is_quiet(it));
    (Some(Chapter { opening, sections: details::about_the_input(untold).into_iter().collect() }), plans)
}

fn row(it: Explained) -> [Prose; 4] {
    let tally = tally_text(&it.tally(it.plan.changes().map(|(id, _)| id)));
    let banner = it.banners().into_iter().find(|banner| banner.tone != Tone::Note).map(|banner| banner.text);
    let finding = it.findings().min_by_key(|&(id, _)| it.analysis.tone_of(id)).map(|(_, each)| each.title.clone());
    let cause = || it.explanation.causes.first().map_or_else(|| it.headline(), |cause| cause.title.clone());
    [
        prose![format!("{}. ", it.index + 1), code(it.name())],
        if tally.is_empty() { "none".into() } else { tally.into() },
        it.verdict().map_or("none".into(), |verdict| verdict.text.to_string().trim_end_matches('.').into()),
        banner.or(finding).unwrap_or_else(cause),
    ]
}

/// Its row says all that there is to say.
fn is_quiet(it: Explained) -> bool {
    let plan = it.plan;
    !plan.instances.iter().any(crate::names::is_listed)
        && plan.outputs.iter().all(|output| output.action == Action::NoOp)
        && plan.drift.is_empty()
        && it.verdict().is_none()
        && it.banners().is_empty()
        && it.comparison().is_none()
}
