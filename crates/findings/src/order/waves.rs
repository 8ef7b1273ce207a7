//! Puts each operation in the first wave in which it can start, by the edges of Terraform's apply graph.
//!
//! A create or update waits for those of all that its configuration refers to. Destroys go by the dependencies in the
//! state instead, which may be ones that this very change takes out. With B depending on A there:
//!
//! - B is destroyed before A is.
//! - A destroy of either comes before a create or update of either, or with `create_before_destroy`, after it.

use std::rc::Rc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use whyplan_model::{Action, Form, Instance, InstanceId, Plan, Replacement, Str, Trigger};
use whyplan_sort::Sort;

use super::blocks::Blocks;
use super::{Operation, OperationKind};

pub struct Waves {
    pub waves: Vec<Vec<Operation>>,
    pub has_cycle: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Phase {
    EarlyDestroy,
    Apply,
    /// With `create_before_destroy`.
    LateDestroy,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Start,
    End,
}

/// The operations of a block that a [`Milestone`] stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach<'a> {
    Block,
    ModuleInstance(&'a str),
    /// With those of all that the block needs, directly or not.
    Upstream,
}

/// The start or end of many operations. An edge to it stands for an edge to each, which keeps the graph linear in size.
type Milestone<'a> = (Side, Phase, usize, Reach<'a>);

const MILESTONES: [(Side, Phase); 5] = [
    (Side::Start, Phase::EarlyDestroy),
    (Side::End, Phase::EarlyDestroy),
    (Side::Start, Phase::Apply),
    (Side::End, Phase::Apply),
    (Side::Start, Phase::LateDestroy),
];

/// The milestones of an operation's dependencies that it waits for (`End`) or holds up (`Start`).
fn ties_of(phase: Phase) -> [Option<(Side, Phase)>; 3] {
    let starts = |phase| Some((Side::Start, phase));
    match phase {
        Phase::Apply => [Some((Side::End, Phase::EarlyDestroy)), starts(Phase::LateDestroy), None],
        Phase::EarlyDestroy => [starts(Phase::EarlyDestroy), starts(Phase::LateDestroy), starts(Phase::Apply)],
        Phase::LateDestroy => {
            [starts(Phase::EarlyDestroy), starts(Phase::LateDestroy), Some((Side::End, Phase::Apply))]
        }
    }
}

pub fn of(plan: &Plan, blocks: &Blocks) -> Waves {
    let mut graph = ApplyGraph { plan, blocks, steps: DiGraph::new(), milestones: FxHashMap::default() };
    graph.add_upstream_milestones();
    let operations: Vec<_> = plan.changes().flat_map(|(id, _)| graph.add_operations(id)).collect();
    graph.tie_to_dependencies(&operations);
    graph.tie_by_address(&operations);
    graph.into_waves()
}

struct ApplyGraph<'a> {
    plan: &'a Plan,
    blocks: &'a Blocks<'a>,
    /// An edge leads to what comes later. A milestone has no operation.
    steps: DiGraph<(Phase, Option<Operation>), ()>,
    milestones: FxHashMap<Milestone<'a>, NodeIndex>,
}

type Added = (InstanceId, Phase, NodeIndex);

impl<'a> ApplyGraph<'a> {
    fn add_upstream_milestones(&mut self) {
        for (block, needs) in self.blocks.needs.iter().enumerate() {
            for (side, phase) in MILESTONES {
                let own = self.milestone((side, phase, block, Reach::Upstream));
                needs.iter().for_each(|&need| self.tie(own, (side, phase, need, Reach::Upstream)));
            }
        }
    }

    fn add_operations(&mut self, instance: InstanceId) -> Vec<Added> {
        let it = &self.plan[instance];
        let removal = match it.action {
            Action::Replace(Replacement::ForgetOld) => Some((Phase::EarlyDestroy, OperationKind::Forget)),
            Action::Forget => {
                self.steps.add_node((Phase::Apply, Some(Operation { instance, kind: OperationKind::Forget })));
                None
            }
            action => action.destroys().then(|| (self.phase_of_destroy(instance), OperationKind::Destroy)),
        };
        let applied = match it.action {
            Action::Read => Some(OperationKind::Read),
            Action::Update | Action::Unrecognised => Some(OperationKind::Update),
            action => action.creates().then_some(OperationKind::Create),
        };
        let add = |(phase, kind)| {
            let node = self.steps.add_node((phase, Some(Operation { instance, kind })));
            self.enter(node, instance, phase, &[Side::Start, Side::End]);
            (instance, phase, node)
        };
        removal.into_iter().chain(applied.map(|kind| (Phase::Apply, kind))).map(add).collect()
    }

    fn phase_of_destroy(&self, id: InstanceId) -> Phase {
        let it = &self.plan[id];
        let is_late = match it.action {
            Action::Replace(Replacement::DestroyFirst) => false,
            Action::Replace(Replacement::CreateFirst) => true,
            _ if it.deposed.is_some() || it.create_before_destroy => true,
            // Only a saved plan is sure to hold the state's flag.
            _ => self.plan.form != Form::Saved && self.blocks.creates_first(self.block(id)),
        };
        if is_late { Phase::LateDestroy } else { Phase::EarlyDestroy }
    }

    /// Counts a node among the operations of an instance's block.
    fn enter(&mut self, node: NodeIndex, id: InstanceId, phase: Phase, sides: &[Side]) {
        for reach in [Reach::Block, Reach::ModuleInstance(self.plan[id].address.module_text()), Reach::Upstream] {
            for &side in sides {
                let milestone = self.milestone((side, phase, self.block(id), reach));
                let (first, second) = if side == Side::Start { (milestone, node) } else { (node, milestone) };
                self.steps.add_edge(first, second, ());
            }
        }
    }

