//! Who reads which attribute of an instance, whether or not either changes.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{BlockId, Inventory, Matcher, Read, is_distinctive, is_identity, reads_of};
use whyplan_lang::{Evaluator, HopKind, Val};
use whyplan_model::{Bundle, Fidelity, InstanceId, Mode, Path, Plan, Resource, Step, Value};
use whyplan_plan::site;
use whyplan_providers::results::is_only_a_container;
use whyplan_sort::Sort;

use crate::{Evidence, Explanation, Reading, Side, Worlds};

/// Instances of one block that a reader is taken to read when nothing tells which.
const MOST_UNCONFIRMED: usize = 8;
/// Members of a map that are told apart.
const MOST_MEMBERS: usize = 64;

/// Who reads these instances.
pub fn readings(bundle: &Bundle, plan: &Plan, explanation: &Explanation, of: &[InstanceId]) -> Vec<Reading> {
    let worlds = Worlds::new(bundle, plan);
    let mut finder = Finder::new(bundle, plan, explanation, &worlds);
    let wanted: FxHashSet<_> = of.iter().copied().collect();
    let mut found: Vec<_> =
        finder.readers(of).into_iter().flat_map(|block| finder.of_block(block, &|id| wanted.contains(&id))).collect();
    found.order_by_key(|reading| (reading.from, reading.to));
    found
}

pub(crate) struct Finder<'p> {
    bundle: &'p Bundle,
    plan: &'p Plan,
    explanation: &'p Explanation,
    pub evaluator: Evaluator<'p>,
    inventory: Inventory<'p>,
    /// Whether to find all that an unknown value would reach: each member of a map, and what a condition chooses.
    is_for_spread: bool,
    /// For each block, the attributes of its instances that could be recognised elsewhere.
    marks: FxHashMap<BlockId, (Vec<(InstanceId, Path)>, Matcher<'p>)>,
}

