//! Compares two expressions by their syntax trees, down to the entries of maps. Formatting is no difference.

use rustc_hash::FxHashMap;
use whyplan_lang::constant;
use whyplan_model::{Access, Expr, ExprKind, Path, Span, Step, Target, Value};

use super::Alteration;

/// Items of a list that one item is looked for among.
const MOST_SKIPPED: usize = 64;

/// The smallest part that differs.
pub(super) struct Change<'c> {
    pub path: Path,
    pub old: Option<Entry<'c>>,
    pub new: Option<Entry<'c>>,
    /// The old and the new list, if it is an item that one of them lacks.
    pub lists: Option<(&'c Expr, &'c Expr)>,
    /// The new map, if it is an entry that only the old one has.
    pub map: Option<&'c Expr>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'c> {
    pub key: Option<&'c Expr>,
    pub value: &'c Expr,
}

impl<'c> From<&'c Expr> for Entry<'c> {
    fn from(value: &'c Expr) -> Entry<'c> {
        Entry { key: None, value }
    }
}

impl Change<'_> {
    pub fn alteration(&self) -> Alteration {
        let value = |entry: Entry| constant(entry.value).unwrap_or(Value::Unknown);
        Alteration {
            path: self.path.clone(),
            old: self.old.map(value),
            new: self.new.map(value),
            is_item: self.lists.is_some(),
        }
    }
}

#[derive(Default)]
pub(super) struct Comparison<'c> {
    pub changes: Vec<Change<'c>>,
    /// The new name of each block and call that was renamed: a reference that follows it is no edit.
    pub renames: FxHashMap<Target, Target>,
}

impl<'c> Comparison<'c> {
    pub fn entries(&mut self, path: &Path, old: Option<Entry<'c>>, new: Option<Entry<'c>>) {
        let Some((before, after)) = old.zip(new) else {
            return self.changes.extend((old.is_some() || new.is_some()).then(|| Change {
                path: path.clone(),
                old,
                new,
                lists: None,
                map: None,
            }));
        };
        match (&before.value.kind, &after.value.kind) {
            (ExprKind::Object(old), ExprKind::Object(new)) => self.objects(path, old, new, after.value),
            (ExprKind::Tuple(old), ExprKind::Tuple(new)) if old.len() == new.len() && !self.is_reordered(old, new) => {
                let pairs = old.iter().zip(new).enumerate();
                pairs.for_each(|(at, (old, new))| {
                    self.entries(&path.child(Step::Index(at)), Some(old.into()), Some(new.into()))
                });
            }
            (ExprKind::Tuple(old), ExprKind::Tuple(new)) => self.lists(path, old, new, (before.value, after.value)),
            _ if self.has_same_top(before.value, after.value) => {
                let pairs = before.value.parts().into_iter().zip(after.value.parts());
                pairs.for_each(|(old, new)| self.entries(path, Some(old.into()), Some(new.into())));
            }
            _ => self.changes.push(Change { path: path.clone(), old, new, lists: None, map: None }),
        }
    }

