//! The file from `terraform plan -out`: a zip of the changes, two states and the sources.

mod change;
mod msgpack;
mod proto;
mod snapshot;
#[cfg(test)]
mod tests;

use bytes::Bytes;
use prost::Message;
use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{
    Action, Address, Backend, Check, Drift, Form, Instance, Mode, Path, Plan, PlanMode, Status, Str, Tool, code, prose,
};
use whyplan_secrets::SecretsBuilder;
use whyplan_sort::Sort;

use self::change::Stored;
use crate::tree::Tree;
use crate::{File, Intake, sweep};

/// The number that every saved plan since 0.12 gives its format.
const FORMAT: u64 = 3;

/// What is wrong with a saved plan, as the end of a sentence.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Damage {
    #[error("its changes are missing or damaged")]
    Changes,
    #[error("its format is number {0}, and whyplan knows only number {FORMAT}")]
    Format(u64),
    #[error("a change in it has no readable address")]
    Address,
    #[error("a value in it is damaged")]
    Value,
    #[error("a value in it is nested over {} deep", crate::limits::DEEPEST_JSON)]
    TooDeep,
}

/// Whether the members of a zip are those of a saved plan, whole or not.
pub fn is_saved_plan(members: &[File]) -> bool {
    // The protobuf starts with the number of its format. Any other member of that name is a file like the rest.
    member(members, "tfplan").is_some_and(|bytes| bytes.starts_with(b"\x08"))
        || member(members, "tfconfig/modules.json").is_some()
}

/// Reads the members of a saved plan's zip.
pub fn read(name: &str, path: String, members: Vec<File>, tree: &Tree, intake: &mut Intake) -> Result<Plan, Damage> {
    let mut plan = Plan { path, ..read_plan(name, &members, intake)? };
    snapshot::attach(&members, tree, &mut plan, intake);
    Ok(plan)
}

fn member<'a>(members: &'a [File], name: &str) -> Option<&'a Bytes> {
    members.iter().find(|member| member.name == name).map(|member| &member.bytes)
}

fn read_plan(name: &str, members: &[File], intake: &mut Intake) -> Result<Plan, Damage> {
    let saved = member(members, "tfplan").and_then(|bytes| proto::Plan::decode(bytes.clone()).ok());
    let saved = saved.ok_or(Damage::Changes)?;
    if saved.version != FORMAT {
        return Err(if saved.version == 0 { Damage::Changes } else { Damage::Format(saved.version) });
    }
    // It is written after the changes, so it shows that they are all there.
    if saved.terraform_version.is_empty() {
        return Err(Damage::Changes);
    }
    let version = Some(saved.terraform_version.as_str().into());
    let tool = Tool { is_opentofu: is_opentofu(&saved, members), version };
    let release = tool.release().unwrap_or_default();
    let [refreshed, previous] = ["tfstate", "tfstate-prev"].map(|each| state(name, members, each, intake));
    let states = States { refreshed: by_object(&refreshed), previous: by_object(&previous) };

    let secrets = &mut intake.secrets;
    let mut plan = Plan { name: name.into(), form: Form::Saved, status: status(&saved, &tool), ..Plan::default() };
    plan.instances = instances(&saved, &states, &tool, secrets)?;
    let mut invocations = Vec::new();
    for encoded in saved.invocations.iter().filter(|_| !tool.is_opentofu) {
        invocations.push(change::invocation(encoded, secrets)?);
    }
    plan.add_invocations(invocations);
    plan.drift = if release < (1, 1) { states.drift(&previous) } else { drift(&saved, &states, &tool, secrets)? };
    plan.outputs = saved.output_changes.iter().map(change::output).collect::<Result<_, _>>()?;
    plan.outputs.order_by(|a, b| a.name.cmp(&b.name));
    for variable in &saved.variables {
        plan.variables.insert(variable.name.as_str().into(), msgpack::decode(&variable.value)?);
    }
    if let Some((backend, Ok(mut settings))) = saved.backend.as_ref().map(|it| (it, msgpack::decode(&it.config))) {
        sweep::named("", false, &mut settings, secrets);
        plan.backend = Some(Backend { kind: backend.kind.as_str().into(), settings });
    }
    plan.relevant_attributes = (release >= (1, 2)).then(|| relevant_attributes(&saved));
    plan.failed_checks = if release >= (1, 3) { failed_checks(&saved) } else { Vec::new() };
    plan.workspace = saved.backend.as_ref().map(|it| Str::from(it.workspace.as_str())).filter(|name| !name.is_empty());
    plan.timestamp = (!saved.timestamp.is_empty()).then(|| saved.timestamp.as_str().into());
    plan.tool = Some(tool);
    Ok(plan)
}

