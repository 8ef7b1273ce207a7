//! What follows the opening: each error, finding and cause in full, then the rest of the plan.

use whyplan_findings::RuleId;
use whyplan_model::{Prose, code, prose};
use whyplan_protocol::{Capped, Cause, Finding, Overview, PlanError, Sign, Stop, TextLine, Tone, number, words};
use whyplan_sort::Sort;

use super::opening::{self, at};
use super::{Block, Code, Label, Line, Section, more};
use crate::causes::doings;
use crate::stories::{Band, causes_label};
use crate::{Analysis, Explained};

const MOST_BANDS: usize = 100;
const MOST_CAUSES: usize = 10;
const MOST_ROWS: usize = 20;
const MOST_ERROR_LINES: usize = 12;

pub fn sections(it: Explained, overview: &Overview, warnings: &[Prose]) -> Vec<Section> {
    let (brief, in_full): (Vec<_>, Vec<_>) = overview.findings.iter().partition(|each| takes_one_line(each));
    let mut sections: Vec<_> =
        overview.errors.iter().map(error).chain(in_full.into_iter().map(|each| finding(it.analysis, each))).collect();
    sections.extend(other_destroys(&brief));
    let mut bands: Vec<_> = it.stories().bands.iter().collect();
    bands.order_by_key(|band| is_outside(it, band));
    let untold = bands.split_off(bands.len().min(MOST_BANDS));
    sections.extend(bands.iter().map(|each| band(it, each)));
    if let Some(title) = more(untold.iter().map(|band| band.causes.len()).sum(), "cause") {
        let text = prose![code("--format json"), " lists them all."];
        sections.push(section(title, vec![Block::Paragraph(Line::plain(text))]));
    }
    sections.extend(idle_edits(overview));
    sections.extend(list(words::OUTPUTS, &overview.outputs, |output| Line {
        label: Some(Label::Action(output.action, output.action.symbol())),
        strong: code(&output.name),
        text: if output.change.is_empty() { Prose::default() } else { prose!["= ", code(&output.change)] },
        aside: output.why.clone(),
    }));
    sections.extend(list(words::DRIFT, &overview.drift, |drift| row(&drift.address, &drift.what)));
    sections.extend(list(words::RELOCATIONS, &overview.relocations, |each| row(&each.resource.address, &each.what)));
    sections.extend(comparison(it));
    sections.extend(libraries(it));
    sections.extend(about_the_input(&warnings.iter().chain(&overview.would_help).cloned().collect::<Vec<_>>()));
    let diffs = it.attribute_changes(&bands);
    let appendix = |blocks| Section { is_appendix: true, ..section(Line::strong("Attribute changes"), blocks) };
    sections.extend((!diffs.is_empty()).then(|| appendix(diffs)));
    sections
}

fn section(title: Line, blocks: Vec<Block>) -> Section {
    Section { title, blocks, is_appendix: false }
}

fn is_outside(it: Explained, band: &Band) -> bool {
    band.causes.iter().all(|&cause| it.explanation.causes[cause].outside.is_some())
}

fn takes_one_line(finding: &Finding) -> bool {
    finding.rule == RuleId::DestructiveChange.name() && finding.tone == Tone::Note && !finding.is_accepted
}

fn other_destroys(notes: &[&Finding]) -> Option<Section> {
    let lines = notes.iter().map(|note| Line::plain(note.message.clone())).collect();
    let (label, aside) = (Some(Label::of_tone(Tone::Note)), code(&notes.first()?.rule));
    let title = Line { label, aside, ..Line::strong("Destroyed or replaced, with no harm that whyplan knows of") };
    Some(section(title, vec![Block::List("", lines)]))
}

fn error(error: &PlanError) -> Section {
    let lines = error.detail.lines().filter(|line| !line.trim().is_empty());
    let lines: Vec<_> = lines.take(MOST_ERROR_LINES).map(|line| (None, line.to_owned())).collect();
    let on = Prose::list(error.resources.items.iter().map(|each| code(&each.address)), MOST_ROWS);
    let on = (error.resources.total() > 1).then(|| Block::Paragraph(Line::plain(prose!["On ", on, "."])));
    section(
        opening::error(error),
        (!lines.is_empty()).then_some(Block::Code(Code { lines, language: "text" })).into_iter().chain(on).collect(),
    )
}

