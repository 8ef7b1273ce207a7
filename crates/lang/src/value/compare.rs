//! Equality and order, as cty has them.

use std::cmp::Ordering;

use whyplan_sort::Sort;

use super::{Data, Type, Unknown, Val};

impl Val {
    /// `==`. None if it depends on what is unknown. Values of different types are never equal.
    pub fn equals(&self, other: &Val) -> Option<bool> {
        let is_guessed = self.has_guessed_type() || other.has_guessed_type();
        match (self.data(), other.data()) {
            (Data::Null(_), Data::Null(_)) => Some(true),
            (Data::Unknown(unknown), _) => {
                may_be(unknown, self.known_start(), other).then_some(()).map_or(Some(false), |()| None)
            }
            (_, Data::Unknown(_)) => other.equals(self),
            (Data::Null(_), _) | (_, Data::Null(_)) => Some(false),
            (Data::Bool(mine), Data::Bool(theirs)) => Some(mine == theirs),
            (Data::Number(mine), Data::Number(theirs)) => Some(mine == theirs),
            (Data::String(mine), Data::String(theirs)) => Some(mine == theirs),
            (mine, theirs) if std::mem::discriminant(mine) != std::mem::discriminant(theirs) => Some(false),
            _ if !is_guessed && self.ty() != other.ty() && !self.has_unknown() && !other.has_unknown() => Some(false),
            (Data::Set(..), _) if self.has_unknown() || other.has_unknown() => None,
            (mine, theirs) => {
                let names =
                    |of: &Val| of.peek_members().into_iter().flatten().map(|it| it.0.clone()).collect::<Vec<_>>();
                if self.width() != other.width() || names(self) != names(other) {
                    return Some(false);
                }
                let verdicts: Vec<_> = mine.parts().zip(theirs.parts()).map(|(a, b)| a.equals(b)).collect();
                if verdicts.contains(&Some(false)) {
                    Some(false)
                } else {
                    verdicts.into_iter().try_fold(true, |_, it| it)
                }
            }
        }
    }

    /// A total order, in which sets keep their elements: known ones first, then unknown ones, then null.
    pub fn order(&self, other: &Val) -> Ordering {
        let rank = |value: &Val| match value.data() {
            Data::Unknown(_) => 1,
            Data::Null(_) => 2,
            _ => 0,
        };
        rank(self).cmp(&rank(other)).then_with(|| match (self.data(), other.data()) {
            (Data::Bool(mine), Data::Bool(theirs)) => mine.cmp(theirs),
            (Data::Number(mine), Data::Number(theirs)) => mine.cmp(theirs),
            (Data::String(mine), Data::String(theirs)) => mine.cmp(theirs),
            _ => hash_text(self).cmp(&hash_text(other)),
        })
    }
}

fn may_be(unknown: &Unknown, start: &str, known: &Val) -> bool {
    match known.data() {
        Data::Null(_) => !unknown.is_not_null,
        Data::Unknown(_) => true,
        Data::String(text) if !start.is_empty() => text.starts_with(start),
        _ => unknown.ty.has_any() || known.ty().has_any() || unknown.ty == *known.ty() || unknown.ty == Type::Any,
    }
}

pub(super) fn as_set(mut items: Vec<Val>) -> Vec<Val> {
    if items.iter().all(|item| item.width() == 0) {
        items.order_by(Val::order);
    } else {
        items.order_by_cached_key(|item| (item.is_null(), item.is_unknown(), hash_text(item)));
    }
    items.dedup_by(|a, b| !a.has_unknown() && a.order(b).is_eq());
    items
}

/// The text by which cty orders collections in a set.
fn hash_text(value: &Val) -> String {
    let parts = |each: &dyn Fn(&Val) -> String| value.data().parts().map(|part| each(part) + ";").collect::<String>();
    match value.data() {
        Data::Null(_) => "~".into(),
        Data::Unknown(_) => "?".into(),
        Data::Bool(truth) => if *truth { "T" } else { "F" }.into(),
        Data::Number(number) => number.to_string(),
        Data::String(text) => format!("{:?}", text.as_str()),
        Data::List(..) | Data::Set(..) => format!("[{}]", parts(&hash_text)),
        Data::Tuple(_) | Data::Object(_) => format!("<{}>", parts(&hash_text)),
        Data::Map(_, members) => {
            let member = |(key, it): &(whyplan_model::Str, Val)| format!("{:?}:{};", key.as_str(), hash_text(it));
            format!("{{{}}}", members.iter().map(member).collect::<String>())
        }
    }
}
