//! Expressions of a configuration, whether parsed from HCL or only listed by plan JSON.

use serde::{Deserialize, Serialize};

use crate::address::take_key;
use crate::{Key, Path, Span, Step, Str, Value};

/// Two expressions are equal if their syntax trees are, wherever and however they are written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    #[serde(deserialize_with = "crate::store::nested")]
    pub kind: ExprKind,
    /// None in plan JSON, and inside a string of `.tf.json`.
    pub span: Option<Span>,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.kind == other.kind
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Expr {
        Expr { kind, span: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExprKind {
    Literal(#[serde(serialize_with = "crate::store::fields::written")] Value),
    /// A named thing of the enclosing module.
    Named(Target),
    /// A variable of a `for` expression, or the iterator of a dynamic block.
    Bound(Str),
    Access(Box<Expr>, Vec<Access>),
    Tuple(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    /// Parts joined into a string. `"${x}"` alone is plain `x`; directives become `Conditional` and `join(For)`.
    Template(Vec<Expr>),
    /// With `spread`, the last argument is followed by `...`.
    Call {
        name: Str,
        arguments: Vec<Expr>,
        spread: bool,
    },
    /// Condition, then, else.
    Conditional(Box<[Expr; 3]>),
    /// One operand for `Not` and `Negate`, else two.
    Operation(Operator, Vec<Expr>),
    For(Box<ForExpr>),
    /// All that plan JSON keeps of an expression: what it mentions, but not how. Prefixes are left out.
    Mentions(Vec<Reference>),
    /// Cut out of a paste with `...`, or unreadable: it could mention anything.
    Elided,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Access {
    Attribute(Str),
    Index(Expr),
    /// `[*]` or `.*`, with the accesses that apply to each element.
    Splat(#[serde(deserialize_with = "crate::store::nested")] Vec<Access>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForExpr {
    pub key_name: Option<Str>,
    pub value_name: Str,
    pub collection: Expr,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub grouped: bool,
    pub condition: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Not,
    Negate,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Target {
    /// As [`crate::Address::local_block`] spells it.
    Resource(Str),
    Variable(Str),
    Local(Str),
    Module(Str),
    EachKey,
    EachValue,
    CountIndex,
    /// `path.module`, `terraform.workspace`, `self` and the like, as they are spelt. No change travels through them.
    Environment(Str),
}

impl Target {
    pub fn is_environment(&self) -> bool {
        matches!(self, Target::Environment(_))
    }

    /// What a dotted name starts with, and how many of its parts that takes.
    pub fn from_names(names: &[&str]) -> Option<(Target, usize)> {
        Some(match *names {
            ["self", ..] => (Target::Environment("self".into()), 1),
            ["path" | "terraform" | "tofu", _, ..] => (Target::Environment(names[..2].join(".").into()), 2),
            ["var", name, ..] => (Target::Variable(name.into()), 2),
            ["local", name, ..] => (Target::Local(name.into()), 2),
            ["module", name, ..] => (Target::Module(name.into()), 2),
            ["each", "key", ..] => (Target::EachKey, 2),
            ["each", "value", ..] => (Target::EachValue, 2),
            ["count", "index", ..] => (Target::CountIndex, 2),
            ["data" | "ephemeral", _, _, ..] => (Target::Resource(names[..3].join(".").into()), 3),
            ["resource", _, _, ..] => (Target::Resource(names[1..3].join(".").into()), 3),
            ["data" | "ephemeral" | "each" | "count", ..] => return None,
            [_, _, ..] => (Target::Resource(names[..2].join(".").into()), 2),
            _ => return None,
        })
    }
}

/// A target and the literal steps after it. An instance key is the first step: `a.b[0].id` has `[0].id`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reference {
    pub target: Target,
    #[serde(serialize_with = "crate::store::fields::written_path")]
    pub path: Path,
}

impl Reference {
    /// Reads a reference as plan JSON spells it, such as `module.a["x"].id`.
    pub fn parse(text: &str) -> Option<Reference> {
        let (mut steps, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            if let (Some(key), after) = take_key(rest) {
                steps.push(key.into());
                rest = after;
                continue;
            }
            let dotted = if steps.is_empty() { rest } else { rest.strip_prefix('.')? };
            let (name, after) = dotted.split_at(dotted.find(['.', '[']).unwrap_or(dotted.len()));
            if name.is_empty() {
                return None;
            }
            steps.push(name.parse().map_or_else(|_| Step::Key(name.into()), Step::Index));
            rest = after;
        }
        let names: Vec<&str> = steps.iter().map_while(Step::key).collect();
        let (target, taken) = Target::from_names(&names)?;
        Some(Reference { target, path: Path(steps.split_off(taken)) })
    }
}

impl From<Key> for Step {
    fn from(key: Key) -> Step {
        match key {
            Key::Index(index) => Step::Index(index),
            Key::Name(name) => Step::Key(name),
        }
    }
}

/// The expressions directly inside one, by shared or by mutable reference.
macro_rules! parts {
    ($kind:expr, $iter:ident, $keys:ident $(, $mutable:tt)?) => {
        match $kind {
            ExprKind::Literal(_) | ExprKind::Named(_) | ExprKind::Bound(_) | ExprKind::Mentions(_) | ExprKind::Elided => {
                Vec::new()
            }
            ExprKind::Access(base, accesses) => {
                [&$($mutable)? **base].into_iter().chain(accesses.$iter().flat_map(Access::$keys)).collect()
            }
            ExprKind::Tuple(parts)
            | ExprKind::Template(parts)
            | ExprKind::Operation(_, parts)
            | ExprKind::Call { arguments: parts, .. } => parts.$iter().collect(),
            ExprKind::Conditional(parts) => parts.$iter().collect(),
            ExprKind::Object(members) => members.$iter().flat_map(|(key, value)| [key, value]).collect(),
            ExprKind::For(each) => {
                let ForExpr { collection, key, value, condition, .. } = &$($mutable)? **each;
                [collection].into_iter().chain(key).chain([value]).chain(condition).collect()
            }
        }
    };
}

impl Expr {
    pub fn as_literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// The expressions directly inside this one, in the order in which they are written.
    pub fn parts(&self) -> Vec<&Expr> {
        parts!(&self.kind, iter, keys)
    }

    /// Itself and everything inside it, at any depth.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.parts())))
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Expr> {
        parts!(&mut self.kind, iter_mut, keys_mut, mut)
    }

    /// Visits this expression and all inside it.
    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit(self);
        self.parts_mut().into_iter().for_each(|part| part.walk_mut(visit));
    }

    /// Everything that the expression mentions, without evaluating it. A splat or computed index ends a reference.
    pub fn references(&self) -> Vec<Reference> {
        let mut found = Vec::new();
        self.collect_references(&mut found);
        found
    }

    fn collect_references(&self, found: &mut Vec<Reference>) {
        match &self.kind {
            ExprKind::Named(target) => found.push(Reference { target: target.clone(), path: Path::default() }),
            ExprKind::Access(base, accesses) if let ExprKind::Named(target) = &base.kind => {
                let path = accesses.iter().map_while(Access::literal_step).collect();
                found.push(Reference { target: target.clone(), path });
                accesses.iter().flat_map(Access::keys).for_each(|key| key.collect_references(found));
            }
            ExprKind::Mentions(references) => found.extend_from_slice(references),
            _ => self.parts().into_iter().for_each(|part| part.collect_references(found)),
        }
    }
}

impl Access {
    pub fn literal_step(&self) -> Option<Step> {
        match self {
            Access::Attribute(name) => Some(Step::Key(name.clone())),
            Access::Index(key) => match key.as_literal()? {
                Value::String(name) => Some(Step::Key(name.clone())),
                Value::Number(digits) => digits.parse().ok().map(Step::Index),
                _ => None,
            },
            Access::Splat(_) => None,
        }
    }

    fn keys(&self) -> Vec<&Expr> {
        match self {
            Access::Attribute(_) => Vec::new(),
            Access::Index(key) => vec![key],
            Access::Splat(each) => each.iter().flat_map(Access::keys).collect(),
        }
    }

    fn keys_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Access::Attribute(_) => Vec::new(),
            Access::Index(key) => vec![key],
            Access::Splat(each) => each.iter_mut().flat_map(Access::keys_mut).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_splits_after_its_target() {
        let parsed = |text| Reference::parse(text).map(|found| (found.target, found.path.0));
        let steps = vec![Step::Key("a.b".into()), Step::Key("id".into())];
        assert_eq!(parsed(r#"data.x.y["a.b"].id"#), Some((Target::Resource("data.x.y".into()), steps)));
        assert_eq!(parsed("var.zones[1]"), Some((Target::Variable("zones".into()), vec![Step::Index(1)])));
        assert_eq!(parsed("a..b"), None);
    }
}
