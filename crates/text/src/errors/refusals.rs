//! What a service's own words mean. Each words it differently, so these are phrases that many share.

use whyplan_model::{DiagnosticKind, Outage};

type Phrases = &'static [&'static str];

const TAKEN: Phrases = &[
    "already exist",
    "already exists",
    "alreadyexists",
    "exists already",
    "already owned",
    "already own it",
    "already taken",
    "already been taken",
    "already been used",
    "already been created",
    "already created",
    "already registered",
    "already present",
    "name is taken",
    "name taken",
    "name conflict",
    "name is not available",
    "name not available",
    "name is not unique",
    "cannot re use a name",
    "with the same name exists",
    "with this name exists",
];

/// Terraform says these of a configuration too, so they count only beside a sign of a service's reply.
const TAKEN_IN_A_REPLY: Phrases = &["duplicate", "duplicated", "must be unique", "already have", "already has"];
const REPLIES: Phrases = &["creating", "create", "400", "409", "422", "conflict"];

const USED: Phrases = &[
    "in use",
    "inuse",
    "being used",
    "is used by",
    "is used in",
    "still used",
    "currently used",
    "dependency violation",
    "dependencyviolation",
    "delete conflict",
    "has dependencies",
    "has dependents",
    "dependent object",
    "dependent objects",
    "dependent resources",
    "depend on it",
    "depends on it",
    "referenced by",
    "still referenced",
    "still attached",
    "is attached to",
    "currently attached",
    "still associated",
    "is associated with",
    "still assigned",
];
const DELETING: Phrases = &["delete", "deleted", "deleting", "deletion", "destroy", "destroying", "remove", "removing"];

const UNKNOWN_SETTING: Phrases = &[
    "cannot be determined until apply",
    "unknown configuration value",
    "configuration is unknown",
    "is not yet known",
];
const NO_SETTINGS: Phrases = &[
    "http localhost api",
    "http localhost apis",
    "http localhost version",
    "dial tcp 1 80",
    "dial tcp 127 0 0 1 80",
    "no configuration has been provided",
    "no client config",
    "no host in request url",
    "unsupported protocol scheme",
    "cannot configure default credentials",
];
const REFUSED: Phrases = &[
    "connection refused",
    "actively refused",
    "unreachable",
    "no such host",
    "unauthorized",
    "provide credentials",
    "system anonymous",
    "error connecting",
    "failed to connect",
    "could not connect",
    "unable to connect",
    "cannot connect",
    "invalid provider configuration",
];
const LOCALHOST: Phrases = &["localhost", "127 0 0 1", "dial tcp 1"];

pub fn classify(text: &str) -> DiagnosticKind {
    let words = plain_words(text);
    let has = |phrases: Phrases| phrases.iter().any(|phrase| words.contains(&format!(" {phrase} ")));
    let is_name_in_use = !has(DELETING) && has(&["already in use", "already used", "name in use", "name is in use"]);
    match () {
        () if has(UNKNOWN_SETTING) && has(&["provider"]) => DiagnosticKind::NoConnection(Outage::UnknownSetting),
        () if has(NO_SETTINGS) || text.contains("dial tcp :") => DiagnosticKind::NoConnection(Outage::NoSettings),
        // A port of the machine itself, or a word of Terraform's on the configuration or the state.
        () if has(&["bind address", "duplicate resource", "duplicate object key", "state lock"]) => {
            DiagnosticKind::Other
        }
        () if has(TAKEN) || is_name_in_use || has(TAKEN_IN_A_REPLY) && has(REPLIES) && !has(DELETING) => {
            DiagnosticKind::AlreadyExists
        }
        () if has(USED) => DiagnosticKind::InUse,
        () if has(REFUSED) && has(LOCALHOST) => DiagnosticKind::NoConnection(Outage::Localhost),
        () if has(REFUSED) => DiagnosticKind::NoConnection(Outage::Refused),
        () => DiagnosticKind::Other,
    }
}

/// In lower case, with one space around each word: `EntityAlreadyExists:` is ` entity already exists `.
fn plain_words(text: &str) -> String {
    let (mut words, mut last) = (String::from(" "), ' ');
    for each in text.chars().chain([' ']) {
        let is_part = each.is_alphanumeric();
        if last.is_alphanumeric() && !is_part || last.is_lowercase() && each.is_uppercase() {
            words.push(' ');
        }
        if is_part {
            words.push(each.to_ascii_lowercase());
        }
        last = each;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_told_by_whole_words() {
        let kinds = [
            ("creating Role: EntityAlreadyExists: try another", DiagnosticKind::AlreadyExists),
            ("creating group: InvalidGroup.Duplicate", DiagnosticKind::AlreadyExists),
            ("POST /v1/zones: 422 name is already in use", DiagnosticKind::AlreadyExists),
            ("deleting subnet: Code=\"InUseSubnetCannotBeDeleted\"", DiagnosticKind::InUse),
            ("cannot delete key: already in use by 2 servers", DiagnosticKind::InUse),
            ("the admin user is locked", DiagnosticKind::Other),
            ("Duplicate output definition", DiagnosticKind::Other),
            ("listen tcp :8080: bind: address already in use", DiagnosticKind::Other),
            ("dial tcp [::1]:80: connect: connection refused", DiagnosticKind::NoConnection(Outage::NoSettings)),
            ("dial tcp [::1]:8080: connect: connection refused", DiagnosticKind::NoConnection(Outage::Localhost)),
            ("dial tcp 10.0.0.1:80: connect: connection refused", DiagnosticKind::NoConnection(Outage::Refused)),
        ];
        for (text, kind) in kinds {
            assert_eq!(classify(text), kind, "{text}");
        }
    }
}
