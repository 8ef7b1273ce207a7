//! Any text as GitHub's Markdown, so that it shows as itself and does nothing.

use whyplan_model::{Part, Prose};

use super::inert;
use crate::names::shortened;

const LONGEST_CODE: usize = 400;

pub fn inline(prose: &Prose) -> String {
    spans(prose).iter().map(|(is_code, text)| if *is_code { code(text) } else { escaped(text) }).collect()
}

/// For the inside of an HTML element, where Markdown is not read.
pub fn html(prose: &Prose) -> String {
    let span = |(is_code, text): &(bool, String)| {
        let entity =
            |each: char| if "<>&@|`\\".contains(each) { format!("&#{};", u32::from(each)) } else { each.into() };
        let text: String = shortened(&inert(text), LONGEST_CODE).chars().map(entity).collect();
        if *is_code { format!("<code>{text}</code>") } else { text }
    };
    spans(prose).iter().map(span).collect()
}

/// Each text, with whether it is to be set as code.
fn spans(prose: &Prose) -> Vec<(bool, String)> {
    let mut spans: Vec<(bool, String)> = Vec::new();
    // Two code spans that touch would merge their backticks.
    let mut add = |is_code, text: &str| match spans.last_mut() {
        Some((last, before)) if *last == is_code => before.push_str(text),
        _ if text.is_empty() => {}
        _ => spans.push((is_code, text.to_owned())),
    };
    for part in &prose.0 {
        match part {
            Part::Code(text) => add(true, text),
            Part::Words(text) => inert(text).split_inclusive(' ').for_each(|word| {
                let bare = word.trim_end();
                add(would_link(bare), bare);
                add(false, &word[bare.len()..]);
            }),
        }
    }
    spans
}

pub fn words(text: &str) -> String {
    inline(&text.into())
}

pub fn code(text: &str) -> String {
    let text = inert(text);
    let text = shortened(&text, LONGEST_CODE);
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub fn fenced<'a>(language: &str, lines: impl Iterator<Item = &'a str>) -> String {
    let body: String = lines.map(|line| format!("{}\n", inert(&line.replace('\t', "  ")))).collect();
    let fence = "`".repeat(longest_ticks(&body).max(2) + 1);
    format!("{fence}{language}\n{body}{fence}\n")
}

/// GitHub makes mentions, references, links, emoji and maths of these even after a backslash, but not in code.
fn would_link(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    word.contains(['@', '#', '$'])
        || ["://", "www.", "gh-"].iter().any(|sign| lower.contains(sign))
        || word.matches(':').count() > 1
}

fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for each in text.chars() {
        match each {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' => safe.extend(['\\', each]),
            _ => safe.push(each),
        }
    }
    safe
}

fn longest_ticks(text: &str) -> usize {
    text.split(|each| each != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use whyplan_model::prose;

    use super::*;

    #[test]
    fn words_cannot_mark_up_link_or_mention() {
        let hostile = "<img src=x> **b** [l](u) a|b @team #12 https://x.test `c`\n# h";
        let safe = r"&lt;img src=x&gt; \*\*b\*\* \[l\](u) a\|b `@team` `#12` `https://x.test` `` `c`\n# `` h";
        assert_eq!(words(hostile), safe);
    }

    #[test]
    fn code_cannot_end_its_span_or_its_fence() {
        assert_eq!(code("a``b`"), "``` a``b` ```");
        assert_eq!(inline(&prose![whyplan_model::code("a"), "@b"]), "`a@b`");
        assert_eq!(fenced("", ["```", "x\u{1b}"].into_iter()), "````\n```\nx\\u001b\n````\n");
    }
}
