//! Where nothing tells what a provider will do. One walk takes the likelier way each time, and others take the extremes.

use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leaning {
    Likely,
    /// What may change does, and replaces if it may.
    Most,
    /// What may change does, but in place.
    InPlace,
    Least,
}

pub struct Doubts {
    leaning: Leaning,
    of_changes: Cell<bool>,
    of_replacements: Cell<bool>,
}

impl Doubts {
    pub fn new(leaning: Leaning) -> Doubts {
        Doubts { leaning, of_changes: false.into(), of_replacements: false.into() }
    }

    /// Whether a value changes, in this walk.
    pub fn changes(&self, is_likely: bool) -> bool {
        self.of_changes.set(true);
        if self.leaning == Leaning::Likely { is_likely } else { self.leaning != Leaning::Least }
    }

    /// Whether a change forces a replacement, in this walk.
    pub fn forces(&self, is_likely: bool) -> bool {
        self.of_replacements.set(true);
        if self.leaning == Leaning::Likely { is_likely } else { self.leaning == Leaning::Most }
    }

    /// The walks that could come out otherwise than this one did.
    pub fn other_leanings(&self) -> Vec<Leaning> {
        match (self.of_changes.get(), self.of_replacements.get()) {
            (false, false) => Vec::new(),
            (false, true) => vec![Leaning::Most, Leaning::Least],
            (true, _) => vec![Leaning::Most, Leaning::InPlace, Leaning::Least],
        }
    }
}
