//! Goes through the supposed sources in dependency order, and plans again only what an edit reaches.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{Env, Evaluator, Fault, Graph, Listing, Object, Part, ScopeId, World};
use whyplan_model::{
    Action, Address, Fidelity, Instance, InstanceId, Key, LazyValue, Mode, ModuleStep, OutputChange, Path, Reason,
    Repeat, Resource, Str, Unchecked, Value, qualified,
};
use whyplan_sort::Sort;

use crate::doubt::Doubts;
use crate::moves::{self, Statements};
use crate::unknowns::{Attributes, Held, Unknown, held_in};
use crate::{Planner, Prediction, Side, Supposition, edited};

/// The instances of each block of one module instance.
type Blocks = FxHashMap<Str, Vec<Object>>;

/// What has been planned so far, as the evaluator sees it. All else is as in the baseline.
pub struct Settled<'a, 'p> {
    planner: &'a Planner<'p>,
    pub prediction: RefCell<Prediction>,
    blocks: RefCell<FxHashMap<Rc<[ModuleStep]>, Blocks>>,
    /// For an instance, the attributes that Terraform would know and whyplan does not. None stands for all that are unknown.
    gaps: RefCell<FxHashMap<InstanceId, Option<Vec<Str>>>>,
}

pub struct Walk<'a, 'p> {
    pub planner: &'a Planner<'p>,
    pub graph: &'a Graph<'a>,
    pub supposed: Supposition<'a>,
    pub doubts: &'a Doubts,
    pub settled: &'a Settled<'a, 'p>,
    pub evaluator: Evaluator<'a>,
    /// For each node, whether it or anything upstream is a resource with a change.
    pub is_pending: Vec<bool>,
    /// For the node of a resource, the module instances in which it has a change.
    pub pending_in: FxHashMap<usize, FxHashSet<Vec<ModuleStep>>>,
    /// The messages of errors in named values, which every reader of those would repeat.
    pub told: FxHashSet<String>,
    statements: Statements,
    imports: FxHashMap<Address, Str>,
    relocated: FxHashMap<InstanceId, Address>,
    /// The relocated objects, by their new block.
    arrivals: FxHashMap<String, Vec<InstanceId>>,
    scopes: FxHashMap<usize, Rc<[ScopeId]>>,
    /// The module instances of a call whose keys cannot be told.
    unseen_scopes: FxHashSet<ScopeId>,
    next_id: u32,
}

/// One instance that the supposed sources make.
pub struct Site<'a> {
    pub node: usize,
    pub address: Address,
    pub resource: &'a Resource,
    pub env: Env<'a>,
    /// The baseline's instance that has its object, or else its address.
    pub baseline: Option<InstanceId>,
    pub importing: Option<Str>,
}

/// An instance that differs from the baseline's.
pub struct Planned {
    pub instance: Instance,
    /// See [`Settled::gaps`].
    pub gaps: Option<Vec<Str>>,
}

pub fn walk(planner: &Planner, graph: &Graph, supposed: Supposition, doubts: &Doubts) -> Prediction {
    let (prediction, blocks, gaps) = Default::default();
    let settled = Settled { planner, prediction, blocks, gaps };
    let (statements, count) = (Statements::new(graph), planner.plan.instances.len());
    let relocated = statements.relocated(planner.plan);
    let mut arrivals = FxHashMap::<_, Vec<_>>::default();
    relocated.iter().for_each(|(&id, address)| arrivals.entry(address.block()).or_default().push(id));
    // Its own evaluator, since a value that is read before the walk would be remembered with the baseline's resources.
    let imports =
        moves::imported(graph, &mut planner.worlds.evaluator_of(supposed.program, Side::New, supposed.patches));
    let (pending_in, told, scopes, unseen_scopes) = Default::default();
    let (evaluator, is_pending) =
        (Evaluator::new(supposed.program, &settled, supposed.patches, count), vec![false; graph.nodes.len()]);
    Walk {
        planner,
        graph,
        supposed,
        doubts,
        settled: &settled,
        evaluator,
        is_pending,
        pending_in,
        told,
        statements,
        imports,
        relocated,
        arrivals,
        scopes,
        unseen_scopes,
        next_id: count as u32,
    }
    .run();
    settled.prediction.take()
}

