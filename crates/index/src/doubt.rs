//! What an input cannot settle about a change.

use whyplan_model::{InstanceId, Path, Str};

use crate::graph::BlockId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// A forcing attribute is unknown, and nothing is seen to make it so.
    UnknownWithoutSource(Path),
    /// A hidden local, or else a dynamic block, could as well read this instance.
    RivalSource(Option<Str>, InstanceId),
    /// Only a few of the edges from this block are listed.
    Sampled(BlockId),
    MorePendingChanges,
    MoreRoots(usize),
    /// With the changes that it may wait for.
    UnseenWait(Vec<InstanceId>),
    /// With the changes that may have fired it.
    UnseenTrigger(Vec<InstanceId>),
    /// It may only be stored otherwise than it is written.
    MaybeSpelling,
    WithheldValue,
    /// The evaluation of this argument ran out of its budget.
    Exhausted(Str),
    /// This argument evaluates to something else than what is planned.
    NotReproduced(Str),
    NoCauseSeen,
}
