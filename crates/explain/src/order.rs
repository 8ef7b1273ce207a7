//! Makes the edges acyclic and puts the changes in their order.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use whyplan_model::{InstanceId, Plan};
use whyplan_sort::Sort;

use crate::{Edge, Story};

/// Also sorts the edges, and drops all but the best of those between the same two attributes.
pub fn break_cycles(edges: &mut Vec<Edge>, instances: usize) {
    edges.retain(|edge| edge.from != edge.to);
    edges.order_by(|a, b| {
        (a.to, a.from, &a.to_path, &a.from_path, a.evidence).cmp(&(b.to, b.from, &b.to_path, &b.from_path, b.evidence))
    });
    edges.dedup_by(|a, b| (a.to, a.from) == (b.to, b.from) && a.to_path == b.to_path && a.from_path == b.from_path);
    loop {
        let components = components(instances, edges);
        if components.len() == instances {
            return;
        }
        drop_weakest(&components, edges, instances);
    }
}

/// Gives each story its edges, and returns the changes, each after all that have an edge to it.
pub fn arrange(plan: &Plan, edges: &[Edge], stories: &mut [Story]) -> Vec<InstanceId> {
    for (position, edge) in edges.iter().enumerate() {
        stories[edge.to.index()].incoming.push(position);
        stories[edge.from.index()].outgoing.push(position);
    }
    let order = components(stories.len(), edges).into_iter().rev().map(|nodes| InstanceId(nodes[0].index() as u32));
    order.filter(|&id| plan[id].is_changing()).collect()
}

/// In reverse topological order.
fn components(count: usize, edges: &[Edge]) -> Vec<Vec<NodeIndex>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(count, edges.len());
    (0..count).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.iter().map(|edge| (edge.from.0, edge.to.0)));
    kosaraju_scc(&graph)
}

/// Only inference makes cycles. Each loses its weakest edges: those that point backwards, if any do.
fn drop_weakest(components: &[Vec<NodeIndex>], edges: &mut Vec<Edge>, count: usize) {
    let mut component_of = vec![0; count];
    for (component, nodes) in components.iter().enumerate() {
        nodes.iter().for_each(|node| component_of[node.index()] = component);
    }
    let cycle_of =
        |edge: &Edge| Some(component_of[edge.from.index()]).filter(|&it| it == component_of[edge.to.index()]);
    let weakness = |edge: &Edge| Some((edge.evidence, !edge.causal, edge.kind, edge.from > edge.to));
    let mut weakest = vec![None; components.len()];
    for edge in edges.iter() {
        if let Some(cycle) = cycle_of(edge) {
            weakest[cycle] = weakness(edge).max(weakest[cycle]);
        }
    }
    edges.retain(|edge| cycle_of(edge).is_none_or(|cycle| weakness(edge) != weakest[cycle]));
}
