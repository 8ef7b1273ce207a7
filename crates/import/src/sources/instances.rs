//! Compares sources with a plan that has no configuration of its own, and so names only instances.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use whyplan_model::{Action, Address, Instance, Key, Plan, Reason, Repeat};

use super::names;
use super::root::Fit;
use crate::error_places::is_unplaced;

/// The blocks and module calls of the root module that the plan shows to be configured.
pub fn root_names(plan: &Plan) -> FxHashSet<String> {
    let name = |address: &Address| match address.module().first() {
        Some(step) => names::child_call("", &step.name),
        None => address.local_block().to_owned(),
    };
    let placed = plan.instances.iter().filter(|instance| is_configured(instance) && !is_unplaced(plan, instance));
    placed.map(|instance| name(&instance.address)).collect()
}

/// Unchanged instances prove nothing: they may come from a state that is older than the sources.
pub fn compare(fit: &mut Fit, plan: &Plan) {
    let mut disagreements = BTreeSet::new();
    for (_, instance) in plan.changes().filter(|(_, instance)| !instance.implied) {
        let address = &instance.address;
        let is_wrong = if instance.reason == Some(Reason::NoResourceConfig) {
            remove_block(fit, address)
        } else {
            is_configured(instance) && contradicts(fit, address)
        };
        if is_wrong {
            disagreements.insert(address.block());
        }
    }
    fit.disagreements.extend(disagreements);
}

fn is_configured(instance: &Instance) -> bool {
    !matches!(instance.action, Action::Delete | Action::Forget | Action::Invoke) && instance.deposed.is_none()
}

fn remove_block(fit: &mut Fit, address: &Address) -> bool {
    let module = fit.config.modules.get_mut(&address.module_call());
    module.and_then(|module| std::rc::Rc::make_mut(module).resources.remove(address.local_block())).is_some()
}

/// Whether the sources could not have made this instance. Of a module that they lack, they say nothing.
fn contradicts(fit: &Fit, address: &Address) -> bool {
    let mut path = String::new();
    for step in address.module() {
        let Some(module) = fit.config.modules.get(&path) else { return false };
        match module.calls.get(&step.name) {
            Some(call) if allows(call.repeat.as_ref(), step.key.as_ref()) => {
                path = names::child_call(&path, &step.name)
            }
            call => return call.is_some() || !fit.incomplete.contains(&path),
        }
    }
    fit.config.modules.get(&path).is_some_and(|module| match module.resources.get(address.local_block()) {
        Some(block) => !allows(block.repeat.as_ref(), address.key()),
        None => !fit.incomplete.contains(&path),
    })
}

/// 0.11 gives no index where `count` is 1.
fn allows(repeat: Option<&Repeat>, key: Option<&Key>) -> bool {
    matches!(
        (repeat, key),
        (None | Some(Repeat::Enabled(_)), None)
            | (Some(Repeat::Count(_)), None | Some(Key::Index(_)))
            | (Some(Repeat::ForEach(_)), Some(Key::Name(_)))
    )
}
