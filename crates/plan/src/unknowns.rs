//! Tells a value that is unknown to Terraform until apply from one that only whyplan cannot see.

use std::hash::BuildHasher;
use std::mem::discriminant;
use std::ops::ControlFlow;

use rustc_hash::{FxBuildHasher, FxHashSet};
use whyplan_lang::{Data, Found, HopKind, Val, trace};
use whyplan_model::{InstanceId, Path, Value};

/// What one side knows of an attribute.
pub enum Held {
    Known(Value),
    AfterApply,
    Unseen,
}

#[derive(PartialEq, Eq)]
pub enum Unknown {
    AfterApply,
    /// With a digest of each thing that it is made from. The same inputs give the same value.
    Unseen(FxHashSet<u64>),
}

pub trait Attributes {
    fn held(&self, id: InstanceId, path: &Path) -> Held;

    /// For a value with some unknown part.
    fn why_unknown(&self, value: &Val) -> Unknown {
        let (mut inputs, mut is_after_apply) = (FxHashSet::default(), false);
        trace(std::slice::from_ref(value), usize::MAX, &mut |found, trail| {
            // The answer of a data source counts, and not its arguments, which only one side may be traced to.
            let is_asked = || trail.hops().any(|hop| hop.kind == HopKind::Lookup);
            let digest = match found {
                Found::Attribute(id, path) => match self.held(id, path) {
                    Held::Known(value) => Some(FxBuildHasher.hash_one(value)),
                    Held::Unseen => Some(FxBuildHasher.hash_one((id, path))),
                    Held::AfterApply => {
                        is_after_apply = true;
                        None
                    }
                },
                Found::Impure(function) => {
                    is_after_apply = function != "plantimestamp";
                    None
                }
                Found::Written(_, written) if !is_asked() => {
                    Some(FxBuildHasher.hash_one((written.to_text(), &trail.hops().next().map(|hop| &hop.name))))
                }
                Found::Outside if !is_asked() => Some(FxBuildHasher.hash_one(trail.hops().next().map(|hop| &hop.name))),
                _ => None,
            };
            inputs.extend(digest);
            if is_after_apply { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if is_after_apply { Unknown::AfterApply } else { Unknown::Unseen(inputs) }
    }

    /// Whether some part is unknown until apply, and whether some part is unseen.
    fn unknown_parts(&self, value: &Val) -> (bool, bool) {
        if value.is_unknown() {
            let is_after_apply = self.why_unknown(value) == Unknown::AfterApply;
            return (is_after_apply, !is_after_apply);
        }
        if !value.has_unknown() {
            return (false, false);
        }
        // Taken out of the whole, a part has what the whole was made from.
        let members = value.members().into_iter().flatten().map(|(_, member)| member);
        let parts = value.items().into_iter().flatten().chain(members).filter(Val::has_unknown);
        parts.map(|part| self.unknown_parts(&part)).fold((false, false), |all, part| (all.0 || part.0, all.1 || part.1))
    }
}

/// The part of an instance's planned value at a path. With `is_open`, an attribute that it lacks is unknown.
pub fn held_in(values: &Value, path: &Path, is_open: bool) -> Held {
    let lacks = |name: &str| matches!(values, Value::Map(map) if map.get(name).is_none());
    let value = path.iter().fold(values, |value, step| value.exposed().child(step));
    match value.has_unknown() || is_open && path.top().is_some_and(lacks) {
        true => Held::AfterApply,
        false => Held::Known(value.clone()),
    }
}

/// Null is as good as unset, and so is a dynamic block that makes none.
pub fn is_set(value: &&Val) -> bool {
    !(value.is_null() || value.is_list_of_blocks() && value.width() == 0)
}

/// Whether a provider would be given the same, by the new sources and by the baseline's.
pub fn are_identical(new: Option<&Val>, old: Option<&Val>, sides: [&dyn Attributes; 2]) -> bool {
    let (new, old) = match (new.filter(is_set), old.filter(is_set)) {
        (Some(new), Some(old)) => (new, old),
        (new, old) => return new.is_none() && old.is_none(),
    };
    if new.is_sensitive() != old.is_sensitive() {
        return false;
    }
    match (new.data(), old.data()) {
        (Data::Unknown(_), Data::Unknown(_)) => sides[0].why_unknown(new) == sides[1].why_unknown(old),
        _ if new.has_unknown()
            && let Some((mine, theirs)) = new.items().zip(old.items()) =>
        {
            mine.len() == theirs.len() && mine.iter().zip(&theirs).all(|(a, b)| are_identical(Some(a), Some(b), sides))
        }
        _ if let Some((mine, theirs)) = new.peek_items().zip(old.peek_items()) => {
            mine.len() == theirs.len() && mine.iter().zip(theirs).all(|(a, b)| are_identical(Some(a), Some(b), sides))
        }
        _ if let Some((mine, theirs)) = new.peek_members().zip(old.peek_members()) => {
            let is_set = |member: &&(_, Val)| is_set(&&member.1);
            let (mine, theirs) = (mine.iter().filter(is_set), theirs.iter().filter(is_set));
            mine.clone().count() == theirs.clone().count()
                && mine.zip(theirs).all(|(a, b)| a.0 == b.0 && are_identical(Some(&a.1), Some(&b.1), sides))
        }
        _ => new.to_text().is_some() && new.to_text() == old.to_text(),
    }
}

/// Whether some known part has another type. [`are_identical`] takes each argument to be converted to its attribute's.
pub fn differ_in_type(new: &Val, old: &Val) -> bool {
    match (new.data(), old.data()) {
        (Data::Unknown(_) | Data::Null(_), _) | (_, Data::Unknown(_) | Data::Null(_)) => false,
        (mine, theirs) if discriminant(mine) != discriminant(theirs) => true,
        _ if let Some((mine, theirs)) = new.peek_items().zip(old.peek_items()) => {
            mine.iter().zip(theirs).any(|(a, b)| differ_in_type(a, b))
        }
        _ => new
            .peek_members()
            .into_iter()
            .flatten()
            .any(|(name, a)| old.member(name).is_some_and(|b| differ_in_type(a, &b))),
    }
}
