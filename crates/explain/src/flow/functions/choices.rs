//! Functions that pick one of their arguments, or one part of it.

use whyplan_model::{Step, Value};

use super::scalar::as_index;
use crate::flow::Flow;
use crate::flow::sym::{Shape, Sym};

impl<'p> Flow<'p> {
    pub(super) fn choice(&mut self, name: &str, arguments: &[Sym<'p>]) -> Option<Sym<'p>> {
        match (name, arguments) {
            ("sensitive" | "nonsensitive" | "ephemeralasnull" | "tolist" | "tomap", [value]) => Some(value.clone()),
            ("try", _) => Some(self.first(arguments, |_, each| succeeds(each))),
            ("can", [value]) => {
                let truth = succeeds(value).map(Value::Bool);
                Some(Sym::derived(truth, Vec::new()).steered_by(value.clone()))
            }
            ("coalesce", _) => Some(self.first(arguments, |flow, each| {
                Some(!matches!(flow.value(each)?, value if value.is_null() || value.as_str() == Some("")))
            })),
            ("coalescelist", _) => Some(self.first(arguments, |flow, each| Some(flow.list_length(each)? > 0))),
            ("lookup", [map, key, fallback @ ..]) => {
                let found = self.index(map.clone(), key.clone());
                Some(self.first(&[&[found], fallback].concat(), |_, each| succeeds(each)))
            }
            ("element", [list, index]) => {
                let position = self.value(index).as_ref().and_then(as_index);
                Some(match position.zip(self.list_length(list)) {
                    // The length that a partial input shows is too short to wrap around.
                    Some((position, length)) if length > 0 => {
                        let position = if self.lists_unchanged() { position % length } else { position };
                        self.part(list, &Step::Index(position)).steered_by(index.clone())
                    }
                    _ => Sym::opaque(vec![list.clone().loose(), index.clone()]),
                })
            }
            ("one", [list]) => {
                let only = self.items(list)?.pop();
                Some(only.unwrap_or_else(|| Sym::derived(Some(Value::Null), self.outline(list))))
            }
            _ => None,
        }
    }

    /// The first argument that `passes`. Where that cannot be told, any from there up to the first that does.
    fn first(&mut self, arguments: &[Sym<'p>], passes: impl Fn(&mut Self, &Sym<'p>) -> Option<bool>) -> Sym<'p> {
        let (mut rejected, mut possible) = (Vec::new(), Vec::new());
        for argument in arguments {
            let verdict = passes(self, argument);
            if verdict == Some(false) { &mut rejected } else { &mut possible }.push(argument.clone());
            if verdict == Some(true) {
                break;
            }
        }
        let chosen = match &possible[..] {
            [] => return Shape::Failed(rejected).into(),
            [only] => only.clone(),
            // With nothing but constants to fall back on, whatever changes comes through the first.
            [first, rest @ ..] if rest.iter().all(|it| matches!(it.shape(), Shape::Literal(_))) => {
                Sym::opaque(vec![first.clone()])
            }
            _ => Shape::Either(possible).into(),
        };
        if rejected.is_empty() { chosen } else { chosen.steered_by(Sym::opaque(rejected)) }
    }
}

/// Whether evaluating this gives no error.
fn succeeds(sym: &Sym) -> Option<bool> {
    match sym.core() {
        Shape::Failed(_) => Some(false),
        Shape::Derived { value: None, .. } | Shape::Either(_) | Shape::Hidden(..) => None,
        _ => Some(true),
    }
}
