//! The plans that are loaded together, and which of them to show first.

use std::cmp::Reverse;

use whyplan_protocol::PlanTab;

use crate::{Analysis, Explained, names};

impl Analysis {
    /// The one with an error, or else the worst finding. Among equals, the last that follows another.
    pub fn first_plan(&self) -> usize {
        let rank = |plan: &Explained| {
            let PlanTab { errors, worst, follows, .. } = plan.tab();
            (errors == 0, worst.is_none(), worst, Reverse(follows))
        };
        self.plans().min_by_key(rank).map_or(0, |plan| plan.index)
    }
}

impl Explained<'_> {
    /// Plans that are compared often have one name.
    fn dated_name(self) -> String {
        let is_only_plan =
            |unit| self.analysis.given_plans().filter(|it| it.plan.unit.as_ref() == Some(unit)).count() == 1;
        if self.plan.later.is_some() {
            return format!("{} (later)", self.unit_name());
        } else if self.plan.unit.as_ref().is_some_and(is_only_plan) && self.analysis.has_units() {
            return self.unit_name();
        }
        let made = self.plan.timestamp.as_ref().filter(|_| self.bundle().plans.len() > 1);
        match made.and_then(|made| made.get(..10).zip(made.get(11..16))) {
            Some((day, time)) => format!("{} · {day} {time} UTC", self.name()),
            None => self.name(),
        }
    }

    pub(crate) fn tab(self) -> PlanTab {
        let comparisons = self.analysis.comparisons();
        let comparison = comparisons.binary_search_by_key(&self.index, |comparison| comparison.later).ok();
        PlanTab {
            name: self.dated_name(),
            tally: self.tally(self.plan.changes().map(|(id, _)| id)),
            errors: self.plan.errors.len().max(usize::from(self.plan.status.errored)),
            findings: self.findings().count(),
            worst: self.findings().map(|(_, finding)| names::tone(finding.severity)).min(),
            follows: comparison.map(|position| comparisons[position].earlier),
        }
    }
}
