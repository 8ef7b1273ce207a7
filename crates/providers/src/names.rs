//! What an attribute's name tells, whatever its type.

/// The attributes by which others commonly refer to a resource. The first [`UNIQUE`] tell it from any other.
pub const IDENTITIES: [&str; 10] =
    ["id", "arn", "self_link", "self_link_unique", "name", "email", "bucket", "identifier", "fqdn", "url"];

const UNIQUE: usize = 4;

/// Arguments that name an object, and that cannot be told from the name of its type.
const OTHER_NAMES: [&str; 7] =
    ["identifier", "cluster_identifier", "account_id", "domain_name", "family", "filename", "replication_group_id"];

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

/// The dotted arguments that may hold the name by which a service knows an object of the type, the likeliest first.
pub fn naming_arguments(type_name: &str) -> impl Iterator<Item = String> + use<> {
    let noun = without_version(type_name).rsplit('_').next().unwrap_or_default();
    // The `policy` of a policy is its document.
    let own = [(noun != "policy").then(|| noun.to_owned()), Some(format!("{noun}_name")), Some(format!("{noun}_id"))];
    let (first, last) = (["name", "metadata.name"].map(str::to_owned), OTHER_NAMES.map(str::to_owned));
    first.into_iter().chain(own.into_iter().flatten()).chain(last)
}

/// The type without a suffix such as `_v1`, under which providers offer one kind of object twice.
pub fn without_version(type_name: &str) -> &str {
    type_name.trim_end_matches(|each: char| each.is_ascii_digit()).strip_suffix("_v").unwrap_or(type_name)
}

/// Whether this attribute only describes an object, and a service keeps it as it is written.
pub fn is_label(attribute: &str) -> bool {
    LABELS.contains(&attribute)
}
