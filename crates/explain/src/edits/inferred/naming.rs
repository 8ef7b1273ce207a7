//! Names the likeliest edit of a group of symptoms, with its runners-up.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{Case, Reader};
use whyplan_lang::{Env, ScopeId};
use whyplan_model::{Expr, ExprKind, Path, Str, Target, Value, is_within};
use whyplan_sort::Sort;

use super::{is_open_hop, is_possible, likeness, reread, shows};
use crate::edits::alignment::Alignment;
use crate::edits::suspects::{Suspect, Suspects};
use crate::edits::symptoms::Symptoms;
use crate::edits::written::Owner;
use crate::edits::{Alteration, Draft, What};
use crate::{Hop, HopKind, Proof, Rival};

/// Symptoms of one group that are looked into.
const MOST_SAMPLED: usize = 48;
const MOST_RIVALS: usize = 3;

pub(super) struct Naming<'n, 'p> {
    case: &'n Case<'p>,
    suspects: &'n Suspects<'p>,
    reader: &'n mut Reader<'p>,
    /// What the hidden locals of a module could read.
    behind: FxHashMap<ScopeId, std::rc::Rc<[Suspect]>>,
    named_locals: FxHashSet<Str>,
}

/// What speaks for a suspect of a group.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Votes {
    /// Symptoms in whose change its value shows.
    shown: usize,
    /// Instances that come or go, and could be following it as a flag, a list or a map.
    steered: usize,
    /// Symptoms that are seen to read it.
    read: usize,
}

impl<'n, 'p> Naming<'n, 'p> {
    pub fn new(case: &'n Case<'p>, suspects: &'n Suspects<'p>, reader: &'n mut Reader<'p>) -> Naming<'n, 'p> {
        Naming { case, suspects, reader, behind: FxHashMap::default(), named_locals: FxHashSet::default() }
    }

