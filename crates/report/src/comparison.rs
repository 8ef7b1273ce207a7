//! A plan beside the one before it.

use rustc_hash::FxHashSet;
use whyplan_model::{InstanceId, Prose};
use whyplan_protocol::{Capped, ComparedGroup, ComparedRow, Comparison};

use crate::Explained;

const MOST_ROWS: usize = 200;

impl Explained<'_> {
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
