//! What a report opens with: what the plan does, worst first, and how many findings it has.

use rustc_hash::FxHashSet;
use whyplan_explain::{Cause, Origin, Proof};
use whyplan_findings::{Certainty, RuleId, Severity};
use whyplan_model::{Action, InstanceId, Outcome, Plan, Prose, code, counted, prose};
use whyplan_protocol::{self as wire, Banner, Tally, Tone, number};

use crate::{Analysis, Explained, names};

/// Each with the noun that it counts, and what happens to that.
const DOINGS: [(wire::Action, &str, &str); 8] = [
    (wire::Action::Delete, "resource", "destroyed"),
    (wire::Action::Replace, "resource", "replaced"),
    (wire::Action::Unrecognised, "resource", "changed in a way that whyplan does not know"),
    (wire::Action::Forget, "resource", "removed from the state"),
    (wire::Action::Create, "resource", "created"),
    (wire::Action::Update, "resource", "updated"),
    (wire::Action::Invoke, "action", "invoked"),
    (wire::Action::Read, "data source", "read during apply"),
];

pub(crate) const PREDICTED: &str = "Prediction: ";

const WOULD_FAIL: &str = "Terraform would stop with an error.";
const UNREAD: &str = "The input is incomplete, so changes may be missing.";

impl Explained<'_> {
    /// What the plan does and why, in a few sentences.
    pub(crate) fn headline(self) -> Prose {
        let later = self.later().map(|it| prose![" ", it.after_upstream(), ", it will plan otherwise."]);
        prose![if self.plan.predicted { PREDICTED } else { "" }, self.outcome_in_brief(), later.unwrap_or_default()]
    }

    fn outcome_in_brief(self) -> Prose {
        let (plan, is_alone) = (self.plan, self.bundle().plans.len() == 1);
        let is_unread = self.bundle().ledger.unread().next().is_some();
        let doings = doings(&self.tally(plan.changes().map(|(id, _)| id)));
        if doings.is_empty() {
            return without_changes(plan, self.drifted().count(), is_unread).into();
        }
        let has_danger = self.findings().any(|(_, finding)| finding.severity == Severity::Danger);
        let spares_all = is_whole(plan) && !has_failed(plan) && !is_unread && !has_danger && !may_destroy(plan);
        let sentences = [
            has_failed(plan).then(|| if plan.predicted { WOULD_FAIL } else { "The run failed." }.into()),
            spares_all.then(|| "Nothing is destroyed or replaced.".into()),
            Some(match has_failed(plan) && !plan.predicted {
                true if plan.changes().all(|(_, it)| it.implied) => {
                    prose!["It had begun to change ", counted(plan.changes().count(), "resource"), "."]
                }
                true => prose!["In its plan, ", doings, self.because(), "."],
                false => prose![doings, self.because(), "."],
            }),
            (is_unread && is_alone && !has_failed(plan)).then(|| UNREAD.into()),
            self.unexplained_worst(),
            self.needless(),
            self.idle(),
        ];
        Prose::join(sentences.into_iter().flatten(), " ")
    }

    /// `, by 3 edits`
    fn because(self) -> String {
        let causes = &self.explanation.causes;
        let is_edit = |cause: &Cause| {
            matches!(cause.origin, Origin::Edited | Origin::Added | Origin::Removed)
                && cause.outside.is_none()
                && cause.evidence != Proof::Inferred
        };
        match causes.len() {
            _ if causes.iter().any(|cause| cause.origin == Origin::Unsettled) => String::new(),
            count if causes.iter().all(is_edit) => format!(", by {}", counted(count, "edit")),
            count => format!(", from {}", counted(count, "cause")),
        }
    }

    fn unexplained_worst(self) -> Option<Prose> {
        let is_unsettled = |id: &InstanceId| {
            let mut causes = self.explanation.story(*id).causes.iter();
            let is_told = |(_, it): (_, &whyplan_findings::Finding)| {
                it.rule == RuleId::SensitivityOnly && it.subjects.contains(id)
            };
            causes.all(|&cause| self.explanation.causes[cause].origin == Origin::Unsettled)
                && !self.findings().any(is_told)
        };
        let all: Vec<_> = self.plan.changes().map(|(id, _)| id).filter(is_unsettled).collect();
        let worst = &self.plan[*all.iter().min_by_key(|&&id| names::action(self.plan[id].action) as usize)?];
        let (.., done) = DOINGS.iter().find(|(action, ..)| *action == names::action(worst.action))?;
        let others = match all.len() - 1 {
            0 => String::new(),
            more => format!(", or the cause of {}", counted(more, "other change")),
        };
        Some(prose!["The input does not show why ", code(&worst.address), " is ", *done, others, "."])
    }

    fn needless(self) -> Option<Prose> {
        let findings = self.findings().map(|(_, finding)| finding);
        let phantoms =
            findings.filter(|each| each.rule == RuleId::PhantomReplacement && each.certainty != Certainty::Possible);
        let subjects = phantoms.flat_map(|finding| &finding.subjects);
        let count = subjects.filter(|&&id| self.plan[id].action.is_replace()).collect::<FxHashSet<_>>().len();
        (count > 0).then(|| format!("{} {} likely needless.", counted(count, "replacement"), be(count)).into())
    }

    fn idle(self) -> Option<Prose> {
        let count = self.plan.changes().filter(|&(id, _)| self.explanation.story(id).changes_nothing).count();
        (count > 0).then(|| (crate::minor::Minor::ChangesNothing.told(count) + ".").into())
    }

    /// Whether the plan may be shown in green: nothing in the whole input speaks against it.
    pub(crate) fn is_clear(self) -> bool {
        self.plan.capabilities().is_plan
            && !may_destroy(self.plan)
            && self.findings().next().is_none()
            && self.later().is_none()
            && self.analysis.is_untroubled()
    }

    /// What is wrong with the plan, if anything is: "2 dangers and 1 warning."
    pub(crate) fn verdict(self) -> Option<Banner> {
        self.analysis.verdict(self.findings().map(|(id, _)| id), self.plan.errors.len())
    }
}

