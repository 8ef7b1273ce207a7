//! Goes through the changes as an apply would, and fills each in from those before it.

use std::cell::OnceCell;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::changed_leaves;
use whyplan_lang::{Evaluator, Patches};
use whyplan_model::{Action, Bundle, Fidelity, InstanceId, Mode, Path, Plan, Resource, Step, Value};
use whyplan_sort::Sort;

use super::fit::Keeping;
use super::sketch::Sketcher;
use super::stages::{Filled, Filling};
use super::{Foresight, Stage};
use crate::prove::Settings;
use crate::{Explanation, Side, Worlds};

/// How much the plan changes of what a data source may find.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Upset {
    Nothing,
    Labels,
    /// The objects stay, and so do their ids.
    Settings,
    Objects,
}

#[derive(Default)]
pub struct Lookups<'p> {
    pub upsets: FxHashMap<&'p str, Upset>,
    /// The resource that writes each file.
    pub writers: Option<FxHashMap<&'p str, InstanceId>>,
}

pub struct Apply<'p> {
    pub bundle: &'p Bundle,
    pub plan: &'p Plan,
    pub explanation: &'p Explanation,
    /// One of each for each [`Stage`].
    pub worlds: &'p [Filled<'p>; 3],
    pub evaluators: [Evaluator<'p>; 3],
    pub settings: [Settings; 3],
    pub sketcher: Sketcher<'p>,
    pub lookups: Lookups<'p>,
    /// Whether anything is to be shown, so that documents need their previews too.
    pub shows_any: bool,
    by_type: OnceCell<FxHashMap<&'p str, Vec<InstanceId>>>,
}

/// Judges the instances that are `wanted`, and previews those that are `shown`. With none, it tells what is applied.
pub fn run(
    bundle: &Bundle,
    plan: &Plan,
    explanation: &Explanation,
    wanted: &FxHashSet<InstanceId>,
    shown: Option<&FxHashSet<InstanceId>>,
) -> Foresight {
    let (mut foresight, none, wants_applied) = (Foresight::default(), FxHashSet::default(), shown.is_none());
    let shown = shown.unwrap_or(&none);
    if wanted.is_empty() || bundle.secrets.hides_all_values() {
        return foresight;
    }
    // What a function makes of an unmarked copy of a secret is in no plan, and could not be masked afterwards.
    let is_secret = |text: &str| !bundle.secrets.ranges(text).is_empty();
    let (mut planned, no_patches) = (Worlds::new(bundle, plan), Patches::default());
    if !shown.is_empty() && !bundle.secrets.is_empty() {
        planned.program.is_secret = Some(&is_secret);
    }
    let worlds = Stage::ALL.map(|_| Filled::new(planned.world(Side::New)));
    let evaluator = |world| Evaluator::new(&planned.program, world, &no_patches, plan.instances.len());
    let mut apply = Apply {
        bundle,
        plan,
        explanation,
        worlds: &worlds,
        evaluators: [evaluator(&worlds[0]), evaluator(&worlds[1]), evaluator(&worlds[2])],
        settings: Default::default(),
        sketcher: Sketcher::new(plan),
        lookups: Lookups::default(),
        shows_any: !shown.is_empty(),
        by_type: OnceCell::new(),
    };
    for id in in_order(explanation, wanted) {
        apply.fill_in(id, shown.contains(&id), &mut foresight);
    }
    if wants_applied {
        let (trial, world) = (&mut apply.evaluators[Stage::Trial as usize], &worlds[Stage::Trial as usize]);
        let output = |it: &whyplan_model::OutputChange| {
            trial
                .output(whyplan_lang::ScopeId::ROOT, &it.name)
                .map_or_else(|_| it.after.clone(), |value| value.to_plain())
        };
        foresight.applied.outputs = plan.outputs.iter().map(output).collect();
        foresight.applied.instances = wanted.iter().filter_map(|&id| Some((id, world.get(id)?))).collect();
    }
    Foresight { holes: apply.sketcher.holes, ..foresight }
}