fn finding(analysis: &Analysis, finding: &Finding) -> Section {
    let labelled = |label: &str, text: &Prose| Line::labelled(Label::Plain(format!("{label}:")), text.clone());
    let evidence = finding.evidence.iter().map(|text| labelled(words::EVIDENCE, text));
    let stop = |(position, stop): (usize, &Stop)| Line {
        label: Some(Label::Plain(format!("{}.", position + 1))),
        text: prose![code(&stop.name), " ", stop.text.clone(), at(&stop.place)],
        aside: if stop.is_fix { words::FIX_HERE } else { "" }.into(),
        ..Line::default()
    };
    let mut blocks = vec![Block::Paragraph(Line::plain(finding.message.clone()))];
    blocks.extend(
        (!finding.path.is_empty()).then(|| Block::List("", finding.path.iter().enumerate().map(stop).collect())),
    );
    blocks.extend(evidence.chain([labelled(words::FIX, &finding.fix.advice)]).map(Block::Paragraph));
    let patch = analysis.patch_to_show(&analysis.findings()[finding.id].patch);
    if let Some(fix) = patch.as_ref().or(finding.fix.code.as_ref()) {
        let language = if fix.lines().any(|line| line.starts_with(['+', '-'])) { "diff" } else { "hcl" };
        blocks.push(Block::Code(Code { lines: fix.lines().map(|line| (None, line.to_owned())).collect(), language }));
    }
    if finding.fix.patch.is_some() {
        blocks.push(Block::Paragraph(Line::plain(prose![
            "To get it for ",
            code("git apply"),
            ", use ",
            code("--format patch"),
            "."
        ])));
    }
    let aside = prose![code(&finding.rule), ", ", finding.confidence.as_str()];
    let title = Line { label: opening::finding(finding).label, aside, ..Line::strong(finding.title.clone()) };
    section(title, blocks)
}

fn band(it: Explained, band: &Band) -> Section {
    let all = &it.explanation.causes;
    let causes = Capped::new(&band.causes, MOST_CAUSES, |&cause| it.cause(cause, &all[cause]));
    let apart = if is_outside(it, band) { format!("{}. ", words::NOT_FROM_THIS_CHANGE) } else { String::new() };
    let label = Some(Label::Plain(format!("{apart}{}:", causes_label(&band.causes))));
    let mut caused: Vec<_> = band.causes.iter().flat_map(|&cause| &all[cause].changes).copied().collect();
    caused.order();
    caused.dedup();
    let mut blocks = Vec::new();
    let title = if let [only] = &causes.items[..] {
        blocks.extend(cause(it, only, Line::default()));
        Line { label, ..Line::strong(only.title.clone()) }
    } else {
        for each in &causes.items {
            let label = Some(Label::Plain(format!("{}.", each.id + 1)));
            blocks.extend(cause(it, each, Line { label, ..Line::strong(each.title.clone()) }));
        }
        blocks.extend(more(causes.more, "cause").map(Block::Paragraph));
        Line { label, ..Line::plain(format!("a group that {}", doings(&it.tally(caused.iter().copied())))) }
    };
    blocks.extend(it.tree(band, caused.len()));
    section(title, blocks)
}

/// `title` is empty where the section has it.
fn cause(it: Explained, cause: &Cause, title: Line) -> Vec<Block> {
    let is_one_of_many = title.label.is_some();
    let listed = if cause.places.is_empty() { cause.place.as_slice() } else { &cause.places };
    let mut labels: Vec<_> = listed.iter().filter(|_| cause.outside.is_none()).map(|place| &place.label).collect();
    labels.dedup();
    let places = Prose::list(labels.into_iter().map(code), 3);
    let mut effect = match (&cause.outside, places.is_empty()) {
        (Some(reason), _) => prose!["It ", cause.effect.clone(), " (", reason.clone(), ")."],
        (None, true) => prose!["It ", cause.effect.clone(), "."],
        (None, false) => prose!["At ", places, ". It ", cause.effect.clone(), "."],
    };
    cause.sharing.iter().for_each(|sharing| effect.push(prose![" ", sharing.clone()]));
    let mut blocks = Vec::new();
    if is_one_of_many {
        blocks.push(Block::Paragraph(Line {
            text: prose!["· ", effect],
            aside: cause.evidence.as_str().into(),
            ..title
        }));
        blocks.extend(edit(&cause.edit));
        return blocks;
    }
    blocks.push(Block::Paragraph(Line::plain(effect)));
    blocks.extend(edit(&cause.edit));
    let rivals = Prose::list(cause.rivals.iter().map(|rival| code(&rival.name)), 5);
    let rivals = if rivals.is_empty() { rivals } else { prose![" These would fit too: ", rivals, "."] };
    // The tree tells the reason of each root. Of an inferred cause, the detail also holds the doubts.
    let (in_full, detail) = (&it.explanation.causes[cause.id], cause.detail.to_string());
    let is_told = |&root: &whyplan_model::InstanceId| {
        let why = it.why(root).to_string();
        let is_all = detail == why || in_full.evidence != whyplan_explain::Proof::Inferred;
        is_all && it.minor(root).is_none() && !why.is_empty() && detail.starts_with(&why)
    };
    let is_in_tree = in_full.roots.iter().take(MOST_ROWS).any(is_told);
    let detail =
        if is_in_tree || cause.detail.is_empty() { Prose::default() } else { prose![cause.detail.clone(), " "] };
    blocks.push(Block::Paragraph(Line::plain(prose![detail, cause.grounds.clone(), rivals])));
    blocks
}

