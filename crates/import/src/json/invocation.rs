//! An entry of `action_invocations`.

use whyplan_json::{Cursor, Malformed, Parsed};
use whyplan_model::{Action, Address, Instance, Trigger, Value};
use whyplan_secrets::{SecretsBuilder, sweep};

use super::fields::text;
use super::masks::decode_masked;

/// One instance for each entry. `raw` is empty if the plan has none.
pub fn read_all(raw: &str, secrets: &mut SecretsBuilder) -> Parsed<Vec<Instance>> {
    let mut invocations = Vec::new();
    if !raw.is_empty() {
        Cursor::new(raw).items(|cursor| read(cursor, secrets).map(|invocation| invocations.push(invocation)))?;
    }
    Ok(invocations)
}

fn read(cursor: &mut Cursor, secrets: &mut SecretsBuilder) -> Parsed<Instance> {
    let (mut address, mut trigger) = (None, Trigger::Command);
    let (mut values, mut unknown, mut sensitive) = ("", "", "");
    cursor.members(|cursor, key| {
        match key {
            "address" => address = Address::parse(&cursor.string()?),
            "config_values" => values = cursor.raw()?,
            "config_unknown" => unknown = cursor.raw()?,
            "config_sensitive" => sensitive = cursor.raw()?,
            "lifecycle_action_trigger" => {
                let json = cursor.value()?;
                if let Some(resource) = Address::parse(text(&json, "triggering_resource_address")) {
                    trigger = Trigger::on_event(text(&json, "action_trigger_event"), resource);
                }
            }
            _ => cursor.skip()?,
        }
        Ok(())
    })?;
    let mut invocation = Instance::new(address.ok_or(Malformed::Shape)?, Action::Invoke);
    let mut arguments = decode_masked(values, unknown, sensitive)?;
    sweep::sides(&invocation.address, &mut Value::Null, &mut arguments, secrets);
    (invocation.after, invocation.triggers) = (arguments.into(), vec![trigger]);
    Ok(invocation)
}
