//! Collects secrets, and weighs how far each can be told from an ordinary word.

use rustc_hash::FxHashMap;

use super::search::{SHORTEST_NEEDLE, Search};
use super::{Secrets, copies, name_means_secret};
use crate::{Value, digests};

/// A shorter word or number would turn up inside other texts by chance.
const SHORTEST_INSIDE: usize = 6;

/// What plans are full of. Under a mark such a word is hidden; masking it elsewhere would only give it away.
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "true", "false", "null", "none", "yes", "no", "on", "off", "enabled", "disabled", "default", "auto", "standard",
    "basic", "string", "main", "latest", "all", "allow", "deny", "public", "private", "tcp", "udp", "http", "https",
    "dev", "development", "test", "stage", "staging", "prod", "production", "{}", "[]",
];

/// Words that the names of cloud regions are made of.
const COMPASS: [&str; 5] = ["north", "south", "east", "west", "central"];

#[derive(Default)]
pub struct SecretsBuilder(FxHashMap<Box<str>, Reach>);

/// Where copies of a secret are masked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    WholeStrings,
    InsideStrings,
}

impl SecretsBuilder {
    pub fn add(&mut self, text: &str) {
        let word = text.trim();
        let is_mixed = !word.chars().all(char::is_alphabetic) && word.chars().any(char::is_alphabetic);
        let stands_out = word.len() >= SHORTEST_INSIDE || (word.len() >= SHORTEST_NEEDLE && is_mixed);
        self.insert(text, if stands_out { Reach::InsideStrings } else { Reach::WholeStrings });
    }

    pub fn contains(&self, text: &str) -> bool {
        self.0.contains_key(text)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds every string under a mark.
    pub fn add_marked(&mut self, value: &Value) {
        match value {
            Value::Secret(_) => self.add_content(value.exposed(), true),
            Value::List(items) => items.iter().for_each(|item| self.add_marked(item)),
            Value::Map(map) => map.values().for_each(|member| self.add_marked(member)),
            _ => {}
        }
    }

    /// One secret member makes a whole object sensitive, so the other members may well be ordinary.
    fn add_content(&mut self, value: &Value, is_surely_secret: bool) {
        match value {
            Value::String(text) | Value::Number(text) if is_surely_secret || !is_plain_word(text) => self.add(text),
            Value::String(text) if !is_region(text) => self.insert(text, Reach::WholeStrings),
            Value::List(items) => items.iter().for_each(|item| self.add_content(item, false)),
            Value::Map(map) => map.iter().for_each(|(name, member)| self.add_content(member, name_means_secret(name))),
            Value::Secret(_) if !matches!(value.exposed(), Value::Secret(_)) => self.add_content(value.exposed(), true),
            _ => {}
        }
    }

    fn insert(&mut self, text: &str, reach: Reach) {
        let word = text.trim();
        let is_small_number = word.len() < SHORTEST_NEEDLE && word.bytes().all(|byte| byte.is_ascii_digit());
        if word.len() < 2 || is_small_number || COMMON_WORDS.iter().any(|common| common.eq_ignore_ascii_case(word)) {
            return;
        }
        match self.0.get_mut(text) {
            Some(known) => *known = reach.max(*known),
            None => drop(self.0.insert(text.into(), reach)),
        }
    }

    pub fn build(self) -> Secrets {
        let inside = self.0.iter().filter(|(_, reach)| **reach == Reach::InsideStrings);
        // Providers store hashes of what they write, and a hash lets anyone test guesses of the secret.
        let hashes: Vec<Box<str>> =
            inside.clone().flat_map(|(secret, _)| digests::all(secret)).map(Box::from).collect();
        let inside = Search::new(inside.flat_map(|(secret, _)| copies::of(secret.trim())));
        Secrets { inside, whole: self.0.into_keys().chain(hashes).collect(), masked_keys: Default::default() }
    }
}

/// A short word or number, or a region.
fn is_plain_word(text: &str) -> bool {
    let is_word = text.len() <= 12 && text.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    is_word || text.len() < 8 || is_region(text)
}

fn is_region(text: &str) -> bool {
    let letters = text.trim_end_matches(|each: char| each.is_ascii_digit() || ('a'..='f').contains(&each));
    text.len() <= 24
        && letters.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        && COMPASS.iter().any(|direction| text.contains(direction))
}
