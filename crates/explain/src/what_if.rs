//! What replacing a resource would touch. Where the planner cannot tell, it is inferred from what reads what.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{BlockId, Case, Inventory, Resolver, is_identity, reads_of};
use whyplan_model::{Bundle, Fidelity, InstanceId, Mode, Path, Plan, Prose, code, counted, prose};
use whyplan_plan::site;
use whyplan_providers::results::copied_from;

use crate::prove::{TRIGGER_ARGUMENT, Wait, is_in_sibling_module, waits};
use crate::readings::Finder;
use crate::{EdgeKind, Evidence, Explanation, Reading, Touched, WhatIf, Worlds};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Chance {
    #[default]
    No,
    /// If the provider replaces something on the way, of which its table does not tell.
    Maybe,
    Sure,
}

/// What would become of one instance.
#[derive(Default)]
struct Fate {
    changes: Chance,
    /// It is replaced, or read during apply, so that all that it computes is unknown.
    is_renewed: Chance,
    unknown: Vec<(Path, Chance)>,
}

pub fn what_if(bundle: &Bundle, plan: &Plan, explanation: &Explanation, replaced: InstanceId) -> WhatIf {
    if let Some(touched) = crate::supposing::touched_by_replacing(bundle, plan, replaced) {
        let caveats =
            vec!["This is a prediction. A provider may still tell some computed attributes in advance.".into()];
        return WhatIf { summary: summary(plan, replaced, &touched), caveats, touched };
    }
    let (worlds, inventory) = (Worlds::new(bundle, plan), Inventory::new(plan));
    let case = Case::new(bundle, plan, &inventory, &explanation.graph, &[]);
    let mut spread = Spread::new(&case, &worlds, Finder::for_spread(bundle, plan, explanation, &worlds), replaced);
    let first = Fate { changes: Chance::Sure, is_renewed: Chance::Sure, unknown: Vec::new() };
    let (mut fates, mut pending) = (FxHashMap::from_iter([(replaced, first)]), VecDeque::from([replaced]));
    let (mut touched, mut listed) = (Vec::<Touched>::new(), FxHashMap::default());
    let mut is_pending = FxHashSet::default();
    // An instance is looked at again whenever more of it turns out to change.
    while let Some(from) = pending.pop_front() {
        is_pending.remove(&from);
        for (reading, kind) in spread.effects_of(from).into_iter().filter(|(reading, _)| reading.to != replaced) {
            let (to, chance) = (reading.to, spread.chance(&fates[&from], &reading));
            let is_told = reading.from_path.is_empty() && kind == EdgeKind::Deferral;
            if chance == Chance::No || is_told && fates.get(&to).is_some_and(|fate| fate.changes >= chance) {
                continue;
            }
            let (replaces, conditional) = (spread.replaces(&reading, kind), chance == Chance::Maybe);
            let renews = match replaces {
                _ if kind == EdgeKind::Deferral => chance,
                Some(true) => chance,
                Some(false) => Chance::No,
                None => Chance::Maybe,
            };
            let unknown = (!is_told && kind != EdgeKind::Trigger).then_some(&reading.to_path);
            if fates.entry(to).or_default().worsen(chance, renews, unknown) && is_pending.insert(to) {
                pending.push_back(to);
            }
            let at = *listed.entry((from, to, reading.to_path.clone())).or_insert(touched.len());
            match touched.get_mut(at) {
                Some(known) => known.conditional &= conditional,
                None => touched.push(Touched { reading, kind, conditional, replaces }),
            }
        }
    }
    WhatIf { summary: summary(plan, replaced, &touched), caveats: caveats(&case, replaced, &touched), touched }
}

impl Fate {
    /// Returns whether any of it is news.
    fn worsen(&mut self, changes: Chance, is_renewed: Chance, unknown: Option<&Path>) -> bool {
        let is_new = |path: &&Path| !self.unknown.iter().any(|(known, chance)| known == *path && *chance >= changes);
        let unknown = unknown.filter(is_new);
        let is_news = changes > self.changes || is_renewed > self.is_renewed || unknown.is_some();
        (self.changes, self.is_renewed) = (self.changes.max(changes), self.is_renewed.max(is_renewed));
        self.unknown.extend(unknown.map(|path| (path.clone(), changes)));
        is_news
    }
}

