//! Who reads which attribute of an instance, whether or not either changes.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::Evaluator;
use whyplan_model::{Bundle, Fidelity, InstanceId, Path, Plan, Resource, Step, Value};
use whyplan_sort::Sort;

use crate::case::site;
use crate::graph::BlockId;
use crate::infer::{Matcher, is_distinctive};
use crate::inventory::Inventory;
use crate::reads::{Read, reads_of};
use crate::words::is_identity;
use crate::{Evidence, Explanation, Reading, Side, Worlds};

/// Instances of one block that a reader is taken to read when nothing tells which.
const MOST_UNCONFIRMED: usize = 8;

/// Who reads these instances.
pub fn readings(bundle: &Bundle, plan: &Plan, explanation: &Explanation, of: &[InstanceId]) -> Vec<Reading> {
    let worlds = Worlds::new(bundle, plan);
    let mut finder = Finder::new(plan, explanation, &worlds);
    let wanted: FxHashSet<_> = of.iter().copied().collect();
    let mut found: Vec<_> =
        finder.readers(of).into_iter().flat_map(|block| finder.of_block(block, &|id| wanted.contains(&id))).collect();
    found.order_by_key(|reading| (reading.from, reading.to));
    found
}

pub(crate) struct Finder<'p> {
    plan: &'p Plan,
    explanation: &'p Explanation,
    pub evaluator: Evaluator<'p>,
    pub inventory: Inventory<'p>,
    /// For each block, the attributes of its instances that could be recognised elsewhere.
    marks: FxHashMap<BlockId, (Vec<(InstanceId, Path)>, Matcher<'p>)>,
}