    pub fn draft(&mut self, symptoms: &Symptoms, group: Vec<usize>) -> Draft {
        let (case, suspects) = (self.case, self.suspects);
        let sample: Vec<_> = group.iter().copied().step_by(group.len().div_ceil(MOST_SAMPLED)).collect();
        let (first, ranked) = (&symptoms[group[0]], self.ranked(symptoms, &sample));
        let (address, written) = (&case.plan[first.id].address, &suspects.written);
        let near = address.module_call();
        let library = case.plan.config.as_deref().and_then(|config| config.library_around(&near));
        let is_inside = library.is_some_and(|call| {
            sample.iter().all(|&at| is_within(&case.plan[symptoms[at].id].address.module_call(), call))
        });
        let mut rivals: Vec<Rival> = Vec::new();
        for (suspect, _, _) in &ranked {
            let Some(holder) = written.holder(suspect.key) else { continue };
            let name = written.name(holder, &near);
            if rivals.len() <= MOST_RIVALS && rivals.iter().all(|rival| rival.name != name) {
                rivals.push(Rival { name, at: written.place(suspect.key).and_then(|it| it.span).or(holder.span) });
            }
        }
        let readers = |hop: &Hop| sample.iter().filter(|&&at| suspects.of[at].hops.contains(hop)).count();
        let hops =
            sample.iter().take(8).flat_map(|&at| &suspects.of[at].hops).filter(|hop| is_open_hop(case, suspects, hop));
        // Without its expression, an input is known only to pass something on.
        let hops = hops.filter(|hop| hop.kind != HopKind::Input || case.has_source(first.id));
        let substitution =
            likeness::commonest(symptoms, &group).filter(|_| group.iter().any(|&at| symptoms[at].id != first.id));
        let shared_hop = hops
            .min_by_key(|hop| Reverse(readers(hop)))
            .filter(|hop| 2 * readers(hop) > sample.len() && (!is_inside || substitution.is_some()));
        // What a hidden local holds is not known, so only the largest of the groups that read it takes its name.
        let shared_hop =
            shared_hop.filter(|hop| hop.kind != HopKind::HiddenLocal || self.named_locals.insert(hop.name.clone()));
        let clues = first.edit.as_ref().map(|edit| Alignment::all(&edit.before, &edit.after)).unwrap_or_default();
        let outside = reread(case, &suspects.of[group[0]], &clues);
        let is_told_by_evaluation = case.has_source(first.id) && case.plan.capabilities().lists_variables;
        let mut draft = match ranked.first() {
            Some((best, votes, old))
                if (votes.shown > 0 || !(is_inside && is_told_by_evaluation || outside.is_some()))
                    // One entry of a collection is not behind the changes that read its other entries.
                    && !(is_told_by_evaluation && shared_hop.is_some() && 2 * votes.read < sample.len()) =>
            {
                // What shows in the change leaves no room for what does not.
                rivals.truncate(
                    ranked.iter().take_while(|(_, other, _)| votes.shown == 0 || 2 * other.shown > votes.shown).count(),
                );
                let new = Some(best.value.to_plain());
                let alteration = old.clone().map(|old| Alteration {
                    path: written.path(best.key),
                    old: Some(old),
                    new,
                    is_item: false,
                });
                let what = alteration.map_or(What::Suspected, |it| What::Altered(vec![it]));
                let mut draft = Draft::new(what, rivals.iter().map(|it| it.name.clone()).collect(), Proof::Inferred);
                draft.at.extend(rivals.drain(..1).filter_map(|it| it.at));
                draft.hop =
                    written.holder(best.key).and_then(|holder| written.hop(holder, &near, draft.at.first().copied()));
                draft.members = group.iter().map(|&at| (at, suspects.route(case, at, best.key))).collect();
                if best.value.has_sensitive() {
                    draft.conceal();
                }
                return Draft { rivals, ..draft };
            }
            _ if let Some(hop) = outside.filter(|_| !is_inside).or(shared_hop) => {
                let what = if hop.is_outside() { What::Reread } else { What::Suspected };
                Draft {
                    at: hop.span.into_iter().collect(),
                    hop: Some(hop.clone()),
                    ..Draft::new(what, vec![hop.name.to_string()], Proof::Inferred)
                }
            }
            _ if let Some(call) = library.filter(|_| is_inside) => {
                let place = case.plan.config.as_deref().and_then(|config| config.call(call)?.span);
                Draft {
                    at: place.into_iter().collect(),
                    ..Draft::new(What::InsideLibrary, vec![call.into()], Proof::Inferred)
                }
            }
            _ => {
                let attribute = first.edit.as_ref().and_then(|edit| edit.path.top());
                let name =
                    attribute.map_or_else(|| address.block(), |attribute| format!("{}.{attribute}", address.block()));
                Draft {
                    at: first.edit.iter().filter_map(|edit| edit.span).collect(),
                    ..Draft::new(What::Unnamed, vec![name], Proof::Inferred)
                }
            }
        };
        match (substitution, &draft.what) {
            (Some((old, new)), What::Unnamed) => {
                let top = |at: usize| symptoms[at].edit.as_ref().and_then(|edit| edit.path.top());
                let attribute = top(group[0]).filter(|&first| group.iter().all(|&at| top(at) == Some(first)));
                draft.what = What::Substituted { old, new, attribute: attribute.map(Str::from) };
            }
            (Some((old, new)), What::Suspected) => {
                draft.what = What::Altered(vec![Alteration {
                    path: Path::default(),
                    old: Some(old),
                    new: Some(new),
                    is_item: false,
                }]);
            }
            _ => {}
        }
        Draft { rivals, ..draft.with_members(group) }
    }