/// Finds the readers of one block at a time, since most of a large plan is not downstream.
struct Spread<'c, 'p, 'w> {
    case: &'c Case<'p>,
    finder: Finder<'w>,
    readers: FxHashMap<BlockId, Vec<BlockId>>,
    /// For each block, the data sources that wait for it.
    waiting: FxHashMap<BlockId, Vec<(BlockId, Wait)>>,
    downstream: FxHashSet<BlockId>,
    searched: FxHashSet<BlockId>,
    effects: FxHashMap<InstanceId, Vec<(Reading, EdgeKind)>>,
}

impl<'c, 'p, 'w> Spread<'c, 'p, 'w> {
    fn new(case: &'c Case<'p>, worlds: &Worlds, finder: Finder<'w>, replaced: InstanceId) -> Spread<'c, 'p, 'w> {
        let graph = case.graph;
        let mut readers: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
        for reader in graph.ids() {
            finder.possible_sources(reader).for_each(|source| readers.entry(source).or_default().push(reader));
        }
        let downstream =
            whyplan_index::closure([graph.block_of(replaced)], |it| readers.get(&it).into_iter().flatten().copied());
        let mut waiting: FxHashMap<BlockId, Vec<(BlockId, Wait)>> = FxHashMap::default();
        let resolver = Resolver::new(worlds.graph(), graph);
        let is_data = |block: &BlockId| case.plan[graph[*block].instances[0]].address.mode() == Mode::Data;
        for lookup in graph.ids().filter(|block| downstream.contains(block)).filter(is_data) {
            let waits = waits(case, &resolver, graph[lookup].instances[0]);
            for (block, wait) in waits.into_iter().filter(|(block, _)| downstream.contains(block) && !is_data(block)) {
                waiting.entry(block).or_default().push((lookup, wait));
            }
        }
        let (searched, effects) = Default::default();
        Spread { case, finder, readers, waiting, downstream, searched, effects }
    }

    /// All the ways in which a change of this instance could reach another.
    fn effects_of(&mut self, from: InstanceId) -> Vec<(Reading, EdgeKind)> {
        let (case, graph) = (self.case, self.case.graph);
        for reader in self.readers.remove(&graph.block_of(from)).unwrap_or_default() {
            if self.searched.insert(reader) {
                let downstream = &self.downstream;
                let is_data = case.plan[graph[reader].instances[0]].address.mode() == Mode::Data;
                let kind = if is_data { EdgeKind::Deferral } else { EdgeKind::Unknown };
                for reading in self.finder.of_block(reader, &|id| downstream.contains(&graph.block_of(id))) {
                    self.effects.entry(reading.from).or_default().push((reading, kind));
                }
                graph[reader].instances.iter().for_each(|&to| self.add_triggers(to));
            }
        }
        let mut effects = self.effects.get(&from).cloned().unwrap_or_default();
        for (lookup, wait) in self.waiting.get(&graph.block_of(from)).into_iter().flatten() {
            let reads = graph[*lookup].instances.iter().filter(|&&to| !is_in_sibling_module(case, to, from));
            effects.extend(reads.map(|&to| {
                let (from_path, to_path) = (Path::default(), wait.argument.clone());
                (Reading { from, from_path, to, to_path, evidence: wait.evidence, span: wait.span }, EdgeKind::Deferral)
            }));
        }
        effects
    }

    fn add_triggers(&mut self, to: InstanceId) {
        let (evaluator, graph, downstream) = (&mut self.finder.evaluator, self.case.graph, &self.downstream);
        let Some((resource, env)) = site(evaluator, &self.case.plan[to].address) else { return };
        for trigger in &resource.lifecycle.replace_triggered_by {
            let target = evaluator.evaluate(&trigger.expr, &env).ok();
            let sources = reads_of(target.as_slice(), &|id| downstream.contains(&graph.block_of(id))).reads;
            for source in sources.into_iter().filter(|it| !it.trail.steering && !it.is_membership) {
                let (from, from_path, to_path) = (source.instance, source.path, Path::attribute(TRIGGER_ARGUMENT));
                let reading = Reading { from, from_path, to, to_path, evidence: Evidence::Proven, span: trigger.span };
                self.effects.entry(from).or_default().push((reading, EdgeKind::Trigger));
            }
        }
    }

    /// That what is read changes. An attribute that the configuration sets stays known through a replacement.
    fn chance(&self, fate: &Fate, reading: &Reading) -> Chance {
        let (address, path) = (&self.case.plan[reading.from].address, &reading.from_path);
        let Some(name) = path.top() else { return fate.changes };
        let original = copied_from(address.type_name(), name).map(Path::attribute);
        let passed_on = fate.unknown.iter().filter(|(it, _)| it.overlaps(original.as_ref().unwrap_or(path)));
        let known = self.case.bundle.attribute(address, path);
        let is_computed = match (self.case.resource(reading.from), known) {
            (_, Some(known)) if known.computed_only => true,
            (Some(resource), _) => !resource.body.sets(name) && known.is_none_or(|it| it.computed),
            (None, _) if matches!(name, "name" | "bucket" | "identifier") => false,
            (None, _) => known.is_none_or(|it| it.computed) && (is_identity(path) || !name.ends_with("_id")),
        };
        let renewed = if is_computed { fate.is_renewed } else { Chance::No };
        passed_on.map(|(_, chance)| *chance).fold(renewed, Chance::max)
    }

    fn replaces(&self, reading: &Reading, kind: EdgeKind) -> Option<bool> {
        match kind {
            EdgeKind::Trigger => Some(true),
            EdgeKind::Deferral => Some(false),
            _ => self.case.bundle.attribute(&self.case.plan[reading.to].address, &reading.to_path)?.forces_replacement,
        }
    }
}

fn caveats(case: &Case, replaced: InstanceId, touched: &[Touched]) -> Vec<Prose> {
    let mut caveats = vec![Prose::from(if touched.iter().any(|it| it.replaces.is_none()) {
        "This is inferred from what reads what. Only the provider knows which of these arguments force a replacement in turn, and which computed attributes it can still tell in advance."
    } else {
        "This is inferred from what reads what. A provider may still tell some computed attributes in advance."
    })];
    caveats.extend(match case.resource(replaced).map(|resource| resource.fidelity) {
        Some(Fidelity::Source) => None,
        Some(Fidelity::References) => Some(prose![
            "Plan JSON omits locals, dynamic blocks and ", code(TRIGGER_ARGUMENT), ", so some readers may be missed. Add the saved plan or the .tf files to see them."
        ]),
        _ => Some("Without the configuration, readers are found by matching values, so some may be missed. Add the .tf files to see them.".into()),
    });
    caveats
}

fn summary(plan: &Plan, replaced: InstanceId, touched: &[Touched]) -> Prose {
    let instances = |test: &dyn Fn(&Touched) -> bool| -> FxHashSet<_> {
        touched.iter().filter(|&it| test(it)).map(|it| it.reading.to).collect()
    };
    let sure = instances(&|it| !it.conditional);
    let further = instances(&|it| it.conditional).difference(&sure).count();
    let start = prose!["Replacing ", code(&plan[replaced].address)];
    let reach = match (sure.len(), further) {
        (0, _) => prose![start, " is not seen to touch any other resource."],
        (sure, 0) => prose![start, " would touch ", counted(sure, "resource"), "."],
        (sure, _) => prose![
            start,
            " would touch ",
            counted(sure, "resource"),
            format!(", and up to {further} more if those are replaced in turn.")
        ],
    };
    match instances(&|it| !it.conditional && it.replaces == Some(true)).len() {
        0 => reach,
        count => prose![reach, " ", counted(count, "resource"), " would be replaced with it."],
    }
}
