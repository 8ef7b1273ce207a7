//! The one way from a value to text for people. A string that is secret anywhere is secret everywhere.

mod builder;
mod clues;
mod copies;
mod names;
mod search;
mod tokens;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::builder::SecretsBuilder;
pub use self::clues::{Clue, clues_in, secret_names_in};
pub use self::names::name_means_secret;
use self::search::Search;
use crate::{Part, Path, Prose, Step, Value, counted, quoted};

/// What stands in for a secret.
pub const MASK: &str = "••••••";

/// Characters of a string that a sentence shows.
const LONGEST_SHOWN: usize = 60;

#[derive(Default)]
pub struct Secrets {
    whole: FxHashSet<Box<str>>,
    inside: Search,
    /// Numbers the keys that hold a secret, in the order in which they were first masked.
    masked_keys: RefCell<FxHashMap<String, usize>>,
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.whole.is_empty()
    }

    /// The secret bytes of `text`, in order and apart.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        if self.whole.contains(text) { std::iter::once(0..text.len()).collect() } else { self.inside.ranges(text) }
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

    /// For a sentence that was made before all secrets were known.
    pub fn mask_prose(&self, prose: &Prose) -> Prose {
        let mask = |part: &Part| match part {
            Part::Words(words) => Part::Words(words.clone()),
            Part::Code(code) => Part::Code(self.mask(code).into_owned()),
        };
        Prose(prose.0.iter().map(mask).collect())
    }

    /// Masks an instance key or map key, keeping different keys different.
    pub fn mask_key<'a>(&self, key: &'a str) -> Cow<'a, str> {
        let Cow::Owned(masked) = self.mask(key) else { return key.into() };
        let mut numbers = self.masked_keys.borrow_mut();
        let next = numbers.len() + 1;
        format!("{masked} {}", numbers.entry(key.to_owned()).or_insert(next)).into()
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
