//! The blocks of a plan: what happens to one instance, and to each of its attributes.

mod body;
mod entry;
pub mod flat;
mod header;
mod heredoc;
mod invocations;
mod token;
mod tree;

use rustc_hash::FxHashSet;
use whyplan_model::{Action, Address, Instance, Mode, OutputChange, Path, Reason, Replacement, Value};

pub use entry::is_elision;
pub use header::{Header, Opener};
pub use invocations::Invocations;
pub use token::take_string;

use super::paste::{Line, next_filled};
use body::Body;

/// Lines of a block in which it must show itself to be from a plan, and not HCL.
const LINES_TO_TELL: usize = 64;

/// One instance in a plan, or in the notes on drift before it.
#[derive(Clone, Debug)]
pub struct Block {
    pub instance: Instance,
    pub kind: Kind,
    /// Lines are missing from it.
    pub is_cut: bool,
    /// False for a `#` line alone, as in a summary.
    pub has_values: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Change,
    /// A change with no `#` line, so its address lacks the module and the key.
    Headless,
    /// `- a.b`: a deletion in 0.11, or else an item in somebody's list.
    Bullet,
    /// Any other change in 0.11.
    Flat,
    Streamed,
    Drift,
    Deferred,
    /// An action that runs.
    Invocation,
}

impl Block {
    pub fn without_values(instance: Instance, kind: Kind) -> Block {
        Block { instance, kind, is_cut: false, has_values: false }
    }
}

/// Reads the block that starts at the first line, and says how many lines it takes.
pub fn read_block(lines: &[Line]) -> Option<(Block, usize)> {
    let first = lines.first()?.trimmed();
    match Header::parse(first) {
        Some(header) => under_header(header, lines),
        None => Opener::parse(first).map_or_else(|| flat::read(lines), |opener| headless(&opener, lines)),
    }
}

fn under_header(mut header: Header, lines: &[Line]) -> Option<(Block, usize)> {
    let mut used = 1;
    while let Some(next) = next_filled(lines, used).filter(|&next| header.add_note(lines[next].trimmed())) {
        used = next + 1;
    }
    let Header { mut instance, kind, has_hash, .. } = header;
    let next = next_filled(lines, used);
    match next.zip(next.and_then(|next| Opener::parse(lines[next].trimmed()))) {
        Some((next, opener)) if opener.address.type_name() == instance.address.type_name() => {
            if instance.action == Action::Replace(Replacement::OrderUnknown) {
                instance.action = opener.action.filter(|action| action.is_replace()).unwrap_or(instance.action);
            }
            used = next + 1;
            if opener.is_closed {
                return Some((Block::without_values(instance, kind), used));
            }
        }
        None if body::starts_with_change(&lines[used..]) => {}
        _ => {
            return (has_hash || used > 1)
                .then(|| (Block { is_cut: true, ..Block::without_values(instance, kind) }, used));
        }
    }
    let body = body::read(&lines[used..]);
    used += body.lines;
    Some((filled(instance, kind, body), used))
}

/// A block with no `#` line is told from HCL, and from a diff of HCL, by what only a plan holds.
fn headless(opener: &Opener, lines: &[Line]) -> Option<(Block, usize)> {
    if opener.address.mode() == Mode::Action {
        return None;
    }
    let inside = lines.get(1..).filter(|_| !opener.is_closed).unwrap_or_default();
    let start = body::read(&inside[..inside.len().min(LINES_TO_TELL)]);
    let could_be_hcl = matches!(opener.action, None | Some(Action::Create | Action::Delete));
    if could_be_hcl && !start.is_surely_plan && (opener.action.is_none() || start.has_expressions) {
        return None;
    }
    let body = body::read(inside);
    // A copy that starts in mid-line leaves `+` of `-/+`, and `-` of `+/-`.
    let marked = opener.action.map(|action| match action {
        Action::Create if body.alters || body.removes || !body.forcing.is_empty() => {
            Action::Replace(Replacement::DestroyFirst)
        }
        Action::Delete if body.alters || body.adds || !body.forcing.is_empty() => {
            Action::Replace(Replacement::CreateFirst)
        }
        action => action,
    });
    let marked = if body.is_surely_plan && opener.address.mode() == Mode::Managed { marked } else { opener.action };
    let action = marked.unwrap_or(match opener.address.mode() {
        Mode::Managed if !body.forcing.is_empty() => Action::Replace(Replacement::OrderUnknown),
        Mode::Managed if body.after.is_blank() => Action::Delete,
        Mode::Managed if body.before.is_blank() => Action::Create,
        Mode::Managed => Action::Update,
        Mode::Data | Mode::Ephemeral => Action::Read,
        Mode::Action => Action::Invoke,
    });
    let used = 1 + body.lines;
    Some((filled(Instance::new(opener.address.clone(), action), Kind::Headless, body), used))
}

