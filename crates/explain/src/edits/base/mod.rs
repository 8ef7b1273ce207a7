//! Proves which edit is behind each symptom, from the sources before and after.
//!
//! Each difference is watched while both configurations are evaluated, so a symptom tells which it is made from. Only
//! where that is several is it evaluated again, with each taken back.

mod differences;
mod places;

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{Agreement, ExprKey, Found, Patch, Patches, Program, Val, agreement, trace};
use whyplan_model::{Action, Address, Base, Mode, Step, Str};

use self::differences::{Difference, Reach, Undo, differences};
use super::probe::{Probe, are_alike, deciders};
use super::symptoms::{Symptoms, Weight};
use super::{Draft, What, blocks};
use crate::case::Case;
use crate::{Hop, HopKind, Origin, Outside, Side, Worlds};

/// Why the sources from before are not believed.
#[derive(Clone, Copy)]
pub(crate) enum Misfit {
    /// The plan's own sources are not at hand.
    NothingToCompare,
    OtherResources,
    OtherValues,
}

/// A difference that a symptom is made from, with the route between them.
type Touch = (usize, Rc<[Hop]>);

/// Returns the edits that account for no symptom.
pub(super) fn explain<'p>(
    case: &Case<'p>,
    worlds: &'p Worlds<'p>,
    base: &'p Base,
    symptoms: &mut Symptoms,
) -> Result<Vec<Draft>, Misfit> {
    check_outline(case, base)?;
    let old = old_program(case, worlds, base);
    let mut all = differences(&old, &worlds.program);
    let watches = |keys: fn(&Difference) -> &Vec<ExprKey>| -> Patches {
        all.iter().enumerate().flat_map(|(at, it)| keys(it).iter().map(move |&key| (key, Patch::Watch(at)))).collect()
    };
    let (new_watches, old_watches) = (watches(|it| &it.new_keys), watches(|it| &it.old_keys));
    let mut sides = Sides {
        case,
        symptoms,
        planned: Probe::new(worlds.evaluator_of(&worlds.program, Side::New, &new_watches)),
        now: Probe::new(worlds.evaluator(Side::Old)),
        before: Probe::new(worlds.evaluator_of(&old, Side::Old, &old_watches)),
        reach: all
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.reach.iter().map(move |reach| (reach.clone(), at)))
            .collect(),
        all: &all,
    };
    let verdicts: Vec<_> = symptoms.open().into_iter().map(|at| (at, sides.verdict(at))).collect();
    let (touched, misfits) = verdicts
        .iter()
        .filter(|(at, it)| symptoms[*at].weight == Weight::Sure && !it.touches.is_empty())
        .fold((0, 0), |(all, bad), (_, it)| (all + 1, bad + usize::from(it.misfits)));
    if 2 * misfits > touched {
        return Err(Misfit::OtherValues);
    }
    let moved = sides.moved_by_each(worlds, &old, &verdicts);
    for (at, verdict) in verdicts {
        let is_mover = |(edit, _): &&Touch| moved.contains(&(*edit, at));
        let movers: Vec<_> = verdict.touches.iter().filter(is_mover).cloned().collect();
        for (edit, route) in if movers.is_empty() { verdict.touches } else { movers } {
            all[edit].draft.members.push((at, route));
        }
        // The new object of a replacement only spells the same argument in another way.
        let is_spare =
            symptoms[at].edit.as_ref().is_some_and(|it| !it.forces && case.plan[symptoms[at].id].action.is_replace());
        if verdict.is_unedited && is_spare || symptoms[at].weight != Weight::Sure {
            symptoms.dismiss(at);
        }
    }
    let (active, idle): (Vec<_>, Vec<_>) =
        all.into_iter().map(|it| it.draft).partition(|draft| !draft.members.is_empty());
    let names: FxHashSet<_> = active.iter().filter(|it| it.hop.is_some()).map(|draft| draft.names[0].clone()).collect();
    let [added, gone, rest] = [Some(true), Some(false), None].map(|wanted| {
        let kind = |it: &&Draft| if let What::Blocks { are_added } = it.what { Some(are_added) } else { None };
        active.iter().filter(|it| kind(it) == wanted).cloned().collect::<Vec<_>>()
    });
    blocks::gathered(added).into_iter().chain(blocks::gathered(gone)).chain(rest).for_each(|draft| symptoms.add(draft));
    Ok(idle.into_iter().filter(|draft| !draft.at.is_empty() || !names.contains(&draft.names[0])).collect())
}

