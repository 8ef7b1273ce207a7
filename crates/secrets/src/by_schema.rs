//! Marks what providers call sensitive. Saved plans and states often lack those marks.

use whyplan_model::{Address, LazyValue, Plan, Value};
use whyplan_providers::{Schema, Schemas};

use crate::SecretsBuilder;

pub fn mark_plan(plan: &mut Plan, schemas: &Schemas, secrets: &mut SecretsBuilder) {
    let mut mark_side = |address: &Address, side: &mut LazyValue| {
        for schema in schemas.of(address.kind()).filter(|schema| schema.holds_sensitive()) {
            let mut value = side.get().clone();
            mark(schema, &mut value);
            secrets.add_marked(&value);
            *side = value.into();
        }
    };
    for instance in &mut plan.instances {
        let sides = [&mut instance.before, &mut instance.after].into_iter().chain(&mut instance.last_read);
        sides.for_each(|side| mark_side(&instance.address, side));
    }
    for drift in &mut plan.drift {
        [&mut drift.before, &mut drift.after].into_iter().for_each(|side| mark_side(&drift.address, side));
    }
}

/// Marks inside a mark too, which tells the secret of a hidden block from its other members.
pub fn mark(schema: &Schema, value: &mut Value) {
    mark_members(schema, value);
    if schema.is_sensitive() && !value.is_unknown() && !is_empty(value) {
        value.mark_secret(&[]);
    }
}

fn mark_members(schema: &Schema, value: &mut Value) {
    match value.exposed_mut() {
        Value::List(items) => items.iter_mut().for_each(|item| mark_members(schema, item)),
        Value::Map(members) => {
            for (name, member) in members.iter_mut() {
                schema
                    .member(name)
                    .into_iter()
                    .filter(|inner| inner.holds_sensitive())
                    .for_each(|inner| mark(inner, member));
            }
        }
        _ => {}
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_blank() && !matches!(value, Value::Bool(_) | Value::Number(_))
}
