//! When two values are the same: how an evaluated argument agrees with what a provider made of it.

mod locate;
mod spelling;

use rustc_hash::FxHashMap;
use whyplan_model::{Secret, Value, digests};

pub use self::locate::locate;
pub use self::spelling::{Respect, difference, fingerprint, is_hash};
use self::spelling::{document, text_difference};
use crate::{Data, Number, Val};

/// Elements of a set that one element is compared with, where no index finds its match.
const MOST_COMPARED: usize = 64;

/// The closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Same,
    /// The same but for what providers change: case, order, the spelling of JSON, a digest in the place of a text.
    Normalised,
    /// One of them is unknown, or the argument is left to the provider.
    Unsure,
    Differs,
}

pub fn agreement(evaluated: &Val, stored: &Value) -> Agreement {
    match (evaluated.data(), stored.exposed()) {
        (Data::Unknown(_), _) | (_, Value::Unknown | Value::Secret(Secret::Withheld(_))) => Agreement::Unsure,
        (Data::Null(_), Value::Null) => Agreement::Same,
        (Data::Null(_), stored) => {
            if stored.is_blank() {
                Agreement::Normalised
            } else {
                Agreement::Unsure
            }
        }
        (_, Value::Null) if is_blank(evaluated) => Agreement::Normalised,
        (Data::Map(_, members) | Data::Object(members), Value::Map(map)) => {
            let shared = members.iter().map(|(name, member)| match map.get(name) {
                // A block's attributes always exist, but a map's key with a null value does not.
                Some(value) if member.is_null() && !evaluated.is_block() && !value.is_blank() => Agreement::Differs,
                value => agreement(member, value.unwrap_or(&Value::Null)),
            });
            let is_extra = |(name, value): (&whyplan_model::Str, &Value)| {
                !value.is_blank() && !value.is_unknown() && members.binary_search_by(|it| it.0.cmp(name)).is_err()
            };
            let extra = (!evaluated.is_block() && map.iter().any(is_extra)).then_some(Agreement::Differs);
            let of_block =
                |each: Agreement| if evaluated.is_block() { ignoring_defaults(each, evaluated) } else { each };
            shared.map(of_block).chain(extra).max().unwrap_or(Agreement::Same)
        }
        (_, Value::List(values)) if let Some(items) = evaluated.peek_items() => sequences(items, values),
        // A single nested block is stored with no list around it, or `.tf.json` writes a block as an object.
        (Data::Tuple(items), Value::Map(_)) if items.len() == 1 => agreement(&items[0], stored),
        (Data::Tuple(items), Value::Map(_)) if items.is_empty() => Agreement::Unsure,
        (Data::Object(members), Value::List(values)) if values.len() == 1 => {
            agreement(&Val::block(members.clone()), &values[0])
        }
        (_, stored) => match (evaluated.to_text(), stored) {
            (Some(text), Value::Bool(truth)) => texts(&text, if *truth { "true" } else { "false" }),
            (Some(text), Value::String(other) | Value::Number(other)) => texts(&text, other),
            _ => Agreement::Differs,
        },
    }
}

/// A block whose arguments are known agrees as far as it sets them.
fn ignoring_defaults(agreement: Agreement, block: &Val) -> Agreement {
    if agreement == Agreement::Unsure && !block.has_unknown() { Agreement::Normalised } else { agreement }
}

fn is_blank(value: &Val) -> bool {
    match value.to_text() {
        Some(text) => matches!(text.as_str(), "" | "0" | "false"),
        None => value.width() == 0,
    }
}

