//! Links a data source's read to the pending changes that put it off.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{
    Action, Argument, Fidelity, InstanceId, Mode, Path, Plan, Prose, Reason, Resource, Span, Target, code, prose,
};

use super::Linker;
use super::matching::{Matcher, is_distinctive};
use crate::graph::{BlockId, Resolver, closure};
use crate::{Edge, EdgeKind, Evidence, Hop, HopKind};

/// Pending changes that are listed for one read.
const MOST_PENDING: usize = 24;

/// The causal edges drawn so far.
pub struct Flows {
    sources: Vec<Vec<InstanceId>>,
    readers: Vec<Vec<InstanceId>>,
    /// Something changes it that does not force a replacement.
    is_nudged: Vec<bool>,
}

impl Flows {
    pub fn new(plan: &Plan, edges: &[Edge]) -> Flows {
        let none = vec![Vec::new(); plan.instances.len()];
        let mut flows = Flows { sources: none.clone(), readers: none, is_nudged: vec![false; plan.instances.len()] };
        for edge in edges.iter().filter(|edge| edge.causal) {
            flows.sources[edge.to.index()].push(edge.from);
            flows.readers[edge.from.index()].push(edge.to);
            flows.is_nudged[edge.to.index()] |= matches!(edge.kind, EdgeKind::Unknown | EdgeKind::Value);
        }
        flows
    }

    pub(super) fn downstream(&self, id: InstanceId, linker: &Linker) -> FxHashSet<InstanceId> {
        closure([id], |each| self.readers[each.index()].iter().copied().take_while(|_| linker.afford(1)))
    }
}

/// Why a data source waits for a block.
#[derive(Clone)]
struct Wait {
    argument: Path,
    route: Rc<[Hop]>,
    span: Option<Span>,
    evidence: Evidence,
    /// The block is named itself, rather than being inside or upstream of what is named.
    is_named: bool,
}

type Waits = BTreeMap<BlockId, Wait>;

impl<'p> Linker<'p> {
    pub(super) fn link_deferrals(&mut self) {
        let plan = self.plan;
        let mut reads = plan.changes().filter(|(_, it)| it.action == Action::Read).peekable();
        let Some(flows) = reads.peek().map(|_| Flows::new(plan, &self.edges)) else { return };
        let mut resolver = Resolver::new(plan, self.graph);
        let mut of_block: FxHashMap<BlockId, Vec<(InstanceId, Wait)>> = FxHashMap::default();
        for (id, read) in reads {
            let pending = of_block.entry(self.graph.block_of(id)).or_insert_with(|| {
                let waits = resolver.as_mut().map(|resolver| self.waits(id, resolver)).unwrap_or_default();
                self.topmost_pending(&waits, &flows)
            });
            let mut counting = pending
                .iter()
                .filter(|(other, _)| !self.is_in_sibling_module(id, *other))
                .take(MOST_PENDING + 1)
                .collect::<Vec<_>>();
            if counting.len() > MOST_PENDING {
                counting.pop();
                self.doubt(id, "It waits for more pending changes than are listed.".into());
            }
            // An unknown value from the same instance already tells all that its pending change would.
            let is_told = |from: InstanceId| {
                let is_only_forced =
                    !flows.is_nudged[from.index()] && self.stories[from.index()].edits.iter().all(|edit| edit.forces);
                is_only_forced && flows.sources[id.index()].contains(&from)
            };
            counting.retain(|(from, wait)| wait.argument.top() == Some("depends_on") || !is_told(*from));
            for (from, wait) in &counting {
                let edge = Edge::from_change(*from, id, "", EdgeKind::Deferral, wait.evidence);
                self.edges.push(Edge {
                    to_path: wait.argument.clone(),
                    route: wait.route.clone(),
                    span: wait.span,
                    ..edge
                });
            }
            if counting.is_empty() && flows.sources[id.index()].is_empty() && read.reason != Some(Reason::CheckNested) {
                self.guess_pending(id, &flows);
            }
        }
    }

