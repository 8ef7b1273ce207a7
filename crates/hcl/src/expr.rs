//! From hcl-edit's expressions to the model's.
//!
//! The parser allows 64 levels of nesting and 128 chained operators, which bounds the recursion here and in
//! everything that walks an [`Expr`].

use std::ops::Range;

use hcl_edit::expr::{self as syntax, BinaryOperator, Expression, ObjectKey, TraversalOperator, UnaryOperator};
use hcl_edit::{Decorated, Formatted, Number, Span as _};
use whyplan_model::{Access, DocumentId, Expr, ExprKind, ForExpr, Operator, Span, Str, Target, Value};

use super::Literals;
use super::template::{Quoting, unescape};

/// Each full splat nests what follows it, and the parser does not count that.
const DEEPEST_SPLAT: usize = 16;

type Operators<'a> = &'a [Decorated<TraversalOperator>];

pub struct Reader<'a> {
    document: DocumentId,
    pub text: &'a str,
    literals: &'a mut Literals,
    bound: Vec<Str>,
    splats: usize,
    /// Reads every name as [`ExprKind::Bound`].
    pub keywords: bool,
    /// The place of all that is read, when `text` is not the document but one decoded string of it.
    place: Option<Range<usize>>,
    /// Where `text` starts in the document.
    pub offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(document: DocumentId, text: &'a str, literals: &'a mut Literals) -> Reader<'a> {
        Reader { document, text, literals, bound: Vec::new(), splats: 0, keywords: false, place: None, offset: 0 }
    }

    /// A reader with the same bindings for `decoded`, which the document spells at `place`.
    pub fn for_string<'b>(&'b mut self, decoded: &'b str, place: Range<usize>) -> Reader<'b> {
        let (bound, keywords) = (self.bound.clone(), self.keywords);
        Reader { bound, keywords, place: Some(place), ..Reader::new(self.document, decoded, self.literals) }
    }

    pub fn span(&self, range: Option<Range<usize>>) -> Span {
        let Range { start, end } = self.place.clone().or(range).unwrap_or_default();
        Span { document: self.document, start: self.offset + start, end: self.offset + end }
    }

    pub fn binding<T>(&mut self, names: impl IntoIterator<Item = Str>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bound.len();
        self.bound.extend(names);
        let result = read(self);
        self.bound.truncate(outer);
        result
    }

    /// Inside a decoded string no range is the document's.
    pub fn spanned(&self, kind: ExprKind, range: Option<Range<usize>>) -> Expr {
        Expr { kind, span: range.filter(|_| self.place.is_none()).map(|range| self.span(Some(range))) }
    }

    /// Remembers where the literal is written, since it may turn out to be a secret.
    pub fn literal(&mut self, value: Value, range: Option<Range<usize>>) -> ExprKind {
        if let Some(text) = value.as_str() {
            self.literals.add(self.span(range), text);
        }
        ExprKind::Literal(value)
    }

    pub fn expr(&mut self, parsed: &Expression) -> Expr {
        let kind = match parsed {
            Expression::Null(_) => ExprKind::Literal(Value::Null),
            Expression::Bool(truth) => ExprKind::Literal(Value::Bool(*truth.value())),
            Expression::Number(number) => self.literal(Value::Number(decimal(number)), parsed.span()),
            Expression::String(text) => {
                self.literal(text.as_str().into(), parsed.span().map(|quoted| quoted.start + 1..quoted.end - 1))
            }
            Expression::Array(items) if self.source(parsed.span()).starts_with('{') => self.wide_object(items),
            Expression::Array(items) => ExprKind::Tuple(items.iter().map(|item| self.expr(item)).collect()),
            Expression::Object(members) => {
                ExprKind::Object(members.iter().map(|(key, value)| (self.key(key), self.expr(value.expr()))).collect())
            }
            Expression::StringTemplate(template) => return self.template(template, Quoting::Quotes, parsed.span()),
            Expression::HeredocTemplate(heredoc) => {
                let is_indented = self.source(parsed.span()).starts_with("<<-");
                let quoting = if is_indented { Quoting::IndentedHeredoc } else { Quoting::Heredoc };
                return self.template(&heredoc.template, quoting, parsed.span());
            }
            Expression::Parenthesis(inner) => return self.expr(inner.inner()),
            Expression::Variable(_) => self.traversal(parsed, &[]),
            Expression::Traversal(traversal) => self.traversal(&traversal.expr, &traversal.operators),
            Expression::Conditional(choice) => self.conditional(choice),
            Expression::FuncCall(call) => self.call(call),
            Expression::UnaryOp(operation) => {
                let is_not = *operation.operator.value() == UnaryOperator::Not;
                self.operation(if is_not { Operator::Not } else { Operator::Negate }, &[&operation.expr])
            }
            Expression::BinaryOp(operation) => {
                self.operation(operator(*operation.operator.value()), &[&operation.lhs_expr, &operation.rhs_expr])
            }
            Expression::ForExpr(each) => self.for_expr(each),
        };
        self.spanned(kind, parsed.span())
    }

    pub fn source(&self, range: Option<Range<usize>>) -> &'a str {
        range.and_then(|range| self.text.get(range)).unwrap_or_default()
    }

    /// Pairs the keys and values that [`super::wide`] made a tuple of.
    fn wide_object(&mut self, items: &syntax::Array) -> ExprKind {
        let (mut members, mut items) = (Vec::new(), items.iter());
        while let Some((key, value)) = items.next().zip(items.next()) {
            let key = match key {
                Expression::Variable(name) => self.spanned(ExprKind::Literal(name.as_str().into()), key.span()),
                _ => self.key(&ObjectKey::Expression(key.clone())),
            };
            members.push((key, self.expr(value)));
        }
        ExprKind::Object(members)
    }

    fn key(&mut self, key: &ObjectKey) -> Expr {
        let kind = match key {
            // A repair may have changed what the parser saw of a key.
            ObjectKey::Ident(name) => ExprKind::Literal(self.source(name.span()).into()),
            ObjectKey::Expression(Expression::String(name)) => {
                let inside = name.span().map(|quoted| quoted.start + 1..quoted.end - 1);
                self.literal(unescape(self.source(inside.clone()), Quoting::Quotes).as_str().into(), inside)
            }
            ObjectKey::Expression(Expression::Null(_)) => ExprKind::Literal("null".into()),
            ObjectKey::Expression(Expression::Bool(truth)) => {
                ExprKind::Literal(truth.value().to_string().as_str().into())
            }
            ObjectKey::Expression(key) => return self.expr(key),
        };
        self.spanned(kind, key.span())
    }

    fn operation(&mut self, operator: Operator, operands: &[&Expression]) -> ExprKind {
        ExprKind::Operation(operator, operands.iter().map(|operand| self.expr(operand)).collect())
    }

    fn conditional(&mut self, choice: &syntax::Conditional) -> ExprKind {
        ExprKind::Conditional(Box::new(
            [&choice.cond_expr, &choice.true_expr, &choice.false_expr].map(|part| self.expr(part)),
        ))
    }

    fn call(&mut self, call: &syntax::FuncCall) -> ExprKind {
        // `core::upper` is `upper`.
        let namespace = call.name.namespace.iter().skip_while(|part| part.as_str() == "core");
        let name: Str = namespace.flat_map(|part| [part.as_str(), "::"]).chain([call.name.name.as_str()]).collect();
        let (takes_type, keywords) = (name == "convert", self.keywords);
        let read = |(position, argument)| {
            self.keywords = keywords || takes_type && position == 1;
            self.expr(argument)
        };
        let arguments = call.args.iter().enumerate().map(read).collect();
        self.keywords = keywords;
        ExprKind::Call { name, arguments, spread: call.args.expand_final() }
    }

    fn for_expr(&mut self, each: &syntax::ForExpr) -> ExprKind {
        let key_name = each.intro.key_var.as_ref().map(|name| Str::from(name.as_str()));
        let value_name = Str::from(each.intro.value_var.as_str());
        let collection = self.expr(&each.intro.collection_expr);
        self.binding(key_name.clone().into_iter().chain([value_name.clone()]), |reader| {
            ExprKind::For(Box::new(ForExpr {
                key_name,
                value_name,
                collection,
                key: each.key_expr.as_ref().map(|key| reader.expr(key)),
                value: reader.expr(&each.value_expr),
                grouped: each.grouping,
                condition: each.cond.as_ref().map(|condition| reader.expr(&condition.expr)),
            }))
        })
    }

    fn traversal(&mut self, base: &Expression, operators: Operators) -> ExprKind {
        let (base, taken) = match base {
            Expression::Variable(name) => {
                let (kind, taken) = self.name(name, operators);
                let last = operators[..taken].last().and_then(|operator| operator.span());
                let range = base.span().map(|first| first.start..last.map_or(first.end, |last| last.end));
                (self.spanned(kind, range), taken)
            }
            // hcl-edit reads `1.e2` as an attribute of 1.
            Expression::Number(whole)
                if let [only] = operators
                    && let TraversalOperator::GetAttr(exponent) = only.value()
                    && let Ok(number) = format!("{}{}", decimal(whole), exponent.as_str()).parse::<f64>()
                    && number.is_finite() =>
            {
                let range = base.span().zip(only.span()).map(|(first, last)| first.start..last.end);
                return self.literal(Value::Number(number.to_string().into()), range);
            }
            _ => (self.expr(base), 0),
        };
        match self.accesses(operators.get(taken..).unwrap_or_default()) {
            Some(accesses) if accesses.is_empty() => base.kind,
            Some(accesses) => ExprKind::Access(Box::new(base), accesses),
            None => ExprKind::Elided,
        }
    }

    /// What a dotted name starts with, and how many of the operators that takes.
    fn name(&self, root: &str, operators: Operators) -> (ExprKind, usize) {
        if self.keywords || self.bound.iter().any(|bound| bound == root) {
            return (ExprKind::Bound(root.into()), 0);
        }
        let rest = operators.iter().take(2).map_while(|operator| match operator.value() {
            TraversalOperator::GetAttr(name) => Some(name.as_str()),
            TraversalOperator::Index(key) => key.as_str(),
            _ => None,
        });
        let names: Vec<&str> = [root].into_iter().chain(rest).collect();
        Target::from_names(&names).map_or((ExprKind::Elided, 0), |(target, taken)| (ExprKind::Named(target), taken - 1))
    }

    /// `[*]` takes all that follows it; `.*` takes only the dotted names and indexes.
    fn accesses(&mut self, mut operators: Operators) -> Option<Vec<Access>> {
        let mut accesses = Vec::new();
        while let Some((operator, rest)) = operators.split_first() {
            operators = rest;
            accesses.push(match operator.value() {
                TraversalOperator::GetAttr(name) => Access::Attribute(name.as_str().into()),
                TraversalOperator::Index(key) => Access::Index(self.expr(key)),
                TraversalOperator::LegacyIndex(index) => {
                    Access::Index(ExprKind::Literal(Value::Number(index.value().to_string().into())).into())
                }
                TraversalOperator::FullSplat(_) => self.splat(std::mem::take(&mut operators))?,
                TraversalOperator::AttrSplat(_) => {
                    let (dotted, after) = rest.split_at(rest.iter().take_while(|next| is_dotted(next)).count());
                    operators = after;
                    self.splat(dotted)?
                }
            });
        }
        Some(accesses)
    }

    fn splat(&mut self, each: Operators) -> Option<Access> {
        self.splats += 1;
        let accesses = if self.splats > DEEPEST_SPLAT { None } else { self.accesses(each) };
        self.splats -= 1;
        accesses.map(Access::Splat)
    }
}

