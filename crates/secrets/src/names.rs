//! What a name says of the value under it. Many secrets carry no mark: nobody declared them.

use crate::looks;

/// Every name that may mean a secret holds one of these, which makes a quick first test.
#[rustfmt::skip]
pub const STEMS: &[&str] = &[
    "pass", "pwd", "_pw", "psk", "secret", "token", "key", "credential", "conn", "kube", "auth", "plain", "sensitive",
    "pat", "salt", "securestring", "webhook",
];

/// Anything longer is data that happens to hold a stem.
const LONGEST_NAME: usize = 100;

/// Endings of a name, without separators, that mean a secret.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwords", "passwd", "passphrase", "passcode", "secret", "token", "credential", "credentials",
    "connectionstring", "connectionstrings", "connstr", "connstring", "kubeconfig", "authorization",
    "privatekey", "secretkey", "accesskey", "apikey", "appkey", "authkey", "accountkey", "sharedkey", "masterkey",
    "adminkey", "clientkey", "signingkey", "licensekey", "instrumentationkey", "subscriptionkey", "readonlykey",
    "secretstring", "secretbinary", "secretdata", "secretvalue", "passwordhash", "plaintext", "keymaterial",
    "secrets", "apikeys", "apitokens", "sensitivecontent", "sessionkey", "hmackey", "keybase", "securestring",
    "applicationkey", "integrationkey", "storagekey", "workspacekey", "sendgridkey", "stripekey", "mailgunkey",
    "encryptionkey", "encryptkey", "decryptionkey", "cryptkey", "aeskey", "fernetkey", "jwtkey", "cookiekey",
    "unsealkey", "gossipkey", "deploykey", "writekey", "requirepass", "masterauth", "basicauth", "storepass", "keypass",
    "dbpass", "rootpass", "sshpass",
];

/// The same, but too short to be looked for at the end of a longer word.
const SECRET_WORDS: &[&str] = &["pwd", "pw", "pass", "psk"];

/// Last words that tell only how a value is written, or which of several it is: `private_key_pem`, `TOKEN_PROD`.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "pem", "openssh", "pkcs", "base", "b", "hex", "raw", "json", "wo", "value", "data", "v", "", "alias", "encoded",
    "primary", "secondary", "old", "new", "previous", "current", "backup", "override", "ro", "rw", "readonly", "live",
    "prod", "production", "prd", "stage", "staging", "stg", "dev", "development", "test", "qa", "uat", "sandbox",
];

/// Last words of a setting about a secret, or of what points at one: `password_length`, `secretName`.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "id", "ids", "name", "names", "arn", "arns", "type", "version", "path", "file", "dir", "ref", "refs", "uri", "enabled",
];

/// The same, but only after a secret's name: in a map of secrets, a `url` or a `user` may well be one.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "url", "endpoint", "length", "policy", "mode", "method", "algorithm", "format", "header", "prefix", "ttl", "at",
    "date", "time", "expiry", "expiration", "validity", "user", "username", "identifier", "issuer", "audience", "from",
    "sha", "fingerprint", "thumbprint", "checksum", "param", "parameter", "location", "source", "store", "region",
];

/// Words before `key` or `token` that make it no credential.
#[rustfmt::skip]
const PLAIN_KINDS: &[&str] = &[
    "creation", "idempotency", "next", "page", "continuation", "change", "lock", "public", "pub", "publishable", "site",
    "kms", "partition", "sort", "hash", "range", "row", "object", "s", "tag", "label", "cache", "state", "host", "ssh",
    "foreign", "topology", "index", "cloudfront", "crypto",
];

/// Words before `secret` that make it the name of a Kubernetes secret, more often than not.
const HELD_IN_SECRET: &[&str] =
    &["pull", "tls", "ssl", "cert", "certificate", "ca", "password", "credentials", "config", "from"];

/// First words of a switch or a setting about a secret, or of a pointer: `require_password`, `existingSecret`.
const SWITCHES: &[&str] =
    &["is", "has", "use", "enable", "disable", "require", "allow", "manage", "create", "generate", "skip", "existing"];

