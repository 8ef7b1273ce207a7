//! `after_unknown` and the sensitivity masks: trees shaped like a value, with `true` at the places meant.

use whyplan_json::{Parsed, decode};
use whyplan_model::{Map, Value};

/// Most masks hold only the husks of containers, and need no decoding.
pub fn marks_any(mask: &str) -> bool {
    mask.contains("true")
}

/// Decodes a value with its two masks, each as raw JSON.
pub fn decode_masked(raw: &str, unknown: &str, sensitive: &str) -> Parsed<Value> {
    let mut value = decode(raw)?;
    if marks_any(unknown) {
        set_unknown(&mut value, &decode(unknown)?);
    }
    if marks_any(sensitive) {
        set_sensitive(&mut value, &decode(sensitive)?);
    }
    Ok(value)
}

fn holds_true(mask: &Value) -> bool {
    match mask {
        Value::Bool(truth) => *truth,
        Value::List(items) => items.iter().any(holds_true),
        Value::Map(map) => map.values().any(holds_true),
        _ => false,
    }
}

/// Unknown members are absent from the value, so they are added.
fn set_unknown(value: &mut Value, mask: &Value) {
    match mask {
        Value::Bool(true) => *value = Value::Unknown,
        Value::Map(masks) if holds_true(mask) => {
            if value.is_null() {
                *value = Value::Map(Map::default());
            }
            let Value::Map(map) = value else { return };
            map.add_absent(masks.iter().filter(|(_, mask)| holds_true(mask)).map(|(key, _)| key));
            for (key, mask) in masks.iter() {
                map.get_mut(key).into_iter().for_each(|member| set_unknown(member, mask));
            }
        }
        Value::List(masks) if holds_true(mask) => {
            if value.is_null() {
                *value = Value::List(Vec::new());
            }
            let Value::List(items) = value else { return };
            items.resize(items.len().max(masks.len()), Value::Null);
            items.iter_mut().zip(masks).for_each(|(item, mask)| set_unknown(item, mask));
        }
        _ => {}
    }
}

fn set_sensitive(value: &mut Value, mask: &Value) {
    match (&mut *value, mask) {
        (_, Value::Bool(true)) => value.mark_secret(&[]),
        (Value::Map(map), Value::Map(masks)) => {
            for (key, mask) in masks.iter() {
                map.get_mut(key).into_iter().for_each(|member| set_sensitive(member, mask));
            }
        }
        (Value::List(items), Value::List(masks)) => {
            items.iter_mut().zip(masks).for_each(|(item, mask)| set_sensitive(item, mask));
        }
        _ => {}
    }
}
