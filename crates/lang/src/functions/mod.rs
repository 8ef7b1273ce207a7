//! Terraform's and OpenTofu's functions.

use whyplan_model::{DocumentId, Str};

use crate::{Fault, Program, Type, Val};

/// What a function may ask of the evaluation that calls it.
pub trait Host {
    fn program(&self) -> &Program<'_>;

    /// Call it before doing the work.
    fn spend(&mut self, steps: usize) -> Result<(), Fault>;

    fn render_file(&mut self, document: DocumentId, variables: Vec<(Str, Val)>) -> Result<Val, Fault>;

    fn render_text(&mut self, text: &str, variables: Vec<(Str, Val)>) -> Result<Val, Fault>;
}

/// A provider's function is unknown, and made from its arguments.
pub(crate) fn call(_name: &str, arguments: &[Val], host: &mut dyn Host) -> Result<Val, Fault> {
    host.spend(arguments.len())?;
    Ok(Val::unknown(Type::Any).made_from(arguments))
}
