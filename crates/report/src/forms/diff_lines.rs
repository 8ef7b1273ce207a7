//! A diff tree as lines of text.

use whyplan_protocol::{Diff, DiffEntry, Forces, Shape, Sign};

/// Not yet made inert.
pub struct DiffLine {
    pub sign: Sign,
    pub depth: usize,
    pub text: String,
}

const DEEPEST: usize = 12;

/// At most `most` lines, and one more that counts the rest. What is unchanged is only counted.
pub fn diff_lines(entries: &[DiffEntry], most: usize) -> Vec<DiffLine> {
    let mut lines = Vec::new();
    entries.iter().for_each(|entry| add(&mut lines, entry, ("", Forces::No), 0));
    if lines.len() > most + 1 {
        let more = lines.drain(most..).count();
        lines.push(DiffLine { sign: Sign::Same, depth: 0, text: format!("… {more} more lines") });
    }
    lines
}

/// `parent` is the path of the collections above that hold no other change, and so need no lines of their own.
fn add(lines: &mut Vec<DiffLine>, entry: &DiffEntry, (parent, inherited): (&str, Forces), depth: usize) {
    let name = match entry.name.chars().next() {
        _ if parent.is_empty() => entry.name.clone(),
        Some('[') => format!("{parent}{}", entry.name),
        Some('"') => format!("{parent}[{}]", entry.name),
        _ => format!("{parent}.{}", entry.name),
    };
    let strength = if entry.forces == Forces::No { inherited } else { entry.forces };
    let forces = strength.label().map(|label| format!("  # {label}")).unwrap_or_default();
    let mut line = |sign, depth: usize, text| lines.push(DiffLine { sign, depth: depth.min(DEEPEST), text });
    let mut value = |value: &str| line(entry.sign, depth, format!("{name} = {value}{forces}"));
    match &entry.diff {
        Diff::Value(text) => value(text),
        Diff::Changed { before, after } => value(&format!("{before} → {after}")),
        Diff::Unknown { before: Some(before) } => value(&format!("{before} → (known after apply)")),
        Diff::Unknown { before: None } => value("(known after apply)"),
        Diff::Secret(change) => value(change.label()),
        Diff::Unchanged { label: text, .. } | Diff::Omitted(text) => line(Sign::Same, depth, format!("# {text}")),
        Diff::Text(text) => {
            line(entry.sign, depth, format!("{name}:{forces}"));
            for each in text {
                line(each.sign, depth + 1, each.pieces.iter().map(|piece| piece.text.as_str()).collect());
            }
        }
        Diff::Nested(shape, inner) => {
            let changed: Vec<_> = inner.iter().filter(|each| !matches!(each.diff, Diff::Unchanged { .. })).collect();
            if let ([only], true) = (&changed[..], *shape != Shape::Json)
                && !only.name.is_empty()
            {
                return add(lines, only, (&name, strength), depth);
            }
            line(entry.sign, depth, format!("{name}{}:{forces}", if *shape == Shape::Json { " (JSON)" } else { "" }));
            inner.iter().for_each(|each| add(lines, each, ("", Forces::No), depth + 1));
        }
    }
}
