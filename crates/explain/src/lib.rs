//! Finds why each resource in a plan changes. It knows the model, and nothing of file formats or drawing.

mod causes;
mod explanation;
mod flow;
mod graph;
mod leaves;
mod link;
mod order;
mod readings;
mod roots;
mod scopes;
mod tell;
mod what_if;
mod words;
mod worlds;

use whyplan_model::{Bundle, Plan};

pub use explanation::{
    Cause, ChainStep, Edge, EdgeKind, Edit, Effect, Evidence, Explanation, Hop, HopKind, IdleEdit, Library, Origin,
    OutputStory, Outside, Proof, Reading, Rival, Role, Setting, Story, Switch, Touched, WhatIf,
};
pub use graph::{Block, BlockGraph, BlockId};
pub use leaves::{Leaf, changed_leaves};
pub use readings::readings;
pub use roots::without;
pub use tell::{chain, headline, why};
pub use what_if::what_if;
pub use words::{noun, nouns};
pub use worlds::{Side, Worlds};

/// Explains one of the bundle's plans.
pub fn explain(bundle: &Bundle, plan: &Plan) -> Explanation {
    let scopes = scopes::Scopes::new(plan);
    let graph = BlockGraph::new(plan, &scopes);
    let link::Links { mut edges, mut stories, outputs } = link::link(plan, scopes, &graph);
    let order = order::arrange(plan, &mut edges, &mut stories);
    let recomputed = roots::recomputed_on_update(plan, &edges, &stories);
    let mut explanation = Explanation {
        edges,
        stories,
        causes: Vec::new(),
        idle_edits: Vec::new(),
        libraries: Vec::new(),
        outputs,
        graph,
        order,
        recomputed,
    };
    causes::group(plan, &mut explanation);
    roots::propagate(plan, &mut explanation);
    causes::rank(plan, &mut explanation);
    tell::word(bundle, plan, &mut explanation);
    explanation
}
