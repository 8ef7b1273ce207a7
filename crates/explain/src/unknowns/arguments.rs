//! What the unknown arguments of an instance will be: evaluated where there are sources, and else read off its edges.

use rustc_hash::FxHashMap;
use whyplan_index::{carries, exposed_at, is_distinctive};
use whyplan_lang::Val;
use whyplan_model::{Action, InstanceId, Path, Step, Value};
use whyplan_providers::inherited;

use super::apply::{Apply, unknown_paths};
use super::documents::spelt_alike;
use super::fit::{Keeping, fit};
use super::holes::{has_holes, is_bare};
use super::sketch::Hole;
use super::stages::{Filling, another, put};
use super::{Outcome, Stage, Unknown};
use crate::{Edge, Evidence};

/// Edges to one attribute that are looked at.
const MOST_EDGES: usize = 8;

/// The edges that arrive at an instance, by where they do.
pub type Arrivals<'p> = FxHashMap<&'p [Step], Vec<&'p Edge>>;

impl<'p> Apply<'p> {
    /// Also returns the unknown parts that no argument sets.
    pub fn fill_arguments(
        &mut self,
        id: InstanceId,
        filling: &mut Filling,
        is_shown: bool,
    ) -> (Vec<Unknown>, Vec<Path>) {
        let (instance, arrivals) = (&self.plan[id], self.arrivals(id));
        let (before, after, resource) = (instance.before.get(), instance.after.get(), self.resource(id));
        let (mut unknowns, mut computed, mut last) = (Vec::new(), Vec::new(), None::<(Path, Outcome)>);
        let has_source = self.source(id).is_some();
        self.sketcher.names_holes = is_shown;
        for path in unknown_paths(after) {
            let name = path.top().unwrap_or_default();
            let is_set = resource.is_some_and(|it| it.body.sets(name));
            let is_argument = match has_source {
                true => {
                    is_set || inherited(instance.address.type_name(), name).is_some_and(|it| it.merged_with.is_some())
                }
                // Within a block that is set, the provider may still compute a part.
                false => is_set && path.len() == 1 || !edges_to(&arrivals, &path).is_empty(),
            };
            let sure = is_argument.then(|| self.argument(id, &path, Stage::Sure, &arrivals)).flatten();
            let Some(sure) = sure else {
                computed.push(path);
                continue;
            };
            let scope = if self.keeping(id) == Keeping::Verbatim || !has_source {
                &path[..]
            } else {
                ordered_part(after, &path)
            };
            let outcome = match &last {
                Some((judged, outcome)) if **judged == *scope => *outcome,
                _ => {
                    let scope = Path(scope.to_vec());
                    let whole = (scope != path).then(|| self.argument(id, &scope, Stage::Sure, &arrivals));
                    let whole = whole.map(|whole| whole.unwrap_or(Value::Unknown));
                    let outcome = self.judge(id, &scope, whole.as_ref().unwrap_or(&sure), &arrivals, filling);
                    last = Some((scope, outcome));
                    outcome
                }
            };
            if has_source && !is_set {
                continue;
            }
            let mut unknown = Unknown { outcome: (!before.is_null()).then_some(outcome), ..Unknown::at(path.clone()) };
            if is_shown {
                let is_secret = [before, after].iter().any(|side| matches!(side.at(&path), Value::Secret(_)))
                    || self.bundle.attribute(&instance.address, &path).is_some_and(|it| it.sensitive);
                let preview = self.argument(id, &path, Stage::Planned, &arrivals).filter(|it| !it.is_unknown());
                unknown.preview = preview.map(|it| if is_secret { it.into_secret() } else { it }).unwrap_or_default();
                let old = before.at(&path);
                let is_telling = outcome != Outcome::Same && !old.is_null() && !is_bare(&sure) && *scope == *path;
                let is_plain = !is_secret && !matches!(sure, Value::Secret(_));
                unknown.comparison = (is_telling && is_plain).then(|| spelt_alike([old.clone(), sure]));
            }
            unknowns.push(unknown);
        }
        (unknowns, computed)
    }

