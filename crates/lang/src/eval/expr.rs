//! Literals, collections, templates, conditionals and `for`.

use rustc_hash::FxHashMap;
use whyplan_model::{Expr, ExprKind, ForExpr, Str, Value};

use super::{Env, Evaluator, Outcome, mentions, weighed};
use crate::value::Origin;
use crate::{Data, ExprKey, Fault, Patch, Type, Val};

impl<'c> Evaluator<'c> {
    pub(super) fn eval_anew(&mut self, expr: &Expr, env: &mut Env<'c>) -> Outcome {
        match &expr.kind {
            ExprKind::Literal(value) => Ok(self.literal(value, ExprKey::of(expr))),
            ExprKind::Named(target) => self.named(target, env),
            ExprKind::Bound(name) => self.bound(name, env),
            ExprKind::Access(base, accesses) => self.traversal(base, accesses, env),
            ExprKind::Tuple(items) => self.tuple(items, ExprKey::of(expr), env),
            ExprKind::Object(members) => self.object(members, ExprKey::of(expr), env),
            ExprKind::Template(parts) => self.template(parts, env),
            ExprKind::Operation(operator, operands) => self.operation(*operator, operands, env),
            ExprKind::Call { name, arguments, spread } => self.call(name, arguments, *spread, env),
            ExprKind::Conditional(parts) => self.conditional(parts, env),
            ExprKind::For(each) => self.for_expression(each, env),
            ExprKind::Mentions(references) => Ok(self.mentions(references, env)),
            ExprKind::Elided => Ok(mentions::hidden(env.scope, None)),
        }
    }

    fn literal(&self, value: &Value, key: ExprKey) -> Val {
        let mut is_secret = false;
        if let Some(test) = self.program.is_secret {
            value.each_text(&mut |text| is_secret |= test(text));
        }
        Val::of_plain(value).with_origin(Origin::Written(key)).sensitive_if(is_secret)
    }

    fn bound(&mut self, name: &str, env: &Env<'c>) -> Outcome {
        let position = env.bound.iter().rposition(|(bound, _)| bound == name);
        let position = position.ok_or_else(|| Fault::new(format!("There is no variable named {name}.")))?;
        self.outermost_read = self.outermost_read.min(position + 1);
        Ok(env.bound[position].1.clone())
    }

