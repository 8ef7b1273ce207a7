//! Functions of strings. Lengths and positions count what a reader sees as one character.

use unicode_segmentation::UnicodeSegmentation;

use super::{Host, Kind, Outcome, natural, promising, string_list, text, whole};
use crate::{Fault, Val};

pub(super) fn characters(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.graphemes(true)
}

/// Go changes the case of each letter alone, and never into several.
fn recased(letter: char, mut into: impl ExactSizeIterator<Item = char>) -> char {
    if into.len() == 1 { into.next().unwrap_or(letter) } else { letter }
}

pub(super) fn upper(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(Val::string(text(&arguments[0]).chars().map(|it| recased(it, it.to_uppercase())).collect::<String>()))
}

pub(super) fn lower(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(Val::string(text(&arguments[0]).chars().filter_map(|it| it.to_lowercase().next()).collect::<String>()))
}

pub(super) fn title(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let mut starts_word = true;
    let titled = text(&arguments[0]).chars().map(|it| {
        let separates = if it.is_ascii() { !it.is_ascii_alphanumeric() && it != '_' } else { it.is_whitespace() };
        if std::mem::replace(&mut starts_word, separates) { recased(it, it.to_uppercase()) } else { it }
    });
    Ok(Val::string(titled.collect::<String>()))
}

pub(super) fn strrev(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(Val::string(characters(text(&arguments[0])).rev().collect::<String>()))
}

pub(super) fn substr(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (text, offset, length) = (text(&arguments[0]), whole(&arguments[1])?, whole(&arguments[2])?);
    let start = if offset < 0 { offset + characters(text).count() as i64 } else { offset };
    // From a negative offset, cty takes a length of 0 to mean all the rest.
    let is_to_the_end = length < 0 || offset < 0 && length == 0;
    let count = |amount: i64| usize::try_from(amount.max(0)).unwrap_or(usize::MAX);
    let taken = characters(text).skip(count(start)).take(if is_to_the_end { usize::MAX } else { count(length) });
    Ok(Val::string(taken.collect::<String>()))
}

pub(super) fn trim(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let cut: rustc_hash::FxHashSet<char> = text(&arguments[1]).chars().collect();
    Ok(Val::string(text(&arguments[0]).trim_matches(|it| cut.contains(&it))))
}

pub(super) fn trimprefix(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(text(&arguments[0]).strip_prefix(text(&arguments[1])).map_or_else(|| arguments[0].clone(), Val::string))
}

pub(super) fn trimsuffix(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(text(&arguments[0]).strip_suffix(text(&arguments[1])).map_or_else(|| arguments[0].clone(), Val::string))
}

pub(super) fn indent(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (spaces, text) = (natural(&arguments[0])?, text(&arguments[1]));
    host.spend_on_text(spaces.saturating_mul(text.split('\n').count()))?;
    Ok(Val::string(text.replace('\n', &format!("\n{}", " ".repeat(spaces)))))
}

pub(super) fn split(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (separator, text) = (text(&arguments[0]), text(&arguments[1]));
    host.spend(text.matches(separator).count())?;
    Ok(string_list(text.split(separator).filter(|piece| !separator.is_empty() || !piece.is_empty())))
}

pub(super) fn join(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let mut parts = Vec::new();
    for list in &arguments[1..] {
        let list = list.known_parts().filter(|inner| inner.peek_items().is_some()).unwrap_or_else(|| list.clone());
        for item in list.items().unwrap_or_else(|| vec![list.clone()]) {
            if item.is_null() && !arguments.iter().any(Val::has_unknown) {
                return Err(Fault::new("A null value cannot be joined."));
            }
            host.spend(arguments[0].weight())?;
            parts.extend((!parts.is_empty()).then(|| arguments[0].clone()));
            parts.push(item.to_text().map_or(item, Val::string));
        }
    }
    Ok(promising(0, Val::joined(parts), arguments))
}

pub(super) fn startswith(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (start, is_whole) = (arguments[0].known_start(), !arguments[0].is_unknown());
    Ok(match arguments[1].as_str() {
        Some(wanted) if is_whole || start.len() >= wanted.len() => Val::bool(start.starts_with(wanted)),
        _ => Kind::Bool.unknown(),
    })
}
