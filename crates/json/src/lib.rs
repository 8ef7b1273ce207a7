//! A pull reader of JSON that can pass over a value without decoding it, and keeps the digits of numbers.
//!
//! Every method reads exactly one value. One of another type than was asked for is passed over, since plans are
//! trimmed and edited, and fields change shape between releases.
//!
//! It is a crate of its own so that the browser build can compile it for speed, and the other readers for size.

mod skim;

use std::borrow::Cow;

use whyplan_model::{Str, Value};

/// Levels of objects and arrays. A module in a module takes three.
pub const DEEPEST_JSON: usize = 200;

/// serde_json is asked for the exact place afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    Syntax,
    TooDeep,
    /// Valid JSON, but not as Terraform writes it.
    Shape,
}

pub type Parsed<T> = Result<T, Malformed>;

pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    has_run_off: bool,
    /// Members of the objects being decoded, so that each object is allocated once, at its size.
    pending: Vec<(Str, Value)>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { text, at: 0, depth: 0, has_run_off: false, pending: Vec::new() }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Whether the text ended inside a value that was being passed over.
    pub fn has_run_off(&self) -> bool {
        self.has_run_off
    }

    /// Calls `read` at each member of an object.
    pub fn members(&mut self, mut read: impl FnMut(&mut Self, &str) -> Parsed<()>) -> Parsed<()> {
        self.sequence(b'{', b'}', |cursor| {
            let key = cursor.quoted()?;
            if cursor.eat(b':') { read(cursor, &key) } else { Err(Malformed::Syntax) }
        })
    }

    /// Calls `read` at each element of an array.
    pub fn items(&mut self, read: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.sequence(b'[', b']', read)
    }

    /// Empty if the value is no string.
    pub fn string(&mut self) -> Parsed<Cow<'a, str>> {
        if self.peek()? == b'"' { self.quoted() } else { self.skip().map(|()| Cow::default()) }
    }

    pub fn is_true(&mut self) -> Parsed<bool> {
        Ok(self.raw()? == "true")
    }

    pub fn skip(&mut self) -> Parsed<()> {
        self.raw().map(drop)
    }

    /// The text of the value. Of its inside, only quotes and brackets are checked.
    pub fn raw(&mut self) -> Parsed<&'a str> {
        let first = self.peek()?;
        let rest = self.rest().as_bytes();
        let length = match first {
            b'{' | b'[' => skim::container(rest, DEEPEST_JSON.saturating_sub(self.depth)),
            b'"' => skim::string(rest).map(|(length, _)| length),
            _ => return self.take(skim::scalar(rest)?),
        };
        self.has_run_off = length.is_err();
        self.take(length?)
    }

    /// [`Cursor::raw`], but quicker where the value repeats the object `likely`.
    pub fn raw_like(&mut self, likely: &str) -> Parsed<&'a str> {
        if self.peek()? == b'{' && likely.ends_with('}') && self.rest().starts_with(likely) {
            return self.take(likely.len());
        }
        self.raw()
    }

    pub fn value(&mut self) -> Parsed<Value> {
        Ok(match self.peek()? {
            b'"' => Value::String(self.quoted()?.into()),
            b'{' => {
                let first = self.pending.len();
                self.members(|cursor, key| cursor.value().map(|value| cursor.pending.push((key.into(), value))))?;
                Value::Map(self.pending.drain(first..).collect())
            }
            b'[' => {
                let mut items = Vec::new();
                self.items(|cursor| cursor.value().map(|item| items.push(item)))?;
                Value::List(items)
            }
            _ => match self.raw()? {
                "null" => Value::Null,
                "true" => Value::Bool(true),
                "false" => Value::Bool(false),
                digits => Value::Number(digits.into()),
            },
        })
    }

    fn sequence(&mut self, open: u8, close: u8, mut read: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if !self.eat(open) {
            return self.skip();
        }
        if self.depth >= DEEPEST_JSON {
            return Err(Malformed::TooDeep);
        }
        self.depth += 1;
        let mut ended = self.eat(close);
        while !ended {
            read(self)?;
            ended = !self.eat(b',');
            if ended && !self.eat(close) {
                return Err(Malformed::Syntax);
            }
        }
        self.depth -= 1;
        Ok(())
    }

    #[inline]
    fn quoted(&mut self) -> Parsed<Cow<'a, str>> {
        if self.peek()? != b'"' {
            return Err(Malformed::Syntax);
        }
        let (length, has_escapes) = skim::string(self.rest().as_bytes())?;
        let literal = self.take(length)?;
        if has_escapes {
            return serde_json::from_str(literal).map(Cow::Owned).map_err(|_| Malformed::Syntax);
        }
        literal.get(1..length - 1).map(Cow::Borrowed).ok_or(Malformed::Syntax)
    }

    fn take(&mut self, length: usize) -> Parsed<&'a str> {
        let taken = self.text.get(self.at..self.at + length).ok_or(Malformed::Syntax)?;
        self.at += length;
        Ok(taken)
    }

    fn eat(&mut self, wanted: u8) -> bool {
        let found = self.peek() == Ok(wanted);
        self.at += usize::from(found);
        found
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Parsed<u8> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                // Web pages indent with no-break spaces.
                Some(0xc2) if self.rest().starts_with('\u{a0}') => self.at += 2,
                next => return next.copied().ok_or(Malformed::Syntax),
            }
        }
    }
}

/// Decodes text from [`Cursor::raw`]; an absent value, which is empty text, is null.
pub fn decode(raw: &str) -> Parsed<Value> {
    if raw.is_empty() { Ok(Value::Null) } else { Cursor::new(raw).value() }
}
