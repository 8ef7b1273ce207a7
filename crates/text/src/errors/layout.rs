//! Where an error starts and ends: in a box, in paragraphs, or as one of 0.11's bullets.

use whyplan_model::Address;

use super::{Failure, Location, starts_location};
use crate::address::{is_typical, take_address};
use crate::debug_log;
use crate::diff::{Header, Opener};
use crate::landmark::Landmark;
use crate::paste::{Line, next_filled};
use crate::progress::Progress;

/// Lines of one error that are read.
const LONGEST: usize = 400;

/// Lines before its location that an error without its first word may have.
const LONGEST_CLIPPED: usize = 8;

/// Lines between a summary and its location, where no frame says that they are one error.
const LONGEST_MESSAGE: usize = 16;

/// Bytes of a log's prefix that are too few to be learnt as one.
const LONGEST_SCRAP: usize = 8;

/// Terraform's own summaries are titles with a paragraph under them. A provider's message is all in the summary.
const LONGEST_TITLE: usize = 64;

/// How details start that people quote without their `Error:` line, and that line.
const KNOWN_DETAILS: [(&str, &str); 9] = [
    ("When expanding the plan for ", "Provider produced inconsistent final plan"),
    ("When applying changes to ", "Provider produced inconsistent result after apply"),
    ("After the apply operation, the provider still", "Provider returned invalid result object after apply"),
    ("The \"count\" value depends on", "Invalid count argument"),
    ("The \"for_each\" value depends on", "Invalid for_each argument"),
    ("The \"for_each\" set includes values", "Invalid for_each argument"),
    ("The \"for_each\" map includes keys", "Invalid for_each argument"),
    ("Call to function \"", "Error in function call"),
    ("To work with ", "Provider configuration not present"),
];

/// How the further paragraphs of Terraform's own errors start. Outside a box, nothing else tells them from prose.
const SEQUELS: [&str; 3] =
    ["This is a bug in ", "When working with unknown values", "Alternatively, you could use the"];

/// Reads the error that starts at the first line, and says how many lines it takes.
pub fn read(lines: &[Line]) -> Option<(Failure, usize)> {
    let text = unboxed(lines.first()?).trim().trim_start_matches('`');
    let lines = &lines[..lines.len().min(LONGEST)];
    if let Some(title) = title_of(text) {
        let used = paragraph_end(lines, 0);
        let failure = Failure::new(title.to_owned(), joined(&lines[..used]), Location::default());
        return failure.stands_alone().then_some((failure, used));
    }
    if text.starts_with("Error: ") || text.starts_with("Error:\t") {
        let used = paragraph_end(lines, 0);
        let summary = joined(&lines[..used]).trim_matches('`').strip_prefix("Error:")?.trim().to_owned();
        if announces_errors(&summary) {
            return announced(summary, lines, used);
        }
        let (mut failure, used) = under_summary(summary, lines, used);
        failure.is_framed |= lines.iter().take(2).any(|line| line.trimmed().starts_with('│'));
        let is_own = has_frame(lines) || failure.stands_alone();
        return (!failure.summary.is_empty() && (is_own || !is_exit_notice(&failure.summary)))
            .then_some((failure, used));
    }
    bullet(lines).or_else(|| {
        // `Error creating …`, as people quote a provider's message.
        let used = paragraph_end(lines, 0);
        let failure = text.starts_with("Error ").then(|| bare(joined(&lines[..used])))?;
        failure.is_of_provider().then_some((failure, used))
    })
}

/// Reads a bullet that names no resource, where a list of errors is under way.
pub fn read_listed(lines: &[Line]) -> Option<(Failure, usize)> {
    let lines = &lines[..lines.len().min(LONGEST)];
    let message = lines.first()?.trimmed().strip_prefix("* ").filter(|message| !announces_errors(message))?;
    let used = paragraph_end(lines, 0);
    let summary = [message, &joined(&lines[1..used])].join(" ");
    Some((Failure { is_framed: true, ..bare(summary.trim_end().to_owned()) }, used))
}

/// `2 error(s) occurred:`
pub fn starts_list(line: &Line) -> bool {
    line.trimmed().ends_with("error(s) occurred:")
}

fn bare(summary: String) -> Failure {
    Failure::new(summary, String::new(), Location::default())
}

