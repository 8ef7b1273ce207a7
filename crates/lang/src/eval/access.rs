//! Attributes, indexes and splats.

use whyplan_model::{Access, Expr, ExprKind, Step, Target};

use super::{Env, Evaluator, Outcome, bounded, weighed};
use crate::{Data, ExprKey, Fault, Type, Val};

impl<'c> Evaluator<'c> {
    pub(super) fn traversal(&mut self, base: &Expr, accesses: &[Access], env: &mut Env<'c>) -> Outcome {
        let is_patched = self.patch(ExprKey::of(base)).is_some();
        let (start, rest) = match (&base.kind, accesses.split_first()) {
            (ExprKind::Named(Target::Module(call)), _) if !is_patched => self.module_output(call, accesses, env)?,
            // An instance keeps its index whatever becomes of the others.
            (ExprKind::Named(Target::Resource(_)), Some((Access::Index(key), rest))) => {
                let (instances, key) = (self.eval(base, env)?, self.eval(key, env)?);
                (self.index(&instances, &key)?, rest)
            }
            (ExprKind::Call { name, arguments, spread: false }, Some((first, rest)))
                if name == "merge"
                    && !is_patched
                    && let Some(member) = self.merged_member(arguments, first, env)? =>
            {
                (member, rest)
            }
            _ => (self.eval(base, env)?, accesses),
        };
        self.accesses(start, rest, env)
    }

    fn accesses(&mut self, mut value: Val, accesses: &[Access], env: &mut Env<'c>) -> Outcome {
        for access in accesses {
            value = bounded(match access {
                Access::Attribute(name) if value.peek_items_unless_instance().is_some() => {
                    return Err(Fault::new(format!("A list has no attribute {name}.")).because([value.outline()]));
                }
                Access::Attribute(name) => self.part(&value, Step::Key(name.clone()))?,
                Access::Index(key) => {
                    let key = self.eval(key, env)?;
                    let item = self.index(&value, &key)?;
                    // What stands at a position depends on all that stands before it.
                    if value.peek_items_unless_instance().is_some() { item.chosen_by(&value.outline()) } else { item }
                }
                Access::Splat(each) => self.splat(&value, each, env)?,
            })?;
        }
        Ok(value)
    }

    pub(super) fn index(&mut self, whole: &Val, key: &Val) -> Outcome {
        let is_sequence = whole.peek_items_unless_instance().is_some();
        if key.is_null() {
            return Err(Fault::new("An index cannot be null.").because([key.clone()]));
        }
        let step = match key.data() {
            Data::Unknown(_) if whole.is_null() => return Err(Fault::new("A null value has no elements.")),
            Data::Unknown(_) => {
                return Ok(Val::unknown(element_type(whole)).made_from(&[whole.clone().loose(), key.clone()]));
            }
            _ if is_sequence => key.convert(&Type::Number)?.as_number().and_then(|it| it.as_index()).map(Step::Index),
            Data::Number(number) if whole.is_unknown() => number.as_index().map(Step::Index),
            _ => key.to_text().map(Step::Key),
        };
        let step = step.ok_or_else(|| Fault::new("The index is neither a key nor a position."));
        let part = step.and_then(|step| self.part(whole, step)).map_err(|fault| fault.because([key.clone()]))?;
        Ok(part.chosen_by(key).sensitive_if(key.is_sensitive()))
    }

