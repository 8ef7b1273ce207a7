//! Value flow: which attributes of which instances an expression reads, found by evaluating it symbolically.
//!
//! A reference to a resource yields that resource's planned value and is never followed into its configuration,
//! so the length of a chain of resources costs no recursion.

mod body;
mod eval;
mod functions;
mod hops;
mod names;
mod parts;
mod reach;
mod settings;
mod sym;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Expr, InstanceId, Key, Plan, Repeat, Target, Value};

pub use body::{Feed, argument_depth};
pub use hops::{HopId, Hops};
pub use reach::{HiddenUse, Source, Trail};
pub use settings::Written;
pub use sym::Sym;

use crate::scopes::{ScopeId, Scopes};

/// Past these, a value counts as hidden: no configuration may exhaust the stack or the user's patience.
const DEEPEST_RECURSION: usize = 120;
const HIGHEST_VALUE: usize = 400;
const BASE_FUEL: usize = 2_000_000;
const FUEL_PER_INSTANCE: usize = 400;

pub struct Flow<'p> {
    plan: &'p Plan,
    pub scopes: Scopes<'p>,
    pub hops: Hops,
    named: FxHashMap<(ScopeId, Target), Sym<'p>>,
    outputs: FxHashMap<(ScopeId, &'p str), Sym<'p>>,
    literal_settings: FxHashSet<(HopId, *const Value)>,
    left_at_default: FxHashSet<HopId>,
    /// Results that are the same for every instance of a block.
    shared: FxHashMap<(ScopeId, *const Expr), Sym<'p>>,
    /// The outermost binding read by the evaluation under way: 0 is the instance's key, then [`Env::bound`].
    outermost_read: usize,
    depth: usize,
    fuel: usize,
}

/// Where an expression is evaluated.
#[derive(Clone)]
pub struct Env<'p> {
    scope: ScopeId,
    repeat: Option<(&'p Repeat, Key)>,
    bound: Vec<(&'p str, Sym<'p>)>,
}

impl<'p> Env<'p> {
    pub fn of_scope(scope: ScopeId) -> Env<'p> {
        Env { scope, repeat: None, bound: Vec::new() }
    }
}

impl<'p> Flow<'p> {
    pub fn new(plan: &'p Plan, scopes: Scopes<'p>) -> Flow<'p> {
        Flow {
            plan,
            scopes,
            hops: Hops::default(),
            named: FxHashMap::default(),
            outputs: FxHashMap::default(),
            literal_settings: FxHashSet::default(),
            left_at_default: FxHashSet::default(),
            shared: FxHashMap::default(),
            outermost_read: usize::MAX,
            depth: 0,
            fuel: BASE_FUEL + FUEL_PER_INSTANCE * plan.instances.len(),
        }
    }

    pub fn env_of(&self, instance: InstanceId) -> Env<'p> {
        let repeat = self.scopes.resource(instance).and_then(|resource| resource.repeat.as_ref());
        let key = self.plan[instance].address.key().cloned();
        Env { scope: self.scopes.of(instance), repeat: repeat.zip(key), bound: Vec::new() }
    }

    /// False once the work allowed is used up.
    fn spend(&mut self, work: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(work);
        self.fuel > 0
    }
}
