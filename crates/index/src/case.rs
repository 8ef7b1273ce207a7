//! What is known of a plan before any of it is explained. No step changes it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{Hop, Trail};
use whyplan_model::{Action, Bundle, Drift, Fidelity, InstanceId, Key, Mode, Path, Plan, Resource, Value};

use crate::graph::BlockGraph;
use crate::inventory::Inventory;
use crate::leaves::{Leaf, NewValue, changed_leaves, exposed_at};
use crate::upstream::{Candidate, Pool, Reached, Read};

static UNKNOWN: Value = Value::Unknown;

/// The plan's relevant attributes, by module instance, block and key.
pub(crate) type Relevant<'p> = FxHashMap<(&'p str, &'p str, Option<&'p Key>), Vec<&'p Path>>;

/// Candidates that guessing may weigh in one plan, since it cannot use an index.
const GUESSING_BUDGET: usize = 400_000;

pub struct Case<'p> {
    pub bundle: &'p Bundle,
    pub plan: &'p Plan,
    pub inventory: &'p Inventory<'p>,
    pub graph: &'p BlockGraph,
    leaves: &'p [Vec<Leaf<'p>>],
    drift: FxHashMap<&'p str, &'p Drift>,
    whole_plan: OnceCell<Rc<Pool<'p>>>,
    pub(crate) relevant: OnceCell<Relevant<'p>>,
    sole_actions: OnceCell<FxHashMap<&'p str, Option<Action>>>,
    routes: RefCell<FxHashSet<Rc<[Hop]>>>,
    budget: Cell<usize>,
}

/// The changed leaves of each instance.
pub fn all_leaves(plan: &Plan) -> Vec<Vec<Leaf<'_>>> {
    let of_instances = plan.instances.iter().map(|instance| match instance.action {
        Action::NoOp | Action::Invoke => Vec::new(),
        _ => changed_leaves(instance.before.get(), instance.after.get()),
    });
    of_instances.collect()
}

impl<'p> Case<'p> {
    pub fn new(
        bundle: &'p Bundle,
        plan: &'p Plan,
        inventory: &'p Inventory<'p>,
        graph: &'p BlockGraph,
        leaves: &'p [Vec<Leaf<'p>>],
    ) -> Case<'p> {
        let drift = plan.drift.iter().map(|drift| (drift.address.as_str(), drift)).collect();
        let (whole_plan, relevant, sole_actions, routes) = Default::default();
        Case {
            bundle,
            plan,
            inventory,
            graph,
            leaves,
            drift,
            whole_plan,
            relevant,
            sole_actions,
            routes,
            budget: Cell::new(GUESSING_BUDGET),
        }
    }

    pub fn leaves(&self, id: InstanceId) -> &'p [Leaf<'p>] {
        &self.leaves[id.index()]
    }

    pub fn resource(&self, id: InstanceId) -> Option<&'p Resource> {
        self.inventory.resource(id)
    }

    /// Whether the expressions of the instance's block are at hand.
    pub fn has_source(&self, id: InstanceId) -> bool {
        self.resource(id).is_some_and(|resource| resource.fidelity == Fidelity::Source)
    }

    pub fn drift(&self, id: InstanceId) -> Option<&'p Drift> {
        self.drift.get(self.plan[id].address.as_str()).copied()
    }

    /// The action of all the managed instances in a call or a block, if they have the same.
    pub fn sole_action(&self, container: &str) -> Option<Action> {
        let actions = self.sole_actions.get_or_init(|| {
            let mut actions = FxHashMap::default();
            for (id, instance) in self.plan.all().filter(|(_, it)| it.address.mode() == Mode::Managed) {
                let block = &self.graph[self.graph.block_of(id)].address;
                for end in block.match_indices('.').map(|(at, _)| at).skip(1).step_by(2).chain([block.len()]) {
                    let sole = actions.entry(&block[..end]).or_insert(Some(instance.action));
                    *sole = sole.filter(|action| *action == instance.action);
                }
            }
            actions
        });
        *actions.get(container)?
    }

    /// From cause to effect, and stored once however many instances pass along it.
    pub fn route(&self, trail: &Trail) -> Rc<[Hop]> {
        let (hops, mut routes): (Vec<Hop>, _) = (trail.hops().cloned().collect(), self.routes.borrow_mut());
        routes.get(&hops[..]).cloned().unwrap_or_else(|| {
            let route: Rc<[Hop]> = hops.into();
            routes.insert(route.clone());
            route
        })
    }

    /// False once guessing has cost as much as it may.
    pub fn afford(&self, work: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(work));
        self.budget.get() > 0
    }

    /// Whether some guess was left unmade for its cost.
    pub fn is_spent(&self) -> bool {
        self.budget.get() == 0
    }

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
