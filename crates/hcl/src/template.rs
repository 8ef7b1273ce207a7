//! String templates and heredocs.
//!
//! Their text is taken from the source, since hcl-edit leaves `~` markers to its caller, and neither unescapes nor
//! unindents inside a directive.

use std::ops::Range;

use hcl_edit::Span as _;
use hcl_edit::expr::Expression;
use hcl_edit::template::{Directive, Element, ForTemplateExpr, Strip, Template};
use whyplan_model::{Expr, ExprKind, ForExpr, Str, Value};

use super::expr::Reader;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Quotes,
    Heredoc,
    IndentedHeredoc,
}

/// A template in reading order, which is how markers and indentation apply.
enum Token<'a> {
    /// At most one line, and where it is written.
    Text(String, Range<usize>),
    Mark(Mark<'a>, Strip),
}

enum Mark<'a> {
    Interpolation(&'a Expression),
    If(&'a Expression),
    For(&'a ForTemplateExpr),
    /// `else`, `endif` or `endfor`.
    End,
}

type Tokens<'a> = std::iter::Peekable<std::vec::IntoIter<Token<'a>>>;

impl Reader<'_> {
    pub fn template(&mut self, template: &Template, quoting: Quoting, range: Option<Range<usize>>) -> Expr {
        let mut tokens = Vec::new();
        self.flatten(template, quoting, &mut tokens);
        strip_beside_markers(&mut tokens);
        if quoting == Quoting::IndentedHeredoc {
            unindent(&mut tokens);
        }
        let expr = self.parts(&mut tokens.into_iter().peekable());
        self.spanned(expr.kind, range)
    }

    fn flatten<'t>(&self, template: &'t Template, quoting: Quoting, tokens: &mut Vec<Token<'t>>) {
        for element in template {
            match element {
                Element::Literal(text) => {
                    let mut end = text.span().unwrap_or_default().start;
                    tokens.extend(self.source(text.span()).split_inclusive('\n').map(|line| {
                        end += line.len();
                        Token::Text(unescape(line, quoting), end - line.len()..end)
                    }));
                }
                Element::Interpolation(each) => tokens.push(Token::Mark(Mark::Interpolation(&each.expr), each.strip)),
                Element::Directive(directive) => self.flatten_directive(directive, quoting, tokens),
            }
        }
    }

    fn flatten_directive<'t>(&self, directive: &'t Directive, quoting: Quoting, tokens: &mut Vec<Token<'t>>) {
        match directive {
            Directive::If(choice) => {
                tokens.push(Token::Mark(Mark::If(&choice.if_expr.cond_expr), choice.if_expr.strip));
                self.flatten(&choice.if_expr.template, quoting, tokens);
                let closing = choice.endif_expr.strip;
                if let Some(otherwise) = &choice.else_expr {
                    tokens.push(Token::Mark(Mark::End, otherwise.strip));
                    self.flatten(&otherwise.template, quoting, tokens);
                } else {
                    tokens.push(Token::Mark(Mark::End, closing));
                }
                tokens.push(Token::Mark(Mark::End, closing));
            }
            Directive::For(each) => {
                tokens.push(Token::Mark(Mark::For(&each.for_expr), each.for_expr.strip));
                self.flatten(&each.for_expr.template, quoting, tokens);
                tokens.push(Token::Mark(Mark::End, each.endfor_expr.strip));
            }
        }
    }

    /// Reads up to the next [`Mark::End`], and takes that too.
    fn parts(&mut self, tokens: &mut Tokens) -> Expr {
        let mut parts = Vec::new();
        while let Some(token) = tokens.next() {
            match token {
                Token::Text(mut text, mut range) => {
                    while let Some(Token::Text(line, place)) = tokens.next_if(|next| matches!(next, Token::Text(..))) {
                        text += &line;
                        range.end = place.end;
                    }
                    if !text.is_empty() {
                        let kind = self.literal(text.as_str().into(), Some(range.clone()));
                        parts.push(self.spanned(kind, Some(range)));
                    }
                }
                Token::Mark(Mark::Interpolation(inner), _) => parts.push(self.expr(inner)),
                Token::Mark(Mark::If(condition), _) => {
                    let choice = [self.expr(condition), self.text(tokens), self.text(tokens)];
                    parts.push(ExprKind::Conditional(Box::new(choice)).into());
                }
                Token::Mark(Mark::For(each), _) => parts.push(self.repetition(each, tokens)),
                Token::Mark(Mark::End, _) => break,
            }
        }
        if parts.len() > 1 { ExprKind::Template(parts).into() } else { parts.pop().unwrap_or_else(empty) }
    }

    /// The inside of a directive, which is a string even where it is one interpolation.
    fn text(&mut self, tokens: &mut Tokens) -> Expr {
        let inside = self.parts(tokens);
        match inside.kind {
            ExprKind::Literal(Value::String(_)) | ExprKind::Template(_) => inside,
            _ => ExprKind::Template(vec![inside]).into(),
        }
    }

    fn repetition(&mut self, each: &ForTemplateExpr, tokens: &mut Tokens) -> Expr {
        let key_name = each.key_var.as_ref().map(|name| Str::from(name.as_str()));
        let value_name = Str::from(each.value_var.as_str());
        let collection = self.expr(&each.collection_expr);
        let value = self.binding(key_name.iter().chain([&value_name]).cloned(), |reader| reader.text(tokens));
        let pieces = ForExpr { key_name, value_name, collection, key: None, value, grouped: false, condition: None };
        let arguments = vec![empty(), ExprKind::For(Box::new(pieces)).into()];
        ExprKind::Call { name: "join".into(), arguments, spread: false }.into()
    }
}

fn empty() -> Expr {
    ExprKind::Literal("".into()).into()
}

pub fn unescape(written: &str, quoting: Quoting) -> String {
    if quoting == Quoting::Quotes
        && written.contains('\\')
        && let Ok(Expression::String(text)) = hcl_edit::parser::parse_expr(&format!("\"{written}\""))
    {
        return text.into_value();
    }
    written.replace("$${", "${").replace("%%{", "%{")
}

fn strip_beside_markers(tokens: &mut [Token]) {
    for position in 1..tokens.len() {
        match &mut tokens[position - 1..=position] {
            [Token::Text(text, _), Token::Mark(_, strip)] if strip.strip_start() => {
                text.truncate(text.trim_end().len())
            }
            [Token::Mark(_, strip), Token::Text(text, _)] if strip.strip_end() => *text = text.trim_start().to_owned(),
            _ => {}
        }
    }
}

/// Takes the least indentation off every line that is not blank.
fn unindent(tokens: &mut [Token]) {
    let (mut starts, mut at_start) = (Vec::new(), true);
    for token in tokens {
        let Token::Text(text, _) = token else {
            if at_start {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if at_start && !(ends_line && text.trim().is_empty()) {
            starts.push(text);
        }
        at_start = ends_line;
    }
    let indents = starts.iter().map(|text| text.chars().take_while(|each| each.is_whitespace()).count());
    let least = indents.min().unwrap_or_default();
    starts.into_iter().for_each(|text| *text = text.chars().skip(least).collect());
}
