//! The one way from a value to text for people. A string that is secret anywhere is secret everywhere.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use aho_corasick::AhoCorasick;

use crate::{Path, Step, Value, counted, quoted};

/// What stands in for a secret.
pub const MASK: &str = "••••••";

/// A shorter secret is masked only where it is a whole string: inside others it would turn up by chance.
const SHORTEST_INSIDE: usize = 6;

/// Characters of a string that a sentence shows.
const LONGEST_SHOWN: usize = 60;

#[derive(Default)]
pub struct SecretsBuilder(BTreeSet<String>);

impl SecretsBuilder {
    pub fn add(&mut self, text: &str) {
        if !text.trim().is_empty() && !self.0.contains(text) {
            self.0.insert(text.to_owned());
        }
    }

    /// Adds every string under a mark.
    pub fn add_marked(&mut self, value: &Value) {
        match value {
            Value::Secret(_) => value.each_text(&mut |text| self.add(text)),
            Value::List(items) => items.iter().for_each(|item| self.add_marked(item)),
            Value::Map(map) => map.values().for_each(|member| self.add_marked(member)),
            _ => {}
        }
    }

    pub fn build(self) -> Secrets {
        let long = self.0.iter().filter(|secret| secret.len() >= SHORTEST_INSIDE);
        Secrets { inside: AhoCorasick::new(long).ok(), whole: self.0 }
    }
}

#[derive(Default)]
pub struct Secrets {
    whole: BTreeSet<String>,
    inside: Option<AhoCorasick>,
}

impl Secrets {
    /// The secret bytes of `text`, in order and apart.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        if self.whole.contains(text) {
            return std::iter::once(0..text.len()).collect();
        }
        let mut found: Vec<_> =
            self.inside.iter().flat_map(|inside| inside.find_overlapping_iter(text)).map(|hit| hit.range()).collect();
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        found
    }

    /// `text` with [`MASK`] for each secret in it. Mask before cutting or splitting a text, never after.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let ranges = self.ranges(text);
        if ranges.is_empty() {
            return text.into();
        }
        let (mut masked, mut done) = (String::new(), 0);
        for range in ranges {
            masked.extend([&text[done..range.start], MASK]);
            done = range.end;
        }
        (masked + &text[done..]).into()
    }

    /// Masks an instance key or map key, keeping different keys different.
    pub fn mask_key<'a>(&self, key: &'a str) -> Cow<'a, str> {
        self.mask(key)
    }

    /// An attribute path, with secrets in its map keys masked.
    pub fn path(&self, path: &Path) -> String {
        let masked = path.iter().enumerate().map(|(position, step)| match step {
            Step::Key(key) if position > 0 => Step::Key(self.mask_key(key).as_ref().into()),
            _ => step.clone(),
        });
        masked.collect::<Path>().to_string()
    }

    /// A value in a few words, for a sentence.
    pub fn brief(&self, value: &Value) -> String {
        match value {
            Value::Null => "null".into(),
            Value::Bool(truth) => truth.to_string(),
            Value::Number(digits) => self.mask(digits).into_owned(),
            Value::String(text) => quoted(&shortened(&self.mask(text))),
            Value::List(items) => format!("[{}]", counted(items.len(), "item")),
            Value::Map(map) => format!("{{{}}}", counted(map.len(), "attribute")),
            Value::Unknown => "(known after apply)".into(),
            Value::Secret(_) if value.is_unknown() => "(known after apply)".into(),
            Value::Secret(_) => MASK.into(),
        }
    }
}

/// Keeps both ends, since ids differ at the end.
fn shortened(text: &str) -> String {
    if text.chars().nth(LONGEST_SHOWN).is_none() {
        return text.to_owned();
    }
    let head: String = text.chars().take(LONGEST_SHOWN / 2).collect();
    let tail = text.char_indices().nth_back(LONGEST_SHOWN / 2 - 2).map_or("", |(at, _)| &text[at..]);
    format!("{head}…{tail}")
}

impl fmt::Debug for Secrets {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Secrets({})", self.whole.len())
    }
}
