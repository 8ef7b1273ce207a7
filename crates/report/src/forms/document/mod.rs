//! The report in words, apart from any medium. The text and the Markdown only render it, so they say the same.

mod details;
mod opening;
mod tree;
mod units;

use whyplan_model::Prose;
use whyplan_protocol::{Action, Sign, Tone};

use crate::Analysis;

/// One plan, or what is said of several together.
pub struct Chapter {
    /// What a reviewer must read.
    pub opening: Vec<Block>,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: Line,
    pub blocks: Vec<Block>,
    /// Worth its length only in a medium that can fold it away.
    pub is_appendix: bool,
}

pub enum Block {
    /// The verdict, and under it where the plan is from.
    Heading(Line, Line),
    Paragraph(Line),
    /// With a title, which may be empty.
    List(&'static str, Vec<Line>),
    Code(Code),
    Tree(Vec<Branch>),
    /// The first row holds the headings.
    Table(Vec<[Prose; 4]>),
}

/// Its parts stand in this order, with a space between them. Any may be empty.
#[derive(Clone, Default)]
pub struct Line {
    pub label: Option<Label>,
    pub strong: Prose,
    pub text: Prose,
    /// Of less weight, in brackets.
    pub aside: Prose,
}

#[derive(Clone)]
pub enum Label {
    Alert(Tone, &'static str),
    /// With its symbol.
    Action(Action, &'static str),
    Plain(String),
}

#[derive(Default)]
pub struct Code {
    /// For a diff, each line has a sign.
    pub lines: Vec<(Option<Sign>, String)>,
    pub language: &'static str,
}

/// Each stands before its children.
#[derive(Default)]
pub struct Branch {
    pub level: usize,
    pub line: Line,
    pub notes: Vec<Prose>,
    pub diff: Code,
}

impl Line {
    fn plain(text: impl Into<Prose>) -> Line {
        Line { text: text.into(), ..Line::default() }
    }

    fn strong(text: impl Into<Prose>) -> Line {
        Line { strong: text.into(), ..Line::default() }
    }

    fn labelled(label: Label, text: impl Into<Prose>) -> Line {
        Line { label: Some(label), ..Line::plain(text) }
    }
}

impl Label {
    fn of_tone(tone: Tone) -> Label {
        let word = match tone {
            Tone::Danger => "Danger:",
            Tone::Warning => "Warning:",
            Tone::Note => "Note:",
        };
        Label::Alert(tone, word)
    }
}

pub fn chapters(analysis: &Analysis) -> Vec<Chapter> {
    let is_alone = analysis.bundle().plans.len() == 1;
    let (first, plans) = if is_alone { (None, analysis.plans().collect()) } else { units::summary(analysis) };
    let chapter = |it: crate::Explained| {
        let overview = it.overview_without_plans();
        let warnings = if is_alone { &overview.warnings[..] } else { &[] };
        let (opening, untold) = opening::opening(it, &overview, warnings);
        Chapter { opening, sections: details::sections(it, &overview, untold) }
    };
    first.into_iter().chain(plans.into_iter().map(chapter)).collect()
}

/// `… and 3 more findings`
fn more(count: usize, noun: &str) -> Option<Line> {
    (count > 0).then(|| Line::plain(format!("… and {}", whyplan_model::counted(count, &format!("more {noun}")))))
}
