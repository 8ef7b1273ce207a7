//! A set of texts, in which a run of whole words can be found too.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Texts {
    whole: FxHashSet<Box<str>>,
    index: OnceCell<Index>,
}

struct Index {
    texts: Vec<Box<str>>,
    /// The positions of the texts that hold each word.
    holders: FxHashMap<Box<str>, Vec<u32>>,
}

impl Texts {
    pub fn add(&mut self, text: &str) {
        if !self.whole.contains(text) {
            self.whole.insert(text.into());
        }
    }

    /// `staging` is held by `app-staging-db`, but `1234` is not by `9912345`.
    pub fn hold(&self, text: &str) -> bool {
        if self.whole.contains(text) {
            return true;
        }
        let (index, text) = (self.index.get_or_init(|| self.index()), text.trim());
        let holders = words(text).map(|word| index.holders.get(word).map_or(&[][..], Vec::as_slice));
        let rarest = holders.min_by_key(|holders| holders.len()).unwrap_or_default();
        rarest.iter().any(|&at| holds_as_words(&index.texts[at as usize], text))
    }

    fn index(&self) -> Index {
        let (texts, mut holders) = (Vec::from_iter(self.whole.iter().cloned()), FxHashMap::<_, Vec<u32>>::default());
        for (at, text) in (0..).zip(&texts) {
            for word in words(text) {
                match holders.get_mut(word) {
                    Some(known) => known.extend(Some(at).filter(|at| known.last() != Some(at))),
                    None => _ = holders.insert(Box::<str>::from(word), vec![at]),
                }
            }
        }
        Index { texts, holders }
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn holds_as_words(whole: &str, part: &str) -> bool {
    let is_joined =
        |one: Option<char>, other: Option<char>| [one, other].iter().all(|it| it.is_some_and(char::is_alphanumeric));
    memchr::memmem::find_iter(whole.as_bytes(), part).any(|at| {
        !is_joined(whole[..at].chars().next_back(), part.chars().next())
            && !is_joined(part.chars().next_back(), whole[at + part.len()..].chars().next())
    })
}

#[test]
fn holds_runs_of_whole_words_only() {
    let mut texts = Texts::default();
    ["app-staging-db", "9912345", "10.0.0.0/16"].into_iter().for_each(|text| texts.add(text));
    let held =
        ["staging", "-staging-db", "10.0.0.0/16", "1234", "stag", "db-app", "10.0.0.0/1"].map(|it| texts.hold(it));
    assert_eq!(held, [true, true, true, false, false, false, false]);
}
