//! Addresses as pastes spell them.

use whyplan_model::{Address, Mode, Str};

/// Bytes of the longest address that is repaired.
const LONGEST_REPAIRED: usize = 600;

/// First words of things that are spelt like a resource, and are none.
const OTHER_THINGS: [&str; 7] = ["var", "local", "output", "provider", "module", "meta", "check"];

/// Reads the address at the start of `text`, and returns what follows it.
pub fn take_address(text: &str) -> Option<(Address, &str)> {
    let ends_here = |rest: &str| !rest.starts_with(['[', '*', '<', '/']) && !is_further_step(rest);
    let whole = Address::parse_prefix(text).filter(|(_, rest)| ends_here(rest));
    whole.or_else(|| take_damaged(text)).filter(|(address, _)| !OTHER_THINGS.contains(&address.type_name()))
}

/// Whether a dotted name is surely no file or host: the type of a resource starts with its provider.
pub fn is_typical(address: &Address) -> bool {
    address.type_name().contains('_') || address.mode() != Mode::Managed || !address.module().is_empty()
}

/// Reads the note that follows the address of a deposed object. The key is empty if it is not given.
pub fn take_deposed(text: &str) -> (Option<Str>, &str) {
    match text.trim_start().strip_prefix("(deposed").and_then(|rest| rest.split_once(')')) {
        Some((note, rest)) => (Some(note.trim_start_matches(" object").trim().into()), rest),
        None => (None, text),
    }
}

fn is_further_step(rest: &str) -> bool {
    rest.strip_prefix('.').is_some_and(|next| next.starts_with(|each: char| each.is_alphanumeric() || each == '*'))
}

/// An address with an old `.0` index, a key that lost its quotes, or a name that was blanked out.
fn take_damaged(text: &str) -> Option<(Address, &str)> {
    if !text.starts_with(|first: char| first.is_ascii_lowercase()) {
        return None;
    }
    let mut in_key = false;
    let mut characters = text.char_indices().chain([(text.len(), ' ')]).take(LONGEST_REPAIRED);
    let (end, _) = characters.find(|&(_, each)| {
        in_key = each == '[' || in_key && each != ']';
        !(in_key || each.is_alphanumeric() || "_-.]*<>\\".contains(each))
    })?;
    let (word, rest) = text.split_at(end);
    word.contains('.').then(|| Address::parse(&repaired(word)))?.map(|address| (address, rest))
}

fn repaired(word: &str) -> String {
    let plain_name = |name: &str| name.replace('\\', "").replace(['*', '<', '>'], "_");
    let mut pieces = word.split('[');
    let mut text = plain_name(pieces.next().unwrap_or_default());
    for (key, after) in pieces.filter_map(|piece| piece.split_once(']')) {
        let quote = if key.parse::<usize>().is_ok() { "" } else { "\"" };
        text.extend(["[", quote, key.trim_matches(['\\', '"', '\'']), quote, "]", &plain_name(after)]);
    }
    match text.rsplit_once('.') {
        Some((block, index)) if block.contains('.') && index.parse::<usize>().is_ok() => format!("{block}[{index}]"),
        _ => text,
    }
}
