//! Compares an evaluated argument with what a provider made of it.

use rustc_hash::FxHashMap;
use whyplan_model::{Secret, Step, Value, digests};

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
    let (mut is_matched, mut worst) = (vec![false; values.len()], Agreement::Normalised);
    for item in items.iter().filter(|item| !item.is_null()) {
        let exact = item.to_text().and_then(|text| Some((Agreement::Same, false, *by_text.get(text.as_str())?)));
        let candidates = || {
            let open =
                (0..values.len()).filter(|&at| !is_matched[at]).chain((0..values.len()).filter(|&at| is_matched[at]));
            open.take(MOST_COMPARED).map(|at| (agreement(item, &values[at]), is_matched[at], at)).min()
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
    let trimmed = |text| str::trim(text).trim_end_matches('.');
    let same_number = || Number::parse(evaluated).is_some_and(|number| Number::parse(stored) == Some(number));
    let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok().map(without_spelling);
    if evaluated.trim_start().starts_with(['{', '['])
        && let Some((written, stored)) = parse(evaluated).zip(parse(stored))
    {
        return match written == stored {
            true => Agreement::Normalised,
            false if is_filled_in(&written, &stored) => Agreement::Unsure,
            false => Agreement::Differs,
        };
    }
    let but_for_line_ends = || evaluated.contains('\n') && evaluated.lines().eq(stored.lines());
    let is_digest = || digests::is_shaped_like_one(stored) && digests::common(evaluated).iter().any(|it| it == stored);
    let is_normalised =
        trimmed(evaluated).eq_ignore_ascii_case(trimmed(stored)) || same_number() || but_for_line_ends() || is_digest();
    if is_normalised { Agreement::Normalised } else { Agreement::Differs }
}

/// Services give a policy back with its lists in another order, and a list of one as its element.
fn without_spelling(json: serde_json::Value) -> serde_json::Value {
    use serde_json::Value as Json;
    use whyplan_sort::Sort;
    match json {
        Json::Array(items) => {
            let mut items: Vec<_> = items.into_iter().map(without_spelling).collect();
            items.order_by_cached_key(Json::to_string);
            if items.len() == 1 { items.remove(0) } else { Json::Array(items) }
        }
        Json::Object(members) => {
            let is_empty =
                |it: &Json| it.is_null() || it.as_str() == Some("") || it.as_array().is_some_and(Vec::is_empty);
            let set = members.into_iter().filter(|(_, member)| !is_empty(member));
            Json::Object(set.map(|(key, member)| (key, without_spelling(member))).collect())
        }
        other => other,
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

/// The part of an evaluated argument that became the part of `stored` at `path`. A plan orders sets by value, so an
/// element is found by what it holds. None if a block on the way does not set it.
pub fn locate(evaluated: &Val, stored: &Value, path: &[Step]) -> Option<Val> {
    let Some((step, rest)) = path.split_first() else { return Some(evaluated.clone()) };
    let inner = stored.exposed().child(step);
    let absent = || Some(Val::null(crate::Type::Any).made_from(&[evaluated.outline()]));
    match (step, evaluated.peek_items()) {
        _ if let Some(inner) = evaluated.unveiled() => locate(&inner, stored, path),
        _ if evaluated.is_unknown() => match evaluated.unknown_part(step.clone()) {
            Some(part) => locate(&part, inner, rest),
            None => Some(evaluated.clone().loose()),
        },
        (Step::Index(index), Some(items)) => match element_for(items, inner, *index) {
            Some(at) => locate(&evaluated.item(at)?, inner, rest),
            None if items.is_empty() => absent(),
            None => {
                let all = evaluated.items()?.into_iter().take(MOST_COMPARED);
                let parts: Vec<_> = all.filter_map(|item| locate(&item, inner, rest)).collect();
                (!parts.is_empty()).then(|| Val::either(crate::Type::Any, &parts))
            }
        },
        (Step::Index(0), None) if evaluated.peek_members().is_some() => locate(evaluated, inner, rest),
        (Step::Key(_), Some([_])) => locate(&evaluated.item(0)?, stored, path),
        (Step::Key(name), None) => match evaluated.member(name) {
            Some(member) => locate(&member, inner, rest),
            None if evaluated.is_block() => None,
            None => absent(),
        },
        _ => absent(),
    }
}

/// None if several fit alike.
fn element_for(items: &[Val], stored: &Value, index: usize) -> Option<usize> {
    let fit = |at: usize| (agreement(&items[at], stored), differing_members(&items[at], stored));
    let own = (index < items.len()).then(|| fit(index));
    if items.len() == 1 || own.is_some_and(|own| own.0 <= Agreement::Normalised) {
        return Some(index.min(items.len() - 1));
    }
    let fits: Vec<_> = (0..items.len().min(MOST_COMPARED)).map(fit).collect();
    let best = *fits.iter().chain(&own).min()?;
    let mut winners = (0..fits.len()).filter(|&at| fits[at] == best);
    match (winners.next(), winners.next()) {
        (Some(only), None) => Some(only),
        _ => (own == Some(best)).then_some(index),
    }
}

/// Members that differ, and those that are unknown on just one side.
fn differing_members(item: &Val, stored: &Value) -> usize {
    let differs = |part: &Val, stored: &Value| {
        part.is_unknown() != stored.is_unknown() && !part.is_null() || agreement(part, stored) == Agreement::Differs
    };
    match item.peek_members() {
        Some(members) => members.iter().filter(|(name, it)| differs(it, stored.exposed().attribute(name))).count(),
        None => usize::from(differs(item, stored)),
    }
}
