//! The dependencies between blocks that a configuration shows, followed through locals, inputs and outputs.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use whyplan_lang::{Graph, Part};
use whyplan_model::{Plan, qualified};
use whyplan_sort::Sort;

use super::{BlockGraph, BlockId, closure};

/// Tells which blocks with instances lie behind the nodes of a configuration.
pub struct Resolver<'a> {
    pub nodes: &'a Graph<'a>,
    blocks: BTreeMap<&'a str, BlockId>,
    /// For each node, the block that it is, if that has instances.
    own: Vec<Option<BlockId>>,
    /// For each node, the nearest blocks that it needs.
    needs: Vec<Vec<BlockId>>,
}

/// Each block's direct dependencies.
pub fn needs(plan: &Plan, nodes: &Graph, graph: &BlockGraph) -> Vec<Vec<BlockId>> {
    let resolver = Resolver::new(nodes, graph);
    let of_block = |id: BlockId| {
        let address = &plan[graph[id].instances[0]].address;
        let call = nodes.call(&address.module_call())?;
        let mut needs = resolver.needs[nodes.find(call, Part::Resource(address.local_block()))?].clone();
        needs.retain(|&need| need != id);
        // A block that needs a neighbour in its module waits for the module's call through that neighbour.
        let neighbours = format!("{}.", nodes.calls[call].path);
        if !needs.iter().any(|&need| graph[need].address.starts_with(&neighbours)) {
            needs.extend(resolver.behind(nodes.find(call, Part::Expansion)?).iter().filter(|&&need| need != id));
        }
        needs.order();
        needs.dedup();
        Some(needs)
    };
    graph.ids().map(|id| of_block(id).unwrap_or_default()).collect()
}

impl<'a> Resolver<'a> {
    pub fn new(nodes: &'a Graph<'a>, graph: &'a BlockGraph) -> Resolver<'a> {
        let blocks = graph.ids().map(|id| (graph[id].address.as_str(), id)).collect();
        let mut resolver = Resolver { nodes, blocks, own: Vec::new(), needs: vec![Vec::new(); nodes.nodes.len()] };
        resolver.own = nodes.nodes.iter().map(|node| resolver.block(node.call, node.part)).collect();
        // A paste may name a block that it does not hold.
        for (node, mention) in &nodes.undeclared {
            let call = nodes.written_in(nodes.nodes[*node].call, mention.at);
            let named = call.map(|call| match mention.child {
                Some(name) => resolver.within_child(call, name),
                None => Vec::from_iter(resolver.block(call, mention.to)),
            });
            resolver.needs[*node].extend(named.into_iter().flatten());
        }
        nodes.order.iter().for_each(|&node| resolver.needs[node] = resolver.nearest(node));
        resolver
    }

    /// A block with no instances still orders what is above it before what is below it.
    pub fn behind(&self, node: usize) -> &[BlockId] {
        if self.own[node].is_some() { self.own[node].as_slice() } else { &self.needs[node] }
    }

    pub fn block(&self, call: usize, part: Part) -> Option<BlockId> {
        let Part::Resource(name) = part else { return None };
        self.blocks.get(qualified(&self.nodes.calls[call].path, name).as_str()).copied()
    }

    pub fn within_child(&self, call: usize, name: &str) -> Vec<BlockId> {
        self.within(&qualified(&self.nodes.calls[call].path, &format!("module.{name}")))
    }

    fn nearest(&self, node: usize) -> Vec<BlockId> {
        let (here, mut found) = (&self.nodes.nodes[node], self.needs[node].clone());
        let is_written = |&&need: &&usize| match self.nodes.nodes[need].part {
            Part::Expansion => matches!(here.part, Part::Expansion | Part::Whole),
            part => !matches!(part, Part::Provider(_)),
        };
        found.extend(here.needs.iter().filter(is_written).flat_map(|&need| self.behind(need)));
        if here.part == Part::Whole {
            found.extend(self.within(&self.nodes.calls[here.call].path));
        }
        found.order();
        found.dedup();
        found
    }

    /// Also those that the configuration no longer has.
    fn within(&self, call_path: &str) -> Vec<BlockId> {
        let prefix = format!("{call_path}.");
        let from_prefix = self.blocks.range(prefix.as_str()..);
        from_prefix.take_while(|(address, _)| address.starts_with(&prefix)).map(|(_, &id)| id).collect()
    }
}

impl BlockGraph {
    /// These blocks, and all that the configuration itself shows them to need.
    pub fn declared_closure(&self, blocks: &[BlockId]) -> FxHashSet<BlockId> {
        closure(blocks.iter().copied(), |id| {
            let block = &self[id];
            block.needs.iter().copied().filter(|need| block.hidden_needs.binary_search(need).is_err())
        })
    }
}
