//! Secrets written inside a longer text: `password=x` in a script, JSON or YAML, a URL's credentials, a key.

mod commands;
mod encoded;
mod labelled;
mod parsed;
mod shapes;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub use self::commands::joined as command_of;
use crate::clues::{Clue, Cue, clues_in};
use crate::names::Sense;
use crate::{SecretsBuilder, looks};

/// A shorter value is masked together with its name, since alone it could be any word.
const SHORTEST_ALONE: usize = 8;

/// How far the end of a value is looked for. A bound keeps the search linear.
const LONGEST_VALUE: usize = 4096;

/// Encodings within encodings that are undone, such as base64 in YAML in JSON.
const DEEPEST: usize = 4;

/// A secret in a text, and where the label that gives it away starts.
pub struct Found {
    label: usize,
    value: Range<usize>,
}

/// Whether [`collect`] or a name could find a secret anywhere in this raw JSON. Far quicker than decoding it.
pub fn may_hold_secret(raw: &str) -> bool {
    let is_unset =
        |rest: &str| ["\":null", "\":\"\"", "\":false", "\":true", "\":[]"].iter().any(|unset| rest.starts_with(unset));
    let is_number = |rest: &str| rest.strip_prefix("\":").is_some_and(|value| value.starts_with(char::is_numeric));
    let is_promising = |clue| match clue {
        Clue::Name(name, sense) => {
            !is_unset(&raw[name.end..]) && (sense == Sense::Secret || !is_number(&raw[name.end..]))
        }
        Clue::Cue(Cue::Flag, at) => commands::may_take_secret(raw, at),
        Clue::Cue(Cue::Hook, at) => shapes::url_around(raw, at).is_some(),
        Clue::Cue(..) | Clue::Token(_) => true,
    };
    clues_in(raw).any(is_promising) || shapes::all(raw).next().is_some() || encoded::runs(raw).next().is_some()
}

pub fn collect(text: &str, secrets: &mut SecretsBuilder) {
    collect_at(text, 0, secrets);
}

/// Says whether it found any.
fn collect_at(text: &str, depth: usize, secrets: &mut SecretsBuilder) -> bool {
    if text.len() < SHORTEST_ALONE || depth > DEEPEST {
        return false;
    }
    let (mut found, mut done, mut hooks_done, mut has_name) = (Vec::new(), 0, 0, false);
    for clue in clues_in(text) {
        let from = found.len();
        match clue {
            Clue::Token(token) => found.push(Found { label: token.start, value: token }),
            Clue::Name(name, sense) if name.start >= done => {
                has_name = true;
                found.extend(commands::piped_into(text, &name));
                labelled::values(text, name, sense, &mut found);
                done = found[from..].iter().map(|each| each.value.end).fold(done, usize::max);
            }
            Clue::Cue(Cue::Flag, at) => found.extend(commands::after_flag(text, at)),
            Clue::Cue(Cue::Identified, at) => found.extend(labelled::identified_by(text, at)),
            Clue::Cue(Cue::Hook, at) if at >= hooks_done => found.extend(shapes::webhook(text, at, &mut hooks_done)),
            // Nothing here says whether it is sensitive, and the plan shows the values that are not.
            Clue::Cue(Cue::Variable, at) => {
                commands::variable(text, at).into_iter().for_each(|it| secrets.add_verbatim(it))
            }
            Clue::Name(..) | Clue::Cue(Cue::Hook, _) => {}
        }
    }
    found.extend(shapes::all(text));
    found.retain(|each| {
        !text[each.value.clone()].trim().is_empty() && !looks::like_placeholder(&text[each.value.clone()])
    });
    found.iter().for_each(|each| each.add(text, secrets));
    let known: FxHashSet<&str> = found.iter().map(|each| &text[each.value.clone()]).collect();
    let is_parsed = has_name && parsed::collect(text, &known, depth, secrets);
    encoded::collect(text, depth, secrets) || is_parsed || !found.is_empty()
}

impl Found {
    /// `value` is a part of `text`.
    fn of(text: &str, label: usize, value: &str) -> Found {
        let start = offset(text, value);
        Found { label: label.min(start), value: start..start + value.len() }
    }

    pub fn add(&self, text: &str, secrets: &mut SecretsBuilder) {
        let value = &text[self.value.clone()];
        secrets.add(if stands_alone(value) { value } else { &text[self.label..self.value.end] });
        if value.contains('\\')
            && let Ok(unescaped) = serde_json::from_str::<String>(&format!("\"{value}\""))
        {
            secrets.add(&unescaped);
        }
    }
}

fn stands_alone(value: &str) -> bool {
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphabetic());
    value.len() >= if is_word { 2 * SHORTEST_ALONE } else { SHORTEST_ALONE }
}

/// Where `part` starts in `text`.
fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_VALUE)]
}

/// At most `most` bytes that end at `at`.
fn before(text: &str, at: usize, most: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(most))..at]
}

/// The inside of the string that `text` starts with.
fn quoted(text: &str) -> Option<&str> {
    let quote = ["\\\"", "\"", "'"].into_iter().find(|quote| text.starts_with(quote))?;
    let line = text[quote.len()..].split('\n').next()?;
    let mut from = 0;
    loop {
        let at = from + line[from..].find(quote)?;
        // SQL and YAML double a quote.
        let is_doubled = quote == "'" && line[at + 1..].starts_with('\'');
        if !is_doubled && (quote == "'" || line[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0)
        {
            return Some(&line[..at]);
        }
        from = at + quote.len() + usize::from(is_doubled);
    }
}

/// The argument of a command that `text` starts with, without its quotes.
fn argument(text: &str) -> &str {
    let ends = |each: char| each.is_whitespace() || "\"'\\;|".contains(each);
    quoted(text).unwrap_or_else(|| &text[..text.find(ends).unwrap_or(text.len())])
}
