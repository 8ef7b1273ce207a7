//! Attributes that go between null and an empty value, which providers store in each other's place.

use whyplan_model::counted;
use whyplan_protocol::{Diff, DiffEntry, Forces, Sign};

use super::remark;

/// A replacement also drops each `false` and `0` that the provider had filled in.
pub fn is_noise(entry: &DiffEntry, is_replaced: bool) -> bool {
    let Diff::Value(text) = &entry.diff else { return false };
    let is_empty = entry.sign != Sign::Same && matches!(text.as_str(), "{}" | "[]" | "\"\"");
    let was_zero = is_replaced && entry.sign == Sign::Removed && matches!(text.as_str(), "false" | "0");
    entry.forces == Forces::No && (is_empty || was_zero)
}

pub fn fold_noise(entries: Vec<DiffEntry>, is_replaced: bool) -> Vec<DiffEntry> {
    let (noise, mut rest): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| is_noise(entry, is_replaced));
    if !noise.is_empty() {
        rest.push(remark(Diff::Unchanged { label: counted(noise.len(), "empty attribute"), entries: noise }));
    }
    rest
}
