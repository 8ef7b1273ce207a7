//! Secrets written inside a longer text: `password=x` in a connection string, JSON or YAML, a URL's credentials, a key.

use crate::SecretsBuilder;
use crate::clues::{Clue, clues_in};
use crate::naming::is_secret_under;

/// A shorter value is masked together with its name, since alone it could be any word.
const SHORTEST_ALONE: usize = 8;

/// How far the end of a value is looked for. A bound keeps the search linear.
const LONGEST_VALUE: usize = 4096;

/// What stands before the credentials in an `Authorization` header.
const SCHEMES: [&str; 6] = ["Bearer ", "bearer ", "Basic ", "Token ", "token ", "ApiKey "];

/// Whether [`collect`] or a name could find a secret anywhere in this raw JSON. Far quicker than decoding it.
pub fn may_hold_secret(raw: &str) -> bool {
    let is_unset =
        |rest: &str| ["\":null", "\":\"\"", "\":false", "\":true", "\":[]"].iter().any(|unset| rest.starts_with(unset));
    clues_in(raw).any(|clue| !matches!(clue, Clue::Name(name) if is_unset(&raw[name.end..])))
        || url_passwords(raw).next().is_some()
        || signatures(raw).next().is_some()
        || private_keys(raw).next().is_some()
}

pub fn collect(text: &str, secrets: &mut SecretsBuilder) {
    if text.len() < SHORTEST_ALONE {
        return;
    }
    let mut done = 0;
    for clue in clues_in(text) {
        let name = match clue {
            Clue::Name(name) if name.start >= done => name,
            Clue::Name(_) => continue,
            Clue::Token(token) => {
                secrets.add(&text[token]);
                continue;
            }
        };
        let rest = near(&text[name.end..]);
        let Some((value, end)) = assigned(rest).or_else(|| paired(rest)) else { continue };
        done = name.end + end;
        let has_scheme = SCHEMES.iter().any(|scheme| rest[..end - value.len()].ends_with(scheme));
        if has_scheme || is_secret_under(&text[name.clone()], value) {
            add(value, &text[name.start..name.end + end], secrets);
        }
    }
    url_passwords(text).for_each(|(password, phrase)| add(password, phrase, secrets));
    signatures(text).for_each(|signature| secrets.add(signature));
    private_keys(text).for_each(|key| secrets.add(key));
}

fn add(value: &str, phrase: &str, secrets: &mut SecretsBuilder) {
    let is_placeholder = value.contains("${") || value.contains("{{") || value.starts_with(['$', '<', '(', '*', '•']);
    if value.is_empty() || (is_placeholder && !value.contains(|each: char| each.is_ascii_digit())) {
        return;
    }
    let stands_alone = value.len() >= SHORTEST_ALONE && !value.bytes().all(|byte| byte.is_ascii_alphabetic());
    secrets.add(if stands_alone || value.len() >= 2 * SHORTEST_ALONE { value } else { phrase });
    if value.contains('\\')
        && let Ok(unescaped) = serde_json::from_str::<String>(&format!("\"{value}\""))
    {
        secrets.add(&unescaped);
    }
}

fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_VALUE)]
}

/// The value in `=x`, `: x` or `": "x"` at the start of `rest`, and where it ends.
fn assigned(rest: &str) -> Option<(&str, usize)> {
    let sign = rest.trim_start_matches(['\\', '"', '\'']).trim_start_matches(' ');
    let after_sign = sign.strip_prefix(['=', ':'])?;
    let start = after_sign.trim_start_matches(' ');
    let (is_yaml, is_spaced) = (sign.starts_with(':'), start.len() < after_sign.len());
    let (inside, length) = match ["\\\"", "\"", "'"].into_iter().find(|quote| start.starts_with(quote)) {
        Some(quote) => (&start[quote.len()..], quoted_length(&start[quote.len()..], quote)?),
        // A colon with no space is part of a name, as in an ARN.
        None if is_yaml && !is_spaced => return None,
        None if start.starts_with(['{', '[', '|', '>', '=', '<']) => return None,
        None => {
            let inside = SCHEMES.iter().find_map(|scheme| start.strip_prefix(scheme)).unwrap_or(start);
            (inside, bare_length(inside, is_spaced)?)
        }
    };
    Some((&inside[..length], rest.len() - inside.len() + length))
}

