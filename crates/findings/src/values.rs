//! Reading and comparing values. Nothing here makes text for people.

use rustc_hash::FxHashSet;
pub use whyplan_lang::fingerprint;
use whyplan_model::diff::Leaf;
pub use whyplan_model::diff::real_changes;
use whyplan_model::{Instance, InstanceId, Plan, Step, Value};

use crate::context::resource;

pub fn is_label(path: &[Step]) -> bool {
    path.iter().filter_map(Step::key).any(whyplan_providers::is_label)
}

/// The part at a dotted name such as `metadata.name`, going into the first of a list of blocks.
pub fn dotted<'a>(value: &'a Value, name: &str) -> &'a Value {
    name.split('.').fold(value, |value, part| match value {
        Value::List(_) => value.child(&Step::Index(0)).attribute(part),
        _ => value.attribute(part),
    })
}

/// The text of a string, number or boolean, marked or not. For comparing only.
pub fn scalar(value: &Value) -> Option<&str> {
    match value.exposed() {
        Value::Bool(truth) => Some(if *truth { "true" } else { "false" }),
        other => other.as_str(),
    }
}

/// An attribute as the plan leaves it, else as it was, else as the configuration writes it.
pub fn setting<'a>(plan: &'a Plan, id: InstanceId, name: &str) -> &'a Value {
    let (after, before) = (dotted(plan[id].after.get(), name), || dotted(plan[id].before.get(), name));
    let written = || resource(plan, id)?.body.arguments.get(name)?.expr.as_literal();
    let held = |value: &&Value| !value.is_null();
    Some(after).filter(held).or_else(|| Some(before()).filter(held)).or_else(written).unwrap_or(after)
}

pub fn changes_of(instance: &Instance) -> Vec<Leaf<'_>> {
    real_changes(instance.before.get(), instance.after.get())
}

/// The numbers of a version such as `14.9` or `1.27.8-gke.1067004`.
pub fn version(value: &Value) -> Option<Vec<u64>> {
    let text = scalar(value)?.trim_start_matches('v');
    let numbers = text.split(|each: char| !each.is_ascii_digit()).filter(|it| !it.is_empty()).map(|it| it.parse().ok());
    numbers.collect::<Option<Vec<_>>>().filter(|numbers| !numbers.is_empty())
}

/// The fingerprints of a list's elements, or that of any other value.
pub fn elements(value: &Value) -> FxHashSet<u64> {
    match value.exposed() {
        Value::List(items) => items.iter().map(fingerprint).collect(),
        blank if blank.is_blank() => FxHashSet::default(),
        other => [fingerprint(other)].into_iter().collect(),
    }
}

/// The runs of letters and digits in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each: char| !each.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// The words of every string and number in a value.
pub fn words_in(value: &Value) -> FxHashSet<&str> {
    let mut found = FxHashSet::default();
    value.each_text(&mut |text| found.extend(words(text)));
    found
}

/// Too long to turn up by chance: a version's hash, say.
pub fn is_telling(word: &str) -> bool {
    word.len() >= 16 && word.bytes().any(|each| each.is_ascii_digit())
}
