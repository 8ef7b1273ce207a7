//! Findings as every medium tells them.

use whyplan_explain::Origin;
use whyplan_findings::RuleId;
use whyplan_model::Span;
use whyplan_protocol::{Finding, Fix, Stop, Tone};

use crate::brevity::Named;
use crate::{Analysis, Explained, names};

const MOST_RESOURCES: usize = 20;
const MOST_STOPS: usize = 60;

impl Explained<'_> {
    pub(crate) fn finding(self, id: usize, finding: &whyplan_findings::Finding) -> Finding {
        let accepted = self.analysis.accepted(id).cloned();
        let mut named = Named::default();
        let message = named.shorten(&finding.message);
        let evidence = accepted.iter().cloned().chain([named.shorten(&finding.evidence)]);
        Finding {
            id,
            rule: finding.rule.name().into(),
            tone: self.analysis.tone_of(id),
            title: finding.title.clone(),
            reply: crate::forms::reply(finding, &message),
            message,
            confidence: if accepted.is_some() { "accepted" } else { finding.certainty.name() }.into(),
            evidence: evidence.filter(|evidence| !evidence.is_empty()).collect(),
            fix: Fix {
                advice: named.shorten(&finding.fix.advice),
                code: finding.fix.hcl.as_ref().map(ToString::to_string),
                patch: self.analysis.patch_of(&finding.patch),
                can_try: self.plan.conclusions.is_none() && !self.analysis.is_snapshot,
            },
            resources: self.resources(finding.subjects.iter().copied(), MOST_RESOURCES),
            place: self.place(self.finding_span(finding)),
            path: finding.path.iter().take(MOST_STOPS).map(|stop| self.stop(stop)).collect(),
            blocks: finding.blocks.clone(),
            is_accepted: accepted.is_some(),
        }
    }

    fn stop(self, stop: &whyplan_findings::Stop) -> Stop {
        let (place, resource) = (self.place(stop.span), stop.instance.map(|id| self.resource(id)));
        Stop { name: stop.name.clone(), text: stop.text.clone(), place, resource, is_fix: stop.is_fix }
    }

    /// Where an error is mended, the edit that brings it about, or else the block that it is about.
    pub(crate) fn finding_span(self, finding: &whyplan_findings::Finding) -> Option<Span> {
        if let Some(span) = finding.path.iter().filter(|stop| stop.is_fix).find_map(|stop| stop.span) {
            return Some(span);
        }
        let subject = *finding.subjects.first()?;
        let declared = || self.plan.config.as_ref()?.resource(&self.plan[subject].address)?.span;
        // Drift is undone whatever else is edited on the resource.
        let cause = self.main_cause(subject).filter(|_| finding.rule != RuleId::DriftRevert);
        // A destroy plan, and what a service refuses, are written nowhere but in the block itself.
        let cause = cause.filter(|cause| cause.origin != Origin::DestroyPlan && finding.rule != RuleId::ErrorClass);
        let edited = cause.and_then(|cause| self.edit_span(cause));
        edited.or_else(|| self.library_of(subject).map_or_else(declared, |library| library.span))
    }
}

impl Analysis {
    /// An accepted finding alarms no one.
    pub(crate) fn tone_of(&self, finding: usize) -> Tone {
        if self.accepted(finding).is_some() { Tone::Note } else { names::tone(self.findings()[finding].severity) }
    }
}
