//! The one step after the rules, and the only place where a finding sees another: one trap gets one name.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{InstanceId, code, prose};
use whyplan_sort::Sort;

use crate::context::Context;
use crate::{Finding, Fix, RuleId, Severity};

/// A finding of the first rule is dropped where the second has found the same instances, or explains the same errors.
const GIVES_WAY: &[(RuleId, RuleId)] = &[
    (RuleId::DriftRevert, RuleId::PerpetualDiff),
    (RuleId::MissingMoved, RuleId::IndexShift),
    (RuleId::AlreadyExists, RuleId::NameClash),
    (RuleId::AlreadyExists, RuleId::NameReuse),
    (RuleId::InconsistentResult, RuleId::StaleComputed),
    (RuleId::InconsistentResult, RuleId::FileChangedDuringApply),
    (RuleId::NewDefault, RuleId::ImportReplacement),
];

/// Rules whose fix avoids a destroy, the most telling first.
pub const AVOID_A_DESTROY: &[RuleId] =
    &[RuleId::ImportReplacement, RuleId::PhantomReplacement, RuleId::IndexShift, RuleId::MissingMoved];

/// A needless replacement is as bad as what these find in it.
const HARMS: &[RuleId] = &[RuleId::NameReuse, RuleId::DataLoss, RuleId::Outage];

pub fn merge_and_rank(mut findings: Vec<Finding>, contexts: &[Context]) -> Vec<Finding> {
    let successful: FxHashSet<_> = findings.iter().filter(|it| !it.is_last_resort).map(|it| it.rule).collect();
    findings.retain(|finding| !(finding.is_last_resort && successful.contains(&finding.rule)));
    let found = Found::in_all(&findings);
    findings.retain(|finding| !gives_way(finding, &found));
    let explained: FxHashSet<_> =
        found.errors.iter().filter(|it| it.0 != RuleId::ErrorClass).map(|it| (it.1, it.2)).collect();
    findings.retain(|it| {
        it.rule != RuleId::ErrorClass || !it.errors.iter().all(|&error| explained.contains(&(it.plan, error)))
    });
    let named = Found::in_all(findings.iter().filter(|finding| finding.severity <= Severity::Warning));
    let others = findings.iter().filter(|finding| finding.rule != RuleId::DestructiveChange);
    let subjects: FxHashSet<_> = others.flat_map(|it| it.subjects.iter().map(|&id| (it.plan, id))).collect();
    findings.retain(|finding| !is_told_by_another(finding, &named, &subjects));

    let found = Found::in_all(&findings);
    let dangers = Found::in_all(findings.iter().filter(|finding| finding.severity == Severity::Danger));
    for finding in &mut findings {
        let is_harmful = |finding: &Finding| HARMS.iter().any(|&harm| !dangers.shared(harm, finding).is_empty());
        match finding.rule {
            RuleId::PhantomReplacement if is_harmful(finding) => finding.severity = Severity::Danger,
            RuleId::DataLoss | RuleId::Outage => refer_to_better_fix(finding, &found, &contexts[finding.plan]),
            _ => {}
        }
    }
    worst_first(findings)
}

/// Of those that are as bad, first what explains an error.
pub fn worst_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.order_by_key(|finding| (finding.severity, finding.errors.is_empty(), finding.rule));
    findings
}

fn gives_way(finding: &Finding, found: &Found) -> bool {
    let mut rivals = GIVES_WAY.iter().filter(|(rule, _)| *rule == finding.rule);
    rivals.any(|&(_, rival)| {
        let are_all_found =
            |ids: &[InstanceId]| !ids.is_empty() && ids.iter().all(|&id| found.covers(rival, finding, id));
        let is_explained = |&error: &usize| found.errors.contains(&(rival, finding.plan, error));
        are_all_found(&finding.subjects)
            || are_all_found(&finding.related)
            || !finding.errors.is_empty() && finding.errors.iter().all(is_explained)
    })
}

/// What is destroyed needlessly has a finding that says how to keep it. A note adds nothing to any other finding.
fn is_told_by_another(finding: &Finding, found: &Found, subjects: &FxHashSet<(usize, InstanceId)>) -> bool {
    let is_told = |&id: &InstanceId| {
        AVOID_A_DESTROY.iter().any(|&rule| found.has(rule, finding.plan, id))
            || finding.severity == Severity::Note && subjects.contains(&(finding.plan, id))
    };
    finding.rule == RuleId::DestructiveChange && finding.subjects.iter().all(is_told)
}

fn refer_to_better_fix(loss: &mut Finding, found: &Found, context: &Context) {
    let mut avoidable = AVOID_A_DESTROY.iter().map(|&rule| (rule, found.shared(rule, loss)));
    let Some((rule, spared)) = avoidable.find(|(_, spared)| !spared.is_empty()) else { return };
    loss.defers = true;
    let see = prose!["the ", code(rule.name()), " finding first. "];
    if spared.len() == loss.subjects.len() {
        let otherwise = if loss.rule == RuleId::Outage { "move its traffic" } else { "back it up" };
        loss.fix = Fix { advice: prose!["See ", see, "If it must go, ", otherwise, " first."], ..Fix::default() };
    } else {
        let rest = std::mem::take(&mut loss.fix.advice);
        loss.fix.advice = prose!["For ", context.names(&spared), ", see ", see, rest];
    }
}

/// The subjects and the errors of each rule in each plan.
#[derive(Default)]
struct Found {
    /// Each with the attributes that are meant, or with none if all are.
    subjects: FxHashMap<(RuleId, usize, InstanceId), Vec<String>>,
    errors: FxHashSet<(RuleId, usize, usize)>,
}

impl Found {
    fn in_all<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Found {
        let mut found = Found::default();
        for &Finding { rule, plan, ref subjects, ref errors, ref attributes, .. } in findings {
            found.subjects.extend(subjects.iter().map(|&id| ((rule, plan, id), attributes.clone())));
            found.errors.extend(errors.iter().map(|&error| (rule, plan, error)));
        }
        found
    }

    fn has(&self, rule: RuleId, plan: usize, id: InstanceId) -> bool {
        self.subjects.contains_key(&(rule, plan, id))
    }

    /// Whether a rule has found an instance, and every attribute of it that `finding` is about.
    fn covers(&self, rule: RuleId, finding: &Finding, id: InstanceId) -> bool {
        let meant = self.subjects.get(&(rule, finding.plan, id));
        meant.is_some_and(|meant| meant.is_empty() || finding.attributes.iter().all(|it| meant.contains(it)))
    }

    /// The subjects of a finding that another rule has found too.
    fn shared(&self, rule: RuleId, finding: &Finding) -> Vec<InstanceId> {
        finding.subjects.iter().copied().filter(|&id| self.has(rule, finding.plan, id)).collect()
    }
}
