//! What is known of a plan before any of it is explained. No step changes it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{Hop, Trail};
use whyplan_model::{Action, Bundle, Drift, Fidelity, InstanceId, Mode, Plan, Reason, Resource};

use crate::Origin;
use crate::graph::BlockGraph;
use crate::infer::Relevant;
use crate::inventory::Inventory;
use crate::leaves::{Leaf, changed_leaves};
use crate::upstream::Pool;

/// Candidates that guessing may weigh in one plan, since it cannot use an index.
const GUESSING_BUDGET: usize = 400_000;

pub(crate) struct Case<'p> {
    pub bundle: &'p Bundle,
    pub plan: &'p Plan,
    pub inventory: &'p Inventory<'p>,
    pub graph: &'p BlockGraph,
    leaves: &'p [Vec<Leaf<'p>>],
    drift: FxHashMap<&'p str, &'p Drift>,
    pub whole_plan: OnceCell<Rc<Pool<'p>>>,
    pub relevant: OnceCell<Relevant<'p>>,
    sole_actions: OnceCell<FxHashMap<&'p str, Option<Action>>>,
    routes: RefCell<FxHashSet<Rc<[Hop]>>>,
    budget: Cell<usize>,
}

/// The changed leaves of each instance.
pub(crate) fn all_leaves(plan: &Plan) -> Vec<Vec<Leaf<'_>>> {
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

    /// Terraform's own reason for a change, if that has nothing to do with arguments.
    pub fn event(&self, id: InstanceId) -> Option<Origin> {
        let instance = &self.plan[id];
        Some(match (instance.action, instance.reason) {
            _ if instance.deposed.is_some() => Origin::Deposed,
            (Action::Forget, _) => Origin::Forgotten,
            (Action::Replace(_), Some(Reason::Requested)) => Origin::Requested,
            (Action::Invoke, _) if instance.triggers.iter().any(|it| it.resource().is_none()) => Origin::Requested,
            (Action::Replace(_), reason) if instance.tainted || reason == Some(Reason::Tainted) => Origin::Tainted,
            (Action::Read, Some(Reason::CheckNested)) => Origin::Checked,
            (Action::Create, _) if self.drift(id).is_some_and(|drift| drift.deleted) => Origin::Vanished,
            _ => return None,
        })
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
}
