//! Plan JSON, from `show -json tfplan`.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_json::{Cursor, Parsed, decode};
use whyplan_model::{Action, Address, Check, Drift, Instance, Mode, Path, Plan, PlanMode, Status, Value};
use whyplan_secrets::SecretsBuilder;

use super::change::Change;
use super::dependencies::DependencyLists;
use super::fields::{items, members, path, text};
use super::masks::marks_any;
use super::outline::{OUTLINE_SHARE, Outline};
use super::{Source, configuration, invocation, state_outputs};
use crate::progress::Progress;
use crate::sweep;

pub fn read(outline: &Outline, source: &Source, secrets: &mut SecretsBuilder, progress: &mut Progress) -> Parsed<Plan> {
    let instances = instances(outline, source, secrets, progress)?;
    let mut plan = Plan { instances, drift: drift(outline, source, secrets)?, ..Plan::default() };
    if outline.has("output_changes") {
        Cursor::new(outline.raw("output_changes")).members(|cursor, name| {
            plan.outputs.push(Change::read(cursor)?.output(name)?);
            Ok(())
        })?;
    }
    mark_outputs(outline, &mut plan, secrets)?;
    for (name, variable) in members(&outline.value("variables")?) {
        plan.variables.insert(name.clone(), variable.attribute("value").clone());
    }
    plan.config = configuration::read(&outline.value("configuration")?, &plan.instances, secrets).map(Rc::new);
    if outline.has("relevant_attributes") {
        plan.relevant_attributes = Some(relevant_attributes(&outline.value("relevant_attributes")?));
    }
    plan.failed_checks = failed_checks(&outline.value("checks")?);
    plan.status = status(outline, &plan)?;
    plan.add_invocations(invocation::read_all(outline.raw("action_invocations"), secrets)?);
    Ok(plan)
}

/// Before 0.15 `output_changes` has no marks, and only the two sets of values tell which outputs are sensitive.
fn mark_outputs(outline: &Outline, plan: &mut Plan, secrets: &mut SecretsBuilder) -> Parsed<()> {
    let mut sensitive = FxHashSet::default();
    for raw in [outline.planned_outputs, outline.state.outputs] {
        let outputs = state_outputs(&decode(raw)?, secrets).into_iter();
        sensitive.extend(outputs.filter(|output| matches!(output.after, Value::Secret(_))).map(|output| output.name));
    }
    for output in plan.outputs.iter_mut().filter(|output| sensitive.contains(&output.name)) {
        [&mut output.before, &mut output.after].into_iter().for_each(|side| side.mark_secret(&[]));
    }
    Ok(())
}

/// `resource_changes`, joined with `prior_state`.
fn instances(
    outline: &Outline,
    source: &Source,
    secrets: &mut SecretsBuilder,
    progress: &mut Progress,
) -> Parsed<Vec<Instance>> {
    let mut instances = Vec::with_capacity(outline.changes.len());
    let mut listed = FxHashMap::with_capacity_and_hasher(outline.changes.len(), Default::default());
    for (position, entry) in outline.changes.iter().enumerate() {
        listed.insert((entry.naming.address.as_ref(), entry.naming.deposed()), (position, entry));
        instances.push(entry.instance(source, secrets)?);
        progress.reach(OUTLINE_SHARE + (1.0 - OUTLINE_SHARE) * position as f32 / outline.changes.len() as f32);
    }
    let mut lists = DependencyLists::default();
    for resource in &outline.state.resources {
        let rebuilt = if resource.is_spelt_in_full() { None } else { resource.address() };
        let spelling = rebuilt.as_ref().map_or(resource.naming.address.as_ref(), Address::as_str);
        let Some(&(position, entry)) = listed.get(&(spelling, resource.naming.deposed())) else {
            let mut instance = resource.instance(source, secrets)?;
            resource.describe(&mut instance, &mut lists)?;
            instances.push(instance);
            continue;
        };
        resource.describe(&mut instances[position], &mut lists)?;
        if marks_any(resource.sensitive_values) && resource.sensitive_values != entry.change.before_sensitive {
            sweep::adopt_marks(&mut instances[position], &resource.decode()?, secrets);
        }
    }
    Ok(instances)
}

