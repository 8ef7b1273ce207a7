//! Blocks and module calls that are new, gone or renamed as a whole, as far as the plan alone shows.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use whyplan_index::{Case, changed_leaves};
use whyplan_model::{Action, Fidelity, InstanceId, Key, Mode, Reason, Span};

use super::symptoms::Symptoms;
use super::{Draft, What};
use crate::Proof;

/// More blocks than this that come or go in one module are one cause.
pub(super) const MOST_SEPARATE: usize = 3;

/// The outermost call or block around a created instance of which nothing was there before, if the user wrote it.
pub(super) fn new_container(case: &Case, id: InstanceId) -> Option<String> {
    let container =
        Some(id).filter(|&id| case.plan[id].action == Action::Create).and_then(|id| whole_container(case, id))?;
    let config = case.plan.config.as_deref();
    let library = config.and_then(|config| config.library_around(&case.plan[id].address.module_call()).map(str::len));
    library.is_none_or(|length| container.len() <= length).then_some(container)
}

/// The outermost call or block around an instance in which all managed instances share its action.
fn whole_container(case: &Case, id: InstanceId) -> Option<String> {
    let (address, action) = (&case.plan[id].address, case.plan[id].action);
    let block = &case.graph[case.graph.block_of(id)].address;
    let ends = block.match_indices('.').map(|(at, _)| at).skip(1).step_by(2).take(address.module().len());
    ends.chain([block.len()])
        .map(|end| &block[..end])
        .find(|it| case.sole_action(it) == Some(action))
        .map(str::to_owned)
}

/// The outermost call or block around a deleted instance that the configuration no longer has.
fn gone_container(case: &Case, id: InstanceId) -> Option<String> {
    let (instance, mut path) = (&case.plan[id], String::new());
    let modules = case.plan.config.as_ref().map(|config| &config.modules);
    let listed = |path: &str| modules.and_then(|it| it.get(path)).filter(|module| module.fidelity > Fidelity::Excerpt);
    for step in instance.address.module() {
        let is_gone = listed(&path).is_some_and(|module| !module.calls.contains_key(&step.name));
        path = whyplan_model::qualified(&path, &format!("module.{}", step.name));
        if is_gone {
            return Some(path);
        }
    }
    let is_in_library = case.plan.config.as_deref().is_some_and(|config| config.library_around(&path).is_some());
    match (listed(&path), instance.reason) {
        (Some(module), _) => (!module.resources.contains_key(instance.address.local_block()) && !is_in_library)
            .then(|| instance.address.block()),
        (None, None | Some(Reason::NoResourceConfig | Reason::NoModule)) => whole_container(case, id),
        _ => None,
    }
}

