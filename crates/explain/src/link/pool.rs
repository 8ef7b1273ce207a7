//! The upstream changes that could explain an attribute.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_model::{Action, Address, Form, InstanceId, Key, Path, Plan, Value};
use whyplan_sort::Sort;

use super::Linker;
use super::matching::Matcher;
use crate::flow::{HiddenUse, Source, Sym, Trail};
use crate::leaves::{Leaf, Novelty, exposed_at};
use crate::words::is_identity;

static UNKNOWN: Value = Value::Unknown;

/// Hidden locals behind one wide value that are looked into.
const MOST_HIDDEN: usize = 32;

/// When many instances each read many others, the edges would be quadratic in number. So once a pool has given
/// this many more edges than it has candidates, it is spent.
const SPARE_EDGES: usize = 2_000;

/// A changing attribute upstream.
pub struct Candidate<'p> {
    pub instance: InstanceId,
    pub leaf: Leaf<'p>,
    pub novelty: Novelty,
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
pub struct Offer<'p> {
    pub pool: Rc<Pool<'p>>,
    pub trail: Trail,
}

/// One candidate of an offer.
#[derive(Clone, Copy)]
pub struct Pick<'o, 'p> {
    pub offer: &'o Offer<'p>,
    pub candidate: &'o Candidate<'p>,
}

/// Everything changing that some values read.
#[derive(Clone, Default)]
pub struct Supply<'p> {
    pub offers: Vec<Offer<'p>>,
    pub hidden: Vec<HiddenUse<'p>>,
    pub volatile: bool,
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

impl Candidate<'_> {
    /// How likely it is that the value was made here, rather than copied from elsewhere.
    pub fn ownership(&self, plan: &Plan) -> u8 {
        let path = &self.leaf.path;
        let is_forcing = plan[self.instance].replace_paths.iter().any(|forcing| forcing.overlaps(path));
        match (path.len(), self.leaf.before.exposed().as_str()) {
            _ if is_forcing && self.novelty == Novelty::Unknown => 0,
            (1, Some(_)) if path.top() == Some("id") => 5,
            (1, Some(_)) if is_identity(path) => 4,
            (1, Some(_)) => 3,
            (_, Some(_)) => 2,
            _ => 1,
        }
    }
}

impl<'p> Offer<'p> {
    pub fn pick(&self, at: usize) -> Pick<'_, 'p> {
        Pick { offer: self, candidate: &self.pool.candidates[at] }
    }

    pub fn picks(&self) -> impl Iterator<Item = Pick<'_, 'p>> {
        (0..self.pool.candidates.len()).map(|at| self.pick(at))
    }
}

impl<'o> Pick<'o, '_> {
    pub fn is_steering(self) -> bool {
        self.offer.trail.steering || self.candidate.trail.steering
    }

    pub fn is_certain(self) -> bool {
        !(self.offer.trail.loose || self.candidate.trail.loose || self.is_steering())
    }

    pub fn paired(self) -> Option<&'o Key> {
        self.candidate.trail.paired.as_ref().or(self.offer.trail.paired.as_ref())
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

impl<'p> Linker<'p> {
    pub(super) fn supply(&mut self, values: &[Sym<'p>]) -> Supply<'p> {
        let plan = self.plan;
        let reach = self.flow.reach(values, &|id| plan[id].is_changing());
        let mut supply = self.supply_of(reach.sources, reach.hidden, reach.volatile);
        for (wide, trail) in reach.wide {
            if !self.wide.contains_key(&wide.identity()) {
                let reach = self.flow.reach_all(std::slice::from_ref(&wide), &|id| plan[id].is_changing());
                let shared = self.supply_of(reach.sources, reach.hidden, reach.volatile);
                self.wide.insert(wide.identity(), (wide.clone(), shared));
            }
            let shared = &self.wide[&wide.identity()].1;
            supply.offers.extend(shared.offers.iter().map(|it| Offer { pool: it.pool.clone(), trail: trail.clone() }));
            let hidden = shared.hidden.iter().take(MOST_HIDDEN);
            supply.hidden.extend(hidden.map(|it| HiddenUse { trail: trail.then(&it.trail), ..it.clone() }));
            supply.volatile |= shared.volatile;
        }
        supply
    }

    pub(super) fn supply_of(&self, sources: Vec<Source>, hidden: Vec<HiddenUse<'p>>, volatile: bool) -> Supply<'p> {
        let mut candidates = Vec::new();
        sources.into_iter().for_each(|source| self.expand(source, &mut candidates));
        let offer = (!candidates.is_empty()).then(|| Offer { pool: Pool::new(candidates), trail: Trail::default() });
        Supply { offers: offer.into_iter().collect(), hidden, volatile }
    }

    /// The changed leaves that a source covers.
    fn expand(&self, source: Source, candidates: &mut Vec<Candidate<'p>>) {
        let Source { instance, path, membership, mut trail } = source;
        let (action, leaves) = (self.plan[instance].action, &self.leaves[instance.index()]);
        trail.loose |= path.is_empty();
        // A new instance is also read as an element, unless only the size of the collection is.
        trail.steering |= membership && action == Action::Create;
        let mut add = |leaf: Leaf<'p>| {
            let novelty = leaf.novelty();
            // A read's known attributes are its own arguments, which it has no old value for.
            if action != Action::Read || novelty != Novelty::Known {
                candidates.push(Candidate { instance, leaf, novelty, trail: trail.clone() });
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
        let is_cut_out = || self.plan.form == Form::Text && self.plan[instance].after.get().at(&path).is_null();
        if within.peek().is_none() && matches!(action, Action::Read | Action::Create) && is_cut_out() {
            return add(Leaf { before: self.plan[instance].before.get().at(&path), path, after: &UNKNOWN });
        }
        within.cloned().for_each(add);
    }

    /// Every changed leaf of the plan.
    pub(super) fn whole_plan(&self) -> Offer<'p> {
        let pool = self.whole_plan.get_or_init(|| {
            let source =
                |(instance, _)| Source { instance, path: Path::default(), membership: false, trail: Trail::default() };
            let mut candidates = Vec::new();
            self.plan.changes().map(source).for_each(|source| self.expand(source, &mut candidates));
            Pool::new(candidates)
        });
        Offer { pool: pool.clone(), trail: Trail::default() }
    }
}
