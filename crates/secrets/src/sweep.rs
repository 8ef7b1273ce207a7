//! Finds the secrets of a plan, whatever its form. Marks are only advice: they are often missing on one side of a
//! change, in one of the states, or altogether.

use whyplan_model::{
    Address, Argument, Body, Config, DiagnosticKind, ExprKind, Instance, Module, Plan, Remark, Secrets, Trigger, Value,
    qualified,
};

pub use crate::embedded::collect as text;
use crate::{SecretsBuilder, embedded, naming};

/// A shorter secret says too little about the value that it replaces.
const SHORTEST_TELLING: usize = 8;

const SOURCE_PARAMETERS: [&str; 8] = ["ref", "rev", "tag", "digest", "version", "depth", "archive", "region"];

/// Whether the raw JSON of an instance's values needs [`sides`].
pub fn is_needed(address: &Address, raw: &str) -> bool {
    naming::secret_attributes_at(address).next().is_some() || embedded::may_hold_secret(raw)
}

/// Marks and collects the secrets in the values of one instance.
pub fn sides(address: &Address, before: &mut Value, after: &mut Value, secrets: &mut SecretsBuilder) {
    for side in [&mut *before, &mut *after] {
        if let Value::Map(attributes) = side {
            for name in naming::secret_attributes_at(address) {
                attributes.get_mut(name).into_iter().filter(|value| !value.is_blank()).for_each(mark_known);
            }
        }
        naming::mark("", side);
    }
    join_sides(before, after, secrets);
}

/// [`sides`] for every instance, of a form whose reader leaves that undone.
pub fn instances(plan: &mut Plan, secrets: &mut SecretsBuilder) {
    let instances = plan.instances.iter_mut().map(|each| (&each.address, &mut each.before, &mut each.after));
    let drift = plan.drift.iter_mut().map(|each| (&each.address, &mut each.before, &mut each.after));
    for (address, before, after) in instances.chain(drift) {
        let (mut old, mut new) = (before.get().clone(), after.get().clone());
        sides(address, &mut old, &mut new, secrets);
        if has_marks(&old) || has_marks(&new) {
            (*before, *after) = (old.into(), new.into());
        }
    }
}

/// Marks and collects the secrets outside the values of instances. Needs the configuration to be attached.
pub fn surroundings(plan: &mut Plan, secrets: &mut SecretsBuilder) {
    let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
    for (name, value) in &mut plan.variables {
        let is_sensitive = root.and_then(|root| root.variables.get(name)).is_some_and(|variable| variable.sensitive);
        named(name, is_sensitive, value, secrets);
    }
    if let Some(base) = &mut plan.base {
        let base = std::rc::Rc::make_mut(base);
        let roots = [root, base.config.modules.get("")];
        for (name, value) in &mut base.variables {
            let is_sensitive =
                roots.iter().flatten().filter_map(|root| root.variables.get(name)).any(|it| it.sensitive);
            named(name, is_sensitive, value, secrets);
        }
    }
    for output in &mut plan.outputs {
        let is_sensitive = root.and_then(|root| root.outputs.get(&output.name)).is_some_and(|block| block.sensitive);
        named(&output.name, is_sensitive, &mut output.before, secrets);
        named(&output.name, is_sensitive, &mut output.after, secrets);
        join_sides(&mut output.before, &mut output.after, secrets);
    }
    let refuted = plan.errors.iter_mut().filter_map(|error| match &mut error.kind {
        DiagnosticKind::InconsistentPlan { path, planned, actual }
        | DiagnosticKind::InconsistentResult { path, planned, actual } => Some((path, [planned, actual])),
        _ => None,
    });
    let rewritten = plan.instances.iter_mut().flat_map(|it| &mut it.remarks).filter_map(|remark| match remark {
        Remark::Rewritten { path, planned, actual } => Some((path, [planned, actual])),
        Remark::Marked { .. } => None,
    });
    for (path, values) in refuted.chain(rewritten) {
        values.into_iter().for_each(|value| named(path.last_key().unwrap_or(""), false, value, secrets));
    }
    let imports = plan.instances.iter().filter_map(|instance| instance.importing.as_deref());
    let messages = plan.failed_checks.iter().flat_map(|check| &check.messages);
    let errors = plan.errors.iter().flat_map(|error| [&error.summary, &error.detail]);
    imports.chain(messages.chain(errors).map(String::as_str)).for_each(|each| text(each, secrets));
}