    /// The suspects of some symptoms, the likeliest first, each with the old value that it shows, if it does.
    fn ranked(&mut self, symptoms: &Symptoms, sample: &[usize]) -> Vec<(Suspect, Votes, Option<Value>)> {
        let (suspects, mut all, mut positions) =
            (self.suspects, Vec::<(Suspect, Votes, Option<Value>)>::new(), FxHashMap::default());
        for &at in sample {
            let edit = symptoms[at].edit.as_ref();
            let clues = edit.map(|edit| Alignment::all(&edit.before, &edit.after)).unwrap_or_default();
            let mut scopes: Vec<_> = suspects.of[at].hidden.iter().map(|(scope, _)| *scope).take(4).collect();
            scopes.dedup();
            let behind: Vec<_> = scopes.into_iter().map(|scope| self.behind(scope)).collect();
            let read = suspects.of[at].suspects.iter().map(|it| (it, true));
            let hidden =
                behind.iter().flat_map(|all| all.iter()).take_while(|_| self.case.afford(1)).map(|it| (it, false));
            let mut seen = FxHashSet::default();
            for (suspect, is_read) in
                read.chain(hidden).filter(|(it, _)| is_possible(suspects, it) && seen.insert(it.key))
            {
                let is_flag = |it: &Suspect| it.value.as_bool().is_some();
                let is_shown = shows(suspect, &clues)
                    || is_read
                        && is_flag(suspect)
                        && edit.is_some_and(|it| it.after.same_as(&suspect.value.to_plain()));
                let is_variable = suspects.owner(suspect.key) == Owner::RootVariable;
                let may_steer = edit.is_none()
                    && (is_flag(suspect) || suspect.value.to_text().is_none() || is_read)
                    && (is_read || is_variable);
                // Plan JSON names all that an argument mentions, so only what shows, or is its only source, counts.
                let is_exact =
                    self.case.has_source(symptoms[at].id) || suspects.of[at].suspects.len() == 1 && behind.is_empty();
                let votes = Votes {
                    shown: is_shown.into(),
                    read: (is_read && (is_exact || may_steer)).into(),
                    steered: may_steer.into(),
                };
                if votes == Votes::default() {
                    continue;
                }
                let position = *positions.entry(suspect.key).or_insert(all.len());
                all.extend((position == all.len()).then(|| (suspect.clone(), Votes::default(), None)));
                let (_, sum, old) = &mut all[position];
                *sum = Votes {
                    shown: sum.shown + votes.shown,
                    read: sum.read + votes.read,
                    steered: sum.steered + votes.steered,
                };
                if old.is_none() && is_shown {
                    let former = |text: Str| clues.iter().flat_map(|clue| clue.former(&text)).next();
                    *old = suspect
                        .value
                        .to_text()
                        .and_then(former)
                        .filter(|it| !it.is_empty())
                        .map(|old| old.as_str().into());
                    *old = old.take().or_else(|| suspect.value.as_bool().map(|truth| Value::Bool(!truth)));
                }
            }
        }
        all.order_by_key(|(suspect, votes, _)| {
            (
                Reverse((votes.shown, votes.steered)),
                suspects.owner(suspect.key),
                Reverse(votes.read),
                suspect.value.as_bool().is_none(),
            )
        });
        all
    }

    /// The values that are given to a module, and to the modules that those come from.
    fn behind(&mut self, scope: ScopeId) -> std::rc::Rc<[Suspect]> {
        if let Some(known) = self.behind.get(&scope) {
            return known.clone();
        }
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::from_iter([scope]), vec![scope]);
        while let Some(scope) = pending.pop().filter(|_| seen.len() < 16) {
            let (evaluator, here) = (&mut self.reader.new, Env::of(scope));
            let (call, module) = (evaluator.scope(scope).call, evaluator.scope(scope).module);
            let declared = module.iter().flat_map(|module| module.variables.keys());
            let names = declared.filter(|name| call.is_none_or(|call| call.inputs.contains_key(*name)));
            let variable = |name: &Str| Expr::from(ExprKind::Named(Target::Variable(name.clone())));
            let given: Vec<_> = names.filter_map(|name| evaluator.evaluate(&variable(name), &here).ok()).collect();
            let sources = self.suspects.sources(self.case, &given);
            found.extend(sources.suspects);
            pending.extend(sources.hidden.into_iter().map(|(scope, _)| scope).filter(|&scope| seen.insert(scope)));
        }
        self.behind.entry(scope).or_insert(found.into()).clone()
    }
}
