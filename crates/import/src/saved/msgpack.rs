//! Values as a saved plan packs them.

use rmpv::ValueRef;
use whyplan_model::{Path, Step, Value};

use super::{Damage, proto};
use crate::limits::DEEPEST_JSON;

pub fn decode(packed: &proto::Packed) -> Result<Value, Damage> {
    // rmpv counts each level twice.
    match rmpv::decode::read_value_ref_with_max_depth(&mut &packed.msgpack[..], 2 * DEEPEST_JSON) {
        Ok(read) => Ok(value(&read)),
        Err(rmpv::decode::Error::DepthLimitExceeded) => Err(Damage::TooDeep),
        Err(_) => Err(Damage::Value),
    }
}

fn value(read: &ValueRef) -> Value {
    match read {
        ValueRef::Nil | ValueRef::Binary(_) => Value::Null,
        ValueRef::Boolean(truth) => Value::Bool(*truth),
        ValueRef::Integer(number) => Value::Number(number.to_string().into()),
        ValueRef::F32(number) => Value::Number(number.to_string().into()),
        ValueRef::F64(number) => Value::Number(number.to_string().into()),
        ValueRef::String(text) => Value::String(String::from_utf8_lossy(text.as_bytes()).into()),
        ValueRef::Array(items) => match &items[..] {
            // A dynamically typed value follows its type.
            [ValueRef::Binary(_), inner] => value(inner),
            _ => Value::List(items.iter().map(value).collect()),
        },
        ValueRef::Map(members) => {
            let member = |(key, member): &(ValueRef, ValueRef)| match value(key) {
                Value::String(key) => Some((key, value(member))),
                _ => None,
            };
            Value::Map(members.iter().filter_map(member).collect())
        }
        // The payload may hold the known start of the string, which may be a secret.
        ValueRef::Ext(..) => Value::Unknown,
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
