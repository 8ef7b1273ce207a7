//! Two plans side by side.

mod consequences;

use rustc_hash::FxHashMap;
use whyplan_explain::{Explanation, Leaf};
use whyplan_model::{Action, Bundle, Documents, Form, Instance, InstanceId, Plan, Prose, Value, counted, prose};

use crate::values::changes_of;

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Positions in [`Bundle::plans`].
    pub earlier: usize,
    pub later: usize,
    /// Instances of the later plan that the earlier one does not change.
    pub new: Vec<InstanceId>,
    /// Instances of the earlier plan that the later one does not change.
    pub gone: Vec<InstanceId>,
    pub recurring: Vec<Recurring>,
    /// In the order of the later plan.
    pub consequences: Vec<Consequence>,
    /// The input shows that the earlier plan was applied, at least in part. Otherwise it may or may not have been.
    pub applied: bool,
    pub summary: Prose,
}

/// An instance that both plans change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recurring {
    pub earlier: InstanceId,
    pub later: InstanceId,
    /// Both plans make the same change to it.
    pub same_diff: bool,
}

/// A change of the later plan that follows from applying a change of the earlier one. Always an inference.
#[derive(Clone, Debug)]
pub struct Consequence {
    /// In the earlier plan.
    pub applied: InstanceId,
    /// In the later plan.
    pub follows: InstanceId,
    pub why: Prose,
    /// An attribute that the apply changed, though the earlier plan showed it as unchanged.
    pub(crate) stale_attribute: Option<String>,
}

/// Compares each plan with the one before it of the same unit, if anything ties them.
/// `explanations` has one entry for each plan.
pub fn compare(bundle: &Bundle, explanations: &[Explanation]) -> Vec<Comparison> {
    let mut last_of_unit = FxHashMap::default();
    let sides = bundle.plans.iter().zip(explanations).enumerate();
    let sides = sides.map(|(position, (plan, explanation))| Side { position, plan, explanation });
    let plans = sides.filter(|side| !matches!(side.plan.form, Form::State | Form::Sources));
    let pairs = plans.filter_map(|later| Some(Pair::new(last_of_unit.insert(&later.plan.unit, later)?, later)));
    let related = pairs.filter_map(|pair| {
        let comparison = pair.compare(&bundle.documents);
        // Text lists only what changes, so a plan may follow from another and name nothing of it.
        (pair.twins.iter().any(Option::is_some) || !comparison.consequences.is_empty()).then_some(comparison)
    });
    related.collect()
}

#[derive(Clone, Copy)]
struct Side<'a> {
    position: usize,
    plan: &'a Plan,
    explanation: &'a Explanation,
}

struct Pair<'a> {
    earlier: Side<'a>,
    later: Side<'a>,
    /// For each instance of the earlier plan, the same instance in the later one.
    twins: Vec<Option<InstanceId>>,
}

