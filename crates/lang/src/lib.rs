//! The Terraform language: types, conversion, functions, expansion, and where each part of a value came from.
//!
//! It knows nothing of plans. What resources hold, it asks of a [`World`].

mod eval;
mod fault;
mod functions;
mod graph;
mod patches;
mod same;
mod trace;
mod value;
mod world;

pub use eval::{Env, Evaluator, Program, Scope, ScopeId, constant, expression_of, value_of, writes};
pub use fault::Fault;
pub use functions::{FileRequest, Host, decoded_file, is_function, matching_glob};
pub use graph::{
    Call, Caller, Graph, Level, Mention, Node, Part, Tie, Use, declared_in, default_provider, levels, mentions,
    provider_of, reference,
};
pub use patches::{ExprKey, Patch, Patches};
pub use same::{Agreement, Respect, agreement, difference, fingerprint, is_hash, locate, may_be_respelt};
pub use trace::{Found, Trail, trace};
pub use value::{Data, Flows, Hop, HopKind, Number, Piece, Type, Unknown, Val, Way};
pub use world::{Listing, NoWorld, Object, World};
