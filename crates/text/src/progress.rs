//! The lines that Terraform prints as it refreshes and applies: `a.b: Creating...`.

use whyplan_model::{Action, Address, Str};

use super::address::{is_typical, take_address, take_deposed};

/// Each phrase, what is being done, and whether that is over.
const PHRASES: [(&str, Action, bool); 17] = [
    ("Refreshing", Action::Read, false),
    ("Reading...", Action::Read, false),
    ("Still reading", Action::Read, false),
    ("Read complete", Action::Read, true),
    ("Refresh complete", Action::Read, true),
    ("Preparing import", Action::Read, false),
    ("Creating...", Action::Create, false),
    ("Still creating", Action::Create, false),
    ("Provisioning with", Action::Create, false),
    ("Creation complete", Action::Create, true),
    ("Modifying...", Action::Update, false),
    ("Still modifying", Action::Update, false),
    ("Modifications complete", Action::Update, true),
    ("Destroying...", Action::Delete, false),
    ("Still destroying", Action::Delete, false),
    ("Destruction complete", Action::Delete, true),
    ("Importing...", Action::Read, false),
];

#[derive(Clone, Debug)]
pub struct Progress {
    pub address: Address,
    /// A refresh is a `Read`.
    pub action: Action,
    pub done: bool,
    pub id: Option<Str>,
    /// 0.11 leaves the module out of the lines of a refresh, and cuts ids short.
    pub is_legacy: bool,
}

impl Progress {
    /// Reads a trimmed line.
    pub fn parse(text: &str) -> Option<Progress> {
        let (address, rest) = take_address(text).filter(|(address, _)| is_typical(address))?;
        let rest = take_deposed(rest).1.strip_prefix(": ")?.trim_start();
        let &(_, action, done) = PHRASES.iter().find(|(phrase, ..)| rest.starts_with(phrase))?;
        let id =
            rest.split_once("[id=").and_then(|(_, id)| id.strip_suffix(']')).filter(|id| !id.ends_with(" elapsed"));
        Some(Progress { address, action, done, id: id.map(Str::from), is_legacy: rest.contains("(ID: ") })
    }
}
