//! Which unit reads which, and how.

use rustc_hash::FxHashMap;
use whyplan_model::{Backend, Instance, InstanceId, Map, Mode, OutputChange, Plan, Str, Value};

use crate::lookups;

pub struct Link {
    /// The position of the upstream plan.
    pub from: usize,
    pub way: Way,
    /// The reader was planned after the upstream plan was applied.
    pub is_applied: bool,
}

#[derive(Clone, PartialEq)]
pub enum Way {
    /// Terragrunt's, with the local that holds the outputs.
    Dependency(Str),
    /// A data source that reads another state, with the attributes that hold the outputs.
    State(InstanceId, &'static [&'static str]),
    /// A data source that finds objects which the other unit manages. That is inferred from its answer.
    Lookup(InstanceId),
}

/// For each plan. Of several plans of one unit, only the last reads and is read.
pub fn all(plans: &[Plan]) -> Vec<Vec<Link>> {
    let last: FxHashMap<_, _> = plans.iter().enumerate().map(|(at, plan)| (&plan.unit, at)).collect();
    let is_whole = |plan: &Plan| plan.capabilities().lists_unchanged && !plan.status.errored;
    let units: Vec<_> = plans.iter().enumerate().filter(|(at, it)| last[&it.unit] == *at && is_whole(it)).collect();
    let folder = |plan: &'_ Plan| plan.config.as_ref().and_then(|config| config.whereabouts.unit.clone());
    let by_folder: FxHashMap<_, _> = units.iter().filter_map(|&(at, plan)| Some((folder(plan)?, at))).collect();
    let place = |plan: &Plan| plan.backend.as_ref().map(|backend| backend.place(plan.workspace.as_deref()));
    let with_backend = units.iter().filter(|(_, plan)| names_its_state(plan));
    let by_place: FxHashMap<_, _> = with_backend.filter_map(|&(at, plan)| Some((place(plan)?, at))).collect();
    let objects = lookups::Objects::new(&units);
    let mut all: Vec<Vec<Link>> = plans.iter().map(|_| Vec::new()).collect();
    for &(at, plan) in &units {
        for dependency in plan.config.iter().flat_map(|config| &config.whereabouts.dependencies) {
            let (way, is_applied) = (Way::Dependency(dependency.local.clone()), dependency.is_applied);
            all[at].extend(by_folder.get(&dependency.unit).map(|&from| Link { from, way, is_applied }));
        }
        for (id, data) in plan.all().filter(|(_, it)| it.address.mode() == Mode::Data && !it.is_changing()) {
            let Some(holders) = output_holders(data) else {
                all[at].extend(objects.link(plans, at, id));
                continue;
            };
            let reads = |answer: &Value, plan: &Plan| {
                let (read, stored) = (answer.attribute(holders[0]), stored_outputs(plan));
                !stored.is_blank() && read.exposed().same_as(&stored)
            };
            let (now, then) = (data.after.get(), data.last_read.as_ref().map_or(&Value::Null, |it| it.get()));
            let by_values = || {
                let mut fitting =
                    units.iter().filter(|(_, it)| !names_its_state(it) && (reads(now, it) || reads(then, it)));
                fitting.next().filter(|_| fitting.next().is_none()).map(|(at, _)| *at)
            };
            if let Some(from) = by_place.get(&place_read_by(now)).copied().or_else(by_values) {
                let is_applied =
                    !reads(now, &plans[from]) && has_changed_outputs_of(now.attribute(holders[0]), &plans[from]);
                all[at].push(Link { from, way: Way::State(id, holders), is_applied });
            }
        }
        all[at].retain(|link| link.from != at);
    }
    all
}

/// A local path leads from a folder that is not known, and Terraform Cloud has several spellings.
fn names_its_state(plan: &Plan) -> bool {
    plan.backend.as_ref().is_some_and(|it| !["local", "cloud", "remote", "http", "pg"].contains(&it.kind.as_str()))
}

fn output_holders(data: &Instance) -> Option<&'static [&'static str]> {
    match data.address.type_name() {
        "terraform_remote_state" => Some(&["outputs"]),
        "tfe_outputs" => Some(&["values", "nonsensitive_values"]),
        _ => None,
    }
}

fn place_read_by(answer: &Value) -> Vec<Str> {
    let kind = answer.attribute("backend").as_str().unwrap_or_default().into();
    Backend { kind, settings: answer.attribute("config").clone() }.place(answer.attribute("workspace").as_str())
}

/// Whether the outputs that were read are already as the plan makes them, as far as it knows them.
fn has_changed_outputs_of(read: &Value, plan: &Plan) -> bool {
    let mut changed = plan.outputs.iter().filter(|it| !it.before.same_as(&it.after));
    let is_new = |it: &OutputChange| {
        let value = read.exposed().attribute(&it.name);
        it.after.has_unknown() || value.same_as(&it.after)
    };
    changed.clone().any(|it| !read.exposed().attribute(&it.name).same_as(&it.before)) && changed.all(is_new)
}

/// The state holds no output that is null.
fn stored_outputs(plan: &Plan) -> Value {
    Value::Map(
        plan.outputs
            .iter()
            .filter(|it| !it.before.is_null())
            .map(|it| (it.name.clone(), it.before.clone()))
            .collect::<Map>(),
    )
}
