//! Small fields of decoded JSON.

use whyplan_model::{Key, Path, Step, Str, Value};

pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::List(items) => items,
        _ => &[],
    }
}

pub fn members(value: &Value) -> impl Iterator<Item = (&Str, &Value)> {
    let map = if let Value::Map(map) = value { Some(map) } else { None };
    map.into_iter().flat_map(|map| map.iter())
}

/// Empty if the member is absent.
pub fn text<'a>(object: &'a Value, name: &str) -> &'a str {
    object.attribute(name).as_str().unwrap_or_default()
}

pub fn flag(object: &Value, name: &str) -> bool {
    *object.attribute(name) == Value::Bool(true)
}

pub fn key(value: &Value) -> Option<Key> {
    match value {
        Value::Number(digits) => digits.parse().ok().map(Key::Index),
        Value::String(name) => Some(Key::Name(name.clone())),
        _ => None,
    }
}

/// A step that is a whole set element ends the path, since it has no position.
pub fn path(steps: &Value) -> Path {
    items(steps).iter().map_while(key).map(Step::from).collect()
}
