//! Attribute values: known, unknown or secret.

use std::cell::LazyCell;
use std::fmt;
use std::rc::Rc;

use whyplan_sort::Sort;

use crate::{Step, Str};

/// Cannot be printed, since any string or key may be an unmarked copy of a secret: it has no `Display`, its `Debug`
/// shows only its shape, and it is serialised only through [`crate::store`]. Text for people is made by [`crate::Secrets`].
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// Decimal text, since Terraform's numbers have arbitrary precision.
    Number(Str),
    String(Str),
    /// A list, set or tuple, or the repeats of a nested block.
    List(Vec<Value>),
    /// A map, an object or one nested block.
    Map(Map),
    /// Known after apply.
    Unknown,
    Secret(Secret),
}

static NULL: Value = Value::Null;

impl Value {
    /// Marks a value as sensitive.
    pub fn into_secret(self) -> Value {
        match self {
            Value::Null | Value::Secret(_) => self,
            _ => Value::Secret(Secret::Held(Box::new(self))),
        }
    }

    /// Marks the part at `path` as sensitive, if there is one.
    pub fn mark_secret(&mut self, path: &[Step]) {
        let Some((step, rest)) = path.split_first() else {
            *self = std::mem::take(self).into_secret();
            return;
        };
        let child = match (self, step) {
            (Value::Map(map), Step::Key(key)) => map.get_mut(key),
            (Value::List(items), Step::Index(index)) => items.get_mut(*index),
            _ => None,
        };
        if let Some(child) = child {
            child.mark_secret(rest);
        }
    }

    /// Looks through a mark, for comparison or for an explicit "reveal". Never print the result otherwise.
    pub fn exposed(&self) -> &Value {
        match self {
            Value::Secret(Secret::Held(inner)) => inner.exposed(),
            _ => self,
        }
    }

    /// [`Value::exposed`], to change what is under a mark.
    pub fn exposed_mut(&mut self) -> &mut Value {
        match self {
            Value::Secret(Secret::Held(inner)) => inner.exposed_mut(),
            _ => self,
        }
    }

    /// The member or element at `step`; null if absent. A part of an unknown or secret value is that whole value.
    pub fn child(&self, step: &Step) -> &Value {
        match (self, step) {
            (Value::Map(map), Step::Key(key)) => map.get(key).unwrap_or(&NULL),
            (Value::List(items), Step::Index(index)) => items.get(*index).unwrap_or(&NULL),
            (Value::Unknown | Value::Secret(_), _) => self,
            _ => &NULL,
        }
    }

    /// [`Value::child`] along a whole path.
    pub fn at(&self, path: &[Step]) -> &Value {
        path.iter().fold(self, Value::child)
    }

    /// [`Value::child`] for a named member.
    pub fn attribute(&self, name: &str) -> &Value {
        self.child(&Step::Key(name.into()))
    }

    /// The text of a string or number that is not marked.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::String(text) | Value::Number(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.exposed(), Value::Unknown)
    }

    /// Whether any part is unknown.
    pub fn has_unknown(&self) -> bool {
        match self.exposed() {
            Value::Unknown => true,
            Value::List(items) => items.iter().any(Value::has_unknown),
            Value::Map(map) => map.values().any(Value::has_unknown),
            _ => false,
        }
    }

    /// Null, or a zero value that providers store in its place: `""`, `0`, `false`, `[]`, `{}`.
    pub fn is_blank(&self) -> bool {
        match self.exposed() {
            Value::Null | Value::Bool(false) => true,
            Value::Number(text) => text == "0",
            Value::String(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(map) => map.is_empty(),
            _ => false,
        }
    }

    /// Equality that disregards marks, and takes an absent member for null. Unknown is the same as nothing.
    pub fn same_as(&self, other: &Value) -> bool {
        match (self.exposed(), other.exposed()) {
            (Value::Unknown, _) | (_, Value::Unknown) => false,
            (Value::List(mine), Value::List(theirs)) => {
                mine.len() == theirs.len() && mine.iter().zip(theirs).all(|(a, b)| a.same_as(b))
            }
            (Value::Map(mine), Value::Map(theirs)) => mine.join(theirs).all(|(_, a, b)| a.same_as(b)),
            (mine, theirs) => mine == theirs,
        }
    }

    /// Visits the text of every string and number, marked ones too.
    pub fn each_text<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match self.exposed() {
            Value::String(text) | Value::Number(text) => visit(text),
            Value::List(items) => items.iter().for_each(|item| item.each_text(visit)),
            Value::Map(map) => map.values().for_each(|member| member.each_text(visit)),
            _ => {}
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => out.write_str("Null"),
            Value::Bool(truth) => write!(out, "Bool({truth})"),
            Value::Number(_) => out.write_str("Number(..)"),
            Value::String(_) => out.write_str("String(..)"),
            Value::List(items) => items.fmt(out),
            Value::Map(map) => map.fmt(out),
            Value::Unknown => out.write_str("Unknown"),
            Value::Secret(_) => out.write_str("Secret(..)"),
        }
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_map().entries(self.values().map(|member| (.., member))).finish()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::String(text.into())
    }
}

