//! Links a data source's read to the pending changes that put it off, by Terraform's rules.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_model::{Action, Argument, Fidelity, InstanceId, Mode, Path, Resource, Span, Target};

use crate::case::Case;
use crate::doubt::Doubt;
use crate::graph::{BlockId, Resolver, closure};
use crate::links::{Flows, Links};
use crate::{Edge, EdgeKind, Evidence, Hop, HopKind};

/// Pending changes that are listed for one read.
pub const MOST_PENDING: usize = 24;

/// Why a data source waits for a block.
#[derive(Clone)]
pub struct Wait {
    pub argument: Path,
    route: Rc<[Hop]>,
    pub span: Option<Span>,
    pub evidence: Evidence,
    /// The block is named itself, rather than being inside or upstream of what is named.
    is_named: bool,
}

type Waits = BTreeMap<BlockId, Wait>;

/// Returns the reads for which no rule gives a reason.
pub fn link_deferrals(case: &Case, flows: &Flows, links: &mut Links) -> Vec<InstanceId> {
    let (mut resolver, mut unexplained) = (None, Vec::new());
    let mut of_block: FxHashMap<BlockId, Vec<(InstanceId, Wait)>> = FxHashMap::default();
    for (id, _) in case.plan.changes().filter(|(_, it)| it.action == Action::Read) {
        let pending = of_block.entry(case.graph.block_of(id)).or_insert_with(|| {
            let resolver = resolver.get_or_insert_with(|| Resolver::new(case.plan, case.graph));
            case.topmost_pending(&resolver.as_mut().map(|it| case.waits(id, it)).unwrap_or_default(), flows)
        });
        let counting = pending.iter().filter(|(other, _)| !case.is_in_sibling_module(id, *other));
        let mut counting: Vec<_> = counting.take(MOST_PENDING + 1).collect();
        if counting.len() > MOST_PENDING {
            counting.pop();
            links.doubt(id, Doubt::MorePendingChanges);
        }
        // An unknown value from the same instance already tells all that its pending change would.
        let is_told = |from: InstanceId| !flows.is_nudged[from.index()] && flows.sources[id.index()].contains(&from);
        counting.retain(|(from, wait)| wait.argument.top() == Some("depends_on") || !is_told(*from));
        links.edges.extend(counting.iter().map(|(from, wait)| Edge {
            to_path: wait.argument.clone(),
            route: wait.route.clone(),
            span: wait.span,
            ..Edge::from_change(*from, id, "", EdgeKind::Deferral, wait.evidence)
        }));
        if counting.is_empty() && flows.sources[id.index()].is_empty() && case.event(id).is_none() {
            unexplained.push(id);
        }
    }
    unexplained
}

impl<'p> Case<'p> {
    /// The blocks whose pending changes put off a read, by Terraform's rules.
    pub fn waits(&self, id: InstanceId, resolver: &mut Resolver) -> Waits {
        let (inventory, mut waits) = (self.inventory, Waits::new());
        let here = &inventory[inventory.of(id)];
        let resource = inventory.resource(id);
        let is_excerpt = resource.is_none_or(|it| it.fidelity == Fidelity::Excerpt);
        let wait = |argument: &str, span, route: Rc<[Hop]>| {
            let evidence = if is_excerpt { Evidence::Reference } else { Evidence::Proven };
            Wait { argument: Path::attribute(argument), route, span, evidence, is_named: true }
        };
        for (name, entry) in resource.map(|it| self.direct_mentions(it)).unwrap_or_default() {
            for reference in entry.expr.references() {
                let is_resource = matches!(reference.target, Target::Resource(_));
                if is_resource || name == "depends_on" {
                    let named = if let Target::Resource(block) = &reference.target {
                        Some(whyplan_model::qualified(&here.call_path, block))
                    } else {
                        None
                    };
                    let mut blocks = resolver.mentioned(&here.call_path, [reference]);
                    // A block with no instance has no change, and passes on none of what it needs.
                    blocks.retain(|&block| named.as_ref().is_none_or(|named| *named == self.graph[block].address));
                    self.add_waits(
                        &mut waits,
                        &blocks,
                        wait(name, entry.expr.span.or(entry.span), Rc::default()),
                        is_resource,
                        !is_resource,
                    );
                }
            }
        }
        for scope in inventory.lineage(inventory.of(id)).map(|scope| &inventory[scope]) {
            let Some((parent, call)) = scope.parent.zip(scope.call) else { continue };
            for (entry, reference) in
                call.depends_on.iter().flat_map(|it| it.expr.references().into_iter().map(move |each| (it, each)))
            {
                let hop =
                    Hop { kind: HopKind::ModuleDependsOn, name: scope.call_path.as_str().into(), span: entry.span };
                let is_resource = matches!(reference.target, Target::Resource(_));
                let blocks = resolver.mentioned(&inventory[parent].call_path, [reference]);
                self.add_waits(
                    &mut waits,
                    &blocks,
                    wait("depends_on", entry.expr.span.or(entry.span), Rc::new([hop])),
                    is_resource,
                    true,
                );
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
            let has_own_cause = flows.is_edited[id.index()] || self.event(id).is_some();
            !has_own_cause && !sources.is_empty() && sources.iter().all(|&source| is_awaited(source))
        };
        let all = waits.iter().flat_map(|(&block, wait)| self.graph[block].instances.iter().map(move |&id| (id, wait)));
        all.filter(|&(id, wait)| is_pending(id) && (wait.is_named || !merely_follows(id)))
            .map(|(id, wait)| (id, wait.clone()))
            .collect()
    }

    /// A change in another instance of the data source's own module does not count.
    pub fn is_in_sibling_module(&self, read: InstanceId, other: InstanceId) -> bool {
        let inventory = self.inventory;
        inventory.of(read) != inventory.of(other)
            && inventory[inventory.of(read)].call_path == inventory[inventory.of(other)].call_path
    }
}
