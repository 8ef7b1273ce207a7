//! Proves which edit is behind each symptom, from the sources before and after.
//!
//! Tracing tells which differences a symptom is made from. The planner then checks each claim, by taking edits back.

mod candidates;
mod claims;
mod differences;
mod places;
mod take_back;
mod touches;
mod undo;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{Case, closure};
use whyplan_lang::{Patches, Program};
use whyplan_model::{Action, Address, Base, InstanceId, Mode, Plan, Str, Unchecked, is_within};
use whyplan_plan::{Planner, Prediction, Supposition, Worlds};
use whyplan_sort::Sort;

use self::candidates::Candidates;
pub(super) use self::claims::alters;
use self::claims::{Checker, gone_or_turned};
use self::differences::{Difference, differences, other_sources};
use self::take_back::TakeBack;
use super::symptoms::{Symptom, Symptoms, Weight};
use super::{Draft, What, blocks};
use crate::{HopKind, Origin, Outside, Proof};

/// Why the sources from before are not believed.
#[derive(Clone, Copy)]
pub(crate) enum Misfit {
    /// The plan's own sources are not at hand.
    NothingToCompare,
    OtherResources,
    OtherValues,
}

/// What the sources from before show, beyond the causes of symptoms.
pub(crate) struct Compared {
    /// The plan is the same without them.
    pub idle: Vec<Draft>,
    /// Edits such as a new `depends_on`, which alter no argument. Each has the changes that go or turn without it.
    pub indirect: Vec<(Draft, Vec<InstanceId>)>,
    /// For each of the plan's outputs, the edit that it is made from.
    pub behind_outputs: Vec<Option<Draft>>,
    /// The plan with every edit taken back.
    all_back: Prediction,
    /// The changes of which that tells nothing, since their module, or what a data source is asked, is not at hand.
    unseen: FxHashSet<InstanceId>,
}

impl Compared {
    /// Whether a symptom is shown not to come from this change.
    fn stays(&self, plan: &Plan, symptom: &Symptom) -> bool {
        let is_unseen = match &symptom.edit {
            Some(edit) => self.all_back.is_unseen(symptom.id, edit.path.top()),
            None => self.all_back.has_unseen_keys(symptom.id),
        };
        !is_unseen && !self.unseen.contains(&symptom.id) && !alters(&self.all_back, plan, symptom)
    }

    /// The same for a change as a whole.
    pub fn keeps(&self, plan: &Plan, id: InstanceId) -> bool {
        !self.unseen.contains(&id)
            && !self.all_back.is_unseen(id, None)
            && self.all_back.action(plan, id) == plan[id].action
    }
}

pub(super) fn explain<'p>(
    case: &Case<'p>,
    worlds: &'p Worlds<'p>,
    planner: &Planner<'p>,
    base: &'p Base,
    symptoms: &mut Symptoms,
) -> Result<Compared, Misfit> {
    check_outline(case, base)?;
    let old = old_program(case.bundle, worlds, base);
    let all = differences(&old, &worlds.program);
    let mut found = candidates::find(case, worlds, &old, &all, symptoms);
    let touched = found.iter().filter(|(at, it)| symptoms[*at].weight == Weight::Sure && !it.touches.is_empty());
    if 2 * touched.clone().filter(|(_, it)| it.misfits).count() > touched.count() {
        return Err(Misfit::OtherValues);
    }
    let mut compared = take_all_back(case, planner, &old);
    compared.behind_outputs = candidates::behind_outputs(case, worlds, &old, &all);
    if other_sources(old.config, worlds.program.config).is_some() {
        compared.unseen.extend(case.plan.changes().map(|(id, _)| id));
    }
    found.iter_mut().filter(|(at, _)| compared.stays(case.plan, &symptoms[*at])).for_each(|(_, it)| it.touches.clear());

    let checker = Checker::new(case.plan, TakeBack { planner, old: &old, new: &worlds.program, all: &all });
    let mut drafts: Vec<Draft> =
        all.iter().enumerate().map(|(at, it)| Draft { differences: vec![at], ..it.draft.clone() }).collect();
    if let Some(merge_base) = &base.merge_base {
        mark_behind(&differences(&old_program(case.bundle, worlds, merge_base), &worlds.program), &mut drafts);
    }
    share_out(case, &checker, found, &mut drafts, symptoms);

    let (idle, effective) = checker.sort_out((0..all.len()).filter(|&at| drafts[at].members.is_empty()).collect());
    let claimed: FxHashSet<_> = drafts.iter().flat_map(|draft| &draft.members).map(|(at, _)| *at).collect();
    let left: Vec<_> = symptoms.open_and_sure().into_iter().filter(|at| !claimed.contains(at)).collect();
    for (group, without) in effective {
        // Taking back half of an edit, such as a `moved` block without its rename, alters what the whole does not.
        let is_own =
            |at: &usize| alters(&without, case.plan, &symptoms[*at]) && !compared.stays(case.plan, &symptoms[*at]);
        let own: Vec<_> = left.iter().copied().filter(is_own).collect();
        let mut changes = gone_or_turned(&without, case.plan);
        changes.retain(|&id| !compared.keeps(case.plan, id));
        for at in group {
            drafts[at].members.extend(own.iter().map(|&symptom| (symptom, Rc::default())));
            compared.indirect.extend((own.is_empty()).then(|| (drafts[at].clone(), changes.clone())));
        }
    }

    let active: Vec<_> = drafts.iter().filter(|draft| !draft.members.is_empty()).collect();
    let names: FxHashSet<_> = active.iter().filter(|it| it.hop.is_some()).map(|draft| &draft.names[0]).collect();
    let idle = idle.into_iter().map(|at| &drafts[at]).filter(|it| !it.at.is_empty() || !names.contains(&it.names[0]));
    compared.idle = idle.filter(|it| !it.is_told_by_parts && it.outside.is_none()).cloned().collect();
    let [added, gone, rest] = [Some(true), Some(false), None].map(|wanted| {
        let kind = |it: &Draft| if let What::Blocks { are_added } = it.what { Some(are_added) } else { None };
        active.iter().copied().filter(|it| kind(it) == wanted).cloned().collect::<Vec<_>>()
    });
    blocks::gathered(added).into_iter().chain(blocks::gathered(gone)).chain(rest).for_each(|draft| symptoms.add(draft));
    Ok(compared)
}

