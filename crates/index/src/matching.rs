//! Finds upstream values inside downstream ones: whole, as a part, hashed or in base64, whatever their case.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;
use whyplan_model::{Value, digests};

/// Up to this many texts are searched for one by one.
const FEW: usize = 8;
/// A shorter text counts only when it is the whole of the other.
const SHORTEST_PART: usize = 4;
/// Texts that share their rarest word with more than this many are not told apart.
const MOST_PER_WORD: usize = 256;
const LONGEST_HASHED: usize = 64 * 1024;

/// Each text under its rarest word, with that word's offset.
type ByWord = FxHashMap<Box<str>, Vec<(usize, usize)>>;

pub struct Matcher<'p> {
    texts: Vec<Held<'p>>,
    by_text: FxHashMap<Cow<'p, str>, usize>,
    by_word: OnceCell<ByWord>,
    by_digest: OnceCell<FxHashMap<String, usize>>,
}

pub struct Held<'p> {
    pub original: &'p str,
    lower: Cow<'p, str>,
    /// As they were given to [`Matcher::new`], in that order.
    pub holders: Vec<usize>,
}

pub struct Hit<'m, 'p> {
    pub held: &'m Held<'p>,
    pub range: Range<usize>,
    pub is_whole: bool,
}

impl<'p> Matcher<'p> {
    pub fn new(values: impl IntoIterator<Item = (usize, &'p Value)>) -> Matcher<'p> {
        let (mut texts, mut by_text) = (Vec::<Held>::new(), FxHashMap::default());
        for (holder, value) in values {
            value.each_text(&mut |original| {
                let at = *by_text.entry(lower(original)).or_insert_with_key(|lower| {
                    texts.push(Held { original, lower: lower.clone(), holders: Vec::new() });
                    texts.len() - 1
                });
                if texts[at].holders.last() != Some(&holder) {
                    texts[at].holders.push(holder);
                }
            });
        }
        Matcher { texts, by_text, by_word: OnceCell::new(), by_digest: OnceCell::new() }
    }

    /// The text that equals `haystack`.
    pub fn find_whole(&self, haystack: &str) -> Option<Hit<'_, 'p>> {
        let at = *self.by_text.get(&*lower(haystack)).filter(|_| !haystack.is_empty())?;
        Some(Hit { held: &self.texts[at], range: 0..haystack.len(), is_whole: true })
    }

    /// The text that equals `haystack`, or failing that, those that it holds.
    pub fn find_closest(&self, haystack: &str) -> Vec<Hit<'_, 'p>> {
        self.find_whole(haystack).map_or_else(|| self.find(haystack), |hit| vec![hit])
    }

    /// The texts that `haystack` equals or holds.
    pub fn find(&self, haystack: &str) -> Vec<Hit<'_, 'p>> {
        if haystack.is_empty() || self.texts.is_empty() {
            return Vec::new();
        }
        let lowered = lower(haystack);
        let hit = |(at, range): (usize, Range<usize>)| Hit {
            held: &self.texts[at],
            is_whole: range.len() == haystack.len(),
            range,
        };
        let mut hits: Vec<_> =
            self.find_whole(haystack).into_iter().chain(self.parts(&lowered).into_iter().map(hit)).collect();
        for (start, word) in words(&lowered).filter(|(_, word)| digests::is_shaped_like_one(word)) {
            hits.extend(self.by_digest().get(word).map(|&at| hit((at, start..start + word.len()))));
        }
        if let Some(decoded) = BASE64_STANDARD.decode(haystack).ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
            let encoded = |offset: usize| if offset == decoded.len() { haystack.len() } else { offset + offset / 3 };
            hits.extend(
                self.find(&decoded)
                    .into_iter()
                    .map(|it| Hit { range: encoded(it.range.start)..encoded(it.range.end), ..it }),
            );
        }
        hits
    }

    fn parts(&self, haystack: &str) -> Vec<(usize, Range<usize>)> {
        let is_part = |text: &str| (SHORTEST_PART..haystack.len()).contains(&text.len());
        let mut found = Vec::new();
        if self.texts.len() <= FEW {
            for (at, held) in self.texts.iter().enumerate().filter(|(_, held)| is_part(&held.lower)) {
                let ranges = haystack.match_indices(&*held.lower).map(|(start, text)| start..start + text.len());
                // A random suffix is often glued to a name, but `net-01` inside `subnet-01` is chance.
                let may_be_glued =
                    is_distinctive(&held.lower) && held.lower.bytes().all(|byte| byte.is_ascii_alphanumeric());
                let mut fitting = ranges.filter(|range| may_be_glued || stands_alone(haystack, range));
                found.extend(fitting.next().map(|range| (at, range)));
            }
            return found;
        }
        for (position, word) in words(haystack) {
            for &(at, offset) in self.by_word().get(word).into_iter().flatten().take(MOST_PER_WORD) {
                let text = &*self.texts[at].lower;
                let Some(range) = position.checked_sub(offset).map(|start| start..start + text.len()) else { continue };
                if is_part(text) && haystack.get(range.clone()) == Some(text) && stands_alone(haystack, &range) {
                    found.push((at, range));
                }
            }
        }
        found
    }

    fn by_word(&self) -> &ByWord {
        self.by_word.get_or_init(|| {
            let sample = |at: usize| words(&self.texts[at].lower).take(32);
            let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
            (0..self.texts.len()).flat_map(sample).for_each(|(_, word)| *counts.entry(word).or_default() += 1);
            let mut by_word: ByWord = FxHashMap::default();
            for at in 0..self.texts.len() {
                if let Some((offset, word)) = sample(at).min_by_key(|(_, word)| counts.get(word)) {
                    by_word.entry(word.into()).or_default().push((at, offset));
                }
            }
            by_word
        })
    }

    fn by_digest(&self) -> &FxHashMap<String, usize> {
        self.by_digest.get_or_init(|| {
            let hashed = self.texts.iter().enumerate().filter(|(_, held)| held.original.len() <= LONGEST_HASHED);
            hashed.flat_map(|(at, held)| digests::common(held.original).map(|digest| (digest, at))).collect()
        })
    }
}

/// Whether `outer` holds any text of `inner`.
pub fn carries(outer: &Value, inner: &Value) -> bool {
    let (matcher, mut found) = (Matcher::new([(0, inner)]), outer.same_as(inner));
    outer.each_text(&mut |text| found = found || !matcher.find(text).is_empty());
    found
}

/// Whether a text is unlikely to turn up by chance: an id is, `true` and `eu-west-1` are not.
pub fn is_distinctive(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    text.len() >= 20 || text.len() >= 8 && digits >= 3 || text.len() >= 12 && text.contains(['-', '_', '.', '/', ':'])
}

/// Whether, apart from the `matched` ranges, a text holds something that looks generated: an id or a digest.
pub fn has_opaque_rest(text: &str, matched: &[Range<usize>]) -> bool {
    let is_opaque = |word: &str| word.len() >= 8 && word.bytes().any(|byte| byte.is_ascii_digit());
    let is_matched = |start: usize| {
        let before = matched.partition_point(|range| range.start <= start);
        matched[..before].last().is_some_and(|range| range.contains(&start))
    };
    words(text).any(|(start, word)| is_opaque(word) && !is_matched(start))
}

fn stands_alone(haystack: &str, range: &Range<usize>) -> bool {
    let bytes = haystack.as_bytes();
    let is_inside_word =
        |at: usize| at > 0 && bytes.get(at - 1..=at).is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    !is_inside_word(range.start) && !is_inside_word(range.end)
}

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let parts = text.split(|each: char| !each.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    parts.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Clouds give ids back in another case than they were sent in.
fn lower(text: &str) -> Cow<'_, str> {
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) { text.to_ascii_lowercase().into() } else { text.into() }
}
