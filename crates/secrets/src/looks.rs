//! What a value looks like, where its name or its place does not settle whether it is a secret.

/// What the names of cloud regions are made of. A word comes before any that starts it.
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "-", "america", "europe", "asia", "australia", "africa", "pacific", "brazil", "canada", "chile", "china", "france",
    "germany", "india", "indonesia", "israel", "italy", "japan", "korea", "malaysia", "mexico", "norway", "poland",
    "qatar", "spain", "sweden", "switzerland", "gov", "uae", "af", "ap", "ca", "cn", "eu", "il", "me", "mx", "sa", "uk", "us",
];
const COMPASS: [&str; 5] = ["north", "south", "east", "west", "central"];

/// Whether a text looks like a password or a key, rather than a name, a path or a sentence.
pub fn made_up(text: &str) -> bool {
    let is_path = text.starts_with(['/', '.', '~']) && text[1..].contains('/') && text.len() < 40;
    if text.len() < 8 || is_path || text.contains("://") || text.contains(char::is_whitespace) {
        return false;
    }
    let has = |text: &str, test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
    let is_mixed = |run: &str| run.len() >= 8 && has(run, u8::is_ascii_digit) && has(run, u8::is_ascii_alphabetic);
    let has_every_kind =
        [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase].map(|test| has(text, test));
    let mut runs = text.split(|each: char| !each.is_ascii_alphanumeric());
    has_every_kind == [true; 3] || like_uuid(text) || runs.any(|run| is_mixed(run) || run.len() >= 24)
}

/// The made-up parts of the path of a URL.
pub fn made_up_segments(url: &str) -> impl Iterator<Item = &str> {
    let path = url.split_once("://").and_then(|(_, rest)| rest.split_once('/')).map_or("", |(_, path)| path);
    path.split(['?', '#']).take(1).flat_map(|path| path.split('/')).filter(|segment| made_up(segment))
}

pub fn like_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// `eu-west-1a`, `europe-west1-b` or `eastus2`.
pub fn like_region(text: &str) -> bool {
    let mut rest = text;
    while let Some(after) = COMPASS.iter().chain(PLACES).find_map(|word| rest.strip_prefix(word)) {
        rest = after;
    }
    let zone = rest.trim_start_matches(|each: char| each.is_ascii_digit()).trim_start_matches('-');
    rest.len() <= 4 && matches!(zone.as_bytes(), [] | [b'a'..=b'f']) && COMPASS.iter().any(|way| text.contains(way))
}

/// Whether a text stands for a value that comes from elsewhere: `$TOKEN`, `${var.x}`, `{{ .pin }}`, `<password>`.
pub fn like_placeholder(text: &str) -> bool {
    let is_wrapped = [("${", "}"), ("$${", "}"), ("$(", ")"), ("{{", "}}"), ("`", "`")]
        .iter()
        .any(|(open, close)| text.starts_with(open) && text.ends_with(close));
    let is_variable = |name: &str| name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    let is_marked = text.contains("${") || text.contains("{{") || text.starts_with(['$', '<', '(', '*', '•', '%']);
    is_wrapped
        || text.strip_prefix('$').is_some_and(is_variable)
        || (is_marked && !text.contains(|each: char| each.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_regions_from_words_that_hold_a_direction() {
        let regions = "eu-west-1 us-gov-east-1a europe-west1-b northamerica-northeast2 eastus2 uksouth canadacentral";
        regions.split(' ').for_each(|text| assert!(like_region(text), "{text}"));
        "beast-mode-2024 east-20240101 northwind central-perk-1"
            .split(' ')
            .for_each(|text| assert!(!like_region(text), "{text}"));
    }

    #[test]
    fn tells_made_up_values_from_names() {
        "9f86d081884c7d65 Tr0ub4dor&3 hunter22x".split(' ').for_each(|text| assert!(made_up(text), "{text}"));
        let names = "app-config-16 SYMMETRIC_DEFAULT /etc/Keys/v1 https://a.test/Q7x9k2m4 postgres-password";
        names.split(' ').for_each(|text| assert!(!made_up(text), "{text}"));
    }
}