impl<'p> Finder<'p> {
    pub fn new(plan: &'p Plan, explanation: &'p Explanation, worlds: &'p Worlds<'p>) -> Finder<'p> {
        Finder {
            plan,
            explanation,
            evaluator: worlds.evaluator(Side::New),
            inventory: Inventory::new(plan),
            marks: FxHashMap::default(),
        }
    }

    /// The blocks that could read these instances.
    pub fn readers(&self, of: &[InstanceId]) -> Vec<BlockId> {
        let graph = &self.explanation.graph;
        let blocks: FxHashSet<_> = of.iter().map(|&id| graph.block_of(id)).collect();
        graph.ids().filter(|&reader| self.possible_sources(reader).any(|source| blocks.contains(&source))).collect()
    }

    /// What the block needs, and where its configuration is not at hand, whatever the state allows.
    pub fn possible_sources(&self, reader: BlockId) -> Box<dyn Iterator<Item = BlockId> + 'p> {
        let graph = &self.explanation.graph;
        let block = &graph[reader];
        let needs = block.needs.iter().copied();
        match (self.inventory.resource(block.instances[0]).map(|it| it.fidelity), &block.recorded) {
            (Some(Fidelity::Source), _) => Box::new(needs),
            (_, Some(recorded)) => Box::new(needs.chain(recorded.iter().copied())),
            (Some(Fidelity::References), None) => Box::new(needs),
            _ => Box::new(graph.ids().filter(move |&other| other != reader).take(MOST_BLIND_BLOCKS)),
        }
    }

    /// What the instances of a block read of those that are `wanted`.
    pub fn of_block(&mut self, block: BlockId, wanted: &dyn Fn(InstanceId) -> bool) -> Vec<Reading> {
        let (graph, mut found) = (&self.explanation.graph, Vec::new());
        let resource = self.inventory.resource(graph[block].instances[0]);
        let mut suspects: Vec<_> =
            self.possible_sources(block).filter(|&it| graph[it].instances.iter().any(|&id| wanted(id))).collect();
        suspects.order();
        suspects.dedup();
        let is_blind = resource.is_none_or(|it| it.fidelity == Fidelity::Excerpt);
        for &to in &graph[block].instances {
            let (mut vague, first) = (Vec::new(), found.len());
            let hides =
                resource.is_some_and(|resource| self.by_reference(to, resource, wanted, &mut found, &mut vague));
            let is_worth_a_look = |source: &BlockId| {
                is_blind
                    || hides && graph[block].hidden_needs.contains(source)
                    || vague.iter().any(|it: &Reading| graph.block_of(it.from) == *source)
            };
            let mut matched = self.by_value(to, &suspects.iter().copied().filter(is_worth_a_look).collect::<Vec<_>>());
            vague.retain(|it| !matched.iter().any(|other| graph.block_of(other.from) == graph.block_of(it.from)));
            matched.retain(|it| {
                wanted(it.from)
                    && !found[first..]
                        .iter()
                        .any(|other| (other.from, other.to_path.top()) == (it.from, it.to_path.top()))
            });
            found.extend(matched.into_iter().chain(vague.into_iter().take(MOST_UNCONFIRMED)));
        }
        found
    }

    /// Returns whether the configuration hides anything that the instance reads.
    fn by_reference(
        &mut self,
        to: InstanceId,
        resource: &'p Resource,
        wanted: &dyn Fn(InstanceId) -> bool,
        sure: &mut Vec<Reading>,
        vague: &mut Vec<Reading>,
    ) -> bool {
        let mut hides = resource.fidelity != Fidelity::Source;
        let names = resource.body.arguments.keys().chain(resource.body.blocks.iter().map(|block| &block.name));
        for name in names.collect::<std::collections::BTreeSet<_>>() {
            let to_path = Path::attribute(name);
            let env = site(&mut self.evaluator, &self.plan[to].address).map(|(_, env)| env);
            let value = env.and_then(|env| self.evaluator.argument(&resource.body, name, &env));
            let reach = reads_of(value.as_slice(), wanted);
            hides |= !reach.hidden.is_empty();
            let read = reach
                .reads
                .into_iter()
                .filter(|it| !it.is_membership && !it.trail.steering && !it.trail.hops().any(|hop| hop.is_outside()));
            for Read { instance: from, path: from_path, trail, .. } in
                read.filter(|_| !resource.lifecycle.ignore_changes.covers(&to_path))
            {
                let is_sure = !trail.loose && !from_path.is_empty();
                let evidence = if is_sure && resource.fidelity != Fidelity::Excerpt {
                    Evidence::Proven
                } else {
                    Evidence::Reference
                };
                let reading = Reading { from, from_path, to, to_path: to_path.clone(), evidence, span: trail.span };
                if reading.from_path.is_empty() || trail.loose && resource.fidelity == Fidelity::References {
                    vague.push(reading)
                } else {
                    sure.push(reading)
                }
            }
        }
        hides
    }

    fn by_value(&mut self, to: InstanceId, sources: &[BlockId]) -> Vec<Reading> {
        let (plan, graph, mut found) = (self.plan, &self.explanation.graph, Vec::new());
        for &source in sources {
            let (attributes, matcher) =
                self.marks.entry(source).or_insert_with(|| marks(plan, &graph[source].instances));
            let Value::Map(arguments) = current(plan, to) else { break };
            for (name, value) in arguments.iter().filter(|(name, _)| !whyplan_providers::is_unique_id(name)) {
                let mut holders = Vec::new();
                value.each_text(&mut |text| {
                    let hits = matcher.find_closest(text);
                    holders
                        .extend(hits.iter().filter(|hit| hit.held.holders.len() <= 4).map(|hit| hit.held.holders[0]));
                });
                holders.order();
                holders.dedup();
                let own = |at: &usize| attributes[*at].1.top() != Some(name) || is_identity(&attributes[*at].1);
                found.extend(holders.into_iter().filter(own).map(|at| {
                    let (from, from_path) = attributes[at].clone();
                    Reading {
                        from,
                        from_path,
                        to,
                        to_path: Path::attribute(name),
                        evidence: Evidence::MatchingValue,
                        span: None,
                    }
                }));
            }
        }
        found
    }
}

/// Blocks that are searched by value when neither configuration nor state says which could be read.
const MOST_BLIND_BLOCKS: usize = 400;

/// The object as it is now, or as planned if there is none yet.
fn current(plan: &Plan, id: InstanceId) -> &Value {
    Some(plan[id].before.get()).filter(|it| !it.is_null()).unwrap_or_else(|| plan[id].after.get()).exposed()
}

/// The distinctive top-level strings of these instances, identities first.
fn marks<'p>(plan: &'p Plan, instances: &[InstanceId]) -> (Vec<(InstanceId, Path)>, Matcher<'p>) {
    let mut marks = Vec::new();
    for &id in instances {
        let Value::Map(attributes) = current(plan, id) else { continue };
        let distinctive = attributes.iter().filter(|(_, value)| value.exposed().as_str().is_some_and(is_distinctive));
        marks.extend(distinctive.map(|(name, value)| ((id, Path(vec![Step::Key(name.clone())])), value)));
    }
    marks.order_by_key(|((_, path), _)| (path.top() != Some("id"), !is_identity(path)));
    let matcher = Matcher::new(marks.iter().map(|(_, value)| *value).enumerate());
    (marks.into_iter().map(|(attribute, _)| attribute).collect(), matcher)
}
