//! The module instances that a plan lists, with the resource instances in each.

use rustc_hash::FxHashMap;
use whyplan_model::{InstanceId, Key, Module, ModuleCall, ModuleStep, Plan, Resource, Str, qualified};
use whyplan_sort::Sort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(usize);

const ROOT: ScopeId = ScopeId(0);

/// One instance of a module.
#[derive(Default)]
pub struct Scope<'p> {
    pub parent: Option<ScopeId>,
    /// As [`whyplan_model::Address::module_call`] spells it.
    pub call_path: String,
    pub call: Option<&'p ModuleCall>,
    pub module: Option<&'p Module>,
    /// By block, in the order of their keys, without deposed objects.
    pub resources: FxHashMap<&'p str, Vec<InstanceId>>,
}

pub struct Inventory<'p> {
    plan: &'p Plan,
    scopes: Vec<Scope<'p>>,
    by_step: FxHashMap<(ScopeId, Str, Option<Key>), ScopeId>,
    of_instance: Vec<ScopeId>,
}

impl<'p> Inventory<'p> {
    pub fn new(plan: &'p Plan) -> Inventory<'p> {
        let root = Scope {
            module: plan.config.as_ref().and_then(|config| config.modules.get("")).map(|it| &**it),
            ..Scope::default()
        };
        let mut tree = Inventory { plan, scopes: vec![root], by_step: FxHashMap::default(), of_instance: Vec::new() };
        let mut by_text: FxHashMap<&str, ScopeId> = FxHashMap::default();
        for (id, instance) in plan.all() {
            let address = &instance.address;
            let scope = *by_text.entry(address.module_text()).or_insert_with(|| {
                address.module().iter().fold(ROOT, |scope, step| tree.child(scope, &step.name, step.key.clone()))
            });
            tree.of_instance.push(scope);
            if instance.deposed.is_none() {
                tree.scopes[scope.0].resources.entry(address.local_block()).or_default().push(id);
            }
        }
        for instances in tree.scopes.iter_mut().flat_map(|scope| scope.resources.values_mut()) {
            instances.order_by_key(|&id| plan[id].address.key());
        }
        tree
    }

    /// Adds the child if it is new.
    fn child(&mut self, parent: ScopeId, name: &str, key: Option<Key>) -> ScopeId {
        let fresh = ScopeId(self.scopes.len());
        let id = *self.by_step.entry((parent, name.into(), key)).or_insert(fresh);
        if id == fresh {
            let above = &self.scopes[parent.0];
            let call_path = qualified(&above.call_path, &format!("module.{name}"));
            let call = above.module.and_then(|module| module.calls.get(name));
            let module = self.plan.config.as_ref().and_then(|config| config.modules.get(&call_path)).map(|it| &**it);
            self.scopes.push(Scope { parent: Some(parent), call_path, call, module, ..Scope::default() });
        }
        id
    }

    pub fn at(&self, steps: &[ModuleStep]) -> Option<ScopeId> {
        steps
            .iter()
            .try_fold(ROOT, |scope, step| self.by_step.get(&(scope, step.name.clone(), step.key.clone())).copied())
    }

    pub fn of(&self, instance: InstanceId) -> ScopeId {
        self.of_instance[instance.index()]
    }

    pub fn resource(&self, instance: InstanceId) -> Option<&'p Resource> {
        self[self.of(instance)].module?.resources.get(self.plan[instance].address.local_block())
    }

    /// `scope`, then its parents up to the root.
    pub fn lineage(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&each| self[each].parent)
    }
}

impl<'p> std::ops::Index<ScopeId> for Inventory<'p> {
    type Output = Scope<'p>;

    fn index(&self, id: ScopeId) -> &Scope<'p> {
        &self.scopes[id.0]
    }
}