/// For the first line of a copy, which may have lost any number of characters, and `Error:` among them.
pub fn read_clipped(lines: &[Line]) -> Option<(Failure, usize)> {
    let lines = &lines[..lines.len().min(LONGEST)];
    let used =
        if is_location(lines.first()?) { 0 } else { paragraph_end(&lines[..lines.len().min(LONGEST_CLIPPED + 1)], 0) };
    let rest = joined(&lines[..used]);
    let after_word = ["rror: ", "ror: ", "or: ", "r: "].iter().find_map(|end| rest.strip_prefix(end));
    let after_scrap = rest.split_once("Error: ").filter(|(scrap, _)| scrap.len() <= LONGEST_SCRAP);
    let after_word = after_word.or(after_scrap.map(|(_, summary)| summary));
    let next = lines[used..].iter().find(|line| !is_gap(line));
    let is_vouched = next.is_some_and(|line| is_location(line) || title_of(unboxed(line).trim()).is_some());
    let is_cycle = after_word.unwrap_or(&rest).starts_with("Cycle: ");
    let is_warning = ["arning", "ning: ", "eprecat"].iter().any(|word| rest.contains(word));
    let is_sentence = rest.ends_with(':') || rest.ends_with(['.', '?', '!']) && !rest.contains(": ");
    if used > LONGEST_CLIPPED || is_warning || !is_cycle && (!is_vouched || is_sentence) {
        return None;
    }
    let summary = match after_word {
        Some(summary) => summary.to_owned(),
        None if is_cycle || rest.is_empty() => rest,
        None => format!("…{rest}"),
    };
    let (mut failure, used) = under_summary(summary, lines, used);
    if let Some(title) = title_of(&failure.detail) {
        failure.summary = title.to_owned();
    }
    (!failure.summary.is_empty() && failure.stands_alone()).then_some((failure, used))
}

fn title_of(detail: &str) -> Option<&'static str> {
    KNOWN_DETAILS
        .iter()
        .find(|(start, _)| detail.starts_with(start) || detail == start.trim_end())
        .map(|(_, title)| *title)
}

fn is_boxed(line: &Line) -> bool {
    line.trimmed().starts_with(['│', '|'])
}

/// Whether the error at the first line has a frame, which a copy that starts at its first word loses on that line.
fn has_frame(lines: &[Line]) -> bool {
    lines.iter().take(2).any(is_boxed)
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
        || debug_log::message(text).is_some()
}

/// The end of the paragraph that starts at `start`. A location is a paragraph of its own, even with no gap.
fn paragraph_end(lines: &[Line], start: usize) -> usize {
    let in_location = is_location(&lines[start]);
    let in_box = if start == 0 { has_frame(lines) } else { is_boxed(&lines[start]) };
    let ends = |line: &Line| {
        let is_foreign = is_boxed(line) != in_box && !in_location || line.logged != lines[start].logged && !in_box;
        let starts_own = if in_location { title_of(unboxed(line).trim()).is_some() } else { is_location(line) };
        is_gap(line) || is_foreign || starts_something_else(line) || starts_own
    };
    lines[start + 1..].iter().position(ends).map_or(lines.len(), |length| start + 1 + length)
}

fn is_location(line: &Line) -> bool {
    starts_location(unboxed(line).trim())
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| unboxed(line).trim()).collect::<Vec<_>>().join(" ")
}

/// Terraform prints a location after the whole of a message, which may have paragraphs and bullets of its own.
fn own_location(lines: &[Line], from: usize) -> Option<usize> {
    let is_message = |line: &Line| {
        !starts_something_else(line) || unboxed(line).trim().starts_with("* ") && Bullet::parse(line).is_none()
    };
    let mut message = lines[from..].iter().take(LONGEST_MESSAGE).take_while(|line| is_message(line));
    message.position(is_location).map(|length| from + length)
}

/// Reads the paragraphs that follow a summary of `used` lines.
fn under_summary(summary: String, lines: &[Line], mut used: usize) -> (Failure, usize) {
    let in_box = has_frame(lines);
    let (mut details, mut location) = (Vec::new(), Location::default());
    // Where the frame kept its end, all before that is one error, whatever its lines start with.
    let is_closed = in_box && lines[1..].iter().find(|line| !is_boxed(line)).is_some_and(|line| line.trimmed() == "╵");
    let is_entry = |line: &Line| line.logged != lines[0].logged || debug_log::message(line.trimmed()).is_some();
    let own_location = own_location(lines, used);
    while let Some(mut start) = (used..lines.len()).find(|&position| !is_gap(&lines[position])) {
        // Entries of `TF_LOG` may fall between an error and its place.
        let resumed = (start..lines.len()).find(|&at| !is_gap(&lines[at]) && !is_entry(&lines[at]));
        start = resumed.filter(|&at| location.site.is_none() && is_location(&lines[at])).unwrap_or(start);
        let line = &lines[start];
        let is_inner = Some(start) <= own_location || is_closed && is_boxed(line) && location.site.is_none();
        if !is_inner && (starts_something_else(line) || in_box && !is_boxed(line)) {
            break;
        }
        let end = paragraph_end(lines, start);
        if is_location(line) {
            let texts = lines[start..end].iter().map(|line| if in_box { unboxed(line) } else { line.text });
            texts.for_each(|text| location.add(text.trim()));
        } else {
            let paragraph = joined(&lines[start..end]);
            let is_title = summary.len() <= LONGEST_TITLE && !summary.contains(':') || summary == "Cycle:";
            let follows_title =
                details.is_empty() && (is_title && !paragraph.ends_with([':', '?']) || title_of(&paragraph).is_some());
            if !(in_box || is_inner || follows_title || SEQUELS.iter().any(|start| paragraph.starts_with(start))) {
                break;
            }
            details.push(paragraph);
        }
        used = end;
    }
    (Failure::new(summary, details.join("\n\n"), location), used)
}

