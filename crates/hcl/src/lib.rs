//! Reads HCL's two syntaxes into the model. It evaluates nothing, and knows nothing of secrets.

mod expr;
mod json;
mod literals;
mod module;
mod native;
mod repair;
mod resource;
mod template;
mod tree;
mod wide;

use whyplan_model::{DocumentId, Expr};

use crate::expr::Reader;
pub use crate::literals::Literals;
pub use crate::module::{BLOCK_KINDS, add_blocks};
use crate::template::Quoting;
pub use crate::tree::{Block, Body, text};

/// Why a file does not parse. It quotes nothing of the file, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

impl SyntaxError {
    fn at(text: &str, offset: usize, message: impl Into<String>) -> SyntaxError {
        let line = text.bytes().take(offset).filter(|&each| each == b'\n').count() + 1;
        SyntaxError { line, message: message.into() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Native,
    /// `.tf.json`
    Json,
    /// `.tfvars.json`
    JsonValues,
}

/// Reads a file as far as its blocks and attributes. In the native syntax, `text` stands at `offset` in the document.
///
/// A name that means nothing in Terraform, such as a lone `_`, reads as [`whyplan_model::ExprKind::Elided`].
pub fn parse(
    document: DocumentId,
    offset: usize,
    text: &str,
    syntax: Syntax,
    literals: &mut Literals,
) -> Result<Body, SyntaxError> {
    match syntax {
        Syntax::Native => native::parse(document, offset, text, literals),
        Syntax::Json => json::parse_configuration(document, text, literals),
        Syntax::JsonValues => json::parse_values(document, text, literals),
    }
}

/// Reads an expression that stands in no document.
pub fn parse_expression(text: &str) -> Result<Expr, SyntaxError> {
    // In parentheses it may span lines, as in `terraform console`; a heredoc needs the last line end.
    let text = format!("x = ({text}\n)\n");
    let mut body = native::parse(DocumentId(0), 0, &text, &mut Literals::default())?;
    let mut expr = match body.take("x") {
        Some(argument) if body.attributes.is_empty() && body.blocks.is_empty() => argument.expr,
        _ => return Err(SyntaxError { line: 1, message: "expected one expression".into() }),
    };
    expr.walk_mut(&mut |part| part.span = None);
    Ok(expr)
}

/// Reads the text of `templatefile` or `templatestring`, in which every name is [`whyplan_model::ExprKind::Bound`].
pub fn parse_template(document: Option<DocumentId>, text: &str) -> Result<Expr, SyntaxError> {
    let parsed = hcl_edit::parser::parse_template(text)
        .map_err(|error| SyntaxError { line: error.location().line(), message: error.message().into() })?;
    let mut literals = Literals::default();
    let mut reader = Reader::new(document.unwrap_or(DocumentId(0)), text, &mut literals);
    reader.keywords = true;
    let mut expr = reader.template(&parsed, Quoting::Heredoc, Some(0..text.len()));
    if document.is_none() {
        expr.walk_mut(&mut |part| part.span = None);
    }
    Ok(expr)
}

/// The syntax in which `text` is a configuration and nothing else, if there is one.
pub fn configuration_syntax(text: &str) -> Option<Syntax> {
    if text.trim_start().starts_with('{') {
        json::is_configuration(text).then_some(Syntax::Json)
    } else {
        native::is_configuration(text).then_some(Syntax::Native)
    }
}