impl Analysis {
    /// What several plans do together.
    pub(crate) fn headline(&self) -> Prose {
        let plans: Vec<_> = self.given_plans().map(|it| it.plan).collect();
        let changing = plans.iter().filter(|plan| plan.changes().next().is_some()).count();
        let doings = doings(&names::tally(plans.iter().flat_map(|plan| plan.changes().map(|(_, it)| it.action))));
        let all = counted(plans.len(), "plan");
        let failed = plans.iter().filter(|plan| has_failed(plan)).count();
        let sentences = [
            plans.iter().any(|plan| plan.predicted).then(|| PREDICTED.trim().to_owned()),
            (failed > 0).then(|| format!("{} failed.", counted(failed, "run"))),
            Some(match changing {
                0 => format!("None of {all} shows a change to a resource."),
                _ => format!("{doings}, in {} of {all}.", number(changing)),
            }),
            self.bundle().ledger.unread().next().filter(|_| failed == 0).map(|_| UNREAD.to_owned()),
        ];
        Prose::join(sentences.into_iter().flatten().map(Prose::from).chain(self.later_in_brief()), " ")
    }

    /// Every file was used, and no plan has an error, a gap, a danger or a change that comes back.
    fn is_untroubled(&self) -> bool {
        let is_sound = |plan: &Plan| {
            is_whole(plan) && !has_failed(plan) && plan.failed_checks.is_empty() && plan.said_to_recur.is_none()
        };
        let mut findings = self.findings().iter();
        self.bundle().ledger.entries.iter().all(|entry| entry.outcome > Outcome::Unused)
            && self.bundle().plans.iter().all(is_sound)
            && self.comparisons().iter().all(|comparison| comparison.recurring.is_empty())
            && !findings.any(|finding| finding.severity == Severity::Danger || finding.rule == RuleId::PerpetualDiff)
    }

