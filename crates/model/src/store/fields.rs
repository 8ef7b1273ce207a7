//! For `#[serde(serialize_with)]`: each says in which [`Place`] the texts of a field stand.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::values::{Stored, stored};
use super::{Place, with_censor};
use crate::{Path, Step, Str, Value};

/// A string, or several.
pub trait Texts: Serialize + Sized {
    fn mapped(&self, map: &mut dyn FnMut(&str) -> String) -> Self;
}

impl Texts for String {
    fn mapped(&self, map: &mut dyn FnMut(&str) -> String) -> String {
        map(self)
    }
}

impl Texts for Str {
    fn mapped(&self, map: &mut dyn FnMut(&str) -> String) -> Str {
        map(self).into()
    }
}

impl<T: Texts> Texts for Option<T> {
    fn mapped(&self, map: &mut dyn FnMut(&str) -> String) -> Option<T> {
        self.as_ref().map(|texts| texts.mapped(map))
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn mapped(&self, map: &mut dyn FnMut(&str) -> String) -> Vec<T> {
        self.iter().map(|texts| texts.mapped(map)).collect()
    }
}

macro_rules! places {
    ($($function:ident: $place:ident),*) => {$(
        pub fn $function<T: Texts, S: Serializer>(texts: &T, out: S) -> Result<S::Ok, S::Error> {
            with_censor(|censor| texts.mapped(&mut |text| censor.text(Place::$place, text)))?.serialize(out)
        }
    )*};
}

places!(name: Name, attribute: Attribute, label: Label, message: Message, text: Text, hcl: Hcl);

pub fn words<S: Serializer>(words: &String, out: S) -> Result<S::Ok, S::Error> {
    already_masked(words, Place::Words, out)
}

pub fn code<T: Texts, S: Serializer>(code: &T, out: S) -> Result<S::Ok, S::Error> {
    already_masked(code, Place::Code, out)
}

/// Sentences also go to the page, with no censor.
fn already_masked<T: Texts, S: Serializer>(texts: &T, place: Place, out: S) -> Result<S::Ok, S::Error> {
    let censored = with_censor::<_, S::Error>(|censor| texts.mapped(&mut |text| censor.text(place, text)));
    censored.as_ref().unwrap_or(texts).serialize(out)
}

/// A literal of the sources.
pub(crate) fn written<S: Serializer>(value: &Value, out: S) -> Result<S::Ok, S::Error> {
    with_censor(|censor| stored(value, [Place::Written; 3], censor))?.serialize(out)
}

pub(crate) fn variables<S: Serializer>(values: &BTreeMap<Str, Value>, out: S) -> Result<S::Ok, S::Error> {
    let all: BTreeMap<&Str, Stored> = with_censor(|censor| {
        values.iter().map(|(name, value)| (name, stored(value, [Place::Written; 3], censor))).collect()
    })?;
    all.serialize(out)
}

/// The steps of a reference, whose keys are literals of the sources.
pub(crate) fn written_path<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
    steps(path, [Place::Written; 2], out)
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        steps(self, [Place::Attribute, Place::Key], out)
    }
}

fn steps<S: Serializer>(path: &Path, [first, later]: [Place; 2], out: S) -> Result<S::Ok, S::Error> {
    let steps: Vec<Step> = with_censor(|censor| {
        let step = |(position, step): (usize, &Step)| match step {
            Step::Key(key) => Step::Key(censor.text(if position == 0 { first } else { later }, key).into()),
            Step::Index(_) => step.clone(),
        };
        path.iter().enumerate().map(step).collect()
    })?;
    steps.serialize(out)
}
