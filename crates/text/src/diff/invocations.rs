//! The actions that a change invokes, which follow its block.

use whyplan_model::{Action, Instance, Mode, Value};

use super::{Opener, body};
use crate::paste::{Line, next_filled};

#[derive(Debug)]
pub struct Invocations {
    pub is_before: bool,
    /// Their addresses lack the module, which is that of the change, and the key, which the text does not give.
    pub actions: Vec<Instance>,
}

impl Invocations {
    /// Reads the list that starts at the first line, and says how many lines it takes.
    pub fn read(lines: &[Line]) -> Option<(Invocations, usize)> {
        let moment =
            lines.first()?.trimmed().trim_start_matches(['#', '\\', ' ']).strip_prefix("Actions to be invoked ")?;
        let (mut actions, mut used) = (Vec::new(), 1);
        while let Some(next) = next_filled(lines, used)
            && let Some(opener) = Opener::parse(lines[next].trimmed()).filter(|it| it.address.mode() == Mode::Action)
        {
            let mut action = Instance::new(opener.address, Action::Invoke);
            used = next + 1;
            if !opener.is_closed {
                let body = body::read(&lines[used..]);
                used += body.lines;
                action.after = arguments(&body.after).into();
            }
            actions.push(action);
        }
        Some((Invocations { is_before: moment.starts_with("before"), actions }, used))
    }
}

/// What the `config` block of an action holds.
pub fn arguments(body: &Value) -> Value {
    match body.attribute("config") {
        Value::List(blocks) => blocks.first().cloned().unwrap_or_default(),
        block => block.clone(),
    }
}
