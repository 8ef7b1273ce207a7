//! Names that mean a secret. Many secrets carry no mark: a saved plan lacks those of the provider's schema.

/// Every secret name holds one of these, which makes a quick first test.
#[rustfmt::skip]
pub const STEMS: &[&str] = &[
    "pass", "pwd", "psk", "secret", "token", "key", "credential", "conn", "kube", "authoriz", "plain", "sensitive", "pat",
];

/// Anything longer is data that happens to hold a stem.
const LONGEST_NAME: usize = 100;

/// Endings of a name, without separators, that mean a secret.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwords", "passwd", "passphrase", "secret", "token", "credential", "credentials",
    "connectionstring", "connectionstrings", "connstr", "connstring", "kubeconfig", "authorization",
    "privatekey", "secretkey", "accesskey", "apikey", "appkey", "authkey", "accountkey", "sharedkey", "masterkey",
    "adminkey", "clientkey", "signingkey", "licensekey", "instrumentationkey", "subscriptionkey", "readonlykey",
    "secretstring", "secretbinary", "secretdata", "secretvalue", "passwordhash", "plaintext", "keymaterial",
    "secrets", "apikeys", "apitokens", "sensitivecontent", "sessionkey", "hmackey",
    "applicationkey", "integrationkey", "storagekey", "workspacekey", "sendgridkey", "stripekey", "mailgunkey",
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
    if name.len() > LONGEST_NAME || !super::clues::has_stem(name) {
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
            // A personal access token. Alone, it is as likely a person.
            || matches!(words[..], [_, .., "pat"])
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
            kube_config_raw x-api-key tunnel1_preshared_key password_wo password2 ses_smtp_password_v4 GITHUB_PAT azdoPat SENDGRID_KEY";
        let plain = "secret_id secret_arn secret_name token_validity password_length http_tokens public_key key \
            key_name kms_key_id access_key_id creation_token bypass require_password value data password_policy pat file_path compat";
        secret.split(' ').for_each(|name| assert!(name_means_secret(name), "{name}"));
        plain.split(' ').for_each(|name| assert!(!name_means_secret(name), "{name}"));
    }

    #[test]
    fn every_secret_name_passes_the_quick_test() {
        SECRET_ENDINGS.iter().chain(SECRET_WORDS).for_each(|name| assert!(name_means_secret(name), "{name}"));
    }
}
