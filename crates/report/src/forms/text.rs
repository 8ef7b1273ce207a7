//! Renders the report for a terminal.

use whyplan_protocol::Sign;

use super::document::{Block, Branch, Code, Label, Line, Section, chapters};
use super::inert;
use super::terminal::{Style, Terminal};
use crate::Analysis;

/// Deeper levels of a tree are drawn at this one.
pub const DEEPEST: usize = 8;
const RULE_WIDTH: usize = 60;
const WIDEST_COLUMN: usize = 40;

pub fn text(analysis: &Analysis) -> String {
    print(analysis, Terminal::new(false))
}

/// [`text`] with ANSI colours.
pub fn coloured(analysis: &Analysis) -> String {
    print(analysis, Terminal::new(true))
}

/// In lines.
pub fn height(blocks: &[Block]) -> usize {
    let mut out = Terminal::new(false);
    blocks.iter().for_each(|each| block(out.gap(), "", each));
    out.text.lines().count()
}

fn print(analysis: &Analysis, mut out: Terminal) -> String {
    for (position, chapter) in chapters(analysis).iter().enumerate() {
        if position > 0 {
            out.gap().put(Style::Dim, &"═".repeat(RULE_WIDTH));
        }
        chapter.opening.iter().for_each(|each| block(out.gap(), "", each));
        for (position, each) in chapter.sections.iter().filter(|each| !each.is_appendix).enumerate() {
            if position == 0 {
                out.gap().put(Style::Dim, &"─".repeat(RULE_WIDTH));
            }
            section(&mut out, each);
        }
    }
    out.line("");
    out.text
}

fn section(out: &mut Terminal, section: &Section) {
    line(out.gap(), "", "  ", &section.title);
    section.blocks.iter().for_each(|each| block(out, "  ", each));
}

fn block(out: &mut Terminal, margin: &str, block: &Block) {
    let hanging = format!("{margin}    ");
    match block {
        Block::Heading(verdict, counts) => [verdict, counts].iter().for_each(|each| line(out, margin, margin, each)),
        Block::Paragraph(each) => line(out, margin, margin, each),
        Block::List(title, lines) => {
            out.line("").put(Style::Bold, title);
            lines.iter().for_each(|each| line(out, margin, &hanging, each));
        }
        Block::Code(each) => code(out, &hanging, each),
        Block::Tree(branches) => tree(out.gap(), margin, branches),
        Block::Table(rows) => {
            let length = |cell: &whyplan_model::Prose| inert(&cell.to_string()).chars().count();
            let width =
                |column: usize| rows.iter().map(|row| length(&row[column])).max().unwrap_or(0).min(WIDEST_COLUMN);
            let widths = [width(0), width(1), width(2)];
            for (position, row) in rows.iter().enumerate() {
                let style = if position == 0 { Style::Bold } else { Style::Plain };
                out.line(margin);
                for (cell, width) in row.iter().zip(widths) {
                    out.put(style, &cell.to_string())
                        .put(Style::Plain, &" ".repeat(width.saturating_sub(length(cell)) + 2));
                }
                out.flow(&hanging, style, &row[3]);
            }
        }
    }
}

/// Further lines start with `hanging`.
fn line(out: &mut Terminal, margin: &str, hanging: &str, line: &Line) {
    out.line(margin);
    match &line.label {
        Some(Label::Alert(tone, word)) => out.put(Style::of_tone(*tone), word).put(Style::Plain, " "),
        Some(Label::Action(action, symbol)) => out.put(Style::of_action(*action), symbol).put(Style::Plain, " "),
        Some(Label::Plain(words)) => out.put(Style::Bold, words).put(Style::Plain, " "),
        None => out,
    };
    let aside = whyplan_model::prose!["(", line.aside.clone(), ")"];
    let parts = [(Style::Bold, &line.strong), (Style::Plain, &line.text)].into_iter().filter(|(_, it)| !it.is_empty());
    for (style, prose) in parts.chain((!line.aside.is_empty()).then_some((Style::Dim, &aside))) {
        out.flow(hanging, style, prose).put(Style::Plain, " ");
    }
}

fn code(out: &mut Terminal, margin: &str, code: &Code) {
    for (sign, text) in &code.lines {
        let text = text.replace('\t', "  ");
        out.line(margin);
        match (sign, code.language) {
            (Some(sign), _) => {
                let style = if *sign == Sign::Same { Style::Dim } else { Style::Plain };
                out.put(Style::of_sign(*sign), &format!("{} ", sign.symbol())).put(style, &text)
            }
            (None, "text") => out.put(Style::Dim, "│ ").flow(&format!("{margin}│ "), Style::Plain, &text.into()),
            (None, _) if text.starts_with('-') => out.put(Style::Red, &text),
            (None, "diff") if !text.starts_with('+') => out.put(Style::Plain, &text),
            (None, _) => out.put(Style::Green, &text),
        };
    }
}

fn tree(out: &mut Terminal, margin: &str, branches: &[Branch]) {
    // For each level, whether its line goes on down to a later sibling.
    let mut continues = Vec::new();
    for (position, branch) in branches.iter().enumerate() {
        let later = &branches[position + 1..];
        let has_sibling = later.iter().find(|it| it.level <= branch.level).is_some_and(|it| it.level == branch.level);
        let has_children = later.first().is_some_and(|next| next.level > branch.level);
        continues.truncate(branch.level);
        continues.push(has_sibling);
        let is_too_deep = branch.level >= DEEPEST;
        let trunk = |&goes_on: &bool| if goes_on { "│  " } else { "   " };
        let above: String = continues.iter().take(branch.level.min(DEEPEST)).skip(1).map(trunk).collect();
        let (twig, beside) = match (branch.level, has_sibling || (is_too_deep && has_children)) {
            (0, _) => ("", ""),
            (_, false) => ("└─ ", "   "),
            (_, true) => ("├─ ", "│  "),
        };
        let inner = format!("{margin}{above}{beside}{}", if has_children && !is_too_deep { "│   " } else { "    " });
        line(out, &format!("{margin}{above}{twig}"), &inner, &branch.line);
        branch.notes.iter().for_each(|note| _ = out.line(&inner).flow(&inner, Style::Plain, note));
        code(out, &inner, &branch.diff);
    }
}
