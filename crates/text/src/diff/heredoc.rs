//! Strings of several lines, whose lines carry markers of their own and can resemble anything.

use whyplan_model::Value;

use super::entry::{Sign, Slot, Tail};
use super::{Header, Opener};
use crate::landmark::Landmark;
use crate::paste::{Line, next_filled};

/// Terraform prints no attribute to the left of this column, so a paste that does has lost its indentation.
pub const LEAST_COLUMN: usize = 6;

pub struct Heredoc {
    pub before: Value,
    pub after: Value,
    /// What follows the closing tag; none if the paste lacks that.
    pub tail: Option<Tail>,
    pub lines: usize,
}

/// Reads the lines after `<<-TAG`. Only a string that changes has markers inside.
pub fn read(lines: &[Line], tag: &str, slot: &Slot, has_markers: bool) -> Heredoc {
    let is_indented = slot.column >= LEAST_COLUMN;
    let outside = |line: &Line| !is_indented || line.indent() < slot.column + 2;
    let closing = |line: &Line| {
        let rest = line.trimmed().strip_prefix(tag)?;
        (rest.is_empty() || rest.starts_with([',', ' '])).then(|| Tail::parse(rest))?
    };
    let stops = |(position, line): &(usize, &Line)| {
        outside(line) && (closing(line).is_some() || resumes_plan(&lines[*position..]))
    };
    let end = lines.iter().enumerate().find(stops).map_or(lines.len(), |(position, _)| position);
    let tail = lines.get(end).and_then(closing);
    let (mut before, mut after) = (String::new(), String::new());
    for line in &lines[..end] {
        let (sign, text) =
            if is_indented { indented(line, slot.column, has_markers) } else { flush(line, has_markers) };
        for (side, absent) in [(&mut before, Sign::Add), (&mut after, Sign::Remove)] {
            if sign != absent {
                side.extend([text.0, text.1, "\n"]);
            }
        }
    }
    let lines = end + usize::from(tail.is_some());
    Heredoc { before: before.as_str().into(), after: after.as_str().into(), tail, lines }
}

/// Whether the plan goes on here, so that the end of the string must have been cut.
fn resumes_plan(lines: &[Line]) -> bool {
    let Some(first) = lines.first().filter(|line| !line.is_blank()) else { return false };
    let opens = |line: &Line| Opener::parse(line.trimmed()).is_some() || line.trimmed().starts_with("# (");
    first.is_fence()
        || matches!(Landmark::parse(first.trimmed()), Some(Landmark::Summary(..) | Landmark::Heading { .. }))
        || Header::parse(first.trimmed()).is_some() && next_filled(lines, 1).is_some_and(|next| opens(&lines[next]))
}

/// The text starts four columns right of the attribute's name, and a marker two. The text comes in two parts,
/// since a comment that moves markers to the margin also moves the dashes of YAML lists there.
fn indented<'a>(line: &Line<'a>, column: usize, has_markers: bool) -> (Sign, (&'a str, &'a str)) {
    let (indent, margin) = (line.indent(), column + 4);
    let from_margin = |start: usize| line.text.get(start.min(margin)..).unwrap_or_default();
    let Some((sign, rest)) = marker(line).filter(|_| indent < margin) else {
        return (Sign::None, ("", from_margin(indent)));
    };
    let start = line.text.len() - rest.trim_start().len();
    match sign {
        Sign::Remove if !has_markers && indent < column => (Sign::None, ("- ", rest.trim_start())),
        _ => (if has_markers { sign } else { Sign::None }, ("", from_margin(start))),
    }
}

fn flush<'a>(line: &Line<'a>, has_markers: bool) -> (Sign, (&'a str, &'a str)) {
    let (sign, text) = marker(line).filter(|_| has_markers).unwrap_or((Sign::None, line.text));
    (sign, ("", text.trim()))
}

fn marker<'a>(line: &Line<'a>) -> Option<(Sign, &'a str)> {
    let text = line.text.trim_start();
    let signs = [('+', Sign::Add), ('-', Sign::Remove), ('~', Sign::Change), ('!', Sign::Change)];
    let (sign, rest) = signs.iter().find_map(|(mark, sign)| Some((*sign, text.strip_prefix(*mark)?)))?;
    (rest.is_empty() || rest.starts_with(' ')).then_some((sign, rest))
}
