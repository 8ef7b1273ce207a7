//! JSON and YAML inside a string, judged as a plan's own values are. That finds what no single line gives away: a pair
//! with its value first, the members of a map of passwords, the data of a Kubernetes secret.

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser};
use whyplan_model::{Str, Value};

use super::{Found, before, stands_alone};
use crate::{SecretsBuilder, looks, naming};

const LONGEST_PARSED: usize = 1 << 20;

/// Bytes before a short secret that are masked with it, so that the same word elsewhere is not.
const CONTEXT: usize = 10;

/// Different short secrets of one text that are looked up in it. Any more are masked wherever they stand.
const MOST_SHORT: usize = 64;

/// `known` are the secrets that were found without parsing.
pub fn collect(text: &str, known: &FxHashSet<&str>, depth: usize, secrets: &mut SecretsBuilder) -> bool {
    let (mut has_any, mut short) = (false, FxHashSet::default());
    // The name of a scheme, as in `Bearer x`, is no part of the secret.
    let is_known =
        |value: &str| known.contains(value) || value.split_once(' ').is_some_and(|(_, rest)| known.contains(rest));
    for mut document in documents(text) {
        naming::mark("", &mut document);
        each_string(&document, false, &mut |string, is_marked| {
            if !is_marked {
                has_any |= super::collect_at(string, depth + 1, secrets);
            } else if !is_known(string.trim()) && !string.is_empty() && !looks::like_placeholder(string) {
                has_any = true;
                if stands_alone(string) || short.len() == MOST_SHORT || !text.contains(string) {
                    add_with_lines(string, secrets);
                } else if short.insert(string.to_owned()) {
                    places(text, string).for_each(|found| found.add(text, secrets));
                }
            }
        });
    }
    has_any
}

/// In YAML the lines of a value are indented, so it never stands there as a whole.
fn add_with_lines(secret: &str, secrets: &mut SecretsBuilder) {
    secrets.add(secret);
    let lines = secret.lines().map(str::trim).filter(|line| stands_alone(line) && !line.starts_with("-----"));
    lines.for_each(|line| secrets.add(line));
}

/// Where a word stands as a whole value.
fn places<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Found> {
    let is_apart = move |&at: &usize| {
        let is_wordy = |each: char| each.is_alphanumeric() || "_-".contains(each);
        !text[..at].ends_with(is_wordy) && !text[at + word.len()..].starts_with(is_wordy)
    };
    text.match_indices(word).map(|(at, _)| at).filter(is_apart).map(move |at| {
        let lead = before(text, at, CONTEXT).rsplit('\n').next().unwrap_or_default();
        Found { label: at - lead.len(), value: at..at + word.len() }
    })
}

fn documents(text: &str) -> Vec<Value> {
    if text.len() > LONGEST_PARSED {
        return Vec::new();
    }
    let json = text.trim_start().starts_with(['{', '[']).then(|| whyplan_json::decode(text).ok()).flatten();
    let mut documents = json.map_or_else(|| yaml(text), |json| vec![json]);
    documents.retain(|document| matches!(document, Value::Map(_) | Value::List(_)));
    documents
}

/// The documents that end before any error. Every scalar is a string, and only a scalar's alias is followed.
fn yaml(text: &str) -> Vec<Value> {
    let (mut open, mut anchors, mut documents) = (Vec::<Vec<Value>>::new(), FxHashMap::default(), Vec::new());
    let mut aliased = 0;
    for (event, _) in Parser::new_from_str(text).map_while(Result::ok) {
        let value = match event {
            Event::Scalar(scalar, _, anchor, _) => {
                let is_keyword = matches!(&*scalar, "~" | "null" | "true" | "false");
                let value = if is_keyword { Value::Null } else { Value::from(&*scalar) };
                anchors.extend((anchor != 0).then(|| (anchor, value.clone())));
                value
            }
            Event::Alias(anchor) => {
                let value = anchors.get(&anchor).filter(|_| aliased < text.len()).cloned().unwrap_or_default();
                aliased += value.as_str().map_or(0, str::len);
                value
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() < whyplan_json::DEEPEST_JSON => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => Value::List(open.pop().unwrap_or_default()),
            Event::MappingEnd => {
                let mut parts = open.pop().unwrap_or_default().into_iter();
                let member = || {
                    // A command or a sentence with a colon in it parses too, but what it starts with is no name.
                    let name = parts.next()?.as_str().filter(|name| !name.contains([' ', '='])).map(Str::from);
                    Some((name.unwrap_or_else(|| parts.len().to_string().into()), parts.next()?))
                };
                Value::Map(std::iter::from_fn(member).collect())
            }
            Event::SequenceStart(..) | Event::MappingStart(..) | Event::StreamEnd => break,
            _ => continue,
        };
        open.last_mut().unwrap_or(&mut documents).push(value);
    }
    documents
}

fn each_string(value: &Value, is_marked: bool, visit: &mut dyn FnMut(&str, bool)) {
    let is_marked = is_marked || matches!(value, Value::Secret(_));
    match value.exposed() {
        Value::String(text) | Value::Number(text) => visit(text, is_marked),
        Value::List(items) => {
            items.iter().for_each(|item| each_string(item, is_marked, visit));
            super::commands::joined(items).iter().for_each(|command| visit(command, false));
        }
        Value::Map(map) => map.values().for_each(|member| each_string(member, is_marked, visit)),
        _ => {}
    }
}
