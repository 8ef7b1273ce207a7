//! Attributes that a resource takes from its provider block when it does not set them.

pub struct Inherited {
    /// The provider's argument, after the blocks that it stands in.
    pub from: &'static [&'static str],
    /// The resource's own map, which is laid over the provider's.
    pub merged_with: Option<&'static str>,
}

pub fn inherited(type_name: &str, attribute: &str) -> Option<Inherited> {
    let (from, merged_with): (&[&str], _) = match (type_name.split('_').next()?, attribute) {
        ("aws", "tags_all") => (&["default_tags", "tags"], Some("tags")),
        ("google", "terraform_labels" | "effective_labels") => (&["default_labels"], Some("labels")),
        ("aws" | "google", "region") => (&["region"], None),
        ("google", "project") => (&["project"], None),
        ("google", "zone") => (&["zone"], None),
        _ => return None,
    };
    Some(Inherited { from, merged_with })
}
