//! Which differences a symptom is made from. Each is watched while both configurations are evaluated.

use std::ops::ControlFlow;
use std::rc::Rc;

use whyplan_index::Case;
use whyplan_lang::{Agreement, ExprKey, Found, Patch, Patches, Program, ScopeId, Val, agreement, trace};
use whyplan_model::{Action, Address, Str};
use whyplan_plan::{Side, Worlds};

use super::differences::{Difference, Reach};
use super::places::Places;
use super::touches::{Touch, Touches};
use crate::Proof;
use crate::edits::probe::{Probe, are_alike, deciders};
use crate::edits::symptoms::{Symptoms, Weight};
use crate::edits::{Draft, What};

/// For each open symptom.
pub(super) fn find(
    case: &Case,
    worlds: &Worlds,
    old: &Program,
    all: &[Difference],
    symptoms: &Symptoms,
) -> Vec<(usize, Candidates)> {
    let (new_watches, old_watches) = (watches(all, |it| &it.new_keys), watches(all, |it| &it.old_keys));
    let mut sides = Sides {
        case,
        symptoms,
        planned: Probe::new(worlds.evaluator_of(&worlds.program, Side::New, &new_watches)),
        now: Probe::new(worlds.evaluator(Side::Old)),
        before: Probe::new(worlds.evaluator_of(old, Side::Old, &old_watches)),
        touches: Touches::new(case, all),
    };
    symptoms.open().into_iter().map(|at| (at, sides.candidates(at))).collect()
}

fn watches(all: &[Difference], keys: for<'a> fn(&'a Difference) -> &'a Vec<ExprKey>) -> Patches {
    all.iter().enumerate().flat_map(|(at, it)| keys(it).iter().map(move |&key| (key, Patch::Watch(at)))).collect()
}

/// For each output that changes, the edit of the output itself, or else the first that its value is made from.
pub(super) fn behind_outputs(case: &Case, worlds: &Worlds, old: &Program, all: &[Difference]) -> Vec<Option<Draft>> {
    let (new_watches, old_watches) = (watches(all, |it| &it.new_keys), watches(all, |it| &it.old_keys));
    let mut evaluators = [
        worlds.evaluator_of(old, Side::Old, &old_watches),
        worlds.evaluator_of(&worlds.program, Side::New, &new_watches),
    ];
    let mut behind = |name: &Str| {
        let [before, after] =
            [old, &worlds.program].map(|it| Some(&it.config.modules.get("")?.outputs.get(name)?.value));
        if before != after {
            let what = if before.and(after).is_some() {
                What::Suspected
            } else {
                What::Blocks { are_added: before.is_none() }
            };
            let [was, at] = [before, after].map(|output| output.and_then(|it| it.span));
            let at = at.or_else(|| Places::new(&worlds.program).gap_of(was?));
            let draft = Draft::new(what, vec![format!("output.{name}")], Proof::Proven);
            return Some(Draft { at: Vec::from_iter(at), was: Vec::from_iter(was), ..draft });
        }
        let (values, mut first) = (evaluators.each_mut().map(|it| it.output(ScopeId::ROOT, name).ok()), None);
        trace(&Vec::from_iter(values.into_iter().flatten()), usize::MAX, &mut |found, _| match found {
            Found::Watched(edit) => {
                first = Some(edit);
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        });
        first.map(|edit| all[edit].draft.clone())
    };
    case.plan
        .outputs
        .iter()
        .map(|output| (output.action != Action::NoOp).then(|| behind(&output.name)).flatten())
        .collect()
}

/// The two configurations, evaluated.
struct Sides<'s, 'c> {
    case: &'s Case<'c>,
    symptoms: &'s Symptoms,
    touches: Touches<'s, 'c>,
    /// The new configuration on the new side of the plan, and on the old; and the old one on the old side.
    planned: Probe<'s>,
    now: Probe<'s>,
    before: Probe<'s>,
}

#[derive(Default)]
pub(super) struct Candidates {
    pub touches: Vec<Touch>,
    /// Both configurations give the same.
    pub is_unedited: bool,
    /// The old configuration does not give the old value.
    pub misfits: bool,
    /// Other differences may be behind it too, so these count only if the planner confirms them.
    pub is_narrowed: bool,
}

impl Sides<'_, '_> {
    fn candidates(&mut self, at: usize) -> Candidates {
        let (symptom, instance) = (&self.symptoms[at], &self.case.plan[self.symptoms[at].id]);
        let (address, old_address) =
            (&instance.address, instance.previous_address.as_ref().unwrap_or(&instance.address));
        let Some(edit) = &symptom.edit else {
            if let Some(touch) = self.around(address, Reach::Presence) {
                return Candidates { touches: vec![touch], ..Candidates::default() };
            }
            let is_unedited = self.before.exists(address) == Some(instance.action == Action::Create);
            let (mut touches, mut is_narrowed) = (Vec::new(), false);
            if !is_unedited {
                let mut all = deciders(&mut self.planned.evaluator, address);
                all.extend(deciders(&mut self.before.evaluator, address));
                (touches, is_narrowed) = self.touches.of_deciders(&all);
                touches = self.or_upgrade(touches, address);
            }
            touches.extend(
                self.touches
                    .reach
                    .get(&Reach::Everything)
                    .filter(|_| touches.is_empty())
                    .map(|&it| (it, Rc::default())),
            );
            return Candidates { touches, is_unedited, misfits: false, is_narrowed };
        };
        let old = instance.before.get();
        let (now, before) = (self.now.leaf(address, old, &edit.path), self.before.leaf(old_address, old, &edit.path));
        let is_at_hand = self.before.exists(old_address).is_some();
        let is_known = |value: &Option<Val>| value.as_ref().is_none_or(|it| !it.has_unknown());
        if is_at_hand && are_alike(now.as_ref(), before.as_ref()) && (is_known(&now) || symptom.weight != Weight::Sure)
        {
            let of_block =
                self.touches.reach.get(&Reach::Inside(address.block())).or(self.touches.reach.get(&Reach::Everything));
            let of_block = of_block.filter(|_| symptom.weight == Weight::Sure);
            return Candidates {
                touches: of_block.map(|&edit| (edit, Rc::default())).into_iter().collect(),
                is_unedited: of_block.is_none(),
                ..Candidates::default()
            };
        }
        let planned = self.planned.leaf(address, instance.after.get(), &edit.path);
        let misfits = !self.touches.reach.contains_key(&Reach::Everything)
            && before.as_ref().is_some_and(|before| agreement(before, &edit.before) == Agreement::Differs);
        let values: Vec<_> = planned.into_iter().chain(before).collect();
        let mut touches = if is_at_hand || symptom.weight == Weight::Sure {
            self.or_upgrade(self.touches.of_values(&values), address)
        } else {
            Vec::new()
        };
        // What a module that is not at hand did with its arguments cannot be told, so its upgrade is never ruled out.
        let upgrade =
            self.around(address, Reach::Inside).filter(|it| !is_at_hand && touches.iter().all(|touch| touch.0 != it.0));
        touches.extend(upgrade.filter(|_| symptom.weight == Weight::Sure));
        Candidates { touches, misfits, ..Candidates::default() }
    }

    /// With no difference, the upgrade of a module around the instance.
    fn or_upgrade(&self, touches: Vec<Touch>, address: &Address) -> Vec<Touch> {
        if touches.is_empty() { self.around(address, Reach::Inside).into_iter().collect() } else { touches }
    }

    fn around(&self, address: &Address, reach: fn(String) -> Reach) -> Option<Touch> {
        Some((self.touches.enclosing(&address.block(), reach)?, Rc::default()))
    }
}
