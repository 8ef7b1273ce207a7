//! Whether a sketch will turn out as an old value was.

use whyplan_lang::{Agreement, Val, agreement, difference, may_be_respelt};
use whyplan_model::{MASK, Secret, Value, digests};
use whyplan_providers::policy::canonical;

use super::Outcome::{self, Differs, Same, Unsure};
use super::holes::{has_holes, is_bare, is_hole, parse_json};
use whyplan_plan::value_of;

/// Longer lists are compared only in order.
const MOST_COMPARED: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeping {
    /// The provider stores an argument as it is written.
    Verbatim,
    /// It may store another spelling, another order, and defaults besides.
    Loose,
}

pub fn fit(new: &Value, old: &Value, keeping: Keeping) -> Outcome {
    // A function such as `merge` or `flatten` may have more parts to add where it has a hole.
    let is_exact = || keeping == Keeping::Verbatim && !has_holes(new);
    match (new.exposed(), old.exposed()) {
        (Value::Secret(Secret::Withheld(_)), _) | (_, Value::Secret(_) | Value::Unknown) => Unsure,
        _ if is_bare(new) => Unsure,
        (Value::Null, Value::Null) => Same,
        (Value::Map(mine), Value::Map(theirs)) => {
            let lacking = if is_exact() { Differs } else { Unsure };
            let member = |(_, new, old): (_, &Value, &Value)| match new.is_null() {
                true if old.is_null() || old.is_blank() && keeping == Keeping::Loose => Same,
                true => lacking,
                false => fit(new, old, keeping),
            };
            mine.join(theirs).map(member).max().unwrap_or(Same)
        }
        (Value::List(mine), Value::List(theirs)) => {
            let in_order = mine.iter().zip(theirs).map(|(new, old)| fit(new, old, keeping)).max().unwrap_or(Same);
            match in_order {
                Same if mine.len() == theirs.len() => Same,
                _ if is_exact() => Differs,
                _ => in_any_order(mine, theirs, keeping),
            }
        }
        (Value::Bool(mine), Value::Bool(theirs)) if mine == theirs => Same,
        (Value::Bool(truth), Value::String(text)) | (Value::String(text), Value::Bool(truth))
            if text.as_str() == truth.to_string() =>
        {
            Same
        }
        (mine, theirs) if let (Some(mine), Some(theirs)) = (mine.as_str(), theirs.as_str()) => {
            texts(mine, theirs, keeping)
        }
        (mine, _) if keeping == Keeping::Verbatim => {
            if mine.is_null() || mine.is_blank() && old.is_blank() {
                Unsure
            } else {
                Differs
            }
        }
        (Value::Bool(_), Value::Bool(_)) => Differs,
        // A service may give a list of one back as its element.
        (Value::List(mine), _) if !old.is_null() => in_any_order(mine, std::slice::from_ref(old), keeping),
        (_, Value::List(theirs)) if !new.is_null() => in_any_order(std::slice::from_ref(new), theirs, keeping),
        (_, Value::Null) if !new.is_blank() && !has_holes(new) => Differs,
        _ => Unsure,
    }
}

/// A plan does not tell a set from a list, so the same items in another order settle nothing.
fn in_any_order(new: &[Value], old: &[Value], keeping: Keeping) -> Outcome {
    if new.len().max(old.len()) > MOST_COMPARED {
        return Unsure;
    }
    let mut is_matched = vec![false; old.len()];
    for item in new.iter().filter(|item| !is_bare(item) && !item.is_null()) {
        let fitting: Vec<_> = (0..old.len()).filter(|&at| fit(item, &old[at], keeping) != Differs).collect();
        if fitting.is_empty() {
            return Differs;
        }
        fitting.into_iter().for_each(|at| is_matched[at] = true);
    }
    if is_matched.contains(&false) && !new.iter().any(has_holes) { Differs } else { Unsure }
}

fn texts(new: &str, old: &str, keeping: Keeping) -> Outcome {
    let is_whole = !new.contains(is_hole);
    // A shared copy of a plan has lost its secrets.
    if new.contains(MASK) || old.contains(MASK) {
        return Unsure;
    }
    if new == old {
        return Same;
    }
    if keeping == Keeping::Verbatim {
        return if !is_whole && matches_around_holes(new, old) { Unsure } else { Differs };
    }
    if let (Some(mine), Some(theirs)) = (parse_json(new), parse_json(old)) {
        return match canonical(&mine).zip(canonical(&theirs)) {
            Some((mine, theirs)) if is_whole => {
                if mine == theirs {
                    Same
                } else {
                    Differs
                }
            }
            Some((mine, theirs)) => fit(&value_of(mine), &value_of(theirs), keeping).max(Unsure),
            None => fit(&value_of(mine), &value_of(theirs), keeping),
        };
    }
    let stored = Value::from(old);
    let may_match = match is_whole {
        true => {
            agreement(&Val::string(new), &stored) != Agreement::Differs
                || difference(&stored, &new.into()).is_some()
                || may_be_respelt(&new.into(), &stored)
        }
        false => {
            let plain = |text: &str| text.split_whitespace().collect::<String>().trim_end_matches('.').to_lowercase();
            digests::is_shaped_like_one(old)
                || parse_json(old).is_some()
                || matches_around_holes(&plain(new), &plain(old))
                || may_be_respelt(&new.into(), &stored)
        }
    };
    if may_match { Unsure } else { Differs }
}

/// Whether some texts in the holes would give `old`.
fn matches_around_holes(new: &str, old: &str) -> bool {
    let mut known = new.split(is_hole);
    let Some(rest) = old.strip_prefix(known.next().unwrap_or_default()) else { return false };
    let Some(last) = known.next_back() else { return rest.is_empty() };
    let Some(middle) = rest.strip_suffix(last) else { return false };
    known.try_fold(middle, |rest, text| Some(rest.split_once(text)?.1)).is_some()
}
