//! What names say: weak evidence for where a value comes from.

use whyplan_model::{Address, Path};

/// The words of some names, in the singular.
#[derive(Default)]
pub struct Words<'a>(Vec<&'a str>);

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
