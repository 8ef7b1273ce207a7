//! Everything known about the loaded files, from which each view and form is made.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_explain::{Explanation, WhatIf};
use whyplan_findings::{Comparison, Conclusions, Finding};
use whyplan_model::{Bundle, Diagnostic, InstanceId, Plan, Prose, Secrets, Span};
use whyplan_protocol::{Capped, Place, Resource, ResourceId, Tally};

use crate::accept::Accepted;
use crate::stories::{Stories, sort_by_keys};
use crate::{Acceptance, names};

pub struct Analysis {
    bundle: Bundle,
    explanations: Vec<Explanation>,
    pub(crate) findings: Vec<Finding>,
    /// For each finding, how it is accepted, if it is.
    accepted: Vec<Option<Accepted>>,
    /// Its secrets were taken out before it was loaded, so there is none to reveal.
    pub is_snapshot: bool,
    /// One for each plan.
    derived: Vec<Derived>,
    comparisons: OnceCell<Vec<Comparison>>,
    /// For each document, its secret bytes.
    pub(crate) hidden: Vec<OnceCell<Vec<Range<usize>>>>,
}

/// Worked out when first needed.
#[derive(Default)]
struct Derived {
    stories: OnceCell<Stories>,
    error_subjects: OnceCell<Vec<Vec<InstanceId>>>,
    quiet: OnceCell<Vec<bool>>,
    rows: OnceCell<Vec<InstanceId>>,
    /// The last one, which the panel and each scene's highlight all ask for.
    what_if: Cell<Option<(InstanceId, Rc<WhatIf>)>>,
}

impl Analysis {
    /// `explanations` has one entry for each plan.
    pub fn new(bundle: Bundle, explanations: Vec<Explanation>, findings: Vec<Finding>, is_snapshot: bool) -> Analysis {
        let derived = bundle.plans.iter().map(|_| Derived::default()).collect();
        let hidden = bundle.documents.iter().map(|_| OnceCell::new()).collect();
        let (accepted, comparisons) = (Vec::new(), OnceCell::new());
        let mut analysis =
            Analysis { bundle, explanations, findings, accepted, is_snapshot, derived, comparisons, hidden };
        analysis.accept(&[]);
        analysis.note_unprintable_patches();
        analysis
    }

    /// Accepts the findings that these name, beside those that comments in the sources do.
    pub fn accept(&mut self, flags: &[Acceptance]) {
        let (accepted, faults) = self.acceptances(flags);
        self.accepted = accepted;
        for fault in faults.into_iter().take(crate::overview::MOST_LISTED) {
            if !self.bundle.warnings.contains(&fault) {
                self.bundle.warnings.push(fault);
            }
        }
    }

    /// How the finding at a position is accepted, in a sentence.
    pub fn accepted(&self, finding: usize) -> Option<&Prose> {
        Some(&self.accepted.get(finding)?.as_ref()?.how)
    }

    /// Whether it is accepted by a comment that the sources from before do not have.
    pub fn is_self_accepted(&self, finding: usize) -> bool {
        matches!(self.accepted.get(finding), Some(Some(Accepted { is_new: true, .. })))
    }

    pub fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// All that was found in one plan.
    pub fn conclusions(&self, index: usize) -> Option<Conclusions> {
        let it = self.plan(index)?;
        Some(Conclusions::new(it.plan, it.explanation.clone(), it.findings().map(|(_, it)| it.clone()).collect()))
    }

    pub fn plan(&self, index: usize) -> Option<Explained<'_>> {
        let (plan, explanation) = self.bundle.plans.get(index).zip(self.explanations.get(index))?;
        Some(Explained { analysis: self, index, plan, explanation })
    }

    pub fn plans(&self) -> impl Iterator<Item = Explained<'_>> {
        (0..).map_while(|index| self.plan(index))
    }

    pub(crate) fn comparisons(&self) -> &[Comparison] {
        self.comparisons.get_or_init(|| whyplan_findings::compare(&self.bundle, &self.explanations))
    }
}

