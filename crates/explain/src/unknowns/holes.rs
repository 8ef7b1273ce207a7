//! A hole is one private character in a string, so a value with holes is masked, parsed and diffed like any other.

use whyplan_model::Value;

pub const FIRST_MARK: u32 = 0xF_0000;

pub fn is_hole(character: char) -> bool {
    number_of(character).is_some()
}

pub fn number_of(mark: char) -> Option<usize> {
    u32::from(mark).checked_sub(FIRST_MARK).map(|number| number as usize)
}

pub fn has_holes(sketch: &Value) -> bool {
    let mut found = sketch.has_unknown();
    sketch.each_text(&mut |text| found = found || !text.is_ascii() && text.contains(is_hole));
    found
}

/// Whether nothing at all is known of it.
pub fn is_bare(sketch: &Value) -> bool {
    sketch.is_unknown() || sketch.exposed().as_str().is_some_and(|text| !text.is_empty() && text.chars().all(is_hole))
}

/// Reads an object or a list. `jsonencode` leaves a hole of unknown type without quotes.
pub fn parse_json(text: &str) -> Option<serde_json::Value> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let (mut quoted, mut is_inside, mut is_escaped) = (String::with_capacity(text.len()), false, false);
    for each in text.chars() {
        if is_hole(each) && !is_inside {
            quoted.extend(['"', each, '"']);
        } else {
            quoted.push(each);
        }
        is_inside ^= each == '"' && !is_escaped;
        is_escaped = each == '\\' && !is_escaped;
    }
    serde_json::from_str(&quoted).ok()
}
