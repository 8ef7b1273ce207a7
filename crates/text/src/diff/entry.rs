//! One line inside a block, such as `~ size = 1 -> 2 # forces replacement`.

use whyplan_model::{Str, Value};

use super::token::{Bracket, Token, take_string, take_token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    None,
    Add,
    Remove,
    Change,
}

/// Where a value goes, and what the line says of it.
#[derive(Clone, Debug)]
pub struct Slot {
    pub sign: Sign,
    /// None for an element of a list, and for a closing bracket.
    pub key: Option<Str>,
    pub is_block: bool,
    /// Where the text after the marker starts.
    pub column: usize,
    pub forces: bool,
    pub only_whitespace: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub slot: Slot,
    pub first: Token,
    /// What follows the arrow.
    pub second: Option<Token>,
}

/// Why a line is no entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It starts as one, so the rest may be on the next line.
    Unfinished,
    Other,
}

/// What follows a value on its line.
pub struct Tail {
    pub second: Option<Token>,
    pub forces: bool,
    pub only_whitespace: bool,
}

impl Entry {
    pub fn parse(line: &str) -> Result<Entry, Fault> {
        let line = line.trim_end().trim_end_matches('`');
        let (sign, text) = take_sign(line.trim_start());
        let (key, is_block, value) =
            take_key(text).map_or((None, false, text), |(key, block, rest)| (Some(key), block, rest));
        let unfinished = if key.is_some() || value.starts_with('"') { Fault::Unfinished } else { Fault::Other };
        let (first, rest) = take_token(value).ok_or(unfinished)?;
        if key.is_none() && !is_element(&first, sign, rest) {
            return Err(Fault::Other);
        }
        let Tail { second, forces, only_whitespace } = Tail::parse(rest).ok_or(Fault::Unfinished)?;
        let slot = Slot { sign, key, is_block, column: line.len() - text.len(), forces, only_whitespace };
        Ok(Entry { slot, first, second })
    }

    /// Whether neither HCL nor a diff of HCL would hold this line.
    pub fn is_surely_plan(&self) -> bool {
        let is_placeholder = matches!(self.first, Token::Scalar(Value::Unknown | Value::Secret(_)));
        self.slot.sign == Sign::Change || self.slot.forces || self.second.is_some() || is_placeholder
    }
}

impl Tail {
    /// None if the line ends before the value that its arrow promises.
    pub fn parse(text: &str) -> Option<Tail> {
        let first_remark = text.trim_start().strip_prefix("# forces replacement");
        let rest = first_remark.unwrap_or(text).trim_start();
        let (second, remarks) = match rest.strip_prefix("->").or_else(|| rest.strip_prefix('→')) {
            Some(new) => take_token(new.trim_start()).map(|(token, rest)| (Some(token), rest))?,
            None => (None, rest),
        };
        let forces =
            first_remark.is_some() || remarks.contains("forces replacement") || remarks.contains("force replacement");
        Some(Tail { second, forces, only_whitespace: remarks.contains("# whitespace changes") })
    }
}

/// Of two markers, the first was put there for a Markdown diff. A bullet stands for a marker that Markdown ate.
fn take_sign(text: &str) -> (Sign, &str) {
    let (mut sign, mut rest) = (Sign::None, text);
    for _ in 0..2 {
        let after_replace = rest.strip_prefix("-/+").or_else(|| rest.strip_prefix("+/-"));
        let mut characters = rest.chars();
        sign = match characters.next() {
            _ if after_replace.is_some() => Sign::Change,
            Some('~' | '!') => Sign::Change,
            Some('+') => Sign::Add,
            Some('-' | '–')
                if !characters.as_str().starts_with(|next: char| next.is_ascii_digit() || "->".contains(next)) =>
            {
                Sign::Remove
            }
            Some('*' | '•') if characters.as_str().starts_with(' ') => Sign::None,
            _ => break,
        };
        rest = after_replace.unwrap_or(characters.as_str()).trim_start();
    }
    (sign, rest)
}

/// The name before a value, whether that is a nested block, and the value.
fn take_key(text: &str) -> Option<(Str, bool, &str)> {
    let is_quoted = text.starts_with('"');
    let (key, rest) = if is_quoted {
        take_string(text)?
    } else {
        let (key, rest) = text.split_at(text.find([' ', '\t', '=', '{'])?);
        (key.into(), rest)
    };
    let rest = rest.trim_start();
    if let Some(value) = rest.strip_prefix('=').filter(|value| !value.starts_with(['>', '='])) {
        return (is_quoted || !key.is_empty()).then(|| (key, false, value.trim_start()));
    }
    let is_name =
        !is_quoted && !key.is_empty() && key.chars().all(|each| each.is_alphanumeric() || "_-".contains(each));
    let after_label = take_string(rest).map_or(rest, |(_, after)| after.trim_start());
    let opens = matches!(
        take_token(after_label),
        Some((Token::Open(Bracket::Brace) | Token::Scalar(Value::Map(_) | Value::Unknown), _))
    );
    (is_name && opens).then_some((key, true, after_label))
}

/// Whether a line with no name on it is more than prose that starts like a value.
fn is_element(token: &Token, sign: Sign, rest: &str) -> bool {
    let rest = rest.trim_start();
    let ends_well = rest.is_empty() || rest.starts_with([',', '#', '→']) || rest.starts_with("->");
    match token {
        Token::Bare(word) => {
            !word.contains(' ')
                && (rest.starts_with(',') && (sign != Sign::None || !word.ends_with(char::is_alphabetic)))
        }
        Token::Close(_) => ends_well || rest.starts_with([')', ']', '}']),
        _ => ends_well,
    }
}

/// Whether a trimmed line stands for lines that were left out: `...`, `[snip]`, `<rest omitted>`.
pub fn is_elision(text: &str) -> bool {
    const WORDS: [&str; 12] =
        ["snip", "omit", "truncat", "redact", "remov", "cut", "more", "etc", "skip", "trim", "elid", "brevity"];
    let inside = text.trim_matches(|each: char| "#/*-+~[]<>(), ".contains(each));
    let has_dots = ["..", "…", ". .", "⋮"].iter().any(|dots| inside.starts_with(dots) || inside.ends_with(dots));
    let is_set_off = inside.len() < text.len() && !text.ends_with(char::is_alphanumeric);
    let is_short = inside.len() <= 60 && !inside.contains(['=', '"', ':']);
    is_short && (has_dots || is_set_off && WORDS.iter().any(|word| inside.to_ascii_lowercase().contains(word)))
}
