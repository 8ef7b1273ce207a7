//! Names that mean a secret. Many secrets carry no mark: a saved plan lacks those of the provider's schema.

/// Endings of a name, without separators, that mean a secret.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwords", "passwd", "passphrase", "secret", "token", "credential", "credentials",
    "connectionstring", "connectionstrings", "connstr", "connstring", "kubeconfig", "authorization",
    "privatekey", "secretkey", "accesskey", "apikey", "appkey", "authkey", "accountkey", "sharedkey", "masterkey",
    "adminkey", "clientkey", "signingkey", "licensekey", "instrumentationkey", "subscriptionkey", "readonlykey",
    "secretstring", "secretbinary", "secretdata", "secretvalue", "passwordhash", "plaintext", "keymaterial",
];

/// The same, but too short to be looked for at the end of a longer word.
const SECRET_WORDS: &[&str] = &["pwd", "pass", "psk"];

/// Last words that tell only how a value is written: `private_key_pem` is a private key.
const FORMS: &[&str] = &[
    "pem",
    "openssh",
    "pkcs8",
    "base64",
    "b64",
    "raw",
    "json",
    "wo",
    "value",
    "data",
    "v4",
    "alias",
    "primary",
    "secondary",
];

/// Words before `token` that make it no credential.
const PLAIN_TOKENS: &[&str] = &["creation", "idempotency", "next", "page", "continuation", "change", "lock"];

/// First words of a switch or a setting about a secret: `require_password`.
const SWITCHES: &[&str] =
    &["is", "has", "use", "enable", "disable", "require", "allow", "manage", "create", "generate", "skip"];

/// Whether a string under this attribute, key or variable name is likely a secret.
/// The last words decide: `db_password` is one, while `password_length` and `secret_id` are not.
pub fn name_means_secret(name: &str) -> bool {
    if !has_stem(name) {
        return false;
    }
    let spaced = in_words(name);
    let mut words: Vec<&str> = spaced.split_ascii_whitespace().collect();
    if words.len() > 1 && SWITCHES.contains(&words[0]) {
        return false;
    }
    while let Some(last) = words.last() {
        if let [.., kind, "token"] = words[..]
            && PLAIN_TOKENS.contains(&kind)
        {
            return false;
        }
        let joined = words.concat();
        let unnumbered = joined.trim_end_matches(|each: char| each.is_ascii_digit());
        if SECRET_WORDS.contains(last) && words[..] != ["proxy", "pass"]
            || SECRET_ENDINGS.iter().any(|ending| unnumbered.ends_with(ending))
        {
            return true;
        }
        if !FORMS.contains(last) {
            break;
        }
        words.pop();
    }
    false
}

/// A quick test that most names fail. Every secret name holds one of these, in some case.
fn has_stem(name: &str) -> bool {
    name.as_bytes().windows(3).any(|three| {
        let lower = [three[0] | 0x20, three[1] | 0x20, three[2] | 0x20];
        matches!(&lower, b"pas" | b"pwd" | b"psk" | b"sec" | b"tok" | b"key" | b"cre" | b"con" | b"aut" | b"pla")
    })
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
            kube_config_raw x-api-key tunnel1_preshared_key password_wo password2 ses_smtp_password_v4";
        let plain = "secret_id secret_arn secret_name token_validity password_length http_tokens public_key key \
            key_name kms_key_id access_key_id creation_token bypass require_password value data secrets password_policy";
        secret.split(' ').for_each(|name| assert!(name_means_secret(name), "{name}"));
        plain.split(' ').for_each(|name| assert!(!name_means_secret(name), "{name}"));
    }
}