/// The value that follows the name in `{"name": "DB_PASSWORD", "value": "x"}`, or in the same as YAML.
fn paired(rest: &str) -> Option<(&str, usize)> {
    let next = rest.trim_start_matches(|each: char| each.is_whitespace() || "\\\"',".contains(each));
    let after = next.strip_prefix("value").or_else(|| next.strip_prefix("Value"))?;
    assigned(after).map(|(value, end)| (value, rest.len() - after.len() + end))
}

fn quoted_length(inside: &str, quote: &str) -> Option<usize> {
    let line = inside.split('\n').next()?;
    line.match_indices(quote).map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'))
}

/// A value with no quotes. One that is set off by spaces must fill its line, or it is likely prose or code.
fn bare_length(inside: &str, is_spaced: bool) -> Option<usize> {
    let ends = |each: char| each.is_whitespace() || "\"'\\".contains(each) || (!is_spaced && each == ';');
    let (value, after) = inside.split_at(inside.find(ends).unwrap_or(inside.len()));
    // In a URL, `&` starts the next parameter.
    let value =
        value.split_once('&').filter(|(_, next)| !is_spaced && next.contains('=')).map_or(value, |(own, _)| own);
    let fills_line = after.is_empty() || after.starts_with(['\n', '\r', '\\', '"', '\'']);
    let starts_reference =
        |root: &str| root.contains('_') || ["var", "local", "data", "module", "each", "self"].contains(&root);
    let is_reference = value.split_once('.').is_some_and(|(root, _)| starts_reference(root));
    let is_call = value
        .split_once('(')
        .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()));
    let is_code = is_spaced && (is_reference || is_call || value.ends_with('['));
    let is_keyword = matches!(value.trim_end_matches(','), "null" | "true" | "false" | "string");
    ((fills_line || !is_spaced) && !is_code && !is_keyword).then_some(value.len())
}

/// The password in each `scheme://user:password@host`, or a token in the user's place; each with its `user:password@`.
fn url_passwords(text: &str) -> impl Iterator<Item = (&str, &str)> {
    memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| {
        let before = &text[text.ceil_char_boundary(at.saturating_sub(256))..at];
        let (_, login) = before.rsplit_once("://")?;
        let (user, password) = login.split_once(':').unwrap_or(("", login));
        let is_port = password.split_once('/').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
        let is_token =
            login.len() >= 20 && !login.contains(['/', '.']) && login.contains(|each: char| each.is_ascii_digit());
        let is_login = !login.contains([' ', '\n', '"']) && !user.contains('/') && !is_port;
        (is_login && (login.contains(':') || is_token)).then(|| (password, &text[at - login.len()..=at]))
    })
}

/// The signature that makes a URL a key to what it names.
fn signatures(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'=', text.as_bytes()).filter_map(|at| {
        let is_signature = ["&sig", "?sig", "u0026sig", "Signature"].iter().any(|name| text[..at].ends_with(name));
        let value = is_signature.then(|| near(&text[at + 1..]))?;
        let value = value.split(|each: char| !(each.is_ascii_alphanumeric() || "%+/".contains(each))).next()?;
        (value.len() >= 2 * SHORTEST_ALONE).then_some(value)
    })
}