    fn objects(&mut self, path: &Path, old: &'c [(Expr, Expr)], new: &'c [(Expr, Expr)], map: &'c Expr) {
        let entry = |(key, value): &'c (Expr, Expr)| Entry { key: Some(key), value };
        let by_key: FxHashMap<_, _> =
            old.iter().enumerate().filter_map(|(at, (key, _))| Some((key_step(key)?, at))).collect();
        let inner = |key: &Expr| key_step(key).map_or_else(|| path.clone(), |step| path.child(step));
        let mut is_kept = vec![false; old.len()];
        for member in new {
            let computed =
                || (0..old.len().min(MOST_SKIPPED)).find(|&at| !is_kept[at] && self.are_same(&old[at].0, &member.0));
            let before = key_step(&member.0).map_or_else(computed, |step| by_key.get(&step).copied());
            before.into_iter().for_each(|at| is_kept[at] = true);
            self.entries(&inner(&member.0), before.map(|at| entry(&old[at])), Some(entry(member)));
        }
        let gone = old.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept);
        let change = |member: &'c (Expr, Expr)| Change {
            path: inner(&member.0),
            old: Some(entry(member)),
            new: None,
            lists: None,
            map: Some(map),
        };
        self.changes.extend(gone.map(|(member, _)| change(member)));
    }

    fn lists(&mut self, path: &Path, old: &'c [Expr], new: &'c [Expr], lists: (&'c Expr, &'c Expr)) {
        let item = |old: Option<&'c Expr>, new: Option<&'c Expr>| Change {
            path: path.clone(),
            old: old.map(Entry::from),
            new: new.map(Entry::from),
            lists: Some(lists),
            map: None,
        };
        let mut rest = old;
        for after in new {
            let Some(at) = rest.iter().take(MOST_SKIPPED).position(|before| self.are_same(before, after)) else {
                self.changes.push(item(None, Some(after)));
                continue;
            };
            self.changes.extend(rest[..at].iter().map(|gone| item(Some(gone), None)));
            rest = &rest[at + 1..];
        }
        self.changes.extend(rest.iter().map(|gone| item(Some(gone), None)));
    }

    /// Whether two lists of one length have the same items in another order, which is one edit.
    fn is_reordered(&self, old: &[Expr], new: &[Expr]) -> bool {
        let moved = || old.iter().zip(new).filter(|(old, new)| !self.are_same(old, new)).take(MOST_SKIPPED);
        moved().next().is_some() && moved().all(|(_, item)| moved().any(|(other, _)| self.are_same(other, item)))
    }

    pub fn are_same(&self, old: &Expr, new: &Expr) -> bool {
        self.has_same_top(old, new)
            && old.parts().into_iter().zip(new.parts()).all(|(old, new)| self.are_same(old, new))
    }

    /// Whether they differ at most inside their parts.
    fn has_same_top(&self, old: &Expr, new: &Expr) -> bool {
        use ExprKind::*;
        match (&old.kind, &new.kind) {
            (Literal(old), Literal(new)) => same_literal(old, new),
            (Named(old), Named(new)) => self.renames.get(old).unwrap_or(old) == new,
            (Access(_, old), Access(_, new)) => same_accesses(old, new),
            (Tuple(old), Tuple(new)) | (Template(old), Template(new)) => old.len() == new.len(),
            (Object(old), Object(new)) => old.len() == new.len(),
            (Call { name, arguments, spread }, Call { name: other, arguments: others, spread: theirs }) => {
                (name, arguments.len(), spread) == (other, others.len(), theirs)
            }
            (Conditional(_), Conditional(_)) => true,
            (Operation(old, _), Operation(new, _)) => old == new,
            (For(old), For(new)) => {
                let top = |it: &whyplan_model::ForExpr| {
                    (it.key_name.clone(), it.value_name.clone(), it.key.is_some(), it.grouped, it.condition.is_some())
                };
                top(old) == top(new)
            }
            (old, new) => old == new,
        }
    }
}

/// A checkout may change line ends, and only one side may be marked.
fn same_literal(old: &Value, new: &Value) -> bool {
    match (old.exposed(), new.exposed()) {
        (Value::String(old), Value::String(new)) => {
            old.split('\r').flat_map(str::bytes).eq(new.split('\r').flat_map(str::bytes))
        }
        _ => old.same_as(new),
    }
}

fn same_accesses(old: &[Access], new: &[Access]) -> bool {
    let same = |pair: (&Access, &Access)| match pair {
        (Access::Index(_), Access::Index(_)) => true,
        (Access::Splat(old), Access::Splat(new)) => same_accesses(old, new),
        (old, new) => old == new,
    };
    old.len() == new.len() && old.iter().zip(new).all(same)
}

pub(super) fn key_step(key: &Expr) -> Option<Step> {
    Some(Step::Key(key.as_literal()?.exposed().as_str()?.into()))
}

/// From the key to the end of the value.
pub(super) fn entry_span(key: Option<&Expr>, value: &Expr) -> Option<Span> {
    let span = value.span?;
    Some(Span { start: key.and_then(|key| key.span).map_or(span.start, |key| key.start.min(span.start)), ..span })
}