impl<'p> Finder<'p> {
    pub fn for_spread(
        bundle: &'p Bundle,
        plan: &'p Plan,
        explanation: &'p Explanation,
        worlds: &'p Worlds<'p>,
    ) -> Finder<'p> {
        Finder { is_for_spread: true, ..Finder::new(bundle, plan, explanation, worlds) }
    }

    fn new(bundle: &'p Bundle, plan: &'p Plan, explanation: &'p Explanation, worlds: &'p Worlds<'p>) -> Finder<'p> {
        Finder {
            bundle,
            is_for_spread: false,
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
            // The sources no longer make it, so they do not tell what it read.
            let is_blind = is_blind
                || matches!(self.plan[to].action, whyplan_model::Action::Delete | whyplan_model::Action::Forget)
                    && self.plan.status.mode != whyplan_model::PlanMode::Destroy;
            let hides = resource
                .filter(|it| !is_blind || it.fidelity == Fidelity::Excerpt)
                .is_some_and(|resource| self.by_reference(to, resource, wanted, &mut found, &mut vague));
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
            let env = site(&mut self.evaluator, &self.plan[to].address).map(|(_, env)| env);
            let value = env.and_then(|env| self.evaluator.argument(&resource.body, name, &env));
            for (to_path, part) in value.map(|value| self.parts(name, value)).unwrap_or_default() {
                let reach = reads_of(&[part], wanted);
                hides |= !reach.hidden.is_empty();
                let is_ignored = resource.lifecycle.ignore_changes.covers(&to_path);
                let read = reach.reads.into_iter().filter(|read| !is_ignored && self.counts(read));
                for Read { instance: from, path: from_path, trail, .. } in read {
                    let is_sure = !trail.loose && !from_path.is_empty() && resource.fidelity != Fidelity::Excerpt;
                    let evidence = if is_sure { Evidence::Proven } else { Evidence::Reference };
                    let reading = Reading { from, from_path, to, to_path: to_path.clone(), evidence, span: trail.span };
                    if reading.from_path.is_empty() || trail.loose && resource.fidelity == Fidelity::References {
                        vague.push(reading)
                    } else {
                        sure.push(reading)
                    }
                }
            }
        }
        hides
    }

    /// An unknown member of a map leaves the others known to those who read them.
    fn parts(&self, name: &str, value: Val) -> Vec<(Path, Val)> {
        let path = Path::attribute(name);
        let is_small = self.is_for_spread && (1..=MOST_MEMBERS).contains(&value.width());
        match is_small.then(|| value.members()).flatten() {
            Some(members) => members.into_iter().map(|(key, member)| (path.child(Step::Key(key)), member)).collect(),
            None => vec![(path, value)],
        }
    }

    /// What a data source was asked is read by that data source, not by those who read its answer.
    fn counts(&self, read: &Read) -> bool {
        let source = &self.plan[read.instance];
        let own = usize::from(source.address.mode() == Mode::Data && !source.is_changing());
        let is_direct = read.trail.hops().filter(|hop| hop.kind == HopKind::Lookup).count() <= own;
        is_direct && !read.is_membership && (!read.trail.steering || self.is_for_spread && !read.path.is_empty())
    }

    fn by_value(&mut self, to: InstanceId, sources: &[BlockId]) -> Vec<Reading> {
        let (plan, mut found) = (self.plan, Vec::new());
        let Value::Map(attributes) = current(plan, to) else { return found };
        for (name, value) in attributes.iter().filter(|_| !sources.is_empty()) {
            if !self.may_be_argument(to, name, value) {
                continue;
            }
            let path = Path::attribute(name);
            let parts: Vec<_> = match value.exposed() {
                Value::Map(map) if self.is_for_spread && map.len() <= MOST_MEMBERS => {
                    map.iter().map(|(key, member)| (path.child(Step::Key(key.clone())), member)).collect()
                }
                _ => vec![(path, value)],
            };
            for (to_path, part) in parts {
                let mut held: Vec<(InstanceId, Path)> = Vec::new();
                part.each_text(&mut |text| held.extend(self.held_in(text, to, sources)));
                held.order();
                held.dedup();
                held.retain(|(_, path)| path.top() != Some(name.as_str()) || is_identity(path));
                found.extend(held.into_iter().map(|(from, from_path)| {
                    let (to_path, evidence) = (to_path.clone(), Evidence::MatchingValue);
                    Reading { from, from_path, to, to_path, evidence, span: None }
                }));
            }
        }
        found
    }

    /// Where no table tells, an attribute that holds the instance's own id is taken to be computed.
    fn may_be_argument(&self, id: InstanceId, name: &str, value: &Value) -> bool {
        let own = current(self.plan, id).attribute("id").exposed().as_str().filter(|own| is_distinctive(own));
        let holds_own =
            || own.zip(value.exposed().as_str()).is_some_and(|(own, text)| text != own && text.contains(own));
        let known = self.bundle.attribute(&self.plan[id].address, &Path::attribute(name));
        !whyplan_providers::is_unique_id(name) && !known.map_or_else(holds_own, |it| it.computed_only)
    }

    /// The attributes of `sources` that a text holds, less those that are only part of a better match.
    fn held_in(&mut self, text: &str, reader: InstanceId, sources: &[BlockId]) -> Vec<(InstanceId, Path)> {
        let mut matches = self.matches(text, sources);
        if matches.iter().any(|it| it.range.len() < text.len() || !is_identity(&it.path)) {
            let all: Vec<_> = self.possible_sources(self.explanation.graph.block_of(reader)).collect();
            let rivals = self.matches(text, &all);
            matches.retain(|it| !rivals.iter().any(|rival| rival.outdoes(it)));
        }
        matches.into_iter().map(|it| (it.instance, it.path)).collect()
    }

    fn matches(&mut self, text: &str, sources: &[BlockId]) -> Vec<Match> {
        let (plan, explanation, mut found) = (self.plan, self.explanation, Vec::new());
        for &source in sources {
            let (attributes, matcher) =
                self.marks.entry(source).or_insert_with(|| marks(plan, &explanation.graph[source].instances));
            for hit in matcher.find_closest(text) {
                if hit.held.holders.len() <= 4 && !is_only_a_container(text, &hit.range) {
                    let (instance, path) = attributes[hit.held.holders[0]].clone();
                    found.push(Match { instance, path, range: hit.range });
                }
            }
        }
        found
    }
}

/// An attribute whose value stands in a text.
struct Match {
    instance: InstanceId,
    path: Path,
    range: Range<usize>,
}

impl Match {
    /// It holds the other and more, or is the id of which the other is a copy.
    fn outdoes(&self, other: &Match) -> bool {
        let covers = self.range.start <= other.range.start && other.range.end <= self.range.end;
        covers && (self.range != other.range || is_identity(&self.path) && !is_identity(&other.path))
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
