//! The JSON forms: plans, and states raw and shown.

mod carried;
mod change;
mod configuration;
mod dependencies;
mod faults;
mod fields;
mod flat;
mod invocation;
mod masks;
mod naming;
mod old_state;
mod outline;
mod plan;
mod raw_state;
mod search;
mod shown_state;

use bytes::Bytes;
use whyplan_json::{Cursor, Parsed, decode};
use whyplan_model::store::Carried;
use whyplan_model::{Action, Form, Instance, LazyValue, OutputChange, Plan, Value};
use whyplan_secrets::SecretsBuilder;

use self::fields::{flag, members};
use self::outline::{Kind, Outline};
pub use self::search::search;
use crate::progress::Progress;
use crate::sweep;

/// The instances of a state that is all of `bytes`.
pub fn state_instances(bytes: &Bytes, secrets: &mut SecretsBuilder) -> Option<Vec<Instance>> {
    let mut outline = Outline::default();
    outline.read(&mut Cursor::new(str::from_utf8(bytes).ok()?), &mut Progress::new(&mut |_| {})).ok()?;
    Some(state(&outline, Some(outline.kind()?), &Source(bytes), secrets).ok()?.instances)
}

fn read(outline: &Outline, source: &Source, secrets: &mut SecretsBuilder, progress: &mut Progress) -> Parsed<Plan> {
    let plan = match outline.kind() {
        Some(Kind::Plan) => plan::read(outline, source, secrets, progress)?,
        kind => Plan { form: Form::State, ..state(outline, kind, source, secrets)? },
    };
    let timestamp = outline.value("timestamp")?.as_str().map(Into::into);
    let mut plan = Plan { tool: Some(outline.tool()?), timestamp, ..plan };
    carried::restore(outline.raw(Carried::MEMBER), &mut plan)?;
    Ok(plan)
}

fn state(outline: &Outline, kind: Option<Kind>, source: &Source, secrets: &mut SecretsBuilder) -> Parsed<Plan> {
    let (instances, outputs) = match kind {
        Some(Kind::OldState) => return Ok(old_state::read(&outline.value("modules")?, secrets)),
        Some(Kind::RawState) => {
            (raw_state::instances(outline.raw("resources"), source, secrets)?, outline.raw("outputs"))
        }
        _ => (outline.state.instances(source, secrets)?, outline.state.outputs),
    };
    Ok(Plan { instances, outputs: state_outputs(&decode(outputs)?, secrets), ..Plan::default() })
}

/// Every form of state has `{name: {value, sensitive}}`.
fn state_outputs(outputs: &Value, secrets: &mut SecretsBuilder) -> Vec<OutputChange> {
    let output = |(name, json): (&whyplan_model::Str, &Value)| {
        let mut value = json.attribute("value").clone();
        sweep::named(name, flag(json, "sensitive"), &mut value, secrets);
        OutputChange { name: name.clone(), action: Action::NoOp, before: value.clone(), after: value }
    };
    members(outputs).map(output).collect()
}

/// The file that raw JSON is borrowed from.
struct Source<'a>(&'a Bytes);

impl Source<'_> {
    /// Shares the file's memory until the value is asked for. It is then decoded, and passed through `finish`.
    fn lazy(&self, raw: &str, finish: fn(Value) -> Value) -> LazyValue {
        let bytes = self.0.slice_ref(raw.as_bytes());
        LazyValue::new(move || {
            str::from_utf8(&bytes).ok().and_then(|raw| decode(raw).ok()).map(finish).unwrap_or_default()
        })
    }
}
