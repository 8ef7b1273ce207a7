//! How providers come by the attributes that they compute, which decides whether one comes back as it was.

/// The attribute that this one is a copy of.
pub fn copied_from(type_name: &str, attribute: &str) -> Option<&'static str> {
    match (type_name, attribute) {
        ("null_data_source", "outputs") => Some("inputs"),
        _ => crate::known!(type_name, Copies).find(|(_, it)| it.0 == attribute).map(|(_, it)| it.1),
    }
}

/// Whether each new object of the type gets a value of its own here, from chance or from the clock.
pub fn is_minted(type_name: &str, attribute: &str) -> bool {
    let minted: &[&str] = match type_name {
        "terraform_data" | "null_resource" | "random_pet" | "time_sleep" => &["id"],
        "random_id" => &["id", "hex", "dec", "b64_url", "b64_std"],
        "random_bytes" => &["hex", "base64"],
        "random_string" | "random_uuid" => &["id", "result"],
        "random_password" => &["result", "bcrypt_hash"],
        "time_static" => &["id", "rfc3339", "unix"],
        "tls_private_key" => return attribute == "id" || attribute.contains("_key_"),
        "tls_self_signed_cert" | "tls_locally_signed_cert" => &["id", "cert_pem", "validity_start_time"],
        "aws_iam_role" | "aws_iam_user" | "aws_iam_group" | "aws_iam_instance_profile" => &["unique_id"],
        _ => &[],
    };
    minted.contains(&attribute)
}

/// The end of an id, if it has the shape of those that a service draws at random: a UUID, or on AWS `vpc-0a1b2c3d`.
/// An id that is built from names comes back with them.
pub fn drawn_part<'t>(type_name: &str, id: &'t str) -> Option<&'t str> {
    let end = id.rsplit(['/', ':']).next()?;
    let is_hex = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_uuid = end.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && end.split('-').all(is_hex);
    let (kind, digits) = end.rsplit_once('-').unwrap_or(("", end));
    let is_of_aws = type_name.starts_with("aws_")
        && kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        && matches!(digits.len(), 8 | 16 | 17)
        && is_hex(digits)
        && digits.contains(char::is_alphabetic);
    // `aws_default_vpc` and its like adopt an object that exists.
    ((is_uuid || is_of_aws) && !type_name.contains("_default_")).then_some(end)
}

/// The arguments that this attribute spells out or is a digest of, so that it changes if one of them does.
pub fn derived_from(type_name: &str, attribute: &str) -> &'static [&'static str] {
    match type_name {
        _ if is_file(type_name) && is_of_content(attribute) => &["content"],
        "tls_public_key" if attribute.starts_with("public_key_") => &["private_key_pem", "private_key_openssh"],
        "tls_cert_request" if matches!(attribute, "id" | "cert_request_pem") => {
            &["private_key_pem", "subject", "dns_names", "ip_addresses", "uris"]
        }
        _ => &[],
    }
}

/// The resource writes `content` to `filename`, and the data source reads it back.
pub fn is_file(type_name: &str) -> bool {
    matches!(type_name, "local_file" | "local_sensitive_file")
}

/// Of a type that [`is_file`].
pub fn is_of_content(attribute: &str) -> bool {
    attribute == "id" || attribute.starts_with("content")
}

/// Whether a data source may answer differently here each time that it is asked the same.
pub fn is_fickle(type_name: &str, attribute: &str) -> bool {
    matches!((type_name, attribute), ("aws_caller_identity", "arn" | "user_id") | ("null_data_source", "random"))
        || attribute.ends_with("token")
        || attribute.starts_with("expir")
        || type_name.ends_with("_token")
        || type_name.ends_with("_sas")
}

/// Whether a data source with this argument takes whatever is newest.
pub fn asks_for_newest(argument: &str) -> bool {
    matches!(argument, "most_recent" | "latest" | "family")
}

/// Whether a data source with this argument searches by what an update can change.
pub fn is_search(argument: &str) -> bool {
    matches!(argument, "filter" | "tags" | "labels" | "required_tags")
}

/// Whether this part of an Azure id merely says where the object lies. Every id in a resource group begins with the
/// group's own, whereas `"${azurerm_lb.main.id}/probes/web"` is made from the balancer's.
pub fn is_only_a_container(id: &str, part: &std::ops::Range<usize>) -> bool {
    let rest = id.get(part.end..).unwrap_or_default();
    id.starts_with("/subscriptions/") && !rest.is_empty() && (part.start > 0 || rest.contains("/providers/"))
}
