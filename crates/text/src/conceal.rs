//! Finds the places in a paste that hold the value of something with a secret's name.
//!
//! Masking by content misses a value that is short, or is printed over several lines.

use std::ops::Range;

use whyplan_secrets::{name_means_secret, secret_names_in};

use super::diff::take_string;
use super::paste::Line;

/// Lines of one value that are masked when the paste lacks its end.
const LONGEST_VALUE: usize = 400;

pub fn secret_ranges(lines: &[Line]) -> Vec<Range<usize>> {
    let (mut ranges, mut position) = (Vec::new(), 0);
    while let Some(line) = lines.get(position) {
        position += 1;
        let is_paired = || position > 1 && lines[..position - 1].iter().rev().take(2).any(names_secret_pair);
        let Some(value) = secret_value(line.text).or_else(|| value_of("value", line.text).filter(|_| is_paired()))
        else {
            continue;
        };
        ranges.extend(values_in(value, line));
        let following = &lines[position..lines.len().min(position + LONGEST_VALUE)];
        position += match value.split_once("<<") {
            Some((_, opener)) if !value.starts_with('"') || value.contains("-> <<") => {
                heredoc(opener, following, &mut ranges)
            }
            _ if opens(value) => members(following, &mut ranges),
            _ => 0,
        };
    }
    ranges
}

/// What follows the first secret's name on a line, if a value does.
fn secret_value(text: &str) -> Option<&str> {
    secret_names_in(text).find_map(|name| assigned(&text[name.end..]))
}

fn assigned(after_name: &str) -> Option<&str> {
    let sign = after_name.trim_start_matches(['"', '\\']).trim_start();
    let value = sign.strip_prefix('=').or_else(|| sign.strip_prefix(':'))?.trim_start();
    // Elsewhere than in a plan or in HCL, only the content tells a value from prose.
    (value.starts_with(['"', '{', '[']) || sign.starts_with("= ")).then_some(value)
}

fn value_of<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    assigned(text.trim_start_matches(['+', '-', '~', '!', ' ', '\t', '"']).strip_prefix(name)?)
}

/// `name = "DB_PASSWORD"`, above the `value` that goes with it.
fn names_secret_pair(line: &Line) -> bool {
    let name = ["name", "key"].iter().find_map(|member| value_of(member, line.text)).and_then(take_string);
    name.is_some_and(|(name, _)| name_means_secret(&name))
}

/// The insides of the strings and the numbers in `rest`, which is the end of `line`.
fn values_in(mut rest: &str, line: &Line) -> Vec<Range<usize>> {
    let offset = |rest: &str| line.end() - rest.len();
    if rest.starts_with(|first: char| first.is_ascii_digit()) {
        return std::iter::once(offset(rest)..offset(rest) + rest.split(" #").next().unwrap_or(rest).trim_end().len())
            .collect();
    }
    let mut found = Vec::new();
    while let Some(quote) = rest.find('"') {
        let start = offset(&rest[quote + 1..]);
        let (string, after) = take_string(&rest[quote..]).map_or((None, ""), |(string, after)| (Some(string), after));
        let is_expression = string.as_ref().is_some_and(|string| string.starts_with("${") && string.ends_with('}'));
        let end = offset(after) - usize::from(string.is_some());
        found.extend((start < end && !is_expression).then_some(start..end));
        rest = after;
    }
    found
}

fn opens(text: &str) -> bool {
    text.split(" #").next().unwrap_or(text).trim_end().ends_with(['{', '[', '('])
}

/// Masks the lines of a heredoc, and says how many they are.
fn heredoc(opener: &str, lines: &[Line], ranges: &mut Vec<Range<usize>>) -> usize {
    let Some(tag) = opener.trim_start_matches(['-', '~']).split_whitespace().next() else { return 0 };
    let inside =
        lines.iter().take_while(|line| line.trimmed().split([' ', ',']).next() != Some(tag) && !line.is_fence());
    let content = inside
        .clone()
        .map(|line| line.end() - line.text.trim_start_matches(['+', '-', '~', ' ', '\t']).len()..line.end());
    ranges.extend(content.filter(|range| !range.is_empty()));
    inside.count()
}

/// Masks the values up to a closing bracket, and says how many lines they take.
fn members(lines: &[Line], ranges: &mut Vec<Range<usize>>) -> usize {
    let (mut depth, mut used) = (1_usize, 0);
    while let Some(line) = lines.get(used).filter(|line| depth > 0 && !line.is_fence()) {
        used += 1;
        let text = line.text.trim_start_matches(['+', '-', '~', '!', ' ', '\t']);
        let value = text.split_once(" = ").or_else(|| text.split_once("\": ")).map_or(text, |(_, value)| value);
        depth = depth + usize::from(opens(value)) - usize::from(text.starts_with(['}', ']', ')']));
        ranges.extend(values_in(value, line));
        if let Some(opener) = value.strip_prefix("<<") {
            used += heredoc(opener, &lines[used..], ranges);
        }
    }
    used
}