/// The file does not name its maker, but its providers do; and only Terraform says whether it can be applied.
fn is_opentofu(saved: &proto::Plan, members: &[File]) -> bool {
    let providers = saved.resource_changes.iter().map(|change| &change.provider);
    let mut texts = providers.chain(member(members, ".terraform.lock.hcl"));
    let tool = Tool { is_opentofu: false, version: Some(saved.terraform_version.as_str().into()) };
    let is_idle = saved.resource_changes.iter().all(|each| each.change.action == 0);
    let has_verdict = saved.errored || (is_idle && !saved.targets.is_empty());
    !saved.applyable
        && !saved.complete
        && (texts.any(|text| memchr::memmem::find(text, b"registry.opentofu.org").is_some())
            || (tool.release() >= Some((1, 8)) && !has_verdict && saved.deferred.is_empty()))
}

/// The instances of one of the two states. The changes can be told without them.
fn state(plan: &str, members: &[File], name: &str, intake: &mut Intake) -> Vec<Instance> {
    let Some(bytes) = member(members, name).filter(|bytes| !bytes.is_empty()) else { return Vec::new() };
    crate::json::state_instances(bytes, &mut intake.secrets).unwrap_or_else(|| {
        let loss = " cannot be read, so unchanged resources and some sensitivity marks are missing.";
        intake.warnings.push(prose!["The state ", code(name), " inside ", code(plan), loss]);
        Vec::new()
    })
}

/// An address and a deposed key.
type Object<'a> = (&'a str, Option<&'a Str>);

fn object(instance: &Instance) -> Object<'_> {
    (instance.address.as_str(), instance.deposed.as_ref())
}

type ByObject<'key, 'a> = FxHashMap<Object<'key>, &'a Instance>;

fn by_object(instances: &[Instance]) -> ByObject<'_, '_> {
    instances.iter().map(|instance| (object(instance), instance)).collect()
}

struct States<'a> {
    refreshed: ByObject<'a, 'a>,
    /// Before the refresh.
    previous: ByObject<'a, 'a>,
}

impl<'a> States<'a> {
    fn join(
        &self,
        change: &proto::ResourceChange,
        tool: &Tool,
        secrets: &mut SecretsBuilder,
    ) -> Result<Instance, Damage> {
        let mut instance = change::instance(change, tool.is_opentofu)?;
        let stored = self.stored(&instance);
        change::add_values(&mut instance, &change.change, stored, secrets)?;
        if let Some(refreshed) = stored.refreshed {
            instance.tainted = refreshed.tainted;
            instance.dependencies.clone_from(&refreshed.dependencies);
            instance.create_before_destroy |= refreshed.create_before_destroy;
        }
        Ok(instance)
    }

    fn stored(&self, instance: &Instance) -> Stored<'a> {
        let key = object(instance);
        let old_key = instance.previous_address.as_ref().map_or(key, |old| (old.as_str(), key.1));
        let (refreshed, previous): (&ByObject<'_, 'a>, &ByObject<'_, 'a>) = (&self.refreshed, &self.previous);
        let previous = previous.get(&key).or_else(|| previous.get(&old_key));
        Stored { refreshed: refreshed.get(&key).copied(), previous: previous.copied() }
    }

    /// Before 1.1 a plan lists no drift, though from 0.15.3 it has both states.
    fn drift(&self, previous: &[Instance]) -> Vec<Drift> {
        let managed = previous.iter().filter(|old| old.address.mode() == Mode::Managed && old.deposed.is_none());
        let drifted = managed.filter_map(|old| {
            let now = self.refreshed.get(&object(old)).map(|now| now.before.clone());
            let (address, before, deleted) = (old.address.clone(), old.before.clone(), now.is_none());
            let after = now.unwrap_or_default();
            (!before.get().same_as(after.get())).then_some(Drift { address, deleted, before, after, span: None })
        });
        drifted.collect()
    }
}