impl<'a> Walk<'a, '_> {
    fn run(mut self) {
        let (graph, plan) = (self.graph, self.planner.plan);
        let mut differs = edited::nodes(self.planner, graph, self.supposed);
        // Unlike `differs`, it goes on through a resource that comes out as it was, as a wait for a change does.
        let mut is_reached = differs.clone();
        let singled_out = self.singled_out();
        self.check_references(&differs);
        self.plan_removed_blocks(&mut is_reached);
        for &node in &graph.order {
            let needs = &graph.nodes[node].needs;
            differs[node] |= needs.iter().any(|&need| differs[need]);
            is_reached[node] |= differs[node] || needs.iter().any(|&need| is_reached[need]);
            self.is_pending[node] |= needs.iter().any(|&need| self.is_pending[need]);
            let Part::Resource(name) = graph.nodes[node].part else {
                if differs[node] {
                    self.value(node);
                }
                continue;
            };
            let block = qualified(&graph.calls[graph.nodes[node].call].path, name);
            let is_edited = differs[node]
                || singled_out.contains(&block)
                || is_reached[node] && name.starts_with(Mode::Data.prefix());
            let mut objects = self.objects_of(&block);
            differs[node] = (is_edited || self.planner.is_state()) && self.block(node, name, &mut objects, is_edited);
            is_reached[node] |= differs[node];
            let prediction = self.settled.prediction.borrow();
            let instances = objects.iter().filter_map(|&id| prediction.instance(plan, id));
            for instance in instances.filter(|it| it.is_changing() && it.address.mode() == Mode::Managed) {
                self.is_pending[node] = true;
                self.pending_in.entry(node).or_default().insert(instance.address.module().to_vec());
            }
        }
        self.finish();
    }

    /// The blocks that need a look though nothing in them or upstream is edited.
    fn singled_out(&self) -> FxHashSet<String> {
        let (plan, is_state) = (self.planner.plan, self.planner.is_state());
        let is_special = |it: &&Instance| it.importing.is_some() || it.tainted && is_state;
        let ids =
            self.relocated.keys().chain(self.supposed.examine).chain(self.supposed.answers.iter().map(|(id, _)| id));
        let ids = ids.map(|&id| &plan[id]);
        let addresses = ids.chain(plan.instances.iter().filter(is_special)).map(|it| &it.address);
        let addresses =
            addresses.chain(self.relocated.values()).chain(self.imports.keys()).chain(self.supposed.replace);
        addresses.map(Address::block).collect()
    }

    fn objects_of(&self, block: &str) -> Vec<InstanceId> {
        let own = self.planner.blocks().get(block).into_iter().flatten().filter(|id| !self.relocated.contains_key(id));
        own.chain(self.arrivals.get(block).into_iter().flatten()).copied().collect()
    }

    fn address_of(&self, id: InstanceId) -> &Address {
        self.relocated.get(&id).unwrap_or(&self.planner.plan[id].address)
    }

    /// A block that the supposed sources do not have has no node, so the module around it carries its changes.
    fn plan_removed_blocks(&mut self, is_reached: &mut [bool]) {
        let blocks: FxHashSet<String> = self.planner.blocks().keys().chain(self.arrivals.keys()).cloned().collect();
        for block in blocks {
            let objects = self.objects_of(&block);
            let Some(address) = objects.first().map(|&id| self.address_of(id).clone()) else { continue };
            let (mut call, mut reason) = (0, Reason::NoResourceConfig);
            for step in address.module() {
                match self.graph.child(call, &step.name).filter(|_| reason != Reason::NoModule) {
                    Some(child) => call = child,
                    None => reason = Reason::NoModule,
                }
            }
            if reason != Reason::NoModule && self.graph.find(call, Part::Resource(address.local_block())).is_some() {
                continue;
            }
            let is_at_hand = self.graph.calls[call].module.is_some_and(|it| it.fidelity == Fidelity::Source);
            let ends = [Part::Whole, Part::Outputs].map(|part| self.graph.find(call, part));
            for id in objects {
                let differs = is_at_hand && self.plan_orphan(id, reason);
                let is_changing = self.settled.prediction.borrow().action(self.planner.plan, id) != Action::NoOp;
                for end in ends.into_iter().flatten().take(if is_at_hand { 1 } else { 2 }) {
                    is_reached[end] |= differs;
                    self.is_pending[end] |= is_changing && address.mode() == Mode::Managed;
                }
            }
        }
    }

    /// For an instance that the supposed sources do not make. Returns whether that differs from the baseline.
    fn plan_orphan(&mut self, id: InstanceId, reason: Reason) -> bool {
        let (old, address) = (&self.planner.plan[id], self.address_of(id).clone());
        let action = if self.statements.forgets(&address) { Action::Forget } else { Action::Delete };
        if old.action == action && old.address == address {
            return false;
        }
        let is_in_state = old.action != Action::Create && old.importing.is_none() && address.mode() == Mode::Managed;
        let stored = old.previous_address.as_ref().unwrap_or(&old.address);
        let previous_address = (*stored != address).then(|| stored.clone());
        let instance = is_in_state.then(|| Instance {
            reason: Some(if previous_address.is_some() && reason == Reason::NoResourceConfig {
                Reason::NoMoveTarget
            } else {
                reason
            }),
            previous_address,
            before: old.before.clone(),
            dependencies: old.dependencies.clone(),
            ..Instance::new(address, action)
        });
        instance.iter().for_each(|instance| self.check_destroy(instance));
        self.settled.prediction.borrow_mut().instances.insert(id, instance);
        true
    }

    /// The instances of a module call.
    pub fn scopes(&mut self, call: usize) -> Rc<[ScopeId]> {
        let Some(caller) = self.graph.calls[call].caller else { return [ScopeId::ROOT].into() };
        if let Some(known) = self.scopes.get(&call) {
            return known.clone();
        }
        let mut scopes = Vec::new();
        for &parent in &*self.scopes(caller.parent) {
            let steps = self.evaluator.scope(parent).steps.clone();
            let name = format!("module.{}", caller.name);
            let listed = || self.planner.worlds.world(Side::New).call(&steps, caller.name).present;
            let (keys, first) = (self.keys(parent, &name, caller.block.repeat.as_ref()), scopes.len());
            let is_unseen = keys.is_none();
            for key in keys.unwrap_or_else(listed) {
                scopes.push(
                    self.evaluator.scope_at(&[&steps[..], &[ModuleStep { name: caller.name.clone(), key }]].concat()),
                );
            }
            self.unseen_scopes.extend(scopes[first..].iter().filter(|_| is_unseen));
        }
        self.scopes.entry(call).or_insert(scopes.into()).clone()
    }

    /// The keys of a block or a call. None if they cannot be told, and so stay as the baseline has them.
    fn keys(&mut self, scope: ScopeId, name: &str, repeat: Option<&'a Repeat>) -> Option<Vec<Option<Key>>> {
        let fault = match self.evaluator.expansion(scope, repeat) {
            Ok(Some(keys)) => return Some(keys),
            Ok(None) => None,
            Err(fault) => Some(fault),
        };
        let (repeat, steps) = (repeat?, self.evaluator.scope(scope).steps.clone());
        let over = self.evaluator.repeated_over(scope, repeat).unwrap_or_else(Fault::into_unknown);
        let mut baseline = self.planner.evaluator.borrow_mut();
        let old_scope = baseline.scope_at(&steps);
        let old_repeat = baseline.scope(old_scope).module.and_then(|module| match name.strip_prefix("module.") {
            Some(call) => module.calls.get(call)?.repeat.as_ref(),
            None => module.resources.get(name)?.repeat.as_ref(),
        });
        let old_over = old_repeat.map(|it| baseline.repeated_over(old_scope, it).unwrap_or_else(Fault::into_unknown));
        let was_told =
            old_repeat.is_none() || baseline.expansion(old_scope, old_repeat).is_ok_and(|keys| keys.is_some());
        drop(baseline);
        if !was_told && crate::unknowns::are_identical(Some(&over), old_over.as_ref(), [self.settled, self.planner]) {
            return None;
        }
        match fault {
            Some(fault @ Fault::Error { .. }) if was_told => self.report(repeat.argument().span, name, fault.message()),
            None if was_told && self.settled.why_unknown(&over) == Unknown::AfterApply => {
                self.report_unknown_keys(name, repeat)
            }
            _ => {}
        }
        self.leave_unchecked(Unchecked::Instances(qualified(&self.evaluator.scope(scope).call_path, name)));
        None
    }

    pub fn leave_unchecked(&self, what: Unchecked) {
        let all = &mut self.settled.prediction.borrow_mut().unchecked;
        all.extend(Some(what).filter(|what| !all.contains(what)));
    }

    /// Plans the instances of a block, and adds the new ones to `objects`. Returns whether any differs from the baseline's.
    /// Unless it `is_edited`, an instance that the baseline has stays as it is.
    fn block(&mut self, node: usize, name: &str, objects: &mut Vec<InstanceId>, is_edited: bool) -> bool {
        let (plan, call) = (self.planner.plan, self.graph.nodes[node].call);
        let (Some(resource), Some(kind)) =
            (self.graph.calls[call].module.map(|it| &it.resources[name]), Address::parse(name))
        else {
            return false;
        };
        if kind.mode() == Mode::Ephemeral {
            return is_edited;
        }
        let mut waiting = FxHashMap::<Vec<ModuleStep>, Vec<InstanceId>>::default();
        objects.iter().for_each(|&id| waiting.entry(self.address_of(id).module().to_vec()).or_default().push(id));
        let mut differs = false;
        for &scope in &*self.scopes(call) {
            let steps = self.evaluator.scope(scope).steps.clone();
            let here = waiting.remove(&steps[..]).unwrap_or_default();
            let is_kept = |id: &&InstanceId| !matches!(plan[**id].action, Action::Delete | Action::Forget);
            let keys = self.keys(scope, name, resource.repeat.as_ref());
            if keys.is_none() || self.evaluator.lineage(scope).any(|it| self.unseen_scopes.contains(&it)) {
                self.settled.prediction.borrow_mut().unseen_keys.extend(&here);
            }
            let keys = keys
                .unwrap_or_else(|| here.iter().filter(is_kept).map(|&id| self.address_of(id).key().cloned()).collect());
            let mut by_key = FxHashMap::<Option<Key>, Vec<InstanceId>>::default();
            here.iter().for_each(|&id| by_key.entry(self.address_of(id).key().cloned()).or_default().push(id));
            let mut listing = Vec::new();
            for key in keys {
                let address = Address::new(steps.to_vec(), kind.mode(), kind.type_name(), kind.name(), key.clone());
                let importing = self.imports.get(&address).cloned();
                let baseline = self.claim(&mut by_key, &key, resource, importing.is_some());
                let env = Env::within(scope, resource.repeat.as_ref(), key.clone());
                let site = Site { node, address, resource, env, baseline, importing };
                let id = baseline.unwrap_or_else(|| {
                    self.next_id += 1;
                    objects.push(InstanceId(self.next_id - 1));
                    InstanceId(self.next_id - 1)
                });
                let planned = match kind.mode() {
                    _ if !is_edited && baseline.is_some_and(|id| plan[id].address == site.address) => None,
                    Mode::Data => self.data(&site, id),
                    _ => self.managed(&site, id),
                };
                differs |= planned.is_some();
                listing.push(self.settled.add(id, key, planned));
            }
            listing.order_by(|a, b| a.key.cmp(&b.key));
            self.settled.blocks.borrow_mut().entry(steps).or_default().insert(name.into(), listing);
            for (key, id) in by_key.into_iter().flat_map(|(key, ids)| ids.into_iter().map(move |id| (key.clone(), id)))
            {
                let reason = match (&resource.repeat, key) {
                    (Some(Repeat::Count(_)), Some(Key::Index(_))) => Reason::CountIndex,
                    (Some(Repeat::ForEach(_)), Some(Key::Name(_))) => Reason::EachKey,
                    (Some(Repeat::Enabled(_)), None) => Reason::Disabled,
                    _ => Reason::WrongRepetition,
                };
                differs |= self.plan_orphan(id, reason);
            }
        }
        waiting.into_values().flatten().fold(differs, |differs, id| self.plan_orphan(id, Reason::NoModule) | differs)
    }

    /// Takes the baseline's instance for a key. Terraform moves an object by itself when `count` comes or goes.
    fn claim(
        &self,
        by_key: &mut FxHashMap<Option<Key>, Vec<InstanceId>>,
        key: &Option<Key>,
        resource: &Resource,
        is_imported: bool,
    ) -> Option<InstanceId> {
        let plan = self.planner.plan;
        let implied = match (key, &resource.repeat) {
            (Some(Key::Index(0)), _) => Some(None),
            (None, None) => Some(Some(Key::Index(0))),
            _ => None,
        };
        let has_object =
            |id: &InstanceId| plan[*id].action != Action::Create && (is_imported || plan[*id].importing.is_none());
        let is_created = |id: &InstanceId| plan[*id].action == Action::Create;
        let mut take = |key: &Option<Key>, is_meant: &dyn Fn(&InstanceId) -> bool| {
            let ids = by_key.get_mut(key)?;
            Some(ids.swap_remove(ids.iter().position(is_meant)?))
        };
        take(key, &has_object).or_else(|| take(implied.as_ref()?, &has_object)).or_else(|| take(key, &is_created))
    }

    /// A node that is no resource, and that an edit reaches.
    fn value(&mut self, node: usize) {
        let call = &self.graph.calls[self.graph.nodes[node].call];
        match self.graph.nodes[node].part {
            Part::Outputs if call.module.is_none_or(|it| it.fidelity != Fidelity::Source) && call.caller.is_some() => {
                self.leave_unchecked(Unchecked::Module(call.path.clone()));
            }
            Part::Output(name) if call.caller.is_none() => self.root_output(name),
            _ => {}
        }
        self.check_value(node);
    }

    fn root_output(&mut self, name: &str) {
        let Some(output) = self.graph.calls[0].module.map(|root| &root.outputs[name]) else { return };
        let value =
            self.evaluator.evaluate(&output.value.expr, &Env::of(ScopeId::ROOT)).unwrap_or_else(Fault::into_unknown);
        if self.settled.unknown_parts(&value).1 {
            return;
        }
        let before =
            self.planner.plan.outputs.iter().find(|it| it.name == name).map(|it| it.before.clone()).unwrap_or_default();
        let after = value.sensitive_if(output.sensitive).to_plain();
        let action = match (before.is_null(), after.is_null()) {
            _ if before.same_as(&after) => Action::NoOp,
            (true, _) => Action::Create,
            (_, true) => Action::Delete,
            _ => Action::Update,
        };
        self.settled
            .prediction
            .borrow_mut()
            .outputs
            .insert(name.into(), Some(OutputChange { name: name.into(), action, before, after }));
    }

    fn finish(self) {
        let (plan, mut prediction) = (self.planner.plan, self.settled.prediction.borrow_mut());
        for output in plan.outputs.iter().filter(|it| self.graph.find(0, Part::Output(&it.name)).is_none()) {
            let gone = OutputChange { action: Action::Delete, after: Value::Null, ..output.clone() };
            prediction.outputs.insert(output.name.clone(), Some(gone).filter(|it| !it.before.is_null()));
        }
        let settled = prediction.instances.iter().filter(|(_, it)| it.as_ref().is_none_or(|it| !it.is_changing()));
        let quiet: FxHashSet<_> =
            settled.filter_map(|(id, _)| Some(&plan.instances.get(id.index())?.address)).collect();
        for (id, instance) in plan.all() {
            if instance.deposed.is_some() && !instance.is_changing() {
                prediction.instances.insert(
                    id,
                    Some(Instance { action: Action::Delete, after: LazyValue::default(), ..instance.clone() }),
                );
            } else if !instance.triggers.is_empty()
                && instance.triggers.iter().all(|it| it.resource().is_some_and(|it| quiet.contains(it)))
            {
                prediction.instances.insert(id, None);
            }
        }
    }
}

