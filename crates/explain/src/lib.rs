//! Finds why each resource in a plan changes. It knows the model, and nothing of file formats or drawing.

mod edits;
mod explanation;
mod linked;
mod links;
mod order;
mod origins;
mod outputs;
mod own_edits;
mod prove;
mod ranking;
mod readings;
mod roots;
mod stated;
mod stored;
mod supposing;
mod tell;
mod unknowns;
mod what;
mod what_if;
mod words;

use std::rc::Rc;

pub use whyplan_index::{Block, BlockGraph, BlockId, Leaf, changed_leaves};
use whyplan_index::{Case, Inventory, Reader, all_leaves};
use whyplan_lang::Graph;
pub use whyplan_lang::{Hop, HopKind};
use whyplan_model::{Bundle, Module, Plan};

pub use explanation::{
    Cause, ChainStep, Edge, EdgeKind, Edit, Effect, Evidence, Explanation, IdleEdit, Library, Origin, OutputStory,
    Outside, Proof, Reading, Rival, Story, Switch, Touched, WhatIf, Without,
};
pub use prove::{Reproduction, reproduction};
pub use readings::readings;
pub use supposing::without;
pub use tell::{chain, why};
pub use unknowns::{Applied, Foresight, Hole, Outcome, Unknown, after_apply, another, foresee, is_hole, parse_json};
pub use what_if::what_if;
pub use whyplan_plan::{Side, Worlds};
pub use words::{noun, nouns};

/// Explains one of the bundle's plans.
pub fn explain(bundle: &Bundle, plan: &Plan) -> Explanation {
    explain_with(bundle, plan, None)
}

/// The plans of one log have the same modules, whose graph is made once.
pub fn explain_each(bundle: &Bundle, plans: &[&Plan]) -> Vec<Explanation> {
    fn modules(plan: &Plan) -> impl Iterator<Item = (&str, *const Module)> {
        plan.config.iter().flat_map(|config| &config.modules).map(|(path, module)| (path.as_str(), Rc::as_ptr(module)))
    }
    let mut explanations = Vec::new();
    for alike in plans.chunk_by(|one, next| modules(one).eq(modules(next))) {
        let graph = alike[0].config.as_deref().map(Graph::new);
        explanations.extend(alike.iter().map(|plan| explain_with(bundle, plan, graph.as_ref())));
    }
    explanations
}

fn explain_with(bundle: &Bundle, plan: &Plan, graph: Option<&Graph>) -> Explanation {
    let (inventory, mut worlds, leaves) = (Inventory::new(plan), Worlds::new(bundle, plan), all_leaves(plan));
    worlds.shared_graph = graph;
    let graph = BlockGraph::new(plan, &inventory, worlds.graph());
    let case = Case::new(bundle, plan, &inventory, &graph, &leaves);
    let (linked::Links { edges, mut stories }, named, outputs) = investigate(&case, &worlds);
    let warnings = named.misfit.map(|it| tell::misfit(plan, it)).into_iter();
    let warnings = warnings.chain(case.is_spent().then(|| tell::too_large_to_guess(plan))).collect();
    let order = order::arrange(plan, &edges, &mut stories);
    let recomputed = roots::recomputed_on_update(plan, &edges, &stories);
    let (edits::Named { causes, compared, .. }, libraries) = (named, edits::libraries(bundle, plan));
    let mut explanation = Explanation {
        edges,
        stories,
        causes,
        idle_edits: Vec::new(),
        outputs,
        libraries,
        warnings,
        graph,
        order,
        recomputed,
    };
    roots::propagate(plan, &mut explanation);
    unknowns::mark(bundle, plan, &mut explanation);
    ranking::rank(plan, &mut explanation);
    tell::word(bundle, plan, &mut explanation, compared.map(|it| (it.idle, it.behind_outputs)).unwrap_or_default());
    explanation
}

/// The links alone, with no cause named.
fn edges(bundle: &Bundle, plan: &Plan) -> Vec<Edge> {
    let (inventory, worlds, leaves) = (Inventory::new(plan), Worlds::new(bundle, plan), all_leaves(plan));
    let graph = BlockGraph::new(plan, &inventory, worlds.graph());
    let (case, mut reader) = (Case::new(bundle, plan, &inventory, &graph, &leaves), Reader::new(&worlds));
    let (mut links, _) = links::link_values(&case, &mut reader);
    links::link_waits(&case, &mut reader, &mut links);
    links.edges
}

/// All that needs the configuration evaluated: the edges, and the causes at which they begin.
fn investigate<'p>(case: &Case<'p>, worlds: &'p Worlds<'p>) -> (linked::Links, edits::Named, Vec<OutputStory>) {
    let (plan, mut reader) = (case.plan, Reader::new(worlds));
    let (mut links, may_hide_edit) = links::link_values(case, &mut reader);
    let mut named = edits::name(case, worlds, &mut reader, &mut links, may_hide_edit);
    links::link_waits(case, &mut reader, &mut links);
    order::break_cycles(&mut links.edges, plan.instances.len());
    origins::name_origins(case, &mut links);
    edits::add_events(case, &mut links, &mut named);
    let outputs = plan.outputs.iter().map(|output| outputs::link_output(case, &mut reader, output)).collect();
    (links, named, outputs)
}
