//! What changes between two texts, word by word.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use whyplan_model::Value;
use whyplan_model::diff::{RunKind, runs};

/// Of a longer stretch that differs, only the ends are matched.
const MOST_ALIGNED: usize = 600;
/// Bytes beyond which a text is not split into words.
const LONGEST_SPLIT: usize = 100_000;
/// Texts of one side of a list that are paired with each of the other's.
const MOST_PAIRED: usize = 6;

pub(super) struct Alignment {
    pub old: String,
    pub new: String,
    /// In the old text and in the new, in order.
    fragments: Vec<(Range<usize>, Range<usize>)>,
    /// The old text is gone, and the new one only stood beside it.
    pub is_of_siblings: bool,
}

impl Alignment {
    pub fn new(old: &str, new: &str) -> Alignment {
        let decoded = |text: &str| String::from_utf8(BASE64_STANDARD.decode(text).ok().filter(|it| it.len() > 8)?).ok();
        let (old, new) = decoded(old).zip(decoded(new)).unwrap_or((old.into(), new.into()));
        if old.len().max(new.len()) > LONGEST_SPLIT {
            return Alignment { fragments: vec![middle(&old, &new)], old, new, is_of_siblings: false };
        }
        let (before, after) = (tokens(&old), tokens(&new));
        let bytes = |all: &[&str], text: &str, range: Range<usize>| {
            let offset =
                |at: usize| all.get(at).map_or(text.len(), |token| token.as_ptr().addr() - text.as_ptr().addr());
            offset(range.start)..offset(range.end)
        };
        let fragments = differing(&before, &after)
            .into_iter()
            .map(|(a, b)| (bytes(&before, &old, a), bytes(&after, &new, b)))
            .collect();
        Alignment { fragments, old, new, is_of_siblings: false }
    }

    /// Of two scalars, or between the texts that a collection loses and those that it has.
    pub fn all(old: &Value, new: &Value) -> Vec<Alignment> {
        let (before, after) = (texts(old), texts(new));
        if let ([old], [new]) = (&before[..], &after[..]) {
            return vec![Alignment::new(old, new)];
        }
        let [lost, gained] = [(&before, &after), (&after, &before)].map(|(side, other)| {
            let other: rustc_hash::FxHashSet<_> = other.iter().collect();
            side.iter().copied().filter(|text| !other.contains(text)).take(MOST_PAIRED).collect::<Vec<_>>()
        });
        match (&lost[..], &gained[..]) {
            ([], _) => gained.iter().map(|new| Alignment::new("", new)).collect(),
            _ if lost.len() == gained.len() => {
                lost.iter().zip(&gained).map(|(old, new)| Alignment::new(old, new)).collect()
            }
            (_, []) if after.is_empty() => lost.iter().map(|old| Alignment::new(old, "")).collect(),
            _ => {
                let others = if gained.is_empty() { &after } else { &gained };
                let pair = |old, new| Alignment { is_of_siblings: gained.is_empty(), ..Alignment::new(old, new) };
                lost.iter().flat_map(|old| others.iter().take(MOST_PAIRED).map(|new| pair(old, new))).collect()
            }
        }
    }