fn sequences(items: &[Val], values: &[Value]) -> Agreement {
    let in_order = || items.iter().zip(values).map(|(item, value)| agreement(item, value)).max();
    if items.len() == values.len()
        && let verdict = in_order().unwrap_or(Agreement::Same)
        && verdict != Agreement::Differs
    {
        return verdict;
    }
    let is_unsettled = items.iter().any(Val::has_unknown) || values.iter().any(Value::has_unknown);
    // A set drops duplicates and has an order of its own, so each side only has to cover the other.
    let mut by_text: FxHashMap<&str, usize> = FxHashMap::default();
    by_text.extend(values.iter().enumerate().filter_map(|(at, value)| Some((value.exposed().as_str()?, at))));
    let (mut is_matched, mut first_open, mut worst) = (vec![false; values.len()], 0, Agreement::Normalised);
    for item in items.iter().filter(|item| !item.is_null()) {
        let exact = item.to_text().and_then(|text| Some((Agreement::Same, false, *by_text.get(text.as_str())?)));
        first_open += is_matched[first_open..].iter().take_while(|&&it| it).count();
        let candidates = || {
            let open = (first_open..values.len()).filter(|&at| !is_matched[at]);
            let all = open.chain((0..values.len()).filter(|&at| is_matched[at])).take(MOST_COMPARED);
            let mut ranked = all.map(|at| (agreement(item, &values[at]), is_matched[at], at));
            let first = ranked.next()?;
            if first.0 == Agreement::Same { Some(first) } else { ranked.chain([first]).min() }
        };
        match exact.or_else(candidates) {
            Some((Agreement::Differs, ..)) if values.len() > MOST_COMPARED && item.width() > 0 => {
                return Agreement::Unsure;
            }
            Some((Agreement::Differs, ..)) | None => return Agreement::Differs,
            Some((verdict, _, at)) => (is_matched[at], worst) = (true, worst.max(verdict)),
        }
    }
    let is_duplicate = |at: usize| values[at].exposed().as_str().is_some_and(|text| is_matched[by_text[text]]);
    match (0..values.len()).all(|at| is_matched[at] || is_duplicate(at)) {
        true => worst,
        false if is_unsettled && items.len() >= values.len() => Agreement::Unsure,
        false => Agreement::Differs,
    }
}

fn texts(evaluated: &str, stored: &str) -> Agreement {
    if evaluated == stored {
        return Agreement::Same;
    }
    let is_same_number = || Number::parse(evaluated).is_some_and(|number| Number::parse(stored) == Some(number));
    let is_digest = || digests::is_shaped_like_one(stored) && digests::common(evaluated).iter().any(|it| it == stored);
    match text_difference(stored, evaluated) {
        Some(respect) if respect.is_usual() => Agreement::Normalised,
        _ if is_same_number() || is_digest() => Agreement::Normalised,
        _ if document(evaluated)
            .is_some_and(|it| document(stored).is_some_and(|stored| is_filled_in(&it, &stored))) =>
        {
            Agreement::Unsure
        }
        _ => Agreement::Differs,
    }
}

/// Whether the stored JSON only has more members, as when a service fills in its defaults.
fn is_filled_in(written: &serde_json::Value, stored: &serde_json::Value) -> bool {
    use serde_json::Value as Json;
    match (written, stored) {
        (Json::Object(mine), Json::Object(theirs)) => {
            mine.iter().all(|(key, member)| theirs.get(key).is_some_and(|other| is_filled_in(member, other)))
        }
        (Json::Array(mine), Json::Array(theirs)) => {
            let has =
                |(at, item)| theirs[at..].iter().chain(theirs).take(MOST_COMPARED).any(|it| is_filled_in(item, it));
            mine.len() == theirs.len() && mine.iter().enumerate().all(has)
        }
        _ => written == stored,
    }
}

/// Whether one text is a longer or a shorter form of the other, as with `15` and `15.4`, or a name and its full path.
pub fn may_be_respelt(written: &Value, stored: &Value) -> bool {
    let Some((written, stored)) = written.as_str().zip(stored.as_str()) else { return false };
    let follows = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('.'));
    let ends = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with(['/', ':']));
    follows(stored, written) || ends(stored, written) || ends(written, stored) || stored.eq_ignore_ascii_case(written)
}
