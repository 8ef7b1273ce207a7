//! Decides how two values differ. Each medium only prints the tree that results.

mod align;
pub mod noise;
mod strings;
mod text;

use std::borrow::Cow;

use whyplan_model::{MASK, Map, Path, Secret, Secrets, Step, Value, counted, quoted};
use whyplan_protocol::{Diff, DiffEntry, Forces, Revealed, SecretChange, SecretId, Shape, Sign};
use whyplan_sort::Sort;

use crate::names::{number, shortened};

/// Entries in one tree, of the changed and of the unchanged each.
const MOST_ENTRIES: usize = 500;
const LONGEST_VALUE: usize = 300;

static NULL: Value = Value::Null;

/// Compares the attributes of one instance.
pub struct Differ<'a> {
    secrets: &'a Secrets,
    forces: &'a [Path],
    strength: Forces,
    reveal: Reveal,
    path: Vec<Step>,
    changed: usize,
    unchanged: usize,
    masked: u32,
}

pub enum Reveal {
    Never,
    /// Numbers the masked values.
    Offer,
    Find(SecretId),
    Found(Revealed),
}

/// A member of both sides; an absent one is null.
struct Pair<'v> {
    step: Step,
    before: &'v Value,
    after: &'v Value,
}

impl<'a> Differ<'a> {
    pub fn new(secrets: &'a Secrets, forces: &'a [Path], strength: Forces, reveal: Reveal) -> Differ<'a> {
        Differ { secrets, forces, strength, reveal, path: Vec::new(), changed: 0, unchanged: 0, masked: 0 }
    }

    pub fn attributes(&mut self, before: &Value, after: &Value) -> Vec<DiffEntry> {
        if before.is_null() && after.is_null() {
            return Vec::new();
        }
        let whole = self.entry("(value)".into(), before, after);
        match whole.diff {
            Diff::Nested(_, entries) => entries,
            _ => vec![whole],
        }
    }

    pub fn revealed(self) -> Option<Revealed> {
        if let Reveal::Found(revealed) = self.reveal { Some(revealed) } else { None }
    }

    fn entry(&mut self, name: String, before: &Value, after: &Value) -> DiffEntry {
        let sign = sign(before, after);
        let (diff, hides) = match (before, after) {
            _ if after.is_unknown() => {
                let old = (!before.is_null()).then(|| self.spell(before));
                (Diff::Unknown { before: old.clone() }, old.is_some_and(|old| old.contains(MASK)))
            }
            (Value::Secret(_), _) | (_, Value::Secret(_)) => (Diff::Secret(secret_change(sign, before, after)), true),
            (Value::String(_), Value::String(_) | Value::Null) | (Value::Null, Value::String(_)) => {
                self.strings(sign, before, after)
            }
            _ => match self.members(sign, before, after) {
                Some((shape, entries)) => (Diff::Nested(shape, entries), false),
                None => {
                    let (old, new) = (self.spell(before), self.spell(after));
                    let hides = old.contains(MASK) || new.contains(MASK);
                    (plain(sign, old, new), hides)
                }
            },
        };
        let is_leaf = !matches!(diff, Diff::Nested(Shape::Object | Shape::List, _));
        let forced = self.forces.iter().any(|path| **path == *self.path || (is_leaf && path.starts_with(&self.path)));
        let reveal = if hides { self.offer(before, after) } else { None };
        DiffEntry { name, sign, forces: if forced { self.strength } else { Forces::No }, reveal, diff }
    }

    /// None unless the sides are collections of one kind, with something in them.
    fn members(&mut self, sign: Sign, before: &Value, after: &Value) -> Option<(Shape, Vec<DiffEntry>)> {
        let empty = Map::default();
        let (shape, pairs) = match (before, after) {
            (Value::Map(old), Value::Map(new)) => (Shape::Object, by_key(old, new)),
            (Value::Map(old), Value::Null) => (Shape::Object, by_key(old, &empty)),
            (Value::Null, Value::Map(new)) => (Shape::Object, by_key(&empty, new)),
            (Value::List(old), Value::List(new)) => (Shape::List, align::items(old, new)),
            (Value::List(old), Value::Null) => (Shape::List, align::items(old, &[])),
            (Value::Null, Value::List(new)) => (Shape::List, align::items(&[], new)),
            _ => return None,
        };
        let (same, mut changed): (Vec<_>, Vec<_>) =
            pairs.into_iter().partition(|pair| pair.before.same_as(pair.after) && !self.is_forcing(&pair.step));
        if shape == Shape::Object {
            // What forces a replacement matters most, and what merely turns unknown least.
            changed.order_by_cached_key(|pair| (!self.is_forcing(&pair.step), pair.after.is_unknown()));
        }
        let mut entries = self.entries(&changed, |differ| &mut differ.changed);
        let unchanged = self.entries(&same, |differ| &mut differ.unchanged);
        if sign == Sign::Same {
            entries.extend(unchanged);
        } else if !same.is_empty() {
            let label =
                counted(same.len(), if shape == Shape::List { "unchanged item" } else { "unchanged attribute" });
            entries.push(remark(Diff::Unchanged { label, entries: unchanged }));
        }
        (!entries.is_empty()).then_some((shape, entries))
    }

    fn entries(&mut self, pairs: &[Pair], made: fn(&mut Self) -> &mut usize) -> Vec<DiffEntry> {
        let mut entries = Vec::new();
        for pair in pairs {
            // One huge attribute must not crowd out the others.
            let most = if self.path.is_empty() { 2 * MOST_ENTRIES } else { MOST_ENTRIES };
            if *made(self) >= most {
                entries.push(remark(Diff::Omitted(format!("and {} more", number(pairs.len() - entries.len())))));
                break;
            }
            *made(self) += 1;
            let name = self.name(&pair.step);
            self.path.push(pair.step.clone());
            entries.push(self.entry(name, pair.before, pair.after));
            self.path.pop();
        }
        entries
    }

    fn is_forcing(&self, step: &Step) -> bool {
        self.forces.iter().any(|path| path.starts_with(&self.path) && path.get(self.path.len()) == Some(step))
    }

    fn name(&self, step: &Step) -> String {
        let key = match step {
            Step::Index(index) => return format!("[{index}]"),
            Step::Key(key) if self.path.is_empty() => Cow::from(key.as_str()),
            Step::Key(key) => self.secrets.mask_key(key),
        };
        let key = shortened(&key, LONGEST_VALUE);
        let is_bare = !key.is_empty() && key.chars().all(|each| each.is_alphanumeric() || "_-".contains(each));
        if is_bare { key.into_owned() } else { quoted(&key) }
    }

    fn spell(&self, value: &Value) -> String {
        match value {
            Value::String(text) => literal(&self.secrets.mask(text)),
            Value::Number(digits) => shortened(&self.secrets.mask(digits), LONGEST_VALUE).into_owned(),
            Value::List(items) if items.is_empty() => "[]".into(),
            Value::Map(map) if map.is_empty() => "{}".into(),
            _ => self.secrets.brief(value),
        }
    }

    fn offer(&mut self, before: &Value, after: &Value) -> Option<SecretId> {
        let is_held = |value: &Value| {
            !matches!(value.exposed(), Value::Null | Value::Unknown | Value::Secret(Secret::Withheld(_)))
        };
        if matches!(self.reveal, Reveal::Never) || !(is_held(before) || is_held(after)) {
            return None;
        }
        let id = SecretId(self.masked);
        self.masked += 1;
        if matches!(self.reveal, Reveal::Find(wanted) if wanted == id) {
            let side = |value: &Value| is_held(value).then(|| in_clear(value));
            self.reveal = Reveal::Found(Revealed { before: side(before), after: side(after) });
        }
        Some(id)
    }
}

