//! What a unit will plan once the units that it reads are applied.

use whyplan_model::{Plan, Prose, code, counted, prose};
use whyplan_protocol::{Banner, Tone};

use crate::{Analysis, Explained, names};

/// Units that the opening names before it counts the rest.
const MOST_TOLD: usize = 3;

impl Analysis {
    /// The plans that were given, which come before the later ones.
    pub fn given_plans(&self) -> impl Iterator<Item = Explained<'_>> {
        self.plans().filter(|it| it.plan.later.is_none())
    }

    /// The worst later changes, or that there are none. Empty if no unit reads a change of another.
    pub(crate) fn later_in_brief(&self) -> Vec<Prose> {
        let mut later: Vec<_> = self.plans().filter(|it| it.plan.later.is_some()).collect();
        later.retain(|it| it.worst_later().is_some());
        whyplan_sort::Sort::order_by_key(&mut later[..], |it| {
            (it.plan.errors.is_empty(), it.plan.counts().destroy == 0)
        });
        let readers = self.given_plans().filter(|it| !it.plan.upstream.is_empty()).count();
        let told = later
            .iter()
            .take(MOST_TOLD)
            .filter_map(|it| Some(prose![it.after_upstream(), ", ", code(it.unit_name()), it.worst_later()?]));
        let rest = match later.len().checked_sub(MOST_TOLD) {
            Some(more @ 1..) => Some(format!("{} will change later too.", counted(more, "more unit"))),
            _ if later.is_empty() && readers > 0 => {
                Some(format!("Nothing changes later in the {} downstream.", counted(readers, "unit")))
            }
            _ => None,
        };
        told.chain(rest.map(Prose::from)).collect()
    }
}

impl<'a> Explained<'a> {
    pub(crate) fn later(self) -> Option<Explained<'a>> {
        self.analysis.plans().find(|it| it.plan.later.is_some_and(|later| later.of == self.index))
    }

    /// The plan itself, or the one whose later plan it is.
    pub(crate) fn given(self) -> Explained<'a> {
        self.plan.later.and_then(|later| self.analysis.plan(later.of)).unwrap_or(self)
    }

    pub fn unit_name(self) -> String {
        let plan = self.given().plan;
        self.secrets().mask(plan.unit.as_deref().filter(|name| !name.is_empty()).unwrap_or(&plan.name)).into_owned()
    }

    /// ``After `network` is applied``
    pub(crate) fn after_upstream(self) -> Prose {
        let upstream =
            self.plan.upstream.iter().filter_map(|&at| self.analysis.plan(at)).map(|it| code(it.unit_name()));
        prose![
            "After ",
            Prose::list(upstream, 2),
            if self.plan.upstream.len() == 1 { " is" } else { " are" },
            " applied"
        ]
    }

    /// Goes on from the unit's name.
    fn worst_later(self) -> Option<Prose> {
        if !self.plan.errors.is_empty() {
            return Some(" will stop with an error.".into());
        }
        let mut new: Vec<_> = self.plan.changes().filter(|(_, it)| !has_change(self.given().plan, it)).collect();
        let is_named_in_finding = |id| {
            self.findings().any(|(_, finding)| {
                finding.severity == whyplan_findings::Severity::Danger && finding.subjects.contains(&id)
            })
        };
        whyplan_sort::Sort::order_by_key(&mut new[..], |&(id, it)| {
            (!is_named_in_finding(id), names::action(it.action) as usize)
        });
        let Some((_, worst)) = new.first() else {
            return (!self.plan.unchecked.is_empty()).then(|| " may change. That could not be worked out.".into());
        };
        let verb = if worst.action == whyplan_model::Action::Delete { "destroy" } else { worst.action.name() };
        let more = if new.len() > 1 {
            format!(", and make {}", counted(new.len() - 1, "other change"))
        } else {
            String::new()
        };
        let is_sure = worst.could_be.is_empty() && self.plan.later.is_some_and(|later| !later.is_inferred);
        Some(prose![if is_sure { " will " } else { " will probably " }, verb, " ", code(&worst.address), more, "."])
    }

    pub(crate) fn about_later(self) -> Option<Banner> {
        let inferred = match self.plan.later?.is_inferred {
            true => " That its data sources find the other unit's objects is inferred from their answers.",
            false => "",
        };
        let text = prose![self.after_upstream(), ", ", code(self.unit_name()), " is predicted to plan this.", inferred];
        Some(Banner { tone: Tone::Note, text })
    }
}

fn has_change(plan: &Plan, change: &whyplan_model::Instance) -> bool {
    plan.changes().any(|(_, it)| (&it.address, it.action) == (&change.address, change.action))
}