/// A difference that the branch did not make is one that the base has made since.
fn mark_behind(of_branch: &[Difference], drafts: &mut [Draft]) {
    let subject = |draft: &Draft| {
        let path = if let What::Altered(all) = &draft.what { all.first().map(|it| it.path.clone()) } else { None };
        (draft.names[0].clone(), path.unwrap_or_default())
    };
    let mut own = FxHashMap::<_, Vec<_>>::default();
    of_branch.iter().map(|it| subject(&it.draft)).for_each(|(name, path)| own.entry(name).or_default().push(path));
    for draft in drafts {
        let (name, path) = subject(draft);
        let is_same = own.get(&name).is_some_and(|paths| paths.iter().any(|it| it.overlaps(&path)));
        // The branch may have added or removed the whole block, or renamed it.
        let is_around = |other: &String| *other != name && (is_within(&name, other) || is_within(other, &name));
        if !is_same && !own.keys().any(is_around) {
            draft.outside = Some(Outside::Behind);
        }
    }
}

/// The plan without some of the differences that [`explain`] found.
pub(crate) fn without<'p>(
    bundle: &'p whyplan_model::Bundle,
    worlds: &'p Worlds<'p>,
    planner: &Planner<'p>,
    base: &'p Base,
    taken_back: &[usize],
) -> Option<Prediction> {
    let old = old_program(bundle, worlds, base);
    let take_back = TakeBack { planner, old: &old, new: &worlds.program, all: &differences(&old, &worlds.program) };
    taken_back.iter().all(|&at| take_back.is_possible(at)).then(|| take_back.predict(taken_back))
}

fn take_all_back(case: &Case, planner: &Planner, old: &Program) -> Compared {
    let (plan, graph) = (case.plan, case.graph);
    let is_data = |id: InstanceId| plan[id].address.mode() == Mode::Data;
    let examine: Vec<_> = plan.all().filter(|(id, it)| it.is_changing() || is_data(*id)).map(|(id, _)| id).collect();
    let all_back = planner.predict(Supposition { examine: &examine, ..Supposition::new(old, &Patches::default()) });
    let is_unchecked = |id: InstanceId| {
        let block = &graph[graph.block_of(id)].address;
        all_back.unchecked.iter().any(
            |(Unchecked::Module(it) | Unchecked::Instances(it) | Unchecked::Limit(it) | Unchecked::Input(it))| {
                is_within(block, it)
            },
        )
    };
    let mut unseen: FxHashSet<_> =
        examine.iter().copied().filter(|&id| is_data(id) && all_back.is_unseen(id, None) || is_unchecked(id)).collect();
    // A data source passes on what it is asked with.
    let lookups = unseen.iter().copied().filter(|&id| is_data(id)).map(|id| graph.block_of(id)).collect::<Vec<_>>();
    let readers =
        closure(lookups, |it| graph[it].needed_by.iter().copied().filter(move |_| is_data(graph[it].instances[0])));
    unseen.extend(readers.into_iter().flat_map(|block| &graph[block].instances));
    Compared { idle: Vec::new(), indirect: Vec::new(), behind_outputs: Vec::new(), all_back, unseen }
}

