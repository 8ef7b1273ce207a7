//! Whether two values are one, spelt in two ways.

use std::hash::{Hash, Hasher};
use std::net::IpAddr;

use rustc_hash::FxHasher;
use serde_json::Value as Json;
use whyplan_model::Value;
use whyplan_model::diff::real_changes;
use whyplan_providers::policy;
use whyplan_sort::Sort;

/// The respect in which alone two values differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Respect {
    Case,
    Order,
    /// Around a text, or at the ends of its lines.
    OuterSpace,
    InnerSpace,
    LastDot,
    LastSlash,
    Json,
    Unit,
    Address,
    /// `West Europe` and `westeurope`.
    Separators,
    Scheme,
    /// A name, and the id or the link that ends in it.
    Qualification,
    /// A hash or a key, with and without a note after it.
    Suffix,
}

impl Respect {
    /// Goes on from "differ only in".
    pub fn words(self) -> &'static str {
        match self {
            Respect::Case => "case",
            Respect::Order => "order",
            Respect::OuterSpace | Respect::InnerSpace => "white space",
            Respect::LastDot => "a last dot",
            Respect::LastSlash => "a last slash",
            Respect::Json => "how the JSON is written",
            Respect::Unit => "how the quantity is written",
            Respect::Address => "how the address is written",
            Respect::Separators => "case and spacing",
            Respect::Scheme => "a leading scheme",
            Respect::Qualification => "being the short name or the full id",
            Respect::Suffix => "a suffix on the same hash or key",
        }
    }

    /// Whether providers so commonly store a value in this other way that it may be taken to be the one written.
    pub fn is_usual(self) -> bool {
        matches!(self, Respect::Case | Respect::Order | Respect::OuterSpace | Respect::LastDot | Respect::Json)
    }
}

/// How ids and links start, as against the path of a file.
const ID_STARTS: [&str; 8] = [
    "arn:",
    "/subscriptions/",
    "/providers/",
    "projects/",
    "organizations/",
    "folders/",
    "crn:",
    "https://www.googleapis.com/",
];

/// Characters from which a run of base64 or hex is a hash or a key.
const SHORTEST_HASH: usize = 32;

pub fn difference(old: &Value, new: &Value) -> Option<Respect> {
    match (old.exposed(), new.exposed()) {
        (Value::String(old), Value::String(new)) if !old.is_empty() => text_difference(old, new),
        (Value::List(items), Value::List(_))
            if items.len() > 1 && !new.has_unknown() && !real_changes(old, new).is_empty() =>
        {
            (fingerprint(old) == fingerprint(new)).then_some(Respect::Order)
        }
        _ => None,
    }
}

pub fn text_difference(old: &str, new: &str) -> Option<Respect> {
    let (short, long) = if old.len() <= new.len() { (old, new) } else { (new, old) };
    fn agree<T: PartialEq>(old: &str, new: &str, read: impl Fn(&str) -> Option<T>) -> bool {
        read(old).is_some_and(|old| Some(old) == read(new))
    }
    let is_on_one_line = !old.contains('\n');
    let are_alike_without = |ends: &[char]| old.trim_end_matches(ends).eq_ignore_ascii_case(new.trim_end_matches(ends));
    let ends_long = |starts: &[&str]| starts.iter().any(|start| long.starts_with(start));
    Some(match () {
        () if old == new => return None,
        () if old.eq_ignore_ascii_case(new) => Respect::Case,
        // Dots alone are a value that the reporter blanked.
        () if !old.trim_matches('.').is_empty() && are_alike_without(&['.']) => Respect::LastDot,
        () if !old.trim_matches('.').is_empty() && are_alike_without(&['.', '/']) => Respect::LastSlash,
        () if agree(old, new, document) => Respect::Json,
        () if old.trim().lines().eq(new.trim().lines()) => Respect::OuterSpace,
        () if is_on_one_line && old.split_whitespace().eq(new.split_whitespace()) => Respect::InnerSpace,
        () if agree(old, new, quantity) || agree(old, new, seconds) => Respect::Unit,
        () if agree(old, new, network) => Respect::Address,
        () if short.is_empty() => return None,
        () if long.contains(' ') && short.eq_ignore_ascii_case(&long.replace(' ', "")) => Respect::Separators,
        () if long.split_once("://").is_some_and(|(_, rest)| rest.trim_end_matches('/') == short) => Respect::Scheme,
        () if ends_long(&ID_STARTS) && long.strip_suffix(short).is_some_and(|it| it.ends_with(['/', ':'])) => {
            Respect::Qualification
        }
        () if long.strip_prefix(short).is_some_and(|note| is_note_on(short, note)) => Respect::Suffix,
        () => return None,
    })
}

fn is_note_on(base: &str, note: &str) -> bool {
    let is_key = base.starts_with("ssh-") && note.starts_with(' ');
    is_key
        || is_hash(base) && note.starts_with([':', '-', '_', ' ', '#', '.'])
        || base.starts_with("arn:") && note == ":*"
}

/// Whether a text is one run of base64 or hex, too long to be a word.
pub fn is_hash(text: &str) -> bool {
    let is_digit = |each: char| each.is_ascii_alphanumeric() || "+/".contains(each);
    let is_base64 = text.ends_with('=') && text.trim_end_matches('=').chars().all(is_digit);
    text.len() >= SHORTEST_HASH - 8 && is_base64
        || text.len() >= SHORTEST_HASH && text.bytes().all(|it| it.is_ascii_hexdigit())
}

/// A JSON object or array, in the one spelling of all that mean the same.
pub fn document(text: &str) -> Option<Json> {
    let json = text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok()).flatten()?;
    Some(canonical(policy::canonical(&json).unwrap_or(json)))
}

