//! Says what "known after apply" will be: the value with its holes named, and whether the old value comes back.
//!
//! The changes are gone through as an apply would, and their arguments are evaluated at each [`Stage`].

mod apply;
mod arguments;
mod computed;
mod documents;
mod fit;
mod holes;
mod lookups;
mod sketch;
mod stages;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use whyplan_index::closure;
use whyplan_model::{Action, Bundle, Fidelity, InstanceId, Path, Plan, Value};
use whyplan_providers::policy::DOCUMENT_TYPE;

pub use holes::{is_hole, parse_json};
pub use sketch::Hole;
use stages::Stage;
pub use stages::another;

use crate::{Edge, EdgeKind, Explanation};

/// Of several parts, the greatest holds for the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    /// Unless something else changes meanwhile.
    Same,
    Unsure,
    Differs,
}

impl Outcome {
    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Same => "same",
            Outcome::Unsure => "unsure",
            Outcome::Differs => "differs",
        }
    }
}

/// An unknown part of an argument. In its values, a character that [`is_hole`] stands for what is not known.
pub struct Unknown {
    pub path: Path,
    /// None for an instance that is new.
    pub outcome: Option<Outcome>,
    /// With a hole for each value that the plan does not know. Null if it is too large.
    pub preview: Value,
    /// The old value, and the new one as far as it can be worked out, spelt alike.
    pub comparison: Option<[Value; 2]>,
}

#[derive(Default)]
pub struct Foresight {
    holes: Vec<Hole>,
    unknowns: FxHashMap<InstanceId, Vec<Unknown>>,
    /// The instances that will be just as they were.
    kept: FxHashSet<InstanceId>,
    applied: Applied,
}

/// What a plan leaves, at [`Stage::Trial`]: a made-up value stands for each that is sure to be new. Some stay unknown.
#[derive(Default)]
pub struct Applied {
    /// Those of which anything was unknown.
    pub instances: FxHashMap<InstanceId, whyplan_model::LazyValue>,
    /// One for each of the plan's outputs.
    pub outputs: Vec<Value>,
}

pub fn after_apply(bundle: &Bundle, plan: &Plan, explanation: &Explanation) -> Applied {
    let all = upstream(plan, explanation, &explanation.order);
    let mut applied = apply::run(bundle, plan, explanation, &all, None).applied;
    applied.outputs.extend(plan.outputs[applied.outputs.len()..].iter().map(|output| output.after.clone()));
    applied
}

impl Foresight {
    pub fn of(&self, id: InstanceId) -> &[Unknown] {
        self.unknowns.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn hole(&self, mark: char) -> Option<&Hole> {
        self.holes.get(holes::number_of(mark)?)
    }
}

/// The unknown arguments of these instances. It costs as much as the changes upstream of them.
pub fn foresee(bundle: &Bundle, plan: &Plan, explanation: &Explanation, of: &[InstanceId]) -> Foresight {
    apply::run(bundle, plan, explanation, &upstream(plan, explanation, of), Some(&of.iter().copied().collect()))
}

/// Sets [`crate::Story::changes_nothing`] and [`crate::Story::forcing_outcome`].
pub(crate) fn mark(bundle: &Bundle, plan: &Plan, explanation: &mut Explanation) {
    // Without expressions, only a policy document can be seen to come back.
    let mut modules = plan.config.iter().flat_map(|config| config.modules.values());
    if !modules.any(|module| module.fidelity == Fidelity::Source)
        && !plan.changes().any(|(_, instance)| instance.address.type_name() == DOCUMENT_TYPE)
    {
        return;
    }
    let candidates = may_come_to_nothing(plan, explanation);
    let foresight =
        apply::run(bundle, plan, explanation, &upstream(plan, explanation, &candidates), Some(&FxHashSet::default()));
    for &id in candidates.iter().rev() {
        let readers = explanation.outgoing(id).filter(|edge| edge.causal);
        let fates: Vec<_> = readers.map(|edge| explanation.story(edge.to).changes_nothing).collect();
        let story = &mut explanation.stories[id.index()];
        if plan[id].action.is_replace() {
            let forcing = foresight.of(id).iter().filter(|it| story.forces.overlaps(&it.path));
            story.forcing_outcome = forcing.filter_map(|unknown| unknown.outcome).max();
        } else {
            let only_passes_on = plan[id].action == Action::Read && !fates.is_empty();
            story.changes_nothing = (only_passes_on || foresight.kept.contains(&id)) && !fates.contains(&false);
        }
    }
}

/// The changes that may come to nothing, in order. Most of a large cascade follows from a new id, and is ruled out here.
fn may_come_to_nothing(plan: &Plan, explanation: &Explanation) -> Vec<InstanceId> {
    let is_news = |edge: &Edge| {
        let (from, name) = (&plan[edge.from], edge.from_path.top().unwrap_or_default());
        let is_new_object = from.action == Action::Create || from.action.is_replace();
        let type_name = from.address.type_name();
        let is_own = whyplan_providers::is_unique_id(name) && !whyplan_providers::results::is_file(type_name);
        edge.kind == EdgeKind::Value || edge.evidence.is_proven() && is_new_object && is_own
    };
    let may_stay = |id: &InstanceId| {
        let (story, mut incoming) = (explanation.story(*id), explanation.incoming(*id));
        match plan[*id].action {
            Action::Read => !incoming.any(is_news),
            _ if story.incoming.is_empty() => false,
            Action::Update => story.edits.is_empty() && !incoming.any(is_news),
            Action::Replace(_) => {
                let is_forced = incoming.any(|edge| edge.kind == EdgeKind::Replacement && is_news(edge));
                !is_forced && !story.edits.iter().any(|edit| edit.forces)
            }
            _ => false,
        }
    };
    explanation.order.iter().copied().filter(may_stay).collect()
}

/// These instances and the changes that lead to them, as far as anything in them is unknown.
fn upstream(plan: &Plan, explanation: &Explanation, of: &[InstanceId]) -> FxHashSet<InstanceId> {
    let is_open = |id: &InstanceId| plan[*id].is_changing() && plan[*id].after.get().has_unknown();
    closure(of.iter().copied().filter(is_open), |id| explanation.incoming(id).map(|edge| edge.from).filter(is_open))
}
