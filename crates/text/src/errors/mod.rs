//! Errors from planning and applying.

mod layout;
mod location;
mod meaning;
mod mismatch;
mod refusals;

use whyplan_model::{Address, DiagnosticKind, Outage, Site};

pub use layout::{read, read_clipped, read_listed, starts_list};
pub use location::{Location, block_name, starts_location};
pub use mismatch::Mismatch;

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: DiagnosticKind,
    pub summary: String,
    pub detail: String,
    pub addresses: Vec<Address>,
    pub site: Option<Site>,
    /// The addresses come from a line of source, so they lack module and key.
    pub is_local: bool,
    /// It names the destroy of its instance.
    pub is_destroy: bool,
    /// It is from `TF_LOG`, which repeats the first words of an error for each node that fails with it.
    pub is_logged: bool,
    /// It stands in the box that Terraform draws, in its list of errors, or over the place that it prints.
    pub is_framed: bool,
}

impl Failure {
    pub fn new(summary: String, detail: String, location: Location) -> Failure {
        let (kind, mut addresses) = meaning::interpret(&summary, &detail, &location);
        let Location { address, site, .. } = location;
        // 0.11 repeats the address in the message, without its module.
        if address.as_ref().is_some_and(|whole| addresses.iter().all(|named| named.as_str() == whole.relative())) {
            addresses = Vec::from_iter(address);
        }
        let block = site.as_ref().filter(|_| addresses.is_empty()).and_then(location::resource_at);
        let is_local = block.is_some();
        addresses.extend(block);
        // 0.12 gives this place to a provider that has no block.
        let (is_framed, site) = (site.is_some(), site.filter(|site| site.file != "<empty>"));
        Failure { kind, summary, detail, addresses, site, is_local, is_destroy: false, is_logged: false, is_framed }
    }

    /// Whether Terraform raises it while planning, and not while applying.
    pub fn stops_planning(&self) -> bool {
        matches!(
            self.kind,
            DiagnosticKind::Cycle
                | DiagnosticKind::PreventDestroy
                | DiagnosticKind::UnknownExpansion { .. }
                | DiagnosticKind::ProviderRemoved { .. }
        )
    }

    /// The libraries of the clouds word their errors so, and Terraform passes them on.
    fn is_of_provider(&self) -> bool {
        ["https response error", "googleapi: Error", "unexpected status ", " https://api.", "StatusCode="]
            .iter()
            .any(|it| self.summary.contains(it))
    }

    /// Whether it is surely from a run of Terraform, and tells something with nothing beside it.
    pub fn stands_alone(&self) -> bool {
        let is_telling = match self.kind {
            DiagnosticKind::NoConnection(outage) => outage <= Outage::NoSettings,
            DiagnosticKind::Cycle => self.summary.contains('.') || self.detail.contains('.'),
            DiagnosticKind::Other | DiagnosticKind::AlreadyExists | DiagnosticKind::InUse => false,
            _ => true,
        };
        is_telling
            || self.is_of_provider()
            || self.is_framed
            || self.summary.starts_with("Failed to query available provider")
            || !self.addresses.is_empty()
    }
}
