//! Indexes a plan's changes, and finds those that a value reads. It draws no edge, and names no cause.

mod case;
mod doubt;
mod flows;
mod graph;
mod hints;
mod inventory;
mod leaves;
mod matching;
mod reads;
mod upstream;

pub use case::{Case, all_leaves};
pub use doubt::Doubt;
pub use flows::Flows;
pub use graph::{Block, BlockGraph, BlockId, Resolver, closure};
pub use hints::Relevance;
pub use inventory::Inventory;
pub use leaves::{Leaf, NewValue, changed_leaves, common_path, exposed_at, is_identity};
pub use matching::{Hit, Matcher, carries, has_opaque_rest, is_distinctive};
pub use reads::{Reader, reads_of};
pub use upstream::{Candidate, HiddenUse, Lead, Reached, Read, Upstream, key_names};
