//! A file's blocks and attributes, before their Terraform meaning is read.

use whyplan_model::{Access, Argument, Expr, ExprKind, Span, Str, Value};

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
        self.is(name, true)
    }

    pub fn is(&self, name: &str, truth: bool) -> bool {
        let spellings = [Value::Bool(truth), truth.to_string().as_str().into()];
        self.get(name).and_then(Expr::as_literal).is_some_and(|value| spellings.contains(value))
    }

    /// Turns `tags { }` into `tags = { }`, for the places where only 0.11 allowed a block.
    pub fn blocks_to_attributes(&mut self) {
        for Block { kind, mut body, span, .. } in std::mem::take(&mut self.blocks) {
            body.blocks_to_attributes();
            let members = body
                .attributes
                .into_iter()
                .map(|(name, member)| (ExprKind::Literal(Value::String(name)).into(), member.expr));
            self.attributes.push((kind, Expr { kind: ExprKind::Object(members.collect()), span: Some(span) }.into()));
        }
    }
}

/// Whether the names in an attribute are keywords or attribute names, and so refer to nothing.
pub fn holds_keywords(block: &str, attribute: &str) -> bool {
    matches!(
        (block, attribute),
        ("lifecycle", "ignore_changes")
            | ("dynamic", "iterator")
            | ("variable", "type")
            | ("resource" | "data" | "ephemeral", "provider")
            | ("module", "providers")
    )
}

/// The text of a literal string or number, secret or not.
pub fn text(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Literal(value) => value.exposed().as_str(),
        _ => None,
    }
}

/// A provider's name, such as `aws.east`, in quotes or not.
pub fn dotted_name(expr: &Expr) -> Option<Str> {
    match &expr.kind {
        ExprKind::Bound(name) | ExprKind::Literal(Value::String(name)) => Some(name.clone()),
        ExprKind::Access(base, accesses) => match accesses.first()? {
            Access::Attribute(alias) => Some(format!("{}.{alias}", dotted_name(base)?).into()),
            _ => None,
        },
        _ => None,
    }
}

/// The name that a dynamic block binds in its `content`; none for any other block.
pub fn iterator(kind: &str, labels: &[Str], body: &Body) -> Option<Str> {
    match (kind, body.get("iterator").map(|name| &name.kind)) {
        ("dynamic", Some(ExprKind::Bound(name) | ExprKind::Literal(Value::String(name)))) => Some(name.clone()),
        ("dynamic", _) => labels.first().cloned(),
        _ => None,
    }
}
