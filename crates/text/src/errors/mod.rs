//! Errors from planning and applying.

mod layout;
mod meaning;

use whyplan_model::{Address, DiagnosticKind};

pub use layout::read;

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: DiagnosticKind,
    pub summary: String,
    pub detail: String,
    pub addresses: Vec<Address>,
    /// The addresses come from a line of source, so they lack module and key.
    pub is_local: bool,
}

impl Failure {
    /// `address` is the one that Terraform gives apart from its words.
    pub fn new(summary: String, detail: String, address: Option<Address>) -> Failure {
        let (kind, named) = meaning::interpret(&summary, &detail);
        let addresses = if named.is_empty() { address.into_iter().collect() } else { named };
        Failure { kind, summary, detail, addresses, is_local: false }
    }

    /// Whether Terraform raises it while planning, and not while applying.
    pub fn stops_planning(&self) -> bool {
        matches!(self.kind, DiagnosticKind::Cycle | DiagnosticKind::PreventDestroy)
    }
}
