//! How much of a large value a diff shows: a little at first, and on request all that a page can hold.

use std::borrow::Cow;
use std::cell::Cell;

use crate::names::shortened;

/// Entries or lines, and characters of one of them.
const MOST_ITEMS: usize = 20_000;
const MOST_CHARACTERS: usize = 1_000_000;

#[derive(Default)]
pub struct Extent {
    pub is_whole: bool,
    was_cut: Cell<bool>,
}

impl Extent {
    pub fn whole() -> Extent {
        Extent { is_whole: true, ..Extent::default() }
    }

    /// The limit that holds, given the one for a brief diff.
    pub fn most(&self, brief: usize) -> usize {
        if self.is_whole { MOST_ITEMS } else { brief }
    }

    pub fn shortened<'t>(&self, text: &'t str, brief: usize) -> Cow<'t, str> {
        let shown = shortened(text, if self.is_whole { MOST_CHARACTERS } else { brief });
        if matches!(shown, Cow::Owned(_)) {
            self.note_cut();
        }
        shown
    }

    pub fn note_cut(&self) {
        self.was_cut.set(true);
    }

    /// Whether the whole diff would show more of what was made since this was last asked.
    pub fn take_cut(&self) -> bool {
        self.was_cut.take() && !self.is_whole
    }
}
