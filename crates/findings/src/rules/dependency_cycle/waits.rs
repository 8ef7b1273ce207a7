//! What waits for what among the members of a cycle, and the loops that this makes.

use std::collections::VecDeque;

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, Config, Replacement};
use whyplan_sort::Sort;

use super::members::Member;
use crate::context::Context;
use crate::mentions::{Mention, Node, NodeKind, default_provider, mentions, nodes_in, provider_of};

/// Members from which a loop is searched, and destroy steps that are compared with each other member.
const MOST_TRIED: usize = 48;

pub struct Waits {
    pub members: Vec<Member>,
    all: Vec<Wait>,
}

/// Between positions in [`Waits::members`].
pub struct Wait {
    pub from: usize,
    pub to: usize,
    pub reason: Reason,
}

pub enum Reason {
    Written(Box<Mention>),
    /// Terraform's own order of steps, as a clause.
    Ordered(&'static str),
    /// An output of a module whose sources are missing, and an input of it that the error lists too.
    Unseen,
}

/// The sets of nodes in a configuration of which each waits for all others.
pub fn knots(config: &Config) -> Vec<Vec<Member>> {
    let mut nodes: Vec<Node> = config.modules.keys().flat_map(|call| nodes_in(config, call)).collect();
    let mut positions: FxHashMap<_, _> = nodes.iter().cloned().zip(0_u32..).collect();
    let (mut edges, mut from) = (Vec::new(), 0);
    while let Some(node) = nodes.get(from as usize) {
        for mention in mentions(config, &node.clone()) {
            let to = *positions.entry(mention.to).or_insert_with_key(|node| {
                nodes.push(node.clone());
                nodes.len() as u32 - 1
            });
            edges.push((from, to));
        }
        from += 1;
    }
    let mut knots = kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
    knots.retain(|knot| knot.len() > 1);
    knots.iter_mut().for_each(|knot| knot.order());
    knots.order();
    let member = |index: NodeIndex| Member::plain(nodes[index.index()].clone());
    knots.into_iter().map(|knot| knot.into_iter().map(member).collect()).collect()
}

impl Waits {
    pub fn among(context: &Context, members: Vec<Member>) -> Waits {
        let mut waits = Waits { members, all: Vec::new() };
        if let Some(config) = context.config() {
            waits.add_written(config);
        }
        waits.add_destroys(context);
        waits.all.retain(|wait| wait.from != wait.to);
        waits
    }

    fn add_written(&mut self, config: &Config) {
        let made = || self.members.iter().enumerate().filter(|(_, member)| !member.is_destroy);
        let positions: FxHashMap<_, _> = made().map(|(position, member)| (&member.node, position)).collect();
        let mut entries = FxHashMap::<&str, Vec<usize>>::default();
        for (position, member) in made().filter(|(_, member)| member.node.kind == NodeKind::Input) {
            entries.entry(&member.node.call).or_default().push(position);
        }
        for (from, Member { node, .. }) in made() {
            for mention in mentions(config, node) {
                let to = positions.get(&mention.to).copied();
                self.all.extend(to.map(|to| Wait { from, to, reason: Reason::Written(Box::new(mention)) }));
            }
            let is_unseen = node.kind == NodeKind::Output && node.definition(config).is_none();
            let inputs = entries.get(node.call.as_str()).filter(|_| is_unseen).into_iter().flatten().take(MOST_TRIED);
            self.all.extend(inputs.map(|&to| Wait { from, to, reason: Reason::Unseen }));
        }
    }

    fn add_destroys(&mut self, context: &Context) {
        let destroys = self.members.iter().enumerate().filter(|(_, member)| member.is_destroy).take(MOST_TRIED);
        for (own, destroyed) in destroys {
            let (provider, is_last) = (self.provider_of(context, &destroyed.node), creates_first(context, destroyed));
            let above = needs(context, &destroyed.node, provider.map(|at| &self.members[at].node));
            let mut add = |from, to, why| self.all.push(Wait { from, to, reason: Reason::Ordered(why) });
            provider.into_iter().for_each(|provider| add(own, provider, "that provider has to destroy it"));
            for (other, member) in self.members.iter().enumerate().filter(|(_, it)| it.node.kind == NodeKind::Resource)
            {
                let is_needed = above.contains(&member.node.to_string());
                let is_user = || {
                    let block =
                        context.instance_of(&member.node).map(|id| &context.explanation.graph[context.block(id)]);
                    let needed = context.instance_of(&destroyed.node).map(|id| context.block(id));
                    block.zip(needed).is_some_and(|(block, needed)| block.needs.contains(&needed))
                };
                match (member.is_destroy, member.node == destroyed.node, is_last) {
                    (true, false, _) if is_needed => add(other, own, "that one depends on it, and so goes first"),
                    (true, ..) => {}
                    (false, true, true) => add(own, other, "create_before_destroy puts the new object first"),
                    (false, true, false) => add(other, own, "the old object goes first"),
                    (false, false, false) if is_needed => {
                        add(other, own, "that one depends on it, and goes before it changes")
                    }
                    (false, false, true) if is_user() => add(own, other, "create_before_destroy moves its users first"),
                    (false, false, false) if is_user() => {
                        add(other, own, "what it used is destroyed before it changes")
                    }
                    _ => {}
                }
            }
        }
    }