/// The changes, and the objects of the state that have none, in Terraform's order.
fn instances(
    saved: &proto::Plan,
    states: &States,
    tool: &Tool,
    secrets: &mut SecretsBuilder,
) -> Result<Vec<Instance>, Damage> {
    let changes = saved.resource_changes.iter().map(|change| states.join(change, tool, secrets));
    let mut instances = changes.collect::<Result<Vec<_>, _>>()?;
    // Dropping a data source from the state changes nothing.
    instances.retain(|instance| instance.address.mode() == Mode::Managed || instance.action != Action::Delete);
    let listed: FxHashSet<_> = instances.iter().map(object).collect();
    let unlisted = states.refreshed.iter().filter(|(key, _)| !listed.contains(*key));
    let unlisted: Vec<_> = unlisted.map(|(_, &instance)| instance.clone()).collect();
    instances.extend(unlisted);
    for lookup in instances.iter_mut().filter(|instance| instance.address.mode() == Mode::Data) {
        lookup.last_read = states.stored(lookup).previous.map(|previous| previous.before.clone());
    }
    instances.order_by(|a, b| (order(&a.address), &a.deposed).cmp(&(order(&b.address), &b.deposed)));
    Ok(instances)
}

fn order(address: &Address) -> impl Ord + '_ {
    let (module, is_managed) = (address.module(), address.mode() == Mode::Managed);
    (module.len(), module, is_managed, address.type_name(), address.name(), address.key())
}

fn drift(
    saved: &proto::Plan,
    states: &States,
    tool: &Tool,
    secrets: &mut SecretsBuilder,
) -> Result<Vec<Drift>, Damage> {
    let mut drift = Vec::new();
    for change in &saved.drift {
        let Instance { address, action, before, after, .. } = states.join(change, tool, secrets)?;
        if action != Action::NoOp {
            drift.push(Drift { address, deleted: action == Action::Delete, before, after, span: None });
        }
    }
    drift.order_by(|a, b| order(&a.address).cmp(&order(&b.address)));
    Ok(drift)
}

/// Those of `encoded` that are messages of this type.
fn messages<M: Message + Default>(encoded: &[Bytes]) -> impl Iterator<Item = M> {
    encoded.iter().filter_map(|bytes| M::decode(bytes.clone()).ok())
}

fn relevant_attributes(saved: &proto::Plan) -> Vec<(Address, Path)> {
    let read = |each: proto::RelevantAttribute| Some((Address::parse(&each.resource)?, msgpack::path(&each.path)));
    let mut attributes: Vec<_> = messages(&saved.relevant_attributes).filter_map(read).collect();
    attributes.order_by(|a, b| (a.0.as_str(), &a.1).cmp(&(b.0.as_str(), &b.1)));
    attributes
}

fn failed_checks(saved: &proto::Plan) -> Vec<Check> {
    // "fail" and "error".
    let has_failed = |status: i32| status == 2 || status == 3;
    let mut failed = Vec::new();
    for block in messages::<proto::CheckResults>(&saved.checks).filter(|block| has_failed(block.status)) {
        let objects = block.objects.into_iter().filter(|object| has_failed(object.status));
        let objects: Vec<_> = objects.map(|each| Check { address: each.address, messages: each.messages }).collect();
        failed.extend(if objects.is_empty() {
            vec![Check { address: block.address, messages: Vec::new() }]
        } else {
            objects
        });
    }
    failed.order_by(|a, b| a.address.cmp(&b.address));
    failed
}

fn status(saved: &proto::Plan, tool: &Tool) -> Status {
    let mode = match saved.mode {
        1 => PlanMode::Destroy,
        2 => PlanMode::RefreshOnly,
        _ => PlanMode::Normal,
    };
    // An unknown instance key is spelt `[*]`.
    let address = |each: proto::Deferred| Address::parse(&each.change.address.replace("[*]", ""));
    Status {
        mode,
        errored: saved.errored,
        incomplete: !tool.is_opentofu && tool.release() >= Some((1, 8)) && !saved.complete,
        targeted: !saved.targets.is_empty() || (tool.is_opentofu && !saved.exclusions.is_empty()),
        deferred: messages(&saved.deferred).filter_map(address).collect(),
        ..Status::default()
    }
}