/// Marks and collects the secrets in a value that goes by `name`.
pub fn named(name: &str, is_sensitive: bool, value: &mut Value, secrets: &mut SecretsBuilder) {
    if is_sensitive {
        mark_known(value);
    }
    naming::mark(name, value);
    collect(value, secrets);
}

/// Marks and collects the constants of plan JSON's configuration, which never carry a mark.
pub fn configuration(config: &mut Config, secrets: &mut SecretsBuilder) {
    let sensitive = |module: &Module| {
        module.variables.iter().filter(|(_, each)| each.sensitive).map(|(name, _)| name.clone()).collect()
    };
    let sensitive: std::collections::BTreeMap<String, Vec<_>> =
        config.modules.iter().map(|(path, module)| (path.clone(), sensitive(module))).collect();
    for (path, module) in &mut config.modules {
        let module = std::rc::Rc::make_mut(module);
        module.providers.values_mut().for_each(|provider| body(&mut provider.body, secrets));
        for (block, resource) in &mut module.resources {
            let type_name = block.rsplit('.').nth(1).unwrap_or_default();
            for name in naming::secret_attributes(type_name) {
                resource.body.arguments.get_mut(name).into_iter().for_each(|each| constant(name, true, each, secrets));
            }
            body(&mut resource.body, secrets);
        }
        for (name, variable) in &mut module.variables {
            variable.default.iter_mut().for_each(|default| constant(name, variable.sensitive, default, secrets));
        }
        for (name, output) in &mut module.outputs {
            constant(name, output.sensitive, &mut output.value, secrets);
        }
        for (call_name, call) in &mut module.calls {
            module_source(&call.source, secrets);
            let sensitive = sensitive.get(&qualified(path, &format!("module.{call_name}")));
            for (name, input) in &mut call.inputs {
                constant(name, sensitive.is_some_and(|names| names.binary_search(name).is_ok()), input, secrets);
            }
        }
    }
}

/// Adds the credentials in a module's source: its login, and each parameter that does not select a version.
pub fn module_source(source: &str, secrets: &mut SecretsBuilder) {
    text(source, secrets);
    let (place, query) = source.split_once('?').unwrap_or((source, ""));
    let host = place.split_once("://").filter(|(scheme, _)| scheme.contains("http")).map(|(_, rest)| rest);
    let login = host.and_then(|rest| rest.split('/').next()?.rsplit_once('@')).map(|(login, _)| login);
    let password = login.map(|login| login.split_once(':').map_or(login, |(_, password)| password));
    let parameters = query.split('&').filter_map(|each| each.split_once('='));
    let keys = parameters.filter(|(name, _)| !SOURCE_PARAMETERS.contains(name)).map(|(_, value)| value);
    password.into_iter().chain(keys).for_each(|secret| secrets.add(secret));
}

pub fn body(body: &mut Body, secrets: &mut SecretsBuilder) {
    body.arguments.iter_mut().for_each(|(name, argument)| constant(name, false, argument, secrets));
    body.blocks.iter_mut().for_each(|block| self::body(&mut block.body, secrets));
}

fn constant(name: &str, is_sensitive: bool, argument: &mut Argument, secrets: &mut SecretsBuilder) {
    if let ExprKind::Literal(value) = &mut argument.expr.kind {
        named(name, is_sensitive, value, secrets);
    }
}

