//! Plans, configurations and values, apart from any file format.

mod address;
mod config;
mod diagnostic;
pub mod diff;
pub mod digests;
mod document;
mod expr;
mod ledger;
mod masking;
mod path;
mod path_set;
mod plan;
mod prose;
pub mod store;
mod value;
mod whereabouts;

pub use address::{Address, Key, Mode, ModuleStep, is_within, qualified, quoted};
pub use config::{
    Argument, Base, Body, Condition, Config, Dynamic, Fidelity, Ignored, Import, Lifecycle, Module, ModuleCall, Move,
    NestedBlock, Output, Proposal, Provider, Removal, Repeat, Resource, Variable,
};
pub use diagnostic::{Background, Diagnostic, DiagnosticKind, Outage, Remark, Site};
pub use document::{BASE_SUFFIX, Document, DocumentId, DocumentKind, Documents, Span, is_tfvars};
pub use expr::{Access, Expr, ExprKind, ForExpr, Operator, Reference, Target};
pub use ledger::{Ledger, LedgerEntry, Outcome};
pub use masking::{Disclosure, MASK, SHORTEST_NEEDLE, Secrets, joined};
pub use path::{Path, Step};
pub use path_set::PathSet;
pub use plan::{
    Action, Bundle, Capabilities, Check, Counts, Drift, Form, Instance, InstanceId, Later, OutputChange, Plan,
    PlanMode, Reason, Replacement, Status, Tool, Trigger, Unchecked,
};
pub use prose::{Part, Prose, code, counted};
pub use value::{LazyValue, Map, Secret, Value};
pub use whereabouts::{
    Backend, Dependency, REPOSITORY, Whereabouts, added_local, decoded_local, is_added_local, is_decoded_local,
    local_label, shown_path,
};

/// A string that needs no allocation when it is short, as most names and keys are.
pub type Str = compact_str::CompactString;