pub(super) fn explain(case: &Case, symptoms: &mut Symptoms) {
    let (mut added, mut gone) = (BTreeMap::<_, Vec<usize>>::new(), BTreeMap::<_, Vec<usize>>::new());
    for at in symptoms.open().into_iter().filter(|&at| symptoms[at].edit.is_none()) {
        let id = symptoms[at].id;
        let found = if case.plan[id].action == Action::Create {
            new_container(case, id).zip(Some(&mut added))
        } else {
            gone_container(case, id).zip(Some(&mut gone))
        };
        found.into_iter().for_each(|(container, all)| all.entry(container).or_default().push(at));
    }
    let mut drafts = Vec::new();
    gone.retain(|old, lost| {
        let ids = |members: &[usize]| members.iter().take(32).map(|&at| symptoms[at].id).collect::<Vec<_>>();
        let mut heirs = added
            .iter()
            .take_while(|_| case.afford(8))
            .filter(|(new, won)| is_renamed(case, (old, &ids(lost)), (new, &ids(won))));
        let Some(new) = heirs.next().filter(|_| heirs.next().is_none()).map(|(new, _)| new.clone()) else {
            return true;
        };
        let members = lost.drain(..).chain(added.remove(&new).unwrap_or_default());
        let draft = Draft::new(What::Renamed, vec![new.clone(), old.clone()], Proof::Inferred).with_members(members);
        drafts.push(Draft { at: place_of(case, &new).into_iter().collect(), ..draft });
        false
    });
    for (mut containers, are_added) in [(added, true), (gone, false)] {
        // A partial input does not show whether the rest of a module, or of a block with keys, is still there.
        let is_whole = |members: &[usize]| {
            let is_first = |key: &Key| *key == Key::Index(0);
            let instances = || members.iter().map(|&at| &case.plan[symptoms[at].id].address);
            case.plan.capabilities().lists_unchanged
                || instances().all(|it| it.module().is_empty()) && instances().any(|it| it.key().is_none_or(is_first))
        };
        containers.retain(|_, members| is_whole(members));
        let is_stated = |members: &[usize]| {
            members.iter().all(|&at| case.plan[symptoms[at].id].reason == Some(Reason::NoResourceConfig))
        };
        let one = |(name, members): (String, Vec<usize>)| {
            // Only the configuration tells a block that is gone from one whose module was upgraded or renamed.
            let is_proven = !are_added && is_stated(&members) && !name.starts_with("module.");
            let draft = Draft::new(
                What::Blocks { are_added },
                vec![name.clone()],
                if is_proven { Proof::Proven } else { Proof::Inferred },
            );
            Draft { at: place_of(case, &name).into_iter().collect(), ..draft.with_members(members) }
        };
        drafts.extend(gathered(containers.into_iter().map(one).collect()));
    }
    drafts.into_iter().for_each(|draft| symptoms.add(draft));
}

/// Joins the blocks that come, or go, in one module, where there are many.
pub(super) fn gathered(drafts: Vec<Draft>) -> Vec<Draft> {
    let mut by_module: BTreeMap<String, Vec<Draft>> = BTreeMap::new();
    drafts.into_iter().for_each(|draft| by_module.entry(parent_of(&draft.names[0]).into()).or_default().push(draft));
    let join = |mut all: Draft, mut next: Draft| {
        all.names.append(&mut next.names);
        all.absorb(next);
        all
    };
    let of_module = |all: Vec<Draft>| {
        if all.len() > MOST_SEPARATE { all.into_iter().reduce(join).into_iter().collect() } else { all }
    };
    by_module.into_values().flat_map(of_module).collect()
}

/// The module call that a call or a managed block is written in.
fn parent_of(container: &str) -> &str {
    container.rmatch_indices('.').nth(1).map_or("", |(at, _)| &container[..at])
}

fn place_of(case: &Case, container: &str) -> Option<Span> {
    let (config, parent) = (case.plan.config.as_deref()?, parent_of(container));
    let block = || config.modules.get(parent)?.resources.get(container[parent.len()..].trim_start_matches('.'))?.span;
    config.call(container).and_then(|call| call.span).or_else(block)
}

/// Two calls with mostly the same blocks, or two blocks of one type with the same known arguments.
fn is_renamed(case: &Case, (old, lost): (&str, &[InstanceId]), (new, won): (&str, &[InstanceId])) -> bool {
    let inner = |container: &str, ids: &[InstanceId]| -> FxHashSet<String> {
        let managed = ids.iter().filter(|&&id| case.plan[id].address.mode() == Mode::Managed);
        managed.map(|&id| case.plan[id].address.block().split_off(container.len())).collect()
    };
    let (before, after) = (inner(old, lost), inner(new, won));
    let is_block = before.contains("") && after.contains("");
    let is_same_object = |&gone: &InstanceId| {
        let same = won
            .iter()
            .map(|&it| &case.plan[it])
            .filter(|it| it.address.type_name() == case.plan[gone].address.type_name());
        same.into_iter().any(|heir| {
            let leaves = changed_leaves(case.plan[gone].before.get(), heir.after.get());
            leaves.iter().all(|leaf| leaf.after.has_unknown() || leaf.after.is_blank() || leaf.before.is_blank())
        })
    };
    parent_of(old) == parent_of(new)
        && 2 * before.intersection(&after).count() > before.len().max(after.len())
        && (!is_block || lost.iter().any(is_same_object))
}