/// By blocks, as Terraform goes, since a local that one instance reads may read all the instances of another block.
fn in_order(explanation: &Explanation, wanted: &FxHashSet<InstanceId>) -> Vec<InstanceId> {
    let (blocks, mut needs) = (&explanation.graph, DiGraph::<(), ()>::default());
    blocks.ids().for_each(|_| _ = needs.add_node(()));
    needs.extend_with_edges(blocks.ids().flat_map(|id| blocks[id].needs.iter().map(move |need| (id.0, need.0))));
    let inferred = explanation.edges.iter().filter(|edge| !edge.evidence.is_proven() && !blocks.is_complete);
    needs.extend_with_edges(inferred.map(|edge| (blocks.block_of(edge.to).0, blocks.block_of(edge.from).0)));
    let mut rank = vec![0; blocks.blocks.len()];
    for (position, component) in kosaraju_scc(&needs).iter().enumerate() {
        component.iter().for_each(|block| rank[block.index()] = position);
    }
    let mut order: Vec<_> = explanation.order.iter().copied().filter(|id| wanted.contains(id)).collect();
    order.order_by_key(|&id| rank[blocks.block_of(id).index()]);
    order
}

impl<'p> Apply<'p> {
    fn fill_in(&mut self, id: InstanceId, is_shown: bool, foresight: &mut Foresight) {
        let instance = &self.plan[id];
        let planned = instance.after.get();
        let mut filling = Filling { sure: planned.clone(), trial: planned.clone() };
        let (unknowns, computed) = self.fill_arguments(id, &mut filling, is_shown);
        let is_kept = if instance.action == Action::Read {
            let is_asked_in_full = unknowns.iter().all(|unknown| !filling.sure.at(&unknown.path).has_unknown());
            self.fill_answer(id, &computed, is_asked_in_full, &mut filling)
        } else {
            self.fill_computed(id, &computed, &mut filling);
            let is_as_before = || changed_leaves(instance.before.get(), &filling.sure).iter().all(|it| it.is_noise());
            instance.action == Action::Update && !unknowns.is_empty() && is_as_before()
        };
        foresight.kept.extend(is_kept.then_some(id));
        foresight.unknowns.insert(id, unknowns);
        self.worlds[Stage::Sure as usize].set(id, filling.sure);
        self.worlds[Stage::Trial as usize].set(id, filling.trial);
    }

    /// What an instance holds at a stage.
    pub fn values(&self, stage: Stage, id: InstanceId) -> whyplan_model::LazyValue {
        self.worlds[stage as usize].get(id).unwrap_or_else(|| self.plan[id].after.clone())
    }

    pub fn resource(&self, id: InstanceId) -> Option<&'p Resource> {
        self.plan.config.as_deref()?.resource(&self.plan[id].address)
    }

    /// The instance's block, if its expressions are at hand.
    pub fn source(&self, id: InstanceId) -> Option<&'p Resource> {
        self.resource(id).filter(|resource| resource.fidelity == Fidelity::Source)
    }

    pub fn keeping(&self, id: InstanceId) -> Keeping {
        let is_verbatim = whyplan_providers::facts::is_verbatim(self.plan[id].address.type_name());
        // Plan text prints JSON in a spelling of its own.
        if is_verbatim && self.plan.capabilities().lists_unchanged { Keeping::Verbatim } else { Keeping::Loose }
    }

    /// The managed instances.
    pub fn by_type(&self) -> &FxHashMap<&'p str, Vec<InstanceId>> {
        self.by_type.get_or_init(|| {
            let mut by_type: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (id, instance) in self.plan.all().filter(|(_, it)| it.address.mode() == Mode::Managed) {
                by_type.entry(instance.address.type_name()).or_default().push(id);
            }
            by_type
        })
    }
}

pub fn unknown_paths(value: &Value) -> Vec<Path> {
    fn collect(value: &Value, path: &mut Vec<Step>, found: &mut Vec<Path>) {
        let mut enter = |step: Step, part: &Value| {
            path.push(step);
            collect(part, path, found);
            path.pop();
        };
        match value.exposed() {
            Value::List(items) => items.iter().enumerate().for_each(|(at, item)| enter(Step::Index(at), item)),
            Value::Map(map) => map.iter().for_each(|(key, member)| enter(Step::Key(key.clone()), member)),
            Value::Unknown if !path.is_empty() => found.push(Path(path.clone())),
            _ => {}
        }
    }
    let mut found = Vec::new();
    collect(value, &mut Vec::new(), &mut found);
    found
}
