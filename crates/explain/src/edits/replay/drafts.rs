//! Makes causes of the replays that were taken, and settles how sure each is.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{ExprKey, Patch};

use super::{Chosen, Fit, Replay, Search};
use crate::edits::blocks::new_container;
use crate::edits::symptoms::Weight;
use crate::edits::syntax::{Comparison, entry_span};
use crate::edits::written::Owner;
use crate::edits::{Draft, What};
use crate::{Proof, Rival};

impl Search<'_, '_> {
    /// Where a library changes in ways that nothing given to it explains, a flag that merely could have is no cause.
    pub(super) fn drafts(&self, chosen: Vec<Chosen>, of_defaults: Vec<Chosen>, done: &FxHashSet<usize>) -> Vec<Draft> {
        let (plan, config) = (self.case.plan, self.worlds.program.config);
        let library =
            |at: usize| config.library_around(&plan[self.symptoms[at].id].address.module_call()).map(str::to_owned);
        let touched: FxHashSet<_> = chosen.iter().flat_map(|(it, _)| &it.fits).map(|(at, _)| *at).collect();
        let mut left: FxHashMap<String, FxHashSet<usize>> = FxHashMap::default();
        for at in self.symptoms.open_and_sure().into_iter().filter(|at| !touched.contains(at) && !done.contains(at)) {
            library(at).into_iter().for_each(|call| _ = left.entry(call).or_default().insert(at));
        }
        let mut drafts = Vec::new();
        for (replay, _) in of_defaults {
            let call = replay.fits.first().and_then(|(at, _)| library(*at)).unwrap_or_default();
            if left.get(&call).is_some_and(|all| {
                replay.fits.iter().filter(|(at, fit)| *fit <= Fit::Exists && all.contains(at)).count() == all.len()
            }) {
                left.remove(&call);
                let mut draft = Draft { evidence: Proof::Inferred, ..self.draft(&replay, &[], done) };
                let place = config.call(&call).and_then(|it| it.span);
                draft.at = place.into_iter().collect();
                draft.rivals.push(Rival { name: call, at: place });
                drafts.push(draft);
            }
        }
        for (replay, rivals) in chosen {
            let is_in_changed_library =
                |(at, _): &(usize, Fit)| library(*at).is_some_and(|call| left.contains_key(&call));
            if replay.guess.is_shown || !replay.fits.iter().all(is_in_changed_library) {
                drafts.push(self.draft(&replay, &rivals, done));
            }
        }
        drafts
    }

    fn draft(&self, replay: &Replay, rivals: &[ExprKey], done: &FxHashSet<usize>) -> Draft {
        let Replay { guess, fits, is_checked } = replay;
        let (written, plan) = (&self.suspects.written, self.case.plan);
        let near = fits.first().map(|(at, _)| plan[self.symptoms[*at].id].address.module_call()).unwrap_or_default();
        let name = |key| written.holder(key).map(|holder| written.name(holder, &near));
        let place = written.place(guess.key);
        let mut comparison = Comparison::default();
        let old = if let Patch::Replace(old) = &guess.patch { Some(old.into()) } else { None };
        comparison.entries(&written.path(guess.key), old, place.and_then(|it| it.expr).map(Into::into));
        let mut alterations: Vec<_> = comparison.changes.iter().map(|change| change.alteration()).collect();
        alterations
            .iter_mut()
            .filter(|_| guess.has_stand_in)
            .for_each(|it| it.old = it.old.take().map(|_| whyplan_model::Value::Unknown));
        let is_whole = |&(at, fit): &(usize, Fit)| match fit {
            Fit::Moved => done.contains(&at) || self.symptoms[at].weight != Weight::Sure,
            fit => fit == Fit::Restored,
        };
        // A block that is all new may as well have been added.
        let may_be_added = fits.iter().all(|(at, _)| {
            self.symptoms[*at].edit.is_none() && new_container(self.case, self.symptoms[*at].id).is_some()
        });
        // A default of a module gives the same state as an argument that its call has lost.
        let may_be_argument = written.holder(guess.key).is_some_and(|it| it.kind == Some(crate::HopKind::Default));
        let is_replayed =
            *is_checked && !may_be_argument && rivals.is_empty() && !may_be_added && fits.iter().all(is_whole);
        let what = if alterations.is_empty() { What::Suspected } else { What::Altered(alterations) };
        let mut draft = Draft::new(
            what,
            name(guess.key).into_iter().collect(),
            if is_replayed { Proof::Replayed } else { Proof::Inferred },
        );
        draft.old_values.extend(self.old_value(replay).filter(|_| is_replayed));
        let added = comparison.changes.iter().filter(|it| it.old.is_none() && !guess.is_scalar).filter_map(|it| it.new);
        draft.at = added.filter_map(|it| entry_span(it.key, it.value)).filter(|_| old.is_some()).collect();
        if draft.at.is_empty() {
            draft.at.extend(place.and_then(|it| it.span).or_else(|| written.holder(guess.key)?.span));
        }
        draft.hop = written.holder(guess.key).and_then(|holder| written.hop(holder, &near, draft.at.first().copied()));
        for &rival in rivals {
            let fresh = name(rival).filter(|name| !draft.names.contains(name));
            draft
                .rivals
                .extend(fresh.clone().map(|name| Rival { name, at: written.place(rival).and_then(|it| it.span) }));
            draft.names.extend(fresh);
        }
        let counts = |(at, fit): &&(usize, Fit)| {
            *fit <= Fit::Exists || done.contains(at) || self.symptoms[*at].weight == Weight::Sure
        };
        draft.members =
            fits.iter().filter(counts).map(|&(at, _)| (at, self.suspects.route(self.case, at, guess.key))).collect();
        if written.holder(guess.key).is_some_and(|it| it.owner == Owner::RootVariable) && self.is_sensitive(&draft) {
            draft.conceal();
        }
        draft
    }

    fn is_sensitive(&self, draft: &Draft) -> bool {
        let root = self.worlds.program.config.modules.get("");
        let name = draft.names.first().and_then(|name| name.strip_prefix("var."));
        root.zip(name).and_then(|(root, name)| root.variables.get(name)).is_some_and(|variable| variable.sensitive)
    }
}