/// Gives each symptom to the differences that it is made from. Of several, those count without which it is altered.
fn share_out(
    case: &Case,
    checker: &Checker,
    found: Vec<(usize, Candidates)>,
    drafts: &mut [Draft],
    symptoms: &mut Symptoms,
) {
    let (mut touched, mut shared) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    for (at, it) in &found {
        for (edit, _) in &it.touches {
            touched.entry(*edit).or_default().push(*at);
            if it.touches.len() > 1 || it.is_narrowed {
                shared.entry(*edit).or_default().push(*at);
            }
        }
    }
    let mut shared = Vec::from_iter(shared);
    shared.order_by_key(|(edit, _)| *edit);
    let movers = checker.movers(&shared, &touched, symptoms);
    let mut is_checked = vec![false; drafts.len()];
    for (at, Candidates { mut touches, is_unedited, is_narrowed, .. }) in found {
        let is_alone = touches.len() == 1 && !is_narrowed;
        let is_cleared = |edit: usize| movers.get(&(edit, at)) == Some(&false);
        // Where either of two edits would do it, neither is cleared.
        if is_narrowed || !touches.iter().all(|(edit, _)| is_cleared(*edit)) {
            touches.retain(|(edit, _)| !is_cleared(*edit));
        }
        for (edit, route) in touches {
            is_checked[edit] |= is_alone || movers.contains_key(&(edit, at));
            drafts[edit].members.push((at, route));
        }
        // The new object of a replacement only spells the same argument in another way.
        let is_spare =
            symptoms[at].edit.as_ref().is_some_and(|it| !it.forces && case.plan[symptoms[at].id].action.is_replace());
        if is_unedited && is_spare || symptoms[at].weight != Weight::Sure {
            symptoms.dismiss(at);
        }
    }
    let unchecked =
        drafts.iter_mut().zip(is_checked).filter(|(draft, is_checked)| !is_checked && !draft.members.is_empty());
    unchecked.for_each(|(draft, _)| draft.evidence = Proof::Inferred);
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
fn old_program<'c>(bundle: &'c whyplan_model::Bundle, worlds: &'c Worlds<'c>, base: &'c Base) -> Program<'c> {
    let mut old = Program::new(&base.config, &bundle.documents, &base.variables, true);
    (old.timestamp, old.workspace) = (worlds.program.timestamp.clone(), worlds.program.workspace.clone());
    let declared = base.config.modules.get("").map(|root| &root.variables);
    let has_value_files = !base.config.whereabouts.documents.is_empty();
    for (name, new) in worlds.program.root_values().filter(|(name, _)| !base.variables.contains_key(*name)) {
        let Some(before) = declared.and_then(|all| all.get(name)).filter(|before| before.setting.is_none()) else {
            continue;
        };
        let now = worlds.program.config.modules.get("").and_then(|root| root.variables.get(name));
        let is = |written: Option<&whyplan_model::Argument>| written.is_some_and(|it| std::ptr::eq(&it.expr, new));
        let is_written = now.is_some_and(|now| is(now.default.as_ref()) || is(now.setting.as_ref()) && has_value_files);
        let is_new_input = has_value_files && worlds.program.config.whereabouts.unsettled_inputs.contains_key(name);
        if !(is_written || is_new_input) || before.default.is_none() {
            old.set_root_value(name, new);
        }
    }
    old
}

/// Gives the causes that no difference explains, all but the first `proven`, their likely reason. That is only for those
/// that the planner gives with every edit taken back.
pub(super) fn set_apart(case: &Case, symptoms: &mut Symptoms, proven: usize, compared: &Compared) {
    // The refresh changed the attribute, so the plan sets back what someone did by hand.
    let has_drifted = |symptom: &Symptom| {
        let (drift, name) = (case.drift(symptom.id), symptom.edit.as_ref().and_then(|edit| edit.path.top()));
        drift
            .zip(name)
            .is_some_and(|(it, name)| !it.before.get().attribute(name).same_as(it.after.get().attribute(name)))
    };
    for (position, draft) in symptoms.drafts.iter_mut().enumerate() {
        let Some(first) = draft.members.first().map(|(at, _)| &symptoms.all[*at]) else { continue };
        let is_upgraded = case.plan.provider_upgrade(&case.plan[first.id].address).is_some() && first.edit.is_some();
        // A value that is passed in for the run stands in no source.
        let is_given = draft.hop.as_ref().is_some_and(|hop| hop.kind == HopKind::RootVariable) && {
            let root = case.plan.base.as_ref().and_then(|base| base.config.modules.get(""));
            let variable = root.and_then(|root| root.variables.get(draft.names[0].trim_start_matches("var.")));
            let name = draft.names[0].trim_start_matches("var.");
            variable.is_some_and(|it| it.setting.is_none() && it.default.is_none())
                || case.plan.config.as_ref().is_some_and(|it| it.whereabouts.unsettled_inputs.contains_key(name))
        };
        let is_cleared = draft.members.iter().all(|(at, _)| compared.stays(case.plan, &symptoms.all[*at]));
        if position >= proven && !is_cleared {
            draft.outside = None;
            continue;
        }
        draft.outside = draft.outside.or(match draft.what {
            What::Event(Origin::Drifted) => Some(Outside::Drift),
            _ if position < proven => None,
            _ if is_given => Some(Outside::Run),
            What::Reread => Some(Outside::Lookup),
            _ if draft.members.iter().all(|(at, _)| has_drifted(&symptoms.all[*at])) => Some(Outside::Drift),
            _ if is_upgraded && draft.evidence != crate::Proof::Replayed => Some(Outside::ProviderUpgrade),
            _ => Some(Outside::Unapplied),
        });
        // The sources show that the library is as it was.
        if position >= proven && matches!(draft.what, What::InsideLibrary) {
            draft.what = What::Unnamed;
        }
    }
}