/// `2 errors occurred:`, which a list of them follows.
fn announces_errors(summary: &str) -> bool {
    let endings = ["error(s) occurred", "errors occurred", "error occurred", "Error applying plan"];
    summary.is_empty() || endings.iter().any(|ending| summary.trim_end_matches(':').ends_with(ending))
}

/// A provider's own list of messages is one error. A list that names resources is read bullet by bullet.
fn announced(mut summary: String, lines: &[Line], mut used: usize) -> Option<(Failure, usize)> {
    while let Some(start) = (used..lines.len()).find(|&position| !is_gap(&lines[position])) {
        let text = unboxed(&lines[start]).trim();
        if Bullet::parse(&lines[start]).is_some() {
            return None;
        } else if !text.starts_with("* ") && !announces_errors(text) {
            break;
        }
        used = paragraph_end(lines, start);
        summary = [summary.as_str(), &joined(&lines[start..used])].join(" ");
    }
    (!summary.is_empty()).then(|| under_summary(summary, lines, used))
}

/// What a CI system says of a step's status, which `-detailed-exitcode` sets for a good plan too.
fn is_exit_notice(summary: &str) -> bool {
    summary.len() <= LONGEST_TITLE && ["exit code", "exit status", "exited with"].iter().any(|it| summary.contains(it))
}

/// `* a.b (destroy): message`
struct Bullet<'a> {
    address: Option<Address>,
    is_destroy: bool,
    message: &'a str,
}

/// An outer bullet that only counts errors has the module and the step, which the inner one lacks.
fn bullet(lines: &[Line]) -> Option<(Failure, usize)> {
    let Bullet { mut address, mut is_destroy, mut message } = Bullet::parse(&lines[0])?;
    let mut start = 0;
    while announces_errors(message) {
        start = next_filled(lines, start + 1)?;
        let inner = Bullet::parse(&lines[start])?;
        let in_module = |outer: &Address, inner: &Address| {
            let module = if inner.module().is_empty() { outer.module() } else { inner.module() };
            Address::new(module.to_vec(), inner.mode(), inner.type_name(), inner.name(), inner.key().cloned())
        };
        let whole = address.as_ref().zip(inner.address.as_ref()).map(|(outer, inner)| in_module(outer, inner));
        (address, is_destroy, message) = (whole.or(inner.address), is_destroy || inner.is_destroy, inner.message);
    }
    let used = paragraph_end(lines, start);
    let summary = [message, &joined(&lines[start + 1..used])].join(" ");
    let failure = Failure::new(summary.trim_end().to_owned(), String::new(), Location::of(address));
    Some((Failure { is_destroy, ..failure }, used))
}

impl<'a> Bullet<'a> {
    fn parse(line: &Line<'a>) -> Option<Bullet<'a>> {
        // A copy may lack the bullet, which Markdown takes for its own.
        let text = line.trimmed().trim_start_matches("- ");
        let bare = || text.split_once(": ").filter(|it| it.1.contains("Error ")).map(|_| text);
        let text = line.trimmed().strip_prefix(['*', '•']).or_else(bare)?.trim_start();
        if text.starts_with("Cycle: ") {
            return Some(Bullet { address: None, is_destroy: false, message: text });
        }
        let (address, rest) = take_address(text).filter(|(address, _)| is_typical(address))?;
        let (note, rest) = rest.strip_prefix(" (").and_then(|note| note.split_once(')')).unwrap_or(("", rest));
        let message = rest.strip_prefix(": ")?.trim_start();
        Some(Bullet { address: Some(address), is_destroy: note == "destroy", message })
    }
}
