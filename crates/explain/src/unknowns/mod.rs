//! Says what "known after apply" will be: the value with its holes named, and whether the old value comes back.
//!
//! The changes are gone through as an apply would, and their arguments are evaluated at each [`Stage`].

mod arguments;
mod computed;
mod documents;
mod fit;
mod lookups;
mod seer;
mod sketch;
mod stages;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Bundle, InstanceId, Path, Plan, Value};

pub use sketch::{Hole, is_hole, parse_json};
use stages::Stage;

use crate::Explanation;
use crate::graph::closure;

/// Of several parts, the greatest holds for the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
}

impl Foresight {
    pub fn of(&self, id: InstanceId) -> &[Unknown] {
        self.unknowns.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn hole(&self, mark: char) -> Option<&Hole> {
        self.holes.get(sketch::number_of(mark)?)
    }
}

/// The unknown arguments of these instances. It costs as much as the changes upstream of them.
pub fn foresee(bundle: &Bundle, plan: &Plan, explanation: &Explanation, of: &[InstanceId]) -> Foresight {
    seer::run(bundle, plan, explanation, &upstream(plan, explanation, of), &of.iter().copied().collect())
}

/// These instances and the changes that lead to them, as far as anything in them is unknown.
fn upstream(plan: &Plan, explanation: &Explanation, of: &[InstanceId]) -> FxHashSet<InstanceId> {
    let is_open = |id: &InstanceId| plan[*id].is_changing() && plan[*id].after.get().has_unknown();
    closure(of.iter().copied().filter(is_open), |id| explanation.incoming(id).map(|edge| edge.from).filter(is_open))
}
