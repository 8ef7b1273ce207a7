//! What could affect what: dependencies between blocks, from the configuration and the state.

mod declared;
mod recorded;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::Graph;
use whyplan_model::{Fidelity, InstanceId, Plan};

pub use declared::Resolver;

use crate::inventory::Inventory;

/// A position in [`BlockGraph::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

impl BlockId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Only blocks that have instances.
#[derive(Clone, Debug, Default)]
pub struct BlockGraph {
    pub blocks: Vec<Block>,
    /// False when the input may hide dependencies.
    pub is_complete: bool,
    of_instance: Vec<BlockId>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// As [`whyplan_model::Address::block`] spells it.
    pub address: String,
    pub instances: Vec<InstanceId>,
    /// Direct dependencies, in order.
    pub needs: Vec<BlockId>,
    pub needed_by: Vec<BlockId>,
    /// The part of `needs` that only the state shows.
    pub hidden_needs: Vec<BlockId>,
    /// Everything upstream according to the state, in order.
    pub recorded: Option<Rc<[BlockId]>>,
}

impl BlockGraph {
    pub fn new(plan: &Plan, inventory: &Inventory, nodes: &Graph) -> BlockGraph {
        let mut graph = BlockGraph::without_edges(plan, inventory);
        let declared = declared::needs(plan, nodes, &graph);
        graph.blocks.iter_mut().zip(declared).for_each(|(block, needs)| block.needs = needs);
        recorded::add(plan, inventory, &mut graph);
        for id in graph.ids() {
            for need in graph[id].needs.clone() {
                graph.blocks[need.index()].needed_by.push(id);
            }
        }
        let can = plan.capabilities();
        graph.is_complete = graph.blocks.iter().all(|block| {
            let in_source =
                inventory.resource(block.instances[0]).is_some_and(|each| each.fidelity == Fidelity::Source);
            let in_state = block.recorded.is_some() || !can.is_plan && can.lists_instances;
            in_source || in_state || plan[block.instances[0]].action.destroys() && can.lists_unchanged
        });
        graph
    }

    fn without_edges(plan: &Plan, inventory: &Inventory) -> BlockGraph {
        let mut graph = BlockGraph::default();
        let mut ids: FxHashMap<(&str, &str), BlockId> = FxHashMap::default();
        for (id, instance) in plan.all() {
            let name = (inventory[inventory.of(id)].call_path.as_str(), instance.address.local_block());
            let block = *ids.entry(name).or_insert_with(|| {
                graph.blocks.push(Block { address: instance.address.block(), ..Block::default() });
                BlockId(graph.blocks.len() as u32 - 1)
            });
            graph.blocks[block.index()].instances.push(id);
            graph.of_instance.push(block);
        }
        graph
    }

    pub fn ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn block_of(&self, instance: InstanceId) -> BlockId {
        self.of_instance[instance.index()]
    }

    /// Everything that a block needs, directly or not.
    pub fn upstream(&self, block: BlockId) -> FxHashSet<BlockId> {
        closure(self[block].needs.iter().copied(), |each| self[each].needs.iter().copied())
    }

    /// Everything that needs a block, directly or not.
    pub fn downstream(&self, block: BlockId) -> FxHashSet<BlockId> {
        closure(self[block].needed_by.iter().copied(), |each| self[each].needed_by.iter().copied())
    }
}

impl std::ops::Index<BlockId> for BlockGraph {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

/// `starts`, and all that `next` leads to from them.
pub fn closure<T: Copy + Eq + std::hash::Hash, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    next: impl Fn(T) -> I,
) -> FxHashSet<T> {
    let (mut seen, mut pending) = (FxHashSet::default(), Vec::from_iter(starts));
    while let Some(each) = pending.pop() {
        if seen.insert(each) {
            pending.extend(next(each));
        }
    }
    seen
}
