//! Where an error starts and ends: in a box, in paragraphs, or as one of 0.11's bullets.

use whyplan_model::Address;

use super::Failure;
use crate::address::{is_typical, take_address};
use crate::diff::{Header, Opener};
use crate::landmark::Landmark;
use crate::paste::{Line, next_filled};
use crate::progress::Progress;

/// Lines of one error that are read.
const LONGEST: usize = 400;

/// Terraform's own summaries are titles with a paragraph under them. A provider's message is all in the summary.
const LONGEST_TITLE: usize = 64;

/// How details start that people quote without their `Error:` line, and that line.
const KNOWN_DETAILS: [(&str, &str); 2] = [
    ("When expanding the plan for ", "Provider produced inconsistent final plan"),
    ("When applying changes to ", "Provider produced inconsistent result after apply"),
];

/// Reads the error that starts at the first line, and says how many lines it takes.
pub fn read(lines: &[Line]) -> Option<(Failure, usize)> {
    let first = lines.first()?;
    let text = unboxed(first).trim().trim_start_matches('`');
    let lines = &lines[..lines.len().min(LONGEST)];
    if let Some((_, summary)) = KNOWN_DETAILS.iter().find(|(start, _)| text.starts_with(start)) {
        let used = paragraph_end(lines, 0);
        return Some((Failure::new((*summary).to_owned(), joined(&lines[..used]), None), used));
    }
    if text.starts_with("Error: ") || text.starts_with("Error:\t") {
        return titled(lines);
    }
    bullet(lines)
}

fn is_boxed(line: &Line) -> bool {
    line.trimmed().starts_with(['│', '|'])
}

fn unboxed<'a>(line: &Line<'a>) -> &'a str {
    line.text.trim_start().strip_prefix(['│', '|']).unwrap_or(line.text)
}

fn is_gap(line: &Line) -> bool {
    unboxed(line).trim().is_empty()
}

fn starts_something_else(line: &Line) -> bool {
    let text = unboxed(line).trim();
    line.is_fence()
        || ["Error: ", "Warning: ", "╵", "╷", "* ", "• ", "##", "</"].iter().any(|start| text.starts_with(start))
        || Header::parse(text).is_some()
        || Opener::parse(text).is_some()
        || Landmark::parse(text).is_some()
        || Progress::parse(text).is_some()
}

/// The end of the paragraph that starts at `start`. A location is a paragraph of its own, even with no gap.
fn paragraph_end(lines: &[Line], start: usize) -> usize {
    let in_location = is_location(&lines[start]);
    let ends = |line: &Line| {
        let is_foreign =
            is_boxed(line) != is_boxed(&lines[start]) && !in_location || line.logged != lines[start].logged;
        is_gap(line) || is_foreign || starts_something_else(line) || !in_location && is_location(line)
    };
    lines[start + 1..].iter().position(ends).map_or(lines.len(), |length| start + 1 + length)
}

fn is_location(line: &Line) -> bool {
    let text = unboxed(line).trim();
    with_address(text).is_some() || text.starts_with("on ") && text.contains(" line ") && text.ends_with(':')
}

/// Reads `with a.b,`
fn with_address(text: &str) -> Option<Address> {
    take_address(text.strip_prefix("with ")?).filter(|(_, rest)| *rest == ",").map(|(address, _)| address)
}

/// Reads `on main.tf line 3, in resource "a" "b":` or `3: resource "a" "b" {`.
fn enclosing_block(text: &str) -> Option<Address> {
    let opener = match text.split_once(", in ") {
        Some((_, block)) => format!("{} {{", block.strip_suffix(':')?),
        None => text.split_once(": ")?.1.to_owned(),
    };
    Opener::parse(&opener).map(|opener| opener.address)
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| unboxed(line).trim()).collect::<Vec<_>>().join(" ")
}

fn titled(lines: &[Line]) -> Option<(Failure, usize)> {
    let mut used = paragraph_end(lines, 0);
    let summary = joined(&lines[..used]).trim_matches('`').strip_prefix("Error:")?.trim().to_owned();
    if is_wrapper(&summary) {
        return None;
    }
    let in_box = is_boxed(&lines[0]);
    let (mut details, mut address, mut block) = (Vec::new(), None, None);
    while let Some(start) = (used..lines.len()).find(|&position| !is_gap(&lines[position])) {
        let line = &lines[start];
        if starts_something_else(line) || in_box && !is_boxed(line) {
            break;
        }
        let end = paragraph_end(lines, start);
        if is_location(line) {
            let texts = lines[start..end].iter().map(|line| unboxed(line).trim());
            address = address.or_else(|| texts.clone().find_map(with_address));
            block = block.or_else(|| texts.clone().find_map(enclosing_block));
        } else {
            let paragraph = joined(&lines[start..end]);
            let is_title = summary.len() <= LONGEST_TITLE && !summary.contains(':');
            let follows_title = details.is_empty() && is_title && !paragraph.ends_with([':', '?']);
            if !(in_box || follows_title || paragraph.starts_with("This is a bug in ")) {
                break;
            }
            details.push(paragraph);
        }
        used = end;
    }
    let mut failure = Failure::new(summary, details.join("\n\n"), address);
    if failure.addresses.is_empty() {
        (failure.is_local, failure.addresses) = (block.is_some(), block.into_iter().collect());
    }
    Some((failure, used))
}

/// Whether a summary only announces other errors, or reports that a program failed.
fn is_wrapper(summary: &str) -> bool {
    let phrases = ["error(s) occurred", "errors occurred", "error occurred", "exit code", "exit status", "exited with"];
    let is_short = summary.len() <= LONGEST_TITLE;
    summary.is_empty()
        || summary.starts_with("Error applying plan")
        || is_short && phrases.iter().any(|phrase| summary.contains(phrase))
}

/// Reads `* a.b: message`. An outer bullet that only counts errors has the module, which the inner one lacks.
fn bullet(lines: &[Line]) -> Option<(Failure, usize)> {
    let (mut address, mut message) = bullet_parts(&lines[0])?;
    let mut start = 0;
    while is_wrapper(message) {
        start = next_filled(lines, start + 1)?;
        let (inner, inner_message) = bullet_parts(&lines[start])?;
        let in_module = |outer: &Address, inner: &Address| {
            let module = if inner.module().is_empty() { outer.module() } else { inner.module() };
            Address::new(module.to_vec(), inner.mode(), inner.type_name(), inner.name(), inner.key().cloned())
        };
        address = address.as_ref().zip(inner.as_ref()).map(|(outer, inner)| in_module(outer, inner)).or(inner);
        message = inner_message;
    }
    let used = paragraph_end(lines, start);
    let summary = [message, &joined(&lines[start + 1..used])].join(" ");
    Some((Failure::new(summary.trim_end().to_owned(), String::new(), address), used))
}

fn bullet_parts<'a>(line: &Line<'a>) -> Option<(Option<Address>, &'a str)> {
    let text = line.trimmed().strip_prefix(['*', '•'])?.trim_start();
    if text.starts_with("Cycle: ") {
        return Some((None, text));
    }
    let (address, rest) = take_address(text).filter(|(address, _)| is_typical(address))?;
    let rest = rest.strip_prefix(" (").and_then(|note| note.split_once(')')).map_or(rest, |(_, rest)| rest);
    Some((Some(address), rest.strip_prefix(": ")?.trim_start()))
}
