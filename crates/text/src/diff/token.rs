//! The values and brackets on a line of a diff.

use whyplan_model::{Map, Secret, Str, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Scalar(Value),
    /// Words without quotes: a value that was blanked out, or an expression of HCL.
    Bare(Str),
    Open(Bracket),
    Close(Bracket),
    Heredoc(Str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Brace,
    Square,
    /// `jsonencode(`
    Json,
}

pub const WITHHELD: Value = Value::Secret(Secret::Withheld(0));
/// A withheld value that differs from [`WITHHELD`].
pub const WITHHELD_NEW: Value = Value::Secret(Secret::Withheld(1));

/// Reads the token at the start of `text`. There is none if the line was cut or wrapped inside it.
pub fn take_token(text: &str) -> Option<(Token, &str)> {
    let scalar = |value, length: usize| Some((Token::Scalar(value), &text[length..]));
    match text.chars().next()? {
        '"' => take_string(text).map(|(string, rest)| (Token::Scalar(Value::String(string)), rest)),
        '(' => {
            let (words, rest) = text[1..].split_once(')')?;
            Some((placeholder(words).map_or_else(|| Token::Bare(words.into()), Token::Scalar), rest))
        }
        '{' if text.starts_with("{}") => scalar(Value::Map(Map::default()), 2),
        '[' if text.starts_with("[]") => scalar(Value::List(Vec::new()), 2),
        '{' if ends_line(&text[1..]) => Some((Token::Open(Bracket::Brace), &text[1..])),
        '[' if ends_line(&text[1..]) => Some((Token::Open(Bracket::Square), &text[1..])),
        '}' => Some((Token::Close(Bracket::Brace), &text[1..])),
        ']' => Some((Token::Close(Bracket::Square), &text[1..])),
        ')' => Some((Token::Close(Bracket::Json), &text[1..])),
        _ => take_word(text),
    }
}

fn placeholder(words: &str) -> Option<Value> {
    Some(match words {
        "known after apply" => Value::Unknown,
        "sensitive value" | "sensitive" => WITHHELD,
        "write-only attribute" | "sensitive, write-only attribute" => Value::Null,
        _ => return None,
    })
}

fn ends_line(rest: &str) -> bool {
    let rest = rest.trim_start();
    rest.is_empty() || rest.starts_with('#') || rest.starts_with("<-") || rest.starts_with("//")
}

fn take_word(text: &str) -> Option<(Token, &str)> {
    if let Some(inside) = text.strip_prefix("jsonencode(") {
        if ends_line(inside) {
            return Some((Token::Open(Bracket::Json), inside));
        }
        if let Some((json, rest)) = inside.split_once(')') {
            return Some((Token::Scalar(json.trim().into()), rest));
        }
    }
    if let Some(opener) = text.strip_prefix("<<") {
        let opener = opener.trim_start_matches(['-', '~']);
        let (tag, rest) = opener.split_at(opener.find(|each: char| !each.is_alphanumeric()).unwrap_or(opener.len()));
        if !tag.is_empty() && ends_line(rest) {
            return Some((Token::Heredoc(tag.into()), rest));
        }
    }
    let end = [" ->", " #"].iter().filter_map(|stop| text.find(stop)).min().unwrap_or(text.len());
    let word = text[..end].trim_end().trim_end_matches(',');
    let token = match word {
        "" => return None,
        "null" => Token::Scalar(Value::Null),
        "true" | "false" => Token::Scalar(Value::Bool(word == "true")),
        _ if is_number(word) => Token::Scalar(Value::Number(word.into())),
        _ => Token::Bare(word.into()),
    };
    Some((token, &text[word.len()..]))
}

fn is_number(word: &str) -> bool {
    word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) && word.parse::<f64>().is_ok()
}

/// Reads the quoted string at the start of `text`. A quote in the midst of a word, whose backslash Markdown ate,
/// does not end it.
pub fn take_string(text: &str) -> Option<(Str, &str)> {
    let (mut string, mut rest) = (Str::default(), text.strip_prefix('"')?);
    loop {
        let (plain, special) = rest.split_at(rest.find(['"', '\\'])?);
        string.push_str(plain);
        rest = &special[1..];
        if special.starts_with('\\') {
            rest = push_escaped(rest, &mut string)?;
        } else if could_follow_string(rest) {
            return Some((string, rest));
        } else {
            string.push('"');
        }
    }
}

fn could_follow_string(rest: &str) -> bool {
    let after_mark = rest.strip_prefix([',', ')', '`', '{', '}']).unwrap_or(rest).trim_start_matches([',', '.', ')']);
    after_mark.is_empty()
        || after_mark.starts_with(char::is_whitespace)
        || rest.starts_with('=')
        || rest.starts_with("->")
}

fn push_escaped<'a>(text: &'a str, string: &mut Str) -> Option<&'a str> {
    let letter = text.chars().next()?;
    let rest = &text[letter.len_utf8()..];
    let digits = match letter {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => 0,
    };
    let coded = rest.get(..digits).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
    match (letter, coded) {
        (_, Some(coded)) => string.push(coded),
        ('n', _) => string.push('\n'),
        ('r', _) => string.push('\r'),
        ('t', _) => string.push('\t'),
        ('"' | '\\', _) => string.push(letter),
        _ => string.extend(['\\', letter]),
    }
    Some(if coded.is_some() { &rest[digits..] } else { rest })
}
