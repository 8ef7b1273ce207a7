//! Secrets that have no name, and are known by what stands around them: in URLs, DSNs and PEM.

use super::{Found, SHORTEST_ALONE, before, near, offset};
use crate::looks;

const LONGEST_LOGIN: usize = 256;

/// Parameters that make a URL a key to what it names.
const KEY_PARAMETERS: [&str; 3] = ["sig", "key", "code"];

/// What stands before a colon and an address, and is no user.
const PRINCIPALS: [&str; 6] = ["user", "group", "serviceAccount", "mailto", "deleted", "sip"];

pub fn all(text: &str) -> impl Iterator<Item = Found> {
    let whole = signatures(text).chain(private_keys(text)).map(|secret| Found::of(text, usize::MAX, secret));
    memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| login(text, at)).chain(whole)
}

/// The password before the `@` of a URL or a DSN, or a token in the user's place.
fn login(text: &str, at: usize) -> Option<Found> {
    let word = before(text, at, LONGEST_LOGIN).rsplit([' ', '\n', '"', '\'']).next()?;
    let Some((_, login)) = word.rsplit_once("://") else { return dsn(text, word, &text[at + 1..]) };
    let (user, password) = login.split_once(':').unwrap_or(("", login));
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
    let is_token =
        login.len() >= 20 && !login.contains(['/', '.']) && login.contains(|each: char| each.is_ascii_digit());
    let is_login = !user.contains('/') && !is_port && (login.contains(':') || is_token);
    is_login.then(|| Found::of(text, offset(text, login), password))
}

/// Go's `user:password@tcp(host)/db`, Oracle's `user/password@host:1521`, and the like without a scheme.
fn dsn(text: &str, word: &str, after: &str) -> Option<Found> {
    let host = after.trim_start_matches('/');
    let rest = host.trim_start_matches(|each: char| each.is_ascii_alphanumeric() || ".-_".contains(each));
    let port = rest.strip_prefix(':').map(|port| port.bytes().take(6).take_while(u8::is_ascii_digit).count());
    let has_port = port.is_some_and(|digits| (2..6).contains(&digits)) && !host.starts_with("sha");
    let is_server = has_port || rest.starts_with('(');
    let login = word.split_once("oracle:thin:").or(word.split_once('=')).map_or(word, |(_, login)| login);
    let (user, password) = login.split_once([':', '/']).filter(|(user, _)| !user.is_empty())?;
    let is_likely = rest.starts_with('/') && !PRINCIPALS.contains(&user) && !password.contains(['/', ':']);
    (is_server || (is_likely && looks::made_up(password))).then(|| Found::of(text, offset(text, login), password))
}

fn signatures(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'=', text.as_bytes()).filter_map(|at| {
        let starts_parameter = |lead: &str| lead.ends_with(['?', '&']) || lead.ends_with("u0026");
        let is_key = KEY_PARAMETERS.iter().any(|name| text[..at].strip_suffix(name).is_some_and(starts_parameter));
        let value = (is_key || text[..at].ends_with("Signature")).then(|| near(&text[at + 1..]))?;
        let value = value.split(|each: char| !(each.is_ascii_alphanumeric() || "%+/_-".contains(each))).next()?;
        (value.len() >= SHORTEST_ALONE && looks::made_up(value)).then_some(value)
    })
}

/// The URL that the byte at `at` is in.
pub fn url_around(text: &str, at: usize) -> Option<&str> {
    let ends = |each: char| each.is_whitespace() || "\"'\\<>),".contains(each);
    let lead = before(text, at, LONGEST_LOGIN).rsplit(ends).next()?;
    let start = at - lead.len() + lead.rfind("://")?;
    near(&text[start..]).split(ends).next()
}

/// Whoever has a webhook's address can post to it. `done` moves past the URL.
pub fn webhook(text: &str, at: usize, done: &mut usize) -> Vec<Found> {
    let Some(url) = url_around(text, at) else { return Vec::new() };
    let start = offset(text, url);
    *done = start + url.len();
    let is_slack = url.starts_with("://hooks.slack.com/") && url.matches('/').count() > 4;
    let last = url.trim_end_matches(['/', '.']).rsplit('/').next().filter(|_| is_slack);
    let after_cue = looks::made_up_segments(url).filter(|segment| offset(text, segment) >= at);
    after_cue.chain(last).map(|segment| Found::of(text, start, segment)).collect()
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
