//! The versions of providers that a lock file selects.

use std::collections::BTreeMap;

use whyplan_model::Str;

pub const NAME: &str = ".terraform.lock.hcl";

/// By the provider's address without its host. It reads lines, since a diff shows only some of them.
pub fn versions<'t>(lines: impl Iterator<Item = &'t str>) -> BTreeMap<Str, Str> {
    let (mut versions, mut provider) = (BTreeMap::new(), None);
    for (key, rest) in lines.filter_map(|line| line.split_once('"')) {
        let quoted = rest.split('"').next().unwrap_or_default();
        match key.trim_matches([' ', '\t', '=']) {
            "provider" => provider = quoted.split_once('/').map(|(_, address)| address),
            "version" => versions.extend(provider.take().map(|provider| (provider.into(), quoted.into()))),
            _ => {}
        }
    }
    versions
}