/// One plan of an [`Analysis`].
#[derive(Clone, Copy)]
pub struct Explained<'a> {
    pub(crate) analysis: &'a Analysis,
    pub(crate) index: usize,
    pub(crate) plan: &'a Plan,
    pub(crate) explanation: &'a Explanation,
}

impl<'a> Explained<'a> {
    /// Checks a number that came from outside.
    pub fn instance(self, resource: ResourceId) -> Option<InstanceId> {
        let id = InstanceId(resource.0);
        (id.index() < self.plan.instances.len()).then_some(id)
    }

    pub fn explanation(self) -> &'a Explanation {
        self.explanation
    }

    pub(crate) fn bundle(self) -> &'a Bundle {
        &self.analysis.bundle
    }

    pub(crate) fn secrets(self) -> &'a Secrets {
        &self.analysis.bundle.secrets
    }

    pub(crate) fn stories(self) -> &'a Stories {
        self.derived().stories.get_or_init(|| Stories::new(self.plan, self.explanation))
    }

    /// For each instance, whether nobody need look at it.
    pub(crate) fn quiet(self) -> &'a [bool] {
        self.derived().quiet.get_or_init(|| crate::scene::quiet(self))
    }

    /// The rows of the table, in the order of their addresses.
    pub(crate) fn rows(self) -> &'a [InstanceId] {
        self.derived().rows.get_or_init(|| {
            let lists_any = self.plan.instances.iter().any(names::is_listed);
            let rows = self.plan.all().filter(|(_, instance)| !lists_any || names::is_listed(instance));
            let mut rows: Vec<_> = rows.map(|(id, _)| id).collect();
            sort_by_keys(self.plan, &mut rows);
            rows
        })
    }

    /// Each with the instances that it names.
    pub(crate) fn errors(self) -> impl Iterator<Item = (&'a Diagnostic, &'a [InstanceId])> {
        let subjects = self.derived().error_subjects.get_or_init(|| {
            let all = self.plan.all().take_while(|_| !self.plan.errors.is_empty());
            let ids: FxHashMap<_, _> = all.map(|(id, instance)| (&instance.address, id)).collect();
            let named = |error: &Diagnostic| error.addresses.iter().filter_map(|each| ids.get(each).copied()).collect();
            self.plan.errors.iter().map(named).collect()
        });
        self.plan.errors.iter().zip(subjects.iter().map(Vec::as_slice))
    }

    pub(crate) fn replacing(self, id: InstanceId) -> Rc<WhatIf> {
        let known = self.derived().what_if.take().filter(|(last, _)| *last == id).map(|(_, found)| found);
        let found =
            known.unwrap_or_else(|| Rc::new(whyplan_explain::what_if(self.bundle(), self.plan, self.explanation, id)));
        self.derived().what_if.set(Some((id, found.clone())));
        found
    }

    fn derived(self) -> &'a Derived {
        &self.analysis.derived[self.index]
    }

    /// Those of this plan, each with its position among all.
    pub(crate) fn findings(self) -> impl Iterator<Item = (usize, &'a Finding)> {
        self.analysis.findings.iter().enumerate().filter(move |(_, finding)| finding.plan == self.index)
    }

    pub(crate) fn resource(self, id: InstanceId) -> Resource {
        let instance = &self.plan[id];
        Resource {
            id: ResourceId(id.0),
            address: names::address(instance),
            action: names::action(instance.action),
            symbol: names::symbol(instance.action).into(),
        }
    }

    pub(crate) fn resources(self, ids: impl IntoIterator<Item = InstanceId>, most: usize) -> Capped<Resource> {
        Capped::new(ids, most, |id| self.resource(id))
    }

    pub(crate) fn tally(self, ids: impl IntoIterator<Item = InstanceId>) -> Tally {
        names::tally(ids.into_iter().map(|id| self.plan[id].action))
    }

    pub(crate) fn place(self, span: Option<Span>) -> Option<Place> {
        let span = span?;
        let label = self.secrets().mask(&self.bundle().documents.locate(span)?).into_owned();
        Some(Place { label, document: span.document.0, start: span.start, end: span.end })
    }
}
