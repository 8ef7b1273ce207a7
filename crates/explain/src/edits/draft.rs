//! A cause while it is being put together, before it has words.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{InstanceId, Span, Value};

use crate::what::{OldValue, What};
use crate::{Cause, Hop, Origin, Outside, Proof, Rival};

#[derive(Clone)]
pub(crate) struct Draft {
    pub what: What,
    pub names: Vec<String>,
    pub at: Vec<Span>,
    pub was: Vec<Span>,
    pub evidence: Proof,
    pub rivals: Vec<Rival>,
    pub outside: Option<Outside>,
    /// The variable, local or argument of a call that was edited.
    pub hop: Option<Hop>,
    /// Its symptoms, each with the route from the edit to it.
    pub members: Vec<(usize, Rc<[Hop]>)>,
    /// The differences from the base that it is, by their position.
    pub differences: Vec<usize>,
    /// Or else the old values that were worked out for it.
    pub old_values: Vec<OldValue>,
    /// It is a data file as a whole, whose edits are told one by one as well.
    pub is_told_by_parts: bool,
}

impl Draft {
    pub fn new(what: What, names: Vec<String>, evidence: Proof) -> Draft {
        let (at, was, rivals, members, differences, old_values) = Default::default();
        Draft {
            what,
            names,
            at,
            was,
            evidence,
            rivals,
            outside: None,
            hop: None,
            members,
            differences,
            old_values,
            is_told_by_parts: false,
        }
    }

    pub fn with_members(self, symptoms: impl IntoIterator<Item = usize>) -> Draft {
        Draft { members: symptoms.into_iter().map(|symptom| (symptom, Rc::default())).collect(), ..self }
    }

    /// Joins another edit of the same name.
    pub fn absorb(&mut self, other: Draft) {
        if let (What::Altered(mine), What::Altered(theirs)) = (&mut self.what, other.what) {
            // Two searches can each find the one edit of a value.
            let told: FxHashSet<_> = mine.iter().filter(|it| !it.is_item).map(|it| it.path.clone()).collect();
            mine.extend(theirs.into_iter().filter(|it| it.is_item || !told.contains(&it.path)));
        }
        self.evidence = self.evidence.max(other.evidence);
        self.members.extend(other.members);
        self.differences.extend(other.differences);
        self.old_values.extend(other.old_values);
        self.at.extend(other.at);
        self.was.extend(other.was);
        self.rivals.extend(other.rivals);
    }

    /// The old and new values that it would tell.
    pub fn values(&mut self) -> Vec<&mut Value> {
        match &mut self.what {
            What::Altered(all) => all.iter_mut().flat_map(|it| it.old.iter_mut().chain(&mut it.new)).collect(),
            What::Substituted { old, new, .. } => vec![old, new],
            _ => Vec::new(),
        }
    }

    /// Hides its values, which show in a secret or were worked out from one.
    pub fn conceal(&mut self) {
        self.values().into_iter().filter(|value| !value.is_unknown()).for_each(|value| value.mark_secret(&[]));
    }

    pub fn into_cause(self, origin: Origin, roots: Vec<InstanceId>) -> Cause {
        let Draft { what, names, mut at, was, evidence, rivals, outside, hop, differences, old_values, .. } = self;
        at.dedup();
        let (title, detail, changes, effects) = Default::default();
        Cause {
            origin,
            title,
            detail,
            setting: hop,
            roots,
            changes,
            effects,
            names,
            at,
            was,
            evidence,
            rivals,
            outside,
            upstream_edit: None,
            what,
            differences,
            old_values,
        }
    }
}
