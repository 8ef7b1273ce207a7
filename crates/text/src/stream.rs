//! The lines of `plan -json` and `apply -json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use whyplan_model::{
    Action, Address, Counts, Instance, OutputChange, PlanMode, Reason, Replacement, Site, Tool, Trigger, Value,
};

use super::debug_log;
use super::diff::{Block, Kind};
use super::errors::{self, Failure, Location};
use super::landmark::{Landmark, Section};
use super::progress::Progress;
use super::scan::Event;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    #[serde(rename = "@message")]
    text: String,
    #[serde(rename = "type")]
    kind: String,
    terraform: Option<String>,
    tofu: Option<String>,
    change: Option<Change>,
    invocation: Option<Invocation>,
    changes: Option<Summary>,
    outputs: BTreeMap<String, Output>,
    diagnostic: Option<Diagnostic>,
}

#[derive(Deserialize)]
struct Change {
    resource: Resource,
    previous_resource: Option<Resource>,
    action: String,
    reason: Option<String>,
    importing: Option<Importing>,
}

#[derive(Deserialize)]
struct Invocation {
    action_addr: Resource,
    lifecycle_trigger: Option<LifecycleTrigger>,
}

#[derive(Deserialize)]
struct LifecycleTrigger {
    triggering_resource: Resource,
    triggering_event: String,
}

#[derive(Deserialize)]
struct Resource {
    addr: String,
}

#[derive(Deserialize)]
struct Importing {
    id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    add: usize,
    change: usize,
    remove: usize,
    action_invocation: usize,
    operation: String,
}

#[derive(Deserialize)]
struct Output {
    action: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Diagnostic {
    severity: String,
    summary: String,
    detail: String,
    address: Option<String>,
    range: Option<Range>,
    snippet: Option<Snippet>,
}

#[derive(Deserialize)]
struct Range {
    filename: String,
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    line: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Snippet {
    context: Option<String>,
    code: String,
    values: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    traversal: String,
    statement: String,
}

/// Whether a trimmed line starts with a message. A tool that passes them on may have reordered the keys.
pub fn starts_message(text: &str) -> bool {
    text.starts_with("{\"") && text.contains("\"@message\"")
}

/// What the messages on a line say.
pub fn events(text: &str) -> Vec<Event> {
    let messages = serde_json::Deserializer::from_str(text).into_iter::<Message>();
    messages.map_while(Result::ok).flat_map(Message::into_events).collect()
}

impl Message {
    fn into_events(self) -> Vec<Event> {
        let event = match self.kind.as_str() {
            "version" => {
                let (is_opentofu, version) = (self.tofu.is_some(), self.tofu.or(self.terraform));
                let heading = Landmark::Heading { section: Section::Drift, is_opentofu, errored: false };
                let version = Landmark::Version(Tool { is_opentofu, version: version.map(Into::into) });
                return vec![Event::Landmark(version), Event::Landmark(heading), Event::Streamed];
            }
            "change_summary" => return self.changes.map(|summary| summary.events(&self.text)).unwrap_or_default(),
            "planned_change" => self.change.and_then(|change| change.into_block(Kind::Streamed)),
            "planned_action_invocation" => self.invocation.and_then(Invocation::into_block),
            "resource_drift" => self.change.and_then(|change| change.into_block(Kind::Drift)),
            "outputs" => Some(Event::Outputs(self.outputs.into_iter().filter_map(output).collect())),
            "diagnostic" => self.diagnostic.and_then(Diagnostic::into_event),
            // `TF_LOG=json` has no types.
            "" if let [first, sequel @ ..] = &self.text.lines().collect::<Vec<_>>()[..] => {
                return [debug_log::events(first, sequel), Vec::from_iter(Progress::parse(first).map(Event::Progress))]
                    .into_iter()
                    .flatten()
                    .collect();
            }
            _ => Progress::parse(&self.text).map(Event::Progress),
        };
        event.into_iter().collect()
    }
}

impl Summary {
    fn events(&self, text: &str) -> Vec<Event> {
        let counts = Counts { add: self.add, change: self.change, destroy: self.remove };
        let summary = Landmark::Summary(counts, self.action_invocation);
        let landmarks = match self.operation.as_str() {
            _ if text.contains(" complete!") => vec![Landmark::Applied(counts)],
            "destroy" => vec![summary, Landmark::Mode(PlanMode::Destroy)],
            _ => vec![summary],
        };
        landmarks.into_iter().map(Event::Landmark).collect()
    }
}

impl Change {
    fn into_block(self, kind: Kind) -> Option<Event> {
        let mut instance = Instance::new(Address::parse(&self.resource.addr)?, action(&self.action));
        instance.previous_address = self.previous_resource.and_then(|previous| Address::parse(&previous.addr));
        instance.reason = self.reason.as_deref().and_then(Reason::from_name);
        instance.tainted = instance.reason == Some(Reason::Tainted);
        instance.importing = self.importing.map(|importing| importing.id.unwrap_or_default().into());
        Some(Event::Block(Box::new(Block::without_values(instance, kind))))
    }
}

impl Invocation {
    fn into_block(self) -> Option<Event> {
        let mut action = Instance::new(Address::parse(&self.action_addr.addr)?, Action::Invoke);
        action.triggers.push(match self.lifecycle_trigger {
            Some(by) => Trigger::on_event(&by.triggering_event, Address::parse(&by.triggering_resource.addr)?),
            None => Trigger::Command,
        });
        Some(Event::Block(Box::new(Block::without_values(action, Kind::Invocation))))
    }
}

impl Diagnostic {
    fn into_event(self) -> Option<Event> {
        if self.severity != "error" {
            return Landmark::parse(&format!("Warning: {}", self.summary)).map(Event::Landmark);
        }
        let Snippet { context, code, values } = self.snippet.unwrap_or_default();
        let block = errors::block_name(&context.unwrap_or_default());
        let location = Location {
            address: self.address.as_deref().and_then(Address::parse),
            site: self.range.map(|range| Site { file: range.filename, line: range.start.line, block }),
            code: code.lines().next().unwrap_or_default().trim().to_owned(),
            notes: values.into_iter().map(|note| format!("{} {}", note.traversal, note.statement)).collect(),
        };
        Some(Event::Failure(Failure::new(self.summary, self.detail, location)))
    }
}

fn output((name, output): (String, Output)) -> Option<OutputChange> {
    let action = output.action.as_deref().map(action).filter(|action| *action != Action::NoOp)?;
    Some(OutputChange { name: name.into(), action, before: Value::Null, after: Value::Null })
}

fn action(name: &str) -> Action {
    match name {
        // Opening an ephemeral resource changes nothing.
        "noop" | "move" | "import" | "open" => Action::NoOp,
        "create" => Action::Create,
        "read" => Action::Read,
        "update" => Action::Update,
        "replace" => Action::Replace(Replacement::OrderUnknown),
        "delete" => Action::Delete,
        "remove" | "forget" => Action::Forget,
        _ => Action::Unrecognised,
    }
}
