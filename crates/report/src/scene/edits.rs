//! The cards at which everything starts: one for each edit or event, or for several that are alike.

use whyplan_explain::{Cause, Origin, Proof};
use whyplan_model::{counted, prose};
use whyplan_protocol::{Card, Focus, FoldKey};

use super::fold::{Folder, Holding, key_of, pages, partition};
use crate::Explained;
use crate::names::number;

/// The most cards that a pool of causes unfolds into.
const FAN: usize = 10;

impl Folder<'_> {
    /// Adds at most `most` cards, and those that the user unfolded: like causes are pooled first, then the mildest.
    pub fn add_edits(&mut self, most: usize) {
        let mut has_start = vec![false; self.shown.causes.len()];
        let members = self.shown.changes.iter().chain(&self.shown.quiet);
        members.flat_map(|&id| self.shown.starts(self.it, id)).for_each(|start| has_start[start.cause] = true);
        let causes: Vec<_> = (0..has_start.len()).filter(|&at| has_start[at]).collect();
        let mut band_of = vec![0; has_start.len()];
        for (position, band) in self.it.stories().bands.iter().enumerate() {
            band.causes.iter().for_each(|&cause| band_of[cause] = position);
        }
        let is_outside = |cause: usize| self.it.explanation.causes[cause].outside.is_some();
        let mut pools = partition(&causes, |at| (if causes.len() > most { band_of[at] } else { at }, is_outside(at)));
        if pools.len() > most {
            let rest = pools.split_off(most - 1).concat();
            pools.push(rest);
        }
        pools.into_iter().for_each(|pool| self.add_pool(pool, None));
    }

    fn add_pool(&mut self, causes: Vec<usize>, parent: Option<FoldKey>) {
        let key = key_of(("causes", causes[0], causes.len()));
        if causes.len() > 1 && self.is_open(key, false, &[]) {
            let singles = causes.into_iter().map(|cause| vec![cause]).collect();
            return pages(singles, FAN).into_iter().for_each(|page| self.add_pool(page, Some(key)));
        }
        self.push(key, Vec::new(), 0, Holding::Causes(causes));
        self.cards.last_mut().into_iter().for_each(|card| card.parent = parent);
    }
}

/// Its text is one line, until its width is known.
pub fn word(it: Explained, positions: &[usize], card: &mut Card) {
    let causes = || positions.iter().map(|&position| &it.explanation.causes[position]);
    let Some(first) = causes().next() else { return };
    card.is_quiet = causes().all(|cause| cause.outside.is_some());
    let text = if let [only] = *positions {
        card.caption =
            if card.is_quiet { "Not from this change".into() } else { format!("{} {}", kind(first), number(only + 1)) };
        card.detail = it.place(first.at.first().copied()).map(|place| place.label).unwrap_or_default();
        card.choice = Some(Focus::Cause(only));
        first.title.clone()
    } else {
        card.caption = counted(positions.len(), "cause") + if card.is_quiet { " not from this change" } else { "" };
        card.unfold = Some(card.key);
        prose![first.title.clone(), ", and ", number(positions.len() - 1), " more"]
    };
    card.address = text.to_string();
    card.text = vec![text];
}

fn kind(cause: &Cause) -> &'static str {
    match cause.origin {
        Origin::Edited | Origin::Added | Origin::Removed if cause.evidence == Proof::Inferred => "Likely edit",
        Origin::Edited | Origin::Added | Origin::Removed => "Edit",
        _ => "Cause",
    }
}
