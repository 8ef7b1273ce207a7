//! Repairs characters. Lines keep their numbers, unless the plan is inside escaped strings.

use std::borrow::Cow;

/// How the escape character is spelt once a log has been copied, or printed as a string.
const SPELT_ESCAPES: [&str; 10] = ["^[", "␛", "←", "\u{fffd}", "\\u001b", "\\u001B", "\\x1b", "\\033", "\\e", "ESC"];

const ENTITIES: [(&str, &str); 7] =
    [("&quot;", "\""), ("&#34;", "\""), ("&#39;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&amp;", "&")];

/// The paste without colour codes, carriage returns and typographic substitutes.
pub fn clean(paste: &str) -> String {
    let paste = &super::json_log::as_text(paste);
    let paste = &unescaped(paste);
    let has_broken_codes = paste.match_indices("[0m").any(|(at, _)| !paste[..at].ends_with('\x1b'));
    let separator = if paste.contains('\n') { '\n' } else { '\r' };
    let mut cleaned = String::with_capacity(paste.len());
    for line in paste.split_terminator(separator) {
        let mut line = without_escapes(line.trim_end_matches('\r'));
        if has_broken_codes {
            line = without_broken_codes(&line).into();
        }
        if is_escaped_html(&line) {
            line = replaced(&line, &ENTITIES).into();
        }
        if is_in_bold(&line) {
            line = line.replace("**", "").into();
        }
        push_plain(&line, &mut cleaned);
        cleaned.push('\n');
    }
    super::frames::restored(cleaned)
}

/// Some tools print a plan only as a string of JSON, or with its line ends encoded as in a URL.
fn unescaped(paste: &str) -> Cow<'_, str> {
    const SENTENCES: [&str; 2] =
        ["will perform the following actions:", "planned the following actions, but then encountered a problem:"];
    let endings = || SENTENCES.iter().flat_map(|sentence| paste.split(sentence).skip(1));
    let is_escaped = |rest: &str| ["\\n", "\\r\\n", "%0A"].iter().any(|end| rest.starts_with(end));
    if !endings().any(is_escaped) && endings().any(|rest| rest.starts_with("\",")) {
        return paste
            .lines()
            .map(|line| listed_line(line).unwrap_or_else(|| line.into()) + "\n")
            .collect::<String>()
            .into();
    }
    // Beside the string there may be a list of its lines.
    if !endings().any(is_escaped) || endings().any(|rest| !is_escaped(rest) && !rest.starts_with(['"', '\''])) {
        return paste.into();
    }
    let lines =
        paste.split_inclusive('\n').map(|line| match SENTENCES.iter().find_map(|sentence| line.split_once(sentence)) {
            Some((_, rest)) if rest.starts_with('%') => replaced(line, &[("%0D", ""), ("%0A", "\n"), ("%25", "%")]),
            Some((_, rest)) if is_escaped(rest) => {
                let parts = line.split("\\\\").map(|part| {
                    replaced(part, &[("\\r", ""), ("\\n", "\n"), ("\\\"", "\""), ("\\u003c", "<"), ("\\u003e", ">")])
                });
                parts.collect::<Vec<_>>().join("\\")
            }
            _ => line.to_owned(),
        });
    lines.collect::<String>().into()
}

/// One item of a list of lines in JSON, such as Ansible's `stdout_lines`.
fn listed_line(line: &str) -> Option<String> {
    serde_json::from_str(line.trim().trim_end_matches(',')).ok()
}

/// A line of a plan that the reporter has stressed.
fn is_in_bold(line: &str) -> bool {
    let Some((before, rest)) = line.split_once("**") else { return false };
    let is_of_plan = [" = ", " must be ", " will be ", "# forces replacement"].iter().any(|part| rest.contains(part));
    is_of_plan
        && before.matches('"').count() % 2 == 0
        && rest.trim_end().ends_with("**")
        && line.matches('*').count() == 4
}

fn replaced(line: &str, replacements: &[(&str, &str)]) -> String {
    replacements.iter().fold(line.to_owned(), |line, (found, meant)| line.replace(found, meant))
}

fn without_escapes(line: &str) -> Cow<'_, str> {
    if !line.contains('\x1b') {
        return line.into();
    }
    anstream::adapter::strip_str(line).collect::<String>().into()
}

/// Removes colour codes whose escape character was lost or spelt out, but not the range in `rate(x[5m])`.
fn without_broken_codes(line: &str) -> String {
    let mut pieces = line.split('[');
    let mut kept = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let after_numbers = piece.trim_start_matches(|each: char| each.is_ascii_digit() || each == ';');
        match after_numbers.strip_prefix('m') {
            Some(rest) if after_numbers.len() < piece.len() && (piece.starts_with('0') || !rest.starts_with(']')) => {
                let before = SPELT_ESCAPES.iter().find_map(|escape| kept.strip_suffix(escape));
                kept.truncate(before.map_or(kept.len(), str::len));
                kept.push_str(rest);
            }
            _ => kept.extend(["[", piece]),
        }
    }
    kept
}

/// Entities between straight quotes belong to a value, unless the arrow is escaped too.
fn is_escaped_html(line: &str) -> bool {
    line.contains('&') && (!line.contains('"') || line.contains(" -&gt; ") || line.contains(" =&gt; "))
}

fn push_plain(line: &str, cleaned: &mut String) {
    if line.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return cleaned.push_str(line);
    }
    // Inside a straight-quoted string, typography is part of the value.
    let (mut in_string, mut escaped) = (false, false);
    for each in line.chars() {
        match each {
            '\u{feff}' | '\u{200b}' if !in_string => {}
            '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' | '\r' if !in_string => cleaned.push(' '),
            '“' | '”' | '„' if !in_string => cleaned.push('"'),
            _ if each.is_control() && each != '\t' => {}
            _ => cleaned.push(each),
        }
        in_string ^= each == '"' && !escaped;
        escaped = each == '\\' && !escaped;
    }
}