/// Most of what exists must be in the sources from before.
fn check_outline(case: &Case, base: &Base) -> Result<(), Misfit> {
    let is_whole = |config: &whyplan_model::Config| {
        config.modules.get("").is_some_and(|it| it.fidelity == whyplan_model::Fidelity::Source)
    };
    if !case.plan.config.as_deref().is_some_and(is_whole) {
        return Err(Misfit::NothingToCompare);
    }
    let existing =
        case.plan.instances.iter().filter(|it| it.address.mode() == Mode::Managed && it.action != Action::Create);
    let name = |address: &'_ Address| {
        address
            .module()
            .first()
            .map_or_else(|| (false, Str::from(address.local_block())), |step| (true, step.name.clone()))
    };
    let names: FxHashSet<_> = existing.map(|it| name(it.previous_address.as_ref().unwrap_or(&it.address))).collect();
    let root = base.config.modules.get("").ok_or(Misfit::OtherResources)?;
    let known =
        names.iter().filter(
            |(is_call, name)| if *is_call { root.calls.contains_key(name) } else { root.resources.contains_key(name) },
        );
    if 2 * known.count() < names.len() { Err(Misfit::OtherResources) } else { Ok(()) }
}

/// A variable whose old value the sources from before cannot tell is taken to be unchanged.
fn old_program<'c>(case: &Case<'c>, worlds: &'c Worlds<'c>, base: &'c Base) -> Program<'c> {
    let mut old = Program::new(&base.config, &case.bundle.documents, &base.variables, true);
    (old.timestamp, old.workspace) = (worlds.program.timestamp.clone(), worlds.program.workspace.clone());
    let declared = base.config.modules.get("").map(|root| &root.variables);
    let has_value_files = declared.iter().flat_map(|all| all.values()).any(|variable| variable.setting.is_some());
    for (name, new) in worlds.program.root_values().filter(|(name, _)| !base.variables.contains_key(*name)) {
        let Some(before) = declared.and_then(|all| all.get(name)).filter(|before| before.setting.is_none()) else {
            continue;
        };
        let now = worlds.program.config.modules.get("").and_then(|root| root.variables.get(name));
        let is = |written: Option<&whyplan_model::Argument>| written.is_some_and(|it| std::ptr::eq(&it.expr, new));
        let is_written = now.is_some_and(|now| is(now.default.as_ref()) || is(now.setting.as_ref()) && has_value_files);
        if !is_written || before.default.is_none() {
            old.set_root_value(name, new);
        }
    }
    old
}

/// The two configurations, evaluated.
struct Sides<'s, 'c> {
    case: &'s Case<'c>,
    symptoms: &'s Symptoms,
    all: &'s [Difference],
    reach: FxHashMap<Reach, usize>,
    /// The new configuration on the new side of the plan, and on the old; and the old one on the old side.
    planned: Probe<'s>,
    now: Probe<'s>,
    before: Probe<'s>,
}

#[derive(Default)]
struct Verdict {
    touches: Vec<Touch>,
    /// Both configurations give the same.
    is_unedited: bool,
    /// The old configuration does not give the old value.
    misfits: bool,
}