/// Starts of a value that names a secret kept elsewhere.
#[rustfmt::skip]
const POINTERS: &[&str] = &[
    "arn:", "alias/", "projects/", "/subscriptions/", "@Microsoft.KeyVault(", "{{resolve:", "/run/secrets/", "/var/run/",
    "vault:", "op://", "secretref:", "ref+",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sense {
    Plain,
    /// A secret if the value looks like one: `PAYMENTS_KEY`, `TOKEN_FOR_CI`.
    Maybe,
    Secret,
}

/// Whether a string under this attribute, key or variable name is likely a secret, whatever it looks like.
pub fn name_means_secret(name: &str) -> bool {
    sense(name) == Sense::Secret
}

/// Whether `text` is a secret, under a name that has this sense.
pub fn is_secret_under(name: &str, sense: Sense, text: &str) -> bool {
    if sense == Sense::Plain || text.is_empty() || POINTERS.iter().any(|start| text.starts_with(start)) {
        return false;
    }
    let name = name.to_ascii_lowercase();
    if sense == Sense::Maybe {
        return looks::made_up(text) || (name.contains("webhook") && looks::made_up_segments(text).next().is_some());
    }
    // Beside the header, `authorization` names a method, such as `AWS_IAM`.
    let is_method = name.ends_with("authorization") && text.len() < 20 && !text.contains(' ');
    let is_key_id = name.contains("encryption") && (looks::like_uuid(text) || text.starts_with("https://"));
    !is_method && !is_key_id
}

/// The last words decide: `db_password` is a secret, while `password_length` and `secret_id` are not.
pub fn sense(name: &str) -> Sense {
    if name.len() > LONGEST_NAME || !crate::clues::has_stem(name) {
        return Sense::Plain;
    }
    let spaced = in_words(name);
    let unnumbered =
        spaced.split_ascii_whitespace().map(|word| word.trim_end_matches(|each: char| each.is_ascii_digit()));
    let mut words: Vec<&str> = unnumbered.collect();
    let most = if words.len() > 1 && SWITCHES.contains(&words[0]) { Sense::Maybe } else { Sense::Secret };
    loop {
        match words[..] {
            [] | ["proxy", "pass"] => return Sense::Plain,
            [.., kind, "key" | "keys" | "token"] if PLAIN_KINDS.contains(&kind) => return Sense::Plain,
            [.., kind, "secret" | "secrets"] if HELD_IN_SECRET.contains(&kind) => return Sense::Maybe,
            _ if ends_in_secret(&words) => return most,
            [.., last] if QUALIFIERS.contains(&last) => _ = words.pop(),
            [_, .., "key" | "keys"] | [.., "auth" | "salt" | "webhook"] | [.., "webhook", _] => return Sense::Maybe,
            [.., last] if DESCRIPTIONS.contains(&last) || SETTINGS.contains(&last) => return Sense::Plain,
            _ if (1..words.len()).any(|end| ends_in_secret(&words[..end])) => return Sense::Maybe,
            _ => return Sense::Plain,
        }
    }
}

fn ends_in_secret(words: &[&str]) -> bool {
    let joined = words[words.len().saturating_sub(2)..].concat();
    // A personal access token. Alone, it is as likely a person.
    matches!(words, [_, .., "pat"])
        || words.last().is_some_and(|last| SECRET_WORDS.contains(last))
        || SECRET_ENDINGS.iter().any(|ending| joined.ends_with(ending))
}

/// Whether a member of a map of secrets only describes one.
pub fn describes(member: &str) -> bool {
    in_words(member).split_ascii_whitespace().next_back().is_some_and(|last| DESCRIPTIONS.contains(&last))
}

/// `dbPassword`, `DB_PASSWORD` and `db-password` all give `db password`.
fn in_words(name: &str) -> String {
    let (mut words, mut after_lower) = (String::with_capacity(name.len() + 4), false);
    for each in name.chars() {
        if after_lower && each.is_ascii_uppercase() {
            words.push(' ');
        }
        words.push(if each.is_alphanumeric() { each.to_ascii_lowercase() } else { ' ' });
        after_lower = each.is_ascii_lowercase();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_words_decide() {
        let secret = "password master_password DB_PASSWORD dbPassword PGPASSWORD db_pass client_secret auth_token \
            private_key_pem private_key_pem_pkcs8 primary_access_key primary_connection_string secret_string \
            kube_config_raw x-api-key tunnel1_preshared_key password_wo password2 ses_smtp_password_v4 GITHUB_PAT \
            azdoPat SENDGRID_KEY DB_PASSWORD_PROD API_KEY_2 ENCRYPTION_KEY SECRET_KEY_BASE TF_VAR_db_pw token_base64";
        let maybe = "PAYMENTS_KEY TOKEN_FOR_CI PASSWORD_BILLING API_KEY_MAPS existingSecret imagePullSecrets tlsSecret \
            require_password HASH_SALT SLACK_WEBHOOK_URL auth";
        let plain = "secret_id secret_arn secret_name token_validity password_length http_tokens public_key key \
            key_name kms_key_id access_key_id creation_token bypass value data password_policy pat file_path compat \
            s3_key secretKeyRef DB_PASSWORD_FILE proxy_pass author";
        for (names, expected) in [(secret, Sense::Secret), (maybe, Sense::Maybe), (plain, Sense::Plain)] {
            names.split(' ').for_each(|name| assert_eq!(sense(name), expected, "{name}"));
        }
    }

    #[test]
    fn every_secret_name_passes_the_quick_test() {
        let words = SECRET_WORDS.iter().map(|word| format!("db_{word}"));
        let names = SECRET_ENDINGS.iter().map(ToString::to_string).chain(words);
        names.for_each(|name| assert!(name_means_secret(&name), "{name}"));
    }
}