    fn tie_to_dependencies(&mut self, operations: &[Added]) {
        let (plan, blocks) = (self.plan, self.blocks);
        let all = &blocks.graph.blocks;
        let by_address: FxHashMap<_, _> = all.iter().enumerate().map(|(at, it)| (it.address.as_str(), at)).collect();
        let calls: Vec<_> = all.iter().map(|block| plan[block.instances[0]].address.module_call()).collect();
        let is_changing: Vec<_> = all.iter().map(|it| it.instances.iter().any(|&id| plan[id].is_changing())).collect();
        let changing_in = |list: &[Str]| -> Vec<usize> {
            list.iter().filter_map(|it| by_address.get(it.as_str()).copied()).filter(|&it| is_changing[it]).collect()
        };
        let mut resolved = FxHashMap::default();
        for &(id, phase, node) in operations {
            let block = self.block(id);
            if phase == Phase::Apply {
                self.wait_for_references(node, id);
            }
            let dependencies: Vec<_> = match stored_dependencies(&plan[id]) {
                Some(list) => {
                    let own_module = Reach::ModuleInstance(plan[id].address.module_text());
                    let reach = |other: usize| if calls[other] == calls[block] { own_module } else { Reach::Block };
                    let others = resolved.entry(Rc::as_ptr(list)).or_insert_with(|| changing_in(list)).iter();
                    others.filter(|&&other| other != block).map(|&other| (other, reach(other))).collect()
                }
                None => blocks.needs[block].iter().map(|&need| (need, Reach::Upstream)).collect(),
            };
            for (side, theirs) in ties_of(phase).into_iter().flatten() {
                dependencies.iter().for_each(|&(other, reach)| self.tie(node, (side, theirs, other, reach)));
            }
        }
    }

    fn wait_for_references(&mut self, node: NodeIndex, id: InstanceId) {
        for &need in &self.blocks.needs[self.block(id)] {
            self.tie(node, (Side::End, Phase::Apply, need, Reach::Upstream));
        }
    }

    /// Orders the objects of one address, and the actions that its change invokes.
    fn tie_by_address(&mut self, operations: &[Added]) {
        let plan = self.plan;
        let mut main_of = FxHashMap::default();
        for &(id, phase, node) in operations {
            let main = main_of.entry(&plan[id].address).or_insert((id, phase, node));
            if phase == Phase::Apply {
                *main = (id, phase, node);
            }
        }
        for &(id, phase, node) in operations {
            match (phase, main_of[&plan[id].address]) {
                (Phase::EarlyDestroy, (_, Phase::Apply, main)) => _ = self.steps.add_edge(node, main, ()),
                (Phase::LateDestroy, (_, Phase::Apply, main)) => _ = self.steps.add_edge(main, node, ()),
                _ => {}
            }
        }
        for (instance, action) in plan.changes().filter(|(_, it)| it.action == Action::Invoke) {
            let triggers = action.triggers.iter().chain(action.triggers.is_empty().then_some(&Trigger::Command));
            for trigger in triggers {
                let node =
                    self.steps.add_node((Phase::Apply, Some(Operation { instance, kind: OperationKind::Invoke })));
                let Some(&(id, phase, main)) = trigger.resource().and_then(|it| main_of.get(it)) else { continue };
                if matches!(trigger, Trigger::Before(_)) {
                    self.steps.add_edge(node, main, ());
                    if phase == Phase::Apply {
                        self.wait_for_references(node, id);
                    }
                } else {
                    self.steps.add_edge(main, node, ());
                    self.enter(node, id, phase, &[Side::End]);
                }
            }
        }
    }

    fn into_waves(self) -> Waves {
        let (mut waves, mut earliest) = (Vec::<Vec<Operation>>::new(), vec![0; self.steps.node_count()]);
        let components = kosaraju_scc(&self.steps);
        let has_cycle = components.iter().any(|component| component.len() > 1);
        for mut component in components.into_iter().rev() {
            // In a cycle, at least each instance's own operations stay in order.
            component.order_by_key(|&node| (self.steps[node].0, node));
            for node in component {
                let (wave, operation) = (earliest[node.index()], self.steps[node].1);
                if let Some(operation) = operation {
                    waves.resize_with(waves.len().max(wave + 1), Vec::new);
                    waves[wave].push(operation);
                }
                for later in self.steps.neighbors(node) {
                    earliest[later.index()] = earliest[later.index()].max(wave + usize::from(operation.is_some()));
                }
            }
        }
        waves.iter_mut().for_each(|wave| wave.order_by_key(|operation| (operation.kind, operation.instance)));
        Waves { waves, has_cycle }
    }

    fn block(&self, id: InstanceId) -> usize {
        self.blocks.graph.block_of(id).index()
    }

    fn milestone(&mut self, key: Milestone<'a>) -> NodeIndex {
        *self.milestones.entry(key).or_insert_with(|| self.steps.add_node((key.1, None)))
    }

    /// Puts a node before a start, or after an end.
    fn tie(&mut self, node: NodeIndex, key: Milestone<'a>) {
        let milestone = self.milestone(key);
        let (first, second) = if key.0 == Side::Start { (node, milestone) } else { (milestone, node) };
        self.steps.add_edge(first, second, ());
    }
}

/// None where Terraform goes by the configuration, or the input holds no state.
fn stored_dependencies(instance: &Instance) -> Option<&Rc<[Str]>> {
    instance.dependencies.as_ref().filter(|_| !matches!(instance.action, Action::Create | Action::Read))
}
