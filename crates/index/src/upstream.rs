//! The upstream changes that could explain an attribute.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_lang::{ScopeId, Trail};
use whyplan_model::{Action, Address, InstanceId, Key, Path, Plan, Reference, Str};
use whyplan_sort::Sort;

use crate::leaves::{Leaf, NewValue, is_identity};
use crate::matching::Matcher;

/// When many instances each read many others, the edges would be quadratic in number. So once a pool has given
/// this many more edges than it has candidates, it is spent.
const SPARE_EDGES: usize = 2_000;

#[derive(Clone)]
pub struct Read {
    pub instance: InstanceId,
    pub path: Path,
    /// Only whether the instance exists is read.
    pub is_membership: bool,
    pub trail: Trail,
}

#[derive(Clone)]
pub struct HiddenUse {
    pub scope: ScopeId,
    pub reference: Option<Rc<Reference>>,
    pub trail: Trail,
}

/// A changing attribute upstream.
pub struct Candidate<'p> {
    pub instance: InstanceId,
    pub leaf: Leaf<'p>,
    pub new_value: NewValue,
    pub trail: Trail,
}

pub struct Pool<'p> {
    /// Those of one instance stand together.
    pub candidates: Vec<Candidate<'p>>,
    drawn: Cell<usize>,
    matcher: OnceCell<Matcher<'p>>,
    by_key: OnceCell<FxHashMap<&'p Key, Vec<usize>>>,
    certain: OnceCell<Vec<usize>>,
    newcomers: OnceCell<Vec<usize>>,
    leavers: OnceCell<Vec<usize>>,
}

/// A pool, and how it was reached.
#[derive(Clone)]
pub struct Reached<'p> {
    pub pool: Rc<Pool<'p>>,
    pub trail: Trail,
}

/// A candidate, and how its pool was reached.
#[derive(Clone, Copy)]
pub struct Lead<'o, 'p> {
    pub group: &'o Reached<'p>,
    pub candidate: &'o Candidate<'p>,
}

/// Everything changing that some values read.
#[derive(Clone, Default)]
pub struct Upstream<'p> {
    pub reached: Vec<Reached<'p>>,
    pub hidden: Vec<HiddenUse>,
    /// They call a function that gives a new result in every run.
    pub is_impure: bool,
    pub is_exhausted: bool,
}

impl<'p> Pool<'p> {
    pub fn new(mut candidates: Vec<Candidate<'p>>) -> Rc<Pool<'p>> {
        candidates.order_by_key(|candidate| candidate.instance);
        let (matcher, by_key, certain, newcomers, leavers) = Default::default();
        Rc::new(Pool { candidates, drawn: Cell::new(0), matcher, by_key, certain, newcomers, leavers })
    }

    pub fn spend(&self, edges: usize) {
        self.drawn.set(self.drawn.get() + edges);
    }

    pub fn is_spent(&self) -> bool {
        self.drawn.get() > 2 * self.candidates.len() + SPARE_EDGES
    }

    /// Over the old values. Of those who hold one, the likeliest to have made it come first.
    pub fn matcher(&self, plan: &Plan) -> &Matcher<'p> {
        self.matcher.get_or_init(|| {
            let mut order: Vec<usize> =
                (0..self.candidates.len()).filter(|&at| !self.candidates[at].trail.steering).collect();
            order.order_by_cached_key(|&at| Reverse(self.candidates[at].ownership(plan)));
            Matcher::new(order.into_iter().map(|at| (at, self.candidates[at].leaf.before)))
        })
    }

    /// The candidates whose instance, or a module instance around it, has this key.
    pub fn with_key(&self, plan: &'p Plan, key: &Key) -> &[usize] {
        let by_key = self.by_key.get_or_init(|| {
            let mut by_key: FxHashMap<_, Vec<usize>> = FxHashMap::default();
            for (at, candidate) in self.candidates.iter().enumerate() {
                keys(&plan[candidate.instance].address).for_each(|key| by_key.entry(key).or_default().push(at));
            }
            by_key.values_mut().for_each(Vec::dedup);
            by_key
        });
        by_key.get(key).map_or(&[], Vec::as_slice)
    }

    /// The candidates that are certain to be read.
    pub fn certain(&self) -> &[usize] {
        self.certain.get_or_init(|| self.positions(|candidate| !candidate.trail.loose && !candidate.trail.steering))
    }

    /// The candidates of instances that are created or read, and so have no old value to match.
    pub fn newcomers(&self, plan: &Plan) -> &[usize] {
        let is_new = |candidate: &Candidate| matches!(plan[candidate.instance].action, Action::Create | Action::Read);
        self.newcomers.get_or_init(|| self.positions(is_new))
    }

    /// The candidates of instances that are deleted or forgotten.
    pub fn leavers(&self, plan: &Plan) -> &[usize] {
        self.leavers
            .get_or_init(|| self.positions(|it| matches!(plan[it.instance].action, Action::Delete | Action::Forget)))
    }

    fn positions(&self, wanted: impl Fn(&Candidate) -> bool) -> Vec<usize> {
        (0..self.candidates.len()).filter(|&at| wanted(&self.candidates[at])).collect()
    }
}

pub fn keys(address: &Address) -> impl Iterator<Item = &Key> {
    address.module().iter().filter_map(|step| step.key.as_ref()).chain(address.key())
}

pub fn key_names(address: &Address) -> impl Iterator<Item = &Str> {
    keys(address).filter_map(|key| if let Key::Name(name) = key { Some(name) } else { None })
}

impl Candidate<'_> {
    /// How likely it is that the value was made here, rather than copied from elsewhere.
    pub fn ownership(&self, plan: &Plan) -> u8 {
        let path = &self.leaf.path;
        let is_forcing = plan[self.instance].replace_paths.overlaps(path);
        match (path.len(), self.leaf.before.exposed().as_str()) {
            _ if is_forcing && self.new_value == NewValue::Unknown => 0,
            (1, Some(_)) if path.top() == Some("id") => 5,
            (1, Some(_)) if is_identity(path) => 4,
            (1, Some(_)) => 3,
            (_, Some(_)) => 2,
            _ => 1,
        }
    }
}

impl<'p> Reached<'p> {
    pub fn lead(&self, at: usize) -> Lead<'_, 'p> {
        Lead { group: self, candidate: &self.pool.candidates[at] }
    }

    pub fn leads(&self) -> impl Iterator<Item = Lead<'_, 'p>> {
        (0..self.pool.candidates.len()).map(|at| self.lead(at))
    }
}

impl<'o> Lead<'o, '_> {
    pub fn is_steering(self) -> bool {
        self.group.trail.steering || self.candidate.trail.steering
    }

    pub fn is_certain(self) -> bool {
        !(self.group.trail.loose || self.candidate.trail.loose || self.is_steering())
    }

    pub fn paired(self) -> Option<&'o Key> {
        self.candidate.trail.paired.as_ref().or(self.group.trail.paired.as_ref())
    }

    /// `Some(true)` if it has the key that the reader probably picks by, `None` if keys do not come into it.
    pub fn is_partner(self, plan: &Plan, reader: InstanceId) -> Option<bool> {
        let (key, address) = (self.paired()?, &plan[self.candidate.instance].address);
        let shared = address.module().iter().zip(plan[reader].address.module()).take_while(|(a, b)| a == b);
        let mut own_keys = keys(address).skip(shared.filter(|(step, _)| step.key.is_some()).count()).peekable();
        own_keys.peek()?;
        Some(own_keys.any(|each| each == key))
    }
}
