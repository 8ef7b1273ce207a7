//! Reads Terraform's configuration language into the model.

mod conceal;
mod expr;
mod json;
mod literals;
mod module;
#[cfg(test)]
mod mutation_tests;
mod native;
mod repair;
mod resource;
mod template;
#[cfg(test)]
mod tests;
mod tree;

use whyplan_model::{DocumentId, Module};

pub(crate) use conceal::sensitive_argument as conceal;
pub(crate) use literals::Literals;
pub(crate) use module::{BLOCK_KINDS, add_blocks};
pub(crate) use tree::{Block, Body, constant};

use crate::Intake;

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

/// Adds the blocks of a file, or of a part of one, to `module`, at the module's fidelity. On an error nothing is added.
///
/// `text` stands at `offset` in the document, where the spans point. A name that means nothing in
/// Terraform, such as a lone `_`, reads as [`whyplan_model::Expr::Elided`].
pub fn read_file(
    document: DocumentId,
    offset: usize,
    text: &str,
    module: &mut Module,
    intake: &mut Intake,
) -> Result<(), SyntaxError> {
    let mut body = native::parse(document, offset, text, &mut intake.literals)?;
    conceal::file(&mut body, intake);
    add_blocks(body.blocks, module);
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Native,
    /// `.tf.json`
    Json,
    /// `.tfvars.json`
    JsonValues,
}

/// Reads a file as far as its blocks and attributes, and conceals the secrets in it.
pub(crate) fn parse(
    document: DocumentId,
    text: &str,
    syntax: Syntax,
    intake: &mut Intake,
) -> Result<Body, SyntaxError> {
    let mut body = match syntax {
        Syntax::Native => native::parse(document, 0, text, &mut intake.literals)?,
        Syntax::Json => json::parse_configuration(document, text, &mut intake.literals)?,
        Syntax::JsonValues => json::parse_values(document, text, &mut intake.literals)?,
    };
    conceal::file(&mut body, intake);
    Ok(body)
}

/// The syntax in which `text` is a configuration and nothing else, if there is one.
pub(crate) fn configuration_syntax(text: &str) -> Option<Syntax> {
    if text.trim_start().starts_with('{') {
        json::is_configuration(text).then_some(Syntax::Json)
    } else {
        native::is_configuration(text).then_some(Syntax::Native)
    }
}
