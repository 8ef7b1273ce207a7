//! Goes through the lines once, and says what each run of them is.

use std::ops::Range;

use whyplan_model::{Address, OutputChange, PlanMode, Remark};

use super::debug_log;
use super::diff::{self, Block, Fragment, Invocations};
use super::errors::{self, Failure};
use super::excerpt::Snippet;
use super::landmark::Landmark;
use super::paste::{Channel, Line, extent};
use super::progress::Progress;
use super::stream;

#[derive(Debug)]
pub enum Event {
    Landmark(Landmark),
    Block(Box<Block>),
    Fragment(Fragment),
    Invocations(Invocations),
    Outputs(Vec<OutputChange>),
    Progress(Progress),
    Failure(Failure),
    /// From a log, on an instance that the plan need not list.
    Remark(Address, Box<Remark>),
    Source(Snippet),
    /// The plan comes as a stream of JSON.
    Streamed,
    /// A shell's echo of the command that makes the next plan.
    Command {
        mode: PlanMode,
        targeted: bool,
    },
    /// A line that somebody wrote, or that is not understood.
    Words,
}

/// An event, and where it is.
pub struct Found<'a> {
    pub event: Event,
    pub range: Range<usize>,
    pub lines: &'a [Line<'a>],
}

pub fn scan<'a>(channel: &'a Channel<'a>, take: &mut impl FnMut(Found<'a>)) {
    let mut lines = &channel.lines[..];
    // Whether a copy may start here, and so in the middle of a line.
    let mut is_opening = true;
    let mut is_in_list = false;
    while let Some(first) = lines.first() {
        let (mut events, mut used) =
            if first.is_blank() { (Vec::new(), 1) } else { read(first, lines, channel.unit.is_none(), is_opening) };
        if let (true, [Event::Words]) = (is_in_list, &events[..])
            && let Some((failure, length)) = errors::read_listed(lines)
        {
            (events, used) = (vec![Event::Failure(failure)], length);
        }
        if !first.is_blank() {
            is_in_list = errors::starts_list(first) || is_in_list && matches!(events[..], [Event::Failure(_)]);
            is_opening = first.is_fence() || matches!(events[..], [Event::Words]) && is_introduction(first);
        }
        let (own, rest) = lines.split_at(used.clamp(1, lines.len()));
        events.into_iter().for_each(|event| take(Found { event, range: extent(own), lines: own }));
        lines = rest;
    }
}

fn is_introduction(line: &Line) -> bool {
    !line.logged && line.trimmed().ends_with(':')
}

/// HCL is not looked for in a unit's log, whose lines may lie far apart.
fn read(first: &Line, lines: &[Line], may_hold_hcl: bool, is_opening: bool) -> (Vec<Event>, usize) {
    let text = first.trimmed();
    if stream::starts_message(text) {
        return (stream::events(text), 1);
    }
    if let Some(read) = debug_log::read(lines) {
        return read;
    }
    let (event, used) = match Landmark::parse(text) {
        Some(Landmark::Outputs) => {
            let (outputs, used) = diff::read_outputs(&lines[1..]);
            (Event::Outputs(outputs), 1 + used)
        }
        Some(landmark) => (Event::Landmark(landmark), 1),
        None => Progress::parse(text)
            .map(|progress| (Event::Progress(progress), 1))
            .or_else(|| diff::read_block(lines).map(|(block, used)| (Event::Block(Box::new(block)), used)))
            .or_else(|| Invocations::read(lines).map(|(actions, used)| (Event::Invocations(actions), used)))
            .or_else(|| Fragment::read(lines).map(|(fragment, used)| (Event::Fragment(fragment), used)))
            .or_else(|| errors::read(lines).map(|(failure, used)| (Event::Failure(failure), used)))
            .or_else(|| {
                may_hold_hcl.then(|| Snippet::read(lines))?.map(|(snippet, used)| (Event::Source(snippet), used))
            })
            .or_else(|| {
                let (failure, used) = (is_opening && !first.is_fence()).then(|| errors::read_clipped(lines))??;
                Some((Event::Failure(failure), used))
            })
            .unwrap_or_else(|| (command(first).unwrap_or(Event::Words), 1)),
    };
    (vec![event], used)
}

/// Reads `$ terraform plan -destroy`. Without a prompt or a log's prefix it could be somebody's advice.
fn command(line: &Line) -> Option<Event> {
    let prompted = line.trimmed().split_once("$ ").map(|(_, command)| command).or(line.trimmed().strip_prefix("+ "));
    let mut words = prompted.or(line.logged.then(|| line.trimmed()))?.split_whitespace();
    words.next().filter(|program| ["terraform", "tofu", "terragrunt"].contains(program))?;
    let has = |wanted: &[&str]| words.clone().any(|word| wanted.contains(&word.split('=').next().unwrap_or(word)));
    let mode = match () {
        () if has(&["destroy", "-destroy"]) => PlanMode::Destroy,
        () if has(&["-refresh-only"]) => PlanMode::RefreshOnly,
        () => PlanMode::Normal,
    };
    has(&["plan", "apply", "destroy"]).then(|| Event::Command { mode, targeted: has(&["-target", "-exclude"]) })
}
