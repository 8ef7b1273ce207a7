//! What crosses `postMessage`. The page posts `[command, files]`, and the worker posts replies, all as bytes.
//! Each command gets any number of [`Reply::Progress`] and then exactly one other reply, in the order of the commands.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Notice, Prose, Rearrangement, Request, Response, Stage, Supposition, Trial};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Has the browser compile what a drop will need, on the files that come with it and on a plan of the worker's own.
    WarmUp,
    /// Takes the files that come with it.
    Load(Intent),
    Rearrange(Rearrangement),
    /// About the plan at this position. Questions are then answered about the prediction, if there is one.
    Suppose(usize, Supposition),
    Ask(Request),
}

/// What new files do to those that are loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    Open,
    Add,
    /// The same, and a plan that is loaded already counts as another run of it.
    AddRun,
    /// Adds the sources in a folder, and no plan or state that lies among them.
    AddSources,
    /// Adds the sources from before the edit, in place of any that were given.
    AddBase,
    /// A plan takes the place of what is loaded. Its sources, its state or the log of its apply are added to it.
    OpenOrRefine,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Warm,
    Progress(Stage),
    /// With the plan to show first.
    Opened(usize, Option<Notice>),
    Added(Option<Notice>),
    /// With the plan to show.
    Rearranged(usize),
    /// The files are about something else, so what was loaded stays.
    Declined(Notice),
    /// What was loaded before stays.
    Refused(Prose),
    /// With the plan to show.
    Tried(usize, Box<Trial>),
    Answer(Response),
}

/// Encoding fails only for types that no message holds, and no bytes decode to no message.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
