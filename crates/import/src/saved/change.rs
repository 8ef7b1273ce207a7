//! One change of a saved plan, joined with what the states know of its object.

use bytes::Bytes;
use prost::Message;
use whyplan_model::{
    Action, Address, Instance, Key, Mode, ModuleStep, OutputChange, Reason, Replacement, Trigger, Value,
};
use whyplan_secrets::SecretsBuilder;

use super::{Damage, msgpack, proto};
use crate::sweep;

/// The object of a change in the two states.
#[derive(Clone, Copy, Default)]
pub struct Stored<'a> {
    pub refreshed: Option<&'a Instance>,
    pub previous: Option<&'a Instance>,
}

pub fn address(change: &proto::ResourceChange) -> Option<Address> {
    if !change.address.is_empty() {
        return Address::parse(&change.address);
    }
    let index = change.index.and_then(|index| index.try_into().ok()).map(Key::Index);
    let key = change.key.as_ref().map(|name| Key::Name(name.into())).or(index);
    let mode = if change.is_data { Mode::Data } else { Mode::Managed };
    let (module, _) = ModuleStep::parse_path(&change.module);
    (!change.name.is_empty()).then(|| Address::new(module, mode, &change.type_name, &change.name, key))
}

/// Without its values, which [`add_values`] reads.
pub fn instance(change: &proto::ResourceChange, is_opentofu: bool) -> Result<Instance, Damage> {
    let mut instance = Instance::new(address(change).ok_or(Damage::Address)?, action(&change.change, is_opentofu));
    instance.deposed = (!change.deposed.is_empty()).then(|| change.deposed.as_str().into());
    instance.reason = reason(change.reason, is_opentofu);
    instance.replace_paths = change.replace_paths.iter().map(msgpack::path).collect();
    instance.previous_address = Address::parse(&change.previous_address).filter(|old| *old != instance.address);
    instance.importing = change.change.importing.as_ref().map(|importing| importing.id.as_str().into());
    instance.create_before_destroy = instance.action == Action::Replace(Replacement::CreateFirst);
    Ok(instance)
}

pub fn add_values(
    instance: &mut Instance,
    change: &proto::Change,
    stored: Stored,
    secrets: &mut SecretsBuilder,
) -> Result<(), Damage> {
    let is_marked = !change.before_sensitive.is_empty() || !change.after_sensitive.is_empty();
    if let Some(refreshed) = stored.refreshed.filter(|_| !instance.is_changing() && !is_marked) {
        // Most instances are unchanged, and the state's copy is decoded only if asked for.
        (instance.before, instance.after) = (refreshed.before.clone(), refreshed.before.clone());
        return Ok(());
    }
    let like = stored.refreshed.map_or(&Value::Null, |refreshed| refreshed.before.get());
    let [mut before, mut after] = sides(change, instance.action, like)?;
    sweep::sides(&instance.address, &mut before, &mut after, secrets);
    (instance.before, instance.after) = (before.into(), after.into());
    for object in [stored.refreshed, stored.previous].into_iter().flatten() {
        sweep::adopt_marks(instance, object.before.get(), secrets);
    }
    Ok(())
}

pub fn invocation(encoded: &Bytes, secrets: &mut SecretsBuilder) -> Result<Instance, Damage> {
    let saved = proto::Invocation::decode(encoded.clone()).map_err(|_| Damage::Changes)?;
    let address = |text: &str| Address::parse(text).ok_or(Damage::Address);
    let mut action = Instance::new(address(&saved.address)?, Action::Invoke);
    action.triggers.push(match saved.trigger {
        None => Trigger::Command,
        Some(by) if by.event % 2 == 1 => Trigger::Before(address(&by.resource)?),
        Some(by) => Trigger::After(address(&by.resource)?),
    });
    let mut arguments = saved.arguments.as_ref().map(msgpack::decode).transpose()?.unwrap_or_default();
    saved.sensitive.iter().for_each(|path| arguments.mark_secret(&msgpack::path(path)));
    sweep::sides(&action.address, &mut Value::Null, &mut arguments, secrets);
    action.after = arguments.into();
    Ok(action)
}

pub fn output(output: &proto::OutputChange) -> Result<OutputChange, Damage> {
    let action = action(&output.change, false);
    let [before, after] = sides(&output.change, action, &Value::Null)?
        .map(|side| if output.sensitive { side.into_secret() } else { side });
    Ok(OutputChange { name: output.name.as_str().into(), action, before, after })
}

/// Before and after, each with the marks of both: a replacement's after side lacks those of the schema.
fn sides(change: &proto::Change, action: Action, like: &Value) -> Result<[Value; 2], Damage> {
    let decode = |packed| msgpack::decode_like(packed, like);
    let mut sides = match (&change.values[..], action) {
        ([before, after, ..], _) => [decode(before)?, decode(after)?],
        ([after], Action::Create) => [Value::Null, decode(after)?],
        ([both], Action::NoOp) => decode(both).map(|both| [both.clone(), both])?,
        ([before], _) => [decode(before)?, Value::Null],
        ([], _) => Default::default(),
    };
    for path in change.before_sensitive.iter().chain(&change.after_sensitive).map(msgpack::path) {
        sides.iter_mut().for_each(|side| side.mark_secret(&path));
    }
    Ok(sides)
}

fn action(change: &proto::Change, is_opentofu: bool) -> Action {
    match (change.action, is_opentofu) {
        // Opening an ephemeral resource changes nothing.
        (0, _) | (9, true) => Action::NoOp,
        (1, _) => Action::Create,
        (2, _) => Action::Read,
        (3, _) => Action::Update,
        (5, _) => Action::Delete,
        (6, _) => Action::Replace(Replacement::DestroyFirst),
        (7, _) => Action::Replace(Replacement::CreateFirst),
        (8, _) => Action::Forget,
        (9, false) | (10, true) => Action::Replace(Replacement::ForgetOld),
        _ => Action::Unrecognised,
    }
}

fn reason(number: i32, is_opentofu: bool) -> Option<Reason> {
    Some(match number {
        1 => Reason::Tainted,
        2 => Reason::Requested,
        3 => Reason::CannotUpdate,
        4 => Reason::NoResourceConfig,
        5 => Reason::WrongRepetition,
        6 => Reason::CountIndex,
        7 => Reason::EachKey,
        8 => Reason::NoModule,
        9 => Reason::Triggered,
        10 => Reason::ConfigUnknown,
        11 => Reason::DependencyPending,
        12 => Reason::NoMoveTarget,
        13 => Reason::CheckNested,
        14 if is_opentofu => Reason::Disabled,
        15 | 16 if is_opentofu => Reason::DestroyFalse,
        _ => return None,
    })
}
