//! The one way from a value to text for people. A string that is secret anywhere is secret everywhere.

mod disclosure;
mod search;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_sort::Sort;

pub use self::disclosure::Disclosure;
pub use self::search::SHORTEST_NEEDLE;
use self::search::Search;
use crate::{Address, Part, Path, Prose, Step, Str, Value, counted, quoted};

/// What stands in for a secret.
pub const MASK: &str = "••••••";

/// Characters of a string that a sentence shows.
const LONGEST_SHOWN: usize = 60;

#[derive(Clone, Default)]
pub struct Secrets {
    whole: FxHashSet<Box<str>>,
    inside: Search,
    /// Set if all values are hidden: the names of attributes, which are the only keys that stay.
    attribute_names: Option<Rc<FxHashSet<Str>>>,
    /// None where the sources hold nothing private, as in a copy that was censored.
    disclosure: Option<Rc<dyn Disclosure>>,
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
        let (attribute_names, disclosure) = (self.attribute_names.clone(), self.disclosure.clone());
        Secrets { whole, inside, attribute_names, disclosure, masked_keys: self.masked_keys.clone() }
    }

    pub fn union(&self, more: &Secrets) -> Secrets {
        match more.whole.is_subset(&self.whole) {
            true => self.clone(),
            false => self.joined(more.whole.clone(), more.inside.needles().map(String::from)),
        }
    }

    /// From now on [`Secrets::brief`] shows no text, not even one that only the sources hold, and
    /// [`Secrets::mask_key`] no key but these.
    pub fn hide_all_values(&mut self, attribute_names: FxHashSet<Str>) {
        self.attribute_names = Some(attribute_names.into());
    }

    pub fn hides_all_values(&self) -> bool {
        self.attribute_names.is_some()
    }

    /// From now on, this decides what is quoted from the sources and the variables.
    pub fn disclose_by(&mut self, rule: Rc<dyn Disclosure>) {
        self.disclosure = Some(rule);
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

    /// For an address or a reference, and what follows it. A name stays even if a secret spells the same.
    pub fn mask_code(&self, code: &str) -> String {
        let is_named = |name: &str| {
            ["var.", "local.", "module.", "data.", "output.", "provider."].iter().any(|start| name.starts_with(start))
                || Address::parse_prefix(name).is_some_and(|(address, _)| address.type_name().contains('_'))
        };
        let names = code.find(|each: char| !each.is_alphanumeric() && !"_-.".contains(each)).unwrap_or(code.len());
        let (names, rest) = code.split_at(if is_named(&code[..names]) { names } else { 0 });
        format!("{names}{}", self.mask(rest))
    }

    /// For a sentence that was made before all secrets were known.
    pub fn mask_prose(&self, prose: &Prose) -> Prose {
        let mask = |part: &Part| match part {
            Part::Words(words) => Part::Words(words.clone()),
            Part::Code(code) => Part::Code(self.mask_code(code)),
        };
        Prose(prose.0.iter().map(mask).collect())
    }

    /// Masks a key inside a value, keeping different keys different.
    pub fn mask_key<'a>(&self, key: &'a str) -> Cow<'a, str> {
        match &self.attribute_names {
            Some(names) if names.contains(key) => key.into(),
            Some(_) => self.numbered(key, MASK),
            None => self.mask_instance_key(key),
        }
    }

    /// Masks a key of `for_each`, keeping different keys different.
    pub fn mask_instance_key<'a>(&self, key: &'a str) -> Cow<'a, str> {
        match self.mask(key) {
            Cow::Owned(masked) => self.numbered(key, &masked),
            plain => plain,
        }
    }

    fn numbered(&self, key: &str, masked: &str) -> Cow<'static, str> {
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
            Value::Number(text) | Value::String(text) if self.hides_all_values() && text.len() > 1 => MASK.into(),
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

/// The same bytes, in order and apart.
pub fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.order_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        kept.end = if touches { kept.end.max(next.end) } else { kept.end };
        touches
    });
    ranges
}
