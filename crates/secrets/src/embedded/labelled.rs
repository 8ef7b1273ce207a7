//! The value that follows a secret's name, in the syntaxes that configurations put into strings.

use std::ops::Range;

use super::{Found, argument, before, near, offset, quoted};
use crate::names::{Sense, is_secret_under};

/// What stands before the credentials in an `Authorization` header.
const SCHEMES: [&str; 7] = ["Bearer ", "bearer ", "Basic ", "Token ", "token ", "ApiKey ", "Splunk "];

/// What may stand before the first word of a line: indentation, a list's dash, a diff's sign, a comment's, a frame.
const MARGIN: [char; 7] = [' ', '\t', '-', '+', '~', '#', '│'];

const WIDEST_MARGIN: usize = 200;

/// Adds the secrets that a name in `text` gives away.
pub fn values(text: &str, name: Range<usize>, sense: Sense, found: &mut Vec<Found>) {
    let (lead, label, rest) = (before(text, name.start, WIDEST_MARGIN), &text[name.clone()], near(&text[name.end..]));
    if let Some(lines) = block_scalar(lead, rest) {
        let lines = lines.filter(|line| is_secret_under(label, sense, line));
        return found.extend(lines.map(|line| Found::of(text, name.start, line)));
    }
    let firm = assigned(rest, starts_line(lead)).or_else(|| paired(rest)).or_else(|| in_xml(lead, rest));
    let Some((value, most)) = firm.map(|value| (value, Sense::Secret)).or_else(|| beside(lead, label, rest)) else {
        return;
    };
    let has_scheme = SCHEMES.iter().any(|scheme| text[..offset(text, value)].ends_with(scheme)) && firm.is_some();
    if has_scheme || is_secret_under(label, sense.min(most), value) {
        found.push(Found::of(text, name.start, value));
    }
}

/// In SQL's `IDENTIFIED BY 'x'`, with or without `WITH plugin`.
pub fn identified_by(text: &str, at: usize) -> Option<Found> {
    let mut words = near(&text[at..]).split(' ').filter(|word| !word.is_empty()).take(5);
    words.find(|word| word.eq_ignore_ascii_case("by"))?;
    let value = near(&text[offset(text, words.next()?)..]);
    let is_sql = quoted(value).is_some() || text[at..].starts_with('I');
    is_sql.then(|| Found::of(text, at, argument(value)))
}

/// Whether the name after `lead` is the first thing on its line or in its string, as a key of YAML is.
fn starts_line(lead: &str) -> bool {
    let lead = lead.trim_end_matches(|each: char| each.is_ascii_alphanumeric() || "._/".contains(each));
    let lead = lead.trim_end_matches(MARGIN);
    lead.is_empty() || lead.ends_with(['\n', '"', '\'', '\\']) || lead.ends_with("\\n")
}

/// The value in `=x`, `: x`, `": "x"` or `'] => 'x'` at the start of `rest`.
fn assigned(rest: &str, starts_line: bool) -> Option<&str> {
    let sign = rest.trim_start_matches(['\\', '"', '\'', ']']).trim_start_matches([' ', '\t']);
    let after_sign = ["=>", ":=", "?=", "=", ":"].iter().find_map(|each| sign.strip_prefix(each))?;
    let start = after_sign.trim_start_matches([' ', '\t']);
    let (is_yaml, is_spaced) = (sign.starts_with(':'), start.len() < after_sign.len());
    let unprefixed = start.strip_prefix(['N', 'b']).filter(|literal| literal.starts_with('\'')).unwrap_or(start);
    if unprefixed.starts_with(['"', '\'']) || start.starts_with("\\\"") {
        // In `-p "password="` the quote closes a string.
        return quoted(unprefixed).map(without_scheme).filter(|value| !value.starts_with([',', ' ']));
    }
    // A colon with no space is part of a name, as in an ARN.
    if (is_yaml && !is_spaced) || start.starts_with(['{', '[', '|', '>', '=', '<']) {
        return None;
    }
    let start = without_scheme(start);
    let is_json_key = rest.starts_with(['"', '\\']);
    let value = if is_yaml && starts_line && !is_json_key { plain_scalar(start) } else { bare(start, is_spaced)? };
    let is_keyword = matches!(value.trim_end_matches(','), "null" | "true" | "false" | "string" | "~");
    (!(is_keyword || (is_spaced && is_code(value)))).then_some(value)
}

fn without_scheme(value: &str) -> &str {
    SCHEMES.iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value)
}

/// YAML's value without quotes runs to the end of its line, or to a comment.
fn plain_scalar(start: &str) -> &str {
    let line = start.split(['\n', '\r']).next().unwrap_or(start);
    let closes_string = |&at: &usize| line[at + 1..].chars().next().is_none_or(|next| " ,)]}".contains(next));
    let quote = line.match_indices(['"', '\'']).map(|(at, _)| at).find(closes_string);
    let end = [line.find(" #"), line.find("\\n"), line.find("\\\""), quote].into_iter().flatten().min();
    line[..end.unwrap_or(line.len())].trim_end()
}

/// One word. If it is set off by spaces it must end its line or its entry, or it is likely prose.
fn bare(start: &str, is_spaced: bool) -> Option<&str> {
    let ends = |each: char| each.is_whitespace() || "\"'\\".contains(each) || (!is_spaced && each == ';');
    let (value, after) = start.split_at(start.find(ends).unwrap_or(start.len()));
    // In a URL, `&` starts the next parameter.
    let value =
        value.split_once('&').filter(|(_, next)| !is_spaced && next.contains('=')).map_or(value, |(own, _)| own);
    let ends_line = after.is_empty()
        || after.starts_with(['\n', '\r', '\\', '"', '\''])
        || after.trim_start_matches(' ').starts_with(['#', ';', '}']);
    (ends_line || !is_spaced || crate::looks::made_up(value)).then_some(value)
}