    pub(crate) fn verdict(&self, findings: impl Iterator<Item = usize>, errors: usize) -> Option<Banner> {
        let (accepted, open): (Vec<_>, Vec<_>) = findings.partition(|&id| self.accepted(id).is_some());
        let of_severity = |severity: Severity| {
            let count = open.iter().filter(|&&id| self.findings()[id].severity == severity).count();
            (count, counted(count, severity.name()), names::tone(severity))
        };
        let own = accepted.iter().filter(|&&id| self.is_self_accepted(id)).count();
        let earlier = accepted.len() - own;
        let counts = [
            (errors, counted(errors, "error"), Tone::Danger),
            of_severity(Severity::Danger),
            of_severity(Severity::Warning),
            (own, format!("{} that this change itself accepts", counted(own, "finding")), Tone::Warning),
            of_severity(Severity::Note),
            (earlier, counted(earlier, "accepted finding"), Tone::Note),
        ];
        let present = || counts.iter().filter(|(count, ..)| *count > 0);
        let list = Prose::list(present().map(|(_, words, _)| words.as_str().into()), counts.len());
        Some(Banner { tone: present().next()?.2, text: prose![list, "."] })
    }
}

fn be(count: usize) -> &'static str {
    if count == 1 { "is" } else { "are" }
}

/// `8 resources are destroyed, 7 created and 2 updated`
fn doings(tally: &Tally) -> Prose {
    let mut last_noun = "";
    let parts = DOINGS.iter().filter_map(|&(action, noun, done)| {
        let &(_, count) = tally.iter().find(|(each, _)| *each == action)?;
        let text = match std::mem::replace(&mut last_noun, noun) == noun {
            true => format!("{} {done}", number(count)),
            false => format!("{} {} {done}", counted(count, noun), be(count)),
        };
        Some(text.into())
    });
    Prose::list(parts, DOINGS.len())
}

fn without_changes(plan: &Plan, drifted: usize, is_unread: bool) -> String {
    let resources = counted(plan.instances.len(), "resource");
    let moved = plan.instances.iter().filter(|it| it.previous_address.is_some() || it.importing.is_some()).count();
    let (can, deferred) = (plan.capabilities(), plan.status.deferred.len());
    match (can.is_plan, can.lists_instances) {
        _ if !plan.errors.is_empty() && plan.predicted => WOULD_FAIL.into(),
        _ if !plan.unchecked.is_empty() => "No change is found, but not all could be worked out.".into(),
        _ if !plan.errors.is_empty() => "The run failed, and shows no planned change.".into(),
        (false, true) => format!("A state of {resources}. Add a plan to see why they change."),
        (false, false) => format!("A configuration of {resources}. Add a plan to see why they change."),
        _ if plan.status.partial && drifted > 0 => {
            format!("{} changed outside Terraform. The plan is not complete.", counted(drifted, "resource"))
        }
        _ if plan.status.errored || plan.status.partial => "No change is shown, but the plan is not complete.".into(),
        _ if deferred > 0 => {
            format!("Nothing changes yet: {} {} deferred to a later plan.", counted(deferred, "change"), be(deferred))
        }
        _ if moved > 0 => {
            format!("Only the state changes: {} {} moved or imported.", counted(moved, "resource"), be(moved))
        }
        _ if drifted > 0 => {
            format!("No resource change is planned, but {} changed outside Terraform.", counted(drifted, "resource"))
        }
        _ if plan.outputs.iter().any(|output| output.action != Action::NoOp) => {
            "No resource changes, only outputs do.".into()
        }
        _ if plan.instances.iter().any(|it| !it.could_be.is_empty()) => "No change is likely.".into(),
        _ if is_unread => "This plan shows no change, but the input is incomplete.".into(),
        _ => "No changes.".into(),
    }
}

fn is_whole(plan: &Plan) -> bool {
    let status = &plan.status;
    !(status.partial || status.targeted || status.incomplete) && status.deferred.is_empty() && plan.unchecked.is_empty()
}

fn has_failed(plan: &Plan) -> bool {
    plan.status.errored || !plan.errors.is_empty()
}

/// An action that is invoked, or that whyplan does not know, may do anything.
fn may_destroy(plan: &Plan) -> bool {
    let may = |action| matches!(action, Action::Delete | Action::Replace(_) | Action::Unrecognised | Action::Invoke);
    plan.instances.iter().any(|instance| may(instance.action) || instance.could_be.iter().copied().any(may))
}
