//! The upstream changes that could explain an attribute.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_lang::Trail;
use whyplan_model::{Action, Address, InstanceId, Key, Path, Plan, Str, Value};
use whyplan_sort::Sort;

use crate::case::Case;
use crate::infer::Matcher;
use crate::leaves::{Leaf, NewValue, exposed_at};
use crate::reads::{HiddenUse, Read};
use crate::words::is_identity;

static UNKNOWN: Value = Value::Unknown;

/// When many instances each read many others, the edges would be quadratic in number. So once a pool has given
/// this many more edges than it has candidates, it is spent.
const SPARE_EDGES: usize = 2_000;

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

impl<'p> Case<'p> {
    /// The changed leaves that these reads cover, if there are any.
    pub fn pool_of(&self, reads: Vec<Read>) -> Option<Reached<'p>> {
        let mut candidates = Vec::new();
        reads.into_iter().for_each(|read| self.add_candidates(read, &mut candidates));
        (!candidates.is_empty()).then(|| Reached { pool: Pool::new(candidates), trail: Trail::default() })
    }

    fn add_candidates(&self, read: Read, candidates: &mut Vec<Candidate<'p>>) {
        let Read { instance, path, is_membership, mut trail } = read;
        let (action, leaves) = (self.plan[instance].action, self.leaves(instance));
        trail.loose |= path.is_empty();
        // A new instance is also read as an element, unless only the size of the collection is.
        trail.steering |= is_membership && action == Action::Create;
        let mut add = |leaf: Leaf<'p>| {
            let new_value = NewValue::of(leaf.after);
            // A read's known attributes are its own arguments, which it has no old value for.
            if action != Action::Read || new_value != NewValue::Known {
                candidates.push(Candidate { instance, leaf, new_value, trail: trail.clone() });
            }
        };
        let first = leaves.partition_point(|leaf| leaf.path < path);
        if let Some(above) = leaves[..first].last().filter(|leaf| path.starts_with(&leaf.path)) {
            let rest = &path[above.path.len()..];
            let (before, after) = (exposed_at(above.before, rest), exposed_at(above.after, rest));
            if !before.same_as(after) {
                add(Leaf { path, before, after });
            }
            return;
        }
        let mut within = leaves[first..].iter().take_while(|leaf| leaf.path.starts_with(&path)).peekable();
        let can = self.plan.capabilities();
        let is_cut_out =
            || !can.lists_unchanged && can.shows_values && self.plan[instance].after.get().at(&path).is_null();
        if within.peek().is_none() && matches!(action, Action::Read | Action::Create) && is_cut_out() {
            return add(Leaf { before: self.plan[instance].before.get().at(&path), path, after: &UNKNOWN });
        }
        within.cloned().for_each(add);
    }

    /// Every changed leaf of the plan.
    pub fn all_changes(&self) -> Reached<'p> {
        let pool = self.whole_plan.get_or_init(|| {
            let read =
                |(instance, _)| Read { instance, path: Path::default(), is_membership: false, trail: Trail::default() };
            let mut candidates = Vec::new();
            self.plan.changes().map(read).for_each(|read| self.add_candidates(read, &mut candidates));
            Pool::new(candidates)
        });
        Reached { pool: pool.clone(), trail: Trail::default() }
    }
}