/// Adds what a secret replaces, or is replaced by. A variable tells only its new value, and the old one is as secret.
pub fn counterparts(plan: &Plan, secrets: &mut SecretsBuilder) {
    fn visit(before: &Value, after: &Value, secrets: &mut SecretsBuilder) {
        match (before, after) {
            (Value::String(old), Value::String(new)) if old != new => {
                for (known, other) in [(old, new), (new, old)] {
                    if known.len() >= SHORTEST_TELLING && secrets.contains(known) {
                        secrets.add(other);
                    }
                }
            }
            (Value::Map(old), Value::Map(new)) => old.join(new).for_each(|(_, old, new)| visit(old, new, secrets)),
            (Value::List(old), Value::List(new)) if old.len() == new.len() => {
                old.iter().zip(new).for_each(|(old, new)| visit(old, new, secrets));
            }
            _ => {}
        }
    }
    if !secrets.is_empty() {
        plan.changes().for_each(|(_, change)| visit(change.before.get(), change.after.get(), secrets));
    }
}

/// Takes secrets out of the spelling of every address.
pub fn mask_addresses(plan: &mut Plan, secrets: &Secrets) {
    if secrets.is_empty() {
        return;
    }
    let instances = plan.instances.iter_mut().flat_map(|each| {
        let triggers = each.triggers.iter_mut().filter_map(|trigger| match trigger {
            Trigger::Before(resource) | Trigger::After(resource) => Some(resource),
            Trigger::Command => None,
        });
        [&mut each.address].into_iter().chain(&mut each.previous_address).chain(triggers)
    });
    let addresses = instances
        .chain(plan.drift.iter_mut().map(|drift| &mut drift.address))
        .chain(plan.relevant_attributes.iter_mut().flatten().map(|(address, _)| address))
        .chain(plan.errors.iter_mut().flat_map(|error| &mut error.addresses))
        .chain(&mut plan.status.deferred);
    addresses.filter(|address| address.as_str().contains('"')).for_each(|address| address.mask_keys(secrets));
    plan.failed_checks.iter_mut().for_each(|check| check.address = secrets.mask(&check.address).into_owned());
}

/// Gives both sides the marks of `other`, which is the same object as another file has it.
pub fn adopt_marks(instance: &mut Instance, other: &Value, secrets: &mut SecretsBuilder) {
    if !has_marks(other) {
        return;
    }
    secrets.add_marked(other);
    for side in [&mut instance.before, &mut instance.after] {
        let mut marked = side.get().clone();
        copy_marks(&mut marked, other);
        secrets.add_marked(&marked);
        *side = marked.into();
    }
}

fn join_sides(before: &mut Value, after: &mut Value, secrets: &mut SecretsBuilder) {
    copy_marks(before, after);
    copy_marks(after, before);
    collect(before, secrets);
    collect(after, secrets);
}

fn collect(value: &Value, secrets: &mut SecretsBuilder) {
    secrets.add_marked(value);
    value.each_text(&mut |each| text(each, secrets));
    commands(value, secrets);
}

fn commands(value: &Value, secrets: &mut SecretsBuilder) {
    match value {
        Value::List(items) => {
            embedded::command_of(items).iter().for_each(|command| text(command, secrets));
            items.iter().for_each(|item| commands(item, secrets));
        }
        Value::Map(map) => map.values().for_each(|member| commands(member, secrets)),
        _ => {}
    }
}

fn copy_marks(value: &mut Value, other: &Value) {
    match (&mut *value, other) {
        (_, Value::Secret(_)) => mark_known(value),
        (Value::Map(mine), Value::Map(theirs)) => {
            for (key, member) in mine.iter_mut() {
                theirs.get(key).into_iter().for_each(|other| copy_marks(member, other));
            }
        }
        (Value::List(mine), Value::List(theirs)) => {
            mine.iter_mut().zip(theirs).for_each(|(item, other)| copy_marks(item, other));
        }
        _ => {}
    }
}

fn mark_known(value: &mut Value) {
    if !value.is_unknown() {
        value.mark_secret(&[]);
    }
}

fn has_marks(value: &Value) -> bool {
    match value {
        Value::Secret(_) => true,
        Value::List(items) => items.iter().any(has_marks),
        Value::Map(map) => map.values().any(has_marks),
        _ => false,
    }
}