    /// The words that go, each with those that take their place.
    pub fn substitutions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fragments.iter().map(|(old, new)| (&self.old[old.clone()], &self.new[new.clone()]))
    }

    /// What the old text has in each place where the new one has `part`, if that is something else.
    pub fn former(&self, part: &str) -> Vec<String> {
        let (new, wanted) = (self.new.to_ascii_lowercase(), part.to_ascii_lowercase());
        let places = new.match_indices(&wanted).take(if part.is_empty() { 0 } else { 64 });
        places.filter_map(|(start, _)| self.former_at(start..start + part.len(), part)).take(3).collect()
    }

    fn former_at(&self, place: Range<usize>, part: &str) -> Option<String> {
        let (mut text, mut done) = (String::new(), place.start);
        for (old, new) in self.fragments.iter().filter(|(_, new)| new.start <= place.end && place.start <= new.end) {
            // A fragment is whole words, which may reach out of the part where both texts agree.
            let (outer, inner) =
                (&self.new[new.start..place.start.max(new.start)], new.start.max(place.start)..new.end.min(place.end));
            let old =
                self.old[old.clone()].strip_prefix(outer).and_then(|it| it.strip_suffix(&self.new[inner.end..new.end]));
            match old {
                Some(old) => text.extend([&self.new[done..inner.start], old]),
                None if inner.is_empty() => continue,
                None => return None,
            }
            done = inner.end;
        }
        text += &self.new[done..place.end];
        // The part was turned to another case on its way.
        let text =
            if self.new[place] == *part || part.contains(char::is_uppercase) { text } else { text.to_lowercase() };
        (text != part).then_some(text)
    }

    /// `text` with its new words turned back: all at once, then in each single place.
    pub fn reverted(&self, text: &str) -> Vec<String> {
        let mut places = Vec::new();
        for (old, new) in self.substitutions().filter(|(_, new)| !new.is_empty()).take(8) {
            let is_word_end = |at: usize| {
                !(text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric))
            };
            let whole = text.match_indices(new).filter(|(at, _)| is_word_end(*at) && is_word_end(at + new.len()));
            places.extend(whole.map(|(at, _)| (at, at + new.len(), old)).take(4));
        }
        whyplan_sort::Sort::order(&mut places[..]);
        places.dedup_by(|next, last| next.0 < last.1);
        let apply = |places: &[(usize, usize, &str)]| {
            places
                .iter()
                .rev()
                .fold(text.to_owned(), |text, (start, end, old)| [&text[..*start], old, &text[*end..]].concat())
        };
        places
            .chunks(places.len().max(1))
            .chain(places.chunks(1).take(if places.len() > 1 { 4 } else { 0 }))
            .map(apply)
            .collect()
    }

    /// Whether `part` stands in the new text where something changes.
    pub fn shows(&self, part: &str) -> bool {
        let (new, wanted) = (self.new.to_ascii_lowercase(), part.to_ascii_lowercase());
        let is_word = |it: &str| {
            it.eq_ignore_ascii_case(part)
                || it.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(part))
        };
        self.substitutions().any(|(_, it)| !part.is_empty() && is_word(it))
            || part.len() > 3 && new.contains(&wanted) && !self.old.to_ascii_lowercase().contains(&wanted)
    }
}

fn texts(value: &Value) -> Vec<&str> {
    let mut found = Vec::new();
    value.each_text(&mut |text| found.push(text));
    found
}

/// Words, and each other character alone.
fn tokens(text: &str) -> Vec<&str> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|each: char| !each.is_alphanumeric()).unwrap_or(rest.len()).max(first.len_utf8());
        found.push(&rest[..end]);
        rest = &rest[end..];
    }
    found
}

fn differing(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (before, after) = (head..old.len() - tail, head..new.len() - tail);
    let is_word = |token: &str| token.starts_with(char::is_alphanumeric);
    if before.len() == after.len() && before.clone().all(|at| is_word(old[at]) == is_word(new[at])) {
        return before.filter(|&at| old[at] != new[at]).map(|at| (at..at + 1, at..at + 1)).collect();
    }
    if before.len().max(after.len()) > MOST_ALIGNED {
        return vec![(before, after)];
    }
    let shifted = |range: Range<usize>| range.start + head..range.end + head;
    let differences = runs(&old[before], &new[after]).into_iter().filter(|run| run.kind != RunKind::Same);
    differences.map(|run| (shifted(run.before), shifted(run.after))).collect()
}

/// All that lies between the ends that both texts share.
fn middle(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    let head = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
    let shared = old[head..].bytes().rev().zip(new[head..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let tail = old.len() - old.ceil_char_boundary(old.len() - shared);
    let is_part = char::is_alphanumeric;
    let head = old[..head].trim_end_matches(is_part).len();
    let tail = old[old.len() - tail..].trim_start_matches(is_part).len();
    (head..old.len() - tail, head..new.len() - tail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_long_text_changes_in_whole_words_too() {
        let text = |word| format!("{0}{word}{0}", " é ".repeat(LONGEST_SPLIT));
        let alignment = Alignment::new(&text("caféine"), &text("cafèine"));
        assert_eq!(alignment.substitutions().collect::<Vec<_>>(), [("caféine", "cafèine")]);
    }
}
