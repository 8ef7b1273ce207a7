//! A diff tree as lines of text.

use whyplan_protocol::{Diff, DiffEntry, Forces, Outcome, Preview, Shape, Sign};

/// Not yet made inert.
pub struct DiffLine {
    pub sign: Sign,
    pub depth: usize,
    pub text: String,
}

const DEEPEST: usize = 12;
const LONGEST_PREVIEW: usize = 200;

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
        Diff::Unknown { preview: Some(preview), .. } if let Some(changes) = &preview.changes => {
            let name = format!("{name} (known after apply)");
            let inside = DiffEntry { name, diff: changes.clone(), ..entry.clone() };
            add(lines, &inside, ("", strength), depth);
        }
        Diff::Unknown { before, preview } => {
            let old = before.as_ref().map(|before| format!("{before} → ")).unwrap_or_default();
            value(&format!("{old}{}", foreseen(preview.as_deref())));
        }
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

/// A hole alone is left out, since the tree of causes has named it.
fn foreseen(preview: Option<&Preview>) -> String {
    match preview {
        Some(preview) if preview.outcome == Some(Outcome::Same) => {
            format!("(known after apply, {})", Outcome::Same.label())
        }
        Some(preview) if preview.pieces.len() > 1 => crate::names::shortened(&preview.text(), LONGEST_PREVIEW).into(),
        _ => "(known after apply)".into(),
    }
}
