//! The two sides of a plan, as worlds in which its configuration can be evaluated.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use whyplan_lang::{Evaluator, Graph, Listing, Object, Patches, Program, World};
use whyplan_model::{Action, Bundle, Config, Drift, Fidelity, InstanceId, Key, Mode, ModuleStep, Plan};
use whyplan_sort::Sort;

const NO_CONFIG: &Config = &Config {
    modules: BTreeMap::new(),
    folders: BTreeMap::new(),
    files: BTreeMap::new(),
    searches: BTreeMap::new(),
    provider_versions: BTreeMap::new(),
    whereabouts: whyplan_model::Whereabouts::NOWHERE,
};

/// What the evaluators of one plan borrow.
pub struct Worlds<'p> {
    pub program: Program<'p>,
    new: PlanWorld<'p>,
    old: PlanWorld<'p>,
    no_patches: Patches,
    graph: OnceCell<Graph<'p>>,
    /// That of the plan's configuration, where other plans have the same.
    pub shared_graph: Option<&'p Graph<'p>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Resources hold what is planned. With sources alone, they hold what their blocks set.
    New,
    /// Resources hold what they held before.
    Old,
}

impl<'p> Worlds<'p> {
    pub fn new(bundle: &'p Bundle, plan: &'p Plan) -> Worlds<'p> {
        let (config, can) = (plan.config.as_deref().unwrap_or(NO_CONFIG), plan.capabilities());
        let mut program =
            Program::new(config, &bundle.documents, &plan.variables, can.lists_variables || !can.lists_instances);
        plan.base.iter().for_each(|base| assume_edited_defaults(&mut program, &base.config));
        program.timestamp.clone_from(&plan.timestamp);
        program.workspace.clone_from(&plan.workspace);
        let [new, old] = [Side::New, Side::Old].map(|side| PlanWorld { plan, side, index: Default::default() });
        Worlds { program, new, old, no_patches: Patches::default(), graph: OnceCell::new(), shared_graph: None }
    }

    /// Of the plan's own configuration.
    pub fn graph(&self) -> &Graph<'p> {
        self.shared_graph.unwrap_or_else(|| self.graph.get_or_init(|| Graph::new(self.program.config)))
    }

    pub fn evaluator(&self, side: Side) -> Evaluator<'_> {
        self.evaluator_of(&self.program, side, &self.no_patches)
    }

    /// For another configuration, or this one with patches.
    pub fn evaluator_of<'a>(&'a self, program: &'a Program<'a>, side: Side, patches: &'a Patches) -> Evaluator<'a> {
        Evaluator::new(program, self.world(side), patches, self.new.plan.instances.len())
    }

    pub fn world(&self, side: Side) -> &dyn World {
        if side == Side::New { &self.new } else { &self.old }
    }
}

/// Plan text does not say whether a default holds. One that was edited is taken to, and the plan's values check it.
fn assume_edited_defaults(program: &mut Program, before: &Config) {
    let Some((now, before)) = program.config.modules.get("").zip(before.modules.get("")) else { return };
    for (name, variable) in &now.variables {
        let old = before.variables.get(name).filter(|old| old.setting.is_none()).and_then(|old| old.default.as_ref());
        if let (None, Some(old), Some(new)) = (program.root_value(name), old, &variable.default)
            && whyplan_lang::constant(&old.expr) != whyplan_lang::constant(&new.expr)
        {
            program.set_root_value(name, &new.expr);
        }
    }
}

struct PlanWorld<'p> {
    plan: &'p Plan,
    side: Side,
    index: OnceCell<Index<'p>>,
}

type Place<'p> = (&'p [ModuleStep], &'p str);

#[derive(Default)]
struct Index<'p> {
    /// In the order of their keys, without deposed objects.
    blocks: FxHashMap<Place<'p>, Vec<(Option<&'p Key>, InstanceId)>>,
    /// The managed instances within each instance of a module call.
    calls: FxHashMap<Place<'p>, FxHashMap<Option<&'p Key>, Vec<InstanceId>>>,
    /// The changes of each block name, whatever their module.
    namesakes: FxHashMap<&'p str, Vec<InstanceId>>,
    vanished: FxHashMap<&'p str, &'p Drift>,
}

