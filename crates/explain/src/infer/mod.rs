//! Edges that evaluation cannot show: candidates from values, references and hints, ranked by [`merit`].

mod arguments;
mod hints;
mod locals;
mod matching;
mod merit;
mod references;
mod unaided;
mod values;
mod waits;

pub(crate) use arguments::link_arguments;
pub(crate) use hints::Relevant;
pub(crate) use matching::{Matcher, carries, is_distinctive};
pub(crate) use waits::{guess_pending, guess_trigger};

use crate::inquiry::Inquiry;
use crate::reads::Reader;
use crate::upstream::Upstream;

impl<'p> Inquiry<'_, 'p> {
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
