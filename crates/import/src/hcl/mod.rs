//! Reads Terraform's configuration language into the model.

mod conceal;
mod expr;
mod module;
mod native;
mod resource;
mod template;
#[cfg(test)]
mod tests;
mod tree;

use whyplan_model::{DocumentId, Module};

pub(crate) use conceal::Literals;

use crate::Intake;

/// Why a file does not parse. It quotes nothing of the file, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

/// Adds the blocks of one file to `module`, at the module's fidelity. On an error nothing is added.
///
/// Spans are offsets into `text`, which must be as long as the document's own. A name that means nothing in
/// Terraform, such as a lone `_`, reads as [`whyplan_model::Expr::Elided`].
pub fn read_file(
    document: DocumentId,
    text: &str,
    module: &mut Module,
    intake: &mut Intake,
) -> Result<(), SyntaxError> {
    let mut body = native::parse(document, text, &mut intake.literals)?;
    conceal::file(&mut body, intake);
    module::add_blocks(body.blocks, module);
    Ok(())
}