fn drift(outline: &Outline, source: &Source, secrets: &mut SecretsBuilder) -> Parsed<Vec<Drift>> {
    let mut drift = Vec::new();
    for entry in &outline.drift {
        let Instance { address, action, before, after, .. } = entry.instance(source, secrets)?;
        if action != Action::NoOp {
            drift.push(Drift { address, deleted: action == Action::Delete, before, after, span: None });
        }
    }
    Ok(drift)
}

fn relevant_attributes(json: &Value) -> Vec<(Address, Path)> {
    let read = |each: &Value| Some((Address::parse(text(each, "resource"))?, path(each.attribute("attribute"))));
    items(json).iter().filter_map(read).collect()
}

fn failed_checks(json: &Value) -> Vec<Check> {
    let has_failed = |each: &&Value| matches!(text(each, "status"), "fail" | "error");
    let check = |each: &Value| Check {
        address: text(each.attribute("address"), "to_display").to_owned(),
        messages: items(each.attribute("problems")).iter().map(|problem| text(problem, "message").into()).collect(),
    };
    let mut failed = Vec::new();
    for block in items(json).iter().filter(has_failed) {
        let instances: Vec<_> = items(block.attribute("instances")).iter().filter(has_failed).map(check).collect();
        failed.extend(if instances.is_empty() { vec![check(block)] } else { instances });
    }
    failed
}

fn status(outline: &Outline, plan: &Plan) -> Parsed<Status> {
    let deferred = decode(outline.raw("deferred_changes"))?;
    let actions = decode(outline.raw("deferred_action_invocations"))?;
    let changes = items(&deferred).iter().map(|each| each.attribute("resource_change"));
    let entries = changes.chain(items(&actions).iter().map(|each| each.attribute("action_invocation")));
    // An unknown instance key is spelt `[*]`.
    let deferred: Vec<_> = entries.filter_map(|it| Address::parse(&text(it, "address").replace("[*]", ""))).collect();
    let (errored, incomplete) = (outline.raw("errored") == "true", outline.raw("complete") == "false");
    // The file does not record `-target`, but nothing else leaves a plan incomplete without errors or deferrals.
    let targeted = incomplete && !errored && deferred.is_empty();
    let mut status = Status { errored, incomplete, targeted, deferred, ..Status::default() };
    let is_idle =
        outline.raw("applyable") == "false" || outline.has("action_invocations") || !status.deferred.is_empty();
    let unlisted = plan.instances.get(outline.changes.len()..).unwrap_or_default().iter();
    let mut unlisted = unlisted.filter(|instance| instance.address.mode() == Mode::Managed).peekable();
    if !outline.lists_changes && !errored {
        // Terraform leaves an empty list out. It is empty if there is no resource, or if none was planned.
        let is_any_planned =
            outline.planned()?.resources.iter().any(|it| it.address().is_some_and(|it| it.mode() == Mode::Managed));
        if !is_any_planned && !plan.drift.is_empty() {
            status.mode = PlanMode::RefreshOnly;
        } else {
            let is_bare = unlisted.peek().is_none() && outline.has("planned_values") && outline.has("configuration");
            status.partial = outline.raw("applyable") != "false" && (is_any_planned || !(is_idle || is_bare));
        }
    } else if outline.raw("complete") == "true" && unlisted.peek().is_some() && !is_idle {
        // A complete plan lists each object of its state. People filter out those that stay as they are.
        let planned: FxHashSet<Address> = outline.planned()?.resources.iter().filter_map(|it| it.address()).collect();
        status.partial = unlisted.any(|instance| !planned.contains(&instance.address));
    }
    Ok(status)
}
