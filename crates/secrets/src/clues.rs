//! Finds secret names and tokens in a text. It runs over whole files, so it looks for both in one pass.

use std::ops::Range;

use super::names::{STEMS, Sense, sense};
use super::tokens::{PREFIXES, starts_word};

pub enum Clue {
    /// A name that may mean a secret.
    Name(Range<usize>, Sense),
    /// A credential that is known by its shape.
    Token(Range<usize>),
    Cue(Cue, usize),
}

/// Something that a secret may follow, and that is no name.
#[derive(Clone, Copy)]
pub enum Cue {
    /// SQL's `IDENTIFIED BY`.
    Identified,
    /// A part of a webhook's URL.
    Hook,
    /// What sets one of Terraform's variables in a command.
    Variable,
    /// The dash of a flag such as `-p`.
    Flag,
}

#[rustfmt::skip]
const CUES: &[(&str, Cue)] = &[
    ("IDENTIFIED ", Cue::Identified), ("identified ", Cue::Identified), ("hook", Cue::Hook), ("/bot", Cue::Hook),
    ("/integration/", Cue::Hook), ("TF_VAR_", Cue::Variable), ("-var", Cue::Variable), ("--user", Cue::Flag),
];

/// The bit of a short flag, after those of the stems, the prefixes and the cues.
const SHORT_FLAG: usize = STEMS.len() + PREFIXES.len() + CUES.len();

pub fn clues_in(text: &str) -> impl Iterator<Item = Clue> {
    let (mut names_done, mut tokens_done) = (0, 0);
    Starts::new(text).flat_map(move |(at, found)| {
        let is_new_stem = at >= names_done && is_stem(text, at, found);
        let name = is_new_stem.then(|| name_around(text, at, &mut names_done)).flatten();
        let token = (at >= tokens_done).then(|| token_at(text, at, found, &mut tokens_done)).flatten();
        name.into_iter().chain(token.map(Clue::Token)).chain(cue_at(text, at, found))
    })
}

/// The names in `text` that mean a secret.
pub fn secret_names_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    clues_in(text).filter_map(|clue| match clue {
        Clue::Name(name, Sense::Secret) => Some(name),
        _ => None,
    })
}

pub fn has_stem(name: &str) -> bool {
    Starts::new(name).any(|(at, found)| is_stem(name, at, found))
}

fn is_stem(text: &str, at: usize, found: u64) -> bool {
    set_bits(found).filter_map(|bit| STEMS.get(bit)).any(|&stem| {
        let Some((here, after)) = text.as_bytes()[at..].split_at_checked(stem.len()) else { return false };
        // Plans are full of paths and patterns.
        let goes_on = stem == "pat" && after.first().is_some_and(u8::is_ascii_alphabetic);
        here.eq_ignore_ascii_case(stem.as_bytes()) && !goes_on
    })
}

