//! What an attribute's name tells, whatever its type.

/// The attributes by which others commonly refer to a resource. The first [`UNIQUE`] tell it from any other.
pub const IDENTITIES: [&str; 10] =
    ["id", "arn", "self_link", "self_link_unique", "name", "email", "bucket", "identifier", "fqdn", "url"];

const UNIQUE: usize = 4;

const LABELS: [&str; 10] = [
    "annotations",
    "comment",
    "description",
    "display_name",
    "effective_annotations",
    "effective_labels",
    "labels",
    "tags",
    "tags_all",
    "terraform_labels",
];

/// Whether other resources commonly refer to a resource by this attribute.
pub fn is_identity(attribute: &str) -> bool {
    IDENTITIES.contains(&attribute)
}

/// Whether this is an identity that the service hands out, and that no other object has.
pub fn is_unique_id(attribute: &str) -> bool {
    IDENTITIES[..UNIQUE].contains(&attribute)
}

/// Whether this attribute only describes an object, and a service keeps it as it is written.
pub fn is_label(attribute: &str) -> bool {
    LABELS.contains(&attribute)
}