/// Without the order of arrays, arrays of one, and empty members, none of which most services keep.
fn canonical(json: Json) -> Json {
    match json {
        Json::Array(items) => {
            let mut items: Vec<_> = items.into_iter().map(canonical).collect();
            items.order_by_cached_key(Json::to_string);
            if items.len() <= 1 { items.pop().unwrap_or(Json::Null) } else { Json::Array(items) }
        }
        Json::Object(members) => {
            let members = members.into_iter().map(|(key, value)| (key, canonical(value)));
            let mut kept: Vec<_> = members.filter(|(_, value)| !value.is_null() && value != "").collect();
            kept.order_by(|a, b| a.0.cmp(&b.0));
            Json::Object(kept.into_iter().collect())
        }
        other => other,
    }
}

/// In thousandths. Of a bare number only a fraction of zeros is dropped, since `1.10` may be a version.
fn quantity(text: &str) -> Option<u128> {
    let (whole, fraction, unit) = take_number(text)?;
    let powers =
        |base: u128, units: [&str; 4]| Some(1000 * base.pow(1 + units.iter().position(|it| *it == unit)? as u32));
    let scale = match unit {
        "" if fraction.len() > 1 && fraction.ends_with('0') && fraction.contains(|it| it != '0') => None,
        "" => Some(1000),
        "m" => Some(1),
        _ => powers(1024, ["Ki", "Mi", "Gi", "Ti"]).or_else(|| powers(1000, ["k", "M", "G", "T"])),
    };
    scaled(whole, fraction, scale?)
}

/// In thousandths of a second: `90m`, `1h30m0s`, `PT1H30M`.
fn seconds(text: &str) -> Option<u128> {
    let text = text.strip_prefix("PT").map_or_else(|| text.to_owned(), str::to_lowercase);
    let (mut rest, mut sum) = (text.as_str(), 0_u128);
    loop {
        let (whole, fraction, after) = take_number(rest)?;
        let (unit, after) = after.split_at(after.find(|each: char| each.is_ascii_digit()).unwrap_or(after.len()));
        let units = [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000), ("d", 86_400_000)];
        let &(_, scale) = units.iter().find(|(name, _)| *name == unit)?;
        (rest, sum) = (after, sum.checked_add(scaled(whole, fraction, scale)?)?);
        if rest.is_empty() {
            return Some(sum);
        }
    }
}

/// The digits before and after the point, and what follows them. A leading zero makes a label, such as `007`.
fn take_number(text: &str) -> Option<(&str, &str, &str)> {
    fn digits(text: &str) -> (&str, &str) {
        text.split_at(text.find(|each: char| !each.is_ascii_digit()).unwrap_or(text.len()))
    }
    let (whole, rest) = digits(text);
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), digits);
    (whole == "0" || !whole.is_empty() && !whole.starts_with('0')).then_some((whole, fraction, rest))
}

fn scaled(whole: &str, fraction: &str, scale: u128) -> Option<u128> {
    let product = [whole, fraction].concat().parse::<u128>().ok()?.checked_mul(scale)?;
    let divisor = 10_u128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    product.is_multiple_of(divisor).then(|| product / divisor)
}

/// An IP address with the length of its prefix, which for one host may be left out.
fn network(text: &str) -> Option<(IpAddr, u8)> {
    let (address, length) = text.split_once('/').map_or((text, None), |(address, length)| (address, Some(length)));
    let address: IpAddr = address.parse().ok()?;
    Some((address, length.map_or(Some(if address.is_ipv4() { 32 } else { 128 }), |it| it.parse().ok())?))
}

/// Equal for values that differ only in marks, blank members and the order of lists.
pub fn fingerprint(value: &Value) -> u64 {
    let hashed = |part: &dyn Fn(&mut FxHasher)| {
        let mut hasher = FxHasher::default();
        part(&mut hasher);
        // Sums of a linear hash would collide.
        let hash = hasher.finish();
        (hash ^ (hash >> 29)).wrapping_mul(hash | 1)
    };
    let member = |key: &str, value: &Value| match fingerprint(value) {
        0 => 0,
        inner => hashed(&|hasher| (key, inner).hash(hasher)),
    };
    match value.exposed() {
        blank if blank.is_blank() => 0,
        Value::List(items) => {
            items.iter().map(|item| hashed(&|hasher| (1, fingerprint(item)).hash(hasher))).fold(0, u64::wrapping_add)
        }
        Value::Map(map) => map.iter().map(|(key, value)| member(key, value)).fold(0, u64::wrapping_add),
        other => hashed(&|hasher| other.hash(hasher)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_value_in_two_forms_is_told_from_two_values() {
        let pairs = [
            ("1Gi", "1024Mi", Some(Respect::Unit)),
            ("0.5", "500m", Some(Respect::Unit)),
            ("1h0m0s", "PT60M", Some(Respect::Unit)),
            ("1.1", "1.10", None),
            ("1Gi", "1G", None),
            ("7", "007", None),
            ("10.0.0.7/32", "10.0.0.7", Some(Respect::Address)),
            ("2001:db8::/64", "2001:0db8:0::/64", Some(Respect::Address)),
            ("10.0.0.0/24", "10.0.0.0", None),
            ("westeurope", "West Europe", Some(Respect::Separators)),
            ("projects/p/global/networks/main", "main", Some(Respect::Qualification)),
            ("releases/2/site.zip", "site.zip", None),
            ("0a1b2c3d4e5f60718293a4b5c6d7e8f9", "0a1b2c3d4e5f60718293a4b5c6d7e8f9-x86", Some(Respect::Suffix)),
            ("orders", "orders-v2", None),
        ];
        for (old, new, respect) in pairs {
            assert_eq!(text_difference(old, new), respect, "{old}");
        }
    }
}
