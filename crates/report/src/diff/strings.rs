//! Strings: masked first, then compared as JSON, as lines or as a whole.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use whyplan_model::{MASK, Value};
use whyplan_protocol::{Diff, Shape, Sign};
use whyplan_secrets::name_means_secret;

use super::{Differ, plain, remark, secret_change, text};

/// A changed string with more bytes is diffed inside.
const LONGEST_WHOLE: usize = 80;
const LONGEST_JSON: usize = 1 << 20;

impl Differ<'_> {
    /// Each side is a string or null. Also says whether anything is masked.
    pub(super) fn strings(&mut self, sign: Sign, before: &Value, after: &Value) -> (Diff, bool) {
        let (old, new) = (before.as_str().unwrap_or_default(), after.as_str().unwrap_or_default());
        let (masked_old, masked_new) = (self.secrets.mask(old), self.secrets.mask(new));
        let hides = masked_old != old || masked_new != new;
        let is_all_secret = [&masked_old, &masked_new].iter().all(|side| matches!(side.trim(), "" | MASK));
        if hides && (is_all_secret || (sign == Sign::Changed && masked_old == masked_new && !looks_like_json(new))) {
            return (Diff::Secret(secret_change(sign, before, after)), true);
        }
        let masked_new = if hides && sign == Sign::Changed { self.mask_against(new, old) } else { masked_new };
        let is_long = masked_old.len().max(masked_new.len()) > LONGEST_WHOLE;
        let has_lines = [&masked_old, &masked_new].iter().any(|side| side.trim_end().contains('\n'));
        let diff = self.json(sign, &masked_old, &masked_new).unwrap_or_else(|| {
            if has_lines || (is_long && sign == Sign::Changed) {
                Diff::Text(text::lines(&masked_old, &masked_new, &self.extent))
            } else {
                plain(sign, self.literal(&masked_old), self.literal(&masked_new))
            }
        });
        (diff, hides)
    }

    /// Masks `new`, and tells the secrets that `old` lacks from those that it has, or they would look unchanged.
    fn mask_against<'t>(&self, new: &'t str, old: &str) -> Cow<'t, str> {
        let known: FxHashSet<_> = self.secrets.ranges(old).into_iter().map(|range| &old[range]).collect();
        let (mut masked, mut done) = (String::new(), 0);
        for range in self.secrets.ranges(new) {
            let is_known = known.is_empty() || known.contains(&new[range.clone()]);
            masked.extend([&new[done..range.start], MASK, if is_known { "" } else { " (differs)" }]);
            done = range.end;
        }
        (masked + &new[done..]).into()
    }

    fn json(&mut self, sign: Sign, old: &str, new: &str) -> Option<Diff> {
        let before = if sign == Sign::Added { Value::Null } else { parse(old)? };
        let after = if sign == Sign::Removed { Value::Null } else { parse(new)? };
        // The strings inside are masked again, since a secret may have been escaped.
        let (_, mut entries) = self.members(sign, &before, &after)?;
        if sign == Sign::Changed && before.same_as(&after) {
            entries.insert(0, remark(Diff::Omitted("the same JSON, written differently".into())));
        }
        Some(Diff::Nested(Shape::Json, entries))
    }
}

fn looks_like_json(text: &str) -> bool {
    text.len() <= LONGEST_JSON && text.trim_start().starts_with(['{', '['])
}

fn parse(text: &str) -> Option<Value> {
    looks_like_json(text).then(|| serde_json::from_str(text).ok().map(from_json))?
}

pub fn from_json(json: serde_json::Value) -> Value {
    use serde_json::Value as Json;
    let member = |(key, json): (String, Json)| {
        let is_secret = json.is_string() && name_means_secret(&key);
        (key.into(), if is_secret { from_json(json).into_secret() } else { from_json(json) })
    };
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(truth),
        Json::Number(number) => Value::Number(number.to_string().into()),
        Json::String(text) => Value::String(text.into()),
        Json::Array(items) => Value::List(items.into_iter().map(from_json).collect()),
        Json::Object(members) => Value::Map(members.into_iter().map(member).collect()),
    }
}