fn edit(lines: &[TextLine]) -> Option<Block> {
    let line = |line: &TextLine| -> (Option<Sign>, String) {
        (Some(line.sign), line.pieces.iter().map(|piece| piece.text.as_str()).collect())
    };
    (!lines.is_empty()).then(|| Block::Code(Code { lines: lines.iter().map(line).collect(), language: "diff" }))
}

fn idle_edits(overview: &Overview) -> Option<Section> {
    let edits = &overview.idle_edits;
    let told = edits.items.iter().take(MOST_ROWS).flat_map(|each| {
        [Block::Paragraph(Line::plain(prose![each.title.clone(), at(&each.place)]))].into_iter().chain(edit(&each.edit))
    });
    let blocks = told.chain(more(edits.total().saturating_sub(MOST_ROWS), "edit").map(Block::Paragraph)).collect();
    (edits.total() > 0).then(|| section(counted_title(words::IDLE_EDITS, edits.total()), blocks))
}

fn comparison(it: Explained) -> Option<Section> {
    let (earlier, comparison) = it.comparison()?;
    let mut blocks = vec![Block::Paragraph(Line::plain(comparison.summary))];
    for group in comparison.groups {
        let told = list(&group.title, &group.rows, |each| row(&each.resource.address, &each.note))?;
        blocks.push(Block::Paragraph(told.title));
        blocks.extend(told.blocks);
    }
    Some(section(Line::strong(format!("Compared with plan {}", earlier + 1)), blocks))
}

/// Those in which something changes.
fn libraries(it: Explained) -> Option<Section> {
    let blocks = it.explanation.graph.blocks.iter().take_while(|_| !it.explanation.libraries.is_empty());
    let changing = blocks.filter_map(|block| block.instances.iter().find(|&&id| it.plan[id].is_changing()));
    let mut touched: Vec<_> = changing.filter_map(|&id| it.library_of(id)).collect();
    touched.order_by_key(|library| &library.call);
    touched.dedup_by_key(|library| &library.call);
    list("Third-party modules", &Capped::new(touched, MOST_ROWS, |library| library), |library| {
        let version = library.version.as_ref().map(|version| prose![" ", code(version)]).unwrap_or_default();
        row(&library.call, &prose![code(&library.source), version, at(&it.place(library.span))])
    })
}

pub fn about_the_input(warnings: &[Prose]) -> Option<Section> {
    list("About the input", &Capped::new(warnings, MOST_ROWS, Clone::clone), |text| Line::plain(text.clone()))
}

fn list<T>(title: &str, rows: &Capped<T>, line: impl Fn(&T) -> Line) -> Option<Section> {
    let rest = rows.total().saturating_sub(MOST_ROWS);
    let rest = (rest > 0).then(|| Line::plain(format!("… and {} more", number(rest))));
    let lines = rows.items.iter().take(MOST_ROWS).map(line).chain(rest).collect();
    (rows.total() > 0).then(|| section(counted_title(title, rows.total()), vec![Block::List("", lines)]))
}

fn counted_title(title: &str, count: usize) -> Line {
    Line { aside: number(count).into(), ..Line::strong(title) }
}

fn row(subject: &str, what: &Prose) -> Line {
    Line::plain(prose![code(subject), if what.is_empty() { "" } else { ": " }, what.clone()])
}
