//! Restores the frame around an error or a warning, whose UTF-8 was read in some other code page.

/// Each character of a frame has three bytes, and so turns into three characters at most.
const LONGEST_GARBLE: usize = 3;

/// No table of code pages is needed: what stands before `Error:`, and again in the next line, is the frame's bar.
pub fn restored(paste: String) -> String {
    if garbled_bars(&paste).next().is_none() {
        return paste;
    }
    let mut lines: Vec<String> = paste.lines().map(str::to_owned).collect();
    let mut done = 0;
    for first in 0..lines.len() {
        let Some(bar) = garbled_bars(&lines[first]).next().filter(|_| first >= done).map(str::to_owned) else {
            continue;
        };
        let length = lines[first..].iter().take_while(|line| line.contains(&bar)).count();
        if length < 2 {
            continue;
        }
        done = first + length;
        // Where a character takes two bytes, the bar has swallowed the space after it.
        let restored = if lines[first].contains(&format!("{bar} ")) { "│" } else { "│ " };
        lines[first..first + length].iter_mut().for_each(|line| *line = line.replacen(&bar, restored, 1));
        for (position, end) in [(first.wrapping_sub(1), '╷'), (first + length, '╵')] {
            let Some(line) = lines.get_mut(position) else { continue };
            if let Some(garble) = garble_at_end(line.trim_end()) {
                line.truncate(line.trim_end().len() - garble.len());
                line.push(end);
            }
        }
    }
    lines.join("\n") + "\n"
}

/// What stands in the place of the bar before each `Error:` and `Warning:`.
fn garbled_bars(text: &str) -> impl Iterator<Item = &str> {
    let starts = ["Error: ", "Warning: "].into_iter().flat_map(|word| text.match_indices(word));
    let bars = starts.filter_map(|(at, _)| garble_at_end(text[..at].strip_suffix(' ').unwrap_or(&text[..at])));
    bars.filter(|&bar| bar != "│")
}

/// The last word, if it is short and made of what a wrong code page gives.
fn garble_at_end(text: &str) -> Option<&str> {
    let before = text.trim_end_matches(|each: char| !each.is_ascii() || each == '?');
    let word = &text[before.len()..];
    let is_word = before.chars().next_back().is_none_or(char::is_whitespace);
    (is_word && (1..=LONGEST_GARBLE).contains(&word.chars().count())).then_some(word)
}
