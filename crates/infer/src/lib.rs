//! Guesses which change leads to which where no source can show it, as in plan JSON and plan text. The candidates come
//! from values, references and hints, and one ranking chooses among them. A link only says what it rests on;
//! `explain` labels it, and calls it proven only if the evaluator followed its references.

mod link;
mod locals;
mod merit;
mod names;
mod references;
mod search;
mod unaided;
mod values;
mod waits;

use whyplan_index::{Reader, Upstream};

pub use link::{Basis, Link};
pub use search::LinkSearch;
pub use waits::{Awaited, guess_pending, guess_trigger};

impl<'p> LinkSearch<'_, 'p> {
    /// Tries the evidence strongest first, each kind on the leaves that are still open. With `is_flat`, it is not
    /// known which part of the argument reads which reference, or whether any does.
    pub fn infer(&mut self, reader: &mut Reader<'p>, upstream: &Upstream<'p>, is_flat: bool) {
        self.link_by_value(&upstream.reached, false);
        let behind_locals = self.behind_locals(reader, &upstream.hidden);
        self.link_by_value(&behind_locals, true);
        self.link_by_reference(upstream, is_flat);
        self.guess_behind_locals(reader, &upstream.hidden);
        self.link_by_any_reference(&upstream.reached);
    }
}
