//! A configuration with the values of its root variables: all that an evaluation reads, apart from resources.

use std::borrow::Cow;
use std::collections::BTreeMap;

use whyplan_model::{Config, Documents, Expr, ExprKind, LazyValue, Str, Value, Variable};

use super::Evaluator;
use crate::value::Constraint;
use crate::{Fault, FileRequest, NoWorld, Patches, Val};

/// A file may hold many constants, and each has a budget of its own.
const STEPS_PER_WRITTEN_PART: usize = 10_000;

pub struct Program<'c> {
    pub config: &'c Config,
    pub documents: &'c Documents,
    root_values: BTreeMap<Str, Cow<'c, Expr>>,
    /// Unknown if it is not given, as is `timestamp`.
    pub workspace: Option<Str>,
    /// What `plantimestamp` gives.
    pub timestamp: Option<Str>,
    /// Tells the strings that are sensitive though nothing marks them. With it, `nonsensitive` reveals nothing.
    pub is_secret: Option<&'c dyn Fn(&str) -> bool>,
    /// Hears what a function asks of the files and `config` cannot answer.
    pub on_unread: Option<&'c dyn Fn(FileRequest)>,
}

impl<'c> Program<'c> {
    /// A variable that is not `given` has the value of its `.tfvars` line. Without one it has its default if
    /// `defaults_hold`, and is else unknown.
    pub fn new(
        config: &'c Config,
        documents: &'c Documents,
        given: &BTreeMap<Str, Value>,
        defaults_hold: bool,
    ) -> Program<'c> {
        let mut root_values = BTreeMap::new();
        for (name, variable) in config.modules.get("").iter().flat_map(|root| &root.variables) {
            let default = variable.default.iter().filter(|_| defaults_hold || given.contains_key(name));
            let mut written = variable.setting.iter().chain(default).map(|argument| &argument.expr);
            let holds = |expr: &&Expr| given.get(name).is_none_or(|value| writes(variable, expr, value));
            let found = written.find(|expr| variable.is_setting_checked || holds(expr));
            root_values.extend(found.map(|expr| (name.clone(), Cow::Borrowed(expr))));
        }
        for (name, value) in given {
            root_values.entry(name.clone()).or_insert_with(|| Cow::Owned(expression_of(value)));
        }
        Program { config, documents, root_values, workspace: None, timestamp: None, is_secret: None, on_unread: None }
    }

    /// What gives a root variable its value. Where no source writes that value, it is an expression without spans.
    pub fn root_value(&self, name: &str) -> Option<&Expr> {
        self.root_values.get(name).map(|expr| &**expr)
    }

    pub fn root_values(&self) -> impl Iterator<Item = (&Str, &Expr)> {
        self.root_values.iter().map(|(name, expr)| (name, &**expr))
    }

    pub(crate) fn holds_secret(&self, text: &str) -> bool {
        self.is_secret.is_some_and(|test| test(text))
    }

    /// Marks the unmarked copies of secrets in a resource, so that all that is made from it is sensitive.
    pub(super) fn with_secrets_marked(&self, values: &LazyValue) -> LazyValue {
        fn mark(value: &mut Value, is_secret: &dyn Fn(&str) -> bool) {
            match value {
                Value::String(text) | Value::Number(text) if !is_secret(text) => {}
                Value::List(items) => items.iter_mut().for_each(|item| mark(item, is_secret)),
                Value::Map(map) if !map.iter().any(|(key, _)| is_secret(key)) => {
                    map.iter_mut().for_each(|(_, member)| mark(member, is_secret));
                }
                Value::String(_) | Value::Number(_) | Value::Map(_) => *value = std::mem::take(value).into_secret(),
                _ => {}
            }
        }
        let Some(is_secret) = self.is_secret else { return values.clone() };
        let mut marked = values.get().clone();
        if let Value::Map(attributes) = &mut marked {
            attributes.iter_mut().for_each(|(_, attribute)| mark(attribute, is_secret));
        }
        marked.into()
    }

    pub fn set_root_value(&mut self, name: &str, expr: &'c Expr) {
        self.root_values.insert(name.into(), Cow::Borrowed(expr));
    }
}

/// Whether an expression gives a variable this value, with its marks.
pub fn writes(variable: &Variable, expr: &Expr, value: &Value) -> bool {
    let constraint = variable.constraint.as_ref().map(|it| Constraint::read(it, &mut |it| evaluate(it).ok()));
    let typed = |value: Val| constraint.as_ref().map_or(Ok(value.clone()), |constraint| constraint.apply(&value));
    let (written, given) = (evaluate(expr).and_then(typed), typed(Val::of_plain(value)));
    written.ok().zip(given.ok()).is_some_and(|(written, given)| {
        let keeps_marks = variable.sensitive || written.has_sensitive() || !given.has_sensitive();
        keeps_marks && written.to_plain().same_as(&given.to_plain())
    })
}

/// A value as it would be written, so that each of its parts can be traced and patched.
pub fn expression_of(value: &Value) -> Expr {
    let key = |name: &Str| Expr::from(ExprKind::Literal(Value::String(name.clone())));
    let part = |part: &Value| match value {
        Value::Secret(_) => expression_of(&part.clone().into_secret()),
        _ => expression_of(part),
    };
    Expr::from(match value.exposed() {
        Value::List(items) => ExprKind::Tuple(items.iter().map(part).collect()),
        Value::Map(map) => ExprKind::Object(map.iter().map(|(name, member)| (key(name), part(member))).collect()),
        _ => ExprKind::Literal(value.clone()),
    })
}

/// What [`expression_of`] was given. Unlike a [`constant`], it may be unknown in part.
pub fn value_of(expr: &Expr) -> Option<Value> {
    evaluate(expr).ok().map(|value| value.to_plain())
}

/// The value of an expression that refers to nothing.
pub fn constant(expr: &Expr) -> Option<Value> {
    match expr.as_literal() {
        Some(value) => Some(value.clone()),
        None if !expr.references().is_empty() => None,
        None => evaluate(expr).ok().filter(|value| !value.has_unknown()).map(|value| value.to_plain()),
    }
}

fn evaluate(expr: &Expr) -> Result<Val, Fault> {
    let (config, documents, patches) = (Config::default(), Documents::default(), Patches::default());
    let program = Program::new(&config, &documents, &BTreeMap::new(), true);
    fn size(expr: &Expr) -> usize {
        1 + expr.parts().into_iter().map(size).sum::<usize>()
    }
    let steps_left = STEPS_PER_WRITTEN_PART * size(expr);
    Evaluator { steps_left, ..Evaluator::new(&program, &NoWorld, &patches, 0) }
        .evaluate(expr, &super::Env::of(super::ScopeId::ROOT))
}