    /// The blocks whose pending changes put off a read, by Terraform's rules.
    fn waits(&self, id: InstanceId, resolver: &mut Resolver) -> Waits {
        let (scopes, mut waits) = (&self.flow.scopes, Waits::new());
        let here = &scopes[scopes.of(id)];
        let resource = scopes.resource(id);
        let is_excerpt = resource.is_none_or(|it| it.fidelity == Fidelity::Excerpt);
        let wait = |argument: &str, span, route: Rc<[Hop]>| {
            let evidence = if is_excerpt { Evidence::Reference } else { Evidence::Proven };
            Wait { argument: Path::attribute(argument), route, span, evidence, is_named: true }
        };
        for (name, entry) in resource.map(|it| self.direct_mentions(it)).unwrap_or_default() {
            for reference in entry.expr.references() {
                let is_resource = matches!(reference.target, Target::Resource(_));
                if is_resource || name == "depends_on" {
                    let blocks = resolver.mentioned(&here.call_path, [reference]);
                    self.add_waits(
                        &mut waits,
                        &blocks,
                        wait(name, entry.span, Rc::default()),
                        is_resource,
                        !is_resource,
                    );
                }
            }
        }
        for scope in scopes.lineage(scopes.of(id)).map(|scope| &scopes[scope]) {
            let Some((parent, call)) = scope.parent.zip(scope.call) else { continue };
            for (entry, reference) in
                call.depends_on.iter().flat_map(|it| it.expr.references().into_iter().map(move |each| (it, each)))
            {
                let hop =
                    Hop { kind: HopKind::ModuleDependsOn, name: scope.call_path.as_str().into(), span: entry.span };
                let is_resource = matches!(reference.target, Target::Resource(_));
                let blocks = resolver.mentioned(&scopes[parent].call_path, [reference]);
                self.add_waits(&mut waits, &blocks, wait("depends_on", entry.span, Rc::new([hop])), is_resource, true);
            }
        }
        if let Some(resource) = resource.filter(|it| it.lifecycle.has_conditions) {
            let needs = &self.graph[self.graph.block_of(id)].needs;
            self.add_waits(&mut waits, needs, wait("lifecycle", resource.span, Rc::default()), false, true);
        }
        waits
    }

    /// `depends_on`, and the arguments in which a bare reference to a resource counts as one.
    fn direct_mentions(&self, resource: &'p Resource) -> Vec<(&'p str, &'p Argument)> {
        let mut found: Vec<_> = resource.depends_on.iter().map(|entry| ("depends_on", entry)).collect();
        if self.plan.tool.as_ref().and_then(|tool| tool.release()) == Some((0, 13)) {
            return found;
        }
        found.extend(resource.repeat.iter().map(|repeat| (repeat.keyword(), repeat.argument())));
        let mut bodies = vec![(None, &resource.body)];
        while let Some((top, body)) = bodies.pop() {
            found.extend(body.arguments.iter().map(|(name, argument)| (top.unwrap_or(name.as_str()), argument)));
            for block in &body.blocks {
                let top = top.unwrap_or(block.name.as_str());
                found.extend(block.dynamic.iter().map(|dynamic| (top, &dynamic.for_each)));
                bodies.push((Some(top), &block.body));
            }
        }
        found
    }

    fn add_waits(&self, waits: &mut Waits, blocks: &[BlockId], wait: Wait, is_named: bool, with_upstream: bool) {
        blocks.iter().for_each(|&block| _ = waits.entry(block).or_insert_with(|| Wait { is_named, ..wait.clone() }));
        if with_upstream {
            let declared = self.graph.declared_closure(blocks);
            for block in closure(blocks.iter().copied(), |each| self.graph[each].needs.iter().copied()) {
                let evidence = if declared.contains(&block) { wait.evidence } else { Evidence::Hint };
                waits.entry(block).or_insert_with(|| Wait { evidence, is_named: false, ..wait.clone() });
            }
        }
    }

