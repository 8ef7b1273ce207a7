//! What an evaluation asks about resources.

use whyplan_model::{InstanceId, Key, LazyValue, ModuleStep};

pub trait World {
    /// The instances of a block, named as [`whyplan_model::Address::local_block`] spells it. With `None`, the block is
    /// expanded from its configuration: what it sets is known, and the rest is not.
    fn block(&self, module: &[ModuleStep], block: &str) -> Option<Listing<Object>>;

    /// The instances of a module call, for when its `count` or `for_each` cannot be evaluated.
    fn call(&self, module: &[ModuleStep], call: &str) -> Listing<Option<Key>>;

    /// What a block without a listing is traced to.
    fn stand_in(&self, module: &[ModuleStep], block: &str) -> Option<InstanceId>;

    /// Whether an instance or attribute that is not listed does not exist.
    fn is_complete(&self) -> bool;
}

pub struct Listing<T> {
    /// In the order of their keys.
    pub present: Vec<T>,
    /// The instances that are created or deleted, which changes whatever reads the whole collection.
    pub moving: Vec<InstanceId>,
    /// A reference means one of `present`, which stand in other modules.
    pub is_guess: bool,
}

impl<T> Default for Listing<T> {
    fn default() -> Listing<T> {
        Listing { present: Vec::new(), moving: Vec::new(), is_guess: false }
    }
}

#[derive(Clone)]
pub struct Object {
    pub id: InstanceId,
    pub key: Option<Key>,
    pub values: LazyValue,
    /// An attribute that `values` lacks is unknown.
    pub is_open: bool,
    /// It is a data source that has been read, so its attributes follow from its arguments.
    pub is_lookup: bool,
    /// If there are any, a lookup holds the one that answers its arguments, and with other arguments is unknown.
    pub answers: Vec<LazyValue>,
}

/// Sources alone.
pub struct NoWorld;

impl World for NoWorld {
    fn block(&self, _: &[ModuleStep], _: &str) -> Option<Listing<Object>> {
        None
    }

    fn call(&self, _: &[ModuleStep], _: &str) -> Listing<Option<Key>> {
        Listing::default()
    }

    fn stand_in(&self, _: &[ModuleStep], _: &str) -> Option<InstanceId> {
        None
    }

    fn is_complete(&self) -> bool {
        true
    }
}
