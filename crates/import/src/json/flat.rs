//! The flat attributes of Terraform 0.11: `tags.%` and `ports.#` give sizes, and `ports.0` is an element.

use whyplan_model::Value;
use whyplan_sort::Sort;

use super::fields::members;
use crate::limits::DEEPEST_JSON;

type Entry<'a> = (&'a str, &'a Value);

pub fn unflatten(attributes: &Value) -> Value {
    object(members(attributes).map(|(key, value)| (key.as_str(), value)).collect(), 0)
}

fn object(entries: Vec<Entry>, depth: usize) -> Value {
    Value::Map(groups(entries, depth).into_iter().map(|(name, value)| (name.into(), value)).collect())
}

/// The value under each first part of a key.
fn groups<'a>(mut entries: Vec<Entry<'a>>, depth: usize) -> Vec<(&'a str, Value)> {
    let head = |entry: &Entry<'a>| entry.0.split('.').next().unwrap_or_default();
    entries.order_by_key(head);
    let group = |group: &[Entry<'a>]| {
        let below: Vec<Entry> =
            group.iter().filter_map(|(key, value)| Some((key.split_once('.')?.1, *value))).collect();
        (head(&group[0]), if below.is_empty() { group[0].1.clone() } else { nested(below, depth + 1) })
    };
    entries.chunk_by(|a, b| head(a) == head(b)).map(group).collect()
}

fn nested(mut entries: Vec<Entry>, depth: usize) -> Value {
    let has = |size: &str| entries.iter().any(|(key, _)| *key == size);
    let (is_list, is_map) = (has("#"), has("%"));
    entries.retain(|(key, _)| !matches!(*key, "#" | "%"));
    // The keys of a map may hold dots, so they are split only if sizes show that something nests.
    let is_flat_map = is_map && !entries.iter().any(|(key, _)| key.ends_with(".#") || key.ends_with(".%"));
    if is_flat_map || depth * 2 >= DEEPEST_JSON {
        return Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value.clone())).collect());
    }
    if !is_list {
        return object(entries, depth);
    }
    let mut elements = groups(entries, depth);
    elements.order_by_key(|(position, _)| position.parse::<u64>().ok());
    Value::List(elements.into_iter().map(|(_, element)| element).collect())
}
