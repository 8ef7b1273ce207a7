//! What crosses `postMessage`. The page posts `[command, files]`, and the worker posts replies, all as bytes.
//! Each command gets any number of [`Reply::Progress`] and then exactly one other reply, in the order of the commands.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Prose, Request, Response, Stage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Has the browser compile what a drop will need.
    WarmUp,
    /// Takes the files that come with it.
    Load(Intent),
    Ask(Request),
}

/// What new files do to those that are loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    Open,
    Add,
    /// A plan takes the place of what is loaded. Sources or a state are added to it.
    OpenOrRefine,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Warm,
    Progress(Stage),
    /// With the plan to show first.
    Opened(usize),
    Added,
    /// What was loaded before stays.
    Refused(Prose),
    Answer(Response),
}

/// Encoding fails only for types that no message holds, and no bytes decode to no message.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
