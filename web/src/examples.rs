//! The plans that the page carries.

use js_sys::Uint8Array;
use web_sys::File;
use whyplan_protocol::Action;

use crate::browser::files::named;

pub struct Example {
    files: &'static [(&'static str, &'static [u8])],
    pub title: &'static str,
    pub story: &'static str,
    pub chain: [Action; 3],
}

/// The first is of everyday size, so the worker warms up on it.
pub static EXAMPLES: [Example; 5] = [
    Example {
        files: &[
            ("bookshop.tfplan", include_bytes!("../examples/bookshop/bookshop.tfplan")),
            ("terraform.tfvars", include_bytes!("../examples/bookshop/terraform.tfvars")),
            ("change.diff", include_bytes!("../examples/bookshop/change.diff")),
        ],
        title: "The bookshop",
        story: "A pull request of three lines changes 46 resources in five modules, and loses a disk.",
        chain: [Action::Replace, Action::Update, Action::Replace],
    },
    Example {
        files: &[
            ("network/tfplan", include_bytes!("../examples/units/network/tfplan")),
            ("database/tfplan", include_bytes!("../examples/units/database/tfplan")),
            ("app/tfplan", include_bytes!("../examples/units/app/tfplan")),
        ],
        title: "Three root modules",
        story: "The database has no changes today, but its disk is replaced once the network is applied.",
        chain: [Action::Replace, Action::Replace, Action::Update],
    },
    Example {
        files: &[("deferred-key-vault.tfplan", include_bytes!("../examples/deferred-key-vault.tfplan"))],
        title: "The deferred key vault",
        story: "One tag changes on a vault, and all its secrets are replaced.",
        chain: [Action::Update, Action::Read, Action::Replace],
    },
    Example {
        files: &[("subnet-cascade.tfplan", include_bytes!("../examples/subnet-cascade.tfplan"))],
        title: "The subnet cascade",
        story: "A new address range replaces a subnet, and then what stands in it.",
        chain: [Action::Replace, Action::Replace, Action::Update],
    },
    Example {
        files: &[("automation-certificate.tfplan", include_bytes!("../examples/automation-certificate.tfplan"))],
        title: "The automation certificate",
        story: "A certificate is replaced, though nobody touched it.",
        chain: [Action::Update, Action::Read, Action::Replace],
    },
];

impl Example {
    pub fn files(&self) -> Vec<File> {
        self.files.iter().flat_map(|&(name, bytes)| named(name, &Uint8Array::from(bytes))).collect()
    }
}
