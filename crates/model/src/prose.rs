//! Sentences for people, apart from the medium that shows them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Built with [`prose!`](crate::prose). Holds no secret: values come in through [`crate::Secrets`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prose(pub Vec<Part>);

/// Neither kind is markup: each medium escapes both.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    Words(#[serde(serialize_with = "crate::store::fields::words")] String),
    /// An address, attribute, value or command.
    Code(#[serde(serialize_with = "crate::store::fields::code")] String),
}

/// Joins strings, [`code`] and other prose: `prose![code(address), " is tainted."]`.
#[macro_export]
macro_rules! prose {
    ($($part:expr),* $(,)?) => {{
        let mut prose = $crate::Prose::default();
        $(prose.push($part);)*
        prose
    }};
}

pub fn code(text: impl fmt::Display) -> Prose {
    Prose(vec![Part::Code(text.to_string())])
}

/// `1 change`, `3,286 changes`. For nouns whose plural adds an s.
pub fn counted(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Prose {
    pub fn push(&mut self, more: impl Into<Prose>) {
        for part in more.into().0 {
            match (self.0.last_mut(), part) {
                (Some(Part::Words(last)), Part::Words(words)) => last.push_str(&words),
                (_, part) => self.0.push(part),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn join(items: impl IntoIterator<Item = Prose>, separator: &str) -> Prose {
        items.into_iter().reduce(|all, next| prose![all, separator, next]).unwrap_or_default()
    }

    /// `a, b and c`, or `a, b and 5 more` when there are more than `most`.
    pub fn list(items: impl IntoIterator<Item = Prose>, most: usize) -> Prose {
        let mut items = items.into_iter();
        let mut shown: Vec<Prose> = items.by_ref().take(most).collect();
        match items.count() {
            0 => {}
            more => shown.push(format!("{more} more").into()),
        }
        let (mut list, last) = (Prose::default(), shown.len().saturating_sub(1));
        for (position, item) in shown.into_iter().enumerate() {
            if position > 0 {
                list.push(if position == last { " and " } else { ", " });
            }
            list.push(item);
        }
        list
    }
}

impl From<String> for Prose {
    fn from(words: String) -> Prose {
        Prose(if words.is_empty() { Vec::new() } else { vec![Part::Words(words)] })
    }
}

impl From<&str> for Prose {
    fn from(words: &str) -> Prose {
        words.to_owned().into()
    }
}

/// Plain text, with no mark around code.
impl fmt::Display for Prose {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(Part::Words(text) | Part::Code(text))| out.write_str(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_counts_read_as_english() {
        let list = |most| Prose::list(["a", "b", "c", "d"].map(code), most).to_string();
        assert_eq!([list(4), list(2)], ["a, b, c and d", "a, b and 2 more"]);
        let counts = [1, 999, 3286, 1_000_000].map(|number| counted(number, "change"));
        assert_eq!(counts, ["1 change", "999 changes", "3,286 changes", "1,000,000 changes"]);
    }
}
