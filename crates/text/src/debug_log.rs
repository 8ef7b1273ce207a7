//! The lines of `TF_LOG` that tell what was applied, what failed, and what a provider rewrote.

use whyplan_model::{Action, Remark, Replacement, Tool};

use crate::address::{is_typical, take_address};
use crate::diff::take_string;
use crate::errors::{Failure, Location, Mismatch};
use crate::landmark::Landmark;
use crate::paste::Line;
use crate::progress::Progress;
use crate::scan::Event;

const LEVELS: [&str; 5] = ["[TRACE]", "[DEBUG]", "[INFO]", "[WARN]", "[ERROR]"];

/// Bytes of a time stamp, and of whatever a CI system puts before it.
const LONGEST_STAMP: usize = 80;

const ACTIONS: [(&str, Action); 5] = [
    ("Create", Action::Create),
    ("Update", Action::Update),
    ("Delete", Action::Delete),
    ("DeleteThenCreate", Action::Replace(Replacement::DestroyFirst)),
    ("CreateThenDelete", Action::Replace(Replacement::CreateFirst)),
];

/// What follows the time and the level, if a trimmed line has both.
pub fn message(text: &str) -> Option<&str> {
    let start = text.bytes().take(LONGEST_STAMP).position(|byte| byte == b'[')?;
    let (stamp, rest) = text.split_at(start);
    let message = LEVELS.iter().find_map(|level| rest.strip_prefix(level))?;
    (stamp.is_empty() || stamp.contains(':') && stamp.starts_with(|first: char| first.is_ascii_digit()))
        .then(|| message.trim_start())
}

/// Reads the entry that starts at the first line, and says how many lines it takes.
pub fn read(lines: &[Line]) -> Option<(Vec<Event>, usize)> {
    let first = lines.first()?;
    // Where the log is mixed with Terraform's output, the time and level may have been taken for a prefix.
    let stamped = message(first.trimmed());
    if stamped.is_none() && !first.logged && version(first.trimmed()).is_some() {
        return None;
    }
    let text = stamped.unwrap_or(first.trimmed());
    let is_sequel = |line: &&Line| ["- .", "The following problems"].iter().any(|it| line.trimmed().starts_with(it));
    let sequel = lines[1..].iter().take_while(|line| is_tolerance(text) && is_sequel(line));
    let sequel: Vec<_> = sequel.map(Line::trimmed).collect();
    let events = events(text, &sequel);
    (stamped.is_some() || !events.is_empty()).then_some((events, 1 + sequel.len()))
}

/// What a message says, with the lines that follow it.
pub fn events(text: &str, sequel: &[&str]) -> Vec<Event> {
    if is_tolerance(text) {
        return rewrites(text, sequel).unwrap_or_default();
    }
    version(text).or_else(|| step(text)).or_else(|| failure(text)).into_iter().collect()
}

fn is_tolerance(text: &str) -> bool {
    text.starts_with("Provider \"") && text.contains("but we are tolerating it")
}

fn version(text: &str) -> Option<Event> {
    let (tool, rest) = text.split_once(" version: ").filter(|(tool, _)| ["Terraform", "OpenTofu"].contains(tool))?;
    let version = rest.split(' ').next().filter(|it| it.starts_with(|first: char| first.is_ascii_digit()))?;
    let tool = Tool { is_opentofu: tool == "OpenTofu", version: Some(version.into()) };
    Some(Event::Landmark(Landmark::Version(tool)))
}

/// Reads `a.b: applying the planned Delete change`.
fn step(text: &str) -> Option<Event> {
    let (address, name) = text.strip_suffix(" change")?.split_once(": applying the planned ")?;
    let (address, _) = take_address(address).filter(|(address, rest)| is_typical(address) && rest.is_empty())?;
    let &(_, action) = ACTIONS.iter().find(|(known, _)| *known == name)?;
    Some(Event::Progress(Progress { address, action, done: false, id: None, is_legacy: false }))
}

/// Reads `vertex "a.b (destroy)" error: message`.
fn failure(text: &str) -> Option<Event> {
    let (vertex, rest) = take_string(text.strip_prefix("vertex ")?)?;
    let summary = rest.strip_prefix(" error: ")?.to_owned();
    let address = take_address(&vertex).map(|(address, _)| address).filter(is_typical);
    let failure = Failure::new(summary, String::new(), Location::of(address));
    Some(Event::Failure(Failure { is_destroy: vertex.ends_with("(destroy)"), is_logged: true, ..failure }))
}

/// A value that was left to the provider is not rewritten, whatever it becomes.
fn rewrites(text: &str, problems: &[&str]) -> Option<Vec<Event>> {
    let (address, rest) = take_address(text.split_once("produced an unexpected new value for ")?.1)?;
    let mismatches = problems.iter().filter_map(|line| Mismatch::parse(line.trim().strip_prefix("- ")?));
    let given = mismatches.filter(|it| !it.planned.is_blank() && !it.planned.is_unknown());
    let remark = |Mismatch { path, planned, actual }| {
        Event::Remark(address.clone(), Box::new(Remark::Rewritten { path, planned, actual }))
    };
    rest.starts_with(',').then(|| given.map(remark).collect())
}