/// What stands between the frame lines of each private key in PEM, or after the first if the key is cut short.
fn private_keys(text: &str) -> impl Iterator<Item = &str> {
    const DASHES: &str = "-----";
    static LABEL: std::sync::LazyLock<memchr::memmem::Finder> =
        std::sync::LazyLock::new(|| memchr::memmem::Finder::new("PRIVATE KEY"));
    LABEL.find_iter(text.as_bytes()).filter_map(|at| {
        let opening = text[text.ceil_char_boundary(at.saturating_sub(24))..at].rsplit(DASHES).next()?;
        let rest = text[at + LABEL.needle().len()..].trim_start_matches(" BLOCK").strip_prefix(DASHES)?;
        opening.starts_with("BEGIN").then(|| match rest.split_once(DASHES) {
            Some((body, frame)) if frame.starts_with("END") => body,
            unclosed => leading_base64(unclosed.map_or(rest, |(body, _)| body)),
        })
    })
}

fn leading_base64(text: &str) -> &str {
    let is_base64 = |line: &&str| {
        let line = line.trim_start_matches(['-', '+', ' ', '\t']).trim_end();
        line.is_empty()
            || (line.len() >= 16 && line.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it)))
    };
    &text[..text.split_inclusive('\n').take_while(is_base64).map(str::len).sum()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        let mut secrets = SecretsBuilder::default();
        collect(text, &mut secrets);
        secrets.build().mask(text).into_owned()
    }

    #[test]
    fn finds_secrets_inside_texts() {
        for (text, expected) in [
            (
                "Server=db;User Id=app;Password=Tr0ub4dor&3;Encrypt=true",
                "Server=db;User Id=app;Password=••••••;Encrypt=true",
            ),
            ("https://x.test/?token=abc123def456&page=2", "https://x.test/?token=••••••&page=2"),
            (r#"{"user":"app","apiKey":"k-123\"456-789"}"#, r#"{"user":"app","apiKey":"••••••"}"#),
            (r#"[{"name":"DB_PASSWORD","value":"hunter2-x"}]"#, r#"[{"name":"DB_PASSWORD","value":"••••••"}]"#),
            ("db:\n  password: sunshine\n  host: sunshine", "db:\n  ••••••\n  host: sunshine"),
            ("postgres://app:s3cr3t!pw@db:5432/app", "postgres://app:••••••@db:5432/app"),
            ("git::https://ghp_0123456789abcdefghij@x.test/m.git", "git::https://••••••@x.test/m.git"),
            ("curl -H 'Authorization: Bearer abc.def-0123456789xyzw' x", "curl -H 'Authorization: Bearer ••••••' x"),
            ("Authorization: Bearer abc123xyz", "Authorization: Bearer ••••••"),
            ("Authorization: token abc123xyz", "Authorization: token ••••••"),
            ("curl -H X-Auth:\"Basic YWRhOnB3\" x", "curl -H X-Auth:\"Basic ••••••\" x"),
            ("login ghp_0123456789abcdefghij now", "login •••••• now"),
            (
                "-----BEGIN RSA PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n(cut)",
                "-----BEGIN RSA PRIVATE KEY-----\n••••••\n(cut)",
            ),
            ("https://a.test/c?sv=1&sig=AbC%2Bdef0123456789", "https://a.test/c?sv=1&sig=••••••"),
            (
                "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADAN\n-----END PRIVATE KEY-----",
                "-----BEGIN PRIVATE KEY-----\n••••••\n-----END PRIVATE KEY-----",
            ),
        ] {
            assert_eq!(masked(text), expected);
            assert!(may_hold_secret(&serde_json::to_string(text).unwrap()), "{text}");
        }
    }

    #[test]
    fn leaves_names_code_and_prose_alone() {
        for text in [
            "arn:aws:secretsmanager:eu-west-1:123456789012:secret:orders-AbC123",
            "  password = var.db_password\n  token = file(\"t.txt\")\n",
            "  ~ password = (sensitive value)\n",
            "password: ${DB_PASSWORD}",
            "Error: invalid token: the session has expired",
            "https://registry.test:5000/app@sha256:0123",
            r#"{"Action":"secretsmanager:GetSecretValue","token":null}"#,
            "ssh://git@x.test/m.git",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
