//! Splits a plan that has become one paragraph, as Markdown makes of text outside a fence.

use super::Line;
use crate::diff::take_string;

const MARKERS: [&str; 6] = ["~", "+", "-", "-/+", "+/-", "<="];

/// Each of `lines`, or the lines that were run together in it.
pub fn split(lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    if !lines.iter().any(is_run_on) {
        return lines;
    }
    lines.into_iter().flat_map(|line| if is_run_on(&line) { parts(line) } else { vec![line] }).collect()
}

/// A block's opening brace has an attribute after it, and the line has what only a plan has.
fn is_run_on(line: &Line) -> bool {
    let Some((opener, inside)) = line.text.split_once("\" { ") else { return false };
    (opener.contains("resource \"") || opener.contains("data \""))
        && (inside.contains(" -> ") || inside.contains("(known after apply)"))
}

fn parts(line: Line<'_>) -> Vec<Line<'_>> {
    let words = words(line.text);
    let word = |position: usize| words.get(position).map_or("", |(_, word)| *word);
    let breaks =
        (1..words.len()).filter(|&position| starts_line(word(position - 1), word(position), word(position + 1)));
    let starts: Vec<usize> =
        [0].into_iter().chain(breaks.map(|position| words[position].0)).chain([line.text.len()]).collect();
    let part =
        |bounds: &[usize]| Line { text: &line.text[bounds[0]..bounds[1]], start: line.start + bounds[0], ..line };
    starts.windows(2).map(part).collect()
}

/// Each word and where it starts. A quoted string is one word.
fn words(text: &str) -> Vec<(usize, &str)> {
    let (mut words, mut rest, mut has_closing_quote) = (Vec::new(), text.trim_start(), true);
    while !rest.is_empty() {
        let string = has_closing_quote.then(|| take_string(rest)).flatten();
        has_closing_quote &= string.is_some() || !rest.starts_with('"');
        let after_string = string.map_or(rest, |(_, after)| after);
        let after = after_string.trim_start_matches(|each: char| !each.is_whitespace());
        words.push((text.len() - rest.len(), &rest[..rest.len() - after.len()]));
        rest = after.trim_start();
    }
    words
}

fn starts_line(previous: &str, word: &str, next: &str) -> bool {
    let follows_marker = MARKERS.contains(&previous);
    match word {
        "#" => !["forces", "whitespace"].contains(&next),
        "}" | "}," | "]" | "]," | ")" | ")," | "Plan:" => true,
        "Terraform" | "OpenTofu" => ["will", "used"].contains(&next),
        _ if MARKERS.contains(&word) => true,
        _ if follows_marker || ["=", "->"].contains(&previous) => false,
        "resource" | "data" if next.starts_with('"') => true,
        _ => {
            let opens_block = next == "{" && word.starts_with(char::is_alphabetic);
            let is_element = ["[", "jsonencode(", "replacement"].contains(&previous)
                || previous.ends_with(['"', ',']) && word.starts_with('"') && word.ends_with(',');
            next == "=" || opens_block || is_element
        }
    }
}
