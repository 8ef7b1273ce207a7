//! The Terraform language: types, conversion, functions, expansion, and where each part of a value came from.
//!
//! It knows nothing of plans. What resources hold, it asks of a [`World`].

mod agreement;
mod eval;
mod fault;
mod functions;
mod graph;
mod patches;
mod trace;
mod value;
mod world;

pub use agreement::{Agreement, agreement, locate, may_be_respelt};
pub use eval::{Env, Evaluator, Program, Scope, ScopeId, constant, expression_of, value_of, writes};
pub use fault::Fault;
pub use functions::{FileRequest, Host, decoded_file, is_function, matching_glob};
pub use graph::{Call, Caller, Graph, Node, Part, reference};
pub use patches::{ExprKey, Patch, Patches};
pub use trace::{Found, Trail, trace};
pub use value::{Data, Flows, Hop, HopKind, Number, Piece, Type, Unknown, Val, Way};
pub use world::{Listing, NoWorld, Object, World};
