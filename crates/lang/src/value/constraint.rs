//! A variable's `type`, with the defaults of its `optional` attributes.

use whyplan_model::{Expr, ExprKind, Str, Value};
use whyplan_sort::Sort;

use super::{Data, Type, Val};
use crate::Fault;

pub(crate) struct Constraint {
    ty: Type,
    /// One for each of the type's parts, with the value that an optional attribute has where it is absent or null.
    parts: Vec<(Constraint, Option<Val>)>,
    has_optional: bool,
}

impl Constraint {
    /// What is no type is read as `any`, since Terraform has already accepted it.
    pub fn read(expr: &Expr, evaluate: &mut dyn FnMut(&Expr) -> Option<Val>) -> Constraint {
        let (name, argument) = match &expr.kind {
            // Before 0.12, types stood in quotes.
            ExprKind::Bound(name) | ExprKind::Literal(Value::String(name)) => (name.as_str(), None),
            ExprKind::Call { name, arguments, .. } => (name.as_str(), arguments.first()),
            _ => ("any", None),
        };
        let (mut names, mut parts) = (Vec::new(), Vec::new());
        match argument.map(|argument| (argument, &argument.kind)) {
            Some((_, ExprKind::Tuple(items))) => {
                parts.extend(items.iter().map(|it| (Constraint::read(it, evaluate), None)))
            }
            Some((_, ExprKind::Object(members))) => {
                let mut named: Vec<(Str, _)> = members
                    .iter()
                    .filter_map(|(key, it)| Some((key.as_literal()?.exposed().as_str()?.into(), it)))
                    .collect();
                named.order_by(|a, b| a.0.cmp(&b.0));
                (names, parts) =
                    named.into_iter().map(|(name, it)| (name, Constraint::attribute(it, evaluate))).unzip();
            }
            Some((element, _)) => parts.push((Constraint::read(element, evaluate), None)),
            None => {}
        }
        let types = || parts.iter().map(|(part, _)| part.ty.clone());
        let element = types().next().unwrap_or(Type::Any);
        let ty = match name {
            "bool" => Type::Bool,
            "number" => Type::Number,
            "string" => Type::String,
            "list" => Type::list(element),
            "set" => Type::set(element),
            "map" => Type::map(element),
            "tuple" => Type::Tuple(types().collect()),
            "object" => Type::Object(names.into_iter().zip(types()).collect()),
            _ => Type::Any,
        };
        let has_optional = parts.iter().any(|(part, default)| part.has_optional || default.is_some());
        Constraint { ty, parts, has_optional }
    }

    fn attribute(expr: &Expr, evaluate: &mut dyn FnMut(&Expr) -> Option<Val>) -> (Constraint, Option<Val>) {
        match &expr.kind {
            ExprKind::Call { name, arguments, .. } if name == "optional" && !arguments.is_empty() => {
                let inner = Constraint::read(&arguments[0], evaluate);
                let default = arguments.get(1).and_then(evaluate).unwrap_or_else(|| Val::null(inner.ty.clone()));
                (inner, Some(default))
            }
            _ => (Constraint::read(expr, evaluate), None),
        }
    }

    pub fn apply(&self, value: &Val) -> Result<Val, Fault> {
        self.with_defaults(value).convert(&self.ty)
    }

    fn with_defaults(&self, value: &Val) -> Val {
        if !self.has_optional {
            return value.clone();
        }
        let part = |at: usize| self.parts.get(at).or(self.parts.last()).map_or(self, |(part, _)| part);
        match (&self.ty, value.peek_items(), value.peek_members()) {
            (Type::List(_) | Type::Set(_) | Type::Tuple(_), Some(items), _) => value
                .with_data(Data::Tuple(items.iter().enumerate().map(|(at, it)| part(at).with_defaults(it)).collect())),
            (Type::Map(_), _, Some(members)) => value.with_data(Data::Object(
                members.iter().map(|(key, it)| (key.clone(), part(0).with_defaults(it))).collect(),
            )),
            (Type::Object(attributes), _, Some(_)) => {
                let bare = value.with_origin(super::Origin::None).with_sensitivity(false);
                let filled = attributes.iter().zip(&self.parts).filter_map(|((name, _), (part, default))| {
                    let chosen = match (bare.member(name), default) {
                        (Some(given), Some(default)) if given.is_null() => default.clone().chosen_by(&given),
                        // The default holds because the object lacks the key.
                        (None, Some(default)) => default.clone().chosen_by(&value.outline()),
                        (given, _) => given?,
                    };
                    Some((name.clone(), part.with_defaults(&chosen)))
                });
                value.with_data(Data::Object(filled.collect()))
            }
            _ => value.clone(),
        }
    }
}