/// A reference or a call of HCL.
fn is_code(value: &str) -> bool {
    let word = value.split(' ').next().unwrap_or(value);
    let is_reference = word.split_once('.').is_some_and(|(root, rest)| {
        let is_type = root.contains('_') && !root.contains(char::is_uppercase) && rest.contains(['.', '[']);
        is_type || ["var", "local", "data", "module", "each", "self", "ephemeral"].contains(&root)
    });
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    // Inside `for` and `dynamic`, any name may start a reference.
    let is_member = word.rsplit_once('.').is_some_and(|(_, last)| {
        last == "value" || last == "result" || crate::name_means_secret(last.trim_end_matches(','))
    });
    is_reference || is_member || word.split_once('(').is_some_and(|(name, _)| is_name(name)) || word.ends_with('[')
}

/// The lines under `name: |` or `name: >`.
fn block_scalar<'a>(lead: &str, rest: &'a str) -> Option<impl Iterator<Item = &'a str>> {
    let (head, below) = rest.trim_start_matches(['"', '\'']).strip_prefix(':')?.split_once('\n')?;
    let style = head.split('#').next()?.trim().strip_prefix(['|', '>'])?;
    let margin = |line: &str| line.len() - line.trim_start_matches(MARGIN).len();
    let own = margin(lead.rsplit('\n').next()?);
    let inside = below.lines().filter(|line| !line.trim().is_empty()).take_while(move |line| margin(line) > own);
    let content = inside.map(|line| line.trim().trim_start_matches("- ").trim_start_matches("+ ").trim_start());
    (style.len() <= 2).then_some(content.filter(|line| !line.starts_with("-----")))
}

/// The value that follows the name in `{"name": "DB_PASSWORD", "value": "x"}`, or in the same as YAML or XML.
fn paired(rest: &str) -> Option<&str> {
    let rest = rest.strip_prefix("</").and_then(|closing| closing.split_once('>')).map_or(rest, |(_, after)| after);
    let next = rest.trim_start_matches(|each: char| each.is_whitespace() || "\\\"',<".contains(each));
    let after = next.strip_prefix("value").or_else(|| next.strip_prefix("Value"))?;
    assigned(after, true).or_else(|| content(after))
}

/// In `<password>x</password>`, `<entry key="password">x</entry>` or `<add value="x" key="password"/>`.
fn in_xml<'a>(lead: &'a str, rest: &'a str) -> Option<&'a str> {
    let (_, tag) = lead.rsplit_once('<').filter(|(_, tag)| !tag.starts_with('/') && !tag.contains('>'))?;
    let is_named_by_attribute = tag.ends_with(['"', '\'']);
    let earlier = tag.split_once(" value=").filter(|_| is_named_by_attribute).and_then(|(_, value)| quoted(value));
    earlier
        .or_else(|| content(&rest[rest.find(['>', '\n'])?..]).filter(|_| is_named_by_attribute || !tag.contains(' ')))
}

/// What stands between the `>` that starts `rest` and a closing tag.
fn content(rest: &str) -> Option<&str> {
    let inside = rest.strip_prefix('>')?.trim_start();
    if let Some(data) = inside.strip_prefix("<![CDATA[") {
        return data.split_once("]]>").map(|(value, _)| value);
    }
    let (value, after) = inside.split_once('<')?;
    match after.strip_prefix("value") {
        Some(nested) if value.is_empty() => nested.strip_prefix('>')?.split_once("</").map(|(value, _)| value),
        _ => after.starts_with('/').then(|| value.trim_end()),
    }
}

/// A value with no sign before it, and the most that its place can say of it: `--password x`, `PASSWORD 'x'`,
/// `var.token is "x"`, `define('DB_PASS', 'x')` and `requirepass x`.
fn beside<'a>(lead: &str, label: &str, rest: &'a str) -> Option<(&'a str, Sense)> {
    let is_flag = label.starts_with('-');
    if let Some(next) = rest.trim_start_matches(['\\', '"', '\'']).strip_prefix(',').filter(|_| !rest.starts_with(','))
    {
        let value = quoted(next.trim_start()).filter(|value| !value.starts_with('-'))?;
        return Some((value, if is_flag { Sense::Secret } else { Sense::Maybe }));
    }
    if let Some(value) = rest.strip_prefix('(').and_then(quoted) {
        return Some((value, if label.eq_ignore_ascii_case("password") { Sense::Secret } else { Sense::Maybe }));
    }
    let next = rest.strip_prefix([' ', '\t'])?.trim_start_matches([' ', '\t']);
    if let Some(stated) = next.strip_prefix("is ") {
        return Some((quoted(stated)?, Sense::Secret));
    }
    let next = if is_flag { next.strip_prefix("\\\n").map_or(next, str::trim_start) } else { next };
    let value = argument(next.strip_prefix("-String ").unwrap_or(next));
    let lower = label.to_ascii_lowercase();
    let is_stated = quoted(next).is_some() && (lower.contains("pass") || lower.ends_with("securestring"));
    let is_directive = starts_line(lead) && ["requirepass", "masterauth"].contains(&lower.as_str());
    let is_switch = value.starts_with(['-', '<', '>', '&']) || lower.ends_with("stdin") || lower.starts_with("--no-");
    (!is_switch && !is_code(value))
        .then_some((value, if is_flag || is_stated || is_directive { Sense::Secret } else { Sense::Maybe }))
}
