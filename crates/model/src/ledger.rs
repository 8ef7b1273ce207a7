//! What became of each file, member, unit and plan of the input, so that nothing is dropped without a count.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Prose, code, prose};

/// In the order in which things were met. The gate, the all-clear and the page's list of files all read from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub entries: Vec<LedgerEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub name: String,
    pub outcome: Outcome,
    /// What it is, or why it was not read, in sentences that go on from its name: `is empty.`
    pub note: Prose,
}

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    /// It may hold changes that no plan of the bundle shows.
    Unread,
    /// Sources or a state that could not be used. Explanations may be the poorer for it, but no change is missing.
    Unused,
    /// It shows the changes of a plan in another file, and is taken for a second form of that plan.
    Joined,
    Read,
    /// Nothing of Terraform's.
    Irrelevant,
}

impl Ledger {
    pub fn add(&mut self, name: impl Into<String>, outcome: Outcome, note: impl Into<Prose>) {
        self.entries.push(LedgerEntry { name: name.into(), outcome, note: note.into() });
    }

    /// For the last file that was read under this name, and then turned out otherwise.
    pub fn amend(&mut self, name: &str, outcome: Outcome, note: impl Into<Prose>) {
        let is_read = |entry: &&mut LedgerEntry| entry.outcome == Outcome::Read && entry.name == name;
        match self.entries.iter_mut().rev().find(is_read) {
            Some(entry) => (entry.outcome, entry.note) = (outcome, note.into()),
            None => self.add(name, outcome, note),
        }
    }

    /// [`Ledger::amend`], for all the files of these names.
    pub fn amend_all(&mut self, names: &[String], outcome: Outcome, note: Prose) {
        let names: BTreeSet<&String> = names.iter().collect();
        for entry in self.entries.iter_mut().filter(|it| it.outcome == Outcome::Read && names.contains(&it.name)) {
            (entry.outcome, entry.note) = (outcome, note.clone());
        }
    }

    /// While there is any, the absence of a change proves nothing.
    pub fn unread(&self) -> impl Iterator<Item = &LedgerEntry> {
        self.entries.iter().filter(|entry| entry.outcome == Outcome::Unread)
    }
}

impl LedgerEntry {
    pub fn sentence(&self) -> Prose {
        prose![code(&self.name), " ", self.note.clone()]
    }
}
