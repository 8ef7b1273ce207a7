//! How two values differ: one tree, which is made only as far as it is walked.
//!
//! The analysis takes its leaves, and the report prints its nodes.

mod align;

pub use align::{Run, RunKind, runs};

use crate::{Path, Step, Str, Value};

static NULL: Value = Value::Null;

/// A node of the tree. A side that is absent is null.
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    pub before: &'a Value,
    pub after: &'a Value,
}

/// A difference that providers make by storing null and a zero value in each other's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noise {
    /// `""`, `[]` or `{}`.
    Empty,
    /// `false` or `0`, which a person may also mean.
    Zero,
}

/// How the items of two lists are paired.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    /// As a path into both sides would name them.
    ByPosition,
    /// So that an item that comes or goes shifts no other. Each has its new position, or if it goes its old one.
    Aligned,
}

/// A [`Step`] that costs nothing until it is kept.
#[derive(Clone, Copy)]
pub enum Name<'a> {
    Key(&'a Str),
    Index(usize),
}

impl Name<'_> {
    pub fn step(self) -> Step {
        match self {
            Name::Key(key) => Step::Key(key.clone()),
            Name::Index(index) => Step::Index(index),
        }
    }
}

impl<'a> Pair<'a> {
    pub fn is_same(self) -> bool {
        self.before.same_as(self.after)
    }

    pub fn noise(self) -> Option<Noise> {
        let is_zero = |side: &Value| matches!(side.exposed(), Value::Bool(_) | Value::Number(_));
        let kind = if is_zero(self.before) || is_zero(self.after) { Noise::Zero } else { Noise::Empty };
        (self.before.is_blank() && self.after.is_blank()).then_some(kind)
    }

    /// Visits the nodes below this one. There are none in a secret, nor where the sides are of different kinds.
    pub fn each_member(self, lists: Lists, visit: &mut dyn FnMut(Name<'a>, Pair<'a>)) {
        let mut member = |name, before, after| visit(name, Pair { before, after });
        let (old, new): (&[Value], &[Value]) = match (self.before, self.after) {
            (Value::Map(old), Value::Map(new)) => {
                return old.join(new).for_each(|(key, old, new)| member(Name::Key(key), old, new));
            }
            (Value::Map(old), Value::Null) => {
                return old.iter().for_each(|(key, old)| member(Name::Key(key), old, &NULL));
            }
            (Value::Null, Value::Map(new)) => {
                return new.iter().for_each(|(key, new)| member(Name::Key(key), &NULL, new));
            }
            (Value::List(old), Value::List(new)) => (old, new),
            (Value::List(old), Value::Null) => (old, &[]),
            (Value::Null, Value::List(new)) => (&[], new),
            _ => return,
        };
        let mut pair_up = |run: &Run| {
            let (old, new) = (&old[run.before.clone()], &new[run.after.clone()]);
            for offset in 0..old.len().max(new.len()) {
                let start = if offset < new.len() { run.after.start } else { run.before.start };
                member(Name::Index(start + offset), old.get(offset).unwrap_or(&NULL), new.get(offset).unwrap_or(&NULL));
            }
        };
        match lists {
            Lists::ByPosition => pair_up(&Run { kind: RunKind::Different, before: 0..old.len(), after: 0..new.len() }),
            Lists::Aligned => {
                let [then, now] = [old, new].map(|items| items.iter().map(Settings::of).collect::<Vec<_>>());
                for run in runs(&then, &now) {
                    let mut pairs = then[run.before.clone()].iter().zip(&now[run.after.clone()]);
                    if old.len().max(new.len()) == 1 || pairs.all(|(then, now)| then.is_like(now)) {
                        pair_up(&run);
                    } else {
                        pair_up(&Run { after: run.after.start..run.after.start, before: run.before.clone(), ..run });
                        pair_up(&Run { before: run.before.end..run.before.end, ..run });
                    }
                }
            }
        }
    }
}

/// An item of a list or a set, as it is recognised on the other side: a block by its members that are not blank.
#[derive(PartialEq, Eq, Hash)]
enum Settings<'a> {
    Block(Vec<(&'a Str, &'a Value)>),
    Other(&'a Value),
}

impl<'a> Settings<'a> {
    fn of(item: &'a Value) -> Settings<'a> {
        let Value::Map(members) = item else { return Settings::Other(item) };
        Settings::Block(members.iter().filter(|(_, member)| !member.is_blank()).collect())
    }

    /// Whether one reads as an edit of the other. Two blocks that differ in most of what they set do not.
    fn is_like(&self, other: &Settings) -> bool {
        let (Settings::Block(mine), Settings::Block(theirs)) = (self, other) else { return true };
        let differs = |(name, value): &&(&Str, &Value)| {
            let twin = theirs.binary_search_by_key(name, |(name, _)| name).ok().map(|at| theirs[at].1);
            twin.is_some_and(|twin| !twin.has_unknown() && !twin.same_as(value))
        };
        mine.iter().filter(differs).count() * 2 <= mine.len().max(2)
    }
}

/// One of the smallest parts of a value that change.
#[derive(Clone, Debug)]
pub struct Leaf<'a> {
    pub path: Path,
    pub before: &'a Value,
    pub after: &'a Value,
}

impl Leaf<'_> {
    pub fn is_noise(&self) -> bool {
        Pair { before: self.before, after: self.after }.noise().is_some()
    }
}

/// A list that changes in length is one leaf, since its positions no longer correspond. So is a secret.
pub fn changed_leaves<'a>(before: &'a Value, after: &'a Value) -> Vec<Leaf<'a>> {
    let mut leaves = Vec::new();
    if !before.same_as(after) {
        collect(Pair { before, after }, &mut Vec::new(), &mut leaves);
    }
    leaves
}

/// The leaves that are not noise.
pub fn real_changes<'a>(before: &'a Value, after: &'a Value) -> Vec<Leaf<'a>> {
    let mut leaves = changed_leaves(before, after);
    leaves.retain(|leaf| !leaf.is_noise());
    leaves
}

fn collect<'a>(pair: Pair<'a>, path: &mut Vec<Step>, leaves: &mut Vec<Leaf<'a>>) {
    let splits = match (pair.before, pair.after) {
        (Value::Map(_), Value::Map(_)) => true,
        (Value::Null, Value::Map(new)) => !new.is_empty(),
        (Value::Map(_), Value::Null) => path.is_empty(),
        (Value::List(old), Value::List(new)) => old.len() == new.len(),
        (Value::Null, Value::List(_)) => pair.after.has_unknown(),
        _ => false,
    };
    if !splits {
        return leaves.push(Leaf { path: Path(path.clone()), before: pair.before, after: pair.after });
    }
    pair.each_member(Lists::ByPosition, &mut |name, member| {
        if !member.is_same() {
            path.push(name.step());
            collect(member, path, leaves);
            path.pop();
        }
    });
}