    pub(super) fn part(&mut self, whole: &Val, step: Step) -> Outcome {
        if whole.is_unknown() {
            let ty = match (whole.ty(), &step) {
                (ty, _) if ty.is_primitive() => return Err(Fault::new(format!("A {} has no parts.", ty.name()))),
                (Type::Object(attributes), Step::Key(name)) => {
                    attributes.iter().find(|(each, _)| each == name).map_or(Type::Any, |(_, ty)| ty.clone())
                }
                _ => element_type(whole),
            };
            let any_part = || Val::unknown(ty).made_from(std::slice::from_ref(whole)).loose();
            return Ok(whole.unknown_part(step).unwrap_or_else(any_part));
        }
        let found = match &step {
            Step::Key(name) => whole.member(name),
            Step::Index(_) if matches!(whole.data(), Data::Set(..)) => None,
            Step::Index(index) => whole.item(*index),
        };
        match found {
            Some(part) => Ok(part),
            // A partial input leaves instances out.
            None if !self.world.is_complete() && whole.has_unknown() => {
                Ok(Val::unknown(Type::Any).made_from(&[whole.outline().loose()]))
            }
            None => Err(Fault::new(match step {
                _ if whole.is_null() => "A null value has no attributes and no elements.",
                Step::Key(_) => "There is no attribute or element with this key.",
                Step::Index(_) => "There is no element at this index.",
            })
            .because([whole.outline()])),
        }
    }

    fn splat(&mut self, whole: &Val, each: &[Access], env: &mut Env<'c>) -> Outcome {
        if whole.is_unknown() && !(whole.ty().is_primitive() && whole.equals(&Val::null(Type::Any)) == Some(false)) {
            return Ok(Val::unknown(Type::Any).made_from(std::slice::from_ref(whole)).loose());
        }
        let items = match whole.peek_items_unless_instance() {
            Some(_) => whole.items().unwrap_or_default(),
            None if whole.is_null() && whole.ty().is_sequence() => {
                return Err(Fault::new("A splat cannot be applied to a null list.").because([whole.clone()]));
            }
            None if whole.is_null() => Vec::new(),
            None => vec![whole.clone()],
        };
        self.spend(items.len())?;
        let results = items.into_iter().map(|item| self.accesses(item, each, env)).collect::<Result<Vec<_>, _>>()?;
        let is_list = !whole.is_unopened_instance() && matches!(whole.data(), Data::List(..) | Data::Set(..));
        let result = match results.first() {
            Some(first) if is_list => Val::list(first.ty().clone(), results),
            None if is_list => Val::list(splat_type(element_type(whole), each), results),
            _ => Val::tuple(results),
        };
        weighed(result.outlined_by(vec![whole.outline()]))
    }

    /// One member of a `merge`, without building it: each of many instances may merge a map of them all.
    fn merged_member(&mut self, maps: &[Expr], access: &Access, env: &mut Env<'c>) -> Result<Option<Val>, Fault> {
        let key = match access {
            Access::Attribute(name) => Val::string(name.clone()),
            Access::Index(key) => self.eval(key, env)?,
            Access::Splat(_) => return Ok(None),
        };
        let maps = maps.iter().map(|map| self.eval(map, env)).collect::<Result<Vec<_>, _>>()?;
        let name = key.to_text().filter(|_| maps.iter().all(|map| map.peek_members().is_some()));
        let member = name.and_then(|name| maps.iter().rev().find_map(|map| map.member(&name)));
        Ok(member.map(|it| it.chosen_by(&key).sensitive_if(key.is_sensitive() || maps.iter().any(Val::is_sensitive))))
    }
}

impl Val {
    /// [`Val::peek_items`], without decoding a resource to learn that it is no list.
    fn peek_items_unless_instance(&self) -> Option<&[Val]> {
        if self.is_unopened_instance() { None } else { self.peek_items() }
    }
}

fn element_type(collection: &Val) -> Type {
    match collection.data() {
        Data::List(element, _) | Data::Set(element, _) | Data::Map(element, _) => element.clone(),
        Data::Unknown(unknown) if let Type::List(element) | Type::Map(element) = &unknown.ty => Type::clone(element),
        _ => Type::Any,
    }
}

/// The type that a splat gives an empty list.
fn splat_type(element: Type, each: &[Access]) -> Type {
    each.iter().fold(element, |ty, access| match (&ty, access) {
        (Type::Object(attributes), Access::Attribute(name)) => {
            attributes.iter().find(|(each, _)| each == name).map_or(Type::Any, |(_, ty)| ty.clone())
        }
        _ => Type::Any,
    })
}