impl<'p> PlanWorld<'p> {
    fn index(&self) -> &Index<'p> {
        self.index.get_or_init(|| {
            let (mut index, plan) = (Index::default(), self.plan);
            index.vanished.extend(plan.drift.iter().filter(|it| it.deleted).map(|it| (it.address.as_str(), it)));
            for (id, instance) in plan.all().filter(|(_, instance)| instance.deposed.is_none()) {
                // What has moved was at its old address for the old configuration, and is at its new one for the new.
                let moved = instance.previous_address.iter().filter(|_| self.side == Side::Old);
                for address in [&instance.address].into_iter().chain(moved) {
                    index
                        .blocks
                        .entry((address.module(), address.local_block()))
                        .or_default()
                        .push((address.key(), id));
                    for (depth, step) in address.module().iter().enumerate() {
                        let instances = index.calls.entry((&address.module()[..depth], &step.name)).or_default();
                        let within = instances.entry(step.key.as_ref()).or_default();
                        within.extend((address.mode() == Mode::Managed).then_some(id));
                    }
                }
                if instance.is_changing() && !plan.capabilities().lists_unchanged {
                    index.namesakes.entry(instance.address.local_block()).or_default().push(id);
                }
            }
            index.blocks.values_mut().for_each(|instances| instances.order());
            index
        })
    }

    fn object(&self, id: InstanceId, key: Option<&Key>) -> Option<Object> {
        let instance = &self.plan[id];
        let is_data = instance.address.mode() == Mode::Data;
        let values = match (self.side, instance.action) {
            (Side::New, Action::Delete | Action::Forget) => return None,
            (Side::Old, Action::Create) => &self.index().vanished.get(instance.address.as_str())?.before,
            (Side::New, _) | (_, Action::Read) => &instance.after,
            (Side::Old, _) => &instance.before,
        };
        let is_read = is_data && !instance.is_changing();
        let answers: Vec<_> = match self.side {
            Side::New => Vec::new(),
            Side::Old => instance.last_read.iter().chain(is_read.then_some(values)).cloned().collect(),
        };
        Some(Object {
            id,
            key: key.cloned(),
            values: values.clone(),
            is_open: false,
            is_lookup: is_read || !answers.is_empty(),
            answers,
        })
    }

    fn is_excerpt(&self, module: &[ModuleStep]) -> bool {
        let call: Vec<_> = module.iter().map(|step| format!("module.{}", step.name)).collect();
        let module = self.plan.config.as_ref().and_then(|config| config.modules.get(&call.join(".")));
        module.is_some_and(|module| module.fidelity == Fidelity::Excerpt)
    }
}

impl World for PlanWorld<'_> {
    fn block(&self, module: &[ModuleStep], block: &str) -> Option<Listing<Object>> {
        let (index, status) = (self.index(), &self.plan.status);
        let Some(instances) = index.blocks.get(&(module, block)).filter(|_| self.plan.capabilities().lists_instances)
        else {
            if self.plan.capabilities().lists_instances && self.is_excerpt(module) {
                // Pasted HCL does not say which module it is from, so a name may be found in another.
                let namesakes = index.namesakes.get(block).into_iter().flatten();
                let present = namesakes.filter_map(|&id| self.object(id, None)).collect();
                return Some(Listing { present, moving: Vec::new(), is_guess: true });
            }
            let may_be_left_out = status.errored || status.targeted || block.starts_with(Mode::Ephemeral.prefix());
            return (self.plan.capabilities().lists_instances && !may_be_left_out).then(Listing::default);
        };
        let is_moving =
            |id: &InstanceId| matches!(self.plan[*id].action, Action::Create | Action::Delete | Action::Forget);
        Some(Listing {
            present: instances.iter().filter_map(|&(key, id)| self.object(id, key)).collect(),
            moving: instances.iter().map(|&(_, id)| id).filter(is_moving).collect(),
            is_guess: false,
        })
    }

    fn call(&self, module: &[ModuleStep], call: &str) -> Listing<Option<Key>> {
        let mut listing = Listing::default();
        if !self.plan.capabilities().lists_instances {
            return listing;
        }
        for (key, within) in self.index().calls.get(&(module, call)).into_iter().flatten() {
            let all = |action| !within.is_empty() && within.iter().all(|&id| self.plan[id].action == action);
            if all(Action::Create) || all(Action::Delete) {
                listing.moving.extend(within);
            }
            if !all(if self.side == Side::New { Action::Delete } else { Action::Create }) {
                listing.present.push(key.cloned());
            }
        }
        listing.present.order();
        listing.moving.order();
        listing
    }

    fn stand_in(&self, module: &[ModuleStep], block: &str) -> Option<InstanceId> {
        let keyless: Vec<_> = module.iter().map(|step| ModuleStep { name: step.name.clone(), key: None }).collect();
        self.index().blocks.get(&(&keyless[..], block))?.first().map(|&(_, id)| id)
    }

    fn is_complete(&self) -> bool {
        let can = self.plan.capabilities();
        can.lists_unchanged || !can.lists_instances
    }
}
