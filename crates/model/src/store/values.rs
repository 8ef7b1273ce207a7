//! The types that cannot derive their form: values, addresses and spans.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Censor, Place, nested, with_censor};
use crate::{Address, DocumentId, Key, LazyValue, MASK, Mode, ModuleStep, Secret, Span, Str, Value};

/// A value that has been censored.
#[derive(Serialize, Deserialize)]
pub(super) enum Stored {
    Null,
    Bool(bool),
    Number(Str),
    String(Str),
    List(#[serde(deserialize_with = "nested")] Vec<Stored>),
    Map(#[serde(deserialize_with = "nested")] Vec<(Str, Stored)>),
    Unknown,
    Held(#[serde(deserialize_with = "nested")] Box<Stored>),
    Withheld(u8),
}

/// `places` are those of its strings, its numbers and its keys.
pub(super) fn stored(value: &Value, places: [Place; 3], censor: &mut dyn Censor) -> Stored {
    let [of_strings, of_numbers, of_keys] = places;
    let mut text = |place, text: &str| Str::from(censor.text(place, text));
    match value {
        Value::Null => Stored::Null,
        Value::Unknown => Stored::Unknown,
        // No text that a user wrote starts with a zero byte.
        Value::Bool(truth) if of_strings == Place::Secret => {
            Stored::String(text(Place::Secret, if *truth { "\0true" } else { "\0false" }))
        }
        Value::Bool(truth) => Stored::Bool(*truth),
        Value::Number(digits) => match text(of_numbers, digits) {
            digits if digits.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)) => {
                Stored::Number(digits)
            }
            stand_in => Stored::String(stand_in),
        },
        Value::String(string) => Stored::String(text(of_strings, string)),
        Value::List(items) => Stored::List(items.iter().map(|item| stored(item, places, censor)).collect()),
        Value::Map(map) => {
            let member = |(key, member): (&Str, _)| (censor.text(of_keys, key).into(), stored(member, places, censor));
            Stored::Map(map.iter().map(member).collect())
        }
        Value::Secret(Secret::Held(inner)) => {
            Stored::Held(Box::new(stored(inner, [Place::Secret, Place::Secret, Place::SecretKey], censor)))
        }
        Value::Secret(Secret::Withheld(side)) => Stored::Withheld(*side),
    }
}

fn restored(stored: Stored) -> Value {
    match stored {
        Stored::Null => Value::Null,
        Stored::Unknown => Value::Unknown,
        Stored::Bool(truth) => Value::Bool(truth),
        Stored::Number(digits) => Value::Number(digits),
        Stored::String(text) => Value::String(text),
        Stored::List(items) => Value::List(items.into_iter().map(restored).collect()),
        Stored::Map(members) => Value::Map(members.into_iter().map(|(key, member)| (key, restored(member))).collect()),
        Stored::Held(inner) => restored(*inner).into_secret(),
        Stored::Withheld(side) => Value::Secret(Secret::Withheld(side)),
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        with_censor(|censor| stored(self, [Place::Text, Place::Number, Place::Key], censor))?.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
        Stored::deserialize(from).map(restored)
    }
}

impl Serialize for LazyValue {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(out)
    }
}

impl<'de> Deserialize<'de> for LazyValue {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<LazyValue, D::Error> {
        Value::deserialize(from).map(LazyValue::from)
    }
}

#[derive(Serialize, Deserialize)]
struct Parts {
    module: Vec<ModuleStep>,
    mode: Mode,
    type_name: Str,
    name: Str,
    key: Option<Key>,
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let of_keys = if self.as_str().contains(MASK) { Place::Text } else { Place::InstanceKey };
        let key = |key: Option<&Key>, censor: &mut dyn Censor| match key {
            Some(Key::Name(name)) => Some(Key::Name(censor.text(of_keys, name).into())),
            other => other.cloned(),
        };
        let parts = with_censor(|censor| {
            let step = |step: &ModuleStep| ModuleStep {
                name: censor.text(Place::Name, &step.name).into(),
                key: key(step.key.as_ref(), censor),
            };
            Parts {
                module: self.module().iter().map(step).collect(),
                mode: self.mode(),
                type_name: censor.text(Place::Type, self.type_name()).into(),
                name: censor.text(Place::Name, self.name()).into(),
                key: key(self.key(), censor),
            }
        })?;
        parts.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Address, D::Error> {
        let Parts { module, mode, type_name, name, key } = Parts::deserialize(from)?;
        let address =
            crate::path::is_identifier(&type_name).then(|| Address::new(module, mode, &type_name, &name, key));
        address.ok_or_else(|| de::Error::custom("no type"))
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Span { document, start, end } = with_censor(|censor| censor.span(*self))?;
        (document, start, end).serialize(out)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Span, D::Error> {
        <(DocumentId, usize, usize)>::deserialize(from).map(|(document, start, end)| Span { document, start, end })
    }
}
