//! The one way from a value to text for people. A string that is secret anywhere is secret everywhere.

mod search;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::search::SHORTEST_NEEDLE;
use self::search::Search;
use crate::{Part, Path, Prose, Step, Value, counted, quoted};

/// What stands in for a secret.
pub const MASK: &str = "••••••";

/// Characters of a string that a sentence shows.
const LONGEST_SHOWN: usize = 60;

#[derive(Clone, Default)]
pub struct Secrets {
    whole: FxHashSet<Box<str>>,
    inside: Search,
    hides_all_values: bool,
    /// Numbers the keys that hold a secret, in the order in which they were first masked.
    masked_keys: RefCell<FxHashMap<String, usize>>,
}

impl Secrets {
    /// Masks a text that is one of `whole`, and each of `inside` wherever it stands.
    pub fn new(whole: FxHashSet<Box<str>>, inside: impl Iterator<Item = String>) -> Secrets {
        Secrets { whole, inside: Search::new(inside), ..Secrets::default() }
    }

    /// These secrets, and more.
    pub fn joined(&self, mut whole: FxHashSet<Box<str>>, inside: impl Iterator<Item = String>) -> Secrets {
        whole.extend(self.whole.iter().cloned());
        let inside = Search::new(self.inside.needles().map(String::from).chain(inside));
        Secrets { whole, inside, hides_all_values: self.hides_all_values, masked_keys: self.masked_keys.clone() }
    }

    /// From now on [`Secrets::brief`] shows no text, not even one that only the sources hold.
    pub fn hide_all_values(&mut self) {
        self.hides_all_values = true;
    }

    pub fn hides_all_values(&self) -> bool {
        self.hides_all_values
    }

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
            Value::Number(text) | Value::String(text) if self.hides_all_values && text.len() > 1 => MASK.into(),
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
