//! Values as a saved plan packs them.

use rmpv::ValueRef;
use whyplan_model::{Path, Step, Value};

use super::{Damage, proto};
use crate::limits::DEEPEST_JSON;

pub fn decode(packed: &proto::Packed) -> Result<Value, Damage> {
    decode_like(packed, &Value::Null)
}

/// `stored` is an earlier value of the same object, from a state.
pub fn decode_like(packed: &proto::Packed, stored: &Value) -> Result<Value, Damage> {
    // rmpv counts each level twice.
    match rmpv::decode::read_value_ref_with_max_depth(&mut &packed.msgpack[..], 2 * DEEPEST_JSON) {
        Ok(read) => Ok(value(&read, Shape::Like(stored))),
        Err(rmpv::decode::Error::DepthLimitExceeded) => Err(Damage::TooDeep),
        Err(_) => Err(Damage::Value),
    }
}

fn value(read: &ValueRef, shape: Shape) -> Value {
    match read {
        ValueRef::Nil | ValueRef::Binary(_) => Value::Null,
        ValueRef::Boolean(truth) => Value::Bool(*truth),
        ValueRef::Integer(number) => Value::Number(number.to_string().into()),
        ValueRef::F32(number) => Value::Number(number.to_string().into()),
        ValueRef::F64(number) => Value::Number(number.to_string().into()),
        ValueRef::String(text) => {
            let text = String::from_utf8_lossy(text.as_bytes());
            let is_number = shape.is_number() && text.parse::<f64>().is_ok_and(f64::is_finite);
            if is_number { Value::Number(text.into()) } else { Value::String(text.into()) }
        }
        ValueRef::Array(items) => match &items[..] {
            // A dynamically typed value follows its type.
            [ValueRef::Binary(type_json), inner] => {
                value(inner, Shape::Type(&serde_json::from_slice(type_json).unwrap_or_default()))
            }
            _ => Value::List(items.iter().zip(0..).map(|(item, index)| value(item, shape.element(index))).collect()),
        },
        ValueRef::Map(members) => {
            let member = |(key, member): &(ValueRef, ValueRef)| match key {
                ValueRef::String(key) => key.as_str().map(|key| (key.into(), value(member, shape.member(key)))),
                _ => None,
            };
            Value::Map(members.iter().filter_map(member).collect())
        }
        // The payload may hold the known start of the string, which may be a secret.
        ValueRef::Ext(..) => Value::Unknown,
    }
}

/// What tells a string from a number that no float holds exactly, such as 0.1: both are packed as strings.
#[derive(Clone, Copy)]
enum Shape<'a> {
    /// Such as `"number"`, `["list", T]` or `["object", {"a": T}]`.
    Type(&'a serde_json::Value),
    Like(&'a Value),
}

impl Shape<'_> {
    fn is_number(self) -> bool {
        match self {
            Shape::Type(name) => name == "number",
            Shape::Like(stored) => matches!(stored.exposed(), Value::Number(_)),
        }
    }

    fn element(self, index: usize) -> Self {
        match self {
            Shape::Type(tuple) if tuple[0] == "tuple" => Shape::Type(&tuple[1][index]),
            Shape::Type(collection) => Shape::Type(&collection[1]),
            Shape::Like(stored) => match stored.exposed() {
                Value::List(items) => items.get(index).or(items.first()).map_or(self, Shape::Like),
                _ => Shape::Like(&Value::Null),
            },
        }
    }

    fn member(self, key: &str) -> Self {
        match self {
            Shape::Type(object) if object[0] == "object" => Shape::Type(&object[1][key]),
            Shape::Type(map) => Shape::Type(&map[1]),
            Shape::Like(stored) => Shape::Like(stored.exposed().attribute(key)),
        }
    }
}

/// A step that is a whole set element ends the path, since it has no position.
pub fn path(path: &proto::Path) -> Path {
    let step = |step: &proto::Step| match &step.attribute {
        Some(name) => Some(Step::Key(name.into())),
        None => match decode(step.key.as_ref()?).ok()? {
            Value::String(key) => Some(Step::Key(key)),
            Value::Number(digits) => digits.parse().ok().map(Step::Index),
            _ => None,
        },
    };
    path.steps.iter().map_while(step).collect()
}
