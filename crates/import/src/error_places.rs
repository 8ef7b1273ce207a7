//! Puts errors in their modules, once the configuration is known. Terraform often gives only a file and a block.

use rustc_hash::FxHashSet;
use whyplan_model::{Action, Address, Config, Diagnostic, DiagnosticKind, Form, Instance, Plan, qualified};

/// Module calls that one error is put in, where they share a folder.
const MOST_PLACES: usize = 20;

/// Blocks that are added for the paths of errors.
const MOST_IMPLIED: usize = 5000;

pub fn settle(plan: &mut Plan) {
    let is_text = matches!(plan.form, Form::Text | Form::Stream);
    let Some(config) = plan.config.clone().filter(|_| is_text && !plan.errors.is_empty()) else { return };
    let mut misplaced = FxHashSet::default();
    for error in &mut plan.errors {
        if let Some(places) = places(error, &config) {
            misplaced.extend(std::mem::replace(&mut error.addresses, places));
        }
    }
    let mut named: Vec<_> = plan.errors.iter().flat_map(|error| &error.addresses).cloned().collect();
    named.extend(plan.errors.iter().filter_map(|error| inside_unexpanded_call(error, &config)));
    named.iter().for_each(|address| _ = misplaced.remove(address));
    plan.instances.retain(|it| !(it.implied && it.action == Action::NoOp && misplaced.contains(&it.address)));

    let mut listed: FxHashSet<_> = plan.instances.iter().map(|instance| instance.address.clone()).collect();
    plan.instances.extend(named.into_iter().filter(|address| listed.insert(address.clone())).map(implied));
    // With no plan to say what is new, the cause of such an error may be any block.
    let is_traced =
        |it: &Diagnostic| matches!(it.kind, DiagnosticKind::UnknownExpansion { .. } | DiagnosticKind::NoConnection(_));
    if plan.errors.iter().any(is_traced) && plan.changes().next().is_none() {
        let listed: FxHashSet<_> = plan.instances.iter().map(|instance| instance.address.block()).collect();
        let blocks =
            config.modules.iter().flat_map(|(call, module)| module.resources.keys().map(|it| qualified(call, it)));
        let unlisted = blocks.filter(|block| !listed.contains(block)).filter_map(|block| Address::parse(&block));
        plan.instances.extend(unlisted.take(MOST_IMPLIED).map(implied));
    }
}

/// Whether all that tells of an instance is a line of source, in a file that may be of any module.
pub fn is_unplaced(plan: &Plan, instance: &Instance) -> bool {
    let points_at_it = |error: &Diagnostic| {
        error
            .site
            .as_ref()
            .is_some_and(|site| site.block == instance.address.as_str() && site.file.contains(['/', '\\']))
    };
    instance.implied && instance.action == Action::NoOp && plan.errors.iter().any(points_at_it)
}

/// Other addresses for an error that has only its block's name, if that block is not in the root module.
fn places(error: &Diagnostic, config: &Config) -> Option<Vec<Address>> {
    let site =
        error.site.as_ref().filter(|site| matches!(&error.addresses[..], [only] if only.as_str() == site.block))?;
    let calls = Some(site.modules(config)).filter(|calls| calls.first().is_some_and(|call| !call.is_empty()))?;
    Some(calls.into_iter().take(MOST_PLACES).filter_map(|call| Address::parse(&qualified(call, &site.block))).collect())
}

/// A block of a module call that could not be expanded, by which a graph can draw the call.
fn inside_unexpanded_call(error: &Diagnostic, config: &Config) -> Option<Address> {
    let site = error.site.as_ref().filter(|_| matches!(error.kind, DiagnosticKind::UnknownExpansion { .. }))?;
    let call = qualified(site.modules(config).first()?, &site.block);
    Address::parse(&qualified(&call, config.modules.get(&call)?.resources.keys().next()?))
}

fn implied(address: Address) -> Instance {
    Instance { implied: true, ..Instance::new(address, Action::NoOp) }
}
