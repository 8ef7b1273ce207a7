//! The order of an apply, and a plan beside the one before it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_findings::{self as findings, OperationKind};
use whyplan_model::{InstanceId, Prose, code, prose};
use whyplan_protocol::{
    ApplyOrder, Capped, ComparedGroup, ComparedRow, Comparison, Operation, OrderNote, OrderStep, Tone, Wave,
};

use crate::stories::sort_by_keys;
use crate::{Explained, names};

const MOST_WAVES: usize = 100;
const MOST_STEPS: usize = 60;
const MOST_NOTES: usize = 30;
const MOST_GAPS: usize = 5;
const MOST_ROWS: usize = 200;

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
            OrderStep { operation, label, resource: self.resource(members[0]), back_in_wave }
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
        let mut told = FxHashSet::default();
        for pair in
            order.unordered.iter().filter(|pair| told.insert((block(pair.first.instance), block(pair.second.instance))))
        {
            notes.push(note(Tone::Danger, pair.why.clone(), &[pair.first.instance, pair.second.instance]));
        }
        let mut told = FxHashSet::default();
        for gap in order.gaps.iter().filter(|gap| told.insert(block(gap.instance))).take(MOST_GAPS) {
            let when = format!(" does not exist from wave {} until wave {}.", gap.destroyed + 1, gap.created + 1);
            notes.push(note(Tone::Warning, prose![code(&self.plan[gap.instance].address), when], &[gap.instance]));
        }
        notes.extend(order.caveats.iter().map(|caveat| note(Tone::Note, caveat.clone(), &[])));
        let mut told = FxHashSet::default();
        for first in order.create_first.iter().filter(|first| told.insert(block(first.instance))) {
            let about: Vec<_> = [first.instance].into_iter().chain(first.spread_from).collect();
            notes.push(note(Tone::Note, first.why.clone(), &about));
        }
        notes
    }

    /// With the plan before it, if there is one.
    pub fn comparison(self) -> Option<(usize, Comparison)> {
        let found = self.analysis.comparisons().iter().find(|comparison| comparison.later == self.index)?;
        let earlier = self.analysis.plan(found.earlier)?;
        let explained: FxHashSet<_> = found.consequences.iter().map(|each| each.follows).collect();
        let recurring = found.recurring.iter().filter(|each| each.same_diff || !explained.contains(&each.later));
        let recurs = |same| if same { "The same change again." } else { "It changes again, in another way." }.into();
        let new = found.new.iter().filter(|id| !explained.contains(id));
        let groups = [
            self.compared(
                "Follows from applying the earlier plan",
                found.consequences.iter().map(|each| (each.follows, each.why.clone())),
            ),
            self.compared("Recurring", recurring.map(|each| (each.later, recurs(each.same_diff)))),
            self.compared("New", new.map(|&id| (id, Prose::default()))),
            earlier.compared("Gone", found.gone.iter().map(|&id| (id, Prose::default()))),
        ];
        let groups = groups.into_iter().filter(|group| group.rows.total() > 0).collect();
        Some((found.earlier, Comparison { summary: found.summary.clone(), groups }))
    }

    fn compared(self, title: &str, rows: impl Iterator<Item = (InstanceId, Prose)>) -> ComparedGroup {
        let rows = Capped::new(rows, MOST_ROWS, |(id, note)| ComparedRow { resource: self.resource(id), note });
        ComparedGroup { title: title.into(), plan: self.index, rows }
    }
}

fn operation(kind: OperationKind) -> Operation {
    match kind {
        OperationKind::Destroy => Operation::Destroy,
        OperationKind::Forget => Operation::Forget,
        OperationKind::Create => Operation::Create,
        OperationKind::Update => Operation::Update,
        OperationKind::Read => Operation::Read,
    }
}