impl<'a> Pair<'a> {
    fn new(earlier: Side<'a>, later: Side<'a>) -> Pair<'a> {
        let key = |instance: &'a Instance| (instance.address.as_str(), instance.deposed.as_deref());
        // A later plan that moves an instance is still about it.
        let moved = later
            .plan
            .all()
            .filter_map(|(id, it)| Some(((it.previous_address.as_ref()?.as_str(), it.deposed.as_deref()), id)));
        let in_later: FxHashMap<_, _> =
            moved.chain(later.plan.all().map(|(id, instance)| (key(instance), id))).collect();
        let twins = earlier.plan.instances.iter().map(|instance| in_later.get(&key(instance)).copied()).collect();
        Pair { earlier, later, twins }
    }

    fn twin(&self, earlier: InstanceId) -> Option<(InstanceId, &'a Instance)> {
        self.twins[earlier.index()].map(|id| (id, &self.later.plan[id]))
    }

    fn compare(&self, documents: &Documents) -> Comparison {
        let (mut gone, mut recurring) = (Vec::new(), Vec::new());
        let mut recurs = vec![false; self.later.plan.instances.len()];
        for (earlier, first) in self.earlier.plan.changes() {
            match self.twin(earlier).filter(|(_, second)| second.is_changing()) {
                Some((later, second)) => {
                    recurs[later.index()] = true;
                    recurring.push(Recurring { earlier, later, same_diff: is_same_diff(first, second) });
                }
                None => gone.push(earlier),
            }
        }
        let new = self.later.plan.changes().map(|(id, _)| id).filter(|id| !recurs[id.index()]).collect();
        let consequences = consequences::of(self);
        let applied = !consequences.is_empty() || self.shows_an_apply() || self.logs_an_apply(documents) == Some(true);
        let (earlier, later) = (self.earlier.position, self.later.position);
        let mut comparison =
            Comparison { earlier, later, new, gone, recurring, consequences, applied, summary: Prose::default() };
        comparison.summary = self.summary(&comparison);
        comparison
    }

    /// Whether the later plan's state holds the result of one of the earlier plan's changes.
    fn shows_an_apply(&self) -> bool {
        let recorded: FxHashMap<_, _> = self.later.plan.drift.iter().map(|it| (&it.address, &it.before)).collect();
        self.earlier.plan.changes().any(|(id, first)| {
            let states = [recorded.get(&first.address).copied(), self.twin(id).map(|(_, second)| &second.before)];
            states.into_iter().flatten().any(|state| has_landed(first, state.get()))
        })
    }

    /// Whether the text between two plans of one paste reports a finished apply.
    fn logs_an_apply(&self, documents: &Documents) -> Option<bool> {
        let span = |side: Side| side.plan.changes().find_map(|(_, instance)| instance.span);
        let (first, second) = (span(self.earlier)?, span(self.later)?);
        let between = documents.get(first.document)?.text.get(first.end..second.start)?;
        Some(first.document == second.document && between.contains("Apply complete!"))
    }

    fn summary(&self, comparison: &Comparison) -> Prose {
        let (new, gone) = (comparison.new.len(), comparison.gone.len());
        let same = comparison.recurring.iter().filter(|recurring| recurring.same_diff).count();
        let counts = [
            (new, "is new", "are new"),
            (gone, "is gone", "are gone"),
            (same, "repeats", "repeat"),
            (comparison.recurring.len() - same, "comes back with other values", "come back with other values"),
        ];
        let told = counts.into_iter().filter(|(count, ..)| *count > 0).map(|(count, one, many)| {
            format!("{} {}", counted(count, "change"), if count == 1 { one } else { many }).into()
        });
        let mut summary = match Prose::list(told, counts.len()) {
            list if list.is_empty() => "Neither plan changes anything.".into(),
            list => prose!["Since the plan before, ", list, "."],
        };
        if !comparison.consequences.is_empty() {
            let follow = counted(comparison.consequences.len(), "change");
            summary.push(format!(" Applying that plan most likely led to {follow} of this one."));
        }
        if self.earlier.plan.status.partial || self.later.plan.status.partial {
            summary.push(" A paste is partial, so a change may only seem new or gone.");
        }
        summary
    }
}

fn has_landed(change: &Instance, state: &Value) -> bool {
    match change.action {
        Action::Create => !state.is_null(),
        Action::Update | Action::Replace(_) => changes_of(change).iter().any(|leaf| {
            let now = state.at(&leaf.path);
            let is_new_id = leaf.path.top() == Some("id") && now.as_str().is_some() && !now.same_as(leaf.before);
            is_new_id || (!leaf.after.is_blank() && now.same_as(leaf.after))
        }),
        _ => false,
    }
}

/// What is unknown starts from another value each time, so only its place is compared.
fn is_same_diff(first: &Instance, second: &Instance) -> bool {
    if first.action.name() != second.action.name() {
        return false;
    }
    let sides = |instance| -> (Vec<Leaf>, Vec<Leaf>) {
        changes_of(instance).into_iter().partition(|leaf| !leaf.after.has_unknown())
    };
    let ((known, unknown), (known_again, unknown_again)) = (sides(first), sides(second));
    if known.is_empty() && known_again.is_empty() {
        return !unknown.is_empty() && unknown.iter().map(|it| &it.path).eq(unknown_again.iter().map(|it| &it.path));
    }
    // A replacement drops what the service filled in, which need not be the same twice.
    let is_asked_for = |leaf: &&Leaf| !(first.action.is_replace() && leaf.after.is_blank());
    let (asked, asked_again): (Vec<_>, Vec<_>) =
        (known.iter().filter(is_asked_for).collect(), known_again.iter().filter(is_asked_for).collect());
    asked.len() == asked_again.len()
        && asked.iter().zip(asked_again).all(|(a, b)| a.path == b.path && a.after.same_as(b.after))
}
