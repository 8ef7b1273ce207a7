//! What replacing a resource would touch, through the attributes that would turn unknown.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Bundle, Fidelity, InstanceId, Mode, Path, Plan, Prose, code, counted, prose};

use crate::case::site;
use crate::graph::BlockId;
use crate::readings::Finder;
use crate::reads::reads_of;
use crate::words::is_identity;
use crate::{EdgeKind, Evidence, Explanation, Reading, Touched, WhatIf, Worlds};

pub fn what_if(bundle: &Bundle, plan: &Plan, explanation: &Explanation, replaced: InstanceId) -> WhatIf {
    let worlds = Worlds::new(bundle, plan);
    let mut spread = Spread::new(plan, explanation, &worlds, replaced);
    let mut touched = Vec::new();
    // An instance is met at most twice: perhaps first as merely possible, then as certain.
    let mut met: FxHashMap<InstanceId, bool> = FxHashMap::from_iter([(replaced, false)]);
    let mut pending = VecDeque::from([(replaced, false)]);
    let mut listed = FxHashSet::default();
    while let Some((from, conditional)) = pending.pop_front() {
        for (reading, kind) in spread.effects_of(from).into_iter().filter(|(reading, _)| reading.to != replaced) {
            // A read that is put off, or a trigger, needs no say from the provider; an unknown argument does.
            let onward = conditional || kind == EdgeKind::Unknown;
            if met.get(&reading.to).is_none_or(|&was| was && !onward) {
                met.insert(reading.to, onward);
                if onward { pending.push_back((reading.to, true)) } else { pending.push_front((reading.to, false)) }
            }
            if listed.insert((reading.from, reading.to, reading.to_path.clone())) {
                touched.push(Touched { reading, kind, conditional });
            }
        }
    }
    WhatIf { summary: summary(plan, replaced, &touched), caveats: spread.caveats(replaced), touched }
}

/// Finds the readers of one block at a time, since most of a large plan is not downstream.
struct Spread<'p> {
    plan: &'p Plan,
    explanation: &'p Explanation,
    finder: Finder<'p>,
    readers: FxHashMap<BlockId, Vec<BlockId>>,
    downstream: FxHashSet<BlockId>,
    searched: FxHashSet<BlockId>,
    effects: FxHashMap<InstanceId, Vec<(Reading, EdgeKind)>>,
}

