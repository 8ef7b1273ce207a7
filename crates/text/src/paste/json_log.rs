//! Turns the lines of Terragrunt's `--log-format json` into those of its ordinary log.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Deserialize)]
struct Entry {
    level: String,
    msg: String,
    #[serde(rename = "working-dir", alias = "prefix")]
    unit: Option<String>,
}

impl Entry {
    /// A CI system may have put its own time before it.
    fn parse(line: &str) -> Option<Entry> {
        serde_json::from_str(&line[line.find("{\"")?..]).ok()
    }

    /// Terraform wrote it, and not Terragrunt.
    fn is_output(&self) -> bool {
        matches!(self.level.as_str(), "stdout" | "stderr")
    }

    fn prefix(&self) -> String {
        let level = self.level.to_uppercase();
        match &self.unit {
            Some(unit) if self.is_output() => format!("{level} [{unit}] terraform: "),
            _ => format!("{level} "),
        }
    }
}

pub fn as_text(paste: &str) -> Cow<'_, str> {
    if !paste.contains("\"level\":\"stdout\"") && !paste.contains("\"level\":\"stderr\"") {
        return paste.into();
    }
    let lines: Vec<_> = paste.lines().map(|line| (line, Entry::parse(line))).collect();
    // Where line ends are kept, an entry is whatever came through the pipe, and may stop in the middle of a line.
    let mut entries = lines.iter().filter_map(|(_, entry)| entry.as_ref());
    let keeps_line_ends = entries.any(|entry| entry.is_output() && entry.msg.ends_with('\n'));
    let (mut text, mut unfinished) = (String::new(), FxHashMap::<String, String>::default());
    for (line, entry) in &lines {
        let Some(entry) = entry else {
            text.extend([line, "\n"]);
            continue;
        };
        let prefix = entry.prefix();
        let mut message = unfinished.remove(&prefix).unwrap_or_default();
        message.push_str(&entry.msg);
        if keeps_line_ends && entry.is_output() && !entry.msg.ends_with('\n') {
            let end = entry.msg.rfind('\n').map_or(0, |at| message.len() - entry.msg.len() + at + 1);
            let rest = if end == 0 { std::mem::take(&mut message) } else { message.split_off(end) };
            unfinished.insert(prefix.clone(), rest);
        }
        // Terragrunt's own messages have a prefix on their first line only.
        for (position, line) in message.lines().enumerate() {
            text.extend([if position == 0 || entry.is_output() { prefix.as_str() } else { "" }, line, "\n"]);
        }
    }
    text.extend(unfinished.iter().flat_map(|(prefix, rest)| [prefix.as_str(), rest, "\n"]));
    text.into()
}