impl Settled<'_, '_> {
    /// With nothing planned, the baseline's instance stays.
    fn add(&self, id: InstanceId, key: Option<Key>, planned: Option<Planned>) -> Object {
        let (plan, mut prediction) = (self.planner.plan, self.prediction.borrow_mut());
        if let Some(Planned { instance, gaps }) = planned {
            self.gaps.borrow_mut().insert(id, gaps);
            prediction.instances.insert(id, Some(instance));
        }
        let values = prediction.instance(plan, id).map(|instance| instance.after.clone()).unwrap_or_default();
        Object { id, key, values, is_open: self.is_open(id, &prediction), is_lookup: false, answers: Vec::new() }
    }

    /// Those that a block keeps, or else only the one with this key.
    pub fn instances_of(&self, module: &[ModuleStep], block: &str, key: Option<&Key>) -> Vec<InstanceId> {
        let mut blocks = self.blocks.borrow_mut();
        if blocks.get(module).is_none_or(|known| !known.contains_key(block)) {
            let listing = self.planner.worlds.world(Side::New).block(module, block).unwrap_or_default();
            blocks.entry(module.into()).or_default().insert(block.into(), listing.present);
        }
        let all = &blocks[module][block];
        let found =
            key.map(|key| all.binary_search_by(|it| it.key.as_ref().cmp(&Some(key))).map_or(0..0, |at| at..at + 1));
        all[found.unwrap_or(0..all.len())].iter().map(|object| object.id).collect()
    }

