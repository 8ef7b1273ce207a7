//! Names that mean a secret. Many secrets carry no mark: a saved plan lacks those of the provider's schema.

use std::ops::Range;

/// Every secret name holds one of these, which makes a quick first test. No two share their first three letters.
const STEMS: [&str; 12] =
    ["pass", "pwd", "psk", "secret", "token", "key", "credential", "conn", "kube", "authoriz", "plain", "sensitive"];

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
    "applicationkey", "integrationkey", "storagekey", "workspacekey",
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
    if name.len() > LONGEST_NAME || find_stem(name.as_bytes()).is_none() {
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

/// The names in `text` that mean a secret. Quick enough to run over a whole file.
pub fn secret_names_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let stem = done + find_stem(&bytes[done..])?;
            let start = stem - bytes[done..stem].iter().rev().take_while(in_name).count();
            done = stem + bytes[stem..].iter().take_while(in_name).count();
            if name_means_secret(&text[start..done]) {
                return Some(start..done);
            }
        }
    })
}

/// For each byte, three masks of the stems that have it as their first, second and third letter.
const LETTERS: [[u16; 4]; 256] = {
    let (mut table, mut stem) = ([[0; 4]; 256], 0);
    while stem < STEMS.len() {
        let mut position = 0;
        while position < 3 {
            let letter = STEMS[stem].as_bytes()[position];
            table[letter as usize][position] |= 1 << stem;
            table[letter.to_ascii_uppercase() as usize][position] |= 1 << stem;
            position += 1;
        }
        stem += 1;
    }
    table
};

fn find_stem(bytes: &[u8]) -> Option<usize> {
    let (mut after_one, mut after_two) = (0, 0);
    for (at, &byte) in bytes.iter().enumerate() {
        let [first, second, third, _] = LETTERS[usize::from(byte)];
        let found = after_two & third;
        if found != 0 {
            let stem = STEMS[found.trailing_zeros() as usize].as_bytes();
            if bytes[at - 2..].get(..stem.len()).is_some_and(|here| here.eq_ignore_ascii_case(stem)) {
                return Some(at - 2);
            }
        }
        (after_one, after_two) = (first, after_one & second);
    }
    None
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
            key_name kms_key_id access_key_id creation_token bypass require_password value data password_policy";
        secret.split(' ').for_each(|name| assert!(name_means_secret(name), "{name}"));
        plain.split(' ').for_each(|name| assert!(!name_means_secret(name), "{name}"));
    }

    #[test]
    fn every_secret_name_passes_the_quick_test() {
        SECRET_ENDINGS.iter().chain(SECRET_WORDS).for_each(|name| assert!(name_means_secret(name), "{name}"));
    }

    #[test]
    fn finds_whole_names_in_a_text() {
        let text = r#"{"kms_key_id":"é","dbPassword":"x","env":"API_TOKEN=y"}"#;
        assert_eq!(secret_names_in(text).map(|name| &text[name]).collect::<Vec<_>>(), ["dbPassword", "API_TOKEN"]);
    }
}
