//! Takes symbolic values apart.

use whyplan_model::{Map, Secret, Step, Str, Value};

use super::Flow;
use super::functions::scalar::{as_index, number};
use super::sym::{Shape, Sym};
use crate::leaves::exposed_at;

impl<'p> Flow<'p> {
    /// The member or element at `step`.
    pub(super) fn part(&mut self, whole: &Sym<'p>, step: &Step) -> Sym<'p> {
        let failed = |because: &[Sym<'p>]| Sym::from(Shape::Failed(because.to_vec()));
        let part = match whole.core() {
            Shape::Literal(value) => member(value, step).map_or_else(|| failed(&[]), |it| Shape::Literal(it).into()),
            Shape::Derived { value: Some(value), inputs } => {
                member(value, step).map_or_else(|| failed(inputs), |it| Sym::derived(Some(it.clone()), inputs.clone()))
            }
            Shape::Attribute(instance, path) => {
                let lacks_it = !path.is_empty()
                    && self.lists_unchanged()
                    && self.planned(whole).is_some_and(|it| !it.is_unknown() && member(it, step).is_none());
                let part = Shape::Attribute(*instance, path.child(step.clone())).into();
                if lacks_it { failed(&[part]) } else { part }
            }
            Shape::Module(scope) => self.output(*scope, step),
            Shape::List { items, outline } => match position(step).and_then(|at| items.get(at)) {
                Some(item) => item.clone(),
                None => self.absent(outline),
            },
            Shape::Map { members, outline } => match members.binary_search_by(|each| each.0.cmp(&key(step))) {
                Ok(found) => members[found].1.clone(),
                Err(_) => self.absent(outline),
            },
            Shape::Either(choices) if self.spend(choices.len()) => {
                Shape::Either(choices.iter().map(|choice| self.part(choice, step)).collect()).into()
            }
            Shape::Failed(_) => return whole.clone(),
            _ => return whole.clone().loose(),
        };
        whole.lend_marks(part)
    }

    fn absent(&self, outline: &[Sym<'p>]) -> Sym<'p> {
        let because = outline.iter().take(8).cloned().map(Sym::loose).collect();
        if self.lists_unchanged() { Shape::Failed(because).into() } else { Sym::opaque(because) }
    }

    /// `whole[key]`.
    pub(super) fn index(&mut self, whole: Sym<'p>, key: Sym<'p>) -> Sym<'p> {
        let step = self.value(&key).and_then(|value| match value {
            Value::String(name) => Some(Step::Key(name)),
            _ => as_index(&value).map(Step::Index),
        });
        match step {
            Some(step) => self.part(&whole, &step).steered_by(key),
            None if key.is_failed() => key,
            None => Sym::opaque(vec![whole.loose(), key]),
        }
    }

    /// The plain value behind a literal, an attribute or a computed result.
    fn planned<'s>(&self, sym: &'s Sym<'p>) -> Option<&'s Value> {
        match sym.core() {
            Shape::Literal(value) => Some(value.exposed()),
            Shape::Derived { value, .. } => value.as_ref(),
            Shape::Attribute(instance, path) => {
                let found = exposed_at(self.plan[*instance].after.get(), path);
                let is_complete = self.lists_unchanged() || found.as_str().is_some();
                is_complete.then_some(found)
            }
            _ => None,
        }
    }

    pub(super) fn is_list(&self, sym: &Sym<'p>) -> bool {
        matches!(sym.core(), Shape::List { .. }) || matches!(self.planned(sym), Some(Value::List(_)))
    }

    /// The length of a list, without taking it apart.
    pub(super) fn list_length(&self, sym: &Sym<'p>) -> Option<usize> {
        match (sym.core(), self.planned(sym)) {
            (Shape::List { items, .. }, _) => Some(items.len()),
            (_, Some(Value::List(items))) => Some(items.len()),
            _ => None,
        }
    }

    pub(super) fn items(&mut self, list: &Sym<'p>) -> Option<Vec<Sym<'p>>> {
        let length = self.list_length(list)?;
        self.spend(length).then(|| (0..length).map(|at| self.part(list, &Step::Index(at))).collect())
    }

    pub(super) fn member_names(&mut self, map: &Sym<'p>) -> Option<Vec<Str>> {
        let names: Vec<Str> = match (map.core(), self.planned(map)) {
            (Shape::Map { members, .. }, _) => members.iter().map(|(name, _)| name.clone()).collect(),
            (Shape::Module(scope), _) => self.scopes[*scope].module?.outputs.keys().cloned().collect(),
            (_, Some(Value::Map(members))) => members.iter().map(|(name, _)| name.clone()).collect(),
            _ => return None,
        };
        self.spend(names.len()).then_some(names)
    }

    pub(super) fn members(&mut self, map: &Sym<'p>) -> Option<Vec<(Str, Sym<'p>)>> {
        let names = self.member_names(map)?;
        Some(names.into_iter().map(|name| (name.clone(), self.part(map, &Step::Key(name)))).collect())
    }

    /// The keys and values that `for` iterates over.
    pub(super) fn entries(&mut self, collection: &Sym<'p>) -> Option<Vec<(Sym<'p>, Sym<'p>)>> {
        if let Some(items) = self.items(collection) {
            return Some((0..).map(|at| Sym::constant(number(f64::from(at)))).zip(items).collect());
        }
        let members = self.members(collection)?;
        Some(members.into_iter().map(|(name, member)| (Sym::constant(Value::String(name)), member)).collect())
    }

    /// What decides which parts a collection has.
    pub(super) fn outline(&self, collection: &Sym<'p>) -> Vec<Sym<'p>> {
        let outline = match collection.core() {
            Shape::List { outline, .. } | Shape::Map { outline, .. } => outline.clone(),
            Shape::Literal(_) | Shape::Module(_) => Vec::new(),
            _ => return vec![Sym::opaque(Vec::new()).steered_by(collection.clone())],
        };
        vec![collection.lend_marks(Sym::opaque(outline))]
    }

    /// The whole value without its marks, if all of it is known.
    pub(super) fn value(&mut self, sym: &Sym<'p>) -> Option<Value> {
        if !self.spend(1) {
            return None;
        }
        match sym.core() {
            Shape::List { items, .. } => {
                items.iter().map(|item| self.value(item)).collect::<Option<_>>().map(Value::List)
            }
            Shape::Map { members, .. } => {
                let known = members.iter().map(|(name, member)| Some((name.clone(), self.value(member)?)));
                known.collect::<Option<Map>>().map(Value::Map)
            }
            _ => self.unmarked(self.planned(sym)?),
        }
    }

    fn unmarked(&mut self, value: &Value) -> Option<Value> {
        match value.exposed() {
            other if !self.spend(1 + other.as_str().map_or(0, str::len) / 256) => None,
            Value::Unknown | Value::Secret(Secret::Withheld(_)) => None,
            Value::List(items) => items.iter().map(|item| self.unmarked(item)).collect::<Option<_>>().map(Value::List),
            Value::Map(map) => {
                let members = map.iter().map(|(name, member)| Some((name.clone(), self.unmarked(member)?)));
                members.collect::<Option<Map>>().map(Value::Map)
            }
            scalar => Some(scalar.clone()),
        }
    }
}

fn member<'v>(value: &'v Value, step: &Step) -> Option<&'v Value> {
    match value.exposed() {
        Value::Map(map) => map.get(&key(step)),
        Value::List(items) => items.get(position(step)?),
        _ => None,
    }
}

/// HCL converts between a number and its digits when it indexes.
fn position(step: &Step) -> Option<usize> {
    match step {
        Step::Index(index) => Some(*index),
        Step::Key(digits) => digits.parse().ok(),
    }
}

fn key(step: &Step) -> Str {
    match step {
        Step::Index(index) => index.to_string().into(),
        Step::Key(name) => name.clone(),
    }
}
