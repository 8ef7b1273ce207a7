//! Reads HCL, and conceals the secrets in it.

mod conceal;
#[cfg(test)]
mod mutation_tests;
#[cfg(test)]
mod tests;

pub(crate) use conceal::literals as conceal_literals;
pub use conceal::{file as conceal_by_name, sensitive_argument as conceal};
pub use whyplan_hcl::{Block, Body, Syntax, SyntaxError, add_blocks, configuration_syntax};
use whyplan_model::{DocumentId, Module};

use crate::Intake;

/// Adds the blocks of a file, or of a part of one, to `module`, at the module's fidelity. On an error nothing is added.
///
/// `text` stands at `offset` in the document, where the spans point.
pub fn read_file(
    document: DocumentId,
    offset: usize,
    text: &str,
    module: &mut Module,
    intake: &mut Intake,
) -> Result<(), SyntaxError> {
    let mut body = whyplan_hcl::parse(document, offset, text, Syntax::Native, &mut intake.literals)?;
    conceal::file(&mut body, intake);
    add_blocks(body.blocks, module);
    Ok(())
}

/// Reads a file as far as its blocks and attributes.
pub fn parse(document: DocumentId, text: &str, syntax: Syntax, intake: &mut Intake) -> Result<Body, SyntaxError> {
    let mut body = whyplan_hcl::parse(document, 0, text, syntax, &mut intake.literals)?;
    conceal::file(&mut body, intake);
    Ok(body)
}