impl<'p> Spread<'p> {
    fn new(plan: &'p Plan, explanation: &'p Explanation, worlds: &'p Worlds<'p>, replaced: InstanceId) -> Spread<'p> {
        let (finder, graph) = (Finder::new(plan, explanation, worlds), &explanation.graph);
        let mut readers: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
        for reader in graph.ids() {
            finder.possible_sources(reader).for_each(|source| readers.entry(source).or_default().push(reader));
        }
        let downstream =
            crate::graph::closure([graph.block_of(replaced)], |it| readers.get(&it).into_iter().flatten().copied());
        Spread {
            plan,
            explanation,
            finder,
            readers,
            downstream,
            searched: FxHashSet::default(),
            effects: FxHashMap::default(),
        }
    }

    fn effects_of(&mut self, from: InstanceId) -> Vec<(Reading, EdgeKind)> {
        let graph = &self.explanation.graph;
        for reader in self.readers.remove(&graph.block_of(from)).unwrap_or_default() {
            if self.searched.insert(reader) {
                let downstream = &self.downstream;
                let readings = self.finder.of_block(reader, &|id| downstream.contains(&graph.block_of(id)));
                let mut effects: Vec<_> =
                    readings.into_iter().filter_map(|it| Some((self.kind_of(&it)?, it))).collect();
                graph[reader].instances.iter().for_each(|&to| self.add_waits_and_triggers(to, &mut effects));
                effects
                    .into_iter()
                    .for_each(|(kind, reading)| self.effects.entry(reading.from).or_default().push((reading, kind)));
            }
        }
        self.effects.get(&from).cloned().unwrap_or_default()
    }

    /// An attribute that the configuration sets stays known through a replacement.
    fn kind_of(&self, reading: &Reading) -> Option<EdgeKind> {
        let is_data = |id: InstanceId| self.plan[id].address.mode() == Mode::Data;
        let turns_unknown = match (self.finder.inventory.resource(reading.from), reading.from_path.top()) {
            (_, None) => true,
            (Some(resource), Some(name)) => !resource.body.sets(name),
            (None, Some(name)) => {
                !matches!(name, "name" | "bucket" | "identifier")
                    && (is_identity(&reading.from_path) || !name.ends_with("_id"))
            }
        };
        turns_unknown.then_some(if is_data(reading.to) { EdgeKind::Deferral } else { EdgeKind::Unknown })
    }

    /// A data source waits for any resource that it names, and a trigger fires whatever is read.
    fn add_waits_and_triggers(&mut self, to: InstanceId, effects: &mut Vec<(EdgeKind, Reading)>) {
        let (evaluator, graph) = (&mut self.finder.evaluator, &self.explanation.graph);
        let Some((resource, env)) = site(evaluator, &self.plan[to].address) else { return };
        let is_downstream = |id: InstanceId| self.downstream.contains(&graph.block_of(id));
        for trigger in &resource.lifecycle.replace_triggered_by {
            let target = evaluator.evaluate(&trigger.expr, &env).ok();
            for source in reads_of(target.as_slice(), &is_downstream).reads {
                let (from, to_path) = (source.instance, Path::attribute("replace_triggered_by"));
                effects.push((
                    EdgeKind::Trigger,
                    Reading {
                        from,
                        from_path: source.path,
                        to,
                        to_path,
                        evidence: Evidence::Proven,
                        span: trigger.span,
                    },
                ));
            }
        }
        if self.plan[to].address.mode() != Mode::Data {
            return;
        }
        let scopes = &self.finder.inventory;
        let of_modules = scopes
            .lineage(scopes.of(to))
            .filter_map(|it| Some((scopes[it].parent?, scopes[it].call?.depends_on.iter())));
        let mut named: Vec<_> = resource.body.references().into_iter().map(|it| (scopes.of(to), it, false)).collect();
        for (scope, entries) in of_modules.chain([(scopes.of(to), resource.depends_on.iter())]) {
            named.extend(entries.flat_map(|entry| entry.expr.references()).map(|it| (scope, it, true)));
        }
        for (scope, reference, is_depends_on) in named {
            let awaited: Vec<InstanceId> = match &reference.target {
                whyplan_model::Target::Resource(block) => {
                    scopes[scope].resources.get(block.as_str()).cloned().unwrap_or_default()
                }
                whyplan_model::Target::Module(call) if is_depends_on => scopes[scope]
                    .children
                    .get(call)
                    .into_iter()
                    .flatten()
                    .flat_map(|&it| scopes.instances_within(it))
                    .collect(),
                _ => Vec::new(),
            };
            for from in
                awaited.into_iter().filter(|&it| is_downstream(it) && self.plan[it].address.mode() == Mode::Managed)
            {
                let to_path = Path::attribute("depends_on");
                effects.push((
                    EdgeKind::Deferral,
                    Reading {
                        from,
                        from_path: Path::default(),
                        to,
                        to_path,
                        evidence: Evidence::Proven,
                        span: resource.span,
                    },
                ));
            }
        }
    }

    fn caveats(&self, replaced: InstanceId) -> Vec<Prose> {
        let mut caveats = vec![Prose::from(
            "Only the provider knows which of these arguments force a replacement in turn, and which computed attributes it can still tell in advance.",
        )];
        caveats.extend(match self.finder.inventory.resource(replaced).map(|resource| resource.fidelity) {
            Some(Fidelity::Source) => None,
            Some(Fidelity::References) => Some(prose![
                "Plan JSON omits locals, dynamic blocks and ", code("replace_triggered_by"), ", so some readers may be missed. Drop the saved plan or the .tf files to see them."
            ]),
            _ => Some("Without the configuration, readers are found by matching values, so some may be missed. Add the .tf files to see them.".into()),
        });
        caveats
    }
}

fn summary(plan: &Plan, replaced: InstanceId, touched: &[Touched]) -> Prose {
    let instances = |conditional: bool| -> FxHashSet<_> {
        touched.iter().filter(|it| it.conditional == conditional).map(|it| it.reading.to).collect()
    };
    let sure = instances(false);
    let further = instances(true).difference(&sure).count();
    let start = prose!["Replacing ", code(&plan[replaced].address)];
    match (sure.len(), further) {
        (0, _) => prose![start, " is not seen to touch any other resource."],
        (sure, 0) => prose![start, " would touch ", counted(sure, "resource"), "."],
        (sure, _) => prose![
            start,
            " would touch ",
            counted(sure, "resource"),
            format!(", and up to {further} more if those are replaced in turn.")
        ],
    }
}
