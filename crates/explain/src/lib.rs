//! Finds why each resource in a plan changes. It knows the model, and nothing of file formats or drawing.

mod case;
mod doubt;
mod edits;
mod explanation;
mod graph;
mod infer;
mod inquiry;
mod inventory;
mod leaves;
mod links;
mod order;
mod origins;
mod outputs;
mod own_edits;
mod prove;
mod ranking;
mod readings;
mod reads;
mod roots;
mod stored;
mod supposing;
mod tell;
mod unknowns;
mod upstream;
mod what_if;
mod words;

pub use whyplan_lang::{Hop, HopKind};
use whyplan_model::{Bundle, Plan};

pub use explanation::{
    Cause, ChainStep, Edge, EdgeKind, Edit, Effect, Evidence, Explanation, IdleEdit, Library, Origin, OutputStory,
    Outside, Proof, Reading, Rival, Story, Switch, Touched, WhatIf, Without,
};
pub use graph::{Block, BlockGraph, BlockId};
pub use leaves::{Leaf, changed_leaves};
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
    let inventory = inventory::Inventory::new(plan);
    let graph = BlockGraph::new(plan, &inventory);
    let (links::Links { edges, mut stories }, named, outputs) = investigate(bundle, plan, &inventory, &graph);
    let order = order::arrange(plan, &edges, &mut stories);
    let recomputed = roots::recomputed_on_update(plan, &edges, &stories);
    let (edits::Named { causes, compared, warnings }, libraries) = (named, edits::libraries(bundle, plan));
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
    let (inventory, worlds, leaves) =
        (inventory::Inventory::new(plan), Worlds::new(bundle, plan), case::all_leaves(plan));
    let graph = BlockGraph::new(plan, &inventory);
    let (case, mut reader) = (case::Case::new(bundle, plan, &inventory, &graph, &leaves), reads::Reader::new(&worlds));
    let (mut links, _) = links::link_values(&case, &mut reader);
    links::link_waits(&case, &mut reader, &mut links);
    links.edges
}

/// All that needs the configuration evaluated: the edges, and the causes at which they begin.
fn investigate(
    bundle: &Bundle,
    plan: &Plan,
    inventory: &inventory::Inventory,
    graph: &BlockGraph,
) -> (links::Links, edits::Named, Vec<OutputStory>) {
    let (worlds, leaves) = (Worlds::new(bundle, plan), case::all_leaves(plan));
    let case = case::Case::new(bundle, plan, inventory, graph, &leaves);
    let mut reader = reads::Reader::new(&worlds);
    let (mut links, may_hide_edit) = links::link_values(&case, &mut reader);
    let mut named = edits::name(&case, &worlds, &mut reader, &mut links, may_hide_edit);
    links::link_waits(&case, &mut reader, &mut links);
    order::break_cycles(&mut links.edges, plan.instances.len());
    origins::name_origins(&case, &mut links);
    edits::add_events(&case, &mut links, &mut named);
    let outputs = plan.outputs.iter().map(|output| outputs::link_output(&case, &mut reader, output)).collect();
    (links, named, outputs)
}