    fn tuple(&mut self, items: &[Expr], key: ExprKey, env: &mut Env<'c>) -> Outcome {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            if !self.is_absent(item) {
                values.push(self.eval(item, env)?);
            }
        }
        weighed(Val::tuple(values).with_origin(Origin::Built { written: Some(key), outline: Default::default() }))
    }

    fn object(&mut self, written: &[(Expr, Expr)], key: ExprKey, env: &mut Env<'c>) -> Outcome {
        let (mut members, mut outline, mut is_known) = (Vec::with_capacity(written.len()), Vec::new(), true);
        for (name, member) in written {
            if self.is_absent(member) {
                continue;
            }
            let is_plain =
                name.as_literal().is_some() && !matches!(self.patch(ExprKey::of(name)), Some(Patch::Watch(_)));
            let (name, member) = (self.eval(name, env)?, self.eval(member, env)?);
            let text = key_text(&name)?;
            is_known &= text.is_some();
            members.push((text.unwrap_or_default(), if is_plain { member } else { member.chosen_by(&name) }));
            outline.extend((!is_plain || name.is_sensitive()).then_some(name));
        }
        if !is_known {
            outline.extend(members.into_iter().map(|(_, member)| member));
            return Ok(Val::unknown(Type::Any).made_from(&outline));
        }
        let is_sensitive = outline.iter().any(Val::is_sensitive);
        let origin = Origin::Built { written: Some(key), outline: outline.into() };
        weighed(Val::object(members).with_origin(origin).sensitive_if(is_sensitive))
    }

    fn template(&mut self, written: &[Expr], env: &mut Env<'c>) -> Outcome {
        let mut parts = Vec::with_capacity(written.len());
        for part in written {
            let part = self.eval(part, env)?;
            if part.is_null() {
                return Err(Fault::new("A null value cannot stand in a string.").because([part]));
            }
            self.spend(part.weight())?;
            parts.push(part.convert(&Type::String)?);
        }
        weighed(Val::joined(parts.iter().cloned()).made_from(&parts))
    }

    /// Both branches are evaluated, since the result has a type that fits both.
    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3], env: &mut Env<'c>) -> Outcome {
        let condition = self.eval(condition, env)?;
        let truth = truth_of(&condition)?;
        let branches = [self.eval(then, env), self.eval(otherwise, env)];
        let common = common_type(&branches);
        let Some(truth) = truth else {
            let mut choices: Vec<_> = branches.into_iter().flatten().collect();
            let is_not_null = choices.len() == 2 && choices.iter().all(|it| !it.is_null() && !it.is_unknown());
            let unknown = match &choices[..] {
                [one, other] if one.is_null() && other.is_null() => Val::null(common?),
                [one, other] if one.as_number().is_some() && one.equals(other) == Some(true) => one.clone(),
                _ if is_not_null => Val::unknown_not_null(common?),
                _ => Val::unknown(common?),
            };
            choices.push(condition);
            return Ok(Val::either(Type::Any, &choices).with_content_of(&unknown));
        };
        let [then, otherwise] = branches;
        let taken = if truth { then } else { otherwise }.map_err(|fault| fault.because([condition.clone()]))?;
        let converted = match taken.convert(&common?) {
            Err(_) if taken.has_guessed_type() => taken,
            converted => converted?,
        };
        Ok(converted.chosen_by(&condition).sensitive_if(condition.is_sensitive()))
    }

    /// The keys and values that `for` and `dynamic` go through. None if the collection is unknown.
    pub(super) fn entries(&mut self, collection: &Val) -> Result<Option<Vec<(Val, Val)>>, Fault> {
        self.spend(collection.data().parts().size_hint().0)?;
        let (outline, items) = (collection.outline(), collection.items().unwrap_or_default().into_iter());
        Ok(Some(match collection.data() {
            Data::Unknown(_) => return Ok(None),
            Data::Set(..) => items.map(|item| (item.clone(), item)).collect(),
            Data::List(..) | Data::Tuple(_) => items.enumerate().map(|(at, item)| (Val::number(at), item)).collect(),
            _ => {
                let refused = || Fault::new("Only a collection can be gone through.").because([collection.clone()]);
                let entry = |(name, member): (Str, Val)| {
                    // In a search for edits an entry tells which key it stands under, so its siblings are left out.
                    let by = if self.is_watching { member.outline() } else { outline.clone() };
                    (Val::string(name).chosen_by(&by).sensitive_if(collection.is_sensitive()), member)
                };
                collection.members().ok_or_else(refused)?.into_iter().map(entry).collect()
            }
        }))
    }

    fn for_expression(&mut self, each: &ForExpr, env: &mut Env<'c>) -> Outcome {
        let collection = self.eval(&each.collection, env)?;
        let entries = self.entries(&collection)?;
        let mut rounds =
            Rounds { outline: vec![collection.outline()], is_known: entries.is_some(), ..Rounds::default() };
        for (key, value) in entries.unwrap_or_else(|| vec![any_entry(&collection)]) {
            let outer = env.bound.len();
            env.bound.extend(each.key_name.clone().map(|name| (name, key)));
            env.bound.push((each.value_name.clone(), value));
            let result = self.round(each, &mut rounds, env);
            env.bound.truncate(outer);
            match result {
                Err(Fault::Error { .. }) if collection.is_unknown() => {}
                result => result.map_err(|fault| fault.because([collection.outline()]))?,
            }
        }
        rounds.finish(each)
    }

    fn round(&mut self, each: &ForExpr, rounds: &mut Rounds, env: &mut Env<'c>) -> Result<(), Fault> {
        let condition = each.condition.as_ref().map(|condition| self.eval(condition, env)).transpose()?;
        let kept = condition.as_ref().map_or(Ok(Some(true)), truth_of)?;
        rounds.outline.extend(condition.clone());
        rounds.is_known &= kept.is_some();
        if kept == Some(false) {
            return Ok(());
        }
        let (mut name, key) = (Str::default(), each.key.as_ref().map(|key| self.eval(key, env)).transpose()?);
        if let Some(key) = &key {
            let text = key_text(key)?;
            rounds.is_known &= text.is_some();
            name = text.unwrap_or_default();
            rounds.outline.push(key.clone());
        }
        let value = match self.eval(&each.value, env) {
            Err(fault) if kept.is_none() => fault.into_unknown(),
            value => value?,
        };
        // Only a search for edits needs to know which key an entry stands under.
        let value = condition.iter().chain(key.iter().filter(|_| self.is_watching)).fold(value, Val::chosen_by);
        rounds.results.push((name, if kept.is_some() { value } else { value.loose() }));
        Ok(())
    }
}