impl Sides<'_, '_> {
    fn verdict(&mut self, at: usize) -> Verdict {
        let (symptom, instance) = (&self.symptoms[at], &self.case.plan[self.symptoms[at].id]);
        let (address, old_address) =
            (&instance.address, instance.previous_address.as_ref().unwrap_or(&instance.address));
        let Some(edit) = &symptom.edit else {
            if let Some(touch) = self.around(address, Reach::Presence) {
                return Verdict { touches: vec![touch], ..Verdict::default() };
            }
            let is_unedited = self.before.exists(address) == Some(instance.action == Action::Create);
            let values =
                [deciders(&mut self.planned.evaluator, address), deciders(&mut self.before.evaluator, address)]
                    .concat();
            let mut touches = if is_unedited { Vec::new() } else { self.touches(&values, address) };
            // Of many entries that come and go in one map, the one with the instance's key is its own.
            let keys: Vec<_> = crate::upstream::keys(address).cloned().map(Step::from).collect();
            let has_key = |(edit, _): &Touch| matches!(&self.all[*edit].draft.what, What::Altered(all) if all[0].path.last().is_some_and(|it| keys.contains(it)));
            if touches.iter().any(has_key) {
                touches.retain(has_key);
            }
            return Verdict { touches, is_unedited, misfits: false };
        };
        let old = instance.before.get();
        let (now, before) = (self.now.leaf(address, old, &edit.path), self.before.leaf(old_address, old, &edit.path));
        let is_at_hand = self.before.exists(old_address).is_some();
        let is_known = |value: &Option<Val>| value.as_ref().is_none_or(|it| !it.has_unknown());
        if is_at_hand && are_alike(now.as_ref(), before.as_ref()) && (is_known(&now) || symptom.weight != Weight::Sure)
        {
            let of_block = self.reach.get(&Reach::Inside(address.block())).filter(|_| symptom.weight == Weight::Sure);
            return Verdict {
                touches: of_block.map(|&edit| (edit, Rc::default())).into_iter().collect(),
                is_unedited: of_block.is_none(),
                misfits: false,
            };
        }
        let planned = self.planned.leaf(address, instance.after.get(), &edit.path);
        let misfits = before.as_ref().is_some_and(|before| agreement(before, &edit.before) == Agreement::Differs);
        let values: Vec<_> = planned.into_iter().chain(before).collect();
        let touches =
            if is_at_hand || symptom.weight == Weight::Sure { self.touches(&values, address) } else { Vec::new() };
        Verdict { touches, is_unedited: false, misfits }
    }

    /// The differences that these values are made from, or else the upgrade of a module around the instance.
    fn touches(&self, values: &[Val], address: &Address) -> Vec<Touch> {
        let (mut touches, mut seen) = (Vec::new(), FxHashSet::default());
        trace(values, usize::MAX, &mut |found, trail| {
            let edit = match (found, trail.hops().next()) {
                (Found::Watched(edit), _) => Some(edit),
                (Found::Outside, Some(hop)) if hop.kind == HopKind::File => {
                    self.reach.get(&Reach::File(hop.name.to_string())).copied()
                }
                // The module is not at hand as it was.
                (Found::Hidden(..), _) => trail.hops().find_map(|hop| self.enclosing(&hop.name, Reach::Inside)),
                _ => None,
            };
            touches.extend(edit.filter(|&edit| seen.insert(edit)).map(|edit| (edit, self.case.route(trail))));
            ControlFlow::Continue(())
        });
        if touches.is_empty() { self.around(address, Reach::Inside).into_iter().collect() } else { touches }
    }

    fn around(&self, address: &Address, reach: fn(String) -> Reach) -> Option<Touch> {
        Some((self.enclosing(&address.block(), reach)?, Rc::default()))
    }

    /// The difference that bears on `name`, or on the outermost call around it.
    fn enclosing(&self, name: &str, reach: fn(String) -> Reach) -> Option<usize> {
        let ends = name.match_indices('.').map(|(at, _)| at).skip(1).chain([name.len()]);
        ends.into_iter().find_map(|end| self.reach.get(&reach(name[..end].into()))).copied()
    }

