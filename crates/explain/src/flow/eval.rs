//! Evaluates expressions.

use whyplan_model::{Access, Expr, ExprKind, ForExpr, Reference, Step, Str, Target, Value};
use whyplan_sort::Sort;

use super::functions::scalar::{self, as_bool, as_text};
use super::sym::{Mark, Shape, Sym};
use super::{DEEPEST_RECURSION, Env, Flow, HIGHEST_VALUE};

impl<'p> Flow<'p> {
    pub fn eval(&mut self, expr: &'p Expr, env: &mut Env<'p>) -> Sym<'p> {
        let lost = Shape::Hidden(env.scope, None);
        if self.depth >= DEEPEST_RECURSION || !self.spend(1) {
            return lost.into();
        }
        let shareable = !matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Named(_) | ExprKind::Bound(_));
        let slot = (env.scope, std::ptr::from_ref(expr));
        if let Some(shared) = self.shared.get(&slot).filter(|_| shareable) {
            return shared.clone();
        }
        let read_before = std::mem::replace(&mut self.outermost_read, usize::MAX);
        self.depth += 1;
        let result = self.eval_anew(expr, env);
        self.depth -= 1;
        let result = if result.height() > HIGHEST_VALUE { lost.into() } else { result };
        let is_repeated = env.repeat.is_some() || !env.bound.is_empty();
        if shareable && is_repeated && self.outermost_read > env.bound.len() {
            self.shared.insert(slot, result.clone());
        }
        self.outermost_read = self.outermost_read.min(read_before);
        result
    }

    fn eval_anew(&mut self, expr: &'p Expr, env: &mut Env<'p>) -> Sym<'p> {
        match &expr.kind {
            ExprKind::Literal(value) => Shape::Literal(value).into(),
            ExprKind::Named(target) => self.named(target, env),
            ExprKind::Bound(name) => match env.bound.iter().rposition(|(bound, _)| bound == name) {
                Some(position) => {
                    self.outermost_read = self.outermost_read.min(position + 1);
                    env.bound[position].1.clone()
                }
                None => Sym::opaque(Vec::new()),
            },
            ExprKind::Access(base, accesses) => {
                let base = self.eval(base, env);
                self.access(base, accesses, env)
            }
            ExprKind::Tuple(items) => Sym::list(self.eval_all(items, env), Vec::new()),
            ExprKind::Object(members) => self.object(members, env),
            ExprKind::Template(parts) => {
                let parts = self.eval_all(parts, env);
                self.computed(parts, scalar::concatenate)
            }
            ExprKind::Operation(operator, operands) => {
                let operands = self.eval_all(operands, env);
                self.operation(*operator, operands)
            }
            ExprKind::Call { name, arguments, spread } => {
                let arguments = self.eval_all(arguments, env);
                self.call(name, arguments, *spread)
            }
            ExprKind::Conditional(parts) => self.conditional(parts, env),
            ExprKind::For(each) => self.for_expression(each, env),
            ExprKind::Mentions(references) => self.mentions(references, env),
            ExprKind::Elided => Shape::Hidden(env.scope, None).into(),
        }
    }

    fn eval_all(&mut self, exprs: &'p [Expr], env: &mut Env<'p>) -> Vec<Sym<'p>> {
        exprs.iter().map(|expr| self.eval(expr, env)).collect()
    }

    fn access(&mut self, base: Sym<'p>, accesses: &'p [Access], env: &mut Env<'p>) -> Sym<'p> {
        accesses.iter().fold(base, |base, access| match access {
            _ if base.height() > HIGHEST_VALUE => base,
            Access::Attribute(name) => self.part(&base, &Step::Key(name.clone())),
            Access::Index(key) => {
                let key = self.eval(key, env);
                self.index(base, key)
            }
            Access::Splat(each) => self.splat(base, each, env),
        })
    }

    fn splat(&mut self, base: Sym<'p>, each: &'p [Access], env: &mut Env<'p>) -> Sym<'p> {
        let items = match (self.items(&base), base.core()) {
            (Some(items), _) => items,
            (None, Shape::Attribute(_, path)) if path.is_empty() => vec![base.clone()],
            (None, Shape::Map { .. } | Shape::Module(_)) => vec![base.clone()],
            (None, _) => return base.loose(),
        };
        let items = items.into_iter().map(|item| self.access(item, each, env)).collect();
        Sym::list(items, self.outline(&base))
    }

    fn object(&mut self, members: &'p [(Expr, Expr)], env: &mut Env<'p>) -> Sym<'p> {
        let pairs: Vec<_> = members.iter().map(|(key, value)| (self.eval(key, env), self.eval(value, env))).collect();
        self.keyed(pairs, Vec::new(), false)
    }

    /// A map, if every key can be worked out. With `grouped`, each key holds a list of its values.
    pub(super) fn keyed(
        &mut self,
        pairs: Vec<(Sym<'p>, Sym<'p>)>,
        mut outline: Vec<Sym<'p>>,
        grouped: bool,
    ) -> Sym<'p> {
        let names: Option<Vec<Str>> = pairs.iter().map(|(key, _)| as_text(&self.value(key)?)).collect();
        let (keys, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        outline.extend(keys.into_iter().filter(|key| !matches!(key.shape(), Shape::Literal(_))));
        let Some(names) = names else { return Sym::opaque([values, outline].concat()) };
        let mut members: Vec<_> = names.into_iter().zip(values).collect();
        if grouped {
            members.order_by(|a, b| a.0.cmp(&b.0));
            let list =
                |group: &[(Str, Sym<'p>)]| Sym::list(group.iter().map(|each| each.1.clone()).collect(), Vec::new());
            members = members.chunk_by(|a, b| a.0 == b.0).map(|group| (group[0].0.clone(), list(group))).collect();
        }
        Sym::map(members, outline)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &'p [Expr; 3], env: &mut Env<'p>) -> Sym<'p> {
        let condition = self.eval(condition, env);
        match self.value(&condition).as_ref().and_then(as_bool) {
            Some(truth) => self.eval(if truth { then } else { otherwise }, env).steered_by(condition),
            None if condition.is_failed() => condition,
            None => {
                let branches = vec![self.eval(then, env), self.eval(otherwise, env), Sym::opaque(vec![condition])];
                Shape::Either(branches).into()
            }
        }
    }

    fn for_expression(&mut self, each: &'p ForExpr, env: &mut Env<'p>) -> Sym<'p> {
        let collection = self.eval(&each.collection, env);
        let entries = self.entries(&collection);
        let is_known = entries.is_some();
        let any_entry = || vec![(Sym::opaque(Vec::new()), collection.clone().loose())];
        let (mut pairs, mut outline) = (Vec::new(), self.outline(&collection));
        for (key, value) in entries.unwrap_or_else(any_entry) {
            let outer = env.bound.len();
            env.bound.extend(each.key_name.iter().map(|name| (name.as_str(), key.clone())));
            env.bound.push((&each.value_name, value));
            let condition = each.condition.as_ref().map(|condition| self.eval(condition, env));
            let kept = condition.as_ref().map_or(Some(true), |condition| as_bool(&self.value(condition)?));
            if kept != Some(false) {
                let value = self.eval(&each.value, env);
                let key = each.key.as_ref().map_or(key, |key| self.eval(key, env));
                pairs.push((key, if kept.is_some() { value } else { value.loose() }));
            }
            outline.extend(condition);
            env.bound.truncate(outer);
        }
        if collection.is_failed() {
            collection
        } else if !is_known {
            Sym::opaque(pairs.into_iter().flat_map(|(key, value)| [key, value]).chain(outline).collect())
        } else if each.key.is_some() {
            self.keyed(pairs, outline, each.grouped)
        } else {
            Sym::list(pairs.into_iter().map(|(_, value)| value).collect(), outline)
        }
    }

    /// Plan JSON drops a computed index, but lists the `each` or `count` that was probably in it.
    fn mentions(&mut self, references: &'p [Reference], env: &mut Env<'p>) -> Sym<'p> {
        let by_key = |each: &Reference| matches!(each.target, Target::EachKey | Target::EachValue | Target::CountIndex);
        let key = env.repeat.as_ref().map(|(_, key)| key.clone()).filter(|_| references.iter().any(by_key));
        let mut inputs: Vec<_> = references.iter().map(|reference| self.mention(reference, env)).collect();
        if let [only] = &inputs[..]
            && matches!(only.core(), Shape::Attribute(_, path) if path.is_empty())
        {
            return inputs.remove(0);
        }
        let all = Sym::opaque(inputs);
        match key {
            Some(key) => all.marked(Mark::Paired(key)),
            None => all,
        }
    }

    fn mention(&mut self, reference: &'p Reference, env: &mut Env<'p>) -> Sym<'p> {
        let named = self.named(&reference.target, env);
        if let (Target::Local(_), Shape::Hidden(scope, _)) = (&reference.target, named.core()) {
            return named.lend_marks(Shape::Hidden(*scope, Some(reference)).into());
        }
        let found = reference.path.iter().fold(named, |base, step| self.part(&base, step));
        match found.core() {
            Shape::List { .. } | Shape::Map { .. } | Shape::Module(_) => found.loose(),
            _ => found,
        }
    }

    /// The result of a function that reads all of its inputs.
    pub(super) fn computed(
        &mut self,
        inputs: Vec<Sym<'p>>,
        compute: impl FnOnce(&[Value]) -> Option<Value>,
    ) -> Sym<'p> {
        if inputs.iter().any(Sym::is_failed) {
            return Shape::Failed(inputs).into();
        }
        let values: Option<Vec<Value>> = inputs.iter().map(|input| self.value(input)).collect();
        Sym::derived(values.and_then(|values| compute(&values)), inputs)
    }
}