#[derive(Default)]
struct Rounds {
    results: Vec<(Str, Val)>,
    outline: Vec<Val>,
    is_known: bool,
}

impl Rounds {
    fn finish(self, each: &ForExpr) -> Outcome {
        let Rounds { results, outline, is_known } = self;
        if !is_known {
            let inputs: Vec<_> = results.into_iter().map(|(_, value)| value).chain(outline).collect();
            return Ok(Val::unknown(Type::Any).made_from(&inputs));
        }
        if each.key.is_none() {
            return weighed(Val::tuple(results.into_iter().map(|(_, value)| value).collect()).outlined_by(outline));
        }
        let count = results.len();
        let object = if each.grouped {
            let mut groups: FxHashMap<Str, Vec<Val>> = FxHashMap::default();
            results.into_iter().for_each(|(name, value)| groups.entry(name).or_default().push(value));
            Val::object(groups.into_iter().map(|(name, group)| (name, Val::tuple(group))).collect())
        } else {
            Val::object(results)
        };
        if !each.grouped && object.width() < count {
            return Err(Fault::new("Two items of a for expression have the same key.").because(outline));
        }
        weighed(object.outlined_by(outline))
    }
}

/// Stands for each entry of an unknown collection, so that what is done with one can still be traced.
pub(super) fn any_entry(collection: &Val) -> (Val, Val) {
    (Val::unknown(Type::Any), Val::unknown(Type::Any).made_from(std::slice::from_ref(collection)).loose())
}

/// None if it is unknown.
fn key_text(key: &Val) -> Result<Option<Str>, Fault> {
    if key.is_null() {
        return Err(Fault::new("A key cannot be null.").because([key.clone()]));
    }
    Ok(key.convert(&Type::String)?.as_str().map(Str::from))
}

/// None if it is unknown.
pub(super) fn truth_of(condition: &Val) -> Result<Option<bool>, Fault> {
    if condition.is_null() {
        return Err(Fault::new("A condition cannot be null.").because([condition.clone()]));
    }
    Ok(condition.convert(&Type::Bool)?.as_bool())
}

fn common_type(branches: &[Outcome; 2]) -> Result<Type, Fault> {
    let [Ok(one), Ok(other)] = branches else { return Ok(Type::Any) };
    let is_untyped_null = |value: &Val| value.is_null() && *value.ty() == Type::Any;
    let is_untyped = |value: &Val| value.is_unknown() && *value.ty() == Type::Any;
    match (one, other) {
        (null, typed) | (typed, null) if is_untyped_null(null) => {
            Ok(if typed.is_unopened_instance() { Type::Any } else { typed.ty().clone() })
        }
        _ if is_untyped(one) || is_untyped(other) => Ok(Type::Any),
        _ => match Type::unify(&[one.ty(), other.ty()]) {
            Some(common) => Ok(common),
            None if one.has_guessed_type() || other.has_guessed_type() => Ok(Type::Any),
            None => Err(Fault::new("The two results of a conditional must have consistent types.")),
        },
    }
}
