//! A file's blocks and attributes, before their Terraform meaning is read.

use whyplan_model::{Argument, Expr, Span, Str, Value};

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<(Str, Argument)>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Str,
    pub labels: Vec<Str>,
    pub body: Body,
    pub span: Span,
}

impl Body {
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attributes.iter().find(|(each, _)| each == name).map(|(_, argument)| &argument.expr)
    }

    pub fn take(&mut self, name: &str) -> Option<Argument> {
        let position = self.attributes.iter().position(|(each, _)| each == name)?;
        Some(self.attributes.remove(position).1)
    }

    pub fn take_blocks(&mut self, kinds: &[&str]) -> Vec<Block> {
        self.blocks.extract_if(.., |block| kinds.contains(&block.kind.as_str())).collect()
    }

    /// Whether an attribute is `true`, or `"true"` as 0.11 wrote it.
    pub fn is_true(&self, name: &str) -> bool {
        matches!(self.get(name), Some(Expr::Literal(value)) if [Value::Bool(true), "true".into()].contains(value))
    }

    /// Turns `tags { }` into `tags = { }`, for the places where only 0.11 allowed a block.
    pub fn blocks_to_attributes(&mut self) {
        for Block { kind, mut body, span, .. } in std::mem::take(&mut self.blocks) {
            body.blocks_to_attributes();
            let members =
                body.attributes.into_iter().map(|(name, member)| (Expr::Literal(Value::String(name)), member.expr));
            self.attributes.push((kind, Argument { expr: Expr::Object(members.collect()), span: Some(span) }));
        }
    }
}

/// Whether the names in an attribute are keywords or attribute names, and so refer to nothing.
pub fn holds_keywords(block: &str, attribute: &str) -> bool {
    matches!((block, attribute), ("lifecycle", "ignore_changes") | ("dynamic", "iterator") | ("variable", "type"))
}

/// The value of an expression that is made of literals alone.
pub fn constant(expr: &Expr) -> Option<Value> {
    match expr {
        Expr::Literal(value) => Some(value.clone()),
        Expr::Tuple(items) => items.iter().map(constant).collect::<Option<_>>().map(Value::List),
        Expr::Object(members) => {
            let member = |(key, value): &(Expr, Expr)| Some((text(key)?.into(), constant(value)?));
            members.iter().map(member).collect::<Option<_>>().map(Value::Map)
        }
        _ => None,
    }
}

/// The text of a literal string or number, secret or not.
pub fn text(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Literal(value) => value.exposed().as_str(),
        _ => None,
    }
}

/// The name that a dynamic block binds in its `content`; none for any other block.
pub fn iterator(kind: &str, labels: &[Str], body: &Body) -> Option<Str> {
    match (kind, body.get("iterator")) {
        ("dynamic", Some(Expr::Bound(name) | Expr::Literal(Value::String(name)))) => Some(name.clone()),
        ("dynamic", _) => labels.first().cloned(),
        _ => None,
    }
}
