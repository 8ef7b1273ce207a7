//! Keeps a plan's text from acting on whatever shows it.

use std::borrow::Cow;

/// Control characters, and the invisible ones that reorder, hide or break text.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        || matches!(character, '\u{e0000}'..='\u{e007f}')
}

/// `text` on one line, with each active character spelt out as HCL would.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut spelt = String::with_capacity(text.len() + 8);
    for each in text.chars() {
        match each {
            '\n' | '\r' | '\t' => spelt.extend(each.escape_default()),
            '\u{e0000}'.. if is_active(each) => spelt.push_str(&format!("\\U{:08x}", u32::from(each))),
            _ if is_active(each) => spelt.push_str(&format!("\\u{:04x}", u32::from(each))),
            _ => spelt.push(each),
        }
    }
    spelt.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_out_escapes_and_bidi_controls_and_leaves_other_scripts() {
        assert_eq!(inert("a\u{1b}[2J\u{9b}\u{202e}b\né 日本"), r"a\u001b[2J\u009b\u202eb\né 日本");
    }
}