    /// Leaves out the changes that merely follow from others that are waited for.
    fn topmost_pending(&self, waits: &Waits, flows: &Flows) -> Vec<(InstanceId, Wait)> {
        let is_pending = |id: InstanceId| self.plan[id].is_changing() && self.plan[id].address.mode() == Mode::Managed;
        let is_awaited = |id: InstanceId| is_pending(id) && waits.contains_key(&self.graph.block_of(id));
        let merely_follows = |id: InstanceId| {
            let sources = &flows.sources[id.index()];
            let has_own_cause = !self.stories[id.index()].edits.is_empty() || self.has_own_event(id);
            !has_own_cause && !sources.is_empty() && sources.iter().all(|&source| is_awaited(source))
        };
        let all = waits.iter().flat_map(|(&block, wait)| self.graph[block].instances.iter().map(move |&id| (id, wait)));
        all.filter(|&(id, wait)| is_pending(id) && (wait.is_named || !merely_follows(id)))
            .map(|(id, wait)| (id, wait.clone()))
            .collect()
    }

    /// A change in another instance of the data source's own module does not count.
    fn is_in_sibling_module(&self, read: InstanceId, other: InstanceId) -> bool {
        let scopes = &self.flow.scopes;
        scopes.of(read) != scopes.of(other) && scopes[scopes.of(read)].call_path == scopes[scopes.of(other)].call_path
    }

    /// Without a configuration: the change that the read looks up by name, or else the only one that it could wait for.
    fn guess_pending(&mut self, id: InstanceId, flows: &Flows) {
        let read = &self.plan[id];
        let in_source = self.flow.scopes.resource(id).is_some_and(|it| it.fidelity == Fidelity::Source);
        let downstream = flows.downstream(id, self);
        let follows_a_read =
            |each: InstanceId| flows.sources[each.index()].iter().any(|&it| self.plan[it].action == Action::Read);
        let others = self.plan.changes().take_while(|_| !in_source && self.afford(1)).map(|(each, _)| each);
        let suspects: Vec<_> = others
            .filter(|&each| {
                self.plan[each].address.mode() == Mode::Managed
                    && !downstream.contains(&each)
                    && self.may_depend(id, each)
            })
            .collect();
        let arguments = Matcher::new([(0, read.after.get())]);
        let is_looked_up = |each: InstanceId| {
            let names = whyplan_providers::IDENTITIES
                .map(|name| self.plan[each].after.get().attribute(name).as_str().unwrap_or_default());
            let same_type = self.plan[each].address.type_name() == read.address.type_name();
            names.iter().any(|name| (same_type || is_distinctive(name)) && arguments.find_whole(name).is_some())
        };
        let looked_up: Vec<_> = suspects.iter().copied().filter(|&each| is_looked_up(each)).collect();
        let topmost: Vec<_> = suspects
            .iter()
            .copied()
            .filter(|&each| flows.sources[each.index()].is_empty() && !follows_a_read(each))
            .collect();
        let is_one_block = topmost.iter().all(|&each| self.graph.block_of(each) == self.graph.block_of(topmost[0]));
        // A paste that is cut may have lost the real one.
        let chosen = if !looked_up.is_empty() {
            looked_up
        } else if is_one_block && !self.plan.status.partial {
            topmost.clone()
        } else {
            Vec::new()
        };
        if chosen.is_empty() {
            let names = Prose::list(topmost.iter().map(|&each| code(&self.plan[each].address)), 3);
            let suspects = if topmost.is_empty() { prose![] } else { prose![" It may wait for any of ", names, "."] };
            self.doubt(
                id,
                prose!["This input does not show what puts off the read.", suspects, " ", self.better_input()],
            );
        }
        let edge = |from| Edge::from_change(from, id, "depends_on", EdgeKind::Deferral, Evidence::Hint);
        self.edges.extend(chosen.into_iter().take(MOST_PENDING).map(edge));
    }
}