/// A sensitive value: it can be compared, but not printed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Secret {
    Held(Box<Value>),
    /// Plan text prints no content. The two sides of a changed value get different numbers.
    Withheld(u8),
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("..")
    }
}

/// Members sorted by key.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Map(Vec<(Str, Value)>);

impl Map {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).ok().map(|found| &self.0[found].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.position(key).ok().map(|found| &mut self.0[found].1)
    }

    /// The member `key`, added as null if it is absent.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        let position = self.position(key).unwrap_or_else(|free| {
            self.0.insert(free, (key.into(), Value::Null));
            free
        });
        &mut self.0[position].1
    }

    /// Adds each of `keys` that is absent, as null. Unlike [`Map::entry`], it stays quick for many keys.
    pub fn add_absent<'a>(&mut self, keys: impl Iterator<Item = &'a Str>) {
        let absent: Vec<_> = keys.filter(|key| self.get(key).is_none()).map(|key| (key.clone(), Value::Null)).collect();
        if !absent.is_empty() {
            self.0.extend(absent);
            self.0.order_by(|a, b| a.0.cmp(&b.0));
            self.0.dedup_by(|a, b| a.0 == b.0);
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Str, &Value)> {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Str, &mut Value)> {
        self.0.iter_mut().map(|(key, value)| (&*key, value))
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every key of either map, in order, with both its values; an absent one is null.
    pub fn join<'a>(&'a self, other: &'a Map) -> impl Iterator<Item = (&'a Str, &'a Value, &'a Value)> {
        let (mut left, mut right) = (self.0.iter().peekable(), other.0.iter().peekable());
        std::iter::from_fn(move || {
            let order = match (left.peek(), right.peek()) {
                (Some(a), Some(b)) => a.0.cmp(&b.0),
                (a, b) => b.is_some().cmp(&a.is_some()),
            };
            let (a, b) = (left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge()));
            Some((&a.or(b)?.0, a.map_or(&NULL, |a| &a.1), b.map_or(&NULL, |b| &b.1)))
        })
    }

    fn position(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(each, _)| each.as_str().cmp(key))
    }
}

/// Of equal keys, the last wins.
impl From<Vec<(Str, Value)>> for Map {
    fn from(mut members: Vec<(Str, Value)>) -> Map {
        if !members.is_sorted_by(|a, b| a.0 < b.0) {
            members.reverse();
            members.order_by(|a, b| a.0.cmp(&b.0));
            members.dedup_by(|a, b| a.0 == b.0);
        }
        Map(members)
    }
}

impl FromIterator<(Str, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Str, Value)>>(members: I) -> Map {
        Vec::from_iter(members).into()
    }
}

type Decoder = Box<dyn FnOnce() -> Value>;

/// A value that may be decoded only when first asked for: most of a large plan never is. Clones share it.
#[derive(Clone)]
pub struct LazyValue(Rc<LazyCell<Value, Decoder>>);

impl LazyValue {
    pub fn new(decode: impl FnOnce() -> Value + 'static) -> LazyValue {
        LazyValue(Rc::new(LazyCell::new(Box::new(decode))))
    }

    pub fn get(&self) -> &Value {
        &self.0
    }
}

impl From<Value> for LazyValue {
    fn from(value: Value) -> LazyValue {
        LazyValue::new(|| value)
    }
}

impl Default for LazyValue {
    fn default() -> LazyValue {
        LazyValue::new(Value::default)
    }
}

impl fmt::Debug for LazyValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Path;

    fn map(members: &[(&str, Value)]) -> Value {
        Value::Map(members.iter().map(|(key, value)| (Str::from(*key), value.clone())).collect())
    }

    #[test]
    fn sameness_disregards_marks_and_absent_nulls() {
        let plain = map(&[("b", "x".into()), ("a", Value::Null)]);
        assert!(plain.same_as(&map(&[("b", Value::from("x").into_secret())])));
        assert!(!plain.same_as(&map(&[("b", "x".into()), ("c", "y".into())])));
        assert!(!Value::Unknown.same_as(&Value::Unknown));
    }

    #[test]
    fn a_part_of_a_secret_is_secret() {
        let mut value = map(&[("login", map(&[("user", "ada".into())]))]);
        value.mark_secret(&Path::attribute("login"));
        assert_eq!(format!("{:?}", value.attribute("login").attribute("user")), "Secret(..)");
    }
}