/// `done` moves past what was read, here and below, so that nothing is read again and again.
fn name_around(text: &str, at: usize, done: &mut usize) -> Option<Clue> {
    let (bytes, in_name) = (text.as_bytes(), |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    let start = at - bytes[*done..at].iter().rev().take_while(in_name).count();
    *done = at + bytes[at..].iter().take_while(in_name).count();
    Some(sense(&text[start..*done])).filter(|&sense| sense != Sense::Plain).map(|sense| Clue::Name(start..*done, sense))
}

fn cue_at(text: &str, at: usize, found: u64) -> Option<Clue> {
    if found >> SHORT_FLAG != 0 {
        return Some(Clue::Cue(Cue::Flag, at + 1));
    }
    let mut cues = set_bits(found >> (STEMS.len() + PREFIXES.len())).filter_map(|bit| CUES.get(bit));
    cues.find(|(start, _)| text[at..].starts_with(start)).map(|&(_, cue)| Clue::Cue(cue, at))
}

fn token_at(text: &str, at: usize, found: u64, done: &mut usize) -> Option<Range<usize>> {
    set_bits(found >> STEMS.len()).filter_map(|bit| PREFIXES.get(bit)).find_map(|&(prefix, shape)| {
        let body = shape.body(text[at..].strip_prefix(prefix).filter(|_| starts_word(text.as_bytes(), at))?);
        let start = at + prefix.len();
        let token = shape.fits(body).then(|| shape.secret(at, start..start + body.len()));
        // What follows the name of a scheme may be a token of another shape.
        *done = if token.is_none() && prefix.ends_with(' ') { start } else { start + body.len() };
        token
    })
}

fn set_bits(mask: u64) -> impl Iterator<Item = usize> {
    let masks = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    masks.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// For each byte, three masks of the stems, prefixes and cues that have it as their first, second and third letter.
static LETTERS: [[u64; 4]; 256] = {
    let (mut table, mut bit) = ([[0; 4]; 256], 0);
    while bit < SHORT_FLAG {
        let word = match bit.checked_sub(STEMS.len()) {
            None => STEMS[bit],
            Some(prefix) if prefix < PREFIXES.len() => PREFIXES[prefix].0,
            Some(cue) => CUES[cue - PREFIXES.len()].0,
        };
        let mut position = 0;
        while position < 3 {
            let letter = word.as_bytes()[position];
            table[letter as usize][position] |= 1 << bit;
            if bit < STEMS.len() {
                table[letter.to_ascii_uppercase() as usize][position] |= 1 << bit;
            }
            position += 1;
        }
        bit += 1;
    }
    let flag = [(b' ', 0), (b'"', 0), (b'-', 1), (b'p', 2), (b'P', 2), (b'a', 2), (b'u', 2), (b'w', 2)];
    let mut letter = 0;
    while letter < flag.len() {
        table[flag[letter].0 as usize][flag[letter].1] |= 1 << SHORT_FLAG;
        letter += 1;
    }
    table
};

/// Each place with the first three letters of some stems or prefixes, and their mask.
struct Starts<'a> {
    bytes: &'a [u8],
    next: usize,
}

impl Starts<'_> {
    fn new(text: &str) -> Starts<'_> {
        Starts { bytes: text.as_bytes(), next: 0 }
    }
}

impl Iterator for Starts<'_> {
    type Item = (usize, u64);

    fn next(&mut self) -> Option<(usize, u64)> {
        let (mut after_one, mut after_two) = (0, 0);
        for (offset, &byte) in self.bytes[self.next..].iter().enumerate() {
            let [first, second, third, _] = LETTERS[usize::from(byte)];
            if after_two & third != 0 {
                self.next += offset - 1;
                return Some((self.next - 1, after_two & third));
            }
            (after_one, after_two) = (first, after_one & second);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str) -> Vec<&str> {
        clues_in(text)
            .filter_map(|clue| if let Clue::Token(token) = clue { Some(&text[token]) } else { None })
            .collect()
    }

    #[test]
    fn finds_whole_names_in_a_text() {
        let text = r#"{"kms_key_id":"é","dbPassword":"x","env":"API_TOKEN=y"}"#;
        assert_eq!(secret_names_in(text).map(|name| &text[name]).collect::<Vec<_>>(), ["dbPassword", "API_TOKEN"]);
    }

    #[test]
    fn finds_tokens_by_their_shape() {
        let body = "a1B2c3D4e5".repeat(3);
        let prefixed =
            ["ghp_", "github_pat_", "glpat-", "xoxb-1-", "SG.a-b.c_d.e-f.", "sk_live_", "npm_", "eyJa.eyJb."];
        for token in prefixed.map(|prefix| format!("{prefix}{body}")) {
            for lead in ["", "é ", "x=", "key-", r"line\n"] {
                assert_eq!(tokens(&format!("{lead}{token}. Next")), [&token], "{lead}");
            }
        }
        assert_eq!(tokens("-H 'X: Bearer abc123def' -H 'Y: Basic YWRhOnB3'"), ["abc123def", "YWRhOnB3"]);
    }

    #[test]
    fn leaves_words_that_start_alike() {
        let text = "npm_config_registry SG.web-01-prod task_live_0123456789ab Bearer authentication, Basic CloudWatch \
            eyJ1c2VyIjoiYWRhIiwicm9sZSI6ImRldiJ9 ghp_ Bearer ${var.x1234567}";
        assert_eq!(tokens(text), [""; 0]);
    }
}
