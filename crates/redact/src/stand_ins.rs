//! Replaces text word by word, so that equal texts stay equal, and one that held another still does.
//!
//! A stand-in depends on a word's shape and on when it was first seen. It is no hash, so guessing cannot undo it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

/// They keep JSON inside strings valid, and say no more than a boolean does.
const KEPT_WORDS: [&str; 3] = ["true", "false", "null"];

/// Escapes of JSON inside strings and verbs of `format`, whose letters are no part of the next word.
const ESCAPES: [&str; 13] =
    ["\\\\", "\\n", "\\r", "\\t", "\\u003c", "\\u003e", "\\u0026", "%s", "%d", "%v", "%q", "%02d", "%03d"];

/// Tries at one length. Short words can use up all stand-ins of their shape.
const TRIES: usize = 24;

pub struct StandIns {
    words: FxHashMap<String, String>,
    taken: FxHashSet<String>,
    secrets: FxHashMap<String, String>,
    random: fastrand::Rng,
}

impl Default for StandIns {
    fn default() -> StandIns {
        let taken = KEPT_WORDS.map(String::from).into_iter().collect();
        StandIns {
            words: FxHashMap::default(),
            taken,
            secrets: FxHashMap::default(),
            random: fastrand::Rng::with_seed(1),
        }
    }
}

impl StandIns {
    /// Keeps nothing of the secret, not even its length.
    pub fn secret(&mut self, secret: &str) -> String {
        if secret.is_empty() {
            return String::new();
        }
        let number = self.secrets.len() + 1;
        self.secrets.entry(secret.to_owned()).or_insert_with(|| format!("secret{number:06}x")).clone()
    }

    /// Sets the stand-in of a word that has none yet.
    pub fn pin(&mut self, word: String, stand_in: String) {
        if !self.words.contains_key(&word) && self.taken.insert(stand_in.clone()) {
            self.words.insert(word, stand_in);
        }
    }

    /// Gives the short numbers in these texts stand-ins in the same order, or an upgrade could read as a downgrade.
    pub fn keep_order<'a>(&mut self, texts: impl Iterator<Item = &'a str>) {
        let words = texts.flat_map(|text| text.split(|each: char| !each.is_alphanumeric()));
        let numbers: BTreeSet<u16> =
            words.filter(|word| !word.starts_with('0')).filter_map(|word| word.parse().ok()).collect();
        for alike in [10..100, 100..1000, 1000..10_000] {
            let originals: Vec<u16> = numbers.range(alike.clone()).copied().collect();
            let unused = alike.filter(|number| !numbers.contains(number));
            let chosen: BTreeSet<u16> = self.random.choose_multiple(unused, originals.len()).into_iter().collect();
            // With too few left, they would have to stand for themselves.
            if chosen.len() == originals.len() {
                originals
                    .iter()
                    .zip(chosen)
                    .for_each(|(number, stand_in)| self.pin(number.to_string(), stand_in.to_string()));
            }
        }
    }

    pub fn text(&mut self, text: &str) -> String {
        self.replace_runs(text, |each| each.is_ascii_alphanumeric() || !each.is_ascii())
    }

    pub fn number(&mut self, digits: &str) -> String {
        let (mantissa, exponent) = digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
        self.replace_runs(mantissa, |each| each.is_ascii_digit()) + exponent
    }

    fn replace_runs(&mut self, text: &str, in_word: impl Fn(char) -> bool) -> String {
        let (mut replaced, mut rest) = (String::with_capacity(text.len()), text);
        while !rest.is_empty() {
            let word = rest.find(|each| !in_word(each)).unwrap_or(rest.len());
            let (run, after) = match word {
                0 => {
                    let escape = ESCAPES.iter().find(|escape| rest.starts_with(**escape)).map(|escape| escape.len());
                    rest.split_at(escape.unwrap_or(rest.ceil_char_boundary(1)))
                }
                _ => rest.split_at(word),
            };
            if word == 0 {
                replaced.push_str(run)
            } else {
                self.push_word(run, &mut replaced)
            }
            rest = after;
        }
        replaced
    }

    /// Words that differ only in case get stand-ins that do too.
    fn push_word(&mut self, word: &str, text: &mut String) {
        if KEPT_WORDS.contains(&word) || matches!(word.as_bytes(), [b'0'..=b'9']) {
            return text.push_str(word);
        }
        let lower = word.to_ascii_lowercase();
        if !self.words.contains_key(&lower) {
            let stand_in = self.invent(&lower);
            self.words.insert(lower.clone(), stand_in);
        }
        let capitals = word.chars().map(|each| each.is_ascii_uppercase()).chain(std::iter::repeat(false));
        let letters = self.words[&lower].chars().zip(capitals);
        text.extend(letters.map(|(each, capital)| if capital { each.to_ascii_uppercase() } else { each }));
    }

    /// Digits stay digits and hexadecimal stays hexadecimal, so that an id or a digest still looks like one.
    fn invent(&mut self, word: &str) -> String {
        let is_hex = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let last_letter = if is_hex { 'f' } else { 'z' };
        let mut tries = 0;
        loop {
            let shape = word.chars().chain(word.chars().cycle().take(tries / TRIES));
            let stand_in: String = (shape.enumerate())
                .map(|(position, each)| match each {
                    '0'..='9' => self.random.char(if position == 0 { '1' } else { '0' }..='9'),
                    _ => self.random.char('a'..=last_letter),
                })
                .collect();
            if stand_in != word && self.taken.insert(stand_in.clone()) {
                return stand_in;
            }
            tries += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_containment_case_and_shape() {
        let mut stand_ins = StandIns::default();
        let id = stand_ins.text("vpc-0a1b2c3d");
        assert!(id.len() == 12 && !id.contains("0a1b2c3d") && id[4..].bytes().all(|byte| byte.is_ascii_hexdigit()));
        assert_eq!(stand_ins.text("VPC-0A1B2C3D"), id.to_uppercase());
        let policy = stand_ins.text(r#"{"on":true,"note":"one\nvpc-0a1b2c3d","port":5432}"#);
        assert!(policy.contains(&id) && serde_json::from_str::<serde_json::Value>(&policy).is_ok(), "{policy}");
    }

    #[test]
    fn a_later_version_stays_later() {
        let mut stand_ins = StandIns::default();
        let versions = ["12.4", "15.7", "16.3", "17.1"];
        stand_ins.keep_order(versions.into_iter());
        let disguised = versions.map(|version| stand_ins.text(version));
        assert!(disguised.is_sorted() && !disguised.iter().any(|it| versions.contains(&it.as_str())), "{disguised:?}");
    }

    #[test]
    fn different_words_stay_different_when_a_shape_runs_out() {
        let mut stand_ins = StandIns::default();
        let words: Vec<String> =
            (0..1000).map(|number| number.to_string()).chain(('a'..='я').map(String::from)).collect();
        let distinct: FxHashSet<String> = words.iter().map(|word| stand_ins.text(word)).collect();
        assert_eq!(distinct.len(), words.len());
    }
}