fn is_dotted(operator: &TraversalOperator) -> bool {
    matches!(operator, TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
}

/// Spelt as plan JSON would: no exponent and no trailing zero, and every digit of a long integer.
fn decimal(number: &Formatted<Number>) -> Str {
    let is_integer = |written: &&str| !written.starts_with('0') && written.bytes().all(|each| each.is_ascii_digit());
    match (number.as_repr().map(|written| &**written).filter(is_integer), number.as_i64()) {
        (Some(written), _) => written.into(),
        (None, Some(integer)) if !number.is_f64() => integer.to_string().into(),
        _ => number.as_f64().unwrap_or_default().to_string().into(),
    }
}

fn operator(operator: BinaryOperator) -> Operator {
    match operator {
        BinaryOperator::Eq => Operator::Equal,
        BinaryOperator::NotEq => Operator::NotEqual,
        BinaryOperator::LessEq => Operator::LessOrEqual,
        BinaryOperator::GreaterEq => Operator::GreaterOrEqual,
        BinaryOperator::Less => Operator::Less,
        BinaryOperator::Greater => Operator::Greater,
        BinaryOperator::Plus => Operator::Add,
        BinaryOperator::Minus => Operator::Subtract,
        BinaryOperator::Mul => Operator::Multiply,
        BinaryOperator::Div => Operator::Divide,
        BinaryOperator::Mod => Operator::Modulo,
        BinaryOperator::And => Operator::And,
        BinaryOperator::Or => Operator::Or,
    }
}
