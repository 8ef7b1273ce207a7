//! Collects secrets, and weighs how far each can be told from an ordinary word.

use rustc_hash::FxHashMap;
use whyplan_model::{SHORTEST_NEEDLE, Secrets, Value, digests};

use crate::{copies, looks, name_means_secret};

/// A shorter word or number would turn up inside other texts by chance.
const SHORTEST_INSIDE: usize = 6;

/// What plans are full of. Under a mark such a word is hidden; masking it elsewhere would only give it away.
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "true", "false", "null", "none", "yes", "no", "on", "off", "enabled", "disabled", "default", "auto", "standard",
    "basic", "string", "main", "latest", "all", "allow", "deny", "public", "private", "tcp", "udp", "http", "https",
    "dev", "development", "test", "stage", "staging", "prod", "production", "{}", "[]",
    "password", "secret", "postgres", "mysql", "redis", "root",
];

#[derive(Default)]
pub struct SecretsBuilder(FxHashMap<Box<str>, Reach>);

/// Where copies of a secret are masked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    WholeStrings,
    /// Inside strings too, but only as it is spelt.
    Verbatim,
    InsideStrings,
}

impl SecretsBuilder {
    pub fn add(&mut self, text: &str) {
        let word = text.trim();
        let is_mixed = !word.chars().all(char::is_alphabetic) && word.chars().any(char::is_alphabetic);
        let stands_out = word.len() >= SHORTEST_INSIDE || (word.len() >= SHORTEST_NEEDLE && is_mixed);
        self.insert(text, if stands_out { Reach::InsideStrings } else { Reach::WholeStrings });
    }

    /// A text whose decoded or escaped forms hold more than the secret.
    pub fn add_verbatim(&mut self, text: &str) {
        self.insert(text, Reach::Verbatim);
    }

    /// A part of a secret, which may well be an ordinary word.
    pub fn add_member(&mut self, text: &str) {
        self.add_content(&text.into(), false);
    }

    /// Whether a text that may be ordinary can be masked inside others without hitting them by chance.
    pub(crate) fn stands_out_as_member(text: &str) -> bool {
        !is_plain_word(text)
    }

    pub(crate) fn forget(&mut self, text: &str) {
        self.0.remove(text);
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
            Value::String(text) if !looks::like_region(text) => self.insert(text, Reach::WholeStrings),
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
        let whole = self.0.keys().cloned().chain(hashes).collect();
        let verbatim = self.0.iter().filter(|(_, reach)| **reach == Reach::Verbatim).map(|(text, _)| text.to_string());
        Secrets::new(whole, inside.flat_map(|(secret, _)| copies::of(secret.trim())).chain(verbatim))
    }
}

/// A short word or number, or a region.
fn is_plain_word(text: &str) -> bool {
    let is_word = text.len() <= 12 && text.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    is_word || text.len() < 8 || looks::like_region(text)
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;

    use super::*;

    fn secrets(texts: &[&str]) -> Secrets {
        let mut builder = SecretsBuilder::default();
        texts.iter().for_each(|text| builder.add(text));
        builder.build()
    }

    #[test]
    fn masks_copies_however_they_are_escaped() {
        let secrets = secrets(&["a<b \"c\"/d!9"]);
        for copy in [
            "a<b \"c\"/d!9",
            r#"a<b \"c\"/d!9"#,
            r#"a\u003cb \"c\"/d!9"#,
            r#"a\\u003cb \\\"c\\\"/d!9"#,
            "a%3Cb+%22c%22%2Fd%219",
            "a%3Cb%20%22c%22%2Fd%219",
        ] {
            assert_eq!(secrets.mask(&format!("x={copy};")), "x=••••••;", "{copy}");
        }
    }

    #[test]
    fn masks_base64_copies_at_every_alignment() {
        let secrets = secrets(&["hunter2-hunter3"]);
        for lead in ["user:", "admin:", "someone:x"].into_iter().chain(["root"]) {
            let encoded = BASE64_STANDARD.encode(format!("{lead}hunter2-hunter3 and more"));
            assert!(secrets.ranges(&encoded).iter().any(|range| range.len() >= 18), "{lead}");
        }
        assert_eq!(self::secrets(&["aHVudGVyMi1odW50ZXIz"]).mask("is hunter2-hunter3"), "is ••••••");
    }

    #[test]
    fn masks_the_lines_of_a_key_but_not_its_frame() {
        let secrets =
            secrets(&["-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQEFAASCBKcwggSjAgEAAoIB\n-----END KEY-----\n"]);
        assert_eq!(
            secrets.mask("  -----BEGIN KEY-----\r\n  MIIEvQIBADANBgkqhkiG9w0B"),
            "  -----BEGIN KEY-----\r\n  ••••••"
        );
    }

    #[test]
    fn masks_all_of_long_overlapping_and_nested_secrets() {
        let long: String = (0..900).map(|number| format!("é{number}")).collect();
        let secrets = secrets(&[&long, "abcdef", "abcdefgh-1", "abcdefgh-2", "efgh-3x"]);
        assert_eq!(secrets.mask(&format!("<{long}>")), "<••••••>");
        assert_eq!(secrets.mask("abcdefgh-2 abcdefgh-9 abcdefgh-3x."), "•••••• ••••••gh-9 ••••••.");
    }

    #[test]
    fn common_words_of_a_sensitive_object_are_no_secrets_elsewhere() {
        let members =
            [("on", "true"), ("stage", "production"), ("zone", "eu-west-1"), ("user", "orders"), ("x", "k9-Tr0ub4dor")];
        let object = Value::Map(members.into_iter().map(|(key, text)| (key.into(), text.into())).collect());
        let mut builder = SecretsBuilder::default();
        builder.add_marked(&object.into_secret());
        let secrets = builder.build();
        for plain in ["true", "production", "eu-west-1", "orders-db"] {
            assert_eq!(secrets.mask(plain), plain);
        }
        assert_eq!([secrets.mask("orders"), secrets.mask("a:k9-Tr0ub4dor")], ["••••••", "a:••••••"]);
    }

    #[test]
    fn masks_a_hash_of_a_secret() {
        assert_eq!(secrets(&["hunter2"]).mask("2ab96390c7dbe3439de74d0c9b0b1767"), "••••••");
    }

    #[test]
    fn different_keys_stay_different() {
        let secrets = secrets(&["first-secret", "second-secret"]);
        let masked = ["first-secret", "second-secret", "first-secret", "plain"].map(|key| secrets.mask_key(key));
        assert_eq!(masked, ["•••••• 1", "•••••• 2", "•••••• 1", "plain"]);
    }
}
