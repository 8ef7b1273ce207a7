//! Functions that rearrange collections, each part keeping what it was made from.

use rustc_hash::FxHashSet;
use whyplan_model::{Str, Value};
use whyplan_sort::Sort;

use super::scalar::{as_index, as_text, number};
use crate::flow::Flow;
use crate::flow::sym::{Shape, Sym};

impl<'p> Flow<'p> {
    pub(super) fn rearrangement(&mut self, name: &str, arguments: &[Sym<'p>]) -> Option<Sym<'p>> {
        let outline = |flow: &Self| arguments.iter().flat_map(|each| flow.outline(each)).collect::<Vec<_>>();
        let items = match (name, arguments) {
            ("merge", _) => return Some(self.merge(arguments)),
            ("length", [collection]) => {
                let length = self.list_length(collection).or_else(|| Some(self.member_names(collection)?.len()))?;
                let length = self.lists_unchanged().then(|| number(length as f64));
                return Some(Sym::derived(length, outline(self)));
            }
            ("zipmap", [keys, values]) => {
                let pairs = self.items(keys)?.into_iter().zip(self.items(values)?).collect();
                return Some(self.keyed(pairs, outline(self), false));
            }
            ("keys", [map]) => {
                let names = self.member_names(map)?.into_iter();
                names.map(|name| map.lend_marks(Sym::constant(Value::String(name)))).collect()
            }
            ("values", [map]) => self.members(map)?.into_iter().map(|(_, member)| member).collect(),
            ("concat", _) => arguments.iter().map(|list| self.items(list)).collect::<Option<Vec<_>>>()?.concat(),
            ("flatten", [list]) => return self.flatten(list),
            ("reverse", [list]) => self.items(list)?.into_iter().rev().collect(),
            ("slice", [list, from, to]) => {
                let (from, to) = (as_index(&self.value(from)?)?, as_index(&self.value(to)?)?);
                self.items(list)?.get(from..to)?.to_vec()
            }
            ("chunklist", [list, size]) => {
                let size = as_index(&self.value(size)?).filter(|&size| size > 0)?;
                self.items(list)?.chunks(size).map(|chunk| Sym::list(chunk.to_vec(), Vec::new())).collect()
            }
            ("compact" | "distinct" | "toset" | "sort", [list]) => self.by_value(name, list)?,
            ("setproduct", _) => self.product(arguments)?,
            _ => return None,
        };
        Some(Sym::list(items, outline(self)))
    }

    fn merge(&mut self, maps: &[Sym<'p>]) -> Sym<'p> {
        let (mut members, mut outline, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for map in maps {
            match self.members(map) {
                Some(more) => {
                    members.extend(more);
                    outline.extend(self.outline(map));
                }
                None if self.value(map) == Some(Value::Null) => {}
                None => unreadable.push(map.clone()),
            }
        }
        let readable = Sym::map(members, outline);
        if unreadable.is_empty() { readable } else { Shape::Either([vec![readable], unreadable].concat()).into() }
    }

    fn flatten(&mut self, list: &Sym<'p>) -> Option<Sym<'p>> {
        let (mut flat, mut outline, mut pending) = (Vec::new(), Vec::new(), vec![list.clone()]);
        while let Some(each) = pending.pop() {
            if self.is_list(&each) {
                outline.extend(self.outline(&each));
                pending.extend(self.items(&each)?.into_iter().rev());
            } else if matches!(each.core(), Shape::Either(_) | Shape::Hidden(..)) {
                // It may be a list of any length, which would shift everything after it.
                return None;
            } else {
                flat.push(each);
            }
        }
        Some(Sym::list(flat, outline))
    }

    /// Functions whose result depends on the items' values, which must all be known.
    fn by_value(&mut self, name: &str, list: &Sym<'p>) -> Option<Vec<Sym<'p>>> {
        let items = self.items(list)?;
        let mut valued: Vec<_> =
            items.into_iter().map(|item| Some((self.value(&item)?, item))).collect::<Option<_>>()?;
        let mut seen = FxHashSet::default();
        valued.retain(|(value, _)| match name {
            "compact" => !value.is_null() && value.as_str() != Some(""),
            "sort" => true,
            _ => seen.insert(value.clone()),
        });
        if matches!(name, "toset" | "sort") {
            valued.order_by_cached_key(|(value, _)| -> Option<Str> { as_text(value) });
        }
        Some(valued.into_iter().map(|(_, item)| item).collect())
    }

    fn product(&mut self, lists: &[Sym<'p>]) -> Option<Vec<Sym<'p>>> {
        let mut rows: Vec<Vec<Sym<'p>>> = vec![Vec::new()];
        for list in lists {
            let items = self.items(list)?;
            if !self.spend(rows.len().saturating_mul(items.len()).saturating_mul(lists.len())) {
                return None;
            }
            rows = rows
                .iter()
                .flat_map(|row| items.iter().map(|item| [&row[..], std::slice::from_ref(item)].concat()))
                .collect();
        }
        Some(rows.into_iter().map(|row| Sym::list(row, Vec::new())).collect())
    }
}
