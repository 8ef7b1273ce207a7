//! What is secret by its name or its place, though the input does not mark it.

use whyplan_model::{Address, Key, Map, Value};

use crate::name_means_secret;

/// Attributes that providers mark as sensitive under a name that does not say so, by a part of their type's name.
/// Saved plans and states often lack the provider's marks.
const BY_TYPE: &[(&str, &[&str])] = &[
    ("password", &["result", "bcrypt_hash"]),
    ("random_bytes", &["base64", "hex"]),
    ("sensitive", &["content", "content_base64"]),
    ("secret", &["value", "data", "binary_data", "data_json", "payload", "text", "encrypted_value"]),
    ("token", &["value"]),
    ("api_key", &["value", "key", "key_string"]),
    ("ssm_parameter", &["value", "values"]),
    ("automation_certificate", &["base64"]),
    ("api_management_named_value", &["value"]),
    ("azurerm_", &["primary_key", "secondary_key", "primary_sql_key", "secondary_sql_key"]),
];

/// Every spelling of the value that a `random_*` resource generates.
const GENERATED: &[&str] = &["result", "id", "hex", "dec", "b64", "b64_std", "b64_url"];

/// Starts of a value that names a secret kept elsewhere.
const POINTERS: [&str; 5] = ["arn:", "projects/", "/subscriptions/", "@Microsoft.KeyVault(", "{{resolve:"];

/// Last words of a member that describes a secret, in a map of secrets.
const DESCRIPTIONS: [&str; 9] = ["id", "name", "arn", "type", "version", "path", "ref", "uri", "enabled"];

/// Members that hold the name in a pair such as `{name = "DB_PASSWORD", value = "x"}`.
const PAIR_NAMES: [&str; 4] = ["name", "key", "Name", "Key"];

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
    let is_unmarked = type_name.starts_with("random_") && secret_attributes(type_name).next().is_none();
    secret_attributes(type_name).chain(if is_unmarked && is_named() { GENERATED } else { &[] }.iter().copied())
}

/// Whether `text` is a secret, given that `name` means one.
pub fn is_secret_under(name: &str, text: &str) -> bool {
    // Beside the header, `authorization` names a method, such as `AWS_IAM`.
    let is_method = name.to_ascii_lowercase().ends_with("authorization") && text.len() < 20 && !text.contains(' ');
    !text.is_empty() && !is_method && !POINTERS.iter().any(|start| text.starts_with(start))
}

/// Marks what is secret by name in `value`, which itself goes by `name`.
pub fn mark(name: &str, value: &mut Value) {
    let is_named = !matches!(value, Value::Null | Value::Bool(_) | Value::Unknown) && name_means_secret(name);
    mark_below(name, is_named, value);
}

fn mark_below(name: &str, is_named: bool, value: &mut Value) {
    match value {
        Value::String(text) | Value::Number(text) if is_named && is_secret_under(name, text) => value.mark_secret(&[]),
        Value::List(items) => {
            for item in items {
                match item {
                    // A block named `secret` holds settings; at most its `value` is one.
                    Value::Map(block) => mark_members(block, |member| is_named && member == "value"),
                    _ => mark_below(name, is_named, item),
                }
            }
        }
        Value::Map(map) => mark_members(map, |member| is_named && !describes(member)),
        _ => {}
    }
}

fn mark_members(map: &mut Map, is_secret: impl Fn(&str) -> bool) {
    let is_secret_pair = (map.get("value").is_some() || map.get("Value").is_some())
        && PAIR_NAMES.iter().filter_map(|member| map.get(member)?.as_str()).any(name_means_secret);
    for (name, member) in map.iter_mut() {
        if is_secret(name) || (is_secret_pair && name.eq_ignore_ascii_case("value")) {
            mark_below(name, true, member);
        } else {
            mark(name, member);
        }
    }
}

fn describes(member: &str) -> bool {
    let last_word = member.rsplit(['_', '-']).next().unwrap_or(member);
    DESCRIPTIONS.iter().any(|word| word.eq_ignore_ascii_case(last_word))
}
