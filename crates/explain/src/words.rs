//! Plain words for a resource type.

use whyplan_model::counted;

/// `key vault secret` for `azurerm_key_vault_secret`.
pub fn noun(type_name: &str) -> String {
    let without_provider = type_name.split_once('_').filter(|_| !is_generic(type_name));
    without_provider.map_or(type_name, |(_, rest)| rest).replace('_', " ")
}

/// `3 key vault secrets`.
pub fn nouns(number: usize, type_name: &str) -> String {
    let noun = if is_generic(type_name) { "resource".to_owned() } else { noun(type_name) };
    let many = counted(number, &noun);
    match noun.as_bytes() {
        _ if number == 1 => many,
        [.., b's' | b'x'] | [.., b'c' | b's', b'h'] => format!("{}es", &many[..many.len() - 1]),
        [.., before, b'y'] if !b"aeiou".contains(before) => format!("{}ies", &many[..many.len() - 2]),
        _ => many,
    }
}

/// Whether a type says nothing without its provider's name.
pub(crate) fn is_generic(type_name: &str) -> bool {
    matches!(type_name.split('_').next(), Some("null" | "terraform" | "random" | "time" | "local"))
}