    /// Whether the baseline has no object to tell all its attributes.
    fn is_open(&self, id: InstanceId, prediction: &Prediction) -> bool {
        id.index() >= self.planner.plan.instances.len() && prediction.instances.contains_key(&id)
    }
}

impl World for Settled<'_, '_> {
    fn block(&self, module: &[ModuleStep], block: &str) -> Option<Listing<Object>> {
        match self.blocks.borrow().get(module).and_then(|blocks| blocks.get(block)) {
            Some(objects) => Some(Listing { present: objects.clone(), ..Listing::default() }),
            None => self.planner.worlds.world(Side::New).block(module, block),
        }
    }

    fn call(&self, module: &[ModuleStep], call: &str) -> Listing<Option<Key>> {
        self.planner.worlds.world(Side::New).call(module, call)
    }

    fn stand_in(&self, _: &[ModuleStep], _: &str) -> Option<InstanceId> {
        None
    }

    fn is_complete(&self) -> bool {
        self.planner.worlds.world(Side::New).is_complete()
    }
}

impl Attributes for Settled<'_, '_> {
    fn held(&self, id: InstanceId, path: &Path) -> Held {
        let prediction = self.prediction.borrow();
        let Some(instance) = prediction.instances.get(&id).and_then(Option::as_ref) else {
            return self.planner.held(id, path);
        };
        let is_gap = |gaps: &Option<Vec<Str>>| {
            gaps.as_ref().is_none_or(|names| names.iter().any(|name| path.top().is_none_or(|top| top == name)))
        };
        match held_in(instance.after.get(), path, self.is_open(id, &prediction)) {
            Held::AfterApply if self.gaps.borrow().get(&id).is_some_and(is_gap) => Held::Unseen,
            held => held,
        }
    }
}

impl Attributes for Planner<'_> {
    fn held(&self, id: InstanceId, path: &Path) -> Held {
        self.plan.instances.get(id.index()).map_or(Held::Unseen, |it| held_in(it.after.get(), path, false))
    }
}