fn filled(instance: Instance, kind: Kind, body: Body) -> Block {
    let has_values = !body.before.is_blank() || !body.after.is_blank();
    let instance = with_values(Instance { remarks: body.remarks, ..instance }, body.before, body.after, body.forcing);
    Block { instance, kind, is_cut: body.is_cut, has_values }
}

fn with_values(mut instance: Instance, before: Value, after: Value, forcing: Vec<Path>) -> Instance {
    let (before, after) = match instance.action {
        Action::Create => (Value::Null, after),
        Action::Invoke => (Value::Null, invocations::arguments(&after)),
        Action::Read if before.is_blank() => (Value::Null, after),
        Action::Delete | Action::Forget => (before, Value::Null),
        _ => (before, after),
    };
    (instance.before, instance.after) = (before.into(), after.into());
    if instance.action.is_replace() {
        instance.reason = instance.reason.or((!forcing.is_empty()).then_some(Reason::CannotUpdate));
        instance.replace_paths = forcing.into_iter().collect();
    }
    instance
}

/// The changed attributes of a block whose first lines were left out.
#[derive(Debug)]
pub struct Fragment(Body);

impl Fragment {
    /// Reads the attributes that start at the first line, and says how many lines they take.
    pub fn read(lines: &[Line]) -> Option<(Fragment, usize)> {
        let body = body::starts_with_sure_change(lines).then(|| body::read(lines))?;
        let used = body.lines;
        Some((Fragment(body), used))
    }

    /// The attributes that get a new value. One that only turns unknown need not be in the configuration.
    pub fn edited(&self) -> Vec<&str> {
        let (Value::Map(before), Value::Map(after)) = (&self.0.before, &self.0.after) else { return Vec::new() };
        let forcing: FxHashSet<&str> = self.0.forcing.iter().filter_map(Path::top).collect();
        let is_edited = |name: &str, old: &Value, new: &Value| {
            forcing.contains(name) || old != new && !new.is_unknown() && !new.is_blank()
        };
        before
            .join(after)
            .filter(|(name, old, new)| is_edited(name, old, new))
            .map(|(name, ..)| name.as_str())
            .collect()
    }

    pub fn forces(&self) -> bool {
        !self.0.forcing.is_empty()
    }

    pub fn into_block(self, address: Address) -> Block {
        let action =
            if self.0.forcing.is_empty() { Action::Update } else { Action::Replace(Replacement::OrderUnknown) };
        filled(Instance::new(address, action), Kind::Headless, self.0)
    }
}

/// Reads the lines after `Changes to Outputs:`, and says how many it takes.
pub fn read_outputs(lines: &[Line]) -> (Vec<OutputChange>, usize) {
    let body = body::read_outputs(lines);
    let (Value::Map(before), Value::Map(after)) = (&body.before, &body.after) else { return (Vec::new(), body.lines) };
    let outputs = before.join(after).map(|(name, before, after)| {
        let action = match (before, after) {
            (Value::Null, _) => Action::Create,
            (_, Value::Null) => Action::Delete,
            _ => Action::Update,
        };
        OutputChange { name: name.clone(), action, before: before.clone(), after: after.clone() }
    });
    (outputs.collect(), body.lines)
}
