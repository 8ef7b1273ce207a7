//! The order of an apply.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_findings::{self as findings, OperationKind};
use whyplan_model::{InstanceId, Prose, code, prose};
use whyplan_protocol::{ApplyOrder, Capped, Operation, OrderNote, OrderStep, Tone, Wave};
use whyplan_sort::Sort;

use crate::overview::MOST_LISTED;
use crate::stories::sort_by_keys;
use crate::{Explained, names};

const MOST_WAVES: usize = 100;
const MOST_STEPS: usize = 60;
const MOST_NOTES: usize = 30;

impl Explained<'_> {
    pub fn apply_order(self) -> ApplyOrder {
        let order = findings::apply_order(self.plan, self.explanation);
        let back: FxHashMap<_, _> = order.gaps.iter().map(|gap| (gap.instance, gap.created + 1)).collect();
        let waves = Capped::new(order.waves.iter().enumerate(), MOST_WAVES, |(position, operations)| Wave {
            number: position + 1,
            steps: self.steps(operations, &back),
        });
        let notes = Capped::new(self.order_notes(&order), MOST_NOTES, |note| note);
        ApplyOrder { summary: order.summary, waves, notes }
    }

    fn steps(self, operations: &[findings::Operation], back: &FxHashMap<InstanceId, usize>) -> Capped<OrderStep> {
        let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &findings::Operation { instance, kind } in operations {
            let back = back.get(&instance).copied().filter(|_| kind == OperationKind::Destroy);
            alike.entry((operation(kind), self.explanation.graph.block_of(instance), back)).or_default().push(instance);
        }
        Capped::new(alike, MOST_STEPS, |((operation, _, back_in_wave), mut members)| {
            sort_by_keys(self.plan, &mut members);
            let label = names::label(self.plan, &members);
            let listed = |&id| self.explanation.story(id).causes.iter().copied().take_while(|&it| it < MOST_LISTED);
            let mut causes: Vec<_> = members.iter().flat_map(listed).collect();
            causes.order();
            causes.dedup();
            OrderStep { operation, label, resource: self.resource(members[0]), causes, back_in_wave }
        })
    }

    /// Each kind of note is made once for a block.
    fn order_notes(self, order: &findings::ApplyOrder) -> Vec<OrderNote> {
        let block = |id| self.explanation.graph.block_of(id);
        let note = |tone, text: Prose, about: &[InstanceId]| OrderNote {
            tone,
            text,
            resources: about.iter().map(|&id| self.resource(id)).collect(),
        };
        let mut notes = Vec::new();
        let failed: FxHashSet<_> =
            self.errors().filter(|_| !self.plan.status.errored).flat_map(|(_, about)| about).collect();
        let mut told = FxHashSet::default();
        for (wave, operations) in order.waves.iter().enumerate() {
            for step in
                operations.iter().filter(|step| failed.contains(&step.instance) && told.insert(block(step.instance)))
            {
                // An error does not say which half of a replacement failed.
                let what = if self.plan[step.instance].action.is_replace() { "replacement" } else { step.kind.name() };
                let rest = format!(", which starts in wave {}. What waits for it was not done.", wave + 1);
                let text =
                    prose![format!("An error stopped the {what} of "), code(&self.plan[step.instance].address), rest];
                notes.push(note(Tone::Danger, text, &[step.instance]));
            }
        }
        let mut told = FxHashSet::default();
        for pair in
            order.unordered.iter().filter(|pair| told.insert((block(pair.first.instance), block(pair.second.instance))))
        {
            notes.push(note(Tone::Danger, pair.why.clone(), &[pair.first.instance, pair.second.instance]));
        }
        notes.extend(order.caveats.iter().map(|caveat| note(Tone::Note, caveat.clone(), &[])));
        let mut told = FxHashSet::default();
        for first in order.create_first.iter().filter(|first| told.insert(block(first.instance))) {
            let about: Vec<_> = [first.instance].into_iter().chain(first.spread_from).collect();
            notes.push(note(Tone::Note, first.why.clone(), &about));
        }
        notes
    }
}

fn operation(kind: OperationKind) -> Operation {
    match kind {
        OperationKind::Destroy => Operation::Destroy,
        OperationKind::Forget => Operation::Forget,
        OperationKind::Create => Operation::Create,
        OperationKind::Update => Operation::Update,
        OperationKind::Read => Operation::Read,
        OperationKind::Invoke => Operation::Invoke,
    }
}
