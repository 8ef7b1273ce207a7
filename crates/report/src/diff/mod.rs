//! Masks and spells the tree of how two values differ. Each medium only prints what results.

mod extent;
mod strings;
mod text;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use whyplan_model::diff::{Lists, Noise, Pair};
use whyplan_model::{MASK, Path, PathSet, Secret, Secrets, Step, Value, counted, quoted};
use whyplan_protocol::{Diff, DiffEntry, Forces, Preview, Revealed, SecretChange, SecretId, Shape, Sign};
use whyplan_sort::Sort;

pub use self::extent::Extent;
pub use self::strings::from_json;
use crate::names::{number, shortened};

/// Entries in one tree, of the changed and of the unchanged each.
const MOST_ENTRIES: usize = 500;
const LONGEST_VALUE: usize = 300;

/// Compares the attributes of one instance.
pub struct Differ<'a> {
    secrets: &'a Secrets,
    forces: &'a PathSet,
    strength: Forces,
    reveal: Reveal,
    pub extent: Extent,
    /// A replacement drops each `false` and `0` that the provider had filled in.
    pub is_replaced: bool,
    /// Each is put on the unknown value at its path.
    pub previews: FxHashMap<Path, Preview>,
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

impl<'a> Differ<'a> {
    pub fn new(secrets: &'a Secrets, forces: &'a PathSet, strength: Forces, reveal: Reveal) -> Differ<'a> {
        Differ {
            secrets,
            forces,
            strength,
            reveal,
            extent: Extent::default(),
            is_replaced: false,
            previews: FxHashMap::default(),
            path: Vec::new(),
            changed: 0,
            unchanged: 0,
            masked: 0,
        }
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

    pub fn entry(&mut self, name: String, before: &Value, after: &Value) -> DiffEntry {
        let sign = sign(before, after);
        let (diff, hides) = match (before, after) {
            _ if after.is_unknown() => {
                let old = (!before.is_null()).then(|| self.spell(before));
                let preview = self.previews.remove(&Path(self.path.clone())).map(Box::new);
                (Diff::Unknown { before: old.clone(), preview }, old.is_some_and(|old| old.contains(MASK)))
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
        let forced = self.forces.first_within(&self.path).is_some_and(|path| is_leaf || path.len() == self.path.len());
        let is_noise = !forced
            && matches!(diff, Diff::Value(_))
            && match (Pair { before, after }).noise() {
                Some(Noise::Empty) => sign != Sign::Same,
                Some(Noise::Zero) => sign == Sign::Removed && self.is_replaced,
                None => false,
            };
        let reveal = if hides { self.offer(before, after) } else { None };
        DiffEntry {
            name,
            sign,
            forces: if forced { self.strength } else { Forces::No },
            reveal,
            is_noise,
            is_cut: self.extent.take_cut(),
            diff,
        }
    }

    /// None unless the sides are collections of one kind, with something in them.
    fn members(&mut self, sign: Sign, before: &Value, after: &Value) -> Option<(Shape, Vec<DiffEntry>)> {
        let shape =
            if [before, after].iter().any(|side| matches!(side, Value::List(_))) { Shape::List } else { Shape::Object };
        let (mut same, mut changed) = (Vec::new(), Vec::new());
        Pair { before, after }.each_member(Lists::Aligned, &mut |name, pair| {
            if shape == Shape::List || !(pair.before.is_null() && pair.after.is_null()) {
                let step = name.step();
                if pair.is_same() && !self.is_forcing(&step) { &mut same } else { &mut changed }.push((step, pair));
            }
        });
        if shape == Shape::Object {
            // What forces a replacement matters most, and what merely turns unknown least.
            changed.order_by_cached_key(|(step, pair)| (!self.is_forcing(step), pair.after.is_unknown()));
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

    fn entries(&mut self, pairs: &[(Step, Pair)], made: fn(&mut Self) -> &mut usize) -> Vec<DiffEntry> {
        let mut entries = Vec::new();
        for (step, pair) in pairs {
            // One huge attribute must not crowd out the others.
            let most = self.extent.most(MOST_ENTRIES) * if self.path.is_empty() { 2 } else { 1 };
            if *made(self) >= most {
                let rest = Diff::Omitted(format!("and {} more", number(pairs.len() - entries.len())));
                entries.push(DiffEntry { is_cut: !self.extent.is_whole, ..remark(rest) });
                break;
            }
            *made(self) += 1;
            let name = self.name(step);
            self.path.push(step.clone());
            entries.push(self.entry(name, pair.before, pair.after));
            self.path.pop();
        }
        entries
    }

    fn is_forcing(&self, step: &Step) -> bool {
        self.forces.first_within(&[&self.path[..], std::slice::from_ref(step)].concat()).is_some()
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
            Value::String(text) => self.literal(&self.secrets.mask(text)),
            Value::Number(digits) => self.extent.shortened(&self.secrets.mask(digits), LONGEST_VALUE).into_owned(),
            Value::List(items) if items.is_empty() => "[]".into(),
            Value::Map(map) if map.is_empty() => "{}".into(),
            Value::List(items) if self.extent.is_whole => {
                format!("[{}]", items.iter().map(|item| self.spell(item)).collect::<Vec<_>>().join(", "))
            }
            Value::Map(map) if self.extent.is_whole => {
                let member = |(key, member): (&whyplan_model::Str, _)| {
                    format!("{} = {}", quoted(&self.secrets.mask_key(key)), self.spell(member))
                };
                format!("{{ {} }}", map.iter().map(member).collect::<Vec<_>>().join(", "))
            }
            Value::List(_) | Value::Map(_) => {
                self.extent.note_cut();
                self.secrets.brief(value)
            }
            _ => self.secrets.brief(value),
        }
    }

    fn literal(&self, masked: &str) -> String {
        if masked == MASK { MASK.into() } else { quoted(&self.extent.shortened(masked, LONGEST_VALUE)) }
    }

    fn offer(&mut self, before: &Value, after: &Value) -> Option<SecretId> {
        let is_held = |value: &Value| {
            !matches!(value.exposed(), Value::Null | Value::Unknown | Value::Secret(Secret::Withheld(_)))
        };
        if matches!(self.reveal, Reveal::Never) || !(is_held(before) || is_held(after)) {
            return None;
        }
        let id = SecretId { number: self.masked, is_in_whole: self.extent.is_whole };
        self.masked += 1;
        if matches!(self.reveal, Reveal::Find(wanted) if wanted == id) {
            let side = |value: &Value| is_held(value).then(|| in_clear(value));
            self.reveal = Reveal::Found(Revealed { before: side(before), after: side(after) });
        }
        Some(id)
    }
}

/// Unless they are all that changes.
pub fn fold_noise(entries: Vec<DiffEntry>) -> Vec<DiffEntry> {
    if entries.iter().all(|entry| entry.is_noise || entry.sign == Sign::Same) {
        return entries;
    }
    let (noise, mut rest): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.is_noise);
    if !noise.is_empty() {
        rest.push(remark(Diff::Unchanged { label: counted(noise.len(), "empty attribute"), entries: noise }));
    }
    rest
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

fn remark(diff: Diff) -> DiffEntry {
    DiffEntry {
        name: String::new(),
        sign: Sign::Same,
        forces: Forces::No,
        reveal: None,
        is_noise: false,
        is_cut: false,
        diff,
    }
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
