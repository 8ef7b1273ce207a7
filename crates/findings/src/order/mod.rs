//! The order in which Terraform would apply a plan.

mod blocks;
mod waves;

use std::cmp::Reverse;

use whyplan_explain::{BlockId, Explanation};
use whyplan_model::{Action, Fidelity, InstanceId, Plan, Prose, Replacement, code, counted, prose};
use whyplan_sort::Sort;

use crate::context::resource;
use crate::needs::{Moment, unmet};
pub(crate) use blocks::Blocks;

#[derive(Clone, Debug, Default)]
pub struct ApplyOrder {
    /// Each operation stands in the first wave in which it can start. Terraform does not wait for a whole wave.
    pub waves: Vec<Vec<Operation>>,
    /// The longest first.
    pub gaps: Vec<Gap>,
    pub create_first: Vec<CreateFirst>,
    pub unordered: Vec<Unordered>,
    pub summary: Prose,
    /// What this input cannot tell about the order.
    pub caveats: Vec<Prose>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub instance: InstanceId,
    pub kind: OperationKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum OperationKind {
    Destroy,
    Forget,
    Create,
    Update,
    Read,
    Invoke,
}

impl OperationKind {
    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        match self {
            OperationKind::Destroy => "destroy",
            OperationKind::Forget => "forget",
            OperationKind::Create => "create",
            OperationKind::Update => "update",
            OperationKind::Read => "read",
            OperationKind::Invoke => "invoke",
        }
    }
}

/// The time in which a replaced instance does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    pub instance: InstanceId,
    /// Positions in [`ApplyOrder::waves`].
    pub destroyed: usize,
    pub created: usize,
}

/// An instance whose new object is made before the old one is destroyed.
#[derive(Clone, Debug)]
pub struct CreateFirst {
    pub instance: InstanceId,
    /// An instance downstream from which `create_before_destroy` spreads to it.
    pub spread_from: Option<InstanceId>,
    pub why: Prose,
}

/// Two operations of which `first` must come first, though nothing tells Terraform so.
#[derive(Clone, Debug)]
pub struct Unordered {
    pub first: Operation,
    pub second: Operation,
    pub why: Prose,
}

pub fn apply_order(plan: &Plan, explanation: &Explanation) -> ApplyOrder {
    let blocks = Blocks::new(plan, explanation);
    let waves::Waves { waves, has_cycle } = waves::of(plan, &blocks);
    let gaps = gaps(plan, &waves);
    let created_first = plan.changes().filter(|(_, it)| it.action == Action::Replace(Replacement::CreateFirst));
    ApplyOrder {
        create_first: created_first.map(|(id, _)| create_first(plan, &blocks, id)).collect(),
        unordered: unordered(plan, explanation),
        summary: summary(plan, &waves, &gaps),
        caveats: caveats(plan, explanation, has_cycle),
        waves,
        gaps,
    }
}

fn gaps(plan: &Plan, waves: &[Vec<Operation>]) -> Vec<Gap> {
    let (mut destroyed_in, mut gaps) = (vec![None; plan.instances.len()], Vec::new());
    for (wave, operations) in waves.iter().enumerate() {
        for &Operation { instance, kind } in operations {
            match (kind, destroyed_in[instance.index()]) {
                (OperationKind::Destroy, _) => destroyed_in[instance.index()] = Some(wave),
                (OperationKind::Create, Some(destroyed)) => gaps.push(Gap { instance, destroyed, created: wave }),
                _ => {}
            }
        }
    }
    gaps.order_by_key(|gap| Reverse(gap.created - gap.destroyed));
    gaps
}

fn create_first(plan: &Plan, blocks: &Blocks, instance: InstanceId) -> CreateFirst {
    let flag = || code("create_before_destroy");
    let resource = resource(plan, instance);
    if resource.is_some_and(|resource| resource.lifecycle.create_before_destroy) {
        return CreateFirst { instance, spread_from: None, why: prose!["Its block sets ", flag(), "."] };
    }
    let spread_from = blocks.spread_to(instance);
    let in_source = resource.is_some_and(|resource| resource.fidelity == Fidelity::Source);
    let why = match spread_from.map(|id| code(&plan[id].address)) {
        Some(from) if in_source => prose![flag(), " spreads to it from ", from, ", which depends on it."],
        Some(from) => {
            prose![flag(), " spreads to it from ", from, ", which depends on it, and its block may set it too."]
        }
        None => prose!["Its block sets ", flag(), ", or a block that depends on it does."],
    };
    CreateFirst { instance, spread_from, why }
}

/// One pair for each two blocks.
fn unordered(plan: &Plan, explanation: &Explanation) -> Vec<Unordered> {
    let mut pairs = Vec::new();
    for unmet in unmet(plan, &explanation.graph) {
        let kind = match unmet.moment {
            Moment::Destroy => OperationKind::Destroy,
            Moment::Create => OperationKind::Create,
            Moment::Someday => continue,
        };
        let operation = |block: BlockId| {
            let mut instances = explanation.graph[block].instances.iter().copied();
            instances.find(|&id| unmet.moment.concerns(plan[id].action)).map(|instance| Operation { instance, kind })
        };
        for (consumer, grant) in
            unmet.grants.iter().filter_map(|&grant| operation(unmet.consumer).zip(operation(grant)))
        {
            let (first, second) = if kind == OperationKind::Destroy { (consumer, grant) } else { (grant, consumer) };
            let why = prose![unmet.fact.reason, ", but nothing makes ", code(&plan[second.instance].address), " wait."];
            pairs.push(Unordered { first, second, why });
        }
    }
    pairs
}

fn summary(plan: &Plan, waves: &[Vec<Operation>], gaps: &[Gap]) -> Prose {
    if waves.is_empty() {
        return "There is nothing to apply.".into();
    }
    let steps = counted(waves.iter().map(Vec::len).sum(), "step");
    let mut summary = prose![format!("{steps} in {}.", counted(waves.len(), "wave"))];
    if let Some(gap) = gaps.first() {
        let span = format!(" does not exist from wave {} until wave {}", gap.destroyed + 1, gap.created + 1);
        let rank =
            if gaps.len() > 1 { format!(", the longest of {}.", counted(gaps.len(), "gap")) } else { ".".into() };
        summary.push(prose![" ", code(&plan[gap.instance].address), span, rank]);
    }
    summary
}

fn caveats(plan: &Plan, explanation: &Explanation, has_cycle: bool) -> Vec<Prose> {
    let order_unknown = plan.changes().any(|(_, it)| it.action == Action::Replace(Replacement::OrderUnknown));
    let caveats = [
        (
            !explanation.graph.is_complete && plan.changes().nth(1).is_some(),
            "This input may hide dependencies, so a step may come later than shown. The saved plan shows them all.",
        ),
        (order_unknown, "This input does not say which replacements create first. They are shown as destroying first."),
        (has_cycle, "The dependencies form a cycle, so the order of the steps in it is a guess."),
    ];
    caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.into()).collect()
}
