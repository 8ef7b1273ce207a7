//! The forms that a secret takes when a configuration puts it into a longer text.

use std::fmt::Write;

use base64::prelude::*;

/// The base64 of fewer bytes would turn up by chance.
const SHORTEST_ENCODED: usize = 8;

/// A run of letters and digits this long marks a line as secret by itself.
const SHORTEST_RANDOM_RUN: usize = 16;

/// Nobody puts more than this into a URL.
const LONGEST_IN_URL: usize = 512;

/// `secret` itself, and its copies.
pub fn of(secret: &str) -> Vec<String> {
    let mut copies = vec![secret.to_owned()];
    if !secret.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        let in_json = escaped(secret, true);
        copies.extend([escaped(secret, false), escaped(&in_json, true), in_json]);
        if secret.len() <= LONGEST_IN_URL {
            let in_url = percent_encoded(secret);
            copies.extend([in_url.replace("%20", "+"), in_url]);
        }
    }
    if secret.len() >= SHORTEST_ENCODED {
        copies.extend(in_base64(secret));
        copies.extend(decoded(secret));
    }
    if secret.contains('\n') {
        copies.extend(secret.lines().map(str::trim).filter(|line| looks_random(line)).map(String::from));
    }
    copies
}

/// As in a string of JSON or HCL. Terraform's `jsonencode` also escapes markup.
fn escaped(text: &str, markup_too: bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for each in text.chars() {
        match each {
            '"' | '\\' => escaped.extend(['\\', each]),
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            _ if each < ' ' || (markup_too && matches!(each, '<' | '>' | '&')) => {
                let _ = write!(escaped, "\\u{:04x}", u32::from(each));
            }
            _ => escaped.push(each),
        }
    }
    escaped
}

fn percent_encoded(text: &str) -> String {
    let mut encoded = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            let _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded
}

/// Alone, and at each of the three places in a group of bytes, less the letters shared with its neighbours.
fn in_base64(secret: &str) -> impl Iterator<Item = String> {
    let shifted = (0..3).map(|shift| {
        let bytes = [&[0; 2][..shift], secret.as_bytes()].concat();
        BASE64_STANDARD.encode(&bytes)[(shift * 4).div_ceil(3)..bytes.len() * 4 / 3].to_owned()
    });
    shifted.chain([BASE64_STANDARD.encode(secret)])
}

/// The text of a secret that is itself base64.
fn decoded(secret: &str) -> Option<String> {
    let text = String::from_utf8(BASE64_STANDARD.decode(secret).ok()?).ok()?;
    let is_text = !text.chars().any(|each| each.is_control() && !each.is_whitespace());
    (is_text && text.trim().len() >= SHORTEST_ENCODED).then(|| text.trim().to_owned())
}

/// Tells a line of a key from its frame, and from the plain lines of a sensitive script.
fn looks_random(line: &str) -> bool {
    let runs = line.split(|each: char| !(each.is_ascii_alphanumeric() || matches!(each, '+' | '/' | '=')));
    runs.filter(|run| run.len() >= SHORTEST_RANDOM_RUN).any(|run| {
        let count = |test: fn(&u8) -> bool| run.bytes().filter(test).count();
        (count(u8::is_ascii_digit) + count(u8::is_ascii_uppercase)) * 5 >= run.len()
    })
}
