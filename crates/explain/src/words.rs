//! What names say: weak evidence for where a value comes from, and plain words for a resource type.

use whyplan_model::{Address, Path, counted};

/// `key vault secret` for `azurerm_key_vault_secret`.
pub fn noun(type_name: &str) -> String {
    let without_provider = type_name.split_once('_').filter(|_| !is_generic(type_name));
    without_provider.map_or(type_name, |(_, rest)| rest).replace('_', " ")
}

/// `3 key vault secrets`.
pub fn nouns(number: usize, type_name: &str) -> String {
    let noun = if is_generic(type_name) { "resource".to_owned() } else { noun(type_name) };
    let many = counted(number, &noun);
    match noun.as_bytes() {
        _ if number == 1 => many,
        [.., b's' | b'x'] | [.., b'c' | b's', b'h'] => format!("{}es", &many[..many.len() - 1]),
        [.., before, b'y'] if !b"aeiou".contains(before) => format!("{}ies", &many[..many.len() - 2]),
        _ => many,
    }
}

/// Whether a type says nothing without its provider's name.
pub(crate) fn is_generic(type_name: &str) -> bool {
    matches!(type_name.split('_').next(), Some("null" | "terraform" | "random" | "time" | "local"))
}

/// The words of some names, in the singular.
#[derive(Default)]
pub(crate) struct Words<'a>(Vec<&'a str>);

impl<'a> Words<'a> {
    pub fn of(names: impl IntoIterator<Item = &'a str>) -> Words<'a> {
        Words(names.into_iter().flat_map(split).collect())
    }

    /// The innermost name of a path.
    pub fn of_path(path: &'a Path) -> Words<'a> {
        Words::of(path.last_key())
    }

    fn has(&self, word: &str) -> bool {
        self.0.iter().any(|each| each.eq_ignore_ascii_case(word))
    }

    pub fn has_any(&self, name: &str) -> bool {
        split(name).any(|word| self.has(word))
    }

    pub fn has_all(&self, name: &str) -> bool {
        split(name).next().is_some() && split(name).all(|word| self.has(word))
    }

    /// How well these words name a resource, by its own name or by its type; 0 if not at all.
    pub fn naming(&self, address: &Address) -> u32 {
        let by_name = if self.has_all(address.name()) { 3 } else { u32::from(self.has_any(address.name())) };
        let type_words = || split(address.type_name()).skip(1);
        let by_type = type_words().filter(|word| self.has(word)).count() as u32;
        let names_the_kind = type_words().last().is_some_and(|word| self.has(word));
        by_name + by_type + u32::from(names_the_kind)
    }

    /// How well these words name an attribute of a resource.
    pub fn likeness(&self, address: &Address, attribute: &Path) -> u32 {
        let name = attribute.last_key().unwrap_or_default();
        2 * self.naming(address) + u32::from(self.has_any(name)) + 2 * u32::from(self.has_all(name))
    }
}

fn split(name: &str) -> impl Iterator<Item = &str> {
    let words = name.split(|each: char| !each.is_alphanumeric());
    let telling = words.filter(|word| !matches!(*word, "" | "this" | "main" | "default" | "data" | "resource"));
    telling.map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(word))
}

/// Whether other resources commonly refer to a resource by this attribute.
pub(crate) fn is_identity(attribute: &Path) -> bool {
    attribute.len() == 1 && attribute.top().is_some_and(whyplan_providers::is_identity)
}