fn by_key<'v>(before: &'v Map, after: &'v Map) -> Vec<Pair<'v>> {
    let present = before.join(after).filter(|(_, before, after)| !(before.is_null() && after.is_null()));
    present.map(|(key, before, after)| Pair { step: Step::Key(key.clone()), before, after }).collect()
}

fn sign(before: &Value, after: &Value) -> Sign {
    match (before.is_null(), after.is_null()) {
        (true, false) => Sign::Added,
        (false, true) => Sign::Removed,
        _ if before.same_as(after) => Sign::Same,
        _ => Sign::Changed,
    }
}

fn plain(sign: Sign, before: String, after: String) -> Diff {
    match sign {
        Sign::Changed => Diff::Changed { before, after },
        Sign::Removed => Diff::Value(before),
        Sign::Added | Sign::Same => Diff::Value(after),
    }
}

fn literal(masked: &str) -> String {
    if masked == MASK { MASK.into() } else { quoted(&shortened(masked, LONGEST_VALUE)) }
}

fn remark(diff: Diff) -> DiffEntry {
    DiffEntry { name: String::new(), sign: Sign::Same, forces: Forces::No, reveal: None, diff }
}

fn secret_change(sign: Sign, before: &Value, after: &Value) -> SecretChange {
    let texts = before.exposed().as_str().zip(after.exposed().as_str());
    let visible = |text| str::chars(text).filter(|each| !each.is_whitespace());
    match sign {
        Sign::Same => SecretChange::Same,
        Sign::Added => SecretChange::Added,
        Sign::Removed => SecretChange::Removed,
        Sign::Changed if texts.is_some_and(|(old, new)| old != new && visible(old).eq(visible(new))) => {
            SecretChange::DiffersInWhiteSpace
        }
        Sign::Changed => SecretChange::Differs,
    }
}

/// Only for "reveal". Strings are quoted, so that white space at their ends shows.
fn in_clear(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value.exposed() {
        Value::Null => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Number(digits) => digits.to_string(),
        Value::String(text) => quoted(&shortened(text, 100_000)),
        Value::List(items) => format!("[{}]", joined(items.iter().map(in_clear).collect())),
        Value::Map(map) => {
            let members = map.iter().map(|(key, member)| format!("{} = {}", quoted(key), in_clear(member)));
            format!("{{ {} }}", joined(members.collect()))
        }
        Value::Unknown => "(known after apply)".into(),
        Value::Secret(_) => MASK.into(),
    }
}

#[cfg(test)]
mod tests;
