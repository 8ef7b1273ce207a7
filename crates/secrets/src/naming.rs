//! What is secret by its name or its place, though the input does not mark it.

use whyplan_model::{Address, Key, Map, Str, Value};

use crate::names::{Sense, describes, is_secret_under, name_means_secret, sense};

/// Attributes that hold a secret under a name that does not say so, by a part of their type's name.
/// They are a guess for the providers that no table knows, and add what a schema leaves unmarked.
const BY_TYPE: &[(&str, &[&str])] = &[
    ("password", &["result", "bcrypt_hash"]),
    ("sensitive", &["content", "content_base64"]),
    ("secret", &["value", "data", "binary_data", "data_json", "payload", "text", "encrypted_value"]),
    ("token", &["value"]),
    ("api_key", &["value", "key", "key_string"]),
];

/// Every spelling of the value that a `random_*` resource generates.
const GENERATED: &[&str] = &["result", "id", "hex", "dec", "b64", "b64_std", "b64_url"];

/// Members that hold the name in a pair such as `{name = "DB_PASSWORD", value = "x"}`, in lower case.
const PAIR_NAMES: [&str; 5] = ["name", "key", "parameterkey", "parameter_name", "optionname"];
const PAIR_VALUES: [&str; 3] = ["value", "parametervalue", "parameter_value"];

pub fn secret_attributes(type_name: &str) -> impl Iterator<Item = &'static str> {
    BY_TYPE.iter().filter(|(part, _)| type_name.contains(part)).flat_map(|(_, names)| names.iter().copied())
}

/// Those of its type, and what it generates if it is named for a secret, as `random_string.db_password` is.
pub fn secret_attributes_at(address: &Address) -> impl Iterator<Item = &'static str> {
    let is_named = || {
        let key = if let Some(Key::Name(key)) = address.key() { Some(key.as_str()) } else { None };
        name_means_secret(address.name()) || key.is_some_and(name_means_secret)
    };
    let type_name = address.type_name();
    // The provider marks these itself, and their `id` is a constant.
    let is_unmarked = type_name.starts_with("random_") && !matches!(type_name, "random_password" | "random_bytes");
    secret_attributes(type_name).chain(if is_unmarked && is_named() { GENERATED } else { &[] }.iter().copied())
}

/// Marks what is secret by name in `value`, which itself goes by `name`.
pub fn mark(name: &str, value: &mut Value) {
    mark_below(name, sense_of(name, value), value);
}

fn sense_of(name: &str, value: &Value) -> Sense {
    if matches!(value, Value::Null | Value::Bool(_) | Value::Unknown) { Sense::Plain } else { sense(name) }
}

fn mark_below(name: &str, named: Sense, value: &mut Value) {
    match value {
        Value::String(text) | Value::Number(text) if is_secret_under(name, named, text) => value.mark_secret(&[]),
        Value::List(items) => {
            // In a list of arguments, a flag names the next item.
            let mut flagged = Sense::Plain;
            for item in items {
                let flag = item.as_str().filter(|text| text.starts_with('-'));
                let own = if flag.is_some() { named } else { named.max(flagged) };
                flagged = flag.filter(|flag| !flag.contains('=')).map_or(Sense::Plain, sense);
                match item {
                    // A block named `secret` holds settings; at most its `value` is one.
                    Value::Map(block) => {
                        mark_members(name, block, |member| if member == "value" { named } else { Sense::Plain })
                    }
                    _ => mark_below(name, own, item),
                }
            }
        }
        Value::Map(map) => {
            let inherited = if named == Sense::Secret { named } else { Sense::Plain };
            mark_members(name, map, |member| {
                if inherited == Sense::Plain || describes(member) { Sense::Plain } else { inherited }
            });
        }
        _ => {}
    }
}

fn mark_members(owner: &str, map: &mut Map, inherited: impl Fn(&str) -> Sense) {
    let is_among = |names: &[&str], member: &str| names.iter().any(|name| name.eq_ignore_ascii_case(member));
    let has_value = map.iter().any(|(member, _)| is_among(&PAIR_VALUES, member));
    let is_pair_name = |(member, _): &(&Str, _)| has_value && is_among(&PAIR_NAMES, member);
    let paired =
        map.iter().filter(is_pair_name).filter_map(|(_, name)| name.as_str()).map(sense).max().unwrap_or(Sense::Plain);
    let is_manifest = map.get("kind").and_then(Value::as_str) == Some("Secret");
    // In `secret_key_ref { secret = "db" }` the secret is elsewhere.
    let is_pointer = |member: &str| {
        member == "secret" && (owner.starts_with("secret") || owner.ends_with("_ref") || owner.ends_with("Ref"))
    };
    for (name, member) in map.iter_mut() {
        if is_manifest && matches!(name.as_str(), "data" | "stringData") && !member.is_blank() {
            if let Value::Map(entries) = member {
                entries
                    .iter_mut()
                    .filter(|(_, entry)| !entry.is_unknown())
                    .for_each(|(_, entry)| entry.mark_secret(&[]));
            }
            continue;
        }
        let own = sense_of(name, member).min(if is_pointer(name) { Sense::Maybe } else { Sense::Secret });
        let by_pair = if is_among(&PAIR_VALUES, name) { paired } else { Sense::Plain };
        mark_below(name, own.max(by_pair).max(inherited(name)), member);
    }
}
