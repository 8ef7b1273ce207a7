//! The one ranking of all that inference has to choose between.

use whyplan_index::Relevance;

/// What speaks for a candidate, the weightiest first. Each kind of guess fills in what it can know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit {
    /// The configuration or the state names it.
    pub is_referenced: bool,
    /// Its value shows in the reader's, and is its own.
    pub shows_value: bool,
    /// It has the reader's instance key, or is known or unknown as the reader is.
    pub agrees: bool,
    /// How likely it made the value, rather than copied it.
    pub ownership: u8,
    /// How well names point at it.
    pub names: u32,
    pub relevance: Relevance,
    /// How much of their addresses the two share.
    pub nearness: usize,
    /// Tells the attributes of one instance apart.
    pub detail: u32,
}

/// All that have the most merit, in their order. More than one is a tie, which the caller must settle or report.
pub fn best<T>(candidates: impl IntoIterator<Item = T>, merit: impl Fn(&T) -> Merit) -> Vec<T> {
    let (mut winners, mut most) = (Vec::new(), None);
    for candidate in candidates {
        let own = Some(merit(&candidate));
        if own > most {
            winners.clear();
            most = own;
        }
        winners.extend((own == most).then_some(candidate));
    }
    winners
}
