//! Renders the report for a pull request or an issue: details folded, and cut to fit one comment.

use whyplan_model::Prose;
use whyplan_protocol::Sign;

use super::document::{Block, Branch, Code, Label, Line, Section, chapters};
use super::markup::{fenced, html, inline, words};
use super::text::DEEPEST;
use crate::Analysis;

/// GitHub takes 65,536 characters. This counts bytes, and leaves room for the note and for a bot's own lines.
const LIMIT: usize = 63_000;
const CUT_NOTE: &str = "_Cut to fit a GitHub comment. `whyplan explain` and `whyplan html` show more._\n";

pub fn markdown(analysis: &Analysis) -> String {
    let chapters = chapters(analysis);
    let mut room = Room { left: LIMIT, is_cut: false };
    // No plan's details may crowd out another's opening.
    let openings: Vec<_> = chapters.iter().map(|chapter| room.take(chapter.opening.iter().flat_map(pieces))).collect();
    let mut text = String::new();
    for (position, (chapter, opening)) in chapters.iter().zip(openings).enumerate() {
        let kept_for_later = room.left - room.left / (chapters.len() - position);
        room.left -= kept_for_later;
        text += if text.ends_with("\n\n") { "" } else { "\n" };
        text += &opening;
        text.extend(chapter.sections.iter().map(|section| room.fold(section)));
        room.left += kept_for_later;
    }
    if room.is_cut {
        text += &format!("\n{CUT_NOTE}");
    }
    format!("{}\n", text.trim())
}

/// Gives out whole pieces while they fit, so that a cut never leaves a block open.
struct Room {
    left: usize,
    is_cut: bool,
}

impl Room {
    fn take(&mut self, pieces: impl IntoIterator<Item = String>) -> String {
        let mut text = String::new();
        for piece in pieces {
            let Some(left) = self.left.checked_sub(piece.len()) else {
                self.is_cut = true;
                break;
            };
            self.left = left;
            text += &piece;
        }
        text
    }

    fn fold(&mut self, section: &Section) -> String {
        let start = format!("<details><summary>{}</summary>\n\n", line(&section.title, html, ["<b>", "</b>"]));
        const END: &str = "\n</details>\n";
        match self.take([[&start, END].concat()]).is_empty() {
            true => String::new(),
            false => format!("{start}{}\n{END}", self.take(section.blocks.iter().flat_map(pieces)).trim_end()),
        }
    }
}

/// Each may be the last.
fn pieces(block: &Block) -> Vec<String> {
    let told = |each| line(each, inline, ["**", "**"]);
    let mut pieces = match block {
        Block::Heading(verdict, counts) => vec![format!("### {}\n{}\n", inline(&verdict.strong), told(counts))],
        Block::Paragraph(each) => vec![format!("{}\n", told(each))],
        Block::List(title, lines) => {
            let title = (!title.is_empty()).then(|| format!("**{}**\n", words(title)));
            title.into_iter().chain(lines.iter().map(|each| format!("- {}\n", told(each)))).collect()
        }
        Block::Code(each) => vec![code(each)],
        Block::Tree(branches) => branches.iter().map(branch).collect(),
        Block::Table(rows) => {
            let row = |cells: &[Prose; 4]| format!("| {} |\n", cells.each_ref().map(table_cell).join(" | "));
            let mut rows: Vec<_> = rows.iter().map(row).collect();
            rows.insert(rows.len().min(1), "|---|---|---|---|\n".into());
            rows
        }
    };
    pieces.push("\n".into());
    pieces
}

/// A table splits at a bar even in code, unless it has a backslash.
fn table_cell(cell: &Prose) -> String {
    let text = inline(cell);
    let mut parts = text.split('|');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| format!("{}\\|{part}", done.trim_end_matches('\\')))
}

fn line(line: &Line, render: fn(&Prose) -> String, [open, close]: [&str; 2]) -> String {
    let label = match &line.label {
        Some(Label::Alert(_, word)) => (*word).to_owned(),
        Some(Label::Action(action, _)) => action.name().to_owned(),
        Some(Label::Plain(words)) => words.clone(),
        None => String::new(),
    };
    let joined = |parts: &[String]| parts.iter().filter(|it| !it.is_empty()).cloned().collect::<Vec<_>>().join(" ");
    let within = |text: String, open, close| if text.is_empty() { text } else { format!("{open}{text}{close}") };
    let strong = joined(&[render(&label.into()), render(&line.strong)]);
    joined(&[within(strong, open, close), render(&line.text), within(render(&line.aside), "(", ")")])
}

fn code(code: &Code) -> String {
    // GitHub colours `!`, but not `~`.
    let signed = |(sign, text): &(Option<Sign>, String)| match sign {
        Some(Sign::Changed) => format!("! {text}"),
        Some(sign) => format!("{} {text}", sign.symbol()),
        None => text.clone(),
    };
    let lines: Vec<_> = code.lines.iter().map(signed).collect();
    fenced(code.language, lines.iter().map(String::as_str))
}

fn branch(branch: &Branch) -> String {
    let margin = "  ".repeat(branch.level.min(DEEPEST));
    let mut item = format!("{margin}- {}", line(&branch.line, inline, ["**", "**"]));
    item.extend(branch.notes.iter().map(|note| format!("<br>{}", inline(note))));
    item.push('\n');
    if !branch.diff.lines.is_empty() {
        item.extend(code(&branch.diff).lines().map(|line| format!("{margin}  {line}\n")));
    }
    item
}

/// One finding in a few lines.
pub fn reply(finding: &whyplan_findings::Finding, message: &Prose) -> String {
    let code =
        finding.fix.hcl.as_ref().map(|hcl| format!("\n{}", fenced("hcl", hcl.to_string().lines()))).unwrap_or_default();
    let (title, evidence, advice) = (inline(&finding.title), inline(&finding.evidence), inline(&finding.fix.advice));
    format!("**{title}** ({})\n\n{} {evidence}\n\n{advice}\n{code}", finding.certainty.name(), inline(message))
}