    /// The member that manages a resource. The block of what is destroyed is often gone, and its type has to tell.
    pub fn provider_of(&self, context: &Context, resource: &Node) -> Option<usize> {
        let configured = context.config().and_then(|config| provider_of(config, resource));
        let is_namesake = |node: &Node| node.name.split('.').next() == Some(default_provider(resource));
        let providers = || self.members.iter().enumerate().filter(|(_, it)| it.node.kind == NodeKind::Provider);
        let found = providers().find(|(_, it)| Some(&it.node) == configured.as_ref());
        found.or_else(|| providers().find(|(_, it)| is_namesake(&it.node))).map(|(position, _)| position)
    }

    /// Each wait leads to the member at which the next starts.
    pub fn shortest_loop(&self) -> Option<Vec<&Wait>> {
        let mut leaving = vec![Vec::new(); self.members.len()];
        self.all.iter().for_each(|wait| leaving[wait.from].push(wait));
        let mut starts: Vec<_> = (0..self.members.len()).collect();
        starts.order_by_key(|&start| self.members[start].node.kind != NodeKind::Resource);
        let loops = starts.into_iter().take(MOST_TRIED).filter_map(|start| shortest_from(start, &leaving));
        loops.min_by_key(Vec::len)
    }

    /// Whether no loop is left once the argument that holds this mention is gone.
    pub fn ends_with(&self, cut: &Mention) -> bool {
        let is_cut = |wait: &&Wait| matches!(&wait.reason, Reason::Written(it) if it.from == cut.from && it.argument == cut.argument && it.holder == cut.holder);
        let left = self.all.iter().filter(|wait| !is_cut(wait)).map(|wait| (wait.from as u32, wait.to as u32));
        toposort(&DiGraph::<(), ()>::from_edges(left), None).is_ok()
    }
}

fn shortest_from<'w>(start: usize, leaving: &[Vec<&'w Wait>]) -> Option<Vec<&'w Wait>> {
    let (mut arrivals, mut pending) = (vec![None::<&Wait>; leaving.len()], VecDeque::from([start]));
    while let Some(member) = pending.pop_front().filter(|_| arrivals[start].is_none()) {
        for &wait in &leaving[member] {
            if arrivals[wait.to].is_none() {
                arrivals[wait.to] = Some(wait);
                pending.push_back(wait.to);
            }
        }
    }
    let back = std::iter::successors(arrivals[start], |wait| arrivals[wait.from].filter(|_| wait.from != start));
    let mut ring: Vec<_> = back.collect();
    ring.reverse();
    (!ring.is_empty()).then_some(ring)
}

pub fn creates_first(context: &Context, member: &Member) -> bool {
    let instance = context.instance_of(&member.node).map(|id| &context.plan[id]);
    let block = context.config().and_then(|config| member.node.resource(config));
    member.is_deposed
        || instance.is_some_and(|it| it.create_before_destroy || it.action == Action::Replace(Replacement::CreateFirst))
        || block.is_some_and(|block| block.lifecycle.create_before_destroy)
}

/// The blocks that a resource depends on, by the state and the configuration; also through its provider's settings.
fn needs(context: &Context, resource: &Node, provider: Option<&Node>) -> FxHashSet<String> {
    let recorded = context.instance_of(resource).and_then(|id| context.plan[id].dependencies.as_deref());
    let mut above: FxHashSet<String> = recorded.into_iter().flatten().map(ToString::to_string).collect();
    let Some(config) = context.config() else { return above };
    let (mut pending, mut seen) =
        (Vec::from_iter([resource].into_iter().chain(provider).cloned()), FxHashSet::default());
    while let Some(node) = pending.pop() {
        pending.extend(mentions(config, &node).into_iter().map(|it| it.to).filter(|to| seen.insert(to.clone())));
    }
    above.extend(seen.iter().filter(|node| node.kind == NodeKind::Resource).map(ToString::to_string));
    above
}
