//! Tells when one `moved` block for a module can stand for those of all its resources.

use rustc_hash::FxHashSet;
use whyplan_model::{Action, Address, Mode, ModuleStep, Plan};

use crate::context::distinct;
use crate::hcl;

/// If two addresses differ only in their modules: the steps of each, up to where they agree again.
pub fn renamed<'a>(old: &'a Address, new: &'a Address) -> Option<(&'a [ModuleStep], &'a [ModuleStep])> {
    let shared = old.module().iter().rev().zip(new.module().iter().rev()).take_while(|(old, new)| old == new).count();
    let outer = |address: &'a Address| &address.module()[..address.module().len() - shared];
    (old.relative() == new.relative()).then(|| (outer(old), outer(new)))
}

pub fn call(steps: &[ModuleStep]) -> String {
    steps.iter().map(|step| format!("module.{}", step.name)).collect::<Vec<_>>().join(".")
}

/// The moves of module instances that these moves of resources amount to, if the old ones are gone and the new ones new.
pub fn whole_moves(plan: &Plan, pairs: &[(&Address, &Address)]) -> Option<Vec<(String, String)>> {
    let instance = |address: &Address, steps: &[ModuleStep]| {
        Some(hcl::module_instance(address.as_str(), steps.len().checked_sub(1)?))
    };
    let of_pair = |&(old, new): &(&Address, &Address)| {
        let (from, to) = renamed(old, new).filter(|(from, to)| !from.starts_with(to) && !to.starts_with(from))?;
        instance(old, from).zip(instance(new, to))
    };
    let moves = distinct(pairs.iter().map(of_pair).collect::<Option<Vec<_>>>()?);
    let (old, new): (FxHashSet<_>, FxHashSet<_>) = moves.iter().map(|(old, new)| (old.as_str(), new.as_str())).unzip();
    let lies_in = |address: &Address, modules: &FxHashSet<&str>| {
        address.as_str().match_indices('.').any(|(at, _)| modules.contains(&address.as_str()[..at]))
    };
    let mut managed = plan.instances.iter().filter(|it| it.address.mode() == Mode::Managed);
    let is_whole = managed.all(|it| {
        (it.action == Action::Delete || !lies_in(&it.address, &old))
            && (it.action == Action::Create || !lies_in(&it.address, &new))
    });
    // Terraform refuses a move from a call that is still declared. Plan text hides what stays behind in it.
    let from = call(renamed(pairs[0].0, pairs[0].1)?.0);
    let is_declared = plan.config.as_ref().is_some_and(|config| config.modules.contains_key(&from));
    let is_gone = plan.capabilities().lists_unchanged && !is_declared;
    (is_whole && is_gone && old.len() == moves.len() && new.len() == moves.len()).then_some(moves)
}