    /// For the symptoms that several differences touch: the pairs in which taking the difference back changes the symptom.
    fn moved_by_each(
        &mut self,
        worlds: &Worlds,
        old: &Program,
        verdicts: &[(usize, Verdict)],
    ) -> FxHashSet<(usize, usize)> {
        let mut ambiguous: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (at, verdict) in verdicts.iter().filter(|(_, verdict)| verdict.touches.len() > 1) {
            verdict.touches.iter().for_each(|(edit, _)| ambiguous.entry(*edit).or_default().push(*at));
        }
        let mut moved = FxHashSet::default();
        for (edit, touched) in ambiguous {
            let (program, plain, key, patch) = match &self.all[edit].undo {
                Some(Undo::InNew(key, patch)) if self.case.afford(touched.len()) => {
                    (&worlds.program, &mut self.now, key, patch)
                }
                Some(Undo::InOld(key, patch)) if self.case.afford(touched.len()) => (old, &mut self.before, key, patch),
                _ => {
                    moved.extend(touched.into_iter().map(|at| (edit, at)));
                    continue;
                }
            };
            let patches = Patches::from_iter([(*key, patch.clone())]);
            let mut patched = Probe::new(worlds.evaluator_of(program, Side::Old, &patches));
            for at in touched {
                let (symptom, instance) = (&self.symptoms[at], &self.case.plan[self.symptoms[at].id]);
                let is_alike = match &symptom.edit {
                    Some(leaf) => {
                        let (address, old) = (&instance.address, instance.before.get());
                        are_alike(
                            plain.leaf(address, old, &leaf.path).as_ref(),
                            patched.leaf(address, old, &leaf.path).as_ref(),
                        )
                    }
                    None => plain.exists(&instance.address) == patched.exists(&instance.address),
                };
                moved.extend((!is_alike).then_some((edit, at)));
            }
        }
        moved
    }
}

/// Gives the causes that no difference explains, all but the first `proven`, their likely reason.
pub(super) fn set_apart(case: &Case, symptoms: &mut Symptoms, proven: usize) {
    let versions = |config: Option<&whyplan_model::Config>, provider: &str| {
        let all = config.iter().flat_map(|config| &config.provider_versions);
        all.into_iter().find(|(name, _)| name.rsplit('/').next() == Some(provider)).map(|(_, version)| version.clone())
    };
    for (position, draft) in symptoms.drafts.iter_mut().enumerate() {
        let Some(first) = draft.members.first().map(|(at, _)| &symptoms.all[*at]) else { continue };
        let provider = case.plan[first.id].address.type_name().split('_').next().unwrap_or_default();
        let (old, new) = (
            versions(case.plan.base.as_ref().map(|it| &it.config), provider),
            versions(case.plan.config.as_deref(), provider),
        );
        let is_upgraded = old.is_some() && new.is_some() && old != new && first.edit.is_some();
        // A value that is passed in for the run stands in no source.
        let is_given = draft.hop.as_ref().is_some_and(|hop| hop.kind == HopKind::RootVariable) && {
            let root = case.plan.base.as_ref().and_then(|base| base.config.modules.get(""));
            let variable = root.and_then(|root| root.variables.get(draft.names[0].trim_start_matches("var.")));
            variable.is_some_and(|it| it.setting.is_none() && it.default.is_none())
        };
        draft.outside = draft.outside.or(match draft.what {
            What::Event(Origin::Drifted) => Some(Outside::Drift),
            _ if position < proven => None,
            _ if is_given => Some(Outside::Run),
            What::Reread => Some(Outside::Lookup),
            _ if is_upgraded && draft.evidence != crate::Proof::Replayed => Some(Outside::ProviderUpgrade),
            _ => Some(Outside::Unapplied),
        });
        // The sources show that the library is as it was.
        if position >= proven && matches!(draft.what, What::InsideLibrary) {
            draft.what = What::Unnamed;
        }
    }
}