    /// Compares a part of an argument with what it was, and fills it in for those who read it.
    fn judge(
        &mut self,
        id: InstanceId,
        path: &Path,
        sure: &Value,
        arrivals: &Arrivals,
        filling: &mut Filling,
    ) -> Outcome {
        let (before, keeping) = (self.plan[id].before.get(), self.keeping(id));
        let (old, is_new) = (exposed_at(before, path), matches!(self.plan[id].action, Action::Create | Action::Read));
        let outcome = if is_new { Outcome::Unsure } else { fit(sure, old, keeping) };
        if outcome == Outcome::Same {
            filling.settle(path, before.at(path));
            return outcome;
        }
        // Without its expression, an argument may be made from a document rather than be it.
        if self.source(id).is_none() {
            let is_renewed = edges_to(arrivals, path).iter().any(|edge| self.brings_another(edge, old));
            if is_renewed {
                put(&mut filling.trial, path, another(old));
            }
            return if is_renewed { Outcome::Differs } else { Outcome::Unsure };
        }
        if !has_holes(sure) {
            if is_new || outcome == Outcome::Differs {
                filling.settle(path, sure);
            }
            return outcome;
        }
        let trial = self.argument(id, path, Stage::Trial, arrivals).unwrap_or(Value::Unknown);
        let outcome = if is_new { outcome } else { outcome.max(fit(&trial, old, keeping)) };
        if !has_holes(&trial) && (is_new || outcome == Outcome::Differs) {
            put(&mut filling.trial, path, trial);
        } else if outcome == Outcome::Differs {
            filling.renew(path, old);
        }
        outcome
    }

    /// Whether `old` holds a value from upstream that will be another.
    fn brings_another(&self, edge: &Edge, old: &Value) -> bool {
        let (was, trial) = (self.plan[edge.from].before.get(), self.values(Stage::Trial, edge.from));
        let [was, will_be] = [was, trial.get()].map(|side| exposed_at(side, &edge.from_path));
        edge.evidence <= Evidence::MatchingValue
            && was.as_str().is_some_and(is_distinctive)
            && will_be.as_str().is_some_and(|text| was.as_str() != Some(text))
            && (old == was || carries(old, was))
    }

    /// A sketch of the part of an argument that becomes the part at `path`. None if that is left to the provider.
    pub fn argument(&mut self, id: InstanceId, path: &Path, stage: Stage, arrivals: &Arrivals) -> Option<Value> {
        if self.source(id).is_some() {
            let value = self.evaluated(id, path, stage)?;
            // What is unknown though its argument is known, such as a `dynamic` block with no items, is the provider's.
            let is_passed_on = value.has_unknown() || self.evaluated(id, path, Stage::Planned)?.has_unknown();
            return (is_passed_on && !value.is_null()).then(|| self.sketcher.sketch(&value, stage));
        }
        let edges = edges_to(arrivals, path);
        if let [only] = edges[..]
            && only.evidence.is_proven()
            && let Some(text) = self.sketcher.documents.text(stage, only.from, &only.from_path)
        {
            return Some(text.clone());
        }
        let sources = edges.iter().filter(|edge| edge.evidence != Evidence::Hint && !edge.from_path.is_empty());
        let sources = sources.take(3).map(|edge| (edge.from, edge.from_path.clone())).collect();
        Some(self.sketcher.mark(Hole { sources, ..Hole::default() }).to_string().as_str().into())
    }

    fn evaluated(&mut self, id: InstanceId, path: &Path, stage: Stage) -> Option<Val> {
        let (instance, at) = (&self.plan[id], stage as usize);
        self.settings[at].at(&mut self.evaluators[at], &instance.address, instance.after.get(), path)
    }

    /// Empty where there are sources, which tell more.
    pub fn arrivals(&self, id: InstanceId) -> Arrivals<'p> {
        let (mut arrivals, explanation) = (Arrivals::default(), self.explanation);
        if self.source(id).is_none() {
            explanation.incoming(id).for_each(|edge| arrivals.entry(&edge.to_path[..]).or_default().push(edge));
        }
        arrivals
    }
}

impl Unknown {
    fn at(path: Path) -> Unknown {
        Unknown { path, outcome: None, preview: Value::Null, comparison: None }
    }
}

fn edges_to<'p>(arrivals: &Arrivals<'p>, path: &Path) -> Vec<&'p Edge> {
    let on_the_way = (1..=path.len()).rev().find_map(|length| arrivals.get(&path[..length]));
    on_the_way.into_iter().flatten().copied().take(MOST_EDGES).collect()
}

/// The path up to the first list of several items. That may be a set, whose items change places with their values.
fn ordered_part<'a>(after: &Value, path: &'a [Step]) -> &'a [Step] {
    let is_many = |length: &usize| matches!(exposed_at(after, &path[..*length]), Value::List(items) if items.len() > 1);
    &path[..(1..path.len()).find(is_many).unwrap_or(path.len())]
}
