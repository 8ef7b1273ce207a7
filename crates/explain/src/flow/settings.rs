//! Finds the variables, locals and inputs in which a value is written down.

use whyplan_model::{Mode, Value};

use super::sym::{Mark, Shape, Sym};
use super::{Flow, HopId};
use crate::{Hop, HopKind};

/// Parts of one value that are looked at; an edit is named after one of the first few in any case.
const MOST_VISITED: usize = 600;

pub struct Written<'p> {
    /// From the reader to the setting itself, which is last.
    pub hops: Vec<HopId>,
    /// The part of the setting that is read, if it is known.
    pub value: Option<&'p Value>,
    /// Nothing is computed from it on the way.
    pub bare: bool,
    /// It is a condition or an index.
    pub steering: bool,
}

impl<'p> Flow<'p> {
    /// Whether `value` is all that a setting holds.
    pub fn is_whole_setting(&self, setting: HopId, value: &Value) -> bool {
        self.literal_settings.contains(&(setting, std::ptr::from_ref(value)))
    }

    /// Whether a module's input is one that its caller does not give.
    pub fn is_left_at_default(&self, input: HopId) -> bool {
        self.left_at_default.contains(&input)
    }

    pub fn settings(&mut self, values: &[Sym<'p>]) -> Vec<Written<'p>> {
        let start = || Written { hops: Vec::new(), value: None, bare: values.len() == 1, steering: false };
        let mut pending: Vec<_> = values.iter().rev().map(|value| (value.clone(), start())).collect();
        let mut found = Vec::new();
        for _ in 0..MOST_VISITED {
            let Some((sym, mut way)) = pending.pop() else { break };
            let onward = |bare: bool, steering: bool| Written { hops: way.hops.clone(), value: None, bare, steering };
            match sym.shape() {
                Shape::Marked(Mark::Via(hop), inner) => {
                    way.hops.push(*hop);
                    pending.push((inner.clone(), way));
                }
                Shape::Marked(mark, inner) => {
                    if let Mark::Steered(by) = mark {
                        pending.push((by.clone(), onward(false, true)));
                    }
                    pending.push((inner.clone(), way));
                }
                Shape::Literal(value) => found.push(Written { value: Some(value), ..way }),
                Shape::Attribute(id, path)
                    if self.plan[*id].address.mode() == Mode::Data && !self.plan[*id].is_changing() =>
                {
                    let (instance, name) = (&self.plan[*id], self.plan[*id].address.block());
                    let name = path.top().map_or_else(|| name.clone(), |attribute| format!("{name}.{attribute}"));
                    let span = self.scopes.resource(*id).and_then(|resource| resource.span);
                    way.hops.push(self.hops.add(Hop { kind: HopKind::Lookup, name: name.into(), span }));
                    let value =
                        Some(instance.after.get().at(path)).filter(|value| !value.is_null() && !path.is_empty());
                    found.push(Written { value, bare: way.bare && value.is_some(), ..way });
                }
                Shape::Attribute(..) | Shape::Member(_) | Shape::Module(_) | Shape::Volatile => {}
                shape => {
                    let first_part = pending.len();
                    shape.each_part(|part| pending.push((part.clone(), onward(false, way.steering))));
                    pending[first_part..].reverse();
                    if pending.len() == first_part && !matches!(shape, Shape::Derived { value: Some(_), .. }) {
                        found.push(Written { bare: false, ..way });
                    }
                }
            }
        }
        found.retain(|each| each.hops.last().is_some_and(|&hop| self.hops.get(hop).kind != HopKind::Output));
        found
    }
}
