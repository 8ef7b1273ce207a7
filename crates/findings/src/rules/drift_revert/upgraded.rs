//! A version that goes down, most likely because the service upgraded it.

use whyplan_explain::Edit;
use whyplan_model::{Address, InstanceId, Prose, Value, code, prose};

use super::RULE;
use crate::context::{Context, grouped};
use crate::values::version;
use crate::values::{scalar, setting, words};
use crate::{Certainty, Finding, Fix, hcl};

/// Words that make `…version` that of something which the service runs: in the attribute's name, or else in the type.
const OF_AN_ENGINE: &[&str] =
    &["engine", "kubernetes", "k8s", "kube", "orchestrator", "master", "node", "cluster", "database", "redis", "db"];
const SERVICES: &[&str] =
    &["cluster", "pool", "nodepool", "node", "database", "db", "server", "instance", "broker", "cache"];

pub fn findings(context: &Context, is_explained: impl Fn(InstanceId) -> bool) -> Vec<Finding> {
    let lowered = context.changes().filter(|(id, _)| !is_explained(*id)).filter_map(|(id, instance)| {
        let edit = context.explanation.story(id).edits.iter().find(|edit| is_lowered(&instance.address, edit))?;
        let switch = automatic(context, id);
        switch.as_ref().is_none_or(|(_, is_on)| *is_on).then(|| (id, edit, switch.map(|(name, _)| name)))
    });
    let groups = grouped(lowered, |(id, edit, _)| (context.block(*id), &edit.path, &edit.before));
    groups
        .iter()
        .map(|it| report(context, it.iter().map(|each| each.0).collect(), it[0].1, it[0].2.as_deref()))
        .collect()
}

pub fn is_lowered(address: &Address, edit: &Edit) -> bool {
    let name = edit.path.last_key().unwrap_or_default();
    let is_bare = name == "version" && edit.path.len() == 1;
    let is_of_service = words(name).any(|word| OF_AN_ENGINE.contains(&word))
        || is_bare && words(address.type_name()).skip(1).any(|word| SERVICES.contains(&word));
    let is_dotted = scalar(&edit.before).is_some_and(|old| old.contains('.'));
    name.ends_with("version")
        && is_of_service
        && is_dotted
        && version(&edit.before).zip(version(&edit.after)).is_some_and(|(old, new)| new < old)
}

/// The setting that has the service upgrade by itself, and whether it is on.
fn automatic(context: &Context, id: InstanceId) -> Option<(String, bool)> {
    let planned = match context.plan[id].after.get() {
        Value::Map(members) => members.iter().map(|(name, _)| name).collect(),
        _ => Vec::new(),
    };
    let mut names =
        planned.into_iter().chain(context.resource(id).into_iter().flat_map(|block| block.body.arguments.keys()));
    let name = names.find(|name| {
        name.contains("auto") && name.contains("upgrade") && scalar(setting(context.plan, id, name)).is_some()
    })?;
    Some((name.to_string(), !matches!(scalar(setting(context.plan, id, name)), Some("false" | "none" | ""))))
}

fn report(context: &Context, subjects: Vec<InstanceId>, edit: &Edit, switch: Option<&str>) -> Finding {
    let is_replaced = context.plan[subjects[0]].action.is_replace();
    let outcome = if is_replaced {
        "Going back takes a replacement."
    } else {
        "Most services refuse to go back, so the apply would fail."
    };
    let evidence = match switch {
        Some(name) => {
            prose![code(name), " is on. An earlier refresh may have recorded the upgrade, so no drift need show."]
        }
        None => prose!["The input does not show whether the service raised the version, or somebody lowered it."],
    };
    Finding {
        title: prose!["An upgrade of ", context.first_of(&subjects), " is undone"],
        message: prose![
            context.path(&edit.path),
            " of ",
            context.names(&subjects),
            " goes down from ",
            context.value(&edit.before),
            " to ",
            context.value(&edit.after),
            ", as when the service has upgraded it and the configuration still pins the old version. ",
            outcome
        ],
        certainty: if switch.is_some() { Certainty::Likely } else { Certainty::Possible },
        evidence,
        severity: context.severity_of(&subjects),
        fix: fix(context, subjects[0], edit),
        ..context.finding(&RULE, subjects)
    }
}

pub fn fix(context: &Context, id: InstanceId, edit: &Edit) -> Fix {
    let line = hcl::assignment(&edit.path, &edit.before, context.secrets);
    let advice: Prose = prose![
        "Raise the pin to the version that runs. To keep this from coming back, pin only the leading part of it where the provider allows, or turn automatic upgrades off. Failing that, use ",
        code("ignore_changes"),
        "."
    ];
    Fix { advice, hcl: line.map(|line| hcl::block(&context.plan[id].address, vec![line])), ..Fix::default() }
}
